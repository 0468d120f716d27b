// SPDX-License-Identifier: Apache-2.0
#include <doca_verbs_bridge.h>

#include <algorithm>
#include <cerrno>

#include "base/api/api.hpp"
#include "doca/verbs/queue_pair.hpp"
#include "doca/verbs/shared_receive_queue.hpp"

namespace softdpu::doca_verbs {
namespace {

/// Gives an error number, as ibv_post_send() does.
template <class Queue, class Request>
int post_list(Call function, Result<int> (Queue::*post)(Request*&), const void* handle,
              Request* next, Request** refused) {
  const auto body = [&](Queue& queue) { return (queue.*post)(next); };
  const int error = api::value(function, EINVAL, body, handle);
  if (error != 0 && refused) *refused = next;
  return error;
}

}  // namespace
}  // namespace softdpu::doca_verbs

using namespace softdpu;
using namespace softdpu::doca_verbs;

doca_error_t doca_verbs_bridge_verbs_context_create(ibv_device* device, uint32_t flags,
                                                    doca_verbs_context** context) {
  return api::get(__func__, context, &Context::open, device, flags);
}

doca_error_t doca_verbs_bridge_verbs_context_import(ibv_context* device, uint32_t flags,
                                                    doca_verbs_context** context) {
  return api::get(__func__, context, &Context::borrow, device, flags);
}

doca_error_t doca_verbs_bridge_verbs_pd_import(ibv_pd* domain, doca_verbs_pd** pd) {
  return api::get(__func__, pd, &Pd::borrow, domain);
}

ibv_pd* doca_verbs_bridge_verbs_pd_get_ibv_pd(const doca_verbs_pd* pd) {
  return api::value<ibv_pd*>(__func__, nullptr, &Pd::get, pd);
}

int doca_verbs_bridge_post_send(doca_verbs_qp* qp, ibv_send_wr* wr, ibv_send_wr** bad_wr) {
  return post_list(__func__, &QueuePair::post_sends, qp, wr, bad_wr);
}

int doca_verbs_bridge_post_recv(doca_verbs_qp* qp, ibv_recv_wr* wr, ibv_recv_wr** bad_wr) {
  return post_list(__func__, &QueuePair::post_receives, qp, wr, bad_wr);
}

int doca_verbs_bridge_post_srq_recv(doca_verbs_srq* srq, ibv_recv_wr* wr, ibv_recv_wr** bad_wr) {
  return post_list(__func__, &Srq::post, srq, wr, bad_wr);
}

int doca_verbs_bridge_poll_cq(doca_verbs_cq* cq, int num_entries, ibv_wc* wc) {
  const auto poll = [num_entries](Cq& queue, ibv_wc& first) {
    return queue.poll({&first, static_cast<size_t>(std::max(num_entries, 0))});
  };
  return api::value(__func__, -EINVAL, poll, cq, wc);
}

uint32_t doca_verbs_bridge_get_current_cq_ci(doca_verbs_cq* cq) {
  return api::value(__func__, 0U, &Cq::consumer_index, cq);
}

int doca_verbs_bridge_set_wait_cq_pi_wr(doca_verbs_cq* cq, uint32_t pi, ibv_send_wr* wr) {
  return api::call(__func__, &SendQueue::make_wait, cq, pi, wr) == DOCA_SUCCESS ? 0 : EINVAL;
}
