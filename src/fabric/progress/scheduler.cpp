// SPDX-License-Identifier: Apache-2.0
#include "fabric/progress/scheduler.hpp"

#include <algorithm>

#include "base/check/report.hpp"
#include "fabric/channel/channel.hpp"
#include "fabric/progress/poll_set.hpp"

namespace softdpu::fabric {
namespace {

constexpr auto tick = std::chrono::milliseconds(1);
constexpr auto poller_absence = 2 * tick;               // after which it counts as stopped
constexpr auto polled_idleness = 20 * tick;             // after which pollers skip an endpoint
constexpr auto linger = std::chrono::microseconds(15);  // cheaper than being woken again
constexpr auto trim_delay = std::chrono::milliseconds(100);

thread_local const Scheduler* scheduler_of_this_thread = nullptr;

// An endpoint that throws is left armed; it must not take the process's other endpoints with it.
template <class Run>
bool run_guarded(Run run) SOFTDPU_UNCHECKED_LOCKING try {
  return run();
} catch (...) {
  report_current_exception("the service thread");
  return false;
}

}  // namespace

uint32_t Scheduler::enrol(std::weak_ptr<Endpoint> endpoint) {
  const Lock lock(mutex_);
  do {
    ++last_doorbell_;
  } while (last_doorbell_ == 0 || doorbells_.contains(last_doorbell_));
  doorbells_.emplace(last_doorbell_, std::move(endpoint));
  return last_doorbell_;
}

void Scheduler::forget(uint32_t doorbell) {
  const Lock lock(mutex_);
  doorbells_.erase(doorbell);
}

[[gnu::noinline]] void Scheduler::wake(std::weak_ptr<Endpoint> endpoint, Clock::time_point when) {
  Lock lock(mutex_);
  const bool earlier_one = !alarms_.empty() && alarms_.begin()->first <= when;
  alarms_.emplace(when, std::move(endpoint));
  lock.unlock();
  notify_unless_own_thread(earlier_one);
}

void Scheduler::notify(uint32_t doorbell) {
  Lock lock(mutex_);
  notified_.push_back(doorbell);
  lock.unlock();
  notify_unless_own_thread(false);
}

void Scheduler::notify_all() {
  Lock lock(mutex_);
  for (const auto& [doorbell, endpoint] : doorbells_) notified_.push_back(doorbell);
  lock.unlock();
  notify_unless_own_thread(false);
}

std::vector<std::shared_ptr<Endpoint>> Scheduler::endpoints() {
  std::vector<EndpointPointer> all;
  const Lock lock(mutex_);
  all.reserve(doorbells_.size());
  for (const auto& [doorbell, held] : doorbells_) {
    if (EndpointPointer endpoint = held.lock()) all.push_back(std::move(endpoint));
  }
  return all;
}

std::vector<std::shared_ptr<Endpoint>> Scheduler::busy_endpoints() {
  std::vector<EndpointPointer> all;
  const Clock::time_point now = Clock::now();
  const auto add = [&all](const std::weak_ptr<Endpoint>& held) {
    if (EndpointPointer endpoint = held.lock()) all.push_back(std::move(endpoint));
  };
  const Lock lock(mutex_);
  all.reserve(busy_.size() + notified_.size() +
              std::distance(alarms_.begin(), alarms_.upper_bound(now)));
  for (const auto& held : busy_) add(held);
  for (const uint32_t doorbell : notified_) {
    if (const auto found = doorbells_.find(doorbell); found != doorbells_.end()) add(found->second);
  }
  for (auto due = alarms_.begin(); due != alarms_.end() && due->first <= now; ++due)
    add(due->second);
  return all;
}

void Scheduler::notify_unless_own_thread(bool already_due) const {
  if (!already_due && scheduler_of_this_thread != this) interrupt();
}

bool on_service_thread() { return scheduler_of_this_thread != nullptr; }

void Scheduler::adopt_this_thread() { scheduler_of_this_thread = this; }

void Scheduler::hear(uint32_t doorbell) {
  SOFTDPU_ASSERT(scheduler_of_this_thread == this);
  EndpointPointer endpoint;  // outlives the lock
  const Lock lock(mutex_);
  const auto found = doorbells_.find(doorbell);
  if (found == doorbells_.end() || !(endpoint = found->second.lock())) return;
  endpoint->last_heard_ = Clock::now();
  notified_.push_back(doorbell);
}

Clock::time_point Scheduler::step() {
  SOFTDPU_ASSERT(scheduler_of_this_thread == this);
  LightMutex::assert_none_held();
  now_ = Clock::now();
  take_requests();
  if (!polled_.empty() && now_ >= next_tick_) check_polled();
  for (const EndpointPointer& endpoint : async_) run_async(endpoint);
  std::erase_if(async_, [](const EndpointPointer& endpoint) {
    return endpoint->mode_ != ProgressMode::async;
  });
  std::erase_if(stale_sets_, [](const auto& set) { return set->drop_stale_copy(); });
  if (!untrimmed_.empty() && now_ >= next_trim_) trim_idle_rings();

  Clock::time_point next = async_.empty() ? Clock::time_point::max() : now_;
  if (!polled_.empty()) next = std::min(next, next_tick_);
  if (!stale_sets_.empty()) next = std::min(next, now_ + tick);
  if (!untrimmed_.empty()) next = std::min(next, next_trim_);
  const Lock lock(mutex_);
  if (!notified_.empty()) return now_;
  return alarms_.empty() ? next : std::min(next, std::max(now_, alarms_.begin()->first));
}

void Scheduler::take_requests() {
  {
    const Lock lock(mutex_);
    for (const uint32_t doorbell : notified_) {
      const auto found = doorbells_.find(doorbell);
      if (found != doorbells_.end()) requests_.push_back({found->second, true});
    }
    notified_.clear();
    while (!alarms_.empty() && alarms_.begin()->first <= now_) {
      requests_.push_back({std::move(alarms_.extract(alarms_.begin()).mapped()), false});
    }
    for (const auto& request : requests_) busy_.insert(request.first);
  }
  for (const auto& [wanted, by_doorbell] : requests_) {
    const EndpointPointer endpoint = wanted.lock();
    if (!endpoint) {
      record_idle(wanted);
      continue;
    }
    if (endpoint->mode_ == ProgressMode::polled) {
      const Lock locked(endpoint->mutex());
      // Peers ring only when the polling threads have stopped or slept, so forget the earlier
      // polls.
      if (by_doorbell) {
        record_polls(*endpoint, LastLook::recent);
        for (const auto& set : endpoint->sets_) set->last_polled_ = {};
      }
      stop_polled(endpoint);
      std::erase(polled_, endpoint);
    }
    start_async(endpoint);
  }
  requests_.clear();
}

void Scheduler::record_idle(const std::weak_ptr<Endpoint>& endpoint) {
  const Lock lock(mutex_);
  busy_.erase(endpoint);
}

void Scheduler::start_async(const EndpointPointer& endpoint) {
  if (endpoint->mode_ == ProgressMode::async) return;
  endpoint->mode_ = ProgressMode::async;
  async_.push_back(endpoint);
}

void Scheduler::run_async(const EndpointPointer& endpoint) {
  const Lock locked(endpoint->mutex());
  run_guarded([&]() SOFTDPU_REQUIRES(endpoint->mutex_) { return endpoint->run_locked(); });
  if (std::exchange(endpoint->worked_, false)) {
    endpoint->last_work_ = now_ = Clock::now();
    start_polled(endpoint);
    return;
  }
  const Clock::duration idle = now_ - endpoint->last_work_;
  if (quiet_time(*endpoint) < polled_idleness && start_polled(endpoint)) return;
  if ((idle < linger && spinning_helps()) ||
      run_guarded([&]() SOFTDPU_REQUIRES(endpoint->mutex_) { return endpoint->arm_and_run(); })) {
    return;
  }
  endpoint->mode_ = ProgressMode::armed;
  record_idle(endpoint);
  const bool holds_pages = std::ranges::any_of(
      endpoint->channels_, [](Channel* channel) { return channel->out().holds_pages(); });
  if (holds_pages && !std::exchange(endpoint->trim_due_, true)) {
    if (untrimmed_.empty()) next_trim_ = now_ + trim_delay;
    untrimmed_.push_back(endpoint);
  }
}

/// `polled_` says only that a poll came after `last_look_`. If that look was a tick ago, the poll
/// counts as now; otherwise it may be as old as the look.
void Scheduler::record_polls(const Endpoint& endpoint, LastLook last_look) const {
  for (const auto& set : endpoint.sets_) {
    if (set->polled_.load(std::memory_order_relaxed)) {
      set->polled_.store(false, std::memory_order_relaxed);
      set->last_polled_ = last_look == LastLook::recent ? now_ : set->last_look_;
    }
    set->last_look_ = now_;
  }
}

/// How long ago a poller last ran one of the endpoint's sets, at most; for ever if one is asleep.
Clock::duration Scheduler::since_polled(const Endpoint& endpoint, LastLook last_look) const {
  record_polls(endpoint, last_look);
  Clock::time_point latest{};
  for (const auto& set : endpoint.sets_) {
    if (set->resting_.load(std::memory_order_relaxed)) return Clock::duration::max();
    latest = std::max(latest, set->last_polled_);
  }
  return now_ - latest;
}

bool Scheduler::start_polled(const EndpointPointer& endpoint) {
  if (endpoint->channels_.empty() || since_polled(*endpoint, LastLook::unknown) >= poller_absence)
    return false;
  for (const auto& set : endpoint->sets_) set->add(endpoint);
  // A poller that went to sleep just before the add has not armed this endpoint.
  if (since_polled(*endpoint, LastLook::unknown) >= poller_absence) {
    stop_polled(endpoint);
    return false;
  }
  for (Channel* channel : endpoint->channels_) channel->ask_for(Channel::Attention::polled);
  if (polled_.empty()) next_tick_ = now_ + tick;
  polled_.push_back(endpoint);
  endpoint->mode_ = ProgressMode::polled;
  return true;
}

void Scheduler::stop_polled(const EndpointPointer& endpoint) {
  for (const auto& set : endpoint->sets_) {
    set->remove(endpoint);
    if (std::ranges::find(stale_sets_, set) == stale_sets_.end()) stale_sets_.push_back(set);
  }
}

void Scheduler::check_polled() {
  next_tick_ = now_ + tick;
  for (const EndpointPointer& endpoint : polled_) {
    const Lock locked(endpoint->mutex_, std::try_to_lock);
    if (!locked) continue;  // someone is at it
    endpoint->catch_up();
    const Clock::duration unattended = since_polled(*endpoint, LastLook::recent);
    if (unattended > Clock::duration::zero())
      run_guarded([&]() SOFTDPU_REQUIRES(endpoint->mutex_) { return endpoint->run_locked(); });
    if (std::exchange(endpoint->worked_, false)) endpoint->last_work_ = now_;
    if (unattended >= poller_absence || quiet_time(*endpoint) >= polled_idleness ||
        endpoint->channels_.empty()) {
      stop_polled(endpoint);
      start_async(endpoint);
    }
  }
  std::erase_if(polled_, [](const EndpointPointer& endpoint) {
    return endpoint->mode_ != ProgressMode::polled;
  });
}

void Scheduler::trim_idle_rings() {
  next_trim_ = now_ + trim_delay;
  std::erase_if(untrimmed_, [this](const std::weak_ptr<Endpoint>& held) {
    const EndpointPointer endpoint = held.lock();
    if (!endpoint) return true;
    if (endpoint->mode_ == ProgressMode::armed) {
      if (now_ - endpoint->last_work_ < trim_delay) return false;
      const Lock locked(endpoint->mutex());
      for (Channel* channel : endpoint->channels_) channel->out().trim();
    }
    endpoint->trim_due_ = false;
    return true;
  });
}

}  // namespace softdpu::fabric
