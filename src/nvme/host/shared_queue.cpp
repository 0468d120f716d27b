// SPDX-License-Identifier: Apache-2.0
#include "nvme/host/shared_queue.hpp"

#include <algorithm>
#include <thread>
#include <utility>

#include "nvme/host/waiter.hpp"

namespace softdpu::nvmf::host {

SharedQueue::SharedQueue(std::unique_ptr<Queue> queue)
    : queue_(std::move(queue)), places_(queue_->shape().depth) {
  for (Slot slot = queue_->shape().depth; slot > 0; --slot) free_.push_back(slot - 1);
}

Status SharedQueue::execute(const Command& command, Bytes from, std::span<std::byte> to) {
  std::unique_lock lock(mutex_);
  freed_.wait(lock, [this] { return failure_ || !free_.empty(); });
  if (failure_) std::rethrow_exception(failure_);
  const Slot slot = free_.back();
  free_.pop_back();
  const std::span<std::byte> buffer = queue_->buffer(slot);
  std::copy_n(from.data(), from.size(), buffer.data());
  try {
    places_[slot].is_awaited = true;
    queue_->submit(slot, command, from.size() + to.size());
    queue_->flush();
    await(slot, lock);
  } catch (const std::exception&) {
    if (!lock) lock.lock();
    fail();
  }
  if (places_[slot].is_awaited) std::rethrow_exception(failure_);
  const Status status = places_[slot].status;
  if (status == Status::success) std::ranges::copy(buffer.first(to.size()), to.begin());
  free_.push_back(slot);
  freed_.notify_one();
  return status;
}

void SharedQueue::await(Slot slot, std::unique_lock<std::mutex>& lock) {
  // Most answers come while the other threads take their turns, and a yield costs far less than
  // sleeping and being woken.
  constexpr int turns_before_sleep = 8;
  Place& own = places_[slot];
  const auto has_ended = [&] { return !own.is_awaited || failure_; };
  for (int turn = 0; turn < turns_before_sleep; ++turn) {
    lock.unlock();
    std::this_thread::yield();
    lock.lock();
    if (!has_ended()) collect();
    if (has_ended()) return;
  }
  own.is_asleep = true;
  own.changed.wait(lock, [&] { return has_ended() || !has_poller_; });
  own.is_asleep = false;
  if (!has_ended()) poll_until_answered(slot, lock);
  const auto heir = std::ranges::find(places_, true, &Place::is_asleep);
  if (!has_poller_ && heir != places_.end()) heir->changed.notify_one();
}

void SharedQueue::collect() {
  const std::span<const Completion> responses = queue_->poll();
  for (const Completion& response : responses) {
    Place& place = places_[response.command_id];
    place.is_awaited = false;
    place.status = response.status();
    place.changed.notify_one();
  }
  answers_ += responses.size();
}

void SharedQueue::poll_until_answered(Slot slot, std::unique_lock<std::mutex>& lock) {
  has_poller_ = true;
  uint64_t seen = answers_;
  for (Waiter waiter({queue_.get()}); !failure_;) {
    collect();
    if (!places_[slot].is_awaited) break;
    const bool has_worked = std::exchange(seen, answers_) != answers_;
    lock.unlock();
    // The waiter uses only the queue's events, which no other thread does. An answer raises one,
    // whichever thread collects it.
    has_worked ? waiter.worked(Clock::now()) : waiter.idle(Clock::now());
    std::this_thread::yield();
    lock.lock();
  }
  has_poller_ = false;
}

void SharedQueue::fail() {
  if (!failure_) failure_ = std::current_exception();
  freed_.notify_all();
  for (Place& place : places_) place.changed.notify_one();
}

}  // namespace softdpu::nvmf::host
