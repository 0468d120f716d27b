// SPDX-License-Identifier: Apache-2.0
#include <doca_comch_consumer.h>

#include "doca/comch/data/consumer.hpp"
#include "doca/comch/profile_limits.hpp"
#include "doca/core/device/capability.hpp"
#include "doca/core/engine/task_api.hpp"

using namespace softdpu;
using namespace softdpu::comch;
namespace cap = core::cap;

doca_error_t doca_comch_consumer_cap_is_supported(const doca_devinfo* devinfo) {
  return cap::supported(__func__, devinfo);
}

doca_error_t doca_comch_consumer_cap_get_max_num_tasks(const doca_devinfo* devinfo,
                                                       uint32_t* max_num_tasks) {
  return cap::limit(__func__, devinfo, max_num_tasks, comch::limits::max_data_tasks);
}

doca_error_t doca_comch_consumer_cap_get_max_buf_size(const doca_devinfo* devinfo,
                                                      uint32_t* max_buf_size) {
  return cap::limit(__func__, devinfo, max_buf_size, comch::limits::max_buffer_size);
}

doca_error_t doca_comch_consumer_cap_get_max_buf_list_len(const doca_devinfo* devinfo,
                                                          uint32_t* max_buf_list_len) {
  return cap::limit(__func__, devinfo, max_buf_list_len, comch::limits::max_list_length);
}

doca_error_t doca_comch_consumer_cap_get_max_consumers(const doca_devinfo* devinfo,
                                                       uint32_t* max_consumers) {
  return cap::limit(__func__, devinfo, max_consumers, comch::limits::max_consumers);
}

doca_error_t doca_comch_consumer_create(doca_comch_connection* comch_connection,
                                        doca_mmap* buf_mmap, doca_comch_consumer** consumer) {
  return api::get(__func__, consumer, &Consumer::create, comch_connection, buf_mmap);
}

doca_error_t doca_comch_consumer_destroy(doca_comch_consumer* consumer) {
  return api::destroy<Consumer>(__func__, consumer);
}

doca_ctx* doca_comch_consumer_as_ctx(doca_comch_consumer* consumer) {
  return task_api::as_context<Consumer>(__func__, consumer);
}

doca_error_t doca_comch_consumer_get_id(const doca_comch_consumer* consumer, uint32_t* id) {
  return api::get(__func__, id, &Consumer::id, consumer);
}

doca_error_t doca_comch_consumer_get_gpu_handle(doca_comch_consumer*, doca_comch_gpu_consumer**) {
  return api::not_supported(__func__, "GPU");
}

doca_error_t doca_comch_consumer_cap_get_max_imm_data_len(const doca_devinfo* devinfo,
                                                          uint32_t* max_imm_data_len) {
  return api::get(
      __func__, max_imm_data_len, [](const core::DevInfo&) { return Immediate::limit(); }, devinfo);
}

doca_error_t doca_comch_consumer_get_imm_data_len(const doca_comch_consumer* consumer,
                                                  uint32_t* imm_data_len) {
  return api::get(__func__, imm_data_len, &Consumer::immediate_length, consumer);
}

doca_error_t doca_comch_consumer_set_imm_data_len(doca_comch_consumer* consumer,
                                                  uint32_t imm_data_len) {
  return api::call(__func__, &Consumer::set_immediate_length, consumer, imm_data_len);
}

doca_error_t doca_comch_consumer_task_post_recv_set_conf(
    doca_comch_consumer* consumer,
    doca_comch_consumer_task_post_recv_completion_cb_t task_completion_cb,
    doca_comch_consumer_task_post_recv_completion_cb_t task_error_cb,
    uint32_t num_post_recv_tasks) {
  return task_api::configure(__func__, &Consumer::receives, consumer, task_completion_cb,
                             task_error_cb, num_post_recv_tasks);
}

doca_error_t doca_comch_consumer_task_post_recv_alloc_init(
    doca_comch_consumer* consumer, doca_buf* buf, doca_comch_consumer_task_post_recv** task) {
  return task_api::allocate(__func__, task, &Consumer::receives, consumer, {}, buf);
}

doca_task* doca_comch_consumer_task_post_recv_as_task(doca_comch_consumer_task_post_recv* task) {
  return task_api::as_task<ReceiveTask>(__func__, task);
}

doca_buf* doca_comch_consumer_task_post_recv_get_buf(
    const doca_comch_consumer_task_post_recv* task) {
  return task_api::get<doca_buf*>(__func__, &ReceiveTask::buffer, task);
}

void doca_comch_consumer_task_post_recv_set_buf(doca_comch_consumer_task_post_recv* task,
                                                doca_buf* buf) {
  task_api::set(__func__, &ReceiveTask::buffer, task, buf);
}

uint32_t doca_comch_consumer_task_post_recv_get_producer_id(
    const doca_comch_consumer_task_post_recv* task) {
  return task_api::get<uint32_t>(
      __func__, [](ReceiveTask& receive) { return receive.in_flight() ? 0 : receive.producer_id; },
      task);
}

const uint8_t* doca_comch_consumer_task_post_recv_get_imm_data(
    const doca_comch_consumer_task_post_recv* task) {
  return task_api::get<const uint8_t*>(
      __func__,
      [](ReceiveTask& receive) { return receive.in_flight() ? nullptr : receive.immediate.data(); },
      task);
}

uint32_t doca_comch_consumer_task_post_recv_get_imm_data_len(
    const doca_comch_consumer_task_post_recv* task) {
  return task_api::get<uint32_t>(
      __func__,
      [](ReceiveTask& receive) { return receive.in_flight() ? 0 : receive.immediate.size(); },
      task);
}
