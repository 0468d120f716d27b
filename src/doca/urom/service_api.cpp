// SPDX-License-Identifier: Apache-2.0
#include <doca_urom.h>

#include "doca/core/engine/task_api.hpp"
#include "doca/urom/service.hpp"

using namespace softdpu;
using urom::GroupTask;
using urom::Service;

doca_error_t doca_urom_service_create(doca_urom_service** service_ctx) {
  return api::get(__func__, service_ctx, [] { return std::make_unique<Service>(); });
}

doca_error_t doca_urom_service_destroy(doca_urom_service* service_ctx) {
  return api::destroy<Service>(__func__, service_ctx);
}

doca_ctx* doca_urom_service_as_ctx(doca_urom_service* service_ctx) {
  return task_api::as_context<Service>(__func__, service_ctx);
}

doca_error_t doca_urom_service_set_dev(doca_urom_service* service_ctx, doca_dev* dev) {
  return api::call(__func__, &Service::set_device, service_ctx, dev);
}

doca_error_t doca_urom_service_set_max_workers(doca_urom_service* service_ctx,
                                               uint32_t max_workers) {
  return api::call(__func__, &Service::set_max_workers, service_ctx, max_workers);
}

doca_error_t doca_urom_service_set_max_comm_msg_size(doca_urom_service* service_ctx,
                                                     size_t msg_size) {
  return api::call(__func__, &Service::set_message_size, service_ctx, msg_size);
}

doca_error_t doca_urom_service_get_plugins_list(doca_urom_service* service_ctx,
                                                const doca_urom_service_plugin_info** plugins,
                                                size_t* plugins_count) {
  return api::call(__func__, &Service::list_plugins, service_ctx, plugins, plugins_count);
}

doca_error_t doca_urom_service_get_cpuset(doca_urom_service* service_ctx, doca_cpu_set_t* cpuset) {
  return api::get(__func__, cpuset, &Service::cpus, service_ctx);
}

doca_error_t doca_urom_service_get_workers_by_gid_task_allocate(
    doca_urom_service* service_ctx, doca_urom_service_get_workers_by_gid_task** task) {
  return task_api::allocate(__func__, task, &Service::queries, service_ctx, {}, 0U,
                            GroupTask::Callback{});
}

doca_error_t doca_urom_service_get_workers_by_gid_task_allocate_init(
    doca_urom_service* service_ctx, uint32_t gid,
    doca_urom_service_get_workers_by_gid_task_completion_cb_t cb,
    doca_urom_service_get_workers_by_gid_task** task) {
  return task_api::allocate(__func__, task, &Service::queries, service_ctx, {}, gid, cb);
}

doca_error_t doca_urom_service_get_workers_by_gid_task_release(
    doca_urom_service_get_workers_by_gid_task* task) {
  return api::call(__func__, &GroupTask::release, task);
}

doca_task* doca_urom_service_get_workers_by_gid_task_as_task(
    doca_urom_service_get_workers_by_gid_task* task) {
  return task_api::as_task<GroupTask>(__func__, task);
}

void doca_urom_service_get_workers_by_gid_task_set_gid(
    doca_urom_service_get_workers_by_gid_task* task, uint32_t gid) {
  task_api::set(__func__, &GroupTask::group, task, gid);
}

void doca_urom_service_get_workers_by_gid_task_set_cb(
    doca_urom_service_get_workers_by_gid_task* task,
    doca_urom_service_get_workers_by_gid_task_completion_cb_t cb) {
  api::call(__func__, &GroupTask::set_callback, task, cb);
}

size_t doca_urom_service_get_workers_by_gid_task_get_workers_count(
    doca_urom_service_get_workers_by_gid_task* task) {
  return task_api::get<size_t>(__func__, &GroupTask::count, task);
}

const uint64_t* doca_urom_service_get_workers_by_gid_task_get_worker_ids(
    doca_urom_service_get_workers_by_gid_task* task) {
  return task_api::get<const uint64_t*>(__func__, &GroupTask::first, task);
}
