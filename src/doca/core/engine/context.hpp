// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_ctx.h>

#include <atomic>

#include "base/os/wait.hpp"
#include "base/util/counter.hpp"
#include "doca/core/device/dpa_link.hpp"
#include "doca/core/engine/task.hpp"
#include "fabric/process/stats.hpp"

namespace softdpu::core {

class ContextWaker;
class TaskHooks;
class Notifier;
class ProgressEngine;

/// The life cycle of everything that runs tasks. A subclass fills in the hooks and calls
/// complete(); this class runs the state machine and the task and state callbacks.
///
///   IDLE --start--> [STARTING --become_running()-->] RUNNING --stop--> [STOPPING -->] IDLE
///
/// Everything here belongs to the engine's thread, except state(). Another thread finishes tasks
/// through TaskQueue, and leaves events in a Mailbox.
///
/// Each progress call delivers one thing. They come in rounds: poll(), the tasks finished by
/// then, one deliver_event(). So an event never overtakes what poll() completed before seeing it,
/// and neither starves the other.
class Context : public Object {
 public:
  static constexpr Kind kind{"context"};
  static constexpr uint32_t completion_vectors = 1;

  ~Context() override;

  /// Any thread.
  doca_ctx_states state() const { return state_.load(std::memory_order_acquire); }
  /// The same, and warns a program that waits for a change without calling progress.
  doca_ctx_states state_for_program() const;
  bool idle() const { return state() == DOCA_CTX_STATE_IDLE; }
  bool running() const { return state() == DOCA_CTX_STATE_RUNNING; }

  /// For setters, and for calls that need a started context.
  Status require_idle(const Rule& rule = rules::ctx_is_idle) const {
    return idle() ? Status{} : wrong_state(rule);
  }
  Status require_running(const Rule& rule = rules::ctx_is_running) const {
    return running() ? Status{} : wrong_state(rule);
  }

  /// Null until doca_pe_connect_ctx(). A started context has one unless it is on_dpa().
  ProgressEngine* engine() const { return engine_; }

  /// A context on the DPA takes no tasks. With no engine, it starts and stops at once.
  bool on_dpa() const { return dpa() != nullptr; }
  DpaLink* dpa() const { return dpa_.get(); }

  size_t tasks_in_flight() const { return queue_.submitted() - cancelled_ - callbacks(); }

  /// Finishes a posted task, which must be in no TaskList. Its callback runs in a progress call.
  void complete(Task& task);
  void complete(Task& task, Status outcome) {
    if (!outcome.ok()) task.fail(std::move(outcome));
    complete(task);
  }

  /// The status of a task that a stop ended.
  static constexpr doca_error_t flushed = DOCA_ERROR_IO_FAILED;

  /// Refuses unless the context is idle. For api::destroy(); a subclass may hide it and add more.
  Status prepare_destroy(const Rule& when_idle = rules::ctx_is_idle_to_destroy) const;

  Status start();
  Status stop();
  Status set_datapath_on_dpa(DpaLink& dpa);
  Status set_completion_vector(uint32_t vector) const;

  /// Sends the tasks that were submitted without FLUSH on their way.
  void flush_tasks();

  doca_data user_data{};
  doca_ctx_state_changed_callback_t on_state_changed = nullptr;

 protected:
  explicit Context(const Kind& kind);

  /// Acquires what running needs. Success makes the context RUNNING. A bare IN_PROGRESS makes it
  /// STARTING, until become_running() or request_stop(). After a failure it stays IDLE, and
  /// on_idle() is not called.
  virtual Status on_start() = 0;

  /// A stop has begun: from now on, complete every posted task, here or in later polls.
  virtual void on_stop() {}

  /// Whether a stopping context with no tasks left may become idle.
  virtual bool drained() { return true; }

  /// Releases what on_start() acquired. Runs just before the IDLE callback.
  virtual void on_idle() {}

  /// Starts the work that post() has put off for want of FLUSH. Besides the program's flushes,
  /// it runs before each poll() and arm(), and at a stop, so that nothing waits for ever.
  virtual void flush() {}
  /// Looks for finished work and complete()s it, in any state but IDLE. Never calls the program.
  virtual void poll() {}

  /// Runs at most one of the program's event callbacks, and says whether it did. A stop from
  /// inside it is asynchronous, so the context outlives the call.
  virtual bool deliver_event() { return false; }

  /// The program is about to sleep on the engine's handle; it may call this again before waking.
  /// Arms the descriptors given to ProgressEngine::watch(), then returns true if poll() or
  /// deliver_event() may have something to do already.
  virtual bool arm() { return false; }

  /// The program has woken: reads the watched descriptors empty, without blocking.
  virtual void clear_notification() {}

  virtual bool can_run_on_dpa() const { return false; }
  /// Whether request_stop() takes effect ahead of the callbacks of the tasks that are finished.
  virtual bool stops_before_callbacks() const { return false; }

  /// Has a later progress call take a STARTING context to RUNNING. May be called in on_start().
  void become_running() { running_due_ = true; }

  /// The context cannot go on, as after a fatal task. Once the completions queued so far are
  /// delivered, it enters STOPPING as if the program had asked; poll() is not called in between.
  void request_stop();

  /// What other threads notify after publishing work under a lock that arm() takes.
  const std::shared_ptr<ContextWaker>& waker();
  /// The queue, for other threads to finish tasks in.
  TaskQueue& shared_queue();
  /// For a context whose arm() only looks, and all of whose work from other threads notifies
  /// doorbell(). Its engine may then skip it while it is quiet.
  void allow_parking() {
    shared_queue();  // so that a task which this thread finishes notifies too
    may_park_ = true;
  }

  /// Call after making work for poll() or deliver_event() in an API call other than start, stop,
  /// submit and free: the program may have armed the engine already.
  void rearm();

 private:
  friend class TaskHooks;
  friend class ProgressEngine;
  friend class Task;
  friend class TaskBatch;
  friend class TaskPoolBase;
  class InCallback;

  [[gnu::cold, gnu::noinline]] Status wrong_state(const Rule& rule) const;
  [[gnu::cold, gnu::noinline]] Status noting_tasks(const Status& found) const;
  [[gnu::cold, gnu::noinline]] void wait_for_stop();
  uint64_t callbacks() const { return queue_.delivered() - queue_.skipped(); }
  void record_submission(bool flushes);
  [[gnu::noinline]] void notify_if_there_is_work();
  [[gnu::cold, gnu::noinline]] Task* next_to_deliver();
  void flush_unflushed() {
    if (!unflushed_) return;
    unflushed_ = false;
    flush();
  }
  void begin_round();
  bool is_in_round() const { return queue_.delivered() < round_end_; }
  bool progress();
  bool deliver_completion();
  [[gnu::cold, gnu::noinline]] void discard(Task& task, bool concludes);
  [[gnu::cold, gnu::noinline]] bool change_state();
  bool offer_event();
  bool has_work();
  bool parks() { return may_park_ && ++quiet_turns_ == turns_before_parking && try_to_park(); }
  [[gnu::cold, gnu::noinline]] bool try_to_park();
  void stay_awake();
  bool can_become_idle();
  /// Runs after the callback of a batch, or of a task whose type sets `callback_ends_stop`. If that
  /// freed the last task of a stopping context, the context is idle with no further progress call.
  void end_stop_if_drained();
  void enter(doca_ctx_states previous, doca_ctx_states next);
  void begin_stop();
  void become_idle(doca_ctx_states previous);
  void cancel(Task& task);
  void describe(fabric::StatsEntry& entry) const;

  std::atomic<doca_ctx_states> state_{DOCA_CTX_STATE_IDLE};
  ProgressEngine* engine_ = nullptr;
  Notifier* notifier_ = nullptr;  // the engine's
  DpaLink::Use dpa_;
  const std::unique_ptr<TaskHooks> hooks_;  // usually null

  /// How long a stopping context has been polled with no task being freed.
  struct StopWait {
    size_t tasks = 0;
    Clock::time_point last_poll{};
    Clock::duration length{};
  };

  std::vector<const TaskPoolBase*> pools_;
  StopWait stop_wait_;
  // In nanoseconds: how long the program has asked for the state since the last progress call, and
  // when it last did. Any thread that asks adds; the engine clears. Hints, so relaxed.
  mutable std::atomic<int64_t> unprogressed_{0}, last_asked_{0};
  static constexpr uint32_t turns_before_parking = 500;
  std::shared_ptr<ContextWaker> waker_;
  uint32_t quiet_turns_ = 0;
  bool may_park_ = false;
  Context* next_awake_ = nullptr;  // in the engine's ring; null while parked
  Context* previous_awake_ = nullptr;

  TaskQueue queue_;
  uint64_t round_end_ = 0;  // a position in `queue_`
  size_t allocated_ = 0;    // out of their pools, cancelled ones included
  Counter cancelled_;
  bool unflushed_ = false;
  uint32_t callback_depth_ = 0;
  bool event_turn_ = false;
  bool running_due_ = false;
  bool stop_due_ = false;
  bool warned_of_cancel_ = false;

  fabric::StatsSource stats_{[this](fabric::StatsEntry& entry) { describe(entry); }};
};

}  // namespace softdpu::core
