// SPDX-License-Identifier: Apache-2.0
#include "doca/verbs/send_queue.hpp"

#include <cerrno>
#include <span>

#include "doca/verbs/rules.hpp"
#include "verbs/sge_list.hpp"

namespace softdpu::doca_verbs {
namespace {

// The program sets a wait's wr_id, next and send_flags afterwards, so its operands go elsewhere.
bool is_wait(const ibv_send_wr& request) { return request.opcode == IBV_WR_DRIVER1; }
Handle awaited_queue(const ibv_send_wr& wait) { return Handle{wait.wr.rdma.remote_addr}; }
uint32_t awaited_count(const ibv_send_wr& wait) { return wait.wr.rdma.rkey; }

bool is_for_device(const ibv_send_wr& request) {
  return !is_wait(request) && request.opcode != IBV_WR_BIND_MW;
}

bool is_inline(const ibv_send_wr& request) {
  return (request.send_flags & IBV_SEND_INLINE) && request.opcode != IBV_WR_RDMA_READ &&
         request.opcode != IBV_WR_ATOMIC_CMP_AND_SWP &&
         request.opcode != IBV_WR_ATOMIC_FETCH_AND_ADD;
}

}  // namespace

void SendQueue::make_wait(const Cq& cq, uint32_t count, ibv_send_wr& request) {
  request.opcode = IBV_WR_DRIVER1;
  request.num_sge = 0;
  request.wr.rdma = {cq.handle_as<uint64_t>(), count};
}

Result<int> SendQueue::post(ibv_send_wr*& next) {
  Lock lock(mutex_);
  Result<int> error = take(next);
  if (held_.empty()) [[likely]]
    return error;
  post_held();
  const bool is_holding = !held_.empty();
  lock.unlock();
  if (is_holding) context_.waits().add(*this);
  return error;
}

Result<int> SendQueue::take(ibv_send_wr*& next) {
  if (next && held_.empty() && is_for_device(*next)) {
    if (const int error = post_until_wait(next)) return error;
  }
  for (; next; next = next->next) {
    SOFTDPU_TRY(check(*next));
    if (held_.size() == capacity_.max_send_wr) return ENOMEM;
    SOFTDPU_TRY(make_window());
    hold(*next);
  }
  return 0;
}

int SendQueue::post_until_wait(ibv_send_wr*& next) const {
  ibv_send_wr* last = next;
  while (last->next && is_for_device(*last->next)) last = last->next;
  ibv_send_wr* const rest = last->next;
  if (rest) last->next = nullptr;
  const int error = ibv_post_send(&qp_, next, &next);
  if (rest) last->next = rest;
  if (error == 0) next = rest;
  return error;
}

/// What the device would say at once, were it given the request now.
Status SendQueue::check(const ibv_send_wr& request) const {
  const auto refuse = [this](std::string_view why) {
    return misuse(rules::doca_verbs_request_is_valid, "queue pair {:#x} {}", qp_.qp_num, why);
  };
  if (request.opcode == IBV_WR_BIND_MW) return api::not_modelled("memory windows in DOCA Verbs");
  if (state_ != IBV_QPS_RTS && state_ != IBV_QPS_ERR) return refuse("has not reached RTS");
  if (is_wait(request)) {
    const Handle cq = awaited_queue(request);
    return handles::find<Cq>(cq) ? Status{} : handles::explain(cq, Cq::kind);
  }
  if (static_cast<uint32_t>(request.num_sge) > capacity_.max_send_sge)
    return refuse(fmt::format("takes {} SGEs, not {}", capacity_.max_send_sge, request.num_sge));
  const uint64_t length = verbs::length_of(request);
  if (is_inline(request) && length > capacity_.max_inline_data)
    return refuse(fmt::format("takes {} bytes inline, not {}", capacity_.max_inline_data, length));
  return {};
}

Status SendQueue::make_window() {
  if (!region_)
    region_.reset(
        verbs::verbs().reg_mr_iova2(qp_.pd, &region_byte_, 1, address_of(&region_byte_), 0));
  if (region_ && !window_) window_.reset(ibv_alloc_mw(qp_.pd, IBV_MW_TYPE_1));
  return window_ ? Status{} : context_.refused("make the memory window that a wait needs", errno);
}

void SendQueue::hold(const ibv_send_wr& request) {
  const std::span list(request.sg_list, is_wait(request) ? 0 : request.num_sge);
  Held held{request, {list.begin(), list.end()}, {}};
  if (is_inline(request) && !list.empty()) {
    for (const ibv_sge& sge : list) {
      const auto* const bytes = pointer_to<const std::byte>(sge.addr);
      held.inline_data.insert(held.inline_data.end(), bytes, bytes + sge.length);
    }
    held.list.assign(1, {address_of(held.inline_data.data()),
                         static_cast<uint32_t>(held.inline_data.size()), 0});
  }
  held.request.next = nullptr;
  held.request.sg_list = held.list.data();
  held.request.num_sge = static_cast<int>(held.list.size());
  held_.push_back(std::move(held));
}

void SendQueue::post_held() {
  while (!held_.empty()) {
    ibv_send_wr& request = held_.front().request;
    if (is_wait(request) && !is_over(request)) return;
    ibv_send_wr* refused = nullptr;
    const int error =
        is_wait(request) ? bind_window(request) : ibv_post_send(&qp_, &request, &refused);
    if (error == ENOMEM) return;  // until the program has polled for earlier requests
    if (error != 0) {
      // Its post has succeeded, so it must complete: it is flushed, in the shape of a wait.
      fail(context_.refused("take a request that was behind a wait", error));
      if (!is_wait(request)) {
        request.opcode = IBV_WR_DRIVER1;
        continue;
      }
    }
    held_.pop_front();
  }
}

bool SendQueue::is_over(const ibv_send_wr& wait) {
  if (state_ == IBV_QPS_ERR) return true;
  if (const Pin<Cq> cq{awaited_queue(wait)}) return cq->has_had(awaited_count(wait));
  fail(misuse(rules::doca_verbs_request_is_valid,
              "the completion queue that queue pair {:#x} waits for has been destroyed",
              qp_.qp_num));
  return true;
}

int SendQueue::bind_window(const ibv_send_wr& request) const {
  ibv_mw_bind nothing{.wr_id = request.wr_id,
                      .send_flags = request.send_flags & (IBV_SEND_SIGNALED | IBV_SEND_FENCE),
                      .bind_info = {.mr = region_.get()}};
  return ibv_bind_mw(&qp_, window_.get(), &nothing);
}

void SendQueue::fail(const Status& why) {
  report("a wait request", why);
  ibv_qp_attr attributes{.qp_state = state_ = IBV_QPS_ERR};
  verbs::verbs().modify_qp(&qp_, &attributes, IBV_QP_STATE);
}

void SendQueue::enter(ibv_qp_state state) {
  decltype(window_) window;  // freed after the lock
  const Lock lock(mutex_);
  state_ = state;
  if (state != IBV_QPS_RESET) return post_held();
  held_.clear();
  window.swap(window_);  // bindings that were never carried out have changed its key
}

bool SendQueue::release() {
  const Lock lock(mutex_);
  post_held();
  return held_.empty();
}

void SendQueue::look_for_failure() {
  const Lock lock(mutex_);
  ibv_qp_attr attributes{};
  ibv_qp_init_attr unused{};
  if (verbs::verbs().query_qp(&qp_, &attributes, IBV_QP_STATE, &unused) == 0 &&
      attributes.qp_state == IBV_QPS_ERR)
    state_ = IBV_QPS_ERR;
}

}  // namespace softdpu::doca_verbs
