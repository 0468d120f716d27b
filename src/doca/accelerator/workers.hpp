// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <thread>
#include <vector>

#include "base/os/fork.hpp"
#include "base/os/mutex.hpp"

namespace softdpu::accelerator {

/// The threads that do a process's large jobs, oldest first: one for each core, started at need.
class Workers {
 public:
  /// The threads end when the last engine lets go of them, which no worker may be the one to do.
  static std::shared_ptr<Workers> shared();

  Workers();
  ~Workers();

  /// Throws only if there is no thread and none can be started; `work` is then not run.
  void add(std::function<void()> work);

  /// Marks a worker that waits and uses no core, so that another takes its place.
  class Waiting {
   public:
    explicit Waiting(Workers& workers);
    ~Waiting();
    Waiting(const Waiting&) = delete;
    Waiting& operator=(const Waiting&) = delete;

   private:
    Workers& workers_;
  };

 private:
  void start_one_if_needed() SOFTDPU_REQUIRES(mutex_);
  void serve();

  const forks::Birth birth_;
  const size_t cores_;
  Mutex mutex_;  // nothing is locked under it
  std::condition_variable changed_;
  std::deque<std::function<void()>> queue_ SOFTDPU_GUARDED_BY(mutex_);
  std::vector<std::thread> threads_;  // added to under `mutex_`, until `ending_`
  size_t idle_ SOFTDPU_GUARDED_BY(mutex_) = 0;
  size_t waiting_ SOFTDPU_GUARDED_BY(mutex_) = 0;
  bool ending_ SOFTDPU_GUARDED_BY(mutex_) = false;
};

}  // namespace softdpu::accelerator
