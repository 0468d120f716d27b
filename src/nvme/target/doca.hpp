// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_error.h>
#include <doca_pe.h>
#include <doca_sta_task.h>

#include <stdexcept>
#include <string>

/// How the target calls DOCA.
namespace softdpu::nvmf::target {

/// `doing` completes "cannot ...".
inline void check(doca_error_t result, const char* doing) {
  if (result == DOCA_SUCCESS) return;
  throw std::runtime_error(std::string("cannot ") + doing + ": " + doca_error_get_descr(result));
}

/// Calls a function whose last parameter takes its result, and returns that.
template <class Value, class Function, class... Arguments>
Value obtain(const char* doing, Function function, Arguments... arguments) {
  Value value{};
  check(function(arguments..., &value), doing);
  return value;
}

using Task = doca_sta_producer_task_send*;

inline void free_task(Task task) { doca_task_free(doca_sta_producer_send_task_as_task(task)); }

/// Its callback frees the task; if it is refused, this does.
inline void submit(Task task) {
  const doca_error_t result = doca_task_submit(doca_sta_producer_send_task_as_task(task));
  if (result != DOCA_SUCCESS) free_task(task);
  check(result, "submit a task");
}

}  // namespace softdpu::nvmf::target
