/* SPDX-License-Identifier: Apache-2.0 */
#include "kernels.h"

static uint32_t post_send(struct verbs_order* order) {
  struct doca_dpa_dev_verbs_send_wr request;
  doca_dpa_dev_verbs_send_wr_set_sg_list(&request, order->list);
  doca_dpa_dev_verbs_send_wr_set_sg_num_sge(&request, order->sge_count);
  doca_dpa_dev_verbs_send_wr_set_opcode(&request, order->opcode);
  doca_dpa_dev_verbs_send_wr_set_send_flags(&request, order->flags);
  doca_dpa_dev_verbs_send_wr_set_fence_mode(&request, DOCA_DPA_DEV_VERBS_SEND_WR_FM_FENCE);
  if (order->opcode == DOCA_DPA_DEV_VERBS_SEND_WR_OPCODE_ATOMIC_FETCH_ADD) {
    doca_dpa_dev_verbs_send_wr_set_atomic_remote_addr(&request, order->remote);
    doca_dpa_dev_verbs_send_wr_set_atomic_rkey(&request, order->rkey);
    doca_dpa_dev_verbs_send_wr_set_atomic_compare_add(&request, order->value);
  } else {
    doca_dpa_dev_verbs_send_wr_set_rdma_remote_addr(&request, order->remote);
    doca_dpa_dev_verbs_send_wr_set_rdma_rkey(&request, order->rkey);
    doca_dpa_dev_verbs_send_wr_set_imm_data(&request, order->value);
  }
  return order->kind == QP_SENDS ? doca_dpa_dev_verbs_qp_post_send_wr(order->queue, &request)
                                 : doca_dpa_dev_verbs_eth_sq_post_send_wr(order->queue, &request);
}

static uint32_t post_receive(struct verbs_order* order) {
  struct doca_dpa_dev_verbs_recv_wr request;
  doca_dpa_dev_verbs_recv_wr_set_sg_list(&request, order->list);
  doca_dpa_dev_verbs_recv_wr_set_sg_num_sge(&request, order->sge_count);
  switch (order->kind) {
    case QP_RECEIVES: return doca_dpa_dev_verbs_qp_post_recv_wr(order->queue, &request);
    case ETH_RECEIVES: return doca_dpa_dev_verbs_eth_rq_post_recv_wr(order->queue, &request);
    default:
      return doca_dpa_dev_verbs_srq_post_recv_wr(order->queue,
                                                 DOCA_DPA_DEV_VERBS_SRQ_TYPE_LINKED_LIST, &request);
  }
}

static void commit(const struct verbs_order* order) {
  switch (order->kind) {
    case QP_SENDS: doca_dpa_dev_verbs_qp_commit_send(order->queue); break;
    case QP_RECEIVES: doca_dpa_dev_verbs_qp_commit_recv(order->queue); break;
    case SRQ_RECEIVES: doca_dpa_dev_verbs_srq_commit_recv(order->queue); break;
    case ETH_SENDS: doca_dpa_dev_verbs_eth_sq_commit_send(order->queue); break;
    case ETH_RECEIVES: doca_dpa_dev_verbs_eth_rq_commit_recv(order->queue); break;
  }
}

static void commit_lightweight(const struct verbs_order* order) {
  switch (order->kind) {
    case QP_SENDS: doca_dpa_dev_verbs_qp_lw_commit_send(order->queue); break;
    case QP_RECEIVES: doca_dpa_dev_verbs_qp_lw_commit_recv(order->queue); break;
    case SRQ_RECEIVES: doca_dpa_dev_verbs_srq_lw_commit_recv(order->queue); break;
    case ETH_SENDS: doca_dpa_dev_verbs_eth_sq_lw_commit_send(order->queue); break;
    case ETH_RECEIVES: doca_dpa_dev_verbs_eth_rq_lw_commit_recv(order->queue); break;
  }
}

/* Gives the request's place in its queue. */
__dpa_rpc__ uint64_t verbs_post(struct verbs_order order) {
  doca_dpa_dev_device_set(order.dpa);
  const int sends = order.kind == QP_SENDS || order.kind == ETH_SENDS;
  const uint32_t place = sends ? post_send(&order) : post_receive(&order);
  if (!order.omits_commit) (order.commits_lightweight ? commit_lightweight : commit)(&order);
  return place;
}

/* Gives 1 if there was a completion, which is then in the struct verbs_entry at `address`. */
__dpa_rpc__ uint64_t verbs_take(uint64_t dpa, uint64_t completion, uint64_t address) {
  doca_dpa_dev_completion_element_t element;
  doca_dpa_dev_device_set(dpa);
  if (!doca_dpa_dev_get_completion(completion, &element)) return 0;
  *(struct verbs_entry*)address =
      (struct verbs_entry){doca_dpa_dev_get_completion_type(element),
                           doca_dpa_dev_get_completion_user_data(element),
                           doca_dpa_dev_get_completion_immediate(element),
                           doca_dpa_dev_completion_element_get_received_bytes(element),
                           doca_dpa_dev_completion_element_get_qpn(element),
                           doca_dpa_dev_completion_element_get_srqn(element),
                           doca_dpa_dev_completion_element_get_wqe_counter(element),
                           doca_dpa_dev_completion_element_get_error_syndrome(element),
                           doca_dpa_dev_completion_element_get_timestamp(element)};
  doca_dpa_dev_completion_ack(completion, 1);
  return 1;
}

__dpa_rpc__ uint64_t verbs_identify(uint64_t qp) {
  return (uint64_t)doca_dpa_dev_verbs_qp_get_user_index(qp) << 32 |
         doca_dpa_dev_verbs_qp_get_qpn(qp);
}

/* Gives how many getters disagree with their setters, once every setter has been called. */
__dpa_rpc__ uint64_t verbs_read_requests_back(void) {
  struct doca_dpa_dev_verbs_sge list[2];
  struct doca_dpa_dev_verbs_send_wr send = {0};
  struct doca_dpa_dev_verbs_recv_wr recv = {0};
#define EACH_MEMBER(F)                                      \
  F(send, sg_list, &list[0]);                               \
  F(send, rdma_remote_addr, 11ULL << 32);                   \
  F(send, atomic_remote_addr, 12ULL << 32);                 \
  F(send, atomic_compare_add, 13ULL << 32);                 \
  F(send, sg_num_sge, 14);                                  \
  F(send, opcode, DOCA_DPA_DEV_VERBS_SEND_WR_OPCODE_READ);  \
  F(send, send_flags, 15);                                  \
  F(send, fence_mode, DOCA_DPA_DEV_VERBS_SEND_WR_FM_FENCE); \
  F(send, rdma_rkey, 17);                                   \
  F(send, atomic_rkey, 18);                                 \
  F(send, imm_data, 19);                                    \
  F(recv, sg_list, &list[1]);                               \
  F(recv, sg_num_sge, 20)
#define SET(wr, name, value) doca_dpa_dev_verbs_##wr##_wr_set_##name(&(wr), value)
#define GET(wr, name, value) wrong += doca_dpa_dev_verbs_##wr##_wr_get_##name(&(wr)) != (value)
  uint64_t wrong = 0;
  EACH_MEMBER(SET);
  EACH_MEMBER(GET);
  return wrong;
}

__dpa_rpc__ uint64_t verbs_find_doorbell(uint64_t qp) {
  return (uintptr_t)doca_dpa_dev_verbs_qp_get_dbr_addr(qp);
}

/* Sends each message back from where it landed, and never asks for a send's completion. */
__dpa_global__ void verbs_echo(uint64_t address) {
  const struct verbs_echo_state* const state = (const struct verbs_echo_state*)address;
  struct verbs_order order = {
      .opcode = DOCA_DPA_DEV_VERBS_SEND_WR_OPCODE_SEND, .sge_count = 1, .queue = state->qp};
  doca_dpa_dev_completion_element_t element;
  while (doca_dpa_dev_get_completion(state->completion, &element)) {
    if (doca_dpa_dev_get_completion_type(element) == DOCA_DPA_DEV_COMP_RECV_SEND) {
      order.kind = QP_RECEIVES;
      order.list[0] = state->room;
      post_receive(&order);
      doca_dpa_dev_verbs_qp_lw_commit_recv(state->qp);
      order.kind = QP_SENDS;
      order.list[0].length = doca_dpa_dev_completion_element_get_received_bytes(element);
      post_send(&order);
      doca_dpa_dev_verbs_qp_lw_commit_send(state->qp);
    }
    doca_dpa_dev_completion_ack(state->completion, 1);
  }
  doca_dpa_dev_completion_request_notification(state->completion);
  doca_dpa_dev_thread_reschedule();
}
