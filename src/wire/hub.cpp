// SPDX-License-Identifier: Apache-2.0
#include "wire/hub.hpp"

#include <pthread.h>

#include <algorithm>

#include "base/util/immortal.hpp"
#include "fabric/process/stats.hpp"
#include "fabric/progress/scheduler.hpp"

namespace softdpu::wire {

namespace {

std::atomic<Hub*> current_hub{nullptr};  // released under the mutex of Hub::get()

}  // namespace

Hub& Hub::get() {
  if (Hub* hub = current_hub.load(std::memory_order_acquire); hub && !hub->birth_.inherited())
    return *hub;
  static Immortal<std::vector<std::shared_ptr<Hub>>> made;  // this process's, after its ancestors'
  static Mutex mutex;
  // Its holder, if any, does not come along.
  [[maybe_unused]] static const int fork_handler =
      pthread_atfork(nullptr, nullptr, [] { std::construct_at(&mutex); });
  const Lock lock(mutex);
  if (made->empty() || made->back()->birth_.inherited()) made->push_back(std::make_shared<Hub>());
  current_hub.store(made->back().get(), std::memory_order_release);
  return *made->back();
}

void Hub::drain_at_exit() {
  Hub* const hub = current_hub.load(std::memory_order_acquire);
  if (!hub || hub->birth_.inherited()) return;
  // A signal handler may have called exit() on the thread that has the lock.
  Clock::time_point give_up = Clock::now() + patience;
  const Clock::time_point latest = give_up + 10 * patience;
  for (Backoff backoff; Clock::now() < std::min(give_up, latest); backoff.pause()) {
    if (!hub->mutex_.try_lock()) continue;
    const bool is_waiting = hub->is_output_congested_;
    hub->mutex_.unlock();
    if (!is_waiting) return;
    give_up = Clock::now() + patience;
  }
}

void Hub::notice_congestion() {
  const bool was_congested = is_congested();
  const bool held_output = std::exchange(is_output_congested_,
                                         std::ranges::any_of(members_, &Member::holds_back_output));
  is_input_congested_ = std::ranges::any_of(members_, &Member::holds_back_input);
  if (held_output && !is_output_congested_) std::ranges::for_each(members_, &Member::resume_output);
  // To look again, be it at the time or at the frames that have been waiting.
  if (was_congested != is_congested()) wake();
}

bool Hub::has_passed(Clock::time_point when) {
  if (when <= now_) return true;
  if (alarm_ <= now_ || when < alarm_) wake_at(alarm_ = when);
  return false;
}

/// Under steady traffic, the lock would be free for too short a time for a sleeper to take it. But
/// threads that keep changing entries must not stop the frames either.
bool Hub::gives_way() {
  if (mutex_.has_sleepers() && fabric::on_service_thread()) {
    way_given_until_ = std::min(way_given_until_, Clock::now() + std::chrono::milliseconds(1));
    if (Clock::now() < way_given_until_) return true;
  }
  way_given_until_ = Clock::time_point::max();
  return false;
}

bool Hub::progress() {
  if (gives_way()) return true;
  tick();
  bool has_worked = false;
  for (Member* member : members_) has_worked |= member->progress();
  if (has_worked) flush();
  if (is_congested()) notice_congestion();
  return has_worked;
}

bool Hub::describe(fabric::StatsEntry& entry) {
  entry.name = "wire";
  entry.sent = entry.received = entry.queued = 0;  // the plugs count frames, rather than messages
  for (const Member* member : members_) member->add_to_stats(entry);
  return true;
}

}  // namespace softdpu::wire
