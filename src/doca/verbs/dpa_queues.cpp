// SPDX-License-Identifier: Apache-2.0
#include "doca/verbs/dpa_queues.hpp"

#include <array>
#include <cerrno>
#include <chrono>

#include "doca/verbs/shared_receive_queue.hpp"

namespace softdpu::doca_verbs {
namespace {

/// Gives each committed receive to `post`, which is ibv_post_recv() or its like.
template <class Post>
Status hand_over_receives(WorkRing& ring, const Context& context, Post post) {
  for (; const ibv_send_wr* request = ring.front(); ring.pop()) {
    ibv_recv_wr receive{request->wr_id, nullptr, request->sg_list, request->num_sge};
    ibv_recv_wr* refused = nullptr;
    if (const int error = post(&receive, &refused))
      return error == ENOMEM ? ring.explain_overrun() : context.refused("take a receive", error);
  }
  return {};
}

uint32_t receive_depth(const QpInit& init) {
  const Srq* const shared = init.srq.get();
  return shared ? shared->depth() : init.rq_wr;
}

}  // namespace

DpaSrq::DpaSrq(dpa::Context& dpa, const Context& context, ibv_srq& srq, const Object& owner,
               const SrqInit& init)
    : KernelQueue(kind, dpa),
      receives(owner.name(), init.srq_wr, init.receive_max_sges),
      context_(context),
      srq_(srq) {}

Status DpaSrq::commit_receives() {
  SOFTDPU_TRY(require_usable());
  const Lock lock(mutex_);
  receives.commit();
  return hand_over_receives(receives, context_, [this](ibv_recv_wr* one, ibv_recv_wr** refused) {
    return ibv_post_srq_recv(&srq_, one, refused);
  });
}

void DpaSrq::look_for_stall() {
  const Lock lock(mutex_);
  receives.look_for_stall();
}

DpaQueuePair::Results::Results(DpaQueuePair& owner, uint32_t size)
    : owner_(owner),
      channel_(owner.context_.own(verbs::verbs().create_comp_channel(owner.context_.device()),
                                  "make an event channel")),
      cq_(owner.context_.own(
          verbs::verbs().create_cq(owner.context_.device(), static_cast<int>(size + 1), nullptr,
                                   channel_.get(), 0),
          "make a completion queue")) {
  rdma::make_nonblocking(channel_->fd);
}

bool DpaQueuePair::Results::collect() {
  std::array<ibv_wc, 16> batch;
  const int count = ibv_poll_cq(cq_.get(), batch.size(), batch.data());
  for (int index = 0; index < count; ++index) owner_.record(batch[index], unread);
  return count > 0;
}

void DpaQueuePair::Results::drain() {
  while (collect()) {
  }
  if (!unread.empty()) attachment->signal();
}

size_t DpaQueuePair::Results::poll(std::span<dpa::Element> room) {
  const Lock lock(owner_.mutex_);
  while (unread.empty() && collect()) {
  }
  if (unread.empty()) owner_.look_for_stall();
  return unread.take(room);
}

void DpaQueuePair::Results::arm() {
  rdma::discard_events(*channel_);
  ibv_req_notify_cq(cq_.get(), 0);
}

DpaQueuePair::DpaQueuePair(dpa::Context& dpa, const Context& context, const Object& owner,
                           const QpInit& init, Completions completions)
    : KernelQueue(kind, dpa),
      sends("the send queue of " + owner.name(), init.sq_wr, init.send_max_sges),
      receives("the receive queue of " + owner.name(), init.rq_wr, init.receive_max_sges),
      context_(context),
      user_index_(init.user_index),
      srq_(init.srq.get()),
      first_(*this,
             init.sq_wr + (&completions.send == &completions.receive ? receive_depth(init) : 0)) {
  if (&completions.send != &completions.receive) second_.emplace(*this, receive_depth(init));
}

void DpaQueuePair::open(ibv_qp& qp, Completions completions) {
  qp_ = &qp;
  const auto attach = [this](Results& results, dpa::Completion& completion) {
    auto attached = completion.attach(results);
    if (!attached.ok()) {
      close();
      throw Failure(attached.status());
    }
    results.attachment = std::move(*attached);
  };
  attach(first_, completions.send);
  if (second_) attach(*second_, completions.receive);
}

void DpaQueuePair::close() {
  retire();
  first_.attachment.reset();
  if (second_) second_->attachment.reset();
}

void DpaQueuePair::clear() {
  const Lock lock(mutex_);
  first_.drain();
  receive_results().drain();
  sends.clear();
  receives.clear();
}

/// Calls `hand_over` once no more requests are unfinished than the device's queue has room for. A
/// kernel may know that a request is done before the device does, as when the peer has answered
/// and its acknowledgement is late. So a full queue is given time before it is a fault.
template <class HandOver>
Status DpaQueuePair::commit(WorkRing& ring, Results& results, HandOver hand_over) {
  constexpr std::chrono::seconds patience(1);
  SOFTDPU_TRY(require_usable());
  std::optional<Clock::time_point> give_up;
  for (Backoff backoff;; backoff.pause()) {
    {
      const Lock lock(mutex_);
      SOFTDPU_TRY(results.unread.require_room(*this));
      ring.commit();
      if (ring.is_overrun()) results.drain();
      if (!ring.is_overrun()) return hand_over();
      if (!give_up) give_up = Clock::now() + patience;
      if (Clock::now() > *give_up) return ring.explain_overrun();
    }
    SOFTDPU_TRY(dpa::Activation::current().may_wait());
  }
}

Status DpaQueuePair::commit_sends() {
  return commit(sends, first_, [this] {
    ibv_send_wr* refused = nullptr;
    const int error = sends.front() ? ibv_post_send(qp_, sends.front(), &refused) : 0;
    sends.pop_all();
    return error == 0 ? Status{} : context_.refused("take a work request", error);
  });
}

Status DpaQueuePair::commit_receives() {
  return commit(receives, receive_results(), [this] {
    return hand_over_receives(receives, context_, [this](ibv_recv_wr* one, ibv_recv_wr** refused) {
      return ibv_post_recv(qp_, one, refused);
    });
  });
}

void DpaQueuePair::record(const ibv_wc& completion, UnreadEntries& unread) {
  const Tag tag = Tag::of(completion.wr_id);
  const bool is_shared = tag.is_receive && srq_;
  (is_shared ? srq_->on_dpa()->receives : tag.is_receive ? receives : sends).finish();
  std::optional<dpa::Element> element = tag.element_for(completion);
  if (!element) return;
  element->user_data = user_index_;
  if (is_shared) element->srqn = srq_->number();
  unread.add(*element);
}

void DpaQueuePair::look_for_stall() {
  sends.look_for_stall();
  srq_ ? srq_->on_dpa()->look_for_stall() : receives.look_for_stall();
}

}  // namespace softdpu::doca_verbs
