// SPDX-License-Identifier: Apache-2.0
#include "base/os/thread.hpp"

#include <pthread.h>
#include <sys/stat.h>

#include <atomic>

namespace softdpu {
namespace {

std::atomic<int> own_threads{0};

[[gnu::constructor]] void forget_own_threads_at_fork() {
  pthread_atfork(nullptr, nullptr, [] { own_threads = 0; });
}

}  // namespace

OwnThread::OwnThread() { ++own_threads; }
OwnThread::~OwnThread() { --own_threads; }

int count_programs_threads() {
  struct stat tasks {};
  if (stat("/proc/self/task", &tasks) != 0) return 0;
  const int all = static_cast<int>(tasks.st_nlink) - 2;  // a link from each, with . and ..
  const bool has_tsans = tsan::is_loaded() && all > 1;   // it starts one along with the first other
  return all - own_threads - has_tsans;
}

}  // namespace softdpu
