/* SPDX-License-Identifier: Apache-2.0 */
/* The admin queues, on plain verbs: a command arrives, its data moves, and a completion goes back.
 */
#include <rdma/rdma_verbs.h>
#include <stdlib.h>
#include <string.h>

#include "target.h"

/* A slot is in use until its response's completion is seen, and by then the host may have sent the
 * next command. So there are two for each entry. */
enum { SLOTS = 2 * ADMIN_DEPTH, KEYED_SGL = 4 };

struct slot {
  struct command command;
  struct completion completion;
  union {
    struct nvmf_connect_data connect;
    uint8_t page[PAGE];
  };
};

struct admin_endpoint {
  struct rdma_cm_id* id;
  struct ibv_cq* cq;
  struct ibv_mr* mr;
  uint16_t head;
  struct slot slots[SLOTS];
};

/* This and the next two return 0, unless a work request could not be posted. */
static int receive(struct admin_endpoint* end, struct slot* slot) {
  return rdma_post_recv(end->id, slot, &slot->command, sizeof slot->command, end->mr);
}

static int send_response(struct queue* queue, struct slot* slot, struct reply reply) {
  struct admin_endpoint* end = queue->endpoint;
  const struct command* command = &slot->command;
  if (reply.length > command->sgl_length) reply = (struct reply){NVME_SC_SGL_INVALID_DATA, 0, 0};
  if (reply.length > 0 && rdma_post_write(end->id, slot, slot->page, reply.length, end->mr, 0,
                                          command->sgl_address, command->sgl_key) != 0) {
    return -1;
  }
  slot->completion = completion_of(queue, command, reply);
  slot->completion.sq_head = end->head;
  return rdma_post_send(end->id, slot, &slot->completion, sizeof slot->completion, end->mr,
                        IBV_SEND_SIGNALED);
}

static int begin(struct queue* queue, struct slot* slot, uint32_t size) {
  struct admin_endpoint* end = queue->endpoint;
  const struct command* command = &slot->command;
  end->head = (end->head + 1) % (queue->last_entry + 1);
  if (queue->controller.id != 0) queue->silence = 0;

  struct reply reply = {0};
  if (size != sizeof *command) {
    reply.status = NVME_SC_INVALID_FIELD;
  } else if (command->sgl_length > 0 && command->sgl_type >> 4 != KEYED_SGL) {
    reply.status = NVME_SC_SGL_INVALID_TYPE;
  } else if (is_connect(command) && command->sgl_length != sizeof slot->connect) {
    reply.status = NVME_SC_SGL_INVALID_DATA;
  } else if (is_connect(command)) {
    return rdma_post_read(end->id, slot, &slot->connect, sizeof slot->connect, end->mr,
                          IBV_SEND_SIGNALED, command->sgl_address, command->sgl_key);
  } else if (command->opcode == nvme_admin_async_event) {
    return receive(end, slot); /* nothing changes while the target runs, so it waits for good */
  } else {
    memset(slot->page, 0, sizeof slot->page);
    reply = run_admin_command(queue, command, slot->page);
  }
  return send_response(queue, slot, reply);
}

static bool advance(struct queue* queue, const struct ibv_wc* work) {
  struct slot* slot = (struct slot*)(uintptr_t)work->wr_id;
  if (work->status != IBV_WC_SUCCESS) return false;
  switch (work->opcode) {
    case IBV_WC_RECV: return begin(queue, slot, work->byte_len) == 0;
    case IBV_WC_RDMA_READ:
      return send_response(queue, slot, connect_queue(queue, &slot->command, &slot->connect)) == 0;
    default: return receive(queue->endpoint, slot) == 0; /* the response has gone */
  }
}

void admin_queue_serve(void) {
  struct ibv_cq* cq;
  void* context;
  if (ibv_get_cq_event(target.completions, &cq, &context) != 0) return;
  ibv_ack_cq_events(cq, 1);
  struct queue* queue = context;
  /* One poll takes all that can be there. What comes later raises another event. */
  struct ibv_wc work[SLOTS];
  const int count = ibv_req_notify_cq(cq, 0) == 0 ? ibv_poll_cq(cq, SLOTS, work) : -1;
  if (count < 0) queue_close(queue);
  for (int i = 0; i < count && !queue->closing; ++i) {
    if (!advance(queue, &work[i])) queue_close(queue);
  }
}

static bool open_endpoint(struct queue* queue, struct admin_endpoint* end) {
  /* On iWARP, the answer to a read arrives as a write from the peer. */
  const bool is_iwarp = end->id->verbs->device->transport_type == IBV_TRANSPORT_IWARP;
  const unsigned access = IBV_ACCESS_LOCAL_WRITE | (is_iwarp ? IBV_ACCESS_REMOTE_WRITE : 0);
  end->mr = ibv_reg_mr(target.pd, end->slots, sizeof end->slots, access);
  end->cq = ibv_create_cq(end->id->verbs, 3 * SLOTS, queue, target.completions, 0);
  if (!end->mr || !end->cq || ibv_req_notify_cq(end->cq, 0) != 0) return false;

  struct ibv_qp_init_attr shape = {
      .send_cq = end->cq,
      .recv_cq = end->cq,
      .cap = {.max_send_wr = 2 * SLOTS, .max_recv_wr = SLOTS, .max_send_sge = 1, .max_recv_sge = 1},
      .qp_type = IBV_QPT_RC};
  if (rdma_create_qp(end->id, target.pd, &shape) != 0) return false;
  for (int i = 0; i < SLOTS; ++i) {
    if (receive(end, &end->slots[i]) != 0) return false;
  }
  return true;
}

bool admin_queue_accept(struct queue* queue, struct rdma_cm_id* id,
                        const struct queue_reply* reply) {
  queue->endpoint = calloc(1, sizeof *queue->endpoint);
  if (!queue->endpoint) err(1, "cannot allocate an admin queue");
  queue->endpoint->id = id;
  struct rdma_conn_param param = {.private_data = reply,
                                  .private_data_len = sizeof *reply,
                                  .initiator_depth = 1,
                                  .rnr_retry_count = 7};
  if (open_endpoint(queue, queue->endpoint) && rdma_accept(id, &param) == 0) return true;
  admin_queue_destroy(queue);
  return false;
}

void admin_queue_destroy(struct queue* queue) {
  struct admin_endpoint* end = queue->endpoint;
  if (end->id->qp) {
    rdma_disconnect(end->id);
    rdma_destroy_qp(end->id);
  }
  if (end->cq) ibv_destroy_cq(end->cq);
  if (end->mr) ibv_dereg_mr(end->mr);
  rdma_destroy_id(end->id);
  free(end);
}
