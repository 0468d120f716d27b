// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_sta_task.h>

#include "base/api/api.hpp"
#include "doca/core/engine/context.hpp"

namespace softdpu::sta {

struct TaskCallbacks {
  doca_sta_task_completion_cb_t on_success = nullptr, on_error = nullptr;
};

/// A doca_sta_producer_task_send, of any type. The engine's thread only finishes it.
class Task : public core::Task {
 public:
  static constexpr Kind kind{"STA task", &core::Task::kind};
  using Opaque = doca_sta_producer_task_send;

  void call_back(doca_data) {
    (status() == DOCA_SUCCESS ? callbacks.on_success : callbacks.on_error)(handle_as<Opaque*>(),
                                                                           user_data);
  }

  TaskCallbacks callbacks;

 protected:
  using core::Task::Task;
};

/// A context's tasks of one type. STA's have no count, and their callbacks no context data.
template <class T>
class Tasks {
 public:
  explicit Tasks(core::Context& context) : pool_(context) {}

  bool configured() const { return pool_.configured(); }

  Status configure(TaskCallbacks callbacks) {
    SOFTDPU_TRY(pool_.configure(core::TaskPoolBase::unlimited));
    callbacks_ = callbacks;
    return {};
  }

  template <class... Args>
  Result<T*> allocate(doca_data user_data, Args&&... args) {
    Result<T*> task = pool_.allocate(user_data);
    if (!task.ok()) return task;
    (*task)->callbacks = callbacks_;
    (*task)->init(std::forward<Args>(args)...);
    return task;
  }

 private:
  core::TaskPool<T> pool_;
  TaskCallbacks callbacks_;
};

/// The whole of a set_conf entry point.
template <class Owner, class T, class Opaque>
doca_error_t configure_tasks(Call function, Tasks<T> Owner::*tasks, Opaque* context,
                             doca_sta_task_completion_cb_t on_success,
                             doca_sta_task_completion_cb_t on_error) {
  using Callback = api::Required<doca_sta_task_completion_cb_t>;
  const auto body = [tasks](Owner& owner, Callback success, Callback error) {
    return (owner.*tasks).configure({success, error});
  };
  return api::call(function, body, context, on_success, on_error);
}

/// For a handle that the boundary has not checked, or that the program may have destroyed since.
template <class T>
Result<T*> require_live(Handle handle) {
  if (T* object = handles::find<T>(handle)) return object;
  return handles::explain(handle, T::kind);
}

}  // namespace softdpu::sta
