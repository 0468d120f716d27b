// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_pe.h>

#include <cstdint>
#include <cstring>
#include <deque>
#include <limits>
#include <typeinfo>
#include <vector>

#include "base/api/object.hpp"
#include "base/check/spot_checks.hpp"
#include "base/util/list.hpp"
#include "doca/core/engine/engine_rules.hpp"
#include "doca/core/engine/inflight_buffer_check.hpp"
#include "doca/core/engine/task_queue.hpp"

namespace softdpu::core {

class Context;
class Task;
class TaskPoolBase;

/// Takes a task's completion in place of the program's callback; a graph is one.
class TaskObserver {
 public:
  /// Runs inside a progress call, with the task back in the program's hands.
  virtual void task_ended(Task& task) = 0;

 protected:
  ~TaskObserver() = default;
};

/// One operation of a context. Each type of task is a class like this, with task_api.hpp for its
/// entry points:
///
///   class CopyTask final : public Task {
///    public:
///     static constexpr Kind kind{"copy task", &Task::kind};
///     using Opaque = doca_dma_task_memcpy;
///     explicit CopyTask(TaskPoolBase& pool) : Task(kind, pool) {}
///     void init(Buffer& from, Buffer* to);  // the allocation's arguments; may return a Status
///     Ref<Buffer> source, destination;
///    private:
///     Status post(uint32_t flags) override;  // maps `input` and `output`, and starts the work
///   };
///
/// A task and its handle last as long as the context, since programs read tasks that they have
/// freed; init() must reset whatever an earlier use left. All of this is for the engine's thread,
/// except that whoever does a submitted task's work may use its lists and fail().
class Task : public Object, public Linked {
 public:
  static constexpr Kind kind{"task"};

  Context& context() const { return context_; }
  template <class Owner>
  Owner& owner() const {
    return static_cast<Owner&>(context_);
  }

  doca_error_t status() const { return status_; }

  /// The program freed it after submitting it. It must still be finished, which then calls nobody;
  /// its buffers may be gone.
  bool cancelled() const { return stage_ == Stage::cancelled; }

  /// From its submission until its callback.
  bool in_flight() const { return stage_ == Stage::in_flight; }
  /// Of a task in flight: its work has ended, and its callback is due.
  bool is_finished() const { return queue_->is_finished(*this); }
  /// Sets how this flight ends. A broken rule is reported just before the callback.
  [[gnu::cold, gnu::noinline]] void fail(Status why) { outcome_ = std::move(why); }
  const Status& outcome() const { return outcome_; }
  Status take_outcome() { return std::exchange(outcome_, {}); }

  /// Fails unless the task is allocated and not submitted.
  Status require_unsubmitted() const {
    return stage_ == Stage::allocated ? Status{} : wrong_stage();
  }

  /// An `observer` hears of this run's end, and the task's callbacks do not.
  Status submit(uint32_t flags, TaskObserver* observer = nullptr);
  /// Takes a slot and ends as `code`, with no work done.
  void submit_as_failed(doca_error_t code, TaskObserver& observer);
  /// What doca_task_try_submit() checks first.
  Status require_valid();
  Status free();

  /// Where the program last submitted it; none if a library did.
  CodeAddress submitted_at() const { return submitted_at_; }
  /// For an entry point, just before it submits the task.
  void submitting_from(CodeAddress place) {
    if (stage_ == Stage::allocated) submitted_at_ = place;
  }
  /// Reports what befell this flight, at the place of its submission. Returns the code.
  doca_error_t report_flight(const Status& found) const;
  Status noting_submission(const Status& found) const;

  doca_data user_data{};
  Sgl input, output;  // what this flight reads and writes, if post() has mapped them

 protected:
  Task(const Kind& kind, TaskPoolBase& pool);

  /// Starts the operation; the context is running. After success the task must be finished once,
  /// perhaps inside this call. Without FLUSH in `flags`, the work may wait for Context::flush().
  virtual Status post(uint32_t flags) = 0;
  /// Whether post() would go well. Any failure becomes INVALID_VALUE.
  virtual Status validate() { return {}; }
  /// The program is freeing this task, which was not finished a moment ago. Returns true if the
  /// library has forgotten it unfinished; otherwise the task becomes cancelled().
  virtual bool try_cancel() { return false; }
  /// Runs on the engine's thread once a posted task is finished, cancelled or not, just before
  /// any callback. It hands the results to the program, and may still fail().
  virtual void conclude() {}

  /// Whether post() may give AGAIN, which the program must hear. Under --chaos such a task is
  /// posted even without FLUSH, and holds its own work back until release_held().
  virtual bool may_give_again() const { return false; }
  virtual void release_held() {}

  /// Whether post() does all the work, so that an injected delay counts from then.
  virtual bool works_when_posted() const { return false; }

 private:
  friend class Context;
  friend class InflightBufferCheck;
  friend class TaskHooks;
  friend class TaskPoolBase;
  friend class TaskQueue;
  enum class Stage : uint8_t { pooled, allocated, in_flight, cancelled };

  void enter_queue(TaskObserver* observer);
  Status start(uint32_t flags);
  void end_flight();
  [[gnu::cold, gnu::noinline]] doca_error_t take_failure();

  [[gnu::cold, gnu::noinline]] Status wrong_stage() const;

  Context& context_;
  TaskPoolBase& pool_;
  TaskObserver* observer_ = nullptr;
  TaskQueue* queue_ = nullptr;
  uint64_t position_ = 0;  // in `queue_`, whose finishers change it under its lock
  Status outcome_;         // a success whenever the task is not in flight
  doca_error_t status_ = DOCA_SUCCESS;
  Stage stage_ = Stage::pooled;
  bool started_ = true;  // false for a flight that ends without post()
  CodeAddress submitted_at_ = CodeAddress::none;
  InflightBufferCheck buffer_check_;
};

/// A task is in one list at most: from post() until it is finished, that may be any of its
/// context's, under whatever lock guards that list.
template <class T = Task>
using TaskList = List<T>;

/// What TaskPool does without knowing the type of its tasks.
class TaskPoolBase {
 public:
  static constexpr uint32_t unlimited = std::numeric_limits<uint32_t>::max();

  TaskPoolBase(const TaskPoolBase&) = delete;
  TaskPoolBase& operator=(const TaskPoolBase&) = delete;

  /// The number given to set_conf; 0 until then.
  uint32_t capacity() const { return capacity_; }
  bool configured() const { return capacity_ != 0; }

  /// The C type of its tasks, such as "doca_dma_task_memcpy".
  virtual const char* api_name() const = 0;

  /// Adds to the capacity of a running context.
  Status expand(uint64_t more);

  /// Undoes an allocation.
  void give_back(Task& task);

 protected:
  /// `most` bounds what set_conf may ask for. `when_idle` is what it breaks at any other time.
  TaskPoolBase(Context& context, uint32_t most, const Rule& when_idle);
  ~TaskPoolBase();

  Status resize(uint32_t count);

  /// Null if refusal() has a reason.
  Task* take(doca_data user_data);
  Status refusal(const Kind& kind) const;
  void end_stop_if_drained();

 private:
  friend class Context;
  friend class Task;

  virtual Task& make() = 0;
  virtual void call_back(Task& task, doca_data context_data) = 0;

  Context& context_;
  const Rule& when_idle_;
  uint32_t most_;
  uint32_t capacity_ = 0;
  uint32_t taken_ = 0;
  TaskList<> spare_;
  std::vector<const Task*> made_;
  SpotChecks snapshot_checks_;
};

/// A context's tasks of one type, and their callbacks. It is a member of the context. Tasks are
/// made on first need and then reused, so a large pool costs only what is used of it.
template <class T>
class TaskPool final : public TaskPoolBase {
 public:
  using Callback = void (*)(typename T::Opaque*, doca_data, doca_data);

  explicit TaskPool(Context& context, uint32_t most = unlimited,
                    const Rule& when_idle = rules::ctx_is_idle)
      : TaskPoolBase(context, most, when_idle) {}

  Status configure(Callback on_success, Callback on_error, uint32_t count) {
    SOFTDPU_TRY(resize(count));
    on_success_ = on_success;
    on_error_ = on_error;
    return {};
  }

  /// For a type of task that has a call_back() of its own.
  Status configure(uint32_t count) { return resize(count); }

  const char* api_name() const override {
    const char* mangled = typeid(typename T::Opaque*).name();  // "P", the name's length, the name
    return mangled + std::strspn(mangled, "P0123456789");
  }

  /// A bare NO_MEMORY when all are in use. The caller goes on to initialise the task.
  Result<T*> allocate(doca_data user_data) {
    if (Task* task = take(user_data)) [[likely]]
      return static_cast<T*>(task);
    return refusal(T::kind);
  }

 private:
  Task& make() override { return tasks_.emplace_back(*this); }

  void call_back(Task& task, doca_data context_data) override {
    if constexpr (requires(T & own) { own.call_back(context_data); }) {
      static_cast<T&>(task).call_back(context_data);
    } else {
      const Callback callback = task.status() == DOCA_SUCCESS ? on_success_ : on_error_;
      callback(task.handle_as<typename T::Opaque*>(), task.user_data, context_data);
    }
    // Decided at compile time, so that other types of task pay nothing for it.
    if constexpr (requires { requires T::callback_ends_stop; }) end_stop_if_drained();
  }

  std::deque<T> tasks_;
  Callback on_success_ = nullptr;
  Callback on_error_ = nullptr;
};

}  // namespace softdpu::core
