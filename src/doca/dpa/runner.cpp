// SPDX-License-Identifier: Apache-2.0
#include "doca/dpa/runner.hpp"

#include <sched.h>

#include "base/check/check_settings.hpp"
#include "base/os/thread.hpp"
#include "base/os/tsan.hpp"
#include "doca/dpa/process.hpp"
#include "doca/dpa/reactor.hpp"
#include "doca/dpa/rules.hpp"
#include "doca/dpa/trigger.hpp"

namespace softdpu::dpa {

void Runner::run(Plan plan, uint32_t thread_id) {
  const Lock lock(host_mutex_);
  if (thread_.joinable()) return;
  plan_ = std::move(plan);
  plan_.identity.thread_name = name_.c_str();
  plan_.identity.activity = &activity_;
  activity_.rename(fmt::format("{}, {}()", name_, plan_.entry->name));
  activity_.set_idle_state("idle");
  tsan::release(this);
  halting_.store(false);
  thread_ = start_thread(fmt::format("dpa-{}", thread_id).c_str(),
                         [self = shared_from_this()] { self->serve(); });
}

void Runner::halt() {
  const Lock lock(host_mutex_);
  if (thread_.joinable()) {
    halting_.store(true);
    wakeup_.notify_all();
    if (!gate_.drain(*plan_.process, fmt::format("{}() on {}", plan_.entry->name, name_))) {
      thread_.detach();  // it keeps this runner alive
      return;
    }
    thread_.join();
    tsan::acquire(this);
    activity_.set_idle_state("stopped");
    plan_.process->output().flush_trace();
    plan_ = {};
  }
  // The event that disarmed a trigger may be the one forgotten here, so no kernel could know to
  // arm it again.
  const Lock triggers_lock(triggers_mutex_);
  pending_.store(false);
  for (Trigger* trigger : triggers_) trigger->arm();
}

void Runner::activate() {
  pending_.store(true);
  wakeup_.notify_all();
}

void Runner::poke() {
  poked_.store(true);
  wakeup_.notify_all();
}

void Runner::add(Trigger& trigger) {
  const Lock lock(triggers_mutex_);
  triggers_.push_back(&trigger);
  activity_.completions = triggers_.size();
  poke();
}

void Runner::remove(Trigger& trigger) {
  const Lock lock(triggers_mutex_);
  std::erase(triggers_, &trigger);
  activity_.completions = triggers_.size();
}

Status Runner::explain_attachments() {
  const Lock lock(triggers_mutex_);
  if (triggers_.empty()) return {};
  const Trigger& first = *triggers_.front();
  return misuse(rules::dpa_thread_is_detached, "{} is attached to {}", first.name_, name_)
      .noting(first.name_ + " was created", first.origin_);
}

void Runner::poke_when_readable(int descriptor) const {
  plan_.process->reactor().watch(descriptor, handle_);
}

void Runner::serve() try {
  using Ending = Activation::Ending;
  Ending ending = Ending::rescheduled;
  while (ending == Ending::rescheduled && await_event()) ending = activate_once();
  if (ending != Ending::rescheduled) activity_.set_idle_state("finished");
  if (ending == Ending::returned) {
    plan_.process->warn_once(plan_.entry->name, misuse(rules::dpa_thread_ends_itself,
                                                       "{} returned, so it has finished", name_));
  }
} catch (...) {
  report_current_exception(name_.c_str());
  plan_.process->fault(name_ + " could not wait for events");
}

Activation::Ending Runner::activate_once() {
  const Gate::Holder running(gate_);
  if (halting_.load() || plan_.process->faulted()) return Activation::Ending::aborted;
  Activation activation(*plan_.process, gate_, plan_.identity);
  const Process::Unit held(*plan_.process);
  activity_.begin();
  tsan::acquire(this);
  const auto ending = activation.run([this] { plan_.entry->call_as_thread(plan_.argument); });
  tsan::release(this);
  activity_.end();
  plan_.identity.context = activation.identity().context;
  rescheduled_at_ = activation.rescheduled_at;
  ++activations_;
  return ending;
}

/// False when the thread should end instead.
bool Runner::await_event() {
  if (look()) return true;
  // Longer than a reply from a thread that had to be woken takes, so that two threads which
  // answer each other both come to stay awake.
  constexpr std::chrono::microseconds linger(100);
  for (const auto until = Clock::now() + linger; Clock::now() < until;) {
    for (int looks = 0; looks < 16; ++looks) {
      if (look()) return true;
    }
    if (!spinning_helps()) sched_yield();
  }
  while (!halting_.load()) {
    poked_.store(false);
    const Clock::time_point deadline = prepare_to_sleep();
    if (look()) return true;
    wakeup_.wait([&] { return pending_.load() || poked_.load() || halting_.load(); }, deadline);
    if (look()) return true;
  }
  return false;
}

/// Takes the pending event, if any. Every armed trigger is looked at first, so that events which
/// have already happened merge into this activation rather than cause another.
bool Runner::look() {
  {
    const Lock lock(triggers_mutex_);
    for (Trigger* trigger : triggers_) {
      if (trigger->armed()) trigger->look();
    }
  }
  return pending_.load(std::memory_order_relaxed) && pending_.exchange(false);
}

/// Returns when to wake if nothing happens.
Clock::time_point Runner::prepare_to_sleep() {
  const Lock lock(triggers_mutex_);
  Clock::time_point deadline = Clock::time_point::max();
  for (Trigger* trigger : triggers_) {
    if (trigger->armed()) {
      trigger->before_sleep(*this);
    } else if (!trigger->has_stalled_ && !pending_.load() && !plan_.process->faulted()) {
      deadline = std::min(deadline, watch_for_stall(*trigger));
    }
  }
  return deadline;
}

/// A disarmed queue is no mistake while it is empty, or something else wakes the thread or reads
/// it.
Clock::time_point Runner::watch_for_stall(Trigger& trigger) {
  const std::chrono::nanoseconds patience = check_settings().stall_after;
  if (patience.count() == 0) return Clock::time_point::max();
  std::optional<uint64_t> unread = trigger.oldest_unread();
  if (!unread) {
    trigger.before_sleep(*this);
    unread = trigger.oldest_unread();
    if (!unread) return Clock::time_point::max();
  }
  std::optional<Trigger::Neglected>& known = trigger.neglected_;
  if (!known || known->position != *unread || known->activation != activations_) {
    known = {*unread, activations_, Clock::now() + patience};
  }
  if (Clock::now() < known->stalls_at) return known->stalls_at;
  trigger.has_stalled_ = true;
  report_kernel(Stack(rescheduled_at_),
                misuse(rules::dpa_completion_is_rearmed,
                       "{}() on {} rescheduled without arming {}, where an entry has now waited "
                       "for {:g} s",
                       plan_.entry->name, name_, trigger.name_,
                       std::chrono::duration<double>(patience).count())
                    .noting(trigger.name_ + " was created", trigger.origin_));
  return Clock::time_point::max();
}

}  // namespace softdpu::dpa
