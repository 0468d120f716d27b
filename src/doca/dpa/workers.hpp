#pragma once

#include <functional>
#include <memory>

namespace softdpu::dpa {

/// Runs each job at once on an OS thread of its own, since kernels may wait for one another.
/// Threads are reused, and end after idling for a while or with the pool.
class Workers {
 public:
  Workers();
  /// Does not wait for running jobs, so a job may own the pool.
  ~Workers();
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;

  /// Any thread; any locks held. Throws if no thread can be had.
  void post(std::function<void()> job);

 private:
  struct Shared;
  std::shared_ptr<Shared> shared_;
};

}  // namespace softdpu::dpa
