// SPDX-License-Identifier: Apache-2.0
#include "doca/comch/dpa/dpa_consumer.hpp"

#include <doca_dpa.h>

#include "base/os/tsan.hpp"
#include "doca/comch/data/consumer.hpp"
#include "doca/comch/dpa/dpa_checks.hpp"
#include "doca/comch/profile_limits.hpp"
#include "doca/dpa/rules.hpp"
#include "fabric/progress/poll_set.hpp"

namespace softdpu::comch {

DpaConsumer::DpaConsumer(Consumer& consumer, const dpa::Home& home, uint32_t depth,
                         ArrivalQueue& queue, uint32_t user_data)
    : DpaPath(kind, consumer, home, depth),
      consumer_(consumer),
      queue_(queue),
      user_data_(user_data),
      rx_(std::make_shared<RxChannel>(poll_set_, tasks_, consumer.immediate_length())) {}

DpaConsumer::~DpaConsumer() {
  retire();
  rx_->close();
  attachment_.reset();
}

Status DpaConsumer::open(Link& link) {
  SOFTDPU_TRY(attach(queue_.entries()));
  rx_->open(link.announce_consumer(consumer_.id(), consumer_.immediate_length()));
  return {};
}

Status DpaConsumer::post_receives(uint32_t count) {
  tsan::release(&tsan::device_work);
  SOFTDPU_TRY(require_usable());
  const Lock lock(mutex_);
  if (posted() + count > depth_) [[unlikely]] {
    rx_->run();  // messages that are in the ring have used their receives
    collect();
  }
  if (posted() + count > depth_) {
    return misuse(rules::comch_receives_fit, "{} has {} receives posted, and {} more exceed its {}",
                  consumer_.name(), posted(), count, depth_);
  }
  if (arrived_.size() > depth_ + most_unread) {
    return misuse(rules::dpa_queue_has_room, "{} messages of {} are unread", arrived_.size(),
                  consumer_.name());
  }
  for (; count != 0; --count) {
    ReceiveTask& receive =
        spare_.empty() ? receives_.emplace_back(consumer_.receives) : *spare_.pop_back();
    tasks_.push(receive);
    rx_->post(receive);
  }
  return {};
}

/// A kernel cannot be told that a receive was flushed, so those are dropped.
void DpaConsumer::collect() {
  while (auto* receive = static_cast<ReceiveTask*>(tasks_.take())) {
    (receive->take_outcome().ok() ? arrived_ : spare_).push_back(*receive);
  }
}

size_t DpaConsumer::poll(std::span<dpa::Element> room) {
  poll_set_->poll();
  const Lock lock(mutex_);
  collect();
  const size_t count = std::min(room.size(), arrived_.size());
  for (dpa::Element& element : room.first(count)) {
    ReceiveTask& receive = *arrived_.pop_front();
    element = queue_.record(receive, user_data_);
    spare_.push_back(receive);
  }
  return count;
}

Status ConsumerOnDpa::set_depth(uint32_t receives) {
  SOFTDPU_TRY(consumer_.require_idle());
  const auto rounded = rounded_count("receives", receives, limits::max_data_tasks.value());
  SOFTDPU_TRY(rounded);
  depth_ = *rounded;
  return {};
}

Status ConsumerOnDpa::set_completion(ConsumerCompletion& completion, uint32_t user_data) {
  SOFTDPU_TRY(consumer_.require_idle());
  SOFTDPU_TRY(completion.require_suits(consumer_));
  SOFTDPU_TRY(dpa::require_in_range("the user data", user_data, 0,
                                    (1 << DOCA_DPA_COMPLETION_LOG_MAX_USER_DATA) - 1));
  if (!seat_ || &seat_->completion() != &completion) {
    auto seat = completion.take_seat();
    SOFTDPU_TRY(seat);
    seat_ = std::move(*seat);
  }
  user_data_ = user_data;
  return {};
}

Status ConsumerOnDpa::start(Link& link) {
  if (!seat_) {
    return misuse(rules::comch_consumer_has_completion, "{} has no completion context",
                  consumer_.name());
  }
  ConsumerCompletion& completion = seat_->completion();
  SOFTDPU_TRY(completion.require_suits(consumer_));  // its settings may have changed since
  auto path = std::make_unique<DpaConsumer>(consumer_, *home_of(consumer_), depth_,
                                            completion.queue(), user_data_);
  SOFTDPU_TRY(path->open(link));
  path_ = std::move(path);
  completion.claim(depth_);
  return {};
}

void ConsumerOnDpa::stop() {
  if (path_) seat_->completion().release(depth_);
  path_.reset();
}

Result<uint64_t> ConsumerOnDpa::device_handle() const {
  SOFTDPU_TRY(home_of(consumer_));
  if (!path_) return consumer_.require_running();
  return path_->handle_as<uint64_t>();
}

}  // namespace softdpu::comch
