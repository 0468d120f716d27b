// SPDX-License-Identifier: Apache-2.0
#include <doca_comch_producer.h>

#include "doca/comch/data/producer.hpp"
#include "doca/comch/profile_limits.hpp"
#include "doca/core/device/capability.hpp"
#include "doca/core/engine/task_api.hpp"

using namespace softdpu;
using namespace softdpu::comch;
namespace cap = core::cap;

doca_error_t doca_comch_producer_cap_is_supported(const doca_devinfo* devinfo) {
  return cap::supported(__func__, devinfo);
}

doca_error_t doca_comch_producer_cap_get_max_num_tasks(const doca_devinfo* devinfo,
                                                       uint32_t* max_num_tasks) {
  return cap::limit(__func__, devinfo, max_num_tasks, comch::limits::max_data_tasks);
}

doca_error_t doca_comch_producer_cap_get_max_buf_size(const doca_devinfo* devinfo,
                                                      uint32_t* max_buf_size) {
  return cap::limit(__func__, devinfo, max_buf_size, comch::limits::max_buffer_size);
}

doca_error_t doca_comch_producer_cap_get_max_buf_list_len(const doca_devinfo* devinfo,
                                                          uint32_t* max_buf_list_len) {
  return cap::limit(__func__, devinfo, max_buf_list_len, comch::limits::max_list_length);
}

doca_error_t doca_comch_producer_cap_get_max_producers(const doca_devinfo* devinfo,
                                                       uint32_t* max_producers) {
  return cap::limit(__func__, devinfo, max_producers, comch::limits::max_producers);
}

doca_error_t doca_comch_producer_create(doca_comch_connection* comch_connection,
                                        doca_comch_producer** producer) {
  return api::get(__func__, producer, &Producer::create, comch_connection);
}

doca_error_t doca_comch_producer_destroy(doca_comch_producer* producer) {
  return api::destroy<Producer>(__func__, producer);
}

doca_ctx* doca_comch_producer_as_ctx(doca_comch_producer* producer) {
  return task_api::as_context<Producer>(__func__, producer);
}

doca_error_t doca_comch_producer_get_id(const doca_comch_producer* producer, uint32_t* id) {
  return api::get(__func__, id, &Producer::id, producer);
}

doca_error_t doca_comch_producer_get_gpu_handle(doca_comch_producer*, doca_comch_gpu_producer**) {
  return api::not_supported(__func__, "GPU");
}

doca_error_t doca_comch_producer_task_send_set_conf(
    doca_comch_producer* producer, doca_comch_producer_task_send_completion_cb_t task_completion_cb,
    doca_comch_producer_task_send_completion_cb_t task_error_cb, uint32_t num_send_tasks) {
  return task_api::configure(__func__, &Producer::sends, producer, task_completion_cb,
                             task_error_cb, num_send_tasks);
}

doca_error_t doca_comch_producer_task_send_alloc_init(doca_comch_producer* producer,
                                                      const doca_buf* buf, uint8_t* imm_data,
                                                      uint32_t imm_data_len, uint32_t consumer_id,
                                                      doca_comch_producer_task_send** task) {
  return task_api::allocate(__func__, task, &Producer::sends, producer, {}, buf, imm_data,
                            imm_data_len, consumer_id);
}

doca_task* doca_comch_producer_task_send_as_task(doca_comch_producer_task_send* task) {
  return task_api::as_task<SendTask>(__func__, task);
}

const doca_buf* doca_comch_producer_task_send_get_buf(const doca_comch_producer_task_send* task) {
  return task_api::get<const doca_buf*>(__func__, &SendTask::buffer, task);
}

void doca_comch_producer_task_send_set_buf(doca_comch_producer_task_send* task,
                                           const doca_buf* buf) {
  task_api::set(__func__, &SendTask::buffer, task, buf);
}

uint32_t doca_comch_producer_task_send_get_consumer_id(const doca_comch_producer_task_send* task) {
  return task_api::get<uint32_t>(__func__, &SendTask::consumer_id, task);
}

void doca_comch_producer_task_send_set_consumer_id(doca_comch_producer_task_send* task,
                                                   const uint32_t consumer_id) {
  task_api::set(__func__, &SendTask::consumer_id, task, consumer_id);
}

uint8_t* doca_comch_producer_task_send_get_imm_data(const doca_comch_producer_task_send* task) {
  return task_api::get<uint8_t*>(
      __func__, [](SendTask& send) { return send.immediate.data(); }, task);
}

uint32_t doca_comch_producer_task_send_get_imm_data_len(const doca_comch_producer_task_send* task) {
  return task_api::get<uint32_t>(
      __func__, [](SendTask& send) { return send.immediate.size(); }, task);
}

void doca_comch_producer_task_send_set_imm_data(doca_comch_producer_task_send* task,
                                                uint8_t* imm_data, uint32_t imm_data_len) {
  api::call(__func__, &SendTask::set_immediate, task, imm_data, imm_data_len);
}
