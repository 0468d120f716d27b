/* SPDX-License-Identifier: Apache-2.0 */
/* The host's side: it knows only its own DPU. */

#include <stdio.h>
#include <string.h>

#include "common.h"

enum { UNANSWERED = -1 };

static struct {
  struct doca_dev* dev;
  struct doca_pe* pe;
  struct doca_comch_client* comch;
  struct doca_mmap* mmap;
  int outcome;
  uint8_t value[VALUE_SIZE];
} client;

static void on_answer(struct doca_comch_event_msg_recv* event, uint8_t* bytes, uint32_t length,
                      struct doca_comch_connection* connection) {
  (void)event;
  (void)connection;
  if (length != 1) fail("the DPU sent a strange message");
  client.outcome = bytes[0];
}

static enum doca_ctx_states state(void) { return state_of(doca_comch_client_as_ctx(client.comch)); }

static void send_message(const void* bytes, size_t length) {
  struct doca_comch_connection* connection;
  struct doca_comch_task_send* task;
  MUST(doca_comch_client_get_connection(client.comch, &connection));
  MUST(doca_comch_client_task_send_alloc_init(client.comch, connection, bytes, length, &task));
  MUST(doca_task_submit(doca_comch_task_send_as_task(task)));
}

static void connect_to_dpu(void) {
  client.dev = open_first_device();
  MUST(doca_pe_create(&client.pe));
  MUST(doca_comch_client_create(client.dev, SERVICE_NAME, &client.comch));
  struct doca_ctx* ctx = doca_comch_client_as_ctx(client.comch);
  MUST(doca_pe_connect_ctx(client.pe, ctx));
  MUST(doca_comch_client_task_send_set_conf(client.comch, free_message_task, free_message_task, 4));
  MUST(doca_comch_client_event_msg_recv_register(client.comch, on_answer));
  if (doca_ctx_start(ctx) != DOCA_ERROR_IN_PROGRESS)
    fail("this node's DPU does not serve the store");
  while (state() == DOCA_CTX_STATE_STARTING) progress_or_sleep(client.pe);

  client.mmap = start_mmap(client.dev, client.value, VALUE_SIZE, DOCA_ACCESS_FLAG_PCI_READ_WRITE);
  const void* export;
  size_t size;
  MUST(doca_mmap_export_pci(client.mmap, client.dev, &export, &size));
  send_message(export, size);
}

static void disconnect(void) {
  if (state() == DOCA_CTX_STATE_RUNNING) doca_ctx_stop(doca_comch_client_as_ctx(client.comch));
  while (state() != DOCA_CTX_STATE_IDLE) progress_or_sleep(client.pe);
  MUST(doca_comch_client_destroy(client.comch));
  MUST(doca_mmap_destroy(client.mmap));
  MUST(doca_pe_destroy(client.pe));
  MUST(doca_dev_close(client.dev));
}

/* False if the DPU has gone. */
static bool ask(const struct request* request) {
  static const char* const problems[] = {[NO_SUCH_KEY] = "there is no such key",
                                         [STORE_FULL] = "the store is full",
                                         [TOO_FEW_COPIES] = "too few nodes are left",
                                         [DMA_FAILED] = "the DPU cannot reach this memory"};
  client.outcome = UNANSWERED;
  if (state() == DOCA_CTX_STATE_RUNNING) send_message(request, sizeof *request);
  while (client.outcome == UNANSWERED && state() == DOCA_CTX_STATE_RUNNING)
    progress_or_sleep(client.pe);
  if (client.outcome > DONE) fail("%s: %s", request->key, problems[client.outcome]);
  return client.outcome == DONE;
}

/* Each key has a value of its own, so that any client can check it. */
static void make_value(const char* key, uint8_t* value) {
  uint32_t bits = 0;
  for (const char* letter = key; *letter; letter++) bits = bits * 131 + *letter;
  for (size_t at = 0; at < VALUE_SIZE; at++) {
    bits = bits * 1664525 + 1013904223;
    value[at] = bits >> 24;
  }
}

/* Prints the key of each value that is acknowledged. */
void put_values(const char* prefix, unsigned count) {
  connect_to_dpu();
  for (unsigned done = 0; done < count;) {
    struct request request = {.operation = PUT};
    if (snprintf(request.key, KEY_SIZE, "%s-%u", prefix, done) >= KEY_SIZE)
      fail("the prefix is too long");
    make_value(request.key, client.value);
    if (!ask(&request)) {
      fprintf(stderr, "the DPU has gone, having acknowledged %u\n", done);
      break;
    }
    puts(request.key);
    if (++done % 100 == 0) fprintf(stderr, "%u values are stored\n", done);
  }
  disconnect();
}

void check_values(void) {
  connect_to_dpu();
  unsigned count = 0;
  for (struct request request = {.operation = GET}; scanf("%31s", request.key) == 1; count++) {
    uint8_t expected[VALUE_SIZE];
    make_value(request.key, expected);
    if (!ask(&request)) fail("the DPU has gone");
    if (memcmp(client.value, expected, VALUE_SIZE) != 0)
      fail("%s has the wrong value", request.key);
  }
  if (count == 0) fail("no keys were given");
  printf("all %u acknowledged values are here\n", count);
  disconnect();
}
