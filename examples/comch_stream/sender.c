/* SPDX-License-Identifier: Apache-2.0 */
/* The host's side: a client, and a producer that sends the file in chunks. */
#include <doca_comch_producer.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "common.h"

static struct {
  struct doca_pe* pe;
  struct doca_comch_client* client;
  struct doca_comch_connection* connection;
  struct doca_comch_producer* producer;
  struct doca_buf* idle[CHUNKS_IN_FLIGHT];
  size_t idle_count;
  uint32_t consumer_id; /* 0 until the DPU has started its consumer */
  bool answered, verified;
} sender;

static void on_verdict(struct doca_comch_event_msg_recv* event, uint8_t* bytes, uint32_t length,
                       struct doca_comch_connection* connection) {
  (void)event;
  (void)connection;
  const struct note* note = (const struct note*)bytes;
  if (length != sizeof *note || note->kind != NOTE_VERDICT) fail("the DPU sent a strange message");
  sender.answered = true;
  sender.verified = note->value == 1;
}

static void on_new_consumer(struct doca_comch_event_consumer* event,
                            struct doca_comch_connection* connection, uint32_t id) {
  (void)event;
  (void)connection;
  sender.consumer_id = id;
}

static void on_expired_consumer(struct doca_comch_event_consumer* event,
                                struct doca_comch_connection* connection, uint32_t id) {
  (void)event;
  (void)connection;
  (void)id;
  if (!sender.answered) fail("the DPU stopped receiving");
}

static void on_chunk_sent(struct doca_comch_producer_task_send* send, union doca_data buf,
                          union doca_data ctx_data) {
  (void)ctx_data;
  struct doca_task* task = doca_comch_producer_task_send_as_task(send);
  require_success(doca_task_get_status(task), "sending a chunk");
  doca_task_free(task);
  sender.idle[sender.idle_count++] = buf.ptr;
}

/* A client that loses its server stops by itself. */
static void await_dpu(void) {
  if (state_of(doca_comch_client_as_ctx(sender.client)) == DOCA_CTX_STATE_IDLE)
    fail("the DPU has gone");
  progress_or_sleep(sender.pe);
}

static void send_note(enum note_kind kind, uint64_t value) {
  const struct note note = {kind, value};
  struct doca_comch_task_send* task = NULL;
  MUST(doca_comch_client_task_send_alloc_init(sender.client, sender.connection, &note, sizeof note,
                                              &task));
  MUST(doca_task_submit(doca_comch_task_send_as_task(task)));
}

static void connect_to_dpu(struct doca_dev* dev) {
  MUST(doca_comch_client_create(dev, SERVICE_NAME, &sender.client));
  struct doca_ctx* ctx = doca_comch_client_as_ctx(sender.client);
  MUST(doca_pe_connect_ctx(sender.pe, ctx));
  MUST(doca_comch_client_task_send_set_conf(sender.client, free_note_task, free_note_task, 2));
  MUST(doca_comch_client_event_msg_recv_register(sender.client, on_verdict));
  MUST(doca_comch_client_event_consumer_register(sender.client, on_new_consumer,
                                                 on_expired_consumer));
  if (doca_ctx_start(ctx) != DOCA_ERROR_IN_PROGRESS)
    fail("start `comch_stream receive` on the DPU first");
  while (state_of(ctx) != DOCA_CTX_STATE_RUNNING) await_dpu();
  MUST(doca_comch_client_get_connection(sender.client, &sender.connection));

  MUST(doca_comch_producer_create(sender.connection, &sender.producer));
  MUST(doca_pe_connect_ctx(sender.pe, doca_comch_producer_as_ctx(sender.producer)));
  MUST(doca_comch_producer_task_send_set_conf(sender.producer, on_chunk_sent, on_chunk_sent,
                                              CHUNKS_IN_FLIGHT));
  MUST(doca_ctx_start(doca_comch_producer_as_ctx(sender.producer)));
}

static void send_chunk(FILE* file, struct tally* tally) {
  while (sender.idle_count == 0) await_dpu();
  struct doca_buf* buf = sender.idle[--sender.idle_count];
  void* bytes = NULL;
  MUST(doca_buf_get_head(buf, &bytes));
  const uint64_t left = tally->size - tally->done;
  const size_t length = left < CHUNK_SIZE ? left : CHUNK_SIZE;
  if (fread(bytes, 1, length, file) != length) fail("cannot read the whole file");
  MUST(doca_buf_set_data(buf, bytes, length));
  tally_add(tally, bytes, length);

  struct doca_comch_producer_task_send* send = NULL;
  MUST(doca_comch_producer_task_send_alloc_init(sender.producer, buf, NULL, 0, sender.consumer_id,
                                                &send));
  struct doca_task* task = doca_comch_producer_task_send_as_task(send);
  doca_task_set_user_data(task, (union doca_data){.ptr = buf});

  /* AGAIN means that the consumer has no buffer posted. No event says when it has one. */
  doca_error_t result;
  while ((result = doca_task_submit(task)) == DOCA_ERROR_AGAIN) doca_pe_progress(sender.pe);
  require_success(result, "sending a chunk");
}

int send_file(const char* path) {
  FILE* file = fopen(path, "rb");
  struct stat status;
  if (!file || fstat(fileno(file), &status) != 0) fail("cannot open %s: %s", path, strerror(errno));
  if (!S_ISREG(status.st_mode)) fail("%s is not a regular file", path);
  struct doca_dev* dev = open_device(doca_comch_cap_client_is_supported);
  if (!dev) fail("no device can be a Comch client; run this on the host");

  struct chunks chunks;
  chunks_create(&chunks, dev);
  memcpy(sender.idle, chunks.bufs, sizeof sender.idle);
  sender.idle_count = CHUNKS_IN_FLIGHT;
  MUST(doca_pe_create(&sender.pe));
  connect_to_dpu(dev);

  struct tally tally = {.size = (uint64_t)status.st_size};
  send_note(NOTE_SIZE, tally.size);
  while (sender.consumer_id == 0) await_dpu();
  do {
    send_chunk(file, &tally);
  } while (tally.done < tally.size);
  send_note(NOTE_CHECKSUM, tally.checksum);
  while (!sender.answered) await_dpu();

  stop_context(doca_comch_producer_as_ctx(sender.producer), sender.pe);
  MUST(doca_comch_producer_destroy(sender.producer));
  stop_context(doca_comch_client_as_ctx(sender.client), sender.pe);
  MUST(doca_comch_client_destroy(sender.client));
  MUST(doca_pe_destroy(sender.pe));
  chunks_destroy(&chunks);
  MUST(doca_dev_close(dev));
  fclose(file);

  if (!sender.verified) fail("the DPU found another checksum");
  printf("The DPU verified %" PRIu64 " bytes, checksum %016" PRIx64 ".\n", tally.size,
         tally.checksum);
  return 0;
}
