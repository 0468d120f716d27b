// SPDX-License-Identifier: Apache-2.0
// Contexts, their limits, and running code on them.

#include <doca_dpa.h>

#include <cstring>

#include "doca/core/device/capability.hpp"
#include "doca/core/device/device.hpp"
#include "doca/dpa/affinity.hpp"
#include "doca/dpa/context.hpp"
#include "doca/dpa/image.hpp"
#include "doca/dpa/launcher.hpp"
#include "doca/dpa/profile_limits.hpp"
#include "doca/dpa/rules.hpp"
#include "profile/card.hpp"

namespace softdpu::dpa {
namespace {

/// `length` comes as the buffer's size and leaves as the text's length.
Status copy_text(std::string_view text, char* buffer, uint32_t& length) {
  if (text.size() >= length) {
    return misuse(rules::dpa_text_fits, "'{}' needs {} bytes, but the buffer has {}", text,
                  text.size() + 1, length);
  }
  buffer[text.copy(buffer, text.size())] = '\0';
  length = text.size();
  return {};
}

Status get_app_name(const doca_dpa_app* app, api::Required<char*> buffer, uint32_t& length) {
  SOFTDPU_TRY(check_app(app));
  return copy_text(app->name, buffer, length);
}

Status set_level(Context& context, uint32_t level) {
  SOFTDPU_TRY(require_in_range("the log level", level, DOCA_DPA_DEV_LOG_LEVEL_DISABLE,
                               DOCA_DPA_DEV_LOG_LEVEL_DEBUG));
  return context.set_log_level(static_cast<doca_dpa_dev_log_level_t>(level));
}

template <Sink OutputSettings::*which>
Status set_path(Context& context, std::string_view path) {
  return context.set_output_path(which, path);
}

template <Sink OutputSettings::*which>
Status get_path(const Context& context, api::Required<char*> buffer, uint32_t& length) {
  return copy_text((context.output_settings().*which).path(), buffer, length);
}

template <const Limit<uint32_t>& which>
uint32_t dpa_limit(const Context&) {
  return which.value();
}

/// Unpins the context first, so that destroying it deals with an RPC as with any other kernel.
Result<uint64_t> call_rpc(Pin<Context> context, api::Required<doca_dpa_func_t*> function,
                          va_list* arguments) {
  const auto running = context->running();
  context = {};
  SOFTDPU_TRY(running);
  return running->launcher->rpc(function, *arguments);
}

template <core::SyncUpdate::Kind update>
Status launch_kernel(Context& context, core::SyncEvent* wait_event, uint64_t threshold,
                     core::SyncEvent* completion_event, uint64_t count, uint32_t threads,
                     api::Required<doca_dpa_func_t*> function, va_list* arguments) {
  const auto running = context.running();
  SOFTDPU_TRY(running);
  return running->launcher->launch(
      {wait_event, threshold, completion_event, {update, count}, threads, function}, *arguments);
}

}  // namespace
}  // namespace softdpu::dpa

using namespace softdpu;
using namespace softdpu::dpa;

doca_error_t doca_dpa_cap_is_supported(const doca_devinfo* devinfo) {
  return core::cap::supported(__func__, devinfo, Card::bf3);
}

doca_error_t doca_dpa_create(doca_dev* dev, doca_dpa** dpa) {
  return api::get(__func__, dpa, &Context::create, dev);
}

doca_error_t doca_dpa_destroy(doca_dpa* dpa) { return api::destroy<Context>(__func__, dpa); }

doca_error_t doca_dpa_start(doca_dpa* dpa) { return api::call(__func__, &Context::start, dpa); }

doca_error_t doca_dpa_stop(doca_dpa* dpa) { return api::call(__func__, &Context::stop, dpa); }

doca_error_t doca_dpa_set_app(doca_dpa* dpa, doca_dpa_app* app) {
  return api::call(__func__, &Context::set_app, dpa, app);
}

doca_error_t doca_dpa_get_app(doca_dpa* dpa, doca_dpa_app** app) {
  return api::get(__func__, app, &Context::app, dpa);
}

doca_error_t doca_dpa_app_get_name(doca_dpa_app* app, char* app_name, uint32_t* app_name_len) {
  return api::call(__func__, get_app_name, app, app_name, app_name_len);
}

doca_error_t doca_dpa_device_extend(doca_dpa* dpa, doca_dev* other_dev, doca_dpa** extended_dpa) {
  return api::get(__func__, extended_dpa, &Context::extend, dpa, other_dev);
}

doca_error_t doca_dpa_get_dpa_handle(doca_dpa* dpa, doca_dpa_dev_t* handle) {
  return api::get(__func__, handle, &Context::device_handle, dpa);
}

doca_error_t doca_dpa_get_uar_id(const doca_dpa* dpa, uint32_t* uar_id) {
  return api::get(__func__, uar_id, &Context::uar_id, dpa);
}

doca_error_t doca_dpa_peek_at_last_error(const doca_dpa* dpa) {
  return api::call(__func__, &Context::last_error, dpa);
}

doca_error_t doca_dpa_set_log_level(doca_dpa* dpa, doca_dpa_dev_log_level_t log_level) {
  return api::call(__func__, set_level, dpa, log_level);
}

doca_error_t doca_dpa_get_log_level(doca_dpa* dpa, doca_dpa_dev_log_level_t* log_level) {
  const auto level = [](const Context& context) { return context.output_settings().level; };
  return api::get(__func__, log_level, level, dpa);
}

doca_error_t doca_dpa_log_file_set_path(doca_dpa* dpa, const char* file_path) {
  return api::call(__func__, set_path<&OutputSettings::log>, dpa, file_path);
}

doca_error_t doca_dpa_log_file_get_path(doca_dpa* dpa, char* file_path, uint32_t* file_path_len) {
  return api::call(__func__, get_path<&OutputSettings::log>, dpa, file_path, file_path_len);
}

doca_error_t doca_dpa_trace_file_set_path(doca_dpa* dpa, const char* file_path) {
  return api::call(__func__, set_path<&OutputSettings::trace>, dpa, file_path);
}

doca_error_t doca_dpa_trace_file_get_path(doca_dpa* dpa, char* file_path, uint32_t* file_path_len) {
  return api::call(__func__, get_path<&OutputSettings::trace>, dpa, file_path, file_path_len);
}

doca_error_t doca_dpa_get_max_threads_per_kernel(const doca_dpa* dpa, unsigned int* value) {
  return api::get(__func__, value, dpa_limit<dpa::limits::max_threads_per_kernel>, dpa);
}

doca_error_t doca_dpa_get_kernel_max_run_time(const doca_dpa* dpa, unsigned long long* value) {
  return api::get(__func__, value, dpa_limit<dpa::limits::max_kernel_seconds>, dpa);
}

doca_error_t doca_dpa_get_core_num(doca_dpa* dpa, unsigned int* num_cores) {
  return api::get(__func__, num_cores, dpa_limit<dpa::limits::cores>, dpa);
}

doca_error_t doca_dpa_get_num_eus_per_core(doca_dpa* dpa, unsigned int* eus_per_core) {
  return api::get(__func__, eus_per_core, dpa_limit<dpa::limits::eus_per_core>, dpa);
}

doca_error_t doca_dpa_get_total_num_eus_available(doca_dpa* dpa, unsigned int* total_num_eus) {
  const auto units = [](const Context&) { return Affinity::available_units(); };
  return api::get(__func__, total_num_eus, units, dpa);
}

doca_error_t doca_dpa_rpc(doca_dpa* dpa, doca_dpa_func_t* func, uint64_t* retval, ...) {
  va_list arguments;
  va_start(arguments, retval);
  const doca_error_t code = api::get(__func__, retval, call_rpc, dpa, func, &arguments);
  va_end(arguments);
  return code;
}

doca_error_t doca_dpa_kernel_launch_update_set(doca_dpa* dpa, doca_sync_event* wait_event,
                                               uint64_t wait_threshold, doca_sync_event* comp_event,
                                               uint64_t comp_count, unsigned int num_threads,
                                               doca_dpa_func_t* func, ...) {
  va_list arguments;
  va_start(arguments, func);
  const doca_error_t code =
      api::call(__func__, launch_kernel<core::SyncUpdate::Kind::set>, dpa, wait_event,
                wait_threshold, comp_event, comp_count, num_threads, func, &arguments);
  va_end(arguments);
  return code;
}

doca_error_t doca_dpa_kernel_launch_update_add(doca_dpa* dpa, doca_sync_event* wait_event,
                                               uint64_t wait_threshold, doca_sync_event* comp_event,
                                               uint64_t comp_count, unsigned int num_threads,
                                               doca_dpa_func_t* func, ...) {
  va_list arguments;
  va_start(arguments, func);
  const doca_error_t code =
      api::call(__func__, launch_kernel<core::SyncUpdate::Kind::add>, dpa, wait_event,
                wait_threshold, comp_event, comp_count, num_threads, func, &arguments);
  va_end(arguments);
  return code;
}
