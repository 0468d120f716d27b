#include "fabric/scheduler.hpp"

#include <algorithm>

#include "base/report.hpp"
#include "fabric/channel.hpp"

namespace softdpu::fabric {
namespace {

constexpr auto tick = std::chrono::milliseconds(1);
constexpr auto poller_absence = 2 * tick;               // after which it counts as stopped
constexpr auto polled_idleness = 20 * tick;             // after which pollers skip an agent
constexpr auto linger = std::chrono::microseconds(15);  // cheaper than being woken again
constexpr auto trim_delay = std::chrono::milliseconds(100);

thread_local const Scheduler* scheduler_of_this_thread = nullptr;

// An agent that throws is left dormant; it must not take the process's other agents with it.
template <class Run>
bool run_guarded(Run run) try {
  return run();
} catch (...) {
  report_current_exception("the service thread");
  return false;
}

}  // namespace

uint32_t Scheduler::enrol(std::weak_ptr<Agent> agent) {
  const std::lock_guard lock(mutex_);
  do {
    ++last_bell_;
  } while (last_bell_ == 0 || bells_.contains(last_bell_));
  bells_.emplace(last_bell_, std::move(agent));
  return last_bell_;
}

void Scheduler::forget(uint32_t bell) {
  const std::lock_guard lock(mutex_);
  bells_.erase(bell);
}

[[gnu::noinline]] void Scheduler::wake(std::weak_ptr<Agent> agent, Clock::time_point when) {
  std::unique_lock lock(mutex_);
  const bool earlier_one = !alarms_.empty() && alarms_.begin()->first <= when;
  alarms_.emplace(when, std::move(agent));
  lock.unlock();
  notify_unless_own_thread(earlier_one);
}

void Scheduler::ring(uint32_t bell) {
  std::unique_lock lock(mutex_);
  rung_.push_back(bell);
  lock.unlock();
  notify_unless_own_thread(false);
}

void Scheduler::ring_all() {
  std::unique_lock lock(mutex_);
  for (const auto& [bell, agent] : bells_) rung_.push_back(bell);
  lock.unlock();
  notify_unless_own_thread(false);
}

std::vector<std::shared_ptr<Agent>> Scheduler::agents() {
  std::vector<AgentPointer> all;
  const std::lock_guard lock(mutex_);
  all.reserve(bells_.size());
  for (const auto& [bell, held] : bells_) {
    if (AgentPointer agent = held.lock()) all.push_back(std::move(agent));
  }
  return all;
}

std::vector<std::shared_ptr<Agent>> Scheduler::busy_agents() {
  std::vector<AgentPointer> all;
  const Clock::time_point now = Clock::now();
  const auto add = [&all](const std::weak_ptr<Agent>& held) {
    if (AgentPointer agent = held.lock()) all.push_back(std::move(agent));
  };
  const std::lock_guard lock(mutex_);
  all.reserve(busy_.size() + rung_.size() +
              std::distance(alarms_.begin(), alarms_.upper_bound(now)));
  for (const auto& held : busy_) add(held);
  for (const uint32_t bell : rung_) {
    if (const auto found = bells_.find(bell); found != bells_.end()) add(found->second);
  }
  for (auto due = alarms_.begin(); due != alarms_.end() && due->first <= now; ++due)
    add(due->second);
  return all;
}

void Scheduler::notify_unless_own_thread(bool already_due) const {
  if (!already_due && scheduler_of_this_thread != this) interrupt();
}

void Scheduler::adopt_this_thread() { scheduler_of_this_thread = this; }

void Scheduler::hear(uint32_t bell) {
  AgentPointer agent;  // outlives the lock
  const std::lock_guard lock(mutex_);
  const auto found = bells_.find(bell);
  if (found == bells_.end() || !(agent = found->second.lock())) return;
  agent->last_heard_ = Clock::now();
  rung_.push_back(bell);
}

Clock::time_point Scheduler::step() {
  now_ = Clock::now();
  take_requests();
  if (!polled_.empty() && now_ >= next_tick_) check_pollers();
  for (const AgentPointer& agent : served_) serve(agent);
  std::erase_if(served_, [](const AgentPointer& agent) { return agent->duty_ != Duty::served; });
  std::erase_if(stale_sets_, [](const auto& set) { return set->drop_stale_copy(); });
  if (!untrimmed_.empty() && now_ >= next_trim_) trim_idle_rings();

  Clock::time_point next = served_.empty() ? Clock::time_point::max() : now_;
  if (!polled_.empty()) next = std::min(next, next_tick_);
  if (!stale_sets_.empty()) next = std::min(next, now_ + tick);
  if (!untrimmed_.empty()) next = std::min(next, next_trim_);
  const std::lock_guard lock(mutex_);
  if (!rung_.empty()) return now_;
  return alarms_.empty() ? next : std::min(next, std::max(now_, alarms_.begin()->first));
}

void Scheduler::take_requests() {
  {
    const std::lock_guard lock(mutex_);
    for (const uint32_t bell : rung_) {
      const auto found = bells_.find(bell);
      if (found != bells_.end()) requests_.push_back({found->second, true});
    }
    rung_.clear();
    while (!alarms_.empty() && alarms_.begin()->first <= now_) {
      requests_.push_back({std::move(alarms_.extract(alarms_.begin()).mapped()), false});
    }
    for (const auto& request : requests_) busy_.insert(request.first);
  }
  for (const auto& [wanted, rung] : requests_) {
    const AgentPointer agent = wanted.lock();
    if (!agent) {
      note_idle(wanted);
      continue;
    }
    if (agent->duty_ == Duty::polled) {
      const auto locked = agent->lock();
      // A bell means that the pollers have stopped or gone to sleep: they must show up anew.
      if (rung) {
        note_polls(*agent, LastLook::recent);
        for (const auto& set : agent->sets_) set->last_polled_ = {};
      }
      take_from_pollers(agent);
      std::erase(polled_, agent);
    }
    start_serving(agent);
  }
  requests_.clear();
}

void Scheduler::note_idle(const std::weak_ptr<Agent>& agent) {
  const std::lock_guard lock(mutex_);
  busy_.erase(agent);
}

void Scheduler::start_serving(const AgentPointer& agent) {
  if (agent->duty_ == Duty::served) return;
  agent->duty_ = Duty::served;
  served_.push_back(agent);
}

void Scheduler::serve(const AgentPointer& agent) {
  const auto locked = agent->lock();
  run_guarded([&] { return agent->run_locked(); });
  if (std::exchange(agent->worked_, false)) {
    agent->last_work_ = now_ = Clock::now();
    hand_to_pollers(agent);
    return;
  }
  const Clock::duration idle = now_ - agent->last_work_;
  if (quiet_time(*agent) < polled_idleness && hand_to_pollers(agent)) return;
  if ((idle < linger && spinning_helps()) || run_guarded([&] { return agent->arm_and_run(); })) {
    return;
  }
  agent->duty_ = Duty::dormant;
  note_idle(agent);
  const bool holds_pages = std::ranges::any_of(
      agent->channels_, [](Channel* channel) { return channel->out().holds_pages(); });
  if (holds_pages && !std::exchange(agent->trim_due_, true)) {
    if (untrimmed_.empty()) next_trim_ = now_ + trim_delay;
    untrimmed_.push_back(agent);
  }
}

/// A raised flag only says "since the last look", which is as good as now if that was a tick ago.
void Scheduler::note_polls(const Agent& agent, LastLook last_look) const {
  for (const auto& set : agent.sets_) {
    if (set->polled_.load(std::memory_order_relaxed)) {
      set->polled_.store(false, std::memory_order_relaxed);
      set->last_polled_ = last_look == LastLook::recent ? now_ : set->last_look_;
    }
    set->last_look_ = now_;
  }
}

/// How long ago a poller last ran one of the agent's sets, at most; for ever if one is asleep.
Clock::duration Scheduler::since_polled(const Agent& agent, LastLook last_look) const {
  note_polls(agent, last_look);
  Clock::time_point latest{};
  for (const auto& set : agent.sets_) {
    if (set->resting_.load(std::memory_order_relaxed)) return Clock::duration::max();
    latest = std::max(latest, set->last_polled_);
  }
  return now_ - latest;
}

bool Scheduler::hand_to_pollers(const AgentPointer& agent) {
  if (agent->channels_.empty() || since_polled(*agent, LastLook::unknown) >= poller_absence)
    return false;
  for (const auto& set : agent->sets_) set->add(agent);
  // A poller that went to sleep just before the add has not armed this agent.
  if (since_polled(*agent, LastLook::unknown) >= poller_absence) {
    take_from_pollers(agent);
    return false;
  }
  for (Channel* channel : agent->channels_) channel->ask_for(Channel::Attention::polled);
  if (polled_.empty()) next_tick_ = now_ + tick;
  polled_.push_back(agent);
  agent->duty_ = Duty::polled;
  return true;
}

void Scheduler::take_from_pollers(const AgentPointer& agent) {
  for (const auto& set : agent->sets_) {
    set->remove(agent);
    if (std::ranges::find(stale_sets_, set) == stale_sets_.end()) stale_sets_.push_back(set);
  }
}

void Scheduler::check_pollers() {
  next_tick_ = now_ + tick;
  for (const AgentPointer& agent : polled_) {
    const std::unique_lock locked(agent->mutex_, std::try_to_lock);
    if (!locked) continue;  // someone is at it
    agent->catch_up();
    const Clock::duration unattended = since_polled(*agent, LastLook::recent);
    if (unattended > Clock::duration::zero()) run_guarded([&] { return agent->run_locked(); });
    if (std::exchange(agent->worked_, false)) agent->last_work_ = now_;
    if (unattended >= poller_absence || quiet_time(*agent) >= polled_idleness ||
        agent->channels_.empty()) {
      take_from_pollers(agent);
      start_serving(agent);
    }
  }
  std::erase_if(polled_, [](const AgentPointer& agent) { return agent->duty_ != Duty::polled; });
}

void Scheduler::trim_idle_rings() {
  next_trim_ = now_ + trim_delay;
  std::erase_if(untrimmed_, [this](const std::weak_ptr<Agent>& held) {
    const AgentPointer agent = held.lock();
    if (!agent) return true;
    if (agent->duty_ == Duty::dormant) {
      if (now_ - agent->last_work_ < trim_delay) return false;
      const auto locked = agent->lock();
      for (Channel* channel : agent->channels_) channel->out().trim();
    }
    agent->trim_due_ = false;
    return true;
  });
}

}  // namespace softdpu::fabric
