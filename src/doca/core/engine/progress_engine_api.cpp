// SPDX-License-Identifier: Apache-2.0
#include <doca_pe.h>

#include "base/api/api.hpp"
#include "doca/core/engine/context.hpp"
#include "doca/core/engine/progress_engine.hpp"

using namespace softdpu;
using namespace softdpu::core;

namespace {

template <class Action>
doca_error_t with_owner_check(Call call, doca_pe* pe, Action action) {
  const auto body = [call, action](ProgressEngine& engine) {
    const ProgressEngine::OwnerCheck owner_check(&engine, call);
    (engine.*action)();
  };
  return api::call(call, body, pe);
}

}  // namespace

doca_error_t doca_pe_create(doca_pe** pe) {
  return api::get(__func__, pe, [] { return std::make_unique<ProgressEngine>(); });
}

doca_error_t doca_pe_destroy(doca_pe* pe) { return api::destroy<ProgressEngine>(__func__, pe); }

doca_error_t doca_pe_connect_ctx(doca_pe* pe, doca_ctx* ctx) {
  return api::call(__func__, &ProgressEngine::connect, pe, ctx);
}

[[gnu::flatten]] uint8_t doca_pe_progress(doca_pe* pe) {
  return api::value<uint8_t>(__func__, 0, &ProgressEngine::progress, pe, Call(__func__));
}

doca_error_t doca_pe_get_num_inflight_tasks(const doca_pe* pe, size_t* num_inflight_tasks) {
  return api::get(__func__, num_inflight_tasks, &ProgressEngine::tasks_in_flight, pe);
}

doca_error_t doca_pe_get_notification_handle(const doca_pe* pe,
                                             doca_notification_handle_t* handle) {
  return api::get(__func__, handle, &ProgressEngine::notification_handle, pe);
}

doca_error_t doca_pe_request_notification(doca_pe* pe) {
  return with_owner_check(__func__, pe, &ProgressEngine::request_notification);
}

doca_error_t doca_pe_clear_notification(doca_pe* pe, doca_notification_handle_t) {
  return with_owner_check(__func__, pe, &ProgressEngine::clear_notification);
}

doca_error_t doca_pe_set_event_mode(doca_pe* pe, doca_pe_event_mode event_mode) {
  return api::call(__func__, &ProgressEngine::set_event_mode, pe,
                   static_cast<uint32_t>(event_mode));
}
