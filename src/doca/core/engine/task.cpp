// SPDX-License-Identifier: Apache-2.0
#include "doca/core/engine/task.hpp"

#include "base/check/report.hpp"
#include "base/os/tsan.hpp"
#include "doca/core/engine/context.hpp"
#include "doca/core/engine/task_hooks.hpp"

#include <algorithm>

namespace softdpu::core {

Task::Task(const Kind& kind, TaskPoolBase& pool)
    : Object(kind, CodeAddress::none), context_(pool.context_), pool_(pool) {}

Status Task::wrong_stage() const {
  if (stage_ == Stage::pooled || stage_ == Stage::cancelled) {
    return misuse(rules::task_is_allocated, "{} has been freed", name());
  }
  return noting_submission(misuse(rules::task_is_not_submitted, "{} is submitted", name()));
}

Status Task::noting_submission(const Status& found) const {
  if (submitted_at_ == CodeAddress::none) return found;
  return found.noting(name() + " was submitted", submitted_at_);
}

doca_error_t Task::report_flight(const Status& found) const {
  if (!found.breach()) return found.code();
  if (submitted_at_ == CodeAddress::none) return report(name().c_str(), found);
  return report_at(submitted_at_, name().c_str(), found);
}

Status Task::submit(uint32_t flags, TaskObserver* observer) {
  constexpr uint32_t known = DOCA_TASK_SUBMIT_FLAG_FLUSH | DOCA_TASK_SUBMIT_FLAG_OPTIMIZE_REPORTS;
  if (flags & ~known) return misuse(rules::task_flags_are_known, "the flags are {:#x}", flags);
  SOFTDPU_TRY(require_unsubmitted());
  Context& context = context_;
  SOFTDPU_TRY(context.require_running());

  enter_queue(observer);
  tsan::release(&tsan::device_work);

  // Also undoes the submission if post() throws.
  struct Attempt {
    ~Attempt() {
      if (!task) return;
      task->stage_ = Stage::allocated;
      task->queue_->unpush();
    }
    Task* task;
  } attempt{this};
  TaskHooks* hooks = context.hooks_.get();
  if (hooks) [[unlikely]] {
    SOFTDPU_TRY(hooks->post(*this, flags));
  } else {
    SOFTDPU_TRY(start(flags));
  }
  attempt.task = nullptr;
  context.record_submission(flags & DOCA_TASK_SUBMIT_FLAG_FLUSH);
  return {};
}

void Task::enter_queue(TaskObserver* observer) {
  context_.queue_.push(*this);
  stage_ = Stage::in_flight;
  observer_ = observer;
}

Status Task::start(uint32_t flags) {
  input.unwatch();
  output.unwatch();
  SOFTDPU_TRY(post(flags));
  if (pool_.snapshot_checks_.take()) [[unlikely]]
    buffer_check_.take_snapshots(*this);
  return {};
}

void Task::submit_as_failed(doca_error_t code, TaskObserver& observer) {
  enter_queue(&observer);
  started_ = false;
  context_.complete(*this, code);
}

void Task::end_flight() {
  if (!started_) [[unlikely]] {
    started_ = true;
    status_ = take_failure();
    return;
  }
  conclude();
  status_ = outcome_.ok() ? DOCA_SUCCESS : take_failure();
  buffer_check_.end(*this);
}

doca_error_t Task::take_failure() {
  const Status why = take_outcome();
  if (why.breach()) buffer_check_.drop_snapshots();  // the task's own finding says enough
  return report_flight(why);
}

Status Task::require_valid() {
  SOFTDPU_TRY(require_unsubmitted());
  SOFTDPU_TRY(context_.require_running());
  Status verdict = validate();
  if (verdict.ok() || verdict.code() == DOCA_ERROR_INVALID_VALUE) return verdict;
  const Status::Breach* breach = verdict.breach();
  return misuse(rules::task_is_valid, "{} would fail: {}", name(),
                breach ? breach->found.c_str() : error_description(verdict.code()));
}

Status Task::free() {
  if (stage_ == Stage::allocated) [[likely]] {
    pool_.give_back(*this);
  } else if (in_flight() && !observer_) {
    context_.cancel(*this);
  } else {
    return wrong_stage();
  }
  if (context_.state() == DOCA_CTX_STATE_STOPPING) context_.rearm();
  return {};
}

TaskPoolBase::TaskPoolBase(Context& context, uint32_t most, const Rule& when_idle)
    : context_(context), when_idle_(when_idle), most_(most) {
  context.pools_.push_back(this);
}

TaskPoolBase::~TaskPoolBase() { std::erase(context_.pools_, this); }

Status TaskPoolBase::resize(uint32_t count) {
  SOFTDPU_TRY(context_.require_idle(when_idle_));
  if (count > most_) {
    return misuse(rules::task_count_fits, "{} tasks were asked for; {} allows {}", count,
                  context_.name(), most_);
  }
  capacity_ = count;
  return {};
}

Status TaskPoolBase::expand(uint64_t more) {
  SOFTDPU_TRY(context_.require_running());
  if (!configured()) return refusal(Task::kind);
  if (more > most_ - capacity_) {
    return misuse(rules::task_count_fits, "{} more tasks were asked for; {} has {}, and allows {}",
                  more, context_.name(), capacity_, most_)
        .with_code(DOCA_ERROR_TOO_BIG);
  }
  capacity_ += static_cast<uint32_t>(more);
  return {};
}

Task* TaskPoolBase::take(doca_data user_data) {
  if (taken_ == capacity_ || !context_.running() || context_.on_dpa()) return nullptr;
  Task* task = spare_.pop_back();
  if (!task) [[unlikely]]
    made_.push_back(task = &make());
  task->submitted_at_ = CodeAddress::none;
  task->stage_ = Task::Stage::allocated;
  task->status_ = DOCA_SUCCESS;
  task->user_data = user_data;
  ++taken_;
  ++context_.allocated_;
  return task;
}

Status TaskPoolBase::refusal(const Kind& kind) const {
  SOFTDPU_TRY(context_.require_running());
  if (context_.on_dpa()) {
    return misuse(rules::task_runs_on_cpu, "the data path of {} is on the DPA", context_.name());
  }
  if (!configured()) {
    return misuse(rules::task_type_is_configured, "{} is configured for 0 tasks of the type \"{}\"",
                  context_.name(), kind.name);
  }
  const auto will_end = [](const Task* task) { return task->in_flight() || task->cancelled(); };
  if (std::ranges::none_of(made_, will_end)) {
    report("allocating a task",
           misuse(rules::task_pool_suffices,
                  "all {} tasks of the type \"{}\" in {} are allocated, and none is in flight",
                  capacity_, kind.name, context_.name()));
  }
  return DOCA_ERROR_NO_MEMORY;
}

void TaskPoolBase::end_stop_if_drained() { context_.end_stop_if_drained(); }

void TaskPoolBase::give_back(Task& task) {
  task.stage_ = Task::Stage::pooled;
  spare_.push_back(task);
  --taken_;
  --context_.allocated_;
}

}  // namespace softdpu::core
