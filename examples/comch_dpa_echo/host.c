/* SPDX-License-Identifier: Apache-2.0 */
/* The host sends texts to a DPA thread, which answers each with its mirror image.
 *
 *   host                                           DPA
 *   producer ==(MsgQ: the text)==================> consumer: activates the thread
 *   answers  <-(DMA copy: the answer)------------- producer
 *   consumer <=(MsgQ: which answer, how long)=====
 *
 * Usage: comch_dpa_echo [TEXT...]. This is plain DOCA: nothing here is special to softdpu.
 */
#include <doca_comch_consumer.h>
#include <doca_comch_msgq.h>
#include <doca_comch_producer.h>
#include <doca_ctx.h>
#include <doca_dev.h>
#include <doca_dpa.h>
#include <doca_mmap.h>
#include <doca_pe.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "shared.h"

/* dpacc defines these, from kernels.c. */
extern struct doca_dpa_app* echo_app;
extern doca_dpa_func_t post_first_receives, count_answered, echo_thread;

static const char* const default_texts[] = {
    "Hello from the host", "a kernel answers", "through two MsgQs",
    "four at a time",      "and one DMA copy", "That is all",
};

#define CHECK(call) check((call), #call)

static void check(doca_error_t result, const char* call) {
  if (result == DOCA_SUCCESS) return;
  fprintf(stderr, "%s failed: %s\n", call, doca_error_get_descr(result));
  exit(EXIT_FAILURE);
}

/* A MsgQ carries messages one way. */
struct queue {
  struct doca_comch_msgq* msgq;
  struct doca_comch_producer* producer;
  struct doca_comch_consumer* consumer;
  uint32_t consumer_id;
};

struct program {
  struct doca_dev* dev;
  struct doca_pe* engine;
  struct doca_dpa* dpa;
  doca_dpa_dev_uintptr_t state; /* a struct echo_state */
  struct doca_dpa_thread* thread;
  struct doca_comch_consumer_completion* request_completion;
  struct doca_dpa_completion* reply_completion;
  struct queue requests, replies;
  struct doca_mmap *host_mmap, *dpa_mmap;

  const char* const* texts;
  uint32_t count, sent, answered, good;
  char answers[DEPTH][ANSWER_ROOM];
};

static bool is_mirrored(const char* text, const char* answer, uint32_t length) {
  const size_t middle = strlen(text);
  bool right = length == 2 * middle + 1 && answer[middle] == '|';
  for (size_t i = 0; right && i < middle; i++) {
    right = answer[i] == text[i] && answer[length - 1 - i] == text[i];
  }
  return right;
}

static void on_reply(struct doca_comch_consumer_task_post_recv* task, union doca_data task_data,
                     union doca_data context_data) {
  struct program* self = context_data.ptr;
  struct reply reply;
  (void)task_data;

  memcpy(&reply, doca_comch_consumer_task_post_recv_get_imm_data(task), sizeof reply);
  const char* answer = self->answers[reply.number % DEPTH];
  const bool right = reply.number == self->answered &&
                     is_mirrored(self->texts[reply.number], answer, reply.length);
  printf("%7u  %5u  \"%.*s\"%s\n", reply.number, reply.length, (int)reply.length, answer,
         right ? "" : "  WRONG");
  self->good += right;
  self->answered++;
  CHECK(doca_task_submit(doca_comch_consumer_task_post_recv_as_task(task)));
}

/* Stopping the consumer hands back the receives that are still posted. */
static void on_receive_flushed(struct doca_comch_consumer_task_post_recv* task,
                               union doca_data task_data, union doca_data context_data) {
  (void)task_data, (void)context_data;
  doca_task_free(doca_comch_consumer_task_post_recv_as_task(task));
}

static void on_send_ended(struct doca_comch_producer_task_send* task, union doca_data task_data,
                          union doca_data context_data) {
  (void)task_data, (void)context_data;
  check(doca_task_get_status(doca_comch_producer_task_send_as_task(task)), "sending a request");
  doca_task_free(doca_comch_producer_task_send_as_task(task));
}

static void open_device(struct program* self) {
  struct doca_devinfo** list;
  uint32_t count;
  char name[DOCA_DEVINFO_IBDEV_NAME_SIZE];

  CHECK(doca_devinfo_create_list(&list, &count));
  for (uint32_t i = 0; i < count && !self->dev; i++) {
    if (doca_dpa_cap_is_supported(list[i]) != DOCA_SUCCESS) continue;
    CHECK(doca_devinfo_get_ibdev_name(list[i], name, sizeof name));
    CHECK(doca_dev_open(list[i], &self->dev));
    printf("Using the DPA of %s\n\n", name);
  }
  CHECK(doca_devinfo_destroy_list(list));
  if (!self->dev) check(DOCA_ERROR_NOT_FOUND, "looking for a device with a DPA");
  CHECK(doca_pe_create(&self->engine));
}

/* The thread, and the completion context through which requests activate it. */
static void start_dpa(struct program* self) {
  CHECK(doca_dpa_create(self->dev, &self->dpa));
  CHECK(doca_dpa_set_app(self->dpa, echo_app));
  CHECK(doca_dpa_start(self->dpa));
  CHECK(doca_dpa_mem_alloc(self->dpa, sizeof(struct echo_state), &self->state));

  CHECK(doca_dpa_thread_create(self->dpa, &self->thread));
  CHECK(doca_dpa_thread_set_func_arg(self->thread, echo_thread, self->state));
  CHECK(doca_dpa_thread_start(self->thread));

  struct doca_comch_consumer_completion* completion;
  CHECK(doca_comch_consumer_completion_create(&completion));
  CHECK(doca_comch_consumer_completion_set_dpa_thread(completion, self->thread));
  CHECK(doca_comch_consumer_completion_set_max_num_recv(completion, DEPTH));
  CHECK(doca_comch_consumer_completion_set_imm_data_len(completion, sizeof(struct request)));
  CHECK(doca_comch_consumer_completion_start(completion));
  self->request_completion = completion;
}

/* Starts a MsgQ that has been told which end is on the DPA, and creates both ends. */
static void open_queue(struct queue* queue, uint32_t message_size) {
  CHECK(doca_comch_msgq_set_max_num_producers(queue->msgq, 1));
  CHECK(doca_comch_msgq_set_max_num_consumers(queue->msgq, 1));
  CHECK(doca_comch_msgq_start(queue->msgq));
  CHECK(doca_comch_msgq_producer_create(queue->msgq, &queue->producer));
  CHECK(doca_comch_msgq_consumer_create(queue->msgq, &queue->consumer));
  CHECK(doca_comch_consumer_set_imm_data_len(queue->consumer, message_size));
  CHECK(doca_comch_consumer_get_id(queue->consumer, &queue->consumer_id));
}

/* From the CPU to the DPA. */
static void start_requests(struct program* self) {
  struct queue* queue = &self->requests;
  CHECK(doca_comch_msgq_create(self->dev, &queue->msgq));
  CHECK(doca_comch_msgq_set_dpa_consumer(queue->msgq, self->dpa));
  open_queue(queue, sizeof(struct request));

  struct doca_ctx* consumer = doca_comch_consumer_as_ctx(queue->consumer);
  CHECK(doca_ctx_set_datapath_on_dpa(consumer, self->dpa));
  CHECK(doca_comch_consumer_set_completion(queue->consumer, self->request_completion, 0));
  CHECK(doca_comch_consumer_set_dev_max_num_recv(queue->consumer, DEPTH));
  CHECK(doca_ctx_start(consumer));

  struct doca_ctx* producer = doca_comch_producer_as_ctx(queue->producer);
  CHECK(doca_pe_connect_ctx(self->engine, producer));
  CHECK(
      doca_comch_producer_task_send_set_conf(queue->producer, on_send_ended, on_send_ended, DEPTH));
  CHECK(doca_ctx_start(producer));
}

/* From the DPA to the CPU. */
static void start_replies(struct program* self) {
  struct queue* queue = &self->replies;
  CHECK(doca_comch_msgq_create(self->dev, &queue->msgq));
  CHECK(doca_comch_msgq_set_dpa_producer(queue->msgq, self->dpa));
  open_queue(queue, sizeof(struct reply));

  struct doca_ctx* consumer = doca_comch_consumer_as_ctx(queue->consumer);
  CHECK(doca_pe_connect_ctx(self->engine, consumer));
  CHECK(doca_ctx_set_user_data(consumer, (union doca_data){.ptr = self}));
  CHECK(doca_comch_consumer_task_post_recv_set_conf(queue->consumer, on_reply, on_receive_flushed,
                                                    DEPTH));
  CHECK(doca_ctx_start(consumer));
  for (int i = 0; i < DEPTH; i++) {
    struct doca_comch_consumer_task_post_recv* task;
    CHECK(doca_comch_consumer_task_post_recv_alloc_init(queue->consumer, NULL, &task));
    CHECK(doca_task_submit(doca_comch_consumer_task_post_recv_as_task(task)));
  }

  struct doca_ctx* producer = doca_comch_producer_as_ctx(queue->producer);
  CHECK(doca_dpa_completion_create(self->dpa, DEPTH, &self->reply_completion));
  CHECK(doca_dpa_completion_start(self->reply_completion));
  CHECK(doca_ctx_set_datapath_on_dpa(producer, self->dpa));
  CHECK(doca_comch_producer_dpa_completion_attach(queue->producer, self->reply_completion));
  CHECK(doca_comch_producer_set_dev_max_num_send(queue->producer, DEPTH));
  CHECK(doca_ctx_start(producer));
}

static doca_dpa_dev_mmap_t start_mmap(struct doca_mmap* mmap, struct doca_dev* dev) {
  doca_dpa_dev_mmap_t handle;
  CHECK(doca_mmap_set_permissions(mmap, DOCA_ACCESS_FLAG_LOCAL_READ_WRITE));
  CHECK(doca_mmap_start(mmap));
  CHECK(doca_mmap_dev_get_dpa_handle(mmap, dev, &handle));
  return handle;
}

/* Registers both sides' answers, gives the thread its handles, and lets it be activated. */
static void run_thread(struct program* self) {
  struct echo_state state = {.host_answers = (uintptr_t)self->answers,
                             .host_consumer_id = self->replies.consumer_id};
  uint64_t result;

  CHECK(doca_mmap_create(&self->host_mmap));
  CHECK(doca_mmap_add_dev(self->host_mmap, self->dev));
  CHECK(doca_mmap_set_memrange(self->host_mmap, self->answers, sizeof self->answers));
  state.host_mmap = start_mmap(self->host_mmap, self->dev);
  CHECK(doca_mmap_create(&self->dpa_mmap));
  CHECK(doca_mmap_set_dpa_memrange(self->dpa_mmap, self->dpa, self->state, sizeof state));
  state.own_mmap = start_mmap(self->dpa_mmap, self->dev);

  CHECK(doca_comch_consumer_completion_get_dpa_handle(self->request_completion, &state.completion));
  CHECK(doca_comch_consumer_get_dpa_handle(self->requests.consumer, &state.consumer));
  CHECK(doca_comch_producer_get_dpa_handle(self->replies.producer, &state.producer));
  CHECK(doca_dpa_h2d_memcpy(self->dpa, self->state, &state, sizeof state));
  CHECK(doca_dpa_rpc(self->dpa, post_first_receives, &result, state.consumer));
  CHECK(doca_dpa_thread_run(self->thread));
}

/* Sends the next text, unless a task or the DPA's receive is yet to come back. */
static void try_to_send(struct program* self) {
  struct request request = {.number = self->sent, .length = strlen(self->texts[self->sent])};
  struct doca_comch_producer_task_send* task;

  memcpy(request.text, self->texts[self->sent], request.length);
  doca_error_t result =
      doca_comch_producer_task_send_alloc_init(self->requests.producer, NULL, (uint8_t*)&request,
                                               sizeof request, self->requests.consumer_id, &task);
  if (result == DOCA_ERROR_NO_MEMORY) return;
  check(result, "allocating a request");

  result = doca_task_submit(doca_comch_producer_task_send_as_task(task));
  if (result == DOCA_ERROR_AGAIN) {
    doca_task_free(doca_comch_producer_task_send_as_task(task));
    return;
  }
  check(result, "submitting a request");
  self->sent++;
}

static void stop_context(struct doca_ctx* context, struct doca_pe* engine) {
  enum doca_ctx_states state;
  const doca_error_t result = doca_ctx_stop(context);
  if (result != DOCA_ERROR_IN_PROGRESS) check(result, "stopping a context");
  do {
    doca_pe_progress(engine);
    CHECK(doca_ctx_get_state(context, &state));
  } while (state != DOCA_CTX_STATE_IDLE);
}

static void destroy_queue(struct queue* queue, struct doca_pe* engine) {
  stop_context(doca_comch_producer_as_ctx(queue->producer), engine);
  stop_context(doca_comch_consumer_as_ctx(queue->consumer), engine);
  CHECK(doca_comch_producer_destroy(queue->producer));
  CHECK(doca_comch_consumer_destroy(queue->consumer));
  CHECK(doca_comch_msgq_destroy(queue->msgq));
}

static void destroy(struct program* self) {
  /* The last reply may have come before the kernel's last call on the queues. */
  for (uint64_t answered = 0; answered != self->sent;)
    CHECK(doca_dpa_rpc(self->dpa, count_answered, &answered, self->state));
  destroy_queue(&self->requests, self->engine);
  destroy_queue(&self->replies, self->engine);
  CHECK(doca_comch_consumer_completion_destroy(self->request_completion));
  CHECK(doca_dpa_completion_destroy(self->reply_completion));
  CHECK(doca_dpa_thread_destroy(self->thread));
  CHECK(doca_mmap_destroy(self->host_mmap));
  CHECK(doca_mmap_destroy(self->dpa_mmap));
  CHECK(doca_dpa_mem_free(self->dpa, self->state));
  CHECK(doca_dpa_destroy(self->dpa));
  CHECK(doca_pe_destroy(self->engine));
  CHECK(doca_dev_close(self->dev));
}

int main(int argc, char** argv) {
  struct program self = {.texts = default_texts,
                         .count = sizeof default_texts / sizeof *default_texts};
  if (argc > 1) {
    self.texts = (const char* const*)argv + 1;
    self.count = argc - 1;
  }
  for (uint32_t i = 0; i < self.count; i++) {
    if (strlen(self.texts[i]) <= TEXT_ROOM) continue;
    fprintf(stderr, "\"%s\" has %zu bytes; a request holds %d\n", self.texts[i],
            strlen(self.texts[i]), TEXT_ROOM);
    return EXIT_FAILURE;
  }

  open_device(&self);
  start_dpa(&self);
  start_requests(&self);
  start_replies(&self);
  run_thread(&self);

  printf("request  bytes  answer\n");
  while (self.answered < self.count) {
    if (self.sent < self.count && self.sent < self.answered + DEPTH) try_to_send(&self);
    if (!doca_pe_progress(self.engine)) CHECK(doca_dpa_peek_at_last_error(self.dpa));
  }
  printf("\n%u of %u answers were right\n", self.good, self.count);

  destroy(&self);
  return self.good == self.count ? EXIT_SUCCESS : EXIT_FAILURE;
}
