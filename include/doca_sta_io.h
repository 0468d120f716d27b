/* SPDX-License-Identifier: Apache-2.0 */
/* STA I/O contexts: one for each thread that takes connections and answers their commands.
 *
 * All calls and callbacks of an I/O context and of its QPs belong to the thread of its progress
 * engine, which may be that of the main context. The handle of that engine wakes a sleeper.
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
 * To start it, the main context must be running, and the callback and both kinds of task of
 * doca_sta_io_non_offload.h must be set. Stopping it disconnects its QPs.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_io_create(struct doca_sta* sta,
                                                  struct doca_sta_io** sta_io);
/** IN_USE unless it is idle and its QPs are destroyed. */
DOCA_EXPERIMENTAL doca_error_t doca_sta_io_destroy(struct doca_sta_io* sta_io);
DOCA_EXPERIMENTAL struct doca_ctx* doca_sta_io_as_ctx(struct doca_sta_io* sta_io);

/** Set while the context is idle. */
DOCA_EXPERIMENTAL doca_error_t doca_sta_io_task_disconnect_set_conf(
    struct doca_sta_io* sta_io, doca_sta_task_completion_cb_t task_completion_cb,
    doca_sta_task_completion_cb_t task_error_cb);

/**
 * A task that closes a connection. It succeeds even if the host left first, and never waits for the
 * host. The QP's other tasks end before it, with an error if they were cut short. From its
 * submission no command or event is delivered for the QP. Commands that the program has not
 * answered are dropped, though their memory stays valid until the QP is destroyed, as its callback
 * may do.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_io_task_disconnect_alloc_init(
    struct doca_sta_io* sta_io, union doca_data user_data, struct doca_sta_qp_handle* qp_handle,
    struct doca_sta_producer_task_send** task);

SOFTDPU_END_C

#endif
