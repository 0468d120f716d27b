#include "doca/dpa/runner.hpp"

#include "base/thread.hpp"
#include "doca/dpa/process.hpp"
#include "doca/dpa/reactor.hpp"
#include "doca/dpa/rules.hpp"

namespace softdpu::dpa {

void Runner::run(Plan plan, uint32_t thread_id) {
  const std::lock_guard lock(host_mutex_);
  if (thread_.joinable()) return;
  plan_ = std::move(plan);
  halting_.store(false);
  thread_ = start_thread(fmt::format("dpa-{}", thread_id).c_str(),
                         [self = shared_from_this()] { self->serve(); });
}

void Runner::halt() {
  const std::lock_guard lock(host_mutex_);
  if (thread_.joinable()) {
    halting_.store(true);
    wakeup_.notify_all();
    if (!crew_.drain(*plan_.process, fmt::format("{}() on {}", plan_.entry->name, name_))) {
      thread_.detach();  // it keeps this runner alive
      return;
    }
    thread_.join();
    plan_.process->output().flush_trace();
    plan_ = {};
  }
  pending_.store(false);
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
  const std::lock_guard lock(triggers_mutex_);
  triggers_.push_back(&trigger);
  poke();
}

void Runner::remove(Trigger& trigger) {
  const std::lock_guard lock(triggers_mutex_);
  std::erase(triggers_, &trigger);
}

void Runner::poke_when_readable(int descriptor) const {
  plan_.process->reactor().watch(descriptor, handle_);
}

void Runner::serve() try {
  using Ending = Activation::Ending;
  Ending ending = Ending::rescheduled;
  while (ending == Ending::rescheduled && await_event()) ending = activate_once();
  if (ending == Ending::returned) {
    plan_.process->warn_once(plan_.entry->name, misuse(rules::dpa_thread_ends_itself,
                                                       "{} returned, so it has finished", name_));
  }
} catch (...) {
  report_current_exception(name_.c_str());
  plan_.process->fault(name_ + " could not wait for events");
}

Activation::Ending Runner::activate_once() {
  const Crew::Member running(crew_);
  if (halting_.load() || plan_.process->faulted()) return Activation::Ending::aborted;
  Activation activation(*plan_.process, crew_, plan_.identity);
  const auto ending = activation.run([this] { plan_.entry->call_as_thread(plan_.argument); });
  plan_.identity.context = activation.identity().context;
  return ending;
}

/// False when the thread should end instead.
bool Runner::await_event() {
  if (look()) return true;
  if (spinning_helps()) {
    // Longer than a reply from a thread that had to be woken takes, so that two threads which
    // answer each other both come to stay awake.
    constexpr std::chrono::microseconds linger(100);
    for (const auto until = Clock::now() + linger; Clock::now() < until; cpu_relax()) {
      if (look()) return true;
    }
  }
  while (!halting_.load()) {
    poked_.store(false);
    prepare_to_sleep();
    if (look()) return true;
    wakeup_.wait([&] { return pending_.load() || poked_.load() || halting_.load(); });
    if (look()) return true;
  }
  return false;
}

/// Takes the pending event, if any. Every armed trigger is looked at first, so that events which
/// have already happened merge into this activation rather than cause another.
bool Runner::look() {
  {
    const std::lock_guard lock(triggers_mutex_);
    for (Trigger* trigger : triggers_) {
      if (trigger->armed()) trigger->look();
    }
  }
  return pending_.load(std::memory_order_relaxed) && pending_.exchange(false);
}

void Runner::prepare_to_sleep() {
  const std::lock_guard lock(triggers_mutex_);
  for (Trigger* trigger : triggers_) {
    if (trigger->armed()) trigger->before_sleep(*this);
  }
}

void Trigger::connect(std::shared_ptr<Runner> runner) {
  Runner& connected = *runner;
  {
    const std::lock_guard lock(runner_mutex_);
    runner_ = std::move(runner);
  }
  arm();
  connected.add(*this);
}

void Trigger::disconnect() {
  std::unique_lock lock(runner_mutex_);
  const std::shared_ptr<Runner> runner = std::exchange(runner_, nullptr);
  lock.unlock();
  if (runner) runner->remove(*this);
}

void Trigger::poke() const {
  const std::lock_guard lock(runner_mutex_);
  if (runner_) runner_->poke();
}

void Trigger::fire() {
  if (!armed() || !armed_.exchange(false)) return;
  const std::lock_guard lock(runner_mutex_);
  if (runner_) runner_->activate();
}

}  // namespace softdpu::dpa
