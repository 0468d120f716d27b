// SPDX-License-Identifier: Apache-2.0
#include "base/os/wait.hpp"
#include "base/os/cpus.hpp"

#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>

namespace softdpu {

bool spinning_helps() {
  static const bool many_cores = [] {
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) != 0) return true;
    CPU_OR(&cores, &cores, &cpus_for_our_threads());
    return CPU_COUNT(&cores) > 1;
  }();
  return many_cores;
}

void EmptyPolls::yield() {
  // A thread that has its core to itself waits out a peer's whole batch, so that a busy path never
  // yields. One whose last yield let another thread run is probably waiting for that thread. If
  // that thread soon gave the core back, the two take turns, and spinning only delays the other's
  // turn.
  constexpr uint32_t patience_alone = 1024, patience_in_turns = 2, polls_between_yields = 8;
  constexpr std::chrono::microseconds longest_vain_yield(2), longest_turn(100);
  const Clock::time_point before = Clock::now();
  sched_yield();
  const Clock::duration away = Clock::now() - before;
  patience = away < longest_vain_yield ? patience_alone
             : away < longest_turn     ? patience_in_turns
                                       : patience_in_company;
  empty = patience - std::min(patience, polls_between_yields);
}

void Backoff::pause() {
  constexpr uint32_t spins = 200, yields = spins + 50, longest_sleep_us = 1000;
  if (rounds_ < spins && !spinning_helps()) rounds_ = spins;
  if (rounds_ < spins) {
    cpu_relax();
  } else if (rounds_ < yields) {
    sched_yield();
  } else {
    const uint32_t sleep_us = std::min((rounds_ - yields + 1) * 20, longest_sleep_us);
    const timespec duration{0, sleep_us * 1000L};
    // Not a cancellation point, unlike the C library's: destructors wait here.
    syscall(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, &duration, nullptr);
    if (sleep_us == longest_sleep_us) return;
  }
  ++rounds_;
}

bool Wakeup::sleep(uint32_t seen, Clock::time_point deadline) {
  const timespec until = to_timespec(deadline);
  const bool forever = deadline == Clock::time_point::max();
  return syscall(SYS_futex, &epoch_, FUTEX_WAIT_BITSET_PRIVATE, seen, forever ? nullptr : &until,
                 nullptr, FUTEX_BITSET_MATCH_ANY) == 0 ||
         errno != ETIMEDOUT;
}

void Wakeup::wake_sleepers() {
  epoch_.fetch_add(1, std::memory_order_release);
  syscall(SYS_futex, &epoch_, FUTEX_WAKE_PRIVATE, INT_MAX, nullptr, nullptr, 0);
}

}  // namespace softdpu
