// SPDX-License-Identifier: Apache-2.0
#include "doca/core/engine/context.hpp"

#include "base/check/check_settings.hpp"
#include "base/check/object_list.hpp"
#include "base/check/report.hpp"
#include "base/os/light_mutex.hpp"
#include "base/os/tsan.hpp"
#include "doca/core/engine/progress_engine.hpp"
#include "doca/core/engine/task_hooks.hpp"
#include "fabric/progress/stall_watch.hpp"

namespace softdpu::core {
namespace {

constexpr std::array state_names{"idle", "starting", "running", "stopping"};

}  // namespace

/// While one exists the context cannot become idle or be destroyed, so its caller may go on.
class Context::InCallback {
 public:
  explicit InCallback(Context& context) : depth_(++context.callback_depth_) {
    LightMutex::assert_none_held();
    tsan::acquire(&tsan::device_work);
  }
  ~InCallback() { --depth_; }

 private:
  uint32_t& depth_;
  const tsan::InProgram programs_;
};

Context::Context(const Kind& kind) : Object(kind), hooks_(TaskHooks::if_wanted(*this)) {}

Context::~Context() {
  if (engine_) engine_->disconnect(*this);
}

Status Context::wrong_state(const Rule& rule) const {
  const doca_ctx_states now = state();
  if (now == DOCA_CTX_STATE_STARTING)
    return misuse(rule, "{} is starting, and goes on only in doca_pe_progress()", name());
  if (now != DOCA_CTX_STATE_STOPPING) return misuse(rule, "{} is {}", name(), state_names[now]);
  if (allocated_ == 0 && callback_depth_ == 0)
    return misuse(rule, "{} is stopping, and needs only doca_pe_progress() to become idle", name());
  return misuse(rule, "{} is stopping, with {} tasks in flight and {} in all to be freed{}", name(),
                tasks_in_flight(), allocated_,
                queue_.has_finished() ? "; callbacks are waiting for doca_pe_progress()" : "");
}

Status Context::noting_tasks(const Status& found) const {
  ObjectList tasks;
  for (const TaskPoolBase* pool : pools_) {
    for (const Task* task : pool->made_) {
      if (task->stage_ == Task::Stage::pooled) continue;
      tasks.add(*task, task->stage_ == Task::Stage::allocated ? "not freed" : "in flight");
    }
  }
  return tasks.explain(found);
}

/// One gap between polls counts for a quarter of the delay at most: it may have been a breakpoint.
void Context::wait_for_stop() {
  const Clock::duration delay = check_settings().stall_after;
  if (stop_wait_.tasks != allocated_) stop_wait_ = {allocated_, Clock::now()};
  if (allocated_ == 0 || stop_wait_.length >= delay) return;
  const Clock::time_point now = Clock::now();
  stop_wait_.length += std::min(now - std::exchange(stop_wait_.last_poll, now), delay / 4);
  if (stop_wait_.length >= delay)
    report("doca_pe_progress", noting_tasks(wrong_state(rules::ctx_stop_ends)));
}

/// One gap between questions counts for a quarter of the delay at most, as above.
doca_ctx_states Context::state_for_program() const {
  const doca_ctx_states now = state();
  if (now == DOCA_CTX_STATE_IDLE || now == DOCA_CTX_STATE_RUNNING || !notifier_ ||
      notifier_->armed())
    return now;
  const int64_t delay = check_settings().stall_after.count();
  const int64_t time = std::chrono::nanoseconds(Clock::now().time_since_epoch()).count();
  const int64_t gap =
      std::min(time - last_asked_.exchange(time, std::memory_order_relaxed), delay / 4);
  const int64_t before = unprogressed_.fetch_add(gap, std::memory_order_relaxed);
  if (before <= delay && before + gap > delay) {
    report("doca_ctx_get_state",
           misuse(rules::ctx_is_progressed, "{} has been {} for {}, with no progress call", name(),
                  state_names[now], fabric::StallWatch::delay_text()));
  }
  return now;
}

Status Context::prepare_destroy(const Rule& when_idle) const {
  if (!idle()) return noting_tasks(wrong_state(when_idle));
  if (callback_depth_ == 0) return {};
  return misuse(when_idle, "a callback of {} has yet to return", name());
}

Status Context::set_datapath_on_dpa(DpaLink& dpa) {
  SOFTDPU_TRY(require_idle());
  if (!can_run_on_dpa()) return misuse(rules::ctx_can_use_dpa, "{} runs on the CPU only", name());
  dpa_ = DpaLink::Use(dpa);
  return {};
}

Status Context::set_completion_vector(uint32_t vector) const {
  SOFTDPU_TRY(require_idle());
  if (vector < completion_vectors) return {};
  return misuse(rules::ctx_vector_exists, "vector {} was asked for; the device has {}", vector,
                completion_vectors);
}

Status Context::start() {
  SOFTDPU_TRY(require_idle());
  if (!engine_ && !on_dpa()) return misuse(rules::ctx_has_engine, "{} has no engine", name());
  running_due_ = stop_due_ = event_turn_ = false;
  fabric::appear_in_top();
  Status started = on_start();
  if (!started.ok() && started.code() != DOCA_ERROR_IN_PROGRESS) return started;

  const bool later = !started.ok() && engine_;
  {
    const InCallback held(*this);
    enter(DOCA_CTX_STATE_IDLE, later ? DOCA_CTX_STATE_STARTING : DOCA_CTX_STATE_RUNNING);
  }
  rearm();
  return later ? DOCA_ERROR_IN_PROGRESS : DOCA_SUCCESS;
}

Status Context::stop() {
  if (!engine_ && !on_dpa()) return misuse(rules::ctx_has_engine, "{} has no engine", name());
  const doca_ctx_states previous = state();
  if (previous == DOCA_CTX_STATE_IDLE) return {};
  if (previous != DOCA_CTX_STATE_STOPPING) begin_stop();
  if (!engine_ || can_become_idle()) {
    become_idle(previous);
    return {};
  }
  if (previous != DOCA_CTX_STATE_STOPPING) {
    const InCallback held(*this);
    enter(previous, DOCA_CTX_STATE_STOPPING);
  }
  rearm();
  return DOCA_ERROR_IN_PROGRESS;
}

void Context::request_stop() {
  if (stop_due_ || state() == DOCA_CTX_STATE_STOPPING) return;
  stop_due_ = true;
  stay_awake();
  begin_round();
  if (stops_before_callbacks()) round_end_ = 0;
}

void Context::begin_stop() {
  running_due_ = stop_due_ = false;
  stop_wait_ = {};
  state_.store(DOCA_CTX_STATE_STOPPING, std::memory_order_release);
  if (hooks_) hooks_->drop_held();
  flush_unflushed();
  on_stop();
}

bool Context::can_become_idle() { return allocated_ == 0 && callback_depth_ == 0 && drained(); }

void Context::end_stop_if_drained() {
  if (state() == DOCA_CTX_STATE_STOPPING && allocated_ == 0 && callback_depth_ == 1 && drained())
    become_idle(DOCA_CTX_STATE_STOPPING);
}

/// The callback may destroy the context, so callers must not touch it afterwards.
void Context::become_idle(doca_ctx_states previous) {
  on_idle();
  enter(previous, DOCA_CTX_STATE_IDLE);
}

void Context::enter(doca_ctx_states previous, doca_ctx_states next) {
  state_.store(next, std::memory_order_release);
  unprogressed_.store(0, std::memory_order_relaxed);
  const tsan::InProgram programs;
  if (on_state_changed) on_state_changed(user_data, handle_as<doca_ctx*>(), previous, next);
}

void Context::complete(Task& task) {
  TaskQueue::Finisher().finish(task);
  if (task.cancelled()) [[unlikely]]
    discard(task, true);
}

void Context::record_submission(bool flushes) {
  if (flushes) {
    flush_unflushed();
  } else {
    unflushed_ = true;
    stay_awake();
  }
  if (notifier_->armed()) [[unlikely]]
    notify_if_there_is_work();
}

void Context::flush_tasks() {
  if (hooks_) hooks_->flush();
  flush_unflushed();
  rearm();
}

/// Gives a cancelled task, which is finished, back to its pool.
void Context::discard(Task& task, bool concludes) {
  queue_.erase(task);
  if (std::exchange(task.started_, true) && concludes) task.conclude();
  task.outcome_ = {};
  task.buffer_check_.drop_snapshots();
  task.pool_.give_back(task);
}

void Context::cancel(Task& task) {
  if (!std::exchange(warned_of_cancel_, true)) {
    report("doca_task_free",
           misuse(rules::task_is_freed_after_callback,
                  "{} is submitted, so it is cancelled; {} says this once", task.name(), name()));
  }
  ++cancelled_;
  task.stage_ = Task::Stage::cancelled;
  const bool withdrawn =
      !task.is_finished() && (hooks_ ? hooks_->try_cancel(task) : task.try_cancel());
  if (withdrawn) TaskQueue::finish(task);
  if (task.is_finished()) discard(task, !withdrawn);
  if (hooks_) hooks_->ended(task, "freed in flight");
  rearm();  // an injected failure may have been waiting behind this task
}

void Context::begin_round() { round_end_ = hooks_ ? hooks_->record_finished() : queue_.finished(); }

bool Context::progress() {
  if (is_in_round() && deliver_completion()) return true;
  if (is_in_round() || idle()) return false;
  if (stop_due_ || running_due_) [[unlikely]]
    return change_state();
  if (std::exchange(event_turn_, false) && offer_event()) return true;
  if (hooks_) [[unlikely]]
    hooks_->look_for_stall();
  flush_unflushed();
  poll();
  begin_round();
  if (is_in_round()) {
    event_turn_ = true;
    quiet_turns_ = 0;
    if (deliver_completion()) return true;
    if (is_in_round()) return false;
  }
  if (!stop_due_ && !running_due_ && offer_event()) return true;
  return (stop_due_ || running_due_ || !running()) && change_state();
}

/// Null if the round has only cancelled tasks left, or the next is not due yet.
Task* Context::next_to_deliver() {
  for (queue_.skip_tombstones(); is_in_round();) {
    Task& next = *queue_.at(queue_.delivered());
    if (next.cancelled()) {
      discard(next, true);
    } else if (!hooks_ || hooks_->is_due(next)) {
      return &next;
    } else {
      rearm();
      break;
    }
  }
  return nullptr;
}

bool Context::deliver_completion() {
  Task* next = queue_.at(queue_.delivered());
  if (!next || next->cancelled() || hooks_) [[unlikely]] {
    next = next_to_deliver();
    if (!next) return false;
  }
  Task& task = *next;
  queue_.pop();
  task.stage_ = Task::Stage::allocated;
  task.end_flight();
  if (hooks_) [[unlikely]]
    hooks_->ended(task, error_name(task.status()));
  const InCallback held(*this);
  if (task.observer_) [[unlikely]] {
    task.observer_->task_ended(task);
  } else {
    task.pool_.call_back(task, user_data);
  }
  return true;
}

bool Context::offer_event() {
  const InCallback held(*this);
  if (!deliver_event()) return false;
  quiet_turns_ = 0;
  return true;
}

bool Context::change_state() {
  unprogressed_.store(0, std::memory_order_relaxed);
  const doca_ctx_states previous = state();
  if (std::exchange(running_due_, false) && previous == DOCA_CTX_STATE_STARTING) {
    const InCallback held(*this);
    enter(previous, DOCA_CTX_STATE_RUNNING);
  } else if (stop_due_) {
    begin_stop();
    const InCallback held(*this);
    enter(previous, DOCA_CTX_STATE_STOPPING);
  } else if (previous == DOCA_CTX_STATE_STOPPING && can_become_idle()) {
    become_idle(previous);
  } else {
    if (previous == DOCA_CTX_STATE_STOPPING) [[unlikely]]
      wait_for_stop();
    return false;
  }
  return true;
}

[[gnu::noinline]] bool Context::has_work() {
  if (idle()) return false;
  flush_unflushed();
  if (hooks_) [[unlikely]] {
    const Task* next = is_in_round() ? queue_.at(queue_.delivered()) : nullptr;
    if (is_in_round() && (!next || next->cancelled() || hooks_->is_due(*next))) return true;
    hooks_->arm(next);
    if (next) return false;
  }
  if (arm() || queue_.has_finished() || running_due_ || stop_due_) return true;
  return state() == DOCA_CTX_STATE_STOPPING && allocated_ == 0 && drained();
}

void Context::describe(fabric::StatsEntry& entry) const {
  entry.kind = fabric::StatsEntry::Kind::context;
  entry.name = name();
  entry.state = state_names[state()];
  entry.sent = callbacks();
  // The engine's thread may be changing the counts.
  entry.queued = std::max<int64_t>(0, static_cast<int64_t>(tasks_in_flight()));
}

const std::shared_ptr<ContextWaker>& Context::waker() {
  if (!waker_) waker_ = std::make_shared<ContextWaker>(engine_->notifier(), handle());
  return waker_;
}

TaskQueue& Context::shared_queue() {
  if (!queue_.is_shared()) queue_.share([waker = waker()] { waker->notify_under_lock(); });
  return queue_;
}

bool Context::try_to_park() {
  quiet_turns_ = 0;
  if (hooks_ || !(running() || idle())) return false;
  waker()->set_parked(true);
  const bool quiet = !has_work();
  if (!quiet) waker_->set_parked(false);
  return quiet;
}

void Context::stay_awake() {
  quiet_turns_ = 0;
  if (!next_awake_ && engine_) [[unlikely]]
    engine_->wake(*this);
}

void Context::rearm() {
  stay_awake();
  if (notifier_ && notifier_->armed()) notify_if_there_is_work();
}

void Context::notify_if_there_is_work() {
  if (has_work()) notifier_->notify_under_lock();
}

}  // namespace softdpu::core
