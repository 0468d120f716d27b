#include <doca_pe.h>

#include "base/api.hpp"
#include "doca/core/context.hpp"
#include "doca/core/progress_engine.hpp"

using namespace softdpu;
using namespace softdpu::core;

namespace {

template <class Submit>
doca_error_t submit_task(Call call, doca_task* task, Submit submit) {
  const auto body = [call, submit](Task& found) {
    const ProgressEngine::Visit visit(found.context().engine(), call);
    found.submitting_from(call.caller);
    return submit(found);
  };
  return api::call(call, body, task);
}

template <class Action>
doca_error_t visit_engine(Call call, doca_pe* pe, Action action) {
  const auto body = [call, action](ProgressEngine& engine) {
    const ProgressEngine::Visit visit(&engine, call);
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
  return visit_engine(__func__, pe, &ProgressEngine::request_notification);
}

doca_error_t doca_pe_clear_notification(doca_pe* pe, doca_notification_handle_t) {
  return visit_engine(__func__, pe, &ProgressEngine::clear_notification);
}

doca_error_t doca_pe_set_event_mode(doca_pe* pe, doca_pe_event_mode event_mode) {
  return api::call(__func__, &ProgressEngine::set_event_mode, pe,
                   static_cast<uint32_t>(event_mode));
}

[[gnu::flatten]] doca_error_t doca_task_submit(doca_task* task) {
  return submit_task(__func__, task,
                     [](Task& found) { return found.submit(DOCA_TASK_SUBMIT_FLAG_FLUSH); });
}

doca_error_t doca_task_submit_ex(doca_task* task, uint32_t flags) {
  return submit_task(__func__, task, [flags](Task& found) { return found.submit(flags); });
}

doca_error_t doca_task_try_submit(doca_task* task) {
  return submit_task(__func__, task, [](Task& found) { return found.try_submit(); });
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

namespace {

doca_error_t no_task_batches(Call function) {
  return api::not_supported(function, "library that allocates task batches");
}

}  // namespace

doca_error_t doca_task_batch_submit(doca_task_batch*) { return no_task_batches(__func__); }

doca_error_t doca_task_batch_try_submit(doca_task_batch*) { return no_task_batches(__func__); }

void doca_task_batch_free(doca_task_batch*) { no_task_batches(__func__); }

doca_error_t doca_task_batch_get_status(const doca_task_batch*) {
  return no_task_batches(__func__);
}

void doca_task_batch_set_user_data(doca_task_batch*, doca_data) { no_task_batches(__func__); }

doca_data doca_task_batch_get_user_data(const doca_task_batch*) {
  no_task_batches(__func__);
  return {};
}

doca_ctx* doca_task_batch_get_ctx(const doca_task_batch*) {
  no_task_batches(__func__);
  return nullptr;
}

doca_data doca_task_batch_get_ctx_user_data(const doca_task_batch*) {
  no_task_batches(__func__);
  return {};
}

uint16_t doca_task_batch_get_tasks_num(doca_task_batch*) {
  no_task_batches(__func__);
  return 0;
}
