#include "wire/hub.hpp"

#include <algorithm>

#include "base/util/immortal.hpp"
#include "fabric/process/stats.hpp"
#include "fabric/progress/scheduler.hpp"

namespace softdpu::wire {

Hub& Hub::get() {
  static std::atomic<Hub*> current{nullptr};  // released under the mutex
  if (Hub* hub = current.load(std::memory_order_acquire); hub && !hub->birth_.inherited())
    return *hub;
  static Immortal<std::vector<std::shared_ptr<Hub>>> made;  // this process's, after its ancestors'
  static Mutex mutex;
  const Lock lock(mutex);
  if (made->empty() || made->back()->birth_.inherited()) made->push_back(std::make_shared<Hub>());
  current.store(made->back().get(), std::memory_order_release);
  return *made->back();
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

bool Hub::progress() {
  // Under steady traffic, the lock would be free for too short a time for a sleeper to take it.
  if (mutex_.has_sleepers() && fabric::on_service_thread()) return true;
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
