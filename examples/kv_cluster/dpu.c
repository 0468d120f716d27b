/* SPDX-License-Identifier: Apache-2.0 */
/* The DPU's side: it takes its host's requests one at a time, until it is killed. */

#include <doca_dma.h>
#include <stdio.h>
#include <string.h>

#include "replicas.h"

enum { MOST_CLIENTS = 16 };

/* Callbacks only fill this in. The main loop does the work, as that waits for other callbacks. */
struct client {
  struct doca_comch_connection* connection; /* NULL once it has left */
  struct doca_mmap* mmap;                   /* its value */
  struct request request;
  bool has_request;
};

static struct {
  struct doca_dev* dev;
  struct doca_pe* pe;
  struct doca_buf_inventory* inventory;
  struct doca_mmap* records;
  struct doca_dma* dma;
  struct doca_comch_server* server;
  struct client clients[MOST_CLIENTS];
  bool is_copying;
} dpu;

/* With NULL, a free place. */
static struct client* client_of(const struct doca_comch_connection* connection) {
  for (struct client* client = dpu.clients; client < dpu.clients + MOST_CLIENTS; client++) {
    if (client->connection == connection && (connection || !client->mmap)) return client;
  }
  return NULL;
}

static void on_connect(struct doca_comch_event_connection_status_changed* event,
                       struct doca_comch_connection* connection, uint8_t successful) {
  (void)event;
  if (!successful) return;
  struct client* place = client_of(NULL);
  if (place) {
    *place = (struct client){.connection = connection};
  } else {
    MUST(doca_comch_server_disconnect(dpu.server, connection));
  }
}

static void on_disconnect(struct doca_comch_event_connection_status_changed* event,
                          struct doca_comch_connection* connection, uint8_t successful) {
  (void)event;
  (void)successful;
  struct client* client = client_of(connection);
  if (client) client->connection = NULL;
}

static void on_message(struct doca_comch_event_msg_recv* event, uint8_t* bytes, uint32_t length,
                       struct doca_comch_connection* connection) {
  (void)event;
  struct client* client = client_of(connection);
  if (client && !client->mmap) {
    /* This fails only if the client has died. */
    doca_mmap_create_from_export(NULL, bytes, length, dpu.dev, &client->mmap);
  } else if (client && length == sizeof client->request) {
    memcpy(&client->request, bytes, length);
    client->has_request = true;
  }
}

static void on_copied(struct doca_dma_task_memcpy* task, union doca_data task_data,
                      union doca_data ctx_data) {
  (void)task;
  (void)task_data;
  (void)ctx_data;
  dpu.is_copying = false;
}

static bool copy_value(struct doca_mmap* from_mmap, void* from, struct doca_mmap* to_mmap,
                       void* to) {
  struct doca_buf *source, *destination;
  struct doca_dma_task_memcpy* copy;
  MUST(doca_buf_inventory_buf_get_by_data(dpu.inventory, from_mmap, from, VALUE_SIZE, &source));
  MUST(doca_buf_inventory_buf_get_by_addr(dpu.inventory, to_mmap, to, VALUE_SIZE, &destination));
  MUST(doca_dma_task_memcpy_alloc_init(dpu.dma, source, destination, (union doca_data){0}, &copy));
  struct doca_task* task = doca_dma_task_memcpy_as_task(copy);
  MUST(doca_task_submit(task));
  for (dpu.is_copying = true; dpu.is_copying;) progress_or_sleep(dpu.pe);
  const bool is_done = doca_task_get_status(task) == DOCA_SUCCESS;
  doca_task_free(task);
  MUST(doca_buf_dec_refcount(source, NULL));
  MUST(doca_buf_dec_refcount(destination, NULL));
  if (is_done) return true;

  /* The client has died, and a failed copy stops its context. */
  while (state_of(doca_dma_as_ctx(dpu.dma)) != DOCA_CTX_STATE_IDLE) progress_or_sleep(dpu.pe);
  MUST(doca_ctx_start(doca_dma_as_ctx(dpu.dma)));
  return false;
}

static enum outcome fulfil(struct doca_mmap* host, struct request request) {
  void* value;
  size_t size;
  MUST(doca_mmap_get_memrange(host, &value, &size));
  if (request.operation == GET) {
    struct record* found = replicas_find(request.key);
    if (!found) return NO_SUCH_KEY;
    return copy_value(dpu.records, found->value, host, value) ? DONE : DMA_FAILED;
  }
  struct record* next = replicas_next();
  if (!next) return STORE_FULL;
  if (!copy_value(host, value, dpu.records, next->value)) return DMA_FAILED;
  return replicas_commit(request.key) ? DONE : TOO_FEW_COPIES;
}

/* False if there was nothing to do. */
static bool attend(struct client* client) {
  if (!client->connection && client->mmap) {
    MUST(doca_mmap_destroy(client->mmap));
    *client = (struct client){0};
  }
  if (!client->has_request) return false;
  client->has_request = false;
  const uint8_t outcome = fulfil(client->mmap, client->request);
  if (!client->connection) return true;
  struct doca_comch_task_send* answer;
  MUST(
      doca_comch_server_task_send_alloc_init(dpu.server, client->connection, &outcome, 1, &answer));
  MUST(doca_task_submit(doca_comch_task_send_as_task(answer)));
  return true;
}

static void start_server(void) {
  struct doca_devinfo_rep** list;
  struct doca_dev_rep* host;
  uint32_t count;
  MUST(doca_devinfo_rep_create_list(dpu.dev, DOCA_DEVINFO_REP_FILTER_NET, &list, &count));
  /* The host's is the last of a physical function: the uplink may come first. */
  enum doca_pci_func_type type = DOCA_PCI_FUNC_TYPE_VF;
  while (type != DOCA_PCI_FUNC_TYPE_PF) {
    if (count == 0) fail("the device has no representor for the host");
    MUST(doca_devinfo_rep_get_pci_func_type(list[--count], &type));
  }
  MUST(doca_dev_rep_open(list[count], &host));
  MUST(doca_devinfo_rep_destroy_list(list));

  MUST(doca_comch_server_create(dpu.dev, host, SERVICE_NAME, &dpu.server));
  MUST(doca_pe_connect_ctx(dpu.pe, doca_comch_server_as_ctx(dpu.server)));
  MUST(
      doca_comch_server_task_send_set_conf(dpu.server, free_message_task, free_message_task, 1024));
  MUST(doca_comch_server_event_msg_recv_register(dpu.server, on_message));
  MUST(doca_comch_server_event_connection_status_changed_register(dpu.server, on_connect,
                                                                  on_disconnect));
  MUST(doca_ctx_start(doca_comch_server_as_ctx(dpu.server)));
}

void serve(unsigned node, unsigned node_count) {
  dpu.dev = open_first_device();
  MUST(doca_pe_create(&dpu.pe));
  MUST(doca_buf_inventory_create((size_t)4 * MOST_NODES, &dpu.inventory));
  MUST(doca_buf_inventory_start(dpu.inventory));
  dpu.records = replicas_start(dpu.dev, dpu.pe, dpu.inventory, node, node_count);

  MUST(doca_dma_create(dpu.dev, &dpu.dma));
  MUST(doca_dma_task_memcpy_set_conf(dpu.dma, on_copied, on_copied, 1));
  MUST(doca_pe_connect_ctx(dpu.pe, doca_dma_as_ctx(dpu.dma)));
  MUST(doca_ctx_start(doca_dma_as_ctx(dpu.dma)));
  start_server();
  printf("serving, with %u other nodes\n", node_count - 1);

  for (;;) {
    bool has_worked = false;
    for (size_t index = 0; index < MOST_CLIENTS; index++) has_worked |= attend(&dpu.clients[index]);
    if (!has_worked) progress_or_sleep(dpu.pe);
  }
}
