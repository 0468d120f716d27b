// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>

/// Ways to wait that keep everything moving on one core: spin briefly, then yield or sleep.
namespace softdpu {

using Clock = std::chrono::steady_clock;

/// As a time of CLOCK_MONOTONIC.
inline timespec to_timespec(Clock::time_point time) {
  const int64_t since_boot = std::chrono::nanoseconds(time.time_since_epoch()).count();
  return {since_boot / 1'000'000'000, since_boot % 1'000'000'000};
}

inline constexpr size_t cache_line = 64;

inline void cpu_relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

inline void prefetch_for_writing(const void* line) {
#if defined(__x86_64__)
  asm volatile("prefetchw (%0)" : : "r"(line));  // the builtin only reads, without -mprfchw
#else
  __builtin_prefetch(line, 1);
#endif
}

/// Orders earlier stores before later loads: each side of a "publish, then check the other's flag"
/// handshake needs one.
inline void full_fence() {
  __sync_synchronize();  // gcc refuses atomic_thread_fence under TSan
}

/// False when the process may use one core only, where spinning delays whatever it waits for.
bool spinning_helps();

/// One thread's run of polls that found nothing.
struct EmptyPolls {
  static constexpr uint32_t patience_in_company = 48;

  void yield();

  uint32_t empty = 0, patience = patience_in_company;
};

/// A poll that the program repeats says how it went; a run of empty ones yields the core.
inline void record_poll(bool found_work) {
  thread_local EmptyPolls polls;
  if (found_work) {
    polls.empty = 0;
  } else if (++polls.empty >= polls.patience) [[unlikely]] {
    polls.yield();
  }
}

/// Paces a loop that nothing will wake: spins, then yields, then sleeps for up to 1 ms at a time.
class Backoff {
 public:
  void pause();

 private:
  uint32_t rounds_ = 0;
};

/// Lets threads sleep until a condition holds, at the cost of one fence when nobody sleeps.
/// A waiter counts itself in, then checks; a notifier changes the state, fences, reads the count.
class Wakeup {
 public:
  /// Returns `ready()`: false only once `deadline` has passed.
  template <class Ready>
  bool wait(Ready ready, Clock::time_point deadline = Clock::time_point::max()) {
    for (int spins = spinning_helps() ? brief_spin : 0; spins > 0; --spins) {
      if (ready()) return true;
      cpu_relax();
    }
    for (;;) {
      const Sleeper counted(sleepers_);
      const uint32_t seen = epoch_.load(std::memory_order_acquire);
      if (ready()) return true;
      if (!sleep(seen, deadline)) return ready();
    }
  }

  /// Call after changing what `ready` reads.
  void notify_all() {
    full_fence();
    if (sleepers_.load(std::memory_order_relaxed) != 0) wake_sleepers();
  }

 private:
  static constexpr int brief_spin = 500;

  struct Sleeper {
    explicit Sleeper(std::atomic<uint32_t>& sleepers) : count(sleepers) {
      count.fetch_add(1, std::memory_order_relaxed);
      full_fence();
    }
    ~Sleeper() { count.fetch_sub(1, std::memory_order_relaxed); }
    std::atomic<uint32_t>& count;
  };

  bool sleep(uint32_t seen, Clock::time_point deadline);
  void wake_sleepers();

  std::atomic<uint32_t> epoch_{0};
  std::atomic<uint32_t> sleepers_{0};
};

}  // namespace softdpu
