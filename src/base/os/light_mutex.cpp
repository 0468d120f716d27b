// SPDX-License-Identifier: Apache-2.0
#include "base/os/light_mutex.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/os/wait.hpp"

namespace softdpu {

void LightMutex::wait_and_lock() {
  const auto take = [this] {
    return held_.load(std::memory_order_relaxed) == 0 &&
           held_.exchange(1, std::memory_order_acquire) == 0;
  };
  for (int spins = spinning_helps() ? 100 : 0; spins > 0; --spins) {
    cpu_relax();
    if (take()) return;
  }
  constexpr timespec in_case_of_a_miss{0, 1'000'000};
  sleepers_.fetch_add(1);
  while (!take()) syscall(SYS_futex, &held_, FUTEX_WAIT_PRIVATE, 1, &in_case_of_a_miss, nullptr, 0);
  sleepers_.fetch_sub(1, std::memory_order_relaxed);
}

void LightMutex::wake_one(const void* word) {
  syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, 1, nullptr, nullptr, 0);
}

}  // namespace softdpu
