// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <memory>

namespace softdpu::dpa {

/// A bounded pool of OS threads. Jobs start in the order in which they came, each once there is a
/// thread for every one of its ranks, since the ranks of a kernel may wait for one another. Threads
/// are reused, and end after idling for a while or with the pool.
class Workers {
 public:
  struct Job {
    uint32_t ranks;
    std::function<void(uint32_t rank)> run;
    /// Runs in its place if the system will not give it enough threads even when it is alone.
    std::function<void(std::exception_ptr cause)> refuse;
  };

  explicit Workers(uint32_t most_threads);
  /// Does not wait for jobs, so a job may own the pool.
  ~Workers();
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;

  /// Any thread; any locks held. Throws if the pool has no thread and can start none.
  void post(Job job);

 private:
  class Pool;
  std::shared_ptr<Pool> pool_;
};

}  // namespace softdpu::dpa
