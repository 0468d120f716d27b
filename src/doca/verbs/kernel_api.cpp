// SPDX-License-Identifier: Apache-2.0
#include <doca_dpa_dev_verbs.h>

#include "base/api/api.hpp"
#include "doca/dpa/activation.hpp"
#include "doca/verbs/dpa_queues.hpp"
#include "doca/verbs/eth_queues.hpp"

namespace softdpu::doca_verbs {
namespace {

static_assert(sizeof(doca_dpa_dev_verbs_send_wr) == 64, "as on a card");

template <class Queue, class Request>
uint32_t post_to(Call function, uint64_t handle, WorkRing Queue::*ring, const Request* request) {
  const auto post = [&](Queue& queue, const Request& given) {
    return queue.post(queue.*ring, given, function.caller);
  };
  return dpa::device_value<uint32_t>(function, post, handle, request);
}

// As members of each class, so that one's handle is not taken for the other's.
constexpr WorkRing EthSendQueue::*send_frames = &EthQueue::requests;
constexpr WorkRing EthReceiveQueue::*receive_frames = &EthQueue::requests;

/// Gives the same answer outside a kernel.
void refuse_rings(Call function) {
  const auto refuse = [] { return api::not_modelled(rings); };
  dpa::Activation::is_running() ? dpa::device_call(function, refuse)
                                : void(api::call(function, refuse));
}

}  // namespace
}  // namespace softdpu::doca_verbs

using namespace softdpu;
using namespace softdpu::doca_verbs;

uint32_t doca_dpa_dev_verbs_qp_post_send_wr(doca_dpa_dev_verbs_qp_t qp,
                                            doca_dpa_dev_verbs_send_wr* send_wr) {
  return post_to(__func__, qp, &DpaQueuePair::sends, send_wr);
}

void doca_dpa_dev_verbs_qp_commit_send(doca_dpa_dev_verbs_qp_t qp) {
  dpa::device_call(__func__, &DpaQueuePair::commit_sends, qp);
}

void doca_dpa_dev_verbs_qp_lw_commit_send(doca_dpa_dev_verbs_qp_t qp) {
  dpa::device_call(__func__, &DpaQueuePair::commit_sends, qp);
}

uint32_t doca_dpa_dev_verbs_qp_post_recv_wr(doca_dpa_dev_verbs_qp_t qp,
                                            doca_dpa_dev_verbs_recv_wr* recv_wr) {
  return post_to(__func__, qp, &DpaQueuePair::receives, recv_wr);
}

void doca_dpa_dev_verbs_qp_commit_recv(doca_dpa_dev_verbs_qp_t qp) {
  dpa::device_call(__func__, &DpaQueuePair::commit_receives, qp);
}

void doca_dpa_dev_verbs_qp_lw_commit_recv(doca_dpa_dev_verbs_qp_t qp) {
  dpa::device_call(__func__, &DpaQueuePair::commit_receives, qp);
}

uint32_t doca_dpa_dev_verbs_qp_get_qpn(doca_dpa_dev_verbs_qp_t qp) {
  return dpa::device_value<uint32_t>(__func__, &DpaQueuePair::number, qp);
}

uint32_t doca_dpa_dev_verbs_qp_get_user_index(doca_dpa_dev_verbs_qp_t qp) {
  return dpa::device_value<uint32_t>(__func__, &DpaQueuePair::user_index, qp);
}

uint32_t doca_dpa_dev_verbs_srq_post_recv_wr(doca_dpa_dev_verbs_srq_t srq,
                                             doca_dpa_dev_verbs_srq_type,
                                             doca_dpa_dev_verbs_recv_wr* recv_wr) {
  return post_to(__func__, srq, &DpaSrq::receives, recv_wr);
}

void doca_dpa_dev_verbs_srq_commit_recv(doca_dpa_dev_verbs_srq_t srq) {
  dpa::device_call(__func__, &DpaSrq::commit_receives, srq);
}

void doca_dpa_dev_verbs_srq_lw_commit_recv(doca_dpa_dev_verbs_srq_t srq) {
  dpa::device_call(__func__, &DpaSrq::commit_receives, srq);
}

uint32_t doca_dpa_dev_verbs_eth_sq_post_send_wr(doca_dpa_dev_verbs_eth_sq_t sq,
                                                doca_dpa_dev_verbs_send_wr* send_wr) {
  return post_to(__func__, sq, send_frames, send_wr);
}

void doca_dpa_dev_verbs_eth_sq_commit_send(doca_dpa_dev_verbs_eth_sq_t sq) {
  dpa::device_call(__func__, &EthSendQueue::commit, sq);
}

void doca_dpa_dev_verbs_eth_sq_lw_commit_send(doca_dpa_dev_verbs_eth_sq_t sq) {
  dpa::device_call(__func__, &EthSendQueue::commit, sq);
}

uint32_t doca_dpa_dev_verbs_eth_rq_post_recv_wr(doca_dpa_dev_verbs_eth_rq_t rq,
                                                doca_dpa_dev_verbs_recv_wr* recv_wr) {
  return post_to(__func__, rq, receive_frames, recv_wr);
}

void doca_dpa_dev_verbs_eth_rq_commit_recv(doca_dpa_dev_verbs_eth_rq_t rq) {
  dpa::device_call(__func__, &EthReceiveQueue::commit, rq);
}

void doca_dpa_dev_verbs_eth_rq_lw_commit_recv(doca_dpa_dev_verbs_eth_rq_t rq) {
  dpa::device_call(__func__, &EthReceiveQueue::commit, rq);
}

uint32_t doca_dpa_dev_verbs_qp_post_send_raw_wqe(doca_dpa_dev_verbs_qp_t, void*) {
  refuse_rings(__func__);
  return 0;
}

uint32_t doca_dpa_dev_verbs_qp_post_recv_raw_wqe(doca_dpa_dev_verbs_qp_t, void*, uint64_t) {
  refuse_rings(__func__);
  return 0;
}

uint32_t doca_dpa_dev_verbs_qp_post_recv_raw_ack(doca_dpa_dev_verbs_qp_t, uint64_t) {
  refuse_rings(__func__);
  return 0;
}

uint32_t doca_dpa_dev_verbs_srq_post_recv_raw_wqe(doca_dpa_dev_verbs_srq_t,
                                                  doca_dpa_dev_verbs_srq_type, void*, uint64_t) {
  refuse_rings(__func__);
  return 0;
}

void doca_dpa_dev_verbs_qp_get_wq(doca_dpa_dev_verbs_qp_t, uintptr_t*, uint32_t*, uintptr_t*,
                                  uint32_t*, uint32_t*) {
  refuse_rings(__func__);
}

uint32_t* doca_dpa_dev_verbs_qp_get_dbr_addr(doca_dpa_dev_verbs_qp_t) {
  refuse_rings(__func__);
  return nullptr;
}
