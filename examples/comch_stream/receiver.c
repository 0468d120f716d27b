/* SPDX-License-Identifier: Apache-2.0 */
/* The DPU's side: a server that takes one client, and a consumer that checks its file. */
#include <doca_comch_consumer.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "common.h"

static struct {
  struct doca_pe* pe;
  struct doca_comch_server* server;
  struct doca_comch_connection* connection;
  struct doca_comch_consumer* consumer;
  FILE* copy;
  struct tally tally;
  uint64_t expected_checksum;
  bool has_size, has_checksum, has_file, host_left;
} receiver;

static void on_connect(struct doca_comch_event_connection_status_changed* event,
                       struct doca_comch_connection* connection, uint8_t successful) {
  (void)event;
  if (!successful) return;
  if (receiver.connection) {
    MUST(doca_comch_server_disconnect(receiver.server, connection));
  } else {
    receiver.connection = connection;
  }
}

static void on_disconnect(struct doca_comch_event_connection_status_changed* event,
                          struct doca_comch_connection* connection, uint8_t successful) {
  (void)event;
  (void)successful;
  if (connection == receiver.connection) receiver.host_left = true;
}

static void on_note(struct doca_comch_event_msg_recv* event, uint8_t* bytes, uint32_t length,
                    struct doca_comch_connection* connection) {
  (void)event;
  (void)connection;
  const struct note* note = (const struct note*)bytes;
  if (length == sizeof *note && note->kind == NOTE_SIZE) {
    receiver.tally.size = note->value;
    receiver.has_size = true;
  } else if (length == sizeof *note && note->kind == NOTE_CHECKSUM) {
    receiver.expected_checksum = note->value;
    receiver.has_checksum = true;
  } else {
    fail("the host sent a strange message");
  }
}

static void on_chunk(struct doca_comch_consumer_task_post_recv* receive, union doca_data task_data,
                     union doca_data ctx_data) {
  (void)task_data;
  (void)ctx_data;
  struct doca_buf* buf = doca_comch_consumer_task_post_recv_get_buf(receive);
  void* bytes = NULL;
  size_t length = 0;
  MUST(doca_buf_get_data(buf, &bytes));
  MUST(doca_buf_get_data_len(buf, &length));
  if (receiver.copy && fwrite(bytes, 1, length, receiver.copy) != length)
    fail("cannot write the copy: %s", strerror(errno));
  tally_add(&receiver.tally, bytes, length);
  receiver.has_file = receiver.tally.done >= receiver.tally.size;

  /* A message is appended to its buffer, so empty it before posting it again. */
  MUST(doca_buf_reset_data_len(buf));
  MUST(doca_task_submit(doca_comch_consumer_task_post_recv_as_task(receive)));
}

/* Stopping the consumer, or losing the host, hands back the receives that are still posted. */
static void on_unfilled(struct doca_comch_consumer_task_post_recv* receive,
                        union doca_data task_data, union doca_data ctx_data) {
  (void)task_data;
  (void)ctx_data;
  doca_task_free(doca_comch_consumer_task_post_recv_as_task(receive));
}

static void await_host(void) {
  if (receiver.host_left) fail("the host left after %" PRIu64 " bytes", receiver.tally.done);
  progress_or_sleep(receiver.pe);
}

static struct doca_dev_rep* open_representor(struct doca_dev* dev) {
  struct doca_devinfo_rep** list = NULL;
  struct doca_dev_rep* rep = NULL;
  uint32_t count = 0;
  MUST(doca_devinfo_rep_create_list(dev, DOCA_DEVINFO_REP_FILTER_NET, &list, &count));
  if (count == 0) fail("the device has no representor");
  MUST(doca_dev_rep_open(list[0], &rep));
  MUST(doca_devinfo_rep_destroy_list(list));
  return rep;
}

static void start_server(struct doca_dev* dev, struct doca_dev_rep* rep) {
  MUST(doca_comch_server_create(dev, rep, SERVICE_NAME, &receiver.server));
  MUST(doca_pe_connect_ctx(receiver.pe, doca_comch_server_as_ctx(receiver.server)));
  MUST(doca_comch_server_task_send_set_conf(receiver.server, free_note_task, free_note_task, 1));
  MUST(doca_comch_server_event_msg_recv_register(receiver.server, on_note));
  MUST(doca_comch_server_event_connection_status_changed_register(receiver.server, on_connect,
                                                                  on_disconnect));
  MUST(doca_ctx_start(doca_comch_server_as_ctx(receiver.server)));
}

static void start_consumer(const struct chunks* chunks) {
  MUST(doca_comch_consumer_create(receiver.connection, chunks->mmap, &receiver.consumer));
  struct doca_ctx* ctx = doca_comch_consumer_as_ctx(receiver.consumer);
  MUST(doca_pe_connect_ctx(receiver.pe, ctx));
  MUST(doca_comch_consumer_task_post_recv_set_conf(receiver.consumer, on_chunk, on_unfilled,
                                                   CHUNKS_IN_FLIGHT));
  if (doca_ctx_start(ctx) != DOCA_ERROR_IN_PROGRESS) fail("cannot start the consumer");
  while (state_of(ctx) != DOCA_CTX_STATE_RUNNING) await_host();
  for (size_t i = 0; i < CHUNKS_IN_FLIGHT; ++i) {
    struct doca_comch_consumer_task_post_recv* receive = NULL;
    MUST(doca_comch_consumer_task_post_recv_alloc_init(receiver.consumer, chunks->bufs[i],
                                                       &receive));
    MUST(doca_task_submit(doca_comch_consumer_task_post_recv_as_task(receive)));
  }
}

static void send_verdict(bool verified) {
  const struct note note = {NOTE_VERDICT, verified};
  struct doca_comch_task_send* task = NULL;
  MUST(doca_comch_server_task_send_alloc_init(receiver.server, receiver.connection, &note,
                                              sizeof note, &task));
  MUST(doca_task_submit(doca_comch_task_send_as_task(task)));
}

int receive_file(const char* copy_path) {
  struct doca_dev* dev = open_device(doca_comch_cap_server_is_supported);
  if (!dev) fail("no device can be a Comch server; run this with `softdpu run --side dpu`");
  struct doca_dev_rep* rep = open_representor(dev);
  struct chunks chunks;
  chunks_create(&chunks, dev);
  MUST(doca_pe_create(&receiver.pe));
  start_server(dev, rep);
  puts("Waiting for the host.");
  fflush(stdout);

  while (!receiver.has_size) await_host();
  if (copy_path) receiver.copy = fopen(copy_path, "wb");
  if (copy_path && !receiver.copy) fail("cannot create %s: %s", copy_path, strerror(errno));
  start_consumer(&chunks);
  while (!receiver.has_file || !receiver.has_checksum) await_host();
  if (receiver.copy && fclose(receiver.copy) != 0)
    fail("cannot write the copy: %s", strerror(errno));
  const struct tally* tally = &receiver.tally;
  const bool verified = tally->done == tally->size && tally->checksum == receiver.expected_checksum;
  send_verdict(verified);

  stop_context(doca_comch_consumer_as_ctx(receiver.consumer), receiver.pe);
  MUST(doca_comch_consumer_destroy(receiver.consumer));
  stop_context(doca_comch_server_as_ctx(receiver.server), receiver.pe);
  MUST(doca_comch_server_destroy(receiver.server));
  MUST(doca_pe_destroy(receiver.pe));
  chunks_destroy(&chunks);
  MUST(doca_dev_rep_close(rep));
  MUST(doca_dev_close(dev));

  if (!verified)
    fail("the checksum is %016" PRIx64 "; the host's is %016" PRIx64, tally->checksum,
         receiver.expected_checksum);
  printf("Received and verified %" PRIu64 " bytes, checksum %016" PRIx64 ".\n", tally->done,
         tally->checksum);
  return 0;
}
