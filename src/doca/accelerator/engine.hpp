// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/api/settings.hpp"
#include "doca/accelerator/accelerator.hpp"
#include "doca/accelerator/profile_limits.hpp"
#include "doca/accelerator/workers.hpp"

namespace softdpu::accelerator {

class JobOrder;

/// A task that computes its destination from its source. A type of job supplies its checks and
/// transform(); lists, imports, threads and the order of completions are dealt with here.
class Job : public Task {
 protected:
  using Task::Task;

  /// Checks the settings and the sizes of `input` and `output`, which are mapped.
  virtual Status check() const { return {}; }
  /// After check(), on the engine's thread: takes what transform() needs.
  virtual void prepare() {}
  /// After check(): how many bytes it appends. Without an answer, transform() gets all the room.
  virtual std::optional<uint64_t> result_size() const { return std::nullopt; }
  /// After prepare(): how many bytes it may go through, or the like, which decides where it runs.
  virtual uint64_t work() const { return input.length(); }
  /// How much memory transform() needs in scratch().
  virtual size_t scratch_size() const { return 0; }
  std::byte* scratch() const { return scratch_; }
  /// Gives how many bytes it wrote, or a bare `full`. On any thread. It is left by a jump if the
  /// program has unmapped the memory, so it must own nothing and hold no lock.
  virtual Result<uint64_t> transform(ConstBytes from, Bytes to) = 0;
  /// Once for each prepare(), on the engine's thread, before the callback.
  virtual void finish(bool /*succeeded*/) {}

  static constexpr doca_error_t full = DOCA_ERROR_FULL;

 private:
  friend class JobOrder;

  Status post(uint32_t flags) final;
  Status validate() final;
  void conclude() final;

  /// Sets `room_` and `fills_room_`.
  Status check_all();
  void warn_of_buffers();
  bool suits_submit() const;
  /// `workers` is null on the engine's thread.
  void run(Workers* workers);
  Status try_to_run(Workers* workers);

  // Of this flight. The engine's thread sets them, then whoever runs the job.
  bool prepared_ = false, overlaps_ = false, fills_room_ = false;
  std::byte* scratch_ = nullptr;
  bool halts_ = false;  // if it fails: the fault is in the memory, and not in the data
  uint64_t room_ = 0, written_ = 0;
  bool has_run_ = false;  // under the JobOrder's lock
};

/// A context whose tasks are jobs. A small one is done as it is submitted, and others by the
/// process's workers. They complete in the order of their submission.
class Engine : public Context {
 public:
  Status prepare_destroy() const;
  uint32_t most_tasks() const { return most_tasks_; }

 protected:
  Engine(const Kind& kind, const core::Device& device, uint64_t most_bytes);

  const uint32_t most_tasks_ = limits::max_tasks.value();

 private:
  friend class Job;

  JobOrder& order();
  void poll() override;
  bool arm() override;
  void on_idle() override;

  std::shared_ptr<Workers> workers_;  // these two from the first job that needs a worker
  std::shared_ptr<JobOrder> order_;
  const bool runs_late_ = settings().chaos_seed.has_value();
};

}  // namespace softdpu::accelerator
