// SPDX-License-Identifier: Apache-2.0
#include "doca/core/engine/task_batch.hpp"

namespace softdpu::core {

TaskBatch::TaskBatch(const Kind& kind, std::vector<Task*> tasks)
    : Object(kind, CodeAddress::none),
      context_(tasks.front()->context()),
      tasks_(std::move(tasks)) {}

Status TaskBatch::require_idle() const {
  return in_flight_ == 0 ? Status{}
                         : misuse(rules::task_is_not_submitted, "{} is submitted", name());
}

Status TaskBatch::submit(CodeAddress place) {
  SOFTDPU_TRY(require_idle());
  // Once the first is under way the batch must end in its callback, so later refusals go there.
  doca_error_t refusal = DOCA_SUCCESS;
  for (Task* task : tasks_) {
    task->submitting_from(place);
    if (refusal == DOCA_SUCCESS) {
      Status submitted = task->submit(DOCA_TASK_SUBMIT_FLAG_NONE, this);
      if (!submitted.ok() && in_flight_ == 0) return submitted;
      if (!submitted.ok()) refusal = task->report_flight(submitted);
    }
    if (refusal != DOCA_SUCCESS) task->submit_as_failed(refusal, *this);
    ++in_flight_;
  }
  status_ = DOCA_SUCCESS;
  context_.flush_tasks();
  return {};
}

Status TaskBatch::try_submit(CodeAddress place) {
  SOFTDPU_TRY(require_idle());
  for (Task* task : tasks_) SOFTDPU_TRY(task->require_valid());
  return submit(place);
}

Status TaskBatch::prepare_destroy() {
  SOFTDPU_TRY(require_idle());
  for (Task* task : tasks_) SOFTDPU_TRY(task->free());
  return {};
}

void TaskBatch::task_ended(Task& task) {
  if (status_ == DOCA_SUCCESS) status_ = task.status();
  if (--in_flight_ != 0) return;
  Context& context = context_;  // the callback may free this batch
  call_back();
  context.end_stop_if_drained();
}

}  // namespace softdpu::core
