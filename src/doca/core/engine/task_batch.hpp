// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <span>
#include <vector>

#include "doca/core/engine/context.hpp"

namespace softdpu::core {

/// A doca_task_batch: tasks of one context that take consecutive slots of its queue, are flushed
/// together and end in one callback. A library derives from this, and lets the program fill the
/// tasks in through arrays of its own.
class TaskBatch : public Object, private TaskObserver {
 public:
  static constexpr Kind kind{"task batch"};

  Context& context() const { return context_; }
  uint16_t size() const { return static_cast<uint16_t>(tasks_.size()); }
  /// That of the first task to fail in the last run.
  doca_error_t status() const { return status_; }

  /// After a failure, none of the tasks has been submitted.
  Status submit(CodeAddress place);
  Status try_submit(CodeAddress place);
  /// For api::destroy(). Frees the tasks, unless they are in flight.
  Status prepare_destroy();

  doca_data user_data{};

 protected:
  /// Takes 1 to 65,535 allocated tasks of one context.
  TaskBatch(const Kind& kind, std::vector<Task*> tasks);

  std::span<Task* const> tasks() const { return tasks_; }
  /// Calls the program, which may free the batch. Each task has its own status.
  virtual void call_back() = 0;

 private:
  Status require_idle() const;
  void task_ended(Task& task) override;

  Context& context_;
  const std::vector<Task*> tasks_;
  size_t in_flight_ = 0;
  doca_error_t status_ = DOCA_SUCCESS;
};

}  // namespace softdpu::core
