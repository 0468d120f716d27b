// SPDX-License-Identifier: Apache-2.0
#include <doca_pe.h>

#include "base/api/api.hpp"
#include "doca/core/engine/progress_engine.hpp"
#include "doca/core/engine/task_batch.hpp"

using namespace softdpu;
using namespace softdpu::core;

namespace {

doca_error_t submit_batch(Call call, doca_task_batch* batch,
                          Status (TaskBatch::*submit)(CodeAddress)) {
  const auto body = [call, submit](TaskBatch& found) {
    const ProgressEngine::OwnerCheck owner_check(found.context().engine(), call);
    return (found.*submit)(call.caller);
  };
  return api::call(call, body, batch);
}

}  // namespace

doca_error_t doca_task_batch_submit(doca_task_batch* task_batch) {
  return submit_batch(__func__, task_batch, &TaskBatch::submit);
}

doca_error_t doca_task_batch_try_submit(doca_task_batch* task_batch) {
  return submit_batch(__func__, task_batch, &TaskBatch::try_submit);
}

void doca_task_batch_free(doca_task_batch* task_batch) {
  api::destroy<TaskBatch>(__func__, task_batch);
}

doca_error_t doca_task_batch_get_status(const doca_task_batch* task_batch) {
  return api::call(
      __func__, [](const TaskBatch& found) { return Status(found.status()); }, task_batch);
}

void doca_task_batch_set_user_data(doca_task_batch* task_batch, doca_data user_data) {
  api::call(
      __func__, [user_data](TaskBatch& found) { found.user_data = user_data; }, task_batch);
}

doca_data doca_task_batch_get_user_data(const doca_task_batch* task_batch) {
  return api::value(__func__, doca_data{}, &TaskBatch::user_data, task_batch);
}

doca_ctx* doca_task_batch_get_ctx(const doca_task_batch* task_batch) {
  return api::value<doca_ctx*>(__func__, nullptr, &TaskBatch::context, task_batch);
}

doca_data doca_task_batch_get_ctx_user_data(const doca_task_batch* task_batch) {
  return api::value(
      __func__, doca_data{}, [](const TaskBatch& found) { return found.context().user_data; },
      task_batch);
}

uint16_t doca_task_batch_get_tasks_num(doca_task_batch* task_batch) {
  return api::value<uint16_t>(__func__, 0, &TaskBatch::size, task_batch);
}
