/* SPDX-License-Identifier: Apache-2.0 */
/* DMA: copying between buffers, each in local memory or in memory imported over PCI. */
#ifndef DOCA_DMA_H_
#define DOCA_DMA_H_

#include <inttypes.h>

#include <doca_compat.h>
#include <doca_error.h>
#include <doca_types.h>

SOFTDPU_BEGIN_C

struct doca_buf;
struct doca_ctx;
struct doca_dev;
struct doca_devinfo;
struct doca_dma;
struct doca_dma_task_memcpy;
struct doca_gpu_dma;
struct doca_task;

/** Runs inside doca_pe_progress(). The task is the program's again: to free, keep or resubmit. */
typedef void (*doca_dma_task_memcpy_completion_cb_t)(struct doca_dma_task_memcpy* task,
                                                     union doca_data task_user_data,
                                                     union doca_data ctx_user_data);

DOCA_STABLE doca_error_t doca_dma_create(struct doca_dev* dev, struct doca_dma** dma);
/** IN_USE unless the context is idle. */
DOCA_STABLE doca_error_t doca_dma_destroy(struct doca_dma* dma);
DOCA_STABLE struct doca_ctx* doca_dma_as_ctx(struct doca_dma* dma);

/** What the device can do. The size limit is for one task, however its buffers are split. */
DOCA_STABLE doca_error_t doca_dma_cap_task_memcpy_is_supported(const struct doca_devinfo* devinfo);
DOCA_STABLE doca_error_t doca_dma_cap_task_memcpy_get_max_buf_list_len(
    const struct doca_devinfo* devinfo, uint32_t* max_buf_list_len);
DOCA_STABLE doca_error_t
doca_dma_cap_task_memcpy_get_max_buf_size(const struct doca_devinfo* devinfo, uint64_t* buf_size);
DOCA_STABLE doca_error_t doca_dma_cap_get_max_num_tasks(struct doca_dma* dma,
                                                        uint32_t* max_num_tasks);

/** Gives an idle context its callbacks and its number of tasks. */
DOCA_STABLE doca_error_t doca_dma_task_memcpy_set_conf(
    struct doca_dma* dma, doca_dma_task_memcpy_completion_cb_t task_completion_cb,
    doca_dma_task_memcpy_completion_cb_t task_error_cb, uint32_t num_memcpy_tasks);

/** Asks an idle context to complete tasks in the order of their submission. */
DOCA_EXPERIMENTAL doca_error_t doca_dma_set_ordered_completions(struct doca_dma* dma,
                                                                uint8_t ordered);
DOCA_EXPERIMENTAL doca_error_t doca_dma_get_ordered_completions(const struct doca_dma* dma,
                                                                uint8_t* ordered);

/** A task that appends the data of `src` to `dst`. NO_MEMORY when all the tasks are taken. */
DOCA_STABLE doca_error_t doca_dma_task_memcpy_alloc_init(struct doca_dma* dma,
                                                         const struct doca_buf* src,
                                                         struct doca_buf* dst,
                                                         union doca_data user_data,
                                                         struct doca_dma_task_memcpy** task);
DOCA_STABLE struct doca_task* doca_dma_task_memcpy_as_task(struct doca_dma_task_memcpy* task);
DOCA_STABLE void doca_dma_task_memcpy_set_src(struct doca_dma_task_memcpy* task,
                                              const struct doca_buf* src);
DOCA_STABLE const struct doca_buf* doca_dma_task_memcpy_get_src(
    const struct doca_dma_task_memcpy* task);
DOCA_STABLE void doca_dma_task_memcpy_set_dst(struct doca_dma_task_memcpy* task,
                                              struct doca_buf* dst);
DOCA_STABLE struct doca_buf* doca_dma_task_memcpy_get_dst(const struct doca_dma_task_memcpy* task);

/** NOT_SUPPORTED: there is no GPU. */
DOCA_EXPERIMENTAL doca_error_t doca_dma_get_gpu_handle(struct doca_dma* dma,
                                                       struct doca_gpu_dma** gpu_dma);

SOFTDPU_END_C

#endif
