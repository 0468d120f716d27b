/* SPDX-License-Identifier: Apache-2.0 */
#include "replicas.h"

#include <doca_rdma.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

enum { PORT = 7000, LOG_LENGTH = 1024 };

/* What a DPU sends on each new connection. */
struct hello {
  uint32_t node, export_size;
  char export[LONGEST_EXPORT];
};

/* Every DPU has this layout, so a record's offset is the same in all. Nodes count from 1. */
static struct {
  struct hello own_hello, hellos[MOST_NODES];
  struct record logs[MOST_NODES][LOG_LENGTH];
} memory;

struct peer {
  struct doca_rdma_connection* connection; /* NULL once it has gone */
  struct doca_mmap* mmap;
};

static struct {
  struct doca_dev* dev;
  struct doca_pe* pe;
  struct doca_buf_inventory* inventory;
  struct doca_mmap* mmap;
  struct doca_rdma* rdma;
  struct peer peers[MOST_NODES + 1];
  unsigned node, node_count, peers_met, length, writes_in_flight, copies;
} self;

static const union doca_data no_data;

static struct doca_buf* buffer_with(void* data, size_t size) {
  struct doca_buf* buf;
  MUST(doca_buf_inventory_buf_get_by_data(self.inventory, self.mmap, data, size, &buf));
  return buf;
}

static void release(const struct doca_buf* buf) {
  MUST(doca_buf_dec_refcount((struct doca_buf*)buf, NULL));
}

static void on_request(struct doca_rdma_connection* connection, union doca_data ctx_data) {
  (void)ctx_data;
  MUST(doca_rdma_connection_accept(connection, NULL, 0));
}

static void on_established(struct doca_rdma_connection* connection, union doca_data data,
                           union doca_data ctx_data) {
  (void)data;
  (void)ctx_data;
  struct doca_rdma_task_send* send;
  MUST(doca_rdma_task_send_allocate_init(
      self.rdma, connection, buffer_with(&memory.own_hello, sizeof(struct hello)), no_data, &send));
  MUST(doca_task_submit(doca_rdma_task_send_as_task(send)));
}

static void on_failure(struct doca_rdma_connection* connection, union doca_data data,
                       union doca_data ctx_data) {
  (void)connection;
  (void)data;
  (void)ctx_data;
  fail("cannot connect to a node before this one");
}

static void on_disconnection(struct doca_rdma_connection* connection, union doca_data data,
                             union doca_data ctx_data) {
  (void)data;
  (void)ctx_data;
  for (unsigned node = 1; node <= self.node_count; node++) {
    if (self.peers[node].connection != connection) continue;
    self.peers[node].connection = NULL;
    printf("node %u has gone\n", node);
  }
  MUST(doca_rdma_connection_disconnect(connection));
}

static void on_hello_sent(struct doca_rdma_task_send* send, union doca_data data,
                          union doca_data ctx_data) {
  (void)data;
  (void)ctx_data;
  release(doca_rdma_task_send_get_src_buf(send));
  doca_task_free(doca_rdma_task_send_as_task(send));
}

static void on_hello(struct doca_rdma_task_receive* receive, union doca_data data,
                     union doca_data ctx_data) {
  (void)ctx_data;
  MUST(doca_task_get_status(doca_rdma_task_receive_as_task(receive)));
  const struct hello* hello = data.ptr;
  if (hello->node > self.node_count) fail("node %u is not of this cluster", hello->node);
  struct peer* peer = &self.peers[hello->node];
  peer->connection =
      (struct doca_rdma_connection*)doca_rdma_task_receive_get_result_rdma_connection(receive);
  MUST(
      doca_mmap_create_from_export(NULL, hello->export, hello->export_size, self.dev, &peer->mmap));
  self.peers_met++;
  release(doca_rdma_task_receive_get_dst_buf(receive));
  doca_task_free(doca_rdma_task_receive_as_task(receive));
}

static void on_written(struct doca_rdma_task_write* write, union doca_data data,
                       union doca_data ctx_data) {
  (void)ctx_data;
  struct doca_task* task = doca_rdma_task_write_as_task(write);
  if (doca_task_get_status(task) == DOCA_SUCCESS) {
    self.copies++;
  } else {
    ((struct peer*)data.ptr)->connection = NULL;
  }
  self.writes_in_flight--;
  release(doca_rdma_task_write_get_src_buf(write));
  release(doca_rdma_task_write_get_dst_buf(write));
  doca_task_free(task);
}

static void start_rdma(void) {
  MUST(doca_rdma_create(self.dev, &self.rdma));
  MUST(doca_rdma_set_permissions(self.rdma,
                                 DOCA_ACCESS_FLAG_LOCAL_READ_WRITE | DOCA_ACCESS_FLAG_RDMA_WRITE));
  MUST(doca_rdma_set_max_num_connections(self.rdma, MOST_NODES));
  MUST(doca_rdma_set_connection_state_callbacks(self.rdma, on_request, on_established, on_failure,
                                                on_disconnection));
  MUST(doca_rdma_task_send_set_conf(self.rdma, on_hello_sent, on_hello_sent, MOST_NODES));
  MUST(doca_rdma_task_receive_set_conf(self.rdma, on_hello, on_hello, MOST_NODES));
  MUST(doca_rdma_task_write_set_conf(self.rdma, on_written, on_written, MOST_NODES));
  MUST(doca_pe_connect_ctx(self.pe, doca_rdma_as_ctx(self.rdma)));
  MUST(doca_ctx_start(doca_rdma_as_ctx(self.rdma)));
}

static void await_hello(struct hello* hello) {
  struct doca_buf* room;
  struct doca_rdma_task_receive* receive;
  MUST(doca_buf_inventory_buf_get_by_addr(self.inventory, self.mmap, hello, sizeof *hello, &room));
  MUST(doca_rdma_task_receive_allocate_init(self.rdma, room, (union doca_data){.ptr = hello},
                                            &receive));
  MUST(doca_task_submit(doca_rdma_task_receive_as_task(receive)));
}

static void call(unsigned node) {
  char text[32];
  struct doca_rdma_addr* address;
  snprintf(text, sizeof text, "127.64.%u.3", node); /* the first device of that node's DPU */
  MUST(doca_rdma_addr_create(DOCA_RDMA_ADDR_TYPE_IPv4, text, PORT, &address));
  MUST(doca_rdma_connect_to_addr(self.rdma, address, no_data));
}

struct doca_mmap* replicas_start(struct doca_dev* dev, struct doca_pe* pe,
                                 struct doca_buf_inventory* inventory, unsigned node,
                                 unsigned node_count) {
  self.dev = dev;
  self.pe = pe;
  self.inventory = inventory;
  self.node = node;
  self.node_count = node_count;
  self.mmap = start_mmap(dev, &memory, sizeof memory,
                         DOCA_ACCESS_FLAG_LOCAL_READ_WRITE | DOCA_ACCESS_FLAG_RDMA_WRITE);
  const void* export;
  size_t size;
  MUST(doca_mmap_export_rdma(self.mmap, dev, &export, &size));
  if (size > LONGEST_EXPORT) fail("the export has %zu bytes", size);
  memory.own_hello = (struct hello){.node = node, .export_size = size};
  memcpy(memory.own_hello.export, export, size);

  start_rdma();
  for (unsigned other = 1; other < node_count; other++) await_hello(&memory.hellos[other]);
  MUST(doca_rdma_start_listen_to_port(self.rdma, PORT));
  for (unsigned other = 1; other < node; other++) call(other);
  while (self.peers_met < node_count - 1) progress_or_sleep(pe);
  return self.mmap;
}

struct record* replicas_find(const char* key) {
  struct record* newest = NULL;
  for (unsigned log = 0; log < self.node_count; log++) {
    for (unsigned index = 0; index < LOG_LENGTH; index++) {
      struct record* record = &memory.logs[log][index];
      if (__atomic_load_n(&record->version, __ATOMIC_ACQUIRE) == 0) break;
      if (strncmp(record->key, key, KEY_SIZE) == 0 &&
          (!newest || record->version > newest->version))
        newest = record;
    }
  }
  return newest;
}

struct record* replicas_next(void) {
  return self.length < LOG_LENGTH ? &memory.logs[self.node - 1][self.length] : NULL;
}

static void copy_to(struct peer* peer, struct record* record) {
  void* start;
  size_t size;
  struct doca_buf* there;
  struct doca_rdma_task_write* write;
  MUST(doca_mmap_get_memrange(peer->mmap, &start, &size));
  MUST(doca_buf_inventory_buf_get_by_addr(self.inventory, peer->mmap,
                                          (char*)start + ((char*)record - (char*)&memory),
                                          sizeof *record, &there));
  MUST(doca_rdma_task_write_allocate_init(self.rdma, peer->connection,
                                          buffer_with(record, sizeof *record), there,
                                          (union doca_data){.ptr = peer}, &write));
  MUST(doca_task_submit(doca_rdma_task_write_as_task(write)));
  self.writes_in_flight++;
}

bool replicas_commit(const char* key) {
  const struct record* older = replicas_find(key);
  struct record* record = replicas_next();
  memcpy(record->key, key, KEY_SIZE);
  record->version = older ? older->version + 1 : 1;
  self.length++;

  self.copies = 1;
  for (unsigned node = 1; node <= self.node_count; node++) {
    if (self.peers[node].connection) copy_to(&self.peers[node], record);
  }
  while (self.writes_in_flight != 0) progress_or_sleep(self.pe);
  return self.copies > self.node_count / 2;
}
