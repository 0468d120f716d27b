// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <condition_variable>
#include <string>

#include "base/os/mutex.hpp"
#include "base/os/per_process.hpp"
#include "base/trace/trace_file.hpp"

namespace softdpu::trace {

/// Gathers this process's events. A thread of its own adds them to the file soon afterwards, so a
/// process that is killed loses only its last moments.
class Writer {
 public:
  /// Opens the file at the first call, and again in a forked child.
  static Writer& get();

  explicit Writer(const std::string& path);

  /// `members` is an event's JSON, without the braces, the process and the thread.
  void add(std::string_view members);

 private:
  friend class PerProcess<Writer>;

  [[gnu::destructor]] static void flush_at_exit();

  [[noreturn]] void serve();
  bool try_flush();
  void await_flush() const;
  void add_locked(int thread, std::string_view members) SOFTDPU_REQUIRES(mutex_);

  const int process_;

  Mutex file_mutex_;  // taken before `mutex_`
  TraceFile file_ SOFTDPU_GUARDED_BY(file_mutex_);
  std::string unwritten_ SOFTDPU_GUARDED_BY(file_mutex_);
  bool failed_ SOFTDPU_GUARDED_BY(file_mutex_) = false;

  Mutex mutex_;
  std::condition_variable has_events_;
  std::string events_ SOFTDPU_GUARDED_BY(mutex_);
  uint64_t dropped_ SOFTDPU_GUARDED_BY(mutex_) = 0;
  // Counts of events. Raised under the mutexes, and read by an exit() that can take no lock.
  std::atomic<uint64_t> added_{0}, flushed_{0};
};

}  // namespace softdpu::trace
