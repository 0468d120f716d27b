// SPDX-License-Identifier: Apache-2.0
// A context and its tasks against the state machine of docs/libraries/engine.md. The context is a
// sync event's, whose tasks end at once or wait for a value.

#include <algorithm>

#include "models/model.hpp"
#include "support/doca_engine.hpp"
#include "support/doca_memory.hpp"

namespace softdpu::test {
namespace {

class ContextModel {
 public:
  ContextModel() {
    engine_.connect(context_);
    EXPECT_OK(doca_ctx_set_user_data(context_, {.ptr = this}));
    EXPECT_OK(doca_ctx_set_state_changed_cb(context_, on_state));
    configure({1, 2});
  }

  ~ContextModel() {
    for (const Task& task : tasks_) {
      if (task.stage != Stage::freed) doca_task_free(task.handle);
    }
    doca_ctx_stop(context_);
  }

  void configure(Dice dice) {
    const std::array<uint32_t, 2> sizes{1 + dice[0] % 3, dice[1] % 4};
    const doca_error_t code = state_ == idle ? DOCA_SUCCESS : DOCA_ERROR_NOT_PERMITTED;
    AGREE(doca_sync_event_task_notify_set_set_conf(event_.get(), on_end<true>, on_end<false>,
                                                   sizes[0]),
          code);
    AGREE(
        doca_sync_event_task_wait_eq_set_conf(event_.get(), on_end<true>, on_end<false>, sizes[1]),
        code);
    if (!code) pool_sizes_ = sizes;
  }

  void start(Dice) {
    AGREE(doca_ctx_start(context_), state_ == idle ? DOCA_SUCCESS : DOCA_ERROR_BAD_STATE);
    if (state_ == idle) enter(running);
  }

  void stop(Dice) {
    const bool at_once = state_ == idle || allocated() == 0;
    AGREE(doca_ctx_stop(context_), at_once ? DOCA_SUCCESS : DOCA_ERROR_IN_PROGRESS);
    at_once ? enter(idle) : begin_stopping();
  }

  void destroy_too_soon(Dice) {
    if (state_ != idle) AGREE(doca_sync_event_destroy(event_.get()), DOCA_ERROR_BAD_STATE);
  }

  void allocate(Dice dice) {
    Task task{.waits = dice[0] % 2 == 1, .value = dice[1] % 3};
    doca_sync_event_task_wait_eq* wait = nullptr;
    doca_sync_event_task_notify_set* set = nullptr;
    const size_t size = pool_sizes_[task.waits];
    const size_t taken = count([&](const Task& other) {
      return other.waits == task.waits && other.stage != Stage::freed;
    });
    const doca_error_t code = state_ != running || size == 0 ? DOCA_ERROR_BAD_STATE
                              : taken == size                ? DOCA_ERROR_NO_MEMORY
                                                             : DOCA_SUCCESS;
    AGREE(task.waits
              ? doca_sync_event_task_wait_eq_alloc_init(event_.get(), task.value, UINT64_MAX, {},
                                                        &wait)
              : doca_sync_event_task_notify_set_alloc_init(event_.get(), task.value, {}, &set),
          code);
    if (code) return;
    task.handle = task.waits ? doca_sync_event_task_wait_eq_as_doca_task(wait)
                             : doca_sync_event_task_notify_set_as_doca_task(set);
    Task* earlier = find(task.handle);
    if (!earlier) return tasks_.push_back(task);
    AGREE(earlier->stage, Stage::freed);
    *earlier = task;
  }

  void submit(Dice dice) {
    if (tasks_.empty()) return;
    Task& task = tasks_[dice[0] % tasks_.size()];
    const doca_error_t code = task.stage == Stage::freed       ? DOCA_ERROR_INVALID_VALUE
                              : task.stage != Stage::allocated ? DOCA_ERROR_IN_USE
                              : state_ != running              ? DOCA_ERROR_BAD_STATE
                                                               : DOCA_SUCCESS;
    AGREE(doca_task_submit(task.handle), code);
    if (code) return;
    if (!task.waits) value_ = task.value;
    task.stage = Stage::waiting;
    for (Task& each : tasks_) {
      if (each.stage == Stage::waiting && each.value == value_) each.stage = Stage::succeeded;
    }
  }

  /// One that is in flight is cancelled, and gets no callback.
  void free(Dice dice) {
    if (tasks_.empty()) return;
    Task& task = tasks_[dice[0] % tasks_.size()];
    doca_task_free(task.handle);
    task.stage = Stage::freed;
  }

  /// The callback, if there is one, may free its task and may stop the context.
  void progress(Dice dice) {
    callback_ = {.frees = dice[0] % 2 == 1, .stops = dice[1] % 8 == 7};
    const bool one_has_ended = count([](const Task& task) { return task.has_ended(); }) > 0;
    const bool comes_to_rest = state_ == stopping && allocated() == 0;
    AGREE(engine_.progress(), one_has_ended || comes_to_rest);
    AGREE(callback_.calls, one_has_ended);
    if (comes_to_rest) enter(idle);
    if (!one_has_ended) return;

    Task* task = find(callback_.task);
    AGREE(task != nullptr, true);
    AGREE(callback_.succeeded ? Stage::succeeded : Stage::flushed, task->stage);
    AGREE(callback_.status, callback_.succeeded ? DOCA_SUCCESS : DOCA_ERROR_IO_FAILED);
    task->stage = callback_.frees ? Stage::freed : Stage::allocated;
    if (!callback_.stops) return;
    AGREE(callback_.stop_code, DOCA_ERROR_IN_PROGRESS);
    begin_stopping();
  }

  void compare() {
    AGREE(state_of(context_), state_);
    AGREE(heard_changes_ == changes_, true);
    const size_t in_flight =
        count([](const Task& task) { return task.stage == Stage::waiting || task.has_ended(); });
    AGREE(tasks_in_flight(context_), in_flight);
    AGREE(ask<size_t>(doca_pe_get_num_inflight_tasks, engine_.get()), in_flight);
    if (state_ == running) AGREE(value_of(event_.get()), value_);
  }

 private:
  static constexpr doca_ctx_states idle = DOCA_CTX_STATE_IDLE, running = DOCA_CTX_STATE_RUNNING,
                                   stopping = DOCA_CTX_STATE_STOPPING;

  enum class Stage { allocated, waiting, succeeded, flushed, freed };
  struct Task {
    bool has_ended() const { return stage == Stage::succeeded || stage == Stage::flushed; }

    bool waits;  // for `value`; the other kind sets it
    uint64_t value;
    doca_task* handle = nullptr;
    Stage stage = Stage::allocated;
  };
  struct Callback {
    bool frees, stops;
    // What it was told, and what its own call returned.
    int calls = 0;
    doca_task* task = nullptr;
    bool succeeded = false;
    doca_error_t status{}, stop_code{};
  };

  static void on_state(doca_data model, doca_ctx*, doca_ctx_states from, doca_ctx_states to) {
    static_cast<ContextModel*>(model.ptr)->heard_changes_ += name_of_change(from, to);
  }

  template <bool succeeded, class Typed>
  static void on_end(Typed* typed, doca_data, doca_data user_data) {
    auto& model = *static_cast<ContextModel*>(user_data.ptr);
    Callback& callback = model.callback_;
    ++callback.calls;
    callback.task = reinterpret_cast<doca_task*>(typed);
    callback.succeeded = succeeded;
    callback.status = doca_task_get_status(callback.task);
    if (callback.frees) doca_task_free(callback.task);
    if (callback.stops) callback.stop_code = doca_ctx_stop(model.context_);
  }

  static std::string name_of_change(doca_ctx_states from, doca_ctx_states to) {
    return std::to_string(from) + std::to_string(to);
  }

  void enter(doca_ctx_states next) {
    if (next != state_) changes_ += name_of_change(std::exchange(state_, next), next);
  }

  void begin_stopping() {
    enter(stopping);
    for (Task& task : tasks_) {
      if (task.stage == Stage::waiting) task.stage = Stage::flushed;
    }
  }

  Task* find(const doca_task* handle) {
    for (Task& task : tasks_) {
      if (task.handle == handle) return &task;
    }
    return nullptr;
  }
  template <class Counts>
  size_t count(Counts counts) const {
    return std::count_if(tasks_.begin(), tasks_.end(), counts);
  }
  size_t allocated() const {
    return count([](const Task& task) { return task.stage != Stage::freed; });
  }

  Dev dev_ = open_device();
  Engine engine_;
  OwnedSyncEvent event_ = configured_sync_event(dev_.get());
  doca_ctx* context_ = doca_sync_event_as_ctx(event_.get());
  Callback callback_{};
  std::string heard_changes_;

  doca_ctx_states state_ = idle;
  std::string changes_;
  std::array<uint32_t, 2> pool_sizes_{};
  std::vector<Task> tasks_;
  uint64_t value_ = 0;
};

TEST(Context, FollowsItsStateMachineAndEndsEachTaskOnce) {
  using M = ContextModel;
  check_model<M>({{"start", &M::start},
                  {"start", &M::start},
                  {"allocate", &M::allocate},
                  {"allocate", &M::allocate},
                  {"allocate", &M::allocate},
                  {"submit", &M::submit},
                  {"submit", &M::submit},
                  {"submit", &M::submit},
                  {"progress", &M::progress},
                  {"progress", &M::progress},
                  {"progress", &M::progress},
                  {"free", &M::free},
                  {"free", &M::free},
                  {"stop", &M::stop},
                  {"configure", &M::configure},
                  {"destroy_too_soon", &M::destroy_too_soon}});
}

}  // namespace
}  // namespace softdpu::test
