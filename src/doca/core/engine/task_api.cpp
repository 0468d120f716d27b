// SPDX-License-Identifier: Apache-2.0
#include <doca_pe.h>

#include "base/api/api.hpp"
#include "doca/core/engine/context.hpp"
#include "doca/core/engine/progress_engine.hpp"

using namespace softdpu;
using namespace softdpu::core;

namespace {

template <class Submit>
doca_error_t submit_task(Call call, doca_task* task, Submit submit) {
  const auto body = [call, submit](Task& found) {
    const ProgressEngine::OwnerCheck owner_check(found.context().engine(), call);
    found.submitting_from(call.caller);
    return submit(found);
  };
  return api::call(call, body, task);
}

}  // namespace

[[gnu::flatten]] doca_error_t doca_task_submit(doca_task* task) {
  return submit_task(__func__, task,
                     [](Task& found) { return found.submit(DOCA_TASK_SUBMIT_FLAG_FLUSH); });
}

[[gnu::flatten]] doca_error_t doca_task_submit_ex(doca_task* task, uint32_t flags) {
  return submit_task(__func__, task, [flags](Task& found) { return found.submit(flags); });
}

doca_error_t doca_task_try_submit(doca_task* task) {
  return submit_task(__func__, task, [](Task& found) -> Status {
    SOFTDPU_TRY(found.require_valid());
    return found.submit(DOCA_TASK_SUBMIT_FLAG_FLUSH);
  });
}

void doca_task_free(doca_task* task) {
  const Call call = __func__;
  const auto body = [call](Task& found) {
    if (const ProgressEngine* engine = found.context().engine()) engine->admits(call);
    return found.free();
  };
  api::call(__func__, body, task);
}

doca_error_t doca_task_get_status(const doca_task* task) {
  return api::call(
      __func__, [](const Task& found) { return Status(found.status()); }, task);
}

void doca_task_set_user_data(doca_task* task, doca_data user_data) {
  api::call(
      __func__, [user_data](Task& found) { found.user_data = user_data; }, task);
}

doca_data doca_task_get_user_data(const doca_task* task) {
  return api::value(__func__, doca_data{}, &Task::user_data, task);
}

doca_ctx* doca_task_get_ctx(const doca_task* task) {
  return api::value<doca_ctx*>(__func__, nullptr, &Task::context, task);
}
