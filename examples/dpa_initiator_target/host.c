/* SPDX-License-Identifier: Apache-2.0 */
/* DPA kernels exchange RDMA messages, and the host checks what arrived.
 *
 *   initiator                                 target
 *   RPC send_message ==(two connections)==>   thread 1: receives, checks, reposts
 *                                                | notification
 *   host <--------------(sync event)--------  thread 2
 *
 * This is plain DOCA: nothing here is special to softdpu.
 */
#include <doca_ctx.h>
#include <doca_dev.h>
#include <doca_dpa.h>
#include <doca_mmap.h>
#include <doca_rdma.h>
#include <doca_sync_event.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "shared.h"

/* dpacc defines these, from kernels.c. */
extern struct doca_dpa_app* initiator_target_app;
extern doca_dpa_func_t send_message, post_first_receive, receiver_thread, reporter_thread;

/* Message i goes over connection i % CONNECTION_COUNT. */
static char messages[MESSAGE_COUNT][MESSAGE_ROOM] = {
    "Hello from the initiator",     "This came over the other connection",
    "One receive serves them both", "It is reposted after each message",
    "The immediate is a checksum",  "That is all",
};

#define CHECK(call) check((call), #call)

static void check(doca_error_t result, const char* call) {
  if (result == DOCA_SUCCESS) return;
  fprintf(stderr, "%s failed: %s\n", call, doca_error_get_descr(result));
  exit(EXIT_FAILURE);
}

/* One end of the connections: an RDMA context whose data path is on the DPA. */
struct endpoint {
  struct doca_dpa_completion* completion;
  struct doca_rdma* rdma;
  doca_dpa_dev_rdma_t rdma_handle;
  uint32_t connection_ids[CONNECTION_COUNT];
  struct doca_mmap* mmap; /* what it sends from, or receives into */
  doca_dpa_dev_mmap_t mmap_handle;
};

struct target {
  struct endpoint endpoint;
  doca_dpa_dev_uintptr_t state; /* a struct target_state */
  struct doca_dpa_thread* receiver;
  struct doca_dpa_thread* reporter;
  struct doca_dpa_notification_completion* notification;
  struct doca_sync_event* done;
};

static struct doca_dev* open_dpa_device(void) {
  struct doca_devinfo** list;
  uint32_t count;
  struct doca_dev* dev = NULL;
  char name[DOCA_DEVINFO_IBDEV_NAME_SIZE];

  CHECK(doca_devinfo_create_list(&list, &count));
  for (uint32_t i = 0; i < count && !dev; i++) {
    if (doca_dpa_cap_is_supported(list[i]) == DOCA_SUCCESS) CHECK(doca_dev_open(list[i], &dev));
  }
  CHECK(doca_devinfo_destroy_list(list));
  if (!dev) check(DOCA_ERROR_NOT_FOUND, "looking for a device with a DPA");

  CHECK(doca_devinfo_get_ibdev_name(doca_dev_as_devinfo(dev), name, sizeof name));
  printf("Using the DPA of %s\n\n", name);
  return dev;
}

/* Completions activate `thread`, if there is one. */
static void start_rdma(struct endpoint* end, struct doca_dev* dev, struct doca_dpa* dpa,
                       struct doca_dpa_thread* thread) {
  CHECK(doca_dpa_completion_create(dpa, MESSAGE_COUNT, &end->completion));
  if (thread) CHECK(doca_dpa_completion_set_thread(end->completion, thread));
  CHECK(doca_dpa_completion_start(end->completion));

  CHECK(doca_rdma_create(dev, &end->rdma));
  CHECK(doca_rdma_set_grh_enabled(end->rdma, true));
  CHECK(doca_rdma_set_max_num_connections(end->rdma, CONNECTION_COUNT));
  CHECK(doca_ctx_set_datapath_on_dpa(doca_rdma_as_ctx(end->rdma), dpa));
  CHECK(doca_rdma_dpa_completion_attach(end->rdma, end->completion));
  CHECK(doca_ctx_start(doca_rdma_as_ctx(end->rdma)));
  CHECK(doca_rdma_get_dpa_handle(end->rdma, &end->rdma_handle));
}

static void start_mmap(struct endpoint* end, struct doca_dev* dev) {
  CHECK(doca_mmap_set_permissions(end->mmap, DOCA_ACCESS_FLAG_LOCAL_READ_WRITE));
  CHECK(doca_mmap_start(end->mmap));
  CHECK(doca_mmap_dev_get_dpa_handle(end->mmap, dev, &end->mmap_handle));
}

static void destroy_endpoint(struct endpoint* end) {
  CHECK(doca_ctx_stop(doca_rdma_as_ctx(end->rdma)));
  CHECK(doca_rdma_destroy(end->rdma));
  CHECK(doca_dpa_completion_destroy(end->completion));
  CHECK(doca_mmap_destroy(end->mmap));
}

/* The initiator sends from the host's memory. */
static void create_initiator(struct endpoint* end, struct doca_dev* dev, struct doca_dpa* dpa) {
  start_rdma(end, dev, dpa, NULL);
  CHECK(doca_mmap_create(&end->mmap));
  CHECK(doca_mmap_add_dev(end->mmap, dev));
  CHECK(doca_mmap_set_memrange(end->mmap, messages, sizeof messages));
  start_mmap(end, dev);
}

static struct doca_dpa_thread* start_thread(struct doca_dpa* dpa, doca_dpa_func_t* function,
                                            uint64_t argument) {
  struct doca_dpa_thread* thread;
  CHECK(doca_dpa_thread_create(dpa, &thread));
  CHECK(doca_dpa_thread_set_func_arg(thread, function, argument));
  CHECK(doca_dpa_thread_start(thread));
  return thread;
}

/* The target receives into the DPA's memory. */
static void create_target(struct target* target, struct doca_dev* dev, struct doca_dpa* dpa) {
  struct endpoint* end = &target->endpoint;
  struct target_state state = {0};

  CHECK(doca_dpa_mem_alloc(dpa, sizeof state, &target->state));
  CHECK(doca_mmap_create(&end->mmap));
  CHECK(doca_mmap_set_dpa_memrange(end->mmap, dpa, target->state, sizeof state));
  start_mmap(end, dev);

  target->receiver = start_thread(dpa, receiver_thread, target->state);
  start_rdma(end, dev, dpa, target->receiver);

  target->reporter = start_thread(dpa, reporter_thread, target->state);
  CHECK(doca_dpa_notification_completion_create(dpa, target->reporter, &target->notification));
  CHECK(doca_dpa_notification_completion_start(target->notification));

  CHECK(doca_sync_event_create(&target->done));
  CHECK(doca_sync_event_add_publisher_location_dpa(target->done, dpa));
  CHECK(doca_sync_event_add_subscriber_location_cpu(target->done, dev));
  CHECK(doca_sync_event_start(target->done));

  state.rdma = end->rdma_handle;
  state.mmap = end->mmap_handle;
  CHECK(doca_dpa_completion_get_dpa_handle(end->completion, &state.completion));
  CHECK(doca_dpa_notification_completion_get_dpa_handle(target->notification, &state.reporter));
  CHECK(doca_sync_event_get_dpa_handle(target->done, dpa, &state.done_event));
  CHECK(doca_dpa_h2d_memcpy(dpa, target->state, &state, sizeof state));

  /* This only permits activation: neither thread runs until its event comes. */
  CHECK(doca_dpa_thread_run(target->receiver));
  CHECK(doca_dpa_thread_run(target->reporter));
}

static void destroy_target(struct target* target, struct doca_dpa* dpa) {
  destroy_endpoint(&target->endpoint);
  CHECK(doca_dpa_notification_completion_destroy(target->notification));
  CHECK(doca_dpa_thread_destroy(target->receiver));
  CHECK(doca_dpa_thread_destroy(target->reporter));
  CHECK(doca_sync_event_destroy(target->done));
  CHECK(doca_dpa_mem_free(dpa, target->state));
}

/* Between two programs, the details would travel by socket or by file. */
static void connect_endpoints(struct endpoint* a, struct endpoint* b) {
  for (int i = 0; i < CONNECTION_COUNT; i++) {
    const void *a_details, *b_details;
    size_t a_size, b_size;
    struct doca_rdma_connection *a_connection, *b_connection;

    CHECK(doca_rdma_export(a->rdma, &a_details, &a_size, &a_connection));
    CHECK(doca_rdma_export(b->rdma, &b_details, &b_size, &b_connection));
    CHECK(doca_rdma_connect(a->rdma, b_details, b_size, a_connection));
    CHECK(doca_rdma_connect(b->rdma, a_details, a_size, b_connection));
    CHECK(doca_rdma_connection_get_id(a_connection, &a->connection_ids[i]));
    CHECK(doca_rdma_connection_get_id(b_connection, &b->connection_ids[i]));
  }
}

static void send_messages(struct doca_dpa* dpa, const struct endpoint* initiator) {
  for (int i = 0; i < MESSAGE_COUNT; i++) {
    const uint32_t length = strlen(messages[i]);
    uint64_t result;
    CHECK(doca_dpa_rpc(dpa, send_message, &result, initiator->rdma_handle,
                       initiator->connection_ids[i % CONNECTION_COUNT], initiator->mmap_handle,
                       (uint64_t)(uintptr_t)messages[i], length, checksum(messages[i], length)));
  }
}

/* Prints what arrived, and counts the messages that came unchanged and in their connection's
 * order. Across connections there is no order. */
static int count_good_messages(const struct target_state* state, const struct endpoint* target) {
  int good = 0;
  printf("\nconnection  bytes  immediate   text\n");
  for (int connection = 0; connection < CONNECTION_COUNT; connection++) {
    int expected = connection;
    for (uint32_t i = 0; i < state->received; i++) {
      const struct receipt* got = &state->receipts[i];
      if (got->connection != target->connection_ids[connection]) continue;
      const bool right = got->intact && expected < MESSAGE_COUNT &&
                         strncmp(got->text, messages[expected], MESSAGE_ROOM) == 0;
      printf("%10u  %5u  0x%08x  \"%.*s\"%s\n", got->connection, got->length, got->immediate,
             (int)got->length, got->text, right ? "" : "  WRONG");
      good += right;
      expected += CONNECTION_COUNT;
    }
  }
  return good;
}

int main(void) {
  struct doca_dev* dev = open_dpa_device();
  struct doca_dpa* dpa;
  struct endpoint initiator;
  struct target target;
  struct target_state outcome;
  uint64_t result;

  CHECK(doca_dpa_create(dev, &dpa));
  CHECK(doca_dpa_set_app(dpa, initiator_target_app));
  CHECK(doca_dpa_start(dpa));
  create_initiator(&initiator, dev, dpa);
  create_target(&target, dev, dpa);
  connect_endpoints(&initiator, &target.endpoint);

  CHECK(doca_dpa_rpc(dpa, post_first_receive, &result, target.state));
  send_messages(dpa, &initiator);
  CHECK(doca_sync_event_wait_gt(target.done, 0, UINT64_MAX));

  CHECK(doca_dpa_d2h_memcpy(dpa, &outcome, target.state, sizeof outcome));
  const int good = count_good_messages(&outcome, &target.endpoint);
  printf("\n%d of %d messages arrived intact\n", good, MESSAGE_COUNT);

  destroy_endpoint(&initiator);
  destroy_target(&target, dpa);
  CHECK(doca_dpa_destroy(dpa));
  CHECK(doca_dev_close(dev));
  return good == MESSAGE_COUNT ? EXIT_SUCCESS : EXIT_FAILURE;
}
