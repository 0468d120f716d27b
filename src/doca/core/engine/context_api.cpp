// SPDX-License-Identifier: Apache-2.0
#include <doca_ctx.h>

#include "doca/core/device/capability.hpp"
#include "doca/core/device/device.hpp"
#include "doca/core/engine/context.hpp"
#include "doca/core/engine/progress_engine.hpp"

using namespace softdpu;
using namespace softdpu::core;

doca_error_t doca_ctx_start(doca_ctx* ctx) { return api::call(__func__, &Context::start, ctx); }

doca_error_t doca_ctx_stop(doca_ctx* ctx) {
  const Call call = __func__;
  const auto body = [call](Context& context) {
    if (context.engine()) context.engine()->admits(call);
    return context.stop();
  };
  return api::call(__func__, body, ctx);
}

doca_error_t doca_ctx_get_state(const doca_ctx* ctx, doca_ctx_states* state) {
  return api::get(__func__, state, &Context::state_for_program, ctx);
}

doca_error_t doca_ctx_set_state_changed_cb(doca_ctx* ctx, doca_ctx_state_changed_callback_t cb) {
  return api::call(
      __func__, [cb](Context& context) { context.on_state_changed = cb; }, ctx);
}

doca_error_t doca_ctx_set_user_data(doca_ctx* ctx, doca_data user_data) {
  return api::call(
      __func__, [user_data](Context& context) { context.user_data = user_data; }, ctx);
}

doca_error_t doca_ctx_get_user_data(const doca_ctx* ctx, doca_data* user_data) {
  return api::get(__func__, user_data, &Context::user_data, ctx);
}

doca_error_t doca_ctx_get_num_inflight_tasks(const doca_ctx* ctx, size_t* num_inflight_tasks) {
  return api::get(__func__, num_inflight_tasks, &Context::tasks_in_flight, ctx);
}

void doca_ctx_flush_tasks(doca_ctx* ctx) { api::call(__func__, &Context::flush_tasks, ctx); }

doca_error_t doca_ctx_set_datapath_on_dpa(doca_ctx* ctx, doca_dpa* dpa_dev) {
  return api::call(__func__, &Context::set_datapath_on_dpa, ctx, dpa_dev);
}

doca_error_t doca_ctx_set_datapath_on_gpu(doca_ctx*, doca_gpu*) {
  return api::not_supported(__func__, "GPU");
}

doca_error_t doca_ctx_cap_get_num_completion_vectors(const doca_devinfo* devinfo,
                                                     uint32_t* num_comp_vectors) {
  return cap::value(__func__, devinfo, num_comp_vectors, Context::completion_vectors);
}

doca_error_t doca_ctx_set_completion_vector(doca_ctx* ctx, uint32_t comp_vector) {
  return api::call(__func__, &Context::set_completion_vector, ctx, comp_vector);
}
