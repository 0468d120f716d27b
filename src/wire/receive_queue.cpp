// SPDX-License-Identifier: Apache-2.0
#include "wire/receive_queue.hpp"

#include <algorithm>

#include "wire/rules.hpp"

namespace softdpu::wire {

ReceiveQueue::ReceiveQueue(std::shared_ptr<Port> port, Shape shape, std::function<void()> wake)
    : port_(std::move(port)), shape_(shape), wake_(std::move(wake)), room_(shape.room) {
  const Lock lock(hub_.mutex());
  hub_.add(*this);
}

ReceiveQueue::~ReceiveQueue() {
  const Lock lock(hub_.mutex());
  if (id_) port_->receive_queues.erase(*id_);
  hub_.remove(*this);
  hub_.notice_congestion();
}

Result<uint16_t> ReceiveQueue::take_id(std::optional<uint16_t> id) {
  const Lock lock(hub_.mutex());
  uint16_t chosen = id.value_or(0);
  while (!id && port_->receive_queues.contains(chosen)) ++chosen;
  if (!port_->receive_queues.emplace(chosen, this).second)
    return misuse(rules::queue_id_is_free, "{} already has a receive queue {}", port_->name(),
                  chosen);
  id_ = chosen;
  return chosen;
}

void ReceiveQueue::put(const Journey& journey, uint32_t hash) {
  Packet& packet = *journey.packet;
  if (packet.size() > shape_.longest) return journey.drop(Drop::too_long);
  // The program may have gone to sleep with nowhere to copy frames to, and have somewhere by now.
  if (count_ >= room_ && size() != 0 && wake_) wake_();
  if (count_ >= room_ && (!journey.is_paced || is_stalled_))
    return journey.drop(shape_.is_room_reused ? Drop::queue_full : Drop::no_buffer);
  if (count_ == ring_.size()) {
    std::rotate(ring_.begin(), ring_.begin() + static_cast<ptrdiff_t>(std::exchange(first_, 0)),
                ring_.end());
    ring_.resize(2 * count_ + 8);
  }
  Received& received = ring_[(first_ + count_++) % ring_.size()];
  received.frame.assign(packet.frame().begin(), packet.frame().end());
  for (unsigned index = 0; index < meta_word_count; ++index)
    received.meta[index] = packet.meta(index);
  received.hash = hash;
  received.timestamp =
      std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
  packet.verify();
  Checks& checks = received.checks = packet.checks(Layer::outer);
  // For a program, these two cover the checksums.
  checks.l3_ok &= checks.ipv4_checksum_ok || !packet.has(Header::ipv4);
  checks.l4_ok &= checks.l4_checksum_ok;
  ++port_->counters().queued;
  publish();
  if (count_ != room_ + 1) return;
  give_up_ = Clock::now() + Hub::patience;
  hub_.notice_congestion();
}

void ReceiveQueue::publish() {
  const size_t before = size(), now = std::min(count_, room_);
  size_.store(now, std::memory_order_relaxed);
  if (now > before && wake_) wake_();
}

bool ReceiveQueue::progress() {
  if (!holds_back_input() || !hub_.has_passed(give_up_)) return false;
  Counters& counters = port_->counters();
  counters.queued -= count_ - room_;
  counters.drops[static_cast<size_t>(shape_.is_room_reused ? Drop::queue_full : Drop::no_buffer)] +=
      count_ - room_;
  count_ = room_;
  is_stalled_ = true;
  return true;
}

bool ReceiveQueue::has_at_least(size_t count) const {
  const Lock lock(hub_.mutex());
  return size() >= count;
}

size_t ReceiveQueue::take(std::span<Received> to) {
  if (size() == 0 || to.empty()) return 0;
  const Lock lock(hub_.mutex());
  const size_t count = std::min(size(), to.size());
  for (Received& received : to.first(count)) {
    std::swap(received, ring_[first_]);
    first_ = (first_ + 1) % ring_.size();
  }
  count_ -= count;
  if (!shape_.is_room_reused) room_ -= count;
  size_.store(size() - count, std::memory_order_relaxed);
  go_on();
  return count;
}

void ReceiveQueue::add_room(size_t count) {
  const Lock lock(hub_.mutex());
  room_ += count;
  go_on();
}

void ReceiveQueue::go_on() {
  is_stalled_ = false;
  if (holds_back_input()) give_up_ = Clock::now() + Hub::patience;
  publish();
  if (hub_.is_congested()) hub_.notice_congestion();
}

}  // namespace softdpu::wire
