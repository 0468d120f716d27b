/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * Advice to the device's cache about registered memory.
 */
#ifndef DOCA_MMAP_ADVISE_H_
#define DOCA_MMAP_ADVISE_H_

#include <doca_compat.h>
#include <doca_error.h>
#include <doca_types.h>
#include <stddef.h>
#include <stdint.h>

SOFTDPU_BEGIN_C

struct doca_buf;
struct doca_ctx;
struct doca_dev;
struct doca_devinfo;
struct doca_mmap_advise;
struct doca_mmap_advise_task_invalidate_cache;

/** Creates an idle context on `dev` for cache invalidation tasks. */
DOCA_EXPERIMENTAL doca_error_t doca_mmap_advise_create(struct doca_dev* dev,
                                                       struct doca_mmap_advise** mmap_advise);

/** Destroys a mmap advise context. Returns DOCA_ERROR_BAD_STATE unless the context is idle. */
DOCA_EXPERIMENTAL doca_error_t doca_mmap_advise_destroy(struct doca_mmap_advise* mmap_advise);

/**
 * Returns the mmap advise object as a context, to connect, start and stop. The result is the object
 * itself, and is not freed separately.
 */
DOCA_EXPERIMENTAL struct doca_ctx* doca_mmap_advise_as_ctx(struct doca_mmap_advise* mmap_advise);

/** Returns DOCA_SUCCESS, since every device supports cache invalidation tasks. */
DOCA_EXPERIMENTAL doca_error_t
doca_mmap_advise_cap_task_cache_invalidate_is_supported(const struct doca_devinfo* devinfo);

/** Gets the most bytes of data that one cache invalidation task may cover, which is 1 GiB. */
DOCA_EXPERIMENTAL doca_error_t doca_mmap_advise_task_cache_invalidate_get_max_buf_size(
    const struct doca_devinfo* devinfo, uint64_t* buf_size);

/**
 * Runs inside doca_pe_progress() when a cache invalidation task ends. The program owns the task
 * again, and may free, keep or resubmit it.
 */
typedef void (*doca_mmap_advise_task_invalidate_cache_completion_cb_t)(
    struct doca_mmap_advise_task_invalidate_cache* task, union doca_data task_user_data,
    union doca_data ctx_user_data);

/**
 * Sets the success and error callbacks of cache invalidation tasks, and lets the program allocate
 * `num_tasks` such tasks at once. Both callbacks are required. Returns DOCA_ERROR_NOT_PERMITTED
 * unless the context is idle.
 */
DOCA_EXPERIMENTAL doca_error_t doca_mmap_advise_task_invalidate_cache_set_conf(
    struct doca_mmap_advise* mmap_advise,
    doca_mmap_advise_task_invalidate_cache_completion_cb_t completion_cb,
    doca_mmap_advise_task_invalidate_cache_completion_cb_t error_cb, uint32_t num_tasks);

/**
 * Allocates a task that invalidates the device's cache for the data of `buf`. softdpu has no such
 * cache, so the task only checks the buffer and leaves its bytes alone. It ends with
 * DOCA_ERROR_INVALID_VALUE if the device cannot read the buffer, or the data is above 1 GiB. Free
 * the task with doca_task_free().
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is running and configured for cache invalidation
 * tasks, and DOCA_ERROR_NO_MEMORY if all of them are allocated.
 */
DOCA_EXPERIMENTAL doca_error_t doca_mmap_advise_task_invalidate_cache_alloc_init(
    struct doca_mmap_advise* mmap_advise, struct doca_buf* buf, union doca_data user_data,
    struct doca_mmap_advise_task_invalidate_cache** task);

/** Returns the cache invalidation task as a doca_task, to submit and free. */
DOCA_EXPERIMENTAL struct doca_task* doca_mmap_advise_task_invalidate_cache_as_doca_task(
    struct doca_mmap_advise_task_invalidate_cache* task);

/**
 * Sets the cache invalidation task's buffer. While the task is submitted, the call is reported and
 * changes nothing.
 */
DOCA_EXPERIMENTAL void doca_mmap_advise_task_invalidate_cache_set_buf(
    struct doca_mmap_advise_task_invalidate_cache* task, struct doca_buf* buf);

/** Returns the cache invalidation task's buffer. */
DOCA_EXPERIMENTAL struct doca_buf* doca_mmap_advise_task_invalidate_cache_get_buf(
    const struct doca_mmap_advise_task_invalidate_cache* task);

SOFTDPU_END_C

#endif
