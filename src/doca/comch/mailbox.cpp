#include "doca/comch/mailbox.hpp"

#include <algorithm>

namespace softdpu::comch {

void Mailbox::add(ControlEvent::Kind kind, std::shared_ptr<Session> session, uint32_t consumer_id,
                  ConstBytes message) {
  const std::lock_guard lock(mutex_);
  const size_t count = count_.load(std::memory_order_relaxed);
  if (count == ring_.size()) {
    const auto oldest = static_cast<ptrdiff_t>(std::exchange(first_, 0));
    std::rotate(ring_.begin(), ring_.begin() + oldest, ring_.end());
    ring_.resize(count * 2 + 4);
  }
  ControlEvent& event = ring_[(first_ + count) % ring_.size()];
  event.message.reserve(1);  // even an empty message has an address
  event.message.assign(message.begin(), message.end());
  event.kind = kind;
  event.session = std::move(session);
  event.consumer_id = consumer_id;
  count_.store(count + 1, std::memory_order_relaxed);
  bell_->ring_under_lock();
}

void Mailbox::add(MessageTask& ended) {
  const std::lock_guard lock(mutex_);
  ended_.push_back(ended);
  any_ended_.store(true, std::memory_order_relaxed);
  bell_->ring_under_lock();
}

bool Mailbox::take(ControlEvent& event) {
  if (count_.load(std::memory_order_relaxed) == 0) return false;
  event.session.reset();
  const std::lock_guard lock(mutex_);
  std::swap(event, ring_[first_]);
  first_ = (first_ + 1) % ring_.size();
  count_.store(count_.load(std::memory_order_relaxed) - 1, std::memory_order_relaxed);
  return true;
}

void Mailbox::take(core::TaskList<MessageTask>& ended) {
  if (!any_ended_.load(std::memory_order_relaxed)) return;
  const std::lock_guard lock(mutex_);
  any_ended_.store(false, std::memory_order_relaxed);
  ended.splice(ended_);
}

bool Mailbox::has_events() const {
  const std::lock_guard lock(mutex_);
  return count_.load(std::memory_order_relaxed) != 0;
}

bool Mailbox::has_ended_tasks() const {
  const std::lock_guard lock(mutex_);
  return !ended_.empty();
}

}  // namespace softdpu::comch
