// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>

#include "base/api/object.hpp"
#include "base/os/mutex.hpp"
#include "base/os/wait.hpp"

namespace softdpu::dpa {

class Runner;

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
  mutable Mutex runner_mutex_;  // held around no other lock
  std::shared_ptr<Runner> runner_ SOFTDPU_GUARDED_BY(runner_mutex_);
};

}  // namespace softdpu::dpa
