// SPDX-License-Identifier: Apache-2.0
#include "doca/core/device/capability.hpp"
#include "doca/core/engine/task_api.hpp"
#include "doca/dma/dma.hpp"
#include "doca/dma/profile_limits.hpp"

using namespace softdpu;
using dma::CopyTask;
using DmaContext = dma::Context;

doca_error_t doca_dma_create(doca_dev* dev, doca_dma** dma) {
  const auto create = [](const core::Device& device) {
    return std::make_unique<DmaContext>(device);
  };
  return api::get(__func__, dma, create, dev);
}

doca_error_t doca_dma_destroy(doca_dma* dma) { return api::destroy<DmaContext>(__func__, dma); }

doca_ctx* doca_dma_as_ctx(doca_dma* dma) { return task_api::as_context<DmaContext>(__func__, dma); }

doca_error_t doca_dma_cap_task_memcpy_is_supported(const doca_devinfo* devinfo) {
  return core::cap::supported(__func__, devinfo);
}

doca_error_t doca_dma_cap_task_memcpy_get_max_buf_list_len(const doca_devinfo* devinfo,
                                                           uint32_t* max_buf_list_len) {
  return core::cap::limit(__func__, devinfo, max_buf_list_len, dma::limits::max_list_length);
}

doca_error_t doca_dma_cap_task_memcpy_get_max_buf_size(const doca_devinfo* devinfo,
                                                       uint64_t* buf_size) {
  return core::cap::limit(__func__, devinfo, buf_size, dma::limits::max_buffer_size);
}

doca_error_t doca_dma_cap_get_max_num_tasks(doca_dma* dma, uint32_t* max_num_tasks) {
  const auto limit = [](const DmaContext&) { return dma::limits::max_tasks.value(); };
  return api::get(__func__, max_num_tasks, limit, dma);
}

doca_error_t doca_dma_task_memcpy_set_conf(doca_dma* dma,
                                           doca_dma_task_memcpy_completion_cb_t task_completion_cb,
                                           doca_dma_task_memcpy_completion_cb_t task_error_cb,
                                           uint32_t num_memcpy_tasks) {
  return task_api::configure(__func__, &DmaContext::copies, dma, task_completion_cb, task_error_cb,
                             num_memcpy_tasks);
}

doca_error_t doca_dma_set_ordered_completions(doca_dma* dma, uint8_t ordered) {
  return api::call(__func__, &DmaContext::set_ordered, dma, ordered);
}

doca_error_t doca_dma_get_ordered_completions(const doca_dma* dma, uint8_t* ordered) {
  return api::get(__func__, ordered, &DmaContext::ordered, dma);
}

doca_error_t doca_dma_task_memcpy_alloc_init(doca_dma* dma, const doca_buf* src, doca_buf* dst,
                                             doca_data user_data, doca_dma_task_memcpy** task) {
  return task_api::allocate(__func__, task, &DmaContext::copies, dma, user_data, src, dst);
}

doca_task* doca_dma_task_memcpy_as_task(doca_dma_task_memcpy* task) {
  return task_api::as_task<CopyTask>(__func__, task);
}

void doca_dma_task_memcpy_set_src(doca_dma_task_memcpy* task, const doca_buf* src) {
  task_api::set(__func__, task_api::member_of<CopyTask>(&CopyTask::source), task, src);
}

const doca_buf* doca_dma_task_memcpy_get_src(const doca_dma_task_memcpy* task) {
  return task_api::get<doca_buf*>(__func__, task_api::member_of<CopyTask>(&CopyTask::source), task);
}

void doca_dma_task_memcpy_set_dst(doca_dma_task_memcpy* task, doca_buf* dst) {
  task_api::set(__func__, task_api::member_of<CopyTask>(&CopyTask::destination), task, dst);
}

doca_buf* doca_dma_task_memcpy_get_dst(const doca_dma_task_memcpy* task) {
  return task_api::get<doca_buf*>(__func__, task_api::member_of<CopyTask>(&CopyTask::destination),
                                  task);
}

doca_error_t doca_dma_get_gpu_handle(doca_dma*, doca_gpu_dma**) {
  return api::not_supported(__func__, "GPU");
}
