// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <pthread.h>

#include <string>
#include <system_error>
#include <thread>
#include <utility>

#include "base/os/cpus.hpp"
#include "base/os/signals.hpp"
#include "base/os/tsan.hpp"

namespace softdpu {

/// Marks the thread that holds it as ours.
class OwnThread {
 public:
  OwnThread();
  ~OwnThread();

 private:
  tsan::InLibrary in_library_;
};

/// All the process's threads but ours; 0 if that cannot be found out.
int count_programs_threads();

/// Starts one of our threads: named (15 characters at most), deaf to the program's signals, and
/// free of its CPU pin.
template <class Body>
std::thread start_thread(const char* name, Body&& body) try {
  const AsyncSignalsBlocked inherited;
  std::thread thread([cpus = cpus_for_our_threads(), body = std::forward<Body>(body)]() mutable {
    const OwnThread ours;
    sched_setaffinity(0, sizeof cpus, &cpus);
    std::decay_t<Body>(std::move(body))();  // what it holds ends while the thread is still marked
  });
  pthread_setname_np(thread.native_handle(), name);
  return thread;
} catch (const std::system_error& failure) {
  throw std::system_error(failure.code(), std::string("cannot start the thread ") + name);
}

}  // namespace softdpu
