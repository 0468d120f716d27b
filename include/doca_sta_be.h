/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * STA back ends. A back end is an NVMe controller, and the engine is the host on its I/O queues.
 *
 * softdpu/nvme.h has a controller that serves files. A program may also serve the queues itself.
 */
#ifndef DOCA_STA_BE_H_
#define DOCA_STA_BE_H_

#include <stdbool.h>
#include <stdint.h>

#include <doca_compat.h>
#include <doca_error.h>
#include <doca_mmap.h>
#include <doca_sta_handle.h>
#include <doca_sta_task.h>
#include <doca_types.h>

SOFTDPU_BEGIN_C

/**
 * Creates a back end with no queues. The STA context may be in any state. The back end lasts until
 * doca_sta_be_destroy() or doca_sta_destroy().
 *
 * Returns DOCA_ERROR_NO_MEMORY if the context has doca_sta_get_max_be() back ends.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_be_create(struct doca_sta* sta,
                                                  struct doca_sta_be_handle** be_handle);

/**
 * Destroys a back end. If the STA context is idle, the back end's queues are destroyed with it.
 * Otherwise, first remove each queue with doca_sta_be_destroy_queue_task_alloc_init().
 *
 * Returns DOCA_ERROR_IN_USE while a namespace is mapped to the back end, or while the back end has
 * queues and the context is not idle.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_be_destroy(struct doca_sta_be_handle* be_handle);

/**
 * Gives the engine an unused NVMe submission queue (SQ) and completion queue (CQ) of the back end.
 * The STA context may be in any state.
 *
 * `sq` holds the SQ's 64-byte entries, whose number is a power of two from 2 to 65536. `cq` holds
 * an equal number of zeroed 16-byte entries. Each doorbell is an aligned 32-bit word, at the byte
 * offset `sq_db_offset` in `sq_db_reg`, or `cq_db_offset` in `cq_db_reg`. The mmaps must be started
 * and local. The caller keeps them and their memory until the queue is destroyed.
 *
 * Returns DOCA_ERROR_ALREADY_EXIST if the SQ has been added already, and DOCA_ERROR_NO_MEMORY if
 * the back end has doca_sta_get_max_qs_per_be() queues. Returns DOCA_ERROR_INVALID_VALUE if the
 * mmaps are not as described, or if the queue is from softdpu/nvme.h and its drive has another
 * block size than a namespace that is mapped to the back end.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_be_add_queue(
    struct doca_sta_be_handle* be_handle, struct doca_mmap* sq, struct doca_mmap* sq_db_reg,
    uint16_t sq_db_offset, struct doca_mmap* cq, struct doca_mmap* cq_db_reg, uint16_t cq_db_offset,
    struct doca_sta_be_q_handle** be_q_handle);

/**
 * Enables destroy-queue tasks, and sets their success and error callbacks.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the STA context is idle, and DOCA_ERROR_INVALID_VALUE if a
 * callback is NULL.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_be_task_destroy_queue_set_conf(
    struct doca_sta* sta, doca_sta_task_completion_cb_t task_completion_cb,
    doca_sta_task_completion_cb_t task_error_cb);

/**
 * Allocates a task of the STA context that destroys a back-end queue. Once the task is submitted,
 * the queue gets no new commands, and the task waits until those that it has are complete or have
 * timed out. On a queue from softdpu/nvme.h, it also waits for timed-out commands that have begun.
 * When the callback runs, `be_q_handle` is invalid and the engine no longer touches the queue's
 * memory. The caller frees the task with doca_task_free().
 *
 * Returns DOCA_ERROR_BAD_STATE unless the STA context is running with destroy-queue tasks enabled.
 * Submitting returns DOCA_ERROR_IN_USE if the queue is being destroyed already.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_be_destroy_queue_task_alloc_init(
    struct doca_sta_be_q_handle* be_q_handle, union doca_data user_data,
    struct doca_sta_producer_task_send** task);

SOFTDPU_END_C

#endif
