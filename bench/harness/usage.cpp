// SPDX-License-Identifier: Apache-2.0
#include "harness/usage.hpp"

#include <unistd.h>

#include <ctime>
#include <fstream>

namespace softdpu::bench {
namespace {

Seconds cpu_time_of_all_threads() {
  timespec time{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace

uint64_t resident_bytes() {
  uint64_t mapped_pages = 0, resident_pages = 0;
  if (!(std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages)) {
    fail("cannot read /proc/self/statm");
  }
  return resident_pages * sysconf(_SC_PAGESIZE);
}

void measure_idleness(Run& run, const std::function<void(Seconds)>& sleep) {
  sleep(run.settings.duration / 5);
  const auto start = Clock::now();
  const Seconds used_before = cpu_time_of_all_threads();
  sleep(run.settings.duration);
  run.figures().cpu_share = (cpu_time_of_all_threads() - used_before) / (Clock::now() - start);
  run.figures().resident_bytes = resident_bytes();
}

}  // namespace softdpu::bench
