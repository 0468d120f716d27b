// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/api/api.hpp"
#include "doca/core/engine/context.hpp"
#include "doca/core/engine/progress_engine.hpp"

/// The entry points that every type of task has, each in one line:
///
///   return task_api::configure(__func__, &Context::copies, dma, on_success, on_error, num_tasks);
///   return task_api::allocate(__func__, task, &Context::copies, dma, user_data, src, dst);
///   return task_api::as_task<CopyTask>(__func__, task);
///   return task_api::get<doca_buf*>(__func__, &CopyTask::source, task);
///   task_api::set(__func__, &CopyTask::source, task, src);
///
/// `Context::copies` is a public TaskPool<CopyTask>. as_context() is here too.
namespace softdpu::task_api {

namespace detail {

template <class Out, class Owner, class T, class Base, class Returned, class... Params,
          class... Given>
doca_error_t allocate(Call function, Out* out, core::TaskPool<T> Owner::*pool,
                      Returned (Base::*)(Params...), doca_data user_data, Given... given) {
  const auto body = [pool, user_data, function](Owner& owner, Params... params) -> Result<T*> {
    if (const core::ProgressEngine* engine = owner.engine()) engine->admits(function);
    Result<T*> task = (owner.*pool).allocate(user_data);
    if (!task.ok()) return task;
    (*task)->set_origin(function.caller);
    if constexpr (std::is_void_v<Returned>) {
      (*task)->init(params...);
    } else if (Status status = (*task)->init(params...); !status.ok()) {
      (owner.*pool).give_back(**task);
      return status;
    }
    return task;
  };
  return api::get(function, out, body, given...);
}

/// How a setter's argument is checked: a Ref takes a live handle or NULL.
template <class Field>
struct Setting {
  using type = Field;
};
template <class T>
struct Setting<Ref<T>> {
  using type = T*;
};

}  // namespace detail

template <class Owner, class T, class Opaque>
doca_error_t configure(Call function, core::TaskPool<T> Owner::*pool, Opaque* context,
                       typename core::TaskPool<T>::Callback on_success,
                       typename core::TaskPool<T>::Callback on_error, uint32_t count) {
  using Callback = api::Required<typename core::TaskPool<T>::Callback>;
  const auto body = [pool, count](Owner& owner, Callback success, Callback error) -> Status {
    if constexpr (requires { T::require_offered(); }) SOFTDPU_TRY(T::require_offered());
    return (owner.*pool).configure(success, error, count);
  };
  return api::call(function, body, context, on_success, on_error);
}

/// `given` goes to T::init(), whose parameter types say how it is checked, as in api::call().
template <class Out, class Owner, class T, class Opaque, class... Given>
doca_error_t allocate(Call function, Out* out, core::TaskPool<T> Owner::*pool, Opaque* context,
                      doca_data user_data, Given... given) {
  return detail::allocate(function, out, pool, &T::init, user_data, context, given...);
}

template <class T, class Opaque>
doca_task* as_task(Call function, Opaque* task) {
  return api::value<doca_task*>(
      function, nullptr, [](T& found) { return &found; }, task);
}

template <class Owner, class Opaque>
doca_ctx* as_context(Call function, Opaque* context) {
  return api::value<doca_ctx*>(
      function, nullptr, [](Owner& found) { return &found; }, context);
}

/// A member that `T` inherits, as one of its own, so that the handle must be a `T`'s.
template <class T, class Member, class Base>
constexpr Member T::*member_of(Member Base::*member) {
  return member;
}

/// `member` is a field or a const member function. Gives zero for a bad handle.
template <class Out, class Member, class Opaque>
Out get(Call function, Member member, Opaque* task) {
  return api::value<Out>(function, Out{}, member, task);
}

/// Refuses a task that is freed or submitted. `Field T::*` may be a member of a base class that has
/// a `kind` of its own.
template <class Field, class T, class Opaque, class Given>
doca_error_t set(Call function, Field T::*field, Opaque* task, Given given) {
  const auto body = [field](T& found, typename detail::Setting<Field>::type value) -> Status {
    SOFTDPU_TRY(found.require_unsubmitted());
    found.*field = value;
    return {};
  };
  return api::call(function, body, task, given);
}

}  // namespace softdpu::task_api
