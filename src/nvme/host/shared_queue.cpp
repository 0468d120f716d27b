#include "nvme/host/shared_queue.hpp"

#include <algorithm>
#include <thread>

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
  std::ranges::copy(from, buffer.begin());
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
  Place& own = places_[slot];
  own.changed.wait(lock, [&] { return !own.is_awaited || failure_ || !has_poller_; });
  if (!own.is_awaited || failure_) return;
  has_poller_ = true;
  poll_until_answered(slot, lock);
  has_poller_ = false;
  const auto heir = std::ranges::find(places_, true, &Place::is_awaited);
  if (heir != places_.end()) heir->changed.notify_one();
}

void SharedQueue::poll_until_answered(Slot slot, std::unique_lock<std::mutex>& lock) {
  for (Waiter waiter({queue_.get()}); !failure_;) {
    const std::span<const Completion> responses = queue_->poll();
    for (const Completion& response : responses) {
      Place& place = places_[response.command_id];
      place.is_awaited = false;
      place.status = response.status();
      place.changed.notify_one();
    }
    if (!places_[slot].is_awaited) return;
    const bool has_worked = !responses.empty();
    lock.unlock();
    // The waiter uses only the queue's events, which no other thread does.
    has_worked ? waiter.worked(Clock::now()) : waiter.idle(Clock::now());
    std::this_thread::yield();
    lock.lock();
  }
}

void SharedQueue::fail() {
  if (!failure_) failure_ = std::current_exception();
  freed_.notify_all();
  for (Place& place : places_) place.changed.notify_one();
}

}  // namespace softdpu::nvmf::host
