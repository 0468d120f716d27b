// SPDX-License-Identifier: Apache-2.0
#include "verbs/device/receive_queue.hpp"

#include <algorithm>

#include "verbs/device/rules.hpp"
#include "verbs/profile_limits.hpp"

namespace softdpu::verbs::device {
namespace {

uint32_t checked_receive_capacity(uint32_t capacity, uint32_t sges_each) {
  require_within("the receive queue's size", capacity, 0, limits::max_queue_size.value());
  require_within("the number of SGEs in a receive", sges_each, 0, max_sge);
  return capacity;
}

void copy_sges(ibv_sge* to, const ibv_sge* from, uint32_t count) {
  if (count == 1) [[likely]] {
    // Field by field: the caller has just stored them so, and a wider load would wait for that.
    to->addr = from->addr;
    to->length = from->length;
    to->lkey = from->lkey;
  } else {
    std::copy_n(from, count, to);
  }
}

}  // namespace

ReceiveQueue::ReceiveQueue(uint32_t capacity, uint32_t sges_each)
    : sges_each_(std::max(sges_each, 1U)),
      posted_(checked_receive_capacity(capacity, sges_each), sges_each_ * sizeof(ibv_sge)) {}

bool ReceiveQueue::post(const ibv_recv_wr& request) {
  const auto count = static_cast<uint32_t>(request.num_sge);
  if (count > sges_each_) {
    refuse(EINVAL, rules::verbs_request_fits, "the receive has {} SGEs; the queue takes {}",
           request.num_sge, sges_each_);
  }
  if (posted_.full()) return false;
  auto* sges = posted_.extra_of<ibv_sge>(posted_.push({request.wr_id, count}));
  copy_sges(sges, request.sg_list, count);
  return true;
}

bool ReceiveQueue::take(Receive& out) {
  if (posted_.empty()) return false;
  Posted& oldest = posted_.front();
  out.id = oldest.id;
  out.sge_count = oldest.sge_count;
  copy_sges(out.sges.data(), posted_.extra_of<ibv_sge>(oldest), oldest.sge_count);
  posted_.pop();
  return true;
}

Srq::Srq(Pd& pd, ibv_srq_init_attr& init)
    : ibv_srq{.context = pd.context, .srq_context = init.srq_context, .pd = &pd},
      uses_pd_(&pd.users, "a shared receive queue"),
      domain_(pd.domain),
      async_events_(Context::of(pd.context).async_events()),
      queue_(init.attr.max_wr, init.attr.max_sge) {
  require_within("the receive queue's size", init.attr.max_wr, 1, limits::max_queue_size.value());
  init.attr.max_sge = queue_.sges_each();
  static std::atomic<uint32_t> made{0};
  handle = ++made;
}

bool Srq::post(const ibv_recv_wr& request) {
  Lock lock(mutex_);
  if (!queue_.post(request)) return false;
  if (!rnr_waiters_.empty()) [[unlikely]]
    wake_rnr_waiters(lock);
  return true;
}

void Srq::wake_rnr_waiters(Lock<LightMutex>& lock) {
  while (!rnr_waiters_.empty() && queue_.size() > 0) {
    const std::shared_ptr<Taker> taker = std::move(rnr_waiters_.front());
    rnr_waiters_.pop_front();
    taker->listed = false;
    lock.unlock();
    if (const auto endpoint = taker->endpoint.lock()) endpoint->run();
    lock.lock();
  }
}

bool Srq::take(Receive& out, const std::shared_ptr<Taker>& taker) {
  const Lock lock(mutex_);
  if (!queue_.take(out)) [[unlikely]] {
    if (!taker->listed) add_rnr_waiter(taker);
    return false;
  }
  if (queue_.size() < limit_) [[unlikely]]
    announce_limit();
  return true;
}

void Srq::add_rnr_waiter(const std::shared_ptr<Taker>& taker) {
  rnr_waiters_.push_back(taker);
  taker->listed = true;
}

void Srq::announce_limit() {
  limit_ = 0;
  async_events_->push({static_cast<ibv_srq*>(this), IBV_EVENT_SRQ_LIMIT_REACHED});
}

uint32_t Srq::posted() {
  const Lock lock(mutex_);
  return queue_.size();
}

ibv_srq_attr Srq::attributes() {
  const Lock lock(mutex_);
  return {.max_wr = queue_.capacity(), .max_sge = queue_.sges_each(), .srq_limit = limit_};
}

void Srq::modify(const ibv_srq_attr& attributes, int mask) {
  if (mask & ~IBV_SRQ_LIMIT) {
    refuse(EINVAL, rules::verbs_feature_offered, "a shared receive queue cannot be resized");
  }
  if (!(mask & IBV_SRQ_LIMIT)) return;
  const Lock lock(mutex_);
  require_within("the limit", attributes.srq_limit, 0, queue_.capacity());
  limit_ = attributes.srq_limit;
}

void Srq::prepare_destroy() {
  users.require_none("shared receive queue", "queue pairs");
  async_events_->forget(static_cast<ibv_srq*>(this), "ibv_destroy_srq");
}

}  // namespace softdpu::verbs::device
