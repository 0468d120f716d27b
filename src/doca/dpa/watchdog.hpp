// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <ctime>
#include <memory>
#include <optional>

#include "base/check/symbols/stack.hpp"
#include "base/os/mutex.hpp"
#include "base/os/wait.hpp"

namespace softdpu::dpa {

class Activation;

/// Starts the watchdog's thread, unless this process has it. Throws if it cannot.
void start_watchdog();

/// Finds the activations on one OS thread that overrun the card's run time.
///
/// An activation only stores its number. A timer on the thread's CPU time has the watchdog look at
/// that now and then, so a thread that sleeps, or is stopped in a debugger, costs and counts
/// nothing. The watchdog marks one that has overrun, which then reports itself at its next device
/// call. If it makes none before the next look, the watchdog interrupts it and reports for it.
class RunTimeWatch {
 public:
  static std::shared_ptr<RunTimeWatch> watch_this_thread();
  void stop_watching();

  // The thread's own.
  void begin(const Activation& activation) {
    activation_.store(&activation, std::memory_order_relaxed);
    running_.store(++begun_, std::memory_order_release);
  }
  void end() {
    running_.store(0, std::memory_order_relaxed);
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (is_marked()) [[unlikely]]
      report_if_overrun();
  }
  bool is_marked() const { return marked_.load(std::memory_order_acquire) != 0; }
  [[gnu::cold, gnu::noinline]] void report_if_overrun();
  /// From a signal handler.
  void give_stack(const Stack& stack);

  /// The watchdog's.
  void look();

 private:
  Stack take_stack();

  const pthread_t thread_ = pthread_self();
  clockid_t clock_{};
  std::optional<timer_t> timer_;

  // The thread writes these; the release of `running_` publishes the activation.
  uint64_t begun_ = 0;
  std::atomic<const Activation*> activation_{nullptr};
  std::atomic<uint64_t> running_{0};

  // The number of the activation that has overrun, until that is reported. Written under the mutex,
  // which so holds back a marked activation from ending while the watchdog reads it. end() needs no
  // fence: the watchdog trusts a mark only once the thread has run for milliseconds since.
  Mutex mutex_;
  std::atomic<uint64_t> marked_{0};

  // The watchdog's own.
  uint64_t seen_ = 0;
  std::chrono::nanoseconds seen_at_{};
  std::optional<std::chrono::nanoseconds> marked_at_;

  // The handler writes the stack only while it is wanted, and then releases the flag.
  Stack stack_;
  std::atomic<bool> stack_wanted_{false};
};

}  // namespace softdpu::dpa
