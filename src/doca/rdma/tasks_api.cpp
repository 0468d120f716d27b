// SPDX-License-Identifier: Apache-2.0
#include <doca_rdma.h>

#include "doca/core/device/capability.hpp"
#include "doca/core/engine/task_api.hpp"
#include "doca/rdma/context.hpp"

namespace softdpu::rdma {
namespace {

doca_error_t supports_atomics(Call function, const doca_devinfo* devinfo) {
  const auto body = [](const core::DevInfo& device) -> Status {
    const bool yes = Port(core::Nic::of(device.info())->context()).atomics;
    return yes ? DOCA_SUCCESS : DOCA_ERROR_NOT_SUPPORTED;
  };
  return api::call(function, body, devinfo);
}

/// A field that all tasks have, named through one type so that only its handles are accepted.
template <class T, class Field>
constexpr Field T::*field_of(Field Task::*field) {
  return field;
}

}  // namespace

// Inside a namespace, gcc does not take the visibility from the header.
#pragma GCC visibility push(default)
extern "C" {

doca_error_t doca_rdma_cap_task_receive_is_supported(const doca_devinfo* devinfo) {
  return core::cap::supported(__func__, devinfo);
}

doca_error_t doca_rdma_task_receive_set_conf(doca_rdma* rdma,
                                             doca_rdma_task_receive_completion_cb_t on_success,
                                             doca_rdma_task_receive_completion_cb_t on_error,
                                             uint32_t num_tasks) {
  return task_api::configure(__func__, &Context::receives, rdma, on_success, on_error, num_tasks);
}

doca_error_t doca_rdma_task_receive_allocate_init(doca_rdma* rdma, doca_buf* dst_buf,
                                                  doca_data user_data,
                                                  doca_rdma_task_receive** task) {
  return task_api::allocate(__func__, task, &Context::receives, rdma, user_data, dst_buf);
}

doca_task* doca_rdma_task_receive_as_task(doca_rdma_task_receive* task) {
  return task_api::as_task<ReceiveTask>(__func__, task);
}

void doca_rdma_task_receive_set_dst_buf(doca_rdma_task_receive* task, doca_buf* dst_buf) {
  task_api::set(__func__, field_of<ReceiveTask>(&Task::destination), task, dst_buf);
}

doca_buf* doca_rdma_task_receive_get_dst_buf(const doca_rdma_task_receive* task) {
  return task_api::get<doca_buf*>(__func__, field_of<ReceiveTask>(&Task::destination), task);
}

doca_rdma_opcode doca_rdma_task_receive_get_result_opcode(const doca_rdma_task_receive* task) {
  return task_api::get<doca_rdma_opcode>(__func__, &ReceiveTask::opcode, task);
}

uint32_t doca_rdma_task_receive_get_result_len(const doca_rdma_task_receive* task) {
  return task_api::get<uint32_t>(__func__, field_of<ReceiveTask>(&Task::result_length), task);
}

doca_be32_t doca_rdma_task_receive_get_result_immediate_data(const doca_rdma_task_receive* task) {
  return task_api::get<doca_be32_t>(__func__, field_of<ReceiveTask>(&Task::immediate), task);
}

const doca_rdma_connection* doca_rdma_task_receive_get_result_rdma_connection(
    const doca_rdma_task_receive* task) {
  return task_api::get<const doca_rdma_connection*>(__func__,
                                                    field_of<ReceiveTask>(&Task::connection), task);
}

doca_error_t doca_rdma_cap_task_send_is_supported(const doca_devinfo* devinfo) {
  return core::cap::supported(__func__, devinfo);
}

doca_error_t doca_rdma_task_send_set_conf(doca_rdma* rdma,
                                          doca_rdma_task_send_completion_cb_t on_success,
                                          doca_rdma_task_send_completion_cb_t on_error,
                                          uint32_t num_tasks) {
  return task_api::configure(__func__, &Context::sends, rdma, on_success, on_error, num_tasks);
}

doca_error_t doca_rdma_task_send_allocate_init(doca_rdma* rdma,
                                               doca_rdma_connection* rdma_connection,
                                               const doca_buf* src_buf, doca_data user_data,
                                               doca_rdma_task_send** task) {
  return task_api::allocate(__func__, task, &Context::sends, rdma, user_data, rdma_connection,
                            src_buf);
}

doca_task* doca_rdma_task_send_as_task(doca_rdma_task_send* task) {
  return task_api::as_task<SendTask>(__func__, task);
}

void doca_rdma_task_send_set_src_buf(doca_rdma_task_send* task, const doca_buf* src_buf) {
  task_api::set(__func__, field_of<SendTask>(&Task::source), task, src_buf);
}

const doca_buf* doca_rdma_task_send_get_src_buf(const doca_rdma_task_send* task) {
  return task_api::get<const doca_buf*>(__func__, field_of<SendTask>(&Task::source), task);
}

void doca_rdma_task_send_set_rdma_connection(doca_rdma_task_send* task,
                                             doca_rdma_connection* rdma_connection) {
  task_api::set(__func__, field_of<SendTask>(&Task::connection), task, rdma_connection);
}

const doca_rdma_connection* doca_rdma_task_send_get_rdma_connection(
    const doca_rdma_task_send* task) {
  return task_api::get<const doca_rdma_connection*>(__func__, field_of<SendTask>(&Task::connection),
                                                    task);
}

doca_error_t doca_rdma_cap_task_send_imm_is_supported(const doca_devinfo* devinfo) {
  return core::cap::supported(__func__, devinfo);
}

doca_error_t doca_rdma_task_send_imm_set_conf(doca_rdma* rdma,
                                              doca_rdma_task_send_imm_completion_cb_t on_success,
                                              doca_rdma_task_send_imm_completion_cb_t on_error,
                                              uint32_t num_tasks) {
  return task_api::configure(__func__, &Context::immediate_sends, rdma, on_success, on_error,
                             num_tasks);
}

doca_error_t doca_rdma_task_send_imm_allocate_init(doca_rdma* rdma,
                                                   doca_rdma_connection* rdma_connection,
                                                   const doca_buf* src_buf,
                                                   doca_be32_t immediate_data, doca_data user_data,
                                                   doca_rdma_task_send_imm** task) {
  return task_api::allocate(__func__, task, &Context::immediate_sends, rdma, user_data,
                            rdma_connection, src_buf, immediate_data);
}

doca_task* doca_rdma_task_send_imm_as_task(doca_rdma_task_send_imm* task) {
  return task_api::as_task<SendImmediateTask>(__func__, task);
}

void doca_rdma_task_send_imm_set_src_buf(doca_rdma_task_send_imm* task, const doca_buf* src_buf) {
  task_api::set(__func__, field_of<SendImmediateTask>(&Task::source), task, src_buf);
}

const doca_buf* doca_rdma_task_send_imm_get_src_buf(const doca_rdma_task_send_imm* task) {
  return task_api::get<const doca_buf*>(__func__, field_of<SendImmediateTask>(&Task::source), task);
}

void doca_rdma_task_send_imm_set_immediate_data(doca_rdma_task_send_imm* task,
                                                doca_be32_t immediate_data) {
  task_api::set(__func__, field_of<SendImmediateTask>(&Task::immediate), task, immediate_data);
}

doca_be32_t doca_rdma_task_send_imm_get_immediate_data(const doca_rdma_task_send_imm* task) {
  return task_api::get<doca_be32_t>(__func__, field_of<SendImmediateTask>(&Task::immediate), task);
}

void doca_rdma_task_send_imm_set_rdma_connection(doca_rdma_task_send_imm* task,
                                                 doca_rdma_connection* rdma_connection) {
  task_api::set(__func__, field_of<SendImmediateTask>(&Task::connection), task, rdma_connection);
}

const doca_rdma_connection* doca_rdma_task_send_imm_get_rdma_connection(
    const doca_rdma_task_send_imm* task) {
  return task_api::get<const doca_rdma_connection*>(
      __func__, field_of<SendImmediateTask>(&Task::connection), task);
}

doca_error_t doca_rdma_cap_task_read_is_supported(const doca_devinfo* devinfo) {
  return core::cap::supported(__func__, devinfo);
}

doca_error_t doca_rdma_task_read_set_conf(doca_rdma* rdma,
                                          doca_rdma_task_read_completion_cb_t on_success,
                                          doca_rdma_task_read_completion_cb_t on_error,
                                          uint32_t num_tasks) {
  return task_api::configure(__func__, &Context::reads, rdma, on_success, on_error, num_tasks);
}

doca_error_t doca_rdma_task_read_allocate_init(doca_rdma* rdma,
                                               doca_rdma_connection* rdma_connection,
                                               const doca_buf* src_buf, doca_buf* dst_buf,
                                               doca_data user_data, doca_rdma_task_read** task) {
  return task_api::allocate(__func__, task, &Context::reads, rdma, user_data, rdma_connection,
                            src_buf, dst_buf);
}

doca_task* doca_rdma_task_read_as_task(doca_rdma_task_read* task) {
  return task_api::as_task<ReadTask>(__func__, task);
}

void doca_rdma_task_read_set_src_buf(doca_rdma_task_read* task, const doca_buf* src_buf) {
  task_api::set(__func__, field_of<ReadTask>(&Task::source), task, src_buf);
}

const doca_buf* doca_rdma_task_read_get_src_buf(const doca_rdma_task_read* task) {
  return task_api::get<const doca_buf*>(__func__, field_of<ReadTask>(&Task::source), task);
}

void doca_rdma_task_read_set_dst_buf(doca_rdma_task_read* task, doca_buf* dst_buf) {
  task_api::set(__func__, field_of<ReadTask>(&Task::destination), task, dst_buf);
}

doca_buf* doca_rdma_task_read_get_dst_buf(const doca_rdma_task_read* task) {
  return task_api::get<doca_buf*>(__func__, field_of<ReadTask>(&Task::destination), task);
}

uint32_t doca_rdma_task_read_get_result_len(const doca_rdma_task_read* task) {
  return task_api::get<uint32_t>(__func__, field_of<ReadTask>(&Task::result_length), task);
}

void doca_rdma_task_read_set_rdma_connection(doca_rdma_task_read* task,
                                             doca_rdma_connection* rdma_connection) {
  task_api::set(__func__, field_of<ReadTask>(&Task::connection), task, rdma_connection);
}

const doca_rdma_connection* doca_rdma_task_read_get_rdma_connection(
    const doca_rdma_task_read* task) {
  return task_api::get<const doca_rdma_connection*>(__func__, field_of<ReadTask>(&Task::connection),
                                                    task);
}

doca_error_t doca_rdma_cap_task_write_is_supported(const doca_devinfo* devinfo) {
  return core::cap::supported(__func__, devinfo);
}

doca_error_t doca_rdma_task_write_set_conf(doca_rdma* rdma,
                                           doca_rdma_task_write_completion_cb_t on_success,
                                           doca_rdma_task_write_completion_cb_t on_error,
                                           uint32_t num_tasks) {
  return task_api::configure(__func__, &Context::writes, rdma, on_success, on_error, num_tasks);
}

doca_error_t doca_rdma_task_write_allocate_init(doca_rdma* rdma,
                                                doca_rdma_connection* rdma_connection,
                                                const doca_buf* src_buf, doca_buf* dst_buf,
                                                doca_data user_data, doca_rdma_task_write** task) {
  return task_api::allocate(__func__, task, &Context::writes, rdma, user_data, rdma_connection,
                            src_buf, dst_buf);
}

doca_task* doca_rdma_task_write_as_task(doca_rdma_task_write* task) {
  return task_api::as_task<WriteTask>(__func__, task);
}

void doca_rdma_task_write_set_src_buf(doca_rdma_task_write* task, const doca_buf* src_buf) {
  task_api::set(__func__, field_of<WriteTask>(&Task::source), task, src_buf);
}

const doca_buf* doca_rdma_task_write_get_src_buf(const doca_rdma_task_write* task) {
  return task_api::get<const doca_buf*>(__func__, field_of<WriteTask>(&Task::source), task);
}

void doca_rdma_task_write_set_dst_buf(doca_rdma_task_write* task, doca_buf* dst_buf) {
  task_api::set(__func__, field_of<WriteTask>(&Task::destination), task, dst_buf);
}

doca_buf* doca_rdma_task_write_get_dst_buf(const doca_rdma_task_write* task) {
  return task_api::get<doca_buf*>(__func__, field_of<WriteTask>(&Task::destination), task);
}

void doca_rdma_task_write_set_rdma_connection(doca_rdma_task_write* task,
                                              doca_rdma_connection* rdma_connection) {
  task_api::set(__func__, field_of<WriteTask>(&Task::connection), task, rdma_connection);
}

const doca_rdma_connection* doca_rdma_task_write_get_rdma_connection(
    const doca_rdma_task_write* task) {
  return task_api::get<const doca_rdma_connection*>(__func__,
                                                    field_of<WriteTask>(&Task::connection), task);
}

doca_error_t doca_rdma_cap_task_write_imm_is_supported(const doca_devinfo* devinfo) {
  return core::cap::supported(__func__, devinfo);
}

doca_error_t doca_rdma_task_write_imm_set_conf(doca_rdma* rdma,
                                               doca_rdma_task_write_imm_completion_cb_t on_success,
                                               doca_rdma_task_write_imm_completion_cb_t on_error,
                                               uint32_t num_tasks) {
  return task_api::configure(__func__, &Context::immediate_writes, rdma, on_success, on_error,
                             num_tasks);
}

doca_error_t doca_rdma_task_write_imm_allocate_init(doca_rdma* rdma,
                                                    doca_rdma_connection* rdma_connection,
                                                    const doca_buf* src_buf, doca_buf* dst_buf,
                                                    doca_be32_t immediate_data, doca_data user_data,
                                                    doca_rdma_task_write_imm** task) {
  return task_api::allocate(__func__, task, &Context::immediate_writes, rdma, user_data,
                            rdma_connection, src_buf, dst_buf, immediate_data);
}

doca_task* doca_rdma_task_write_imm_as_task(doca_rdma_task_write_imm* task) {
  return task_api::as_task<WriteImmediateTask>(__func__, task);
}

void doca_rdma_task_write_imm_set_src_buf(doca_rdma_task_write_imm* task, const doca_buf* src_buf) {
  task_api::set(__func__, field_of<WriteImmediateTask>(&Task::source), task, src_buf);
}

const doca_buf* doca_rdma_task_write_imm_get_src_buf(const doca_rdma_task_write_imm* task) {
  return task_api::get<const doca_buf*>(__func__, field_of<WriteImmediateTask>(&Task::source),
                                        task);
}

void doca_rdma_task_write_imm_set_dst_buf(doca_rdma_task_write_imm* task, doca_buf* dst_buf) {
  task_api::set(__func__, field_of<WriteImmediateTask>(&Task::destination), task, dst_buf);
}

doca_buf* doca_rdma_task_write_imm_get_dst_buf(const doca_rdma_task_write_imm* task) {
  return task_api::get<doca_buf*>(__func__, field_of<WriteImmediateTask>(&Task::destination), task);
}

void doca_rdma_task_write_imm_set_immediate_data(doca_rdma_task_write_imm* task,
                                                 doca_be32_t immediate_data) {
  task_api::set(__func__, field_of<WriteImmediateTask>(&Task::immediate), task, immediate_data);
}

doca_be32_t doca_rdma_task_write_imm_get_immediate_data(const doca_rdma_task_write_imm* task) {
  return task_api::get<doca_be32_t>(__func__, field_of<WriteImmediateTask>(&Task::immediate), task);
}

void doca_rdma_task_write_imm_set_rdma_connection(doca_rdma_task_write_imm* task,
                                                  doca_rdma_connection* rdma_connection) {
  task_api::set(__func__, field_of<WriteImmediateTask>(&Task::connection), task, rdma_connection);
}

const doca_rdma_connection* doca_rdma_task_write_imm_get_rdma_connection(
    const doca_rdma_task_write_imm* task) {
  return task_api::get<const doca_rdma_connection*>(
      __func__, field_of<WriteImmediateTask>(&Task::connection), task);
}

doca_error_t doca_rdma_cap_task_atomic_cmp_swp_is_supported(const doca_devinfo* devinfo) {
  return supports_atomics(__func__, devinfo);
}

doca_error_t doca_rdma_task_atomic_cmp_swp_set_conf(
    doca_rdma* rdma, doca_rdma_task_atomic_cmp_swp_completion_cb_t on_success,
    doca_rdma_task_atomic_cmp_swp_completion_cb_t on_error, uint32_t num_tasks) {
  return task_api::configure(__func__, &Context::compare_swaps, rdma, on_success, on_error,
                             num_tasks);
}

doca_error_t doca_rdma_task_atomic_cmp_swp_allocate_init(doca_rdma* rdma,
                                                         doca_rdma_connection* rdma_connection,
                                                         doca_buf* dst_buf, doca_buf* result_buf,
                                                         uint64_t cmp_data, uint64_t swap_data,
                                                         doca_data user_data,
                                                         doca_rdma_task_atomic_cmp_swp** task) {
  return task_api::allocate(__func__, task, &Context::compare_swaps, rdma, user_data,
                            rdma_connection, dst_buf, result_buf, cmp_data, swap_data);
}

doca_task* doca_rdma_task_atomic_cmp_swp_as_task(doca_rdma_task_atomic_cmp_swp* task) {
  return task_api::as_task<CompareSwapTask>(__func__, task);
}

void doca_rdma_task_atomic_cmp_swp_set_dst_buf(doca_rdma_task_atomic_cmp_swp* task,
                                               doca_buf* dst_buf) {
  task_api::set(__func__, field_of<CompareSwapTask>(&Task::destination), task, dst_buf);
}

doca_buf* doca_rdma_task_atomic_cmp_swp_get_dst_buf(const doca_rdma_task_atomic_cmp_swp* task) {
  return task_api::get<doca_buf*>(__func__, field_of<CompareSwapTask>(&Task::destination), task);
}

void doca_rdma_task_atomic_cmp_swp_set_result_buf(doca_rdma_task_atomic_cmp_swp* task,
                                                  doca_buf* result_buf) {
  task_api::set(__func__, field_of<CompareSwapTask>(&Task::result), task, result_buf);
}

doca_buf* doca_rdma_task_atomic_cmp_swp_get_result_buf(const doca_rdma_task_atomic_cmp_swp* task) {
  return task_api::get<doca_buf*>(__func__, field_of<CompareSwapTask>(&Task::result), task);
}

void doca_rdma_task_atomic_cmp_swp_set_cmp_data(doca_rdma_task_atomic_cmp_swp* task,
                                                uint64_t cmp_data) {
  task_api::set(__func__, field_of<CompareSwapTask>(&Task::operand), task, cmp_data);
}

uint64_t doca_rdma_task_atomic_cmp_swp_get_cmp_data(const doca_rdma_task_atomic_cmp_swp* task) {
  return task_api::get<uint64_t>(__func__, field_of<CompareSwapTask>(&Task::operand), task);
}

void doca_rdma_task_atomic_cmp_swp_set_swap_data(doca_rdma_task_atomic_cmp_swp* task,
                                                 uint64_t swap_data) {
  task_api::set(__func__, field_of<CompareSwapTask>(&Task::swap), task, swap_data);
}

uint64_t doca_rdma_task_atomic_cmp_swp_get_swap_data(const doca_rdma_task_atomic_cmp_swp* task) {
  return task_api::get<uint64_t>(__func__, field_of<CompareSwapTask>(&Task::swap), task);
}

void doca_rdma_task_atomic_cmp_swp_set_rdma_connection(doca_rdma_task_atomic_cmp_swp* task,
                                                       doca_rdma_connection* rdma_connection) {
  task_api::set(__func__, field_of<CompareSwapTask>(&Task::connection), task, rdma_connection);
}

const doca_rdma_connection* doca_rdma_task_atomic_cmp_swp_get_rdma_connection(
    const doca_rdma_task_atomic_cmp_swp* task) {
  return task_api::get<const doca_rdma_connection*>(
      __func__, field_of<CompareSwapTask>(&Task::connection), task);
}

doca_error_t doca_rdma_cap_task_atomic_fetch_add_is_supported(const doca_devinfo* devinfo) {
  return supports_atomics(__func__, devinfo);
}

doca_error_t doca_rdma_task_atomic_fetch_add_set_conf(
    doca_rdma* rdma, doca_rdma_task_atomic_fetch_add_completion_cb_t on_success,
    doca_rdma_task_atomic_fetch_add_completion_cb_t on_error, uint32_t num_tasks) {
  return task_api::configure(__func__, &Context::fetch_adds, rdma, on_success, on_error, num_tasks);
}

doca_error_t doca_rdma_task_atomic_fetch_add_allocate_init(doca_rdma* rdma,
                                                           doca_rdma_connection* rdma_connection,
                                                           doca_buf* dst_buf, doca_buf* result_buf,
                                                           uint64_t add_data, doca_data user_data,
                                                           doca_rdma_task_atomic_fetch_add** task) {
  return task_api::allocate(__func__, task, &Context::fetch_adds, rdma, user_data, rdma_connection,
                            dst_buf, result_buf, add_data);
}

doca_task* doca_rdma_task_atomic_fetch_add_as_task(doca_rdma_task_atomic_fetch_add* task) {
  return task_api::as_task<FetchAddTask>(__func__, task);
}

void doca_rdma_task_atomic_fetch_add_set_dst_buf(doca_rdma_task_atomic_fetch_add* task,
                                                 doca_buf* dst_buf) {
  task_api::set(__func__, field_of<FetchAddTask>(&Task::destination), task, dst_buf);
}

doca_buf* doca_rdma_task_atomic_fetch_add_get_dst_buf(const doca_rdma_task_atomic_fetch_add* task) {
  return task_api::get<doca_buf*>(__func__, field_of<FetchAddTask>(&Task::destination), task);
}

void doca_rdma_task_atomic_fetch_add_set_result_buf(doca_rdma_task_atomic_fetch_add* task,
                                                    doca_buf* result_buf) {
  task_api::set(__func__, field_of<FetchAddTask>(&Task::result), task, result_buf);
}

doca_buf* doca_rdma_task_atomic_fetch_add_get_result_buf(
    const doca_rdma_task_atomic_fetch_add* task) {
  return task_api::get<doca_buf*>(__func__, field_of<FetchAddTask>(&Task::result), task);
}

void doca_rdma_task_atomic_fetch_add_set_add_data(doca_rdma_task_atomic_fetch_add* task,
                                                  uint64_t add_data) {
  task_api::set(__func__, field_of<FetchAddTask>(&Task::operand), task, add_data);
}

uint64_t doca_rdma_task_atomic_fetch_add_get_add_data(const doca_rdma_task_atomic_fetch_add* task) {
  return task_api::get<uint64_t>(__func__, field_of<FetchAddTask>(&Task::operand), task);
}

void doca_rdma_task_atomic_fetch_add_set_rdma_connection(doca_rdma_task_atomic_fetch_add* task,
                                                         doca_rdma_connection* rdma_connection) {
  task_api::set(__func__, field_of<FetchAddTask>(&Task::connection), task, rdma_connection);
}

const doca_rdma_connection* doca_rdma_task_atomic_fetch_add_get_rdma_connection(
    const doca_rdma_task_atomic_fetch_add* task) {
  return task_api::get<const doca_rdma_connection*>(
      __func__, field_of<FetchAddTask>(&Task::connection), task);
}

doca_error_t doca_rdma_cap_task_remote_net_sync_event_get_is_supported(
    const doca_devinfo* devinfo) {
  return core::cap::supported(__func__, devinfo);
}

doca_error_t doca_rdma_task_remote_net_sync_event_get_set_conf(
    doca_rdma* rdma, doca_rdma_task_remote_net_sync_event_get_completion_cb_t on_success,
    doca_rdma_task_remote_net_sync_event_get_completion_cb_t on_error, uint32_t num_tasks) {
  return task_api::configure(__func__, &Context::event_gets, rdma, on_success, on_error, num_tasks);
}

doca_error_t doca_rdma_task_remote_net_sync_event_get_allocate_init(
    doca_rdma* rdma, doca_rdma_connection* rdma_connection, const doca_sync_event_remote_net* event,
    doca_buf* dst_buf, doca_data user_data, doca_rdma_task_remote_net_sync_event_get** task) {
  return task_api::allocate(__func__, task, &Context::event_gets, rdma, user_data, rdma_connection,
                            event, dst_buf);
}

doca_task* doca_rdma_task_remote_net_sync_event_get_as_task(
    doca_rdma_task_remote_net_sync_event_get* task) {
  return task_api::as_task<EventGetTask>(__func__, task);
}

void doca_rdma_task_remote_net_sync_event_get_set_sync_event(
    doca_rdma_task_remote_net_sync_event_get* task, const doca_sync_event_remote_net* event) {
  task_api::set(__func__, field_of<EventGetTask>(&Task::event), task, event);
}

const doca_sync_event_remote_net* doca_rdma_task_remote_net_sync_event_get_get_sync_event(
    const doca_rdma_task_remote_net_sync_event_get* task) {
  return task_api::get<const doca_sync_event_remote_net*>(
      __func__, field_of<EventGetTask>(&Task::event), task);
}

void doca_rdma_task_remote_net_sync_event_get_set_dst_buf(
    doca_rdma_task_remote_net_sync_event_get* task, doca_buf* dst_buf) {
  task_api::set(__func__, field_of<EventGetTask>(&Task::destination), task, dst_buf);
}

doca_buf* doca_rdma_task_remote_net_sync_event_get_get_dst_buf(
    const doca_rdma_task_remote_net_sync_event_get* task) {
  return task_api::get<doca_buf*>(__func__, field_of<EventGetTask>(&Task::destination), task);
}

uint32_t doca_rdma_task_remote_net_sync_event_get_get_result_len(
    const doca_rdma_task_remote_net_sync_event_get* task) {
  return task_api::get<uint32_t>(__func__, field_of<EventGetTask>(&Task::result_length), task);
}

void doca_rdma_task_remote_net_sync_event_get_set_rdma_connection(
    doca_rdma_task_remote_net_sync_event_get* task, doca_rdma_connection* rdma_connection) {
  task_api::set(__func__, field_of<EventGetTask>(&Task::connection), task, rdma_connection);
}

const doca_rdma_connection* doca_rdma_task_remote_net_sync_event_get_get_rdma_connection(
    const doca_rdma_task_remote_net_sync_event_get* task) {
  return task_api::get<const doca_rdma_connection*>(
      __func__, field_of<EventGetTask>(&Task::connection), task);
}

doca_error_t doca_rdma_cap_task_remote_net_sync_event_notify_set_is_supported(
    const doca_devinfo* devinfo) {
  return core::cap::supported(__func__, devinfo);
}

doca_error_t doca_rdma_task_remote_net_sync_event_notify_set_set_conf(
    doca_rdma* rdma, doca_rdma_task_remote_net_sync_event_notify_set_completion_cb_t on_success,
    doca_rdma_task_remote_net_sync_event_notify_set_completion_cb_t on_error, uint32_t num_tasks) {
  return task_api::configure(__func__, &Context::event_sets, rdma, on_success, on_error, num_tasks);
}

doca_error_t doca_rdma_task_remote_net_sync_event_notify_set_allocate_init(
    doca_rdma* rdma, doca_rdma_connection* rdma_connection, doca_sync_event_remote_net* event,
    const doca_buf* src_buf, doca_data user_data,
    doca_rdma_task_remote_net_sync_event_notify_set** task) {
  return task_api::allocate(__func__, task, &Context::event_sets, rdma, user_data, rdma_connection,
                            event, src_buf);
}

doca_task* doca_rdma_task_remote_net_sync_event_notify_set_as_task(
    doca_rdma_task_remote_net_sync_event_notify_set* task) {
  return task_api::as_task<EventSetTask>(__func__, task);
}

void doca_rdma_task_remote_net_sync_event_notify_set_set_sync_event(
    doca_rdma_task_remote_net_sync_event_notify_set* task, doca_sync_event_remote_net* event) {
  task_api::set(__func__, field_of<EventSetTask>(&Task::event), task, event);
}

doca_sync_event_remote_net* doca_rdma_task_remote_net_sync_event_notify_set_get_sync_event(
    const doca_rdma_task_remote_net_sync_event_notify_set* task) {
  return task_api::get<doca_sync_event_remote_net*>(__func__, field_of<EventSetTask>(&Task::event),
                                                    task);
}

void doca_rdma_task_remote_net_sync_event_notify_set_set_rdma_connection(
    doca_rdma_task_remote_net_sync_event_notify_set* task, doca_rdma_connection* rdma_connection) {
  task_api::set(__func__, field_of<EventSetTask>(&Task::connection), task, rdma_connection);
}

const doca_rdma_connection* doca_rdma_task_remote_net_sync_event_notify_set_get_rdma_connection(
    const doca_rdma_task_remote_net_sync_event_notify_set* task) {
  return task_api::get<const doca_rdma_connection*>(
      __func__, field_of<EventSetTask>(&Task::connection), task);
}

void doca_rdma_task_remote_net_sync_event_notify_set_set_src_buf(
    doca_rdma_task_remote_net_sync_event_notify_set* task, const doca_buf* src_buf) {
  task_api::set(__func__, field_of<EventSetTask>(&Task::source), task, src_buf);
}

const doca_buf* doca_rdma_task_remote_net_sync_event_notify_set_get_src_buf(
    const doca_rdma_task_remote_net_sync_event_notify_set* task) {
  return task_api::get<const doca_buf*>(__func__, field_of<EventSetTask>(&Task::source), task);
}

doca_error_t doca_rdma_cap_task_remote_net_sync_event_notify_add_is_supported(
    const doca_devinfo* devinfo) {
  return supports_atomics(__func__, devinfo);
}

doca_error_t doca_rdma_task_remote_net_sync_event_notify_add_set_conf(
    doca_rdma* rdma, doca_rdma_task_remote_net_sync_event_notify_add_completion_cb_t on_success,
    doca_rdma_task_remote_net_sync_event_notify_add_completion_cb_t on_error, uint32_t num_tasks) {
  return task_api::configure(__func__, &Context::event_adds, rdma, on_success, on_error, num_tasks);
}

doca_error_t doca_rdma_task_remote_net_sync_event_notify_add_allocate_init(
    doca_rdma* rdma, doca_rdma_connection* rdma_connection, doca_sync_event_remote_net* event,
    doca_buf* result_buf, uint64_t add_data, doca_data user_data,
    doca_rdma_task_remote_net_sync_event_notify_add** task) {
  return task_api::allocate(__func__, task, &Context::event_adds, rdma, user_data, rdma_connection,
                            event, result_buf, add_data);
}

doca_task* doca_rdma_task_remote_net_sync_event_notify_add_as_task(
    doca_rdma_task_remote_net_sync_event_notify_add* task) {
  return task_api::as_task<EventAddTask>(__func__, task);
}

void doca_rdma_task_remote_net_sync_event_notify_add_set_sync_event(
    doca_rdma_task_remote_net_sync_event_notify_add* task, doca_sync_event_remote_net* event) {
  task_api::set(__func__, field_of<EventAddTask>(&Task::event), task, event);
}

doca_sync_event_remote_net* doca_rdma_task_remote_net_sync_event_notify_add_get_sync_event(
    const doca_rdma_task_remote_net_sync_event_notify_add* task) {
  return task_api::get<doca_sync_event_remote_net*>(__func__, field_of<EventAddTask>(&Task::event),
                                                    task);
}

void doca_rdma_task_remote_net_sync_event_notify_add_set_result_buf(
    doca_rdma_task_remote_net_sync_event_notify_add* task, doca_buf* result_buf) {
  task_api::set(__func__, field_of<EventAddTask>(&Task::result), task, result_buf);
}

doca_buf* doca_rdma_task_remote_net_sync_event_notify_add_get_result_buf(
    const doca_rdma_task_remote_net_sync_event_notify_add* task) {
  return task_api::get<doca_buf*>(__func__, field_of<EventAddTask>(&Task::result), task);
}

void doca_rdma_task_remote_net_sync_event_notify_add_set_add_data(
    doca_rdma_task_remote_net_sync_event_notify_add* task, uint64_t add_data) {
  task_api::set(__func__, field_of<EventAddTask>(&Task::operand), task, add_data);
}

uint64_t doca_rdma_task_remote_net_sync_event_notify_add_get_add_data(
    const doca_rdma_task_remote_net_sync_event_notify_add* task) {
  return task_api::get<uint64_t>(__func__, field_of<EventAddTask>(&Task::operand), task);
}

void doca_rdma_task_remote_net_sync_event_notify_add_set_rdma_connection(
    doca_rdma_task_remote_net_sync_event_notify_add* task, doca_rdma_connection* rdma_connection) {
  task_api::set(__func__, field_of<EventAddTask>(&Task::connection), task, rdma_connection);
}

const doca_rdma_connection* doca_rdma_task_remote_net_sync_event_notify_add_get_rdma_connection(
    const doca_rdma_task_remote_net_sync_event_notify_add* task) {
  return task_api::get<const doca_rdma_connection*>(
      __func__, field_of<EventAddTask>(&Task::connection), task);
}

}  // extern "C"
#pragma GCC visibility pop
}  // namespace softdpu::rdma
