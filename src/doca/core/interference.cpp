#include "doca/core/interference.hpp"

#include <sys/timerfd.h>

#include <algorithm>

#include "base/check_settings.hpp"
#include "base/faults.hpp"
#include "base/report.hpp"
#include "base/settings.hpp"
#include "base/trace.hpp"
#include "doca/core/context.hpp"
#include "doca/core/progress_engine.hpp"

namespace softdpu::core {
namespace {

constexpr auto no_alarm = Clock::time_point::max();

uint64_t trace_id(const Task& task) { return static_cast<uint64_t>(task.handle()); }

}  // namespace

std::unique_ptr<Interference> Interference::if_wanted(Context& context) {
  const bool wanted =
      trace::enabled() || faults::aimed_at(FaultRule::Subject::task) || settings().chaos_seed;
  return wanted ? std::make_unique<Interference>(context) : nullptr;
}

Interference::Interference(Context& context)
    : context_(context),
      traced_(trace::enabled()),
      faulted_(faults::aimed_at(FaultRule::Subject::task)) {}

FaultEffect Interference::next_fault(const Task& task) {
  if (!faulted_) return {};
  const auto [entry, fresh] = unspent_.try_emplace(&task.pool_);
  if (fresh) entry->second = faults::strike(FaultRule::Subject::task, task.pool_.api_name());
  return entry->second;
}

Status Interference::launch(Task& task, uint32_t flags) {
  const bool holds = chaos_ && !(flags & DOCA_TASK_SUBMIT_FLAG_FLUSH);
  if (!holds) flush();

  Flight& flight = flights_[&task] = {++submitted_, next_fault(task), Clock::now(), flags};
  if (chaos_) flight.due += chaos_.lateness();
  if (holds) {
    const auto patience = check_settings().stall_after;
    if (held_.empty() && patience.count() != 0) stall_at_ = Clock::now() + patience;
    held_.push_back(&task);
  } else if (!flushed_.empty()) {
    flushed_.push_back(&task);
  } else if (Status started = start(task, flight); !started.ok()) {
    flights_.erase(&task);
    return started;
  }
  unspent_.erase(&task.pool_);
  if (traced_) {
    trace::begin("task", task.pool_.api_name(), trace_id(task),
                 trace::Details().add("task", task.name()).add("context", context_.name()));
  }
  return {};
}

Status Interference::start(Task& task, Flight& flight) {
  if (flight.fault.code == DOCA_SUCCESS) return task.launch(flight.flags);
  failing_.push_back(&task);
  fail_in_turn();
  return {};
}

void Interference::flush() {
  flushed_.insert(flushed_.end(), held_.begin(), held_.end());
  held_.clear();
  stall_at_ = no_alarm;
  launch_flushed();
}

void Interference::launch_flushed() {
  while (!flushed_.empty()) {
    Task& task = *flushed_.front();
    const Status started = start(task, flights_.at(&task));
    if (started.code() == DOCA_ERROR_AGAIN) return;
    flushed_.pop_front();
    if (!started.ok()) context_.fail(task, started);
  }
}

void Interference::drop_held() {
  for (std::deque<Task*>* tasks : {&flushed_, &held_}) {
    for (Task* task : std::exchange(*tasks, {})) context_.complete(*task, Context::flushed);
  }
  stall_at_ = no_alarm;
}

void Interference::poll() {
  launch_flushed();
  fail_in_turn();
  if (held_.empty() || Clock::now() < stall_at_) return;
  set_alarm(stall_at_ = no_alarm);
  report_at(held_.front()->origin(), context_.name().c_str(),
            misuse(rules::task_is_flushed, "{} and {} more were submitted, but never flushed",
                   held_.front()->name(), held_.size() - 1));
}

bool Interference::is_behind_another(const Task& task) const {
  const uint64_t serial = flights_.at(&task).serial;
  return std::ranges::any_of(flights_, [&](const auto& other) {
    return &other.first->pool_ == &task.pool_ && other.second.serial < serial &&
           !other.second.complete;
  });
}

void Interference::fail_in_turn() {
  const auto next = [this] {
    return std::ranges::find_if(failing_, [this](Task* task) { return !is_behind_another(*task); });
  };
  for (auto found = next(); found != failing_.end(); found = next()) {
    Task& task = **found;
    failing_.erase(found);
    context_.complete(task, flights_.at(&task).fault.code);
  }
}

bool Interference::withdraw(Task& task) {
  return std::erase(held_, &task) + std::erase(flushed_, &task) + std::erase(failing_, &task) !=
             0 ||
         task.withdraw();
}

void Interference::completed(Task& task) {
  Flight& flight = flights_.at(&task);
  flight.complete = true;
  flight.due = std::max(flight.due, Clock::now() + flight.fault.delay);
  fail_in_turn();
}

bool Interference::is_due(const Task& task) {
  if (Clock::now() < flights_.at(&task).due) return false;
  set_alarm(no_alarm);
  return true;
}

void Interference::ended(Task& task, const char* how) {
  const bool fatal = flights_.at(&task).fault.fatal && task.status() != DOCA_SUCCESS;
  flights_.erase(&task);
  if (fatal) context_.request_stop();
  if (!traced_) return;
  trace::end("task", task.pool_.api_name(), trace_id(task), trace::Details().add("status", how));
}

bool Interference::arm(const Task* next) {
  set_alarm(next ? flights_.at(next).due : stall_at_);
  return !flushed_.empty();
}

/// Also makes the descriptor unreadable until then.
void Interference::set_alarm(Clock::time_point when) {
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
