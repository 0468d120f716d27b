/* SPDX-License-Identifier: Apache-2.0 */
/* STA back ends: NVMe controllers, on whose I/O queues the engine is the host.
 *
 * <softdpu/nvme.h> has a controller that serves files. A program may also serve the queues itself.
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

DOCA_EXPERIMENTAL doca_error_t doca_sta_be_create(struct doca_sta* sta,
                                                  struct doca_sta_be_handle** be_handle);
/**
 * IN_USE while a namespace is mapped to it, or while the context is started and it has queues. The
 * queues of an idle context need no task: they go with their back end.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_be_destroy(struct doca_sta_be_handle* be_handle);

/**
 * Hands the engine an unused queue pair. The mmaps are started, and they and their memory must
 * outlive the queue. `sq` holds a power of two of 64-byte entries, and `cq` as many zeroed 16-byte
 * ones. The doorbells are 32-bit words, at these byte offsets into their mmaps.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_be_add_queue(
    struct doca_sta_be_handle* be_handle, struct doca_mmap* sq, struct doca_mmap* sq_db_reg,
    uint16_t sq_db_offset, struct doca_mmap* cq, struct doca_mmap* cq_db_reg, uint16_t cq_db_offset,
    struct doca_sta_be_q_handle** be_q_handle);

/** Set while the context is idle. */
DOCA_EXPERIMENTAL doca_error_t doca_sta_be_task_destroy_queue_set_conf(
    struct doca_sta* sta, doca_sta_task_completion_cb_t task_completion_cb,
    doca_sta_task_completion_cb_t task_error_cb);

/**
 * A task of the main context that waits until the queue's commands have completed or timed out.
 * By its callback the handle has ended, and the engine no longer touches the queue's memory.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_be_destroy_queue_task_alloc_init(
    struct doca_sta_be_q_handle* be_q_handle, union doca_data user_data,
    struct doca_sta_producer_task_send** task);

SOFTDPU_END_C

#endif
