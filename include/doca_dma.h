/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * DMA: copying between buffers, each in local memory or in memory imported over PCI.
 */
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

/**
 * Runs inside doca_pe_progress() when a memcpy task ends. The program owns the task again, and may
 * free, keep or resubmit it.
 */
typedef void (*doca_dma_task_memcpy_completion_cb_t)(struct doca_dma_task_memcpy* task,
                                                     union doca_data task_user_data,
                                                     union doca_data ctx_user_data);

/**
 * Creates an idle DMA context on `dev`. Configure its tasks and connect it to a progress engine
 * before starting it.
 */
DOCA_STABLE doca_error_t doca_dma_create(struct doca_dev* dev, struct doca_dma** dma);

/** Destroys a DMA context. Returns DOCA_ERROR_IN_USE unless the context is idle. */
DOCA_STABLE doca_error_t doca_dma_destroy(struct doca_dma* dma);

/**
 * Returns the DMA object as a context, to connect, start and stop. The result is the object itself,
 * and is not freed separately.
 */
DOCA_STABLE struct doca_ctx* doca_dma_as_ctx(struct doca_dma* dma);

/** Returns DOCA_SUCCESS, since every device supports memcpy tasks. */
DOCA_STABLE doca_error_t doca_dma_cap_task_memcpy_is_supported(const struct doca_devinfo* devinfo);

/** Gets the most buffers that a memcpy task's source or destination list may have. */
DOCA_STABLE doca_error_t doca_dma_cap_task_memcpy_get_max_buf_list_len(
    const struct doca_devinfo* devinfo, uint32_t* max_buf_list_len);

/** Gets the most bytes that one memcpy task may copy, summed over its source list. */
DOCA_STABLE doca_error_t
doca_dma_cap_task_memcpy_get_max_buf_size(const struct doca_devinfo* devinfo, uint64_t* buf_size);

/** Gets the most memcpy tasks that the context may be configured for. */
DOCA_STABLE doca_error_t doca_dma_cap_get_max_num_tasks(struct doca_dma* dma,
                                                        uint32_t* max_num_tasks);

/**
 * Sets the success and error callbacks of memcpy tasks, and lets the program allocate
 * `num_memcpy_tasks` such tasks at once. Both callbacks are required. Returns DOCA_ERROR_BAD_STATE
 * unless the context is idle, and DOCA_ERROR_INVALID_VALUE if the number of tasks is above
 * doca_dma_cap_get_max_num_tasks().
 */
DOCA_STABLE doca_error_t doca_dma_task_memcpy_set_conf(
    struct doca_dma* dma, doca_dma_task_memcpy_completion_cb_t task_completion_cb,
    doca_dma_task_memcpy_completion_cb_t task_error_cb, uint32_t num_memcpy_tasks);

/**
 * Records whether the program needs tasks to complete in the order of their submission. In softdpu
 * they do so with either setting. Returns DOCA_ERROR_BAD_STATE unless the context is idle.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dma_set_ordered_completions(struct doca_dma* dma,
                                                                uint8_t ordered);

/** Stores 1 in `ordered` if the program has asked for ordered completions, and otherwise 0. */
DOCA_EXPERIMENTAL doca_error_t doca_dma_get_ordered_completions(const struct doca_dma* dma,
                                                                uint8_t* ordered);

/**
 * Allocates a task that appends the data of `src` to the data of `dst`. Either may be a list, in
 * local memory or a PCI import. The buffers are checked at submission, so they may be NULL until
 * then. A task that fails ends with DOCA_ERROR_IO_FAILED and stops the context. The task takes no
 * reference to its buffers. Free the task with doca_task_free().
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is running and configured for memcpy tasks, and
 * DOCA_ERROR_NO_MEMORY if all of them are allocated.
 */
DOCA_STABLE doca_error_t doca_dma_task_memcpy_alloc_init(struct doca_dma* dma,
                                                         const struct doca_buf* src,
                                                         struct doca_buf* dst,
                                                         union doca_data user_data,
                                                         struct doca_dma_task_memcpy** task);

/** Returns the memcpy task as a doca_task, to submit and free. */
DOCA_STABLE struct doca_task* doca_dma_task_memcpy_as_task(struct doca_dma_task_memcpy* task);

/**
 * Sets the memcpy task's source buffer. While the task is submitted, the call is reported and
 * changes nothing.
 */
DOCA_STABLE void doca_dma_task_memcpy_set_src(struct doca_dma_task_memcpy* task,
                                              const struct doca_buf* src);

/** Returns the memcpy task's source buffer. */
DOCA_STABLE const struct doca_buf* doca_dma_task_memcpy_get_src(
    const struct doca_dma_task_memcpy* task);

/**
 * Sets the memcpy task's destination buffer. While the task is submitted, the call is reported and
 * changes nothing.
 */
DOCA_STABLE void doca_dma_task_memcpy_set_dst(struct doca_dma_task_memcpy* task,
                                              struct doca_buf* dst);

/** Returns the memcpy task's destination buffer. */
DOCA_STABLE struct doca_buf* doca_dma_task_memcpy_get_dst(const struct doca_dma_task_memcpy* task);

/** Returns DOCA_ERROR_NOT_SUPPORTED, since softdpu has no GPU. */
DOCA_EXPERIMENTAL doca_error_t doca_dma_get_gpu_handle(struct doca_dma* dma,
                                                       struct doca_gpu_dma** gpu_dma);

SOFTDPU_END_C

#endif
