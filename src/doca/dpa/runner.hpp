#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "doca/dpa/activation.hpp"
#include "doca/dpa/crew.hpp"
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

  explicit Runner(const Object& thread) : handle_(thread.handle()), name_(thread.name()) {}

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
  Crew crew_;

  std::mutex host_mutex_;  // for run() and halt()
  std::thread thread_;
  Plan plan_;  // written while there is no OS thread, which may then change its identity
  uint64_t activations_ = 0;  // these two are the OS thread's
  CodeAddress rescheduled_at_ = CodeAddress::none;

  std::mutex triggers_mutex_;
  std::vector<Trigger*> triggers_;

  // Anyone sets these and then notifies; only the OS thread clears the first two. They are seq_cst,
  // so an activation sees what was stored before its event.
  std::atomic<bool> pending_{false};
  std::atomic<bool> poked_{false};
  std::atomic<bool> halting_{false};
  Wakeup wakeup_;
};

/// The rule by which a queue activates its thread. It starts armed; an unread entry in an armed
/// queue fires it, which activates the thread once and disarms it. A queue derives from this, calls
/// fire() whenever it gains an entry or is armed with one unread, and disconnects before it dies.
class Trigger {
 public:
  /// `owner` is what the program knows the queue as.
  explicit Trigger(const Object& owner) : name_(owner.name()), origin_(owner.origin()) {}
  virtual ~Trigger() = default;

  /// The host's, holding no lock that look() takes. Connecting also arms.
  void connect(std::shared_ptr<Runner> runner);
  void disconnect();

  bool armed() const { return armed_.load(); }

  /// Says that look() or before_sleep() has something new to do. Any thread; any locks held.
  void poke() const;

  /// Called by the idle thread while armed: take in what has arrived, firing if there is any.
  virtual void look() = 0;
  /// Called by the idle thread before its last look: see to it that the next arrival fires or
  /// pokes.
  virtual void before_sleep(const Runner&) = 0;
  /// Called by the idle thread while disarmed: the position of the oldest unread entry, if any.
  virtual std::optional<uint64_t> oldest_unread() = 0;

 protected:
  void arm() { armed_.store(true); }
  /// Does nothing unless armed. Any thread; any locks held.
  void fire();

 private:
  friend class Runner;

  /// An entry that was unread, and the queue disarmed, when the thread slept after an activation.
  struct Neglected {
    uint64_t position, activation;
    Clock::time_point stalls_at;
  };

  const std::string name_;
  const CodeAddress origin_;
  std::optional<Neglected> neglected_;  // these two are guarded by the runner's `triggers_mutex_`
  bool has_stalled_ = false;

  std::atomic<bool> armed_{false};
  mutable std::mutex runner_mutex_;  // held around no other lock
  std::shared_ptr<Runner> runner_;
};

}  // namespace softdpu::dpa
