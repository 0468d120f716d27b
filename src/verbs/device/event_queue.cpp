// SPDX-License-Identifier: Apache-2.0
#include "verbs/device/event_queue.hpp"

#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/check/check_settings.hpp"
#include "base/check/report.hpp"
#include "verbs/device/rules.hpp"

namespace softdpu::verbs::device {

EventQueue::EventQueue()
    : fd_(Fd::open("create an event channel",
                   [] { return eventfd(0, EFD_CLOEXEC | EFD_SEMAPHORE); })) {}

[[gnu::noinline]] void EventQueue::push(Event event) {
  {
    const Lock lock(mutex_);
    waiting_.push_back(event);
  }
  const uint64_t one = 1;
  syscall(SYS_write, fd_.checked(), &one, sizeof one);  // no cancellation point: locks are held
}

std::optional<EventQueue::Event> EventQueue::pop() {
  for (;;) {
    uint64_t token = 0;
    if (read(fd_.checked(), &token, sizeof token) < 0) return std::nullopt;
    const Lock lock(mutex_);
    if (waiting_.empty()) continue;  // forget() took the event, but not its token
    const Event event = waiting_.front();
    waiting_.pop_front();
    ++unacknowledged_[event.object];
    return event;
  }
}

void EventQueue::acknowledge(void* object, unsigned count) {
  const Lock lock(mutex_);
  const auto found = unacknowledged_.find(object);
  if (found == unacknowledged_.end()) return;
  found->second -= count;
  acknowledged_.notify_all();
}

void EventQueue::forget(void* object, const char* function) {
  Lock lock(mutex_);
  size_t dropped = std::erase_if(waiting_, [&](const Event& e) { return e.object == object; });
  for (uint64_t token = 0; dropped > 0; --dropped) {
    const iovec into{&token, sizeof token};
    syscall(SYS_preadv2, fd_.checked(), &into, 1, -1L, -1L, RWF_NOWAIT);
  }
  const auto settled = [&]() SOFTDPU_REQUIRES(mutex_) { return unacknowledged_[object] <= 0; };
  if (!acknowledged_.wait_until(lock, check_settings().stall_deadline(), settled)) {
    report(function,
           misuse(rules::verbs_events_acked, "still waiting for {} events to be acknowledged",
                  unacknowledged_[object]));
    acknowledged_.wait(lock, settled);
  }
  unacknowledged_.erase(object);
}

}  // namespace softdpu::verbs::device
