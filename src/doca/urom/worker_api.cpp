// SPDX-License-Identifier: Apache-2.0
#include <doca_urom.h>

#include "doca/core/engine/task_api.hpp"
#include "doca/urom/worker.hpp"

using namespace softdpu;
using urom::CommandTask;
using urom::Worker;

doca_error_t doca_urom_worker_create(doca_urom_worker** worker_ctx) {
  return api::get(__func__, worker_ctx, [] { return std::make_unique<Worker>(); });
}

doca_error_t doca_urom_worker_destroy(doca_urom_worker* worker_ctx) {
  return api::destroy<Worker>(__func__, worker_ctx);
}

doca_ctx* doca_urom_worker_as_ctx(doca_urom_worker* worker_ctx) {
  return task_api::as_context<Worker>(__func__, worker_ctx);
}

doca_error_t doca_urom_worker_set_service(doca_urom_worker* worker_ctx,
                                          doca_urom_service* service_ctx) {
  return api::call(__func__, &Worker::set_service, worker_ctx, service_ctx);
}

doca_error_t doca_urom_worker_set_id(doca_urom_worker* worker_ctx, uint64_t worker_id) {
  return api::call(__func__, &Worker::set_id, worker_ctx, worker_id);
}

doca_error_t doca_urom_worker_set_plugins(doca_urom_worker* worker_ctx, uint64_t plugins) {
  return api::call(__func__, &Worker::set_plugins, worker_ctx, plugins);
}

doca_error_t doca_urom_worker_set_cpuset(doca_urom_worker* worker_ctx, doca_cpu_set_t cpuset) {
  return api::call(__func__, &Worker::set_cpus, worker_ctx, &cpuset);
}

doca_error_t doca_urom_worker_set_gid(doca_urom_worker* worker_ctx, uint32_t gid) {
  return api::call(__func__, &Worker::set_group, worker_ctx, gid);
}

doca_error_t doca_urom_worker_set_max_inflight_tasks(doca_urom_worker* worker_ctx,
                                                     uint32_t max_tasks) {
  return api::call(__func__, &Worker::set_max_tasks, worker_ctx, max_tasks);
}

doca_error_t doca_urom_worker_set_env(doca_urom_worker* worker_ctx, char* const env[],
                                      size_t count) {
  return api::call(__func__, &Worker::set_environment, worker_ctx, env, count);
}

doca_error_t doca_urom_worker_get_id(doca_urom_worker* worker_ctx, uint64_t* worker_id) {
  return api::get(__func__, worker_id, &Worker::id, worker_ctx);
}

doca_error_t doca_urom_worker_get_gid(doca_urom_worker* worker_ctx, uint32_t* worker_gid) {
  return api::get(__func__, worker_gid, &Worker::group, worker_ctx);
}

doca_error_t doca_urom_worker_cmd_task_allocate(doca_urom_worker* worker_ctx,
                                                doca_urom_worker_cmd_task** task) {
  return task_api::allocate(__func__, task, &Worker::commands, worker_ctx, {}, uint64_t{0});
}

doca_error_t doca_urom_worker_cmd_task_allocate_init(doca_urom_worker* worker_ctx, uint64_t plugin,
                                                     doca_urom_worker_cmd_task** task) {
  return task_api::allocate(__func__, task, &Worker::commands, worker_ctx, {}, plugin);
}

doca_error_t doca_urom_worker_cmd_task_release(doca_urom_worker_cmd_task* task) {
  return api::call(__func__, &CommandTask::release, task);
}

doca_task* doca_urom_worker_cmd_task_as_task(doca_urom_worker_cmd_task* task) {
  return task_api::as_task<CommandTask>(__func__, task);
}

void doca_urom_worker_cmd_task_set_plugin(doca_urom_worker_cmd_task* task, uint64_t plugin) {
  task_api::set(__func__, &CommandTask::plugin, task, plugin);
}

void doca_urom_worker_cmd_task_set_cb(doca_urom_worker_cmd_task* task,
                                      doca_urom_worker_cmd_task_completion_cb_t cb) {
  api::call(__func__, &CommandTask::set_callback, task, cb);
}

doca_buf* doca_urom_worker_cmd_task_get_payload(doca_urom_worker_cmd_task* task) {
  return task_api::get<doca_buf*>(__func__, &CommandTask::payload, task);
}

doca_buf* doca_urom_worker_cmd_task_get_response(doca_urom_worker_cmd_task* task) {
  return task_api::get<doca_buf*>(__func__, &CommandTask::response, task);
}

void* doca_urom_worker_cmd_task_get_user_data(doca_urom_worker_cmd_task* task) {
  return task_api::get<void*>(__func__, &CommandTask::scratch, task);
}
