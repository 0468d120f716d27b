/* SPDX-License-Identifier: Apache-2.0 */
/* The I/O queues. STA serves their Read, Write and Flush, with FUA; of the commands that it passes
 * up, this target needs only Connect. */
#include <doca_sta_event.h>
#include <doca_sta_io.h>
#include <doca_sta_io_non_offload.h>
#include <doca_sta_io_qp.h>
#include <string.h>

#include "target.h"

typedef struct doca_sta_producer_task_send sta_task;

static void submit(sta_task* task) {
  CHECK(doca_task_submit(doca_sta_producer_send_task_as_task(task)));
}

static void free_task(sta_task* task, union doca_data unused) {
  (void)unused;
  doca_task_free(doca_sta_producer_send_task_as_task(task));
}

static struct queue* queue_of(const struct doca_sta_qp_handle* qp) {
  union doca_data queue;
  CHECK(doca_sta_io_qp_get_user_data(qp, &queue));
  return queue.ptr;
}

static void respond(struct queue* queue, const struct passed_up* request, struct reply reply) {
  struct completion completion = completion_of(queue, &request->command, reply);
  sta_task* task;
  CHECK(doca_sta_io_task_non_offload_rdma_send_alloc_init(
      target.io, (union doca_data){0}, queue->qp, (uint8_t*)&completion, request->token, &task));
  submit(task);
}

static void run_connect(struct queue* queue, const struct passed_up* request) {
  struct nvmf_connect_data data;
  memcpy(&data, request->data, sizeof data);
  const struct reply reply = connect_queue(queue, &request->command, &data);
  if (reply.status == 0) { /* the host is known now, so offloading may begin */
    CHECK(doca_sta_io_qp_add_subsystem(target.io, target.subsystem, queue->qp));
    CHECK(doca_sta_io_qp_connect_set_sq_size(target.io, queue->qp, queue->last_entry));
  }
  respond(queue, request, reply);
}

static void on_command(struct doca_sta_qp_handle* qp, union doca_data unused, const uint8_t* bytes,
                       uint8_t* data, uint32_t length, bool has_data, union doca_data token) {
  (void)unused;
  struct queue* queue = queue_of(qp);
  if (queue->closing) return; /* the disconnect drops what is unanswered */
  struct passed_up request = {.data = data, .token = token};
  memcpy(&request.command, bytes, sizeof request.command);

  const bool is_connected = queue->owner != NULL;
  if (is_connect(&request.command) == is_connected || queue->fetching.data) {
    respond(queue, &request, (struct reply){.status = NVME_SC_CMD_SEQ_ERROR});
  } else if (is_connected) {
    /* Dataset Management and Write Zeroes would go here: see softdpu_nvme_discard(). */
    const uint16_t status = request.command.opcode > nvme_cmd_read ? NVME_SC_INVALID_OPCODE
                            : request.command.nsid != NSID         ? NVME_SC_INVALID_NS
                                                                   : NVME_SC_INVALID_FIELD;
    respond(queue, &request, (struct reply){.status = status});
  } else if (length != sizeof(struct nvmf_connect_data)) {
    respond(queue, &request, (struct reply){.status = NVME_SC_SGL_INVALID_DATA});
  } else if (has_data) {
    run_connect(queue, &request);
  } else {
    sta_task* task;
    queue->fetching = request;
    CHECK(doca_sta_io_task_non_offload_rdma_read_alloc_init(
        target.io, (union doca_data){.ptr = queue}, qp, token, &task));
    submit(task);
  }
}

static void on_fetched(sta_task* task, union doca_data user_data) {
  struct queue* queue = user_data.ptr;
  free_task(task, user_data);
  if (!queue->closing) run_connect(queue, &queue->fetching);
  queue->fetching.data = NULL;
}

static void on_transport_error(const struct doca_sta_event_transport_err* event,
                               union doca_data unused) {
  (void)unused;
  const struct doca_sta_qp_handle* qp;
  CHECK(doca_sta_event_transport_err_get_qp_handle(event, &qp));
  queue_close(queue_of(qp));
}

static void on_disconnected(sta_task* task, union doca_data user_data) {
  struct queue* queue = user_data.ptr;
  free_task(task, user_data);
  queue->closed = true;
}

/* A read or a response fails only with its connection, and that has an event of its own. */
void io_queue_register_callbacks(void) {
  const union doca_data none = {0};
  CHECK(doca_sta_io_non_offload_register_cb(target.io, on_command, none));
  CHECK(doca_sta_io_task_non_offload_set_rdma_read_conf(target.io, on_fetched, free_task));
  CHECK(doca_sta_io_task_non_offload_set_rdma_write_send_conf(target.io, free_task, free_task));
  CHECK(doca_sta_io_task_disconnect_set_conf(target.io, on_disconnected, on_disconnected));
  CHECK(doca_sta_io_event_transport_err_register_cb(target.io, on_transport_error, none));
}

bool io_queue_accept(struct queue* queue, struct rdma_cm_id* id, const struct queue_reply* reply) {
  /* No subsystem yet: until Connect has shown who the host is, all its commands come to us. */
  if (doca_sta_io_qp_connect(target.io, target.dev, id, reply, sizeof *reply, NULL, &queue->qp)) {
    return false;
  }
  CHECK(doca_sta_io_qp_set_user_data(target.io, queue->qp, (union doca_data){.ptr = queue}));
  return true;
}

void io_queue_disconnect(struct queue* queue) {
  sta_task* task;
  CHECK(doca_sta_io_task_disconnect_alloc_init(target.io, (union doca_data){.ptr = queue},
                                               queue->qp, &task));
  submit(task);
}
