// SPDX-License-Identifier: Apache-2.0
#include "doca/core/engine/task_hooks.hpp"

#include <sys/timerfd.h>

#include <algorithm>

#include "base/api/settings.hpp"
#include "base/check/check_settings.hpp"
#include "base/check/report.hpp"
#include "base/inject/faults.hpp"
#include "base/trace/trace.hpp"
#include "doca/core/engine/context.hpp"
#include "doca/core/engine/progress_engine.hpp"

namespace softdpu::core {
namespace {

constexpr auto no_alarm = Clock::time_point::max();

uint64_t trace_id(const Task& task) { return static_cast<uint64_t>(task.handle()); }

}  // namespace

std::unique_ptr<TaskHooks> TaskHooks::if_wanted(Context& context) {
  const bool wanted =
      trace::enabled() || faults::has_rule_for(FaultRule::Subject::task) || settings().chaos_seed;
  return wanted ? std::make_unique<TaskHooks>(context) : nullptr;
}

TaskHooks::TaskHooks(Context& context)
    : context_(context),
      traced_(trace::enabled()),
      faulted_(faults::has_rule_for(FaultRule::Subject::task)) {}

FaultEffect TaskHooks::next_fault(const Task& task) {
  if (!faulted_) return {};
  std::optional<FaultEffect>& fault = lines_[&task.pool_].unspent;
  if (!fault) fault = faults::inject(FaultRule::Subject::task, task.pool_.api_name());
  return *fault;
}

[[gnu::noinline]] Status TaskHooks::post(Task& task, uint32_t flags) {
  const bool flushes = flags & DOCA_TASK_SUBMIT_FLAG_FLUSH;
  if (flushes) flush();

  Flight& flight = flights_[&task] = {++submitted_, next_fault(task), Clock::now(), flags};
  if (chaos_) flight.due += chaos_.lateness();
  if (task.works_when_posted()) flight.due += std::exchange(flight.fault.delay, {});
  if (faulted_) lines_[&task.pool_].incomplete[flight.serial] = &task;
  const bool is_held = chaos_ && !flushes;
  if (is_held && !task.may_give_again()) {
    task.started_ = false;
  } else if (Status started = start(task, flight); !started.ok()) {
    leave_line(task, flight.serial);
    flights_.erase(&task);
    return started;
  }
  if (is_held && !flight.doomed) {
    if (held_.empty()) stall_at_ = check_settings().stall_deadline();
    held_.push_back(&task);
  }
  if (faulted_) lines_[&task.pool_].unspent.reset();
  if (traced_) {
    trace::begin("task", task.pool_.api_name(), trace_id(task),
                 trace::Details().add("task", task.name()).add("context", context_.name()));
  }
  return {};
}

Status TaskHooks::start(Task& task, Flight& flight) {
  task.started_ = flight.fault.code == DOCA_SUCCESS;
  if (task.started_) return task.start(flight.flags);
  flight.doomed = true;
  fail_in_turn(lines_[&task.pool_]);
  return {};
}

void TaskHooks::flush() {
  stall_at_ = no_alarm;
  for (; !held_.empty(); held_.pop_front()) {
    Task& task = *held_.front();
    if (task.started_) {
      task.release_held();
      continue;
    }
    const Status started = start(task, flights_.at(&task));
    context_.unflushed_ = true;
    if (started.ok()) continue;
    task.started_ = false;
    context_.complete(task, started);
  }
}

void TaskHooks::drop_held() {
  stall_at_ = no_alarm;
  for (Task* task : std::exchange(held_, {}))
    task->started_ ? task->release_held() : context_.complete(*task, Context::flushed);
}

[[gnu::noinline]] void TaskHooks::look_for_stall() {
  if (Clock::now() < stall_at_) return;
  set_alarm(stall_at_ = no_alarm);
  if (held_.empty()) return;
  report_at(held_.front()->origin(), context_.name().c_str(),
            misuse(rules::task_is_flushed, "{} and {} more were submitted, but never flushed",
                   held_.front()->name(), held_.size() - 1));
}

/// Gives the task that this has made fail, if any.
Task* TaskHooks::leave_line(const Task& task, uint64_t serial) {
  if (!faulted_) return nullptr;
  Line& line = lines_[&task.pool_];
  line.incomplete.erase(serial);
  return fail_in_turn(line);
}

Task* TaskHooks::fail_in_turn(Line& line) {
  if (line.incomplete.empty()) return nullptr;
  Task& oldest = *line.incomplete.begin()->second;
  const Flight& flight = flights_.at(&oldest);
  if (!flight.doomed || oldest.is_finished()) return nullptr;
  context_.complete(oldest, flight.fault.code);
  return &oldest;
}

bool TaskHooks::try_cancel(Task& task) { return !task.started_ || task.try_cancel(); }

uint64_t TaskHooks::record_finished() {
  TaskQueue& queue = context_.queue_;
  for (recorded_ = std::max(recorded_, queue.delivered()); recorded_ != queue.finished();) {
    const Task* task = queue.at(recorded_++);
    const auto found = flights_.find(task);
    if (found == flights_.end()) continue;  // it was cancelled
    Flight& flight = found->second;
    flight.due = std::max(flight.due, Clock::now() + flight.fault.delay);
    // Tasks that were submitted after the failing one may have finished already.
    if (Task* failed = leave_line(*task, flight.serial)) queue.move_up(*failed, recorded_);
  }
  return recorded_;
}

bool TaskHooks::is_due(const Task& task) {
  const auto found = flights_.find(&task);
  if (found != flights_.end() && Clock::now() < found->second.due) return false;
  set_alarm(no_alarm);
  return true;
}

[[gnu::noinline]] void TaskHooks::ended(Task& task, const char* how) {
  const auto entry = flights_.extract(&task);
  if (!entry) return;  // a batch's task that was never posted
  const Flight& flight = entry.mapped();
  std::erase(held_, &task);
  leave_line(task, flight.serial);
  if (flight.doomed && flight.fault.fatal) context_.request_stop();
  if (!traced_) return;
  trace::end("task", task.pool_.api_name(), trace_id(task), trace::Details().add("status", how));
}

void TaskHooks::arm(const Task* next) { set_alarm(next ? flights_.at(next).due : stall_at_); }

/// Also makes the descriptor unreadable until then.
void TaskHooks::set_alarm(Clock::time_point when) {
  if (!alarm_ && when == no_alarm) return;
  if (!alarm_) {
    alarm_ =
        Fd::open("create a timer", [] { return timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC); });
    context_.engine()->watch(alarm_.get());
  }
  const itimerspec setting{.it_value = when == no_alarm ? timespec{} : to_timespec(when)};
  timerfd_settime(alarm_.get(), TFD_TIMER_ABSTIME, &setting, nullptr);
}

}  // namespace softdpu::core
