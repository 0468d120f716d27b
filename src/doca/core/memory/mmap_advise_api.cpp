// SPDX-License-Identifier: Apache-2.0
#include <doca_mmap_advise.h>

#include "doca/core/device/capability.hpp"
#include "doca/core/engine/task_api.hpp"
#include "doca/core/memory/mmap_advise.hpp"

using namespace softdpu;
using namespace softdpu::core;

doca_error_t doca_mmap_advise_create(doca_dev* dev, doca_mmap_advise** mmap_advise) {
  return api::get(
      __func__, mmap_advise,
      [](const Device& device) { return std::make_unique<MmapAdvise>(device); }, dev);
}

doca_error_t doca_mmap_advise_destroy(doca_mmap_advise* mmap_advise) {
  return api::destroy<MmapAdvise>(__func__, mmap_advise);
}

doca_ctx* doca_mmap_advise_as_ctx(doca_mmap_advise* mmap_advise) {
  return task_api::as_context<MmapAdvise>(__func__, mmap_advise);
}

doca_error_t doca_mmap_advise_cap_task_cache_invalidate_is_supported(const doca_devinfo* devinfo) {
  return cap::supported(__func__, devinfo);
}

doca_error_t doca_mmap_advise_task_cache_invalidate_get_max_buf_size(const doca_devinfo* devinfo,
                                                                     uint64_t* buf_size) {
  return cap::value(__func__, devinfo, buf_size, InvalidateTask::max_size);
}

doca_error_t doca_mmap_advise_task_invalidate_cache_set_conf(
    doca_mmap_advise* mmap_advise,
    doca_mmap_advise_task_invalidate_cache_completion_cb_t completion_cb,
    doca_mmap_advise_task_invalidate_cache_completion_cb_t error_cb, uint32_t num_tasks) {
  return task_api::configure(__func__, &MmapAdvise::invalidations, mmap_advise, completion_cb,
                             error_cb, num_tasks);
}

doca_error_t doca_mmap_advise_task_invalidate_cache_alloc_init(
    doca_mmap_advise* mmap_advise, doca_buf* buf, doca_data user_data,
    doca_mmap_advise_task_invalidate_cache** task) {
  return task_api::allocate(__func__, task, &MmapAdvise::invalidations, mmap_advise, user_data,
                            buf);
}

doca_task* doca_mmap_advise_task_invalidate_cache_as_doca_task(
    doca_mmap_advise_task_invalidate_cache* task) {
  return task_api::as_task<InvalidateTask>(__func__, task);
}

void doca_mmap_advise_task_invalidate_cache_set_buf(doca_mmap_advise_task_invalidate_cache* task,
                                                    doca_buf* buf) {
  task_api::set(__func__, &InvalidateTask::buffer, task, buf);
}

doca_buf* doca_mmap_advise_task_invalidate_cache_get_buf(
    const doca_mmap_advise_task_invalidate_cache* task) {
  return task_api::get<doca_buf*>(__func__, &InvalidateTask::buffer, task);
}
