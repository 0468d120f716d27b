/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * STA I/O contexts. A program has one for each thread that takes connections and answers their
 * non-offloaded commands.
 *
 * Make all calls on an I/O context and its QPs from the thread of its progress engine, where its
 * callbacks run too. The main STA context may share that progress engine. A thread can sleep on the
 * progress engine's notification handle until a command or event arrives.
 */
#ifndef DOCA_STA_IO_H_
#define DOCA_STA_IO_H_

#include <stdbool.h>
#include <stdint.h>

#include <doca_compat.h>
#include <doca_error.h>
#include <doca_sta_handle.h>
#include <doca_sta_task.h>
#include <doca_types.h>

SOFTDPU_BEGIN_C

struct doca_ctx;

/**
 * Creates an idle I/O context for the STA context `sta`, which may be in any state. The caller
 * destroys it with doca_sta_io_destroy(), before destroying `sta`.
 *
 * Returns DOCA_ERROR_NO_MEMORY if `sta` has doca_sta_get_max_sta_io() I/O contexts.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_io_create(struct doca_sta* sta,
                                                  struct doca_sta_io** sta_io);

/**
 * Destroys an I/O context.
 *
 * Returns DOCA_ERROR_IN_USE unless the I/O context is idle and all its QPs are destroyed.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_io_destroy(struct doca_sta_io* sta_io);

/**
 * Returns the I/O context as a `doca_ctx`, for doca_pe_connect_ctx(), doca_ctx_start() and
 * doca_ctx_stop().
 *
 * Starting returns DOCA_ERROR_BAD_STATE unless the main STA context is running, and the non-offload
 * callback, the write-send task callbacks and the read task callbacks of doca_sta_io_non_offload.h
 * are all set. Stopping disconnects the I/O context's QPs, but does not destroy them.
 */
DOCA_EXPERIMENTAL struct doca_ctx* doca_sta_io_as_ctx(struct doca_sta_io* sta_io);

/**
 * Enables disconnect tasks, and sets their success and error callbacks.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the I/O context is idle, and DOCA_ERROR_INVALID_VALUE if a
 * callback is NULL.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_io_task_disconnect_set_conf(
    struct doca_sta_io* sta_io, doca_sta_task_completion_cb_t task_completion_cb,
    doca_sta_task_completion_cb_t task_error_cb);

/**
 * Allocates a task that closes the connection of a QP. The task never waits for the host, and
 * succeeds even if the host left first. Its callback may destroy the QP. The caller frees the task
 * with doca_task_free().
 *
 * Once the task is submitted, no more commands or events are delivered for the QP. The QP's other
 * tasks complete before this one, with DOCA_ERROR_IO_FAILED if they were cut short. Commands that
 * the program has not answered are dropped, but their memory stays valid until the QP is destroyed
 * or the I/O context is idle.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the I/O context is running with disconnect tasks enabled, and
 * DOCA_ERROR_INVALID_VALUE if the QP belongs to another I/O context.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_io_task_disconnect_alloc_init(
    struct doca_sta_io* sta_io, union doca_data user_data, struct doca_sta_qp_handle* qp_handle,
    struct doca_sta_producer_task_send** task);

SOFTDPU_END_C

#endif
