// SPDX-License-Identifier: Apache-2.0
// doca_sta_be.h and doca_sta_subsystem.h.

#include <doca_sta_be.h>
#include <doca_sta_subsystem.h>

#include "doca/core/memory/mmap.hpp"
#include "doca/sta/main_context.hpp"

using namespace softdpu;
using namespace softdpu::sta;

extern "C" {

doca_error_t doca_sta_be_create(doca_sta* sta, doca_sta_be_handle** be_handle) {
  return api::get(__func__, be_handle, &MainContext::create_back_end, sta);
}

doca_error_t doca_sta_be_destroy(doca_sta_be_handle* be_handle) {
  return api::destroy<BackEnd>(__func__, be_handle);
}

doca_error_t doca_sta_be_add_queue(doca_sta_be_handle* be_handle, doca_mmap* sq,
                                   doca_mmap* sq_db_reg, uint16_t sq_db_offset, doca_mmap* cq,
                                   doca_mmap* cq_db_reg, uint16_t cq_db_offset,
                                   doca_sta_be_q_handle** be_q_handle) {
  using core::Mmap;
  const auto body = [](BackEnd& back_end, const Mmap& submissions, const Mmap& tail,
                       uint16_t tail_offset, const Mmap& completions, const Mmap& head,
                       uint16_t head_offset) -> Result<BackEndQueue*> {
    Result<QueueMemory> memory =
        QueueMemory::checked(submissions, {tail, tail_offset}, completions, {head, head_offset});
    SOFTDPU_TRY(memory);
    return back_end.context.add_queue(back_end, std::move(*memory));
  };
  return api::get(__func__, be_q_handle, body, be_handle, sq, sq_db_reg, sq_db_offset, cq,
                  cq_db_reg, cq_db_offset);
}

doca_error_t doca_sta_be_task_destroy_queue_set_conf(
    doca_sta* sta, doca_sta_task_completion_cb_t task_completion_cb,
    doca_sta_task_completion_cb_t task_error_cb) {
  return configure_tasks(__func__, &MainContext::queue_removals, sta, task_completion_cb,
                         task_error_cb);
}

doca_error_t doca_sta_be_destroy_queue_task_alloc_init(doca_sta_be_q_handle* be_q_handle,
                                                       doca_data user_data,
                                                       doca_sta_producer_task_send** task) {
  const auto body = [user_data](BackEndQueue& queue) {
    return queue.back_end.context.queue_removals.allocate(user_data, queue);
  };
  return api::get(__func__, task, body, be_q_handle);
}

doca_error_t doca_sta_subsystem_create(doca_sta* sta, const char* nqn,
                                       doca_sta_subs_handle** subs_handle) {
  return api::get(__func__, subs_handle, &MainContext::create_subsystem, sta, nqn);
}

doca_error_t doca_sta_subsystem_destroy(doca_sta_subs_handle* subs_handle) {
  return api::destroy<Subsystem>(__func__, subs_handle);
}

doca_error_t doca_sta_subsystem_add_dev(doca_sta_subs_handle* subs_handle, const doca_dev* dev) {
  const auto body = [](Subsystem& subsystem, const core::Device& device) {
    return subsystem.context.add_device_to(subsystem, device);
  };
  return api::call(__func__, body, subs_handle, dev);
}

doca_error_t doca_sta_subsystem_add_ns(doca_sta_subs_handle* subs_handle, uint32_t fe_ns_id,
                                       uint32_t ns_block_size, uint32_t be_ns_id,
                                       doca_sta_be_handle* be_handle,
                                       doca_sta_ns_handle** ns_handle) {
  const auto body = [=](Subsystem& subsystem, BackEnd& back_end) {
    return subsystem.context.add_namespace(subsystem, fe_ns_id, ns_block_size, be_ns_id, back_end);
  };
  return api::get(__func__, ns_handle, body, subs_handle, be_handle);
}

doca_error_t doca_sta_subsystem_rm_ns(doca_sta_subs_handle* subs_handle,
                                      doca_sta_ns_handle* ns_handle) {
  const auto body = [ns_handle](Subsystem& subsystem) -> Status {
    // Not a parameter, which would pin it against its own destruction.
    const Result<Namespace*> space = require_live<Namespace>(to_handle(ns_handle));
    SOFTDPU_TRY(space);
    SOFTDPU_TRY(require_same(**space, (*space)->subsystem, subsystem));
    return subsystem.context.remove_now(**space);
  };
  return api::call(__func__, body, subs_handle);
}

doca_error_t doca_sta_subsystem_task_rm_ns_set_conf(
    doca_sta* sta, doca_sta_task_completion_cb_t task_completion_cb,
    doca_sta_task_completion_cb_t task_error_cb) {
  return configure_tasks(__func__, &MainContext::namespace_removals, sta, task_completion_cb,
                         task_error_cb);
}

doca_error_t doca_sta_subsystem_task_rm_ns_alloc_init(doca_sta_subs_handle* subs_handle,
                                                      doca_sta_ns_handle* ns_handle,
                                                      doca_data user_data,
                                                      doca_sta_producer_task_send** task) {
  const auto body = [user_data](Subsystem& subsystem,
                                Namespace& space) -> Result<RemovalTask<Namespace>*> {
    SOFTDPU_TRY(require_same(space, space.subsystem, subsystem));
    return subsystem.context.namespace_removals.allocate(user_data, space);
  };
  return api::get(__func__, task, body, subs_handle, ns_handle);
}

}  // extern "C"
