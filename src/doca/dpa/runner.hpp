// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <memory>
#include <thread>
#include <vector>

#include "base/os/light_mutex.hpp"
#include "base/os/mutex.hpp"
#include "doca/dpa/activation.hpp"
#include "doca/dpa/activity.hpp"
#include "doca/dpa/gate.hpp"
#include "doca/dpa/image.hpp"

namespace softdpu::dpa {

class Trigger;

/// The OS thread behind a DPA thread, and its one pending flag. What activates the thread holds
/// this, so either may go first.
///
/// Between activations the thread looks at its triggers itself: for a moment by polling, so that a
/// busy exchange needs no wake-up, and then each time it is poked.
class Runner : public std::enable_shared_from_this<Runner> {
 public:
  struct Plan {
    std::shared_ptr<Process> process;
    const Entry* entry = nullptr;
    uint64_t argument = 0;
    Activation::Identity identity{};
  };

  explicit Runner(const Object& thread)
      : handle_(thread.handle()), name_(thread.name()), activity_(name_, "stopped") {}

  // The host's. Each does nothing if it is so already.
  void run(Plan plan, uint32_t thread_id);
  /// Waits for the activation in progress, forgets a pending one, and arms the triggers afresh.
  void halt();

  /// An event: yields one activation, as soon as one is allowed. Any thread; any locks held.
  void activate();
  /// Has the thread look at its triggers again, if it sleeps. Any thread; any locks held.
  void poke();

  /// Hold no lock that the trigger takes. After remove(), the trigger is not being called.
  void add(Trigger& trigger);
  void remove(Trigger& trigger);

  /// A warning, if any completion context is connected.
  Status explain_attachments();

  /// For Trigger::before_sleep(): pokes this thread once `descriptor` is readable.
  void poke_when_readable(int descriptor) const;

 private:
  void serve();
  Activation::Ending activate_once();
  bool await_event();
  bool look();
  Clock::time_point prepare_to_sleep();
  Clock::time_point watch_for_stall(Trigger& trigger);

  const Handle handle_;
  const std::string name_;
  Gate gate_;
  Activity activity_;

  Mutex host_mutex_;  // for run() and halt()
  std::thread thread_;
  Plan plan_;  // written while there is no OS thread, which may then change its identity
  uint64_t activations_ = 0;  // these two are the OS thread's
  CodeAddress rescheduled_at_ = CodeAddress::none;

  LightMutex triggers_mutex_;
  std::vector<Trigger*> triggers_ SOFTDPU_GUARDED_BY(triggers_mutex_);

  // Anyone sets these and then notifies; only the OS thread clears the first two. They are seq_cst,
  // so an activation sees what was stored before its event.
  std::atomic<bool> pending_{false};
  std::atomic<bool> poked_{false};
  std::atomic<bool> halting_{false};
  Wakeup wakeup_;
};

}  // namespace softdpu::dpa
