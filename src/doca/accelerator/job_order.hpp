// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <deque>

#include "base/inject/chaos.hpp"
#include "doca/accelerator/engine.hpp"

namespace softdpu::accelerator {

/// An engine's jobs that are with the workers. They run side by side, and finish in order. A worker
/// shares it, since the engine may be destroyed as soon as its last job has finished.
class JobOrder : public std::enable_shared_from_this<JobOrder> {
 public:
  explicit JobOrder(Workers& workers) : workers_(workers) {}

  // For the engine's thread.
  void add(Job& job);
  bool is_empty();
  /// The program is polling, or about to sleep. Under --chaos a job otherwise waits far longer.
  void expect_completions();

 private:
  void run(Job& job, uint64_t number, std::optional<Clock::time_point> due);

  Workers& workers_;
  Chaos chaos_{Chaos::Purpose::copies};
  uint64_t added_ = 0;
  std::atomic<uint64_t> expected_{0};  // the engine's thread stores `added_`, and then notifies
  Wakeup expectation_;

  Mutex mutex_;  // before the lock of the workers, and that of the task queue
  std::deque<Job*> unfinished_ SOFTDPU_GUARDED_BY(mutex_);
};

}  // namespace softdpu::accelerator
