/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * STA's non-offloaded commands: those that the engine passes to the program.
 *
 * The engine serves Read, Write and Flush commands that are not fused, for a mapped NSID, on a QP
 * that has a subsystem. It also answers any capsule that is cut short, or whose SGL is malformed or
 * too long. Every other command goes to the non-offload callback: for example Connect, Dataset
 * Management, Write Zeroes, or a Read of an unknown NSID.
 *
 * The program answers each command with one send or write-send task. Before that, it can fetch the
 * command's data with a read task.
 */
#ifndef DOCA_STA_IO_NON_OFFLOAD_H_
#define DOCA_STA_IO_NON_OFFLOAD_H_

#include <stdbool.h>
#include <stdint.h>

#include <doca_compat.h>
#include <doca_error.h>
#include <doca_sta_handle.h>
#include <doca_sta_task.h>
#include <doca_types.h>

SOFTDPU_BEGIN_C

/** The name of DOCA_STA_COMPLETION_SIZE in earlier releases of DOCA. */
#define DOCA_STA_NVMEF_COMPLETION_SIZE (16)

/** The name of `doca_sta_nvme_completion_t` in earlier releases of DOCA. */
typedef uint8_t doca_sta_nvmef_completion_t[DOCA_STA_NVMEF_COMPLETION_SIZE];

/**
 * Called inside doca_pe_progress() for each non-offloaded command, with the `user_data` that was
 * registered. Pass `non_offload_user_data` to the tasks for this command.
 *
 * `nvme_cmd` (64 bytes) and `payload` belong to the library, and stay valid until the callback of
 * the task that answers the command has returned. `payload_len` is the length in the command's SGL;
 * if it is 0, `payload` is NULL. If `payload_valid` is true, `payload` holds the data that came in
 * the capsule. Otherwise `payload` is zeroed: fill it with data for the host, or fetch the host's
 * data into it with a read task.
 */
typedef void (*doca_sta_io_non_offload_cb_t)(struct doca_sta_qp_handle* qp_handle,
                                             union doca_data user_data, const uint8_t* nvme_cmd,
                                             uint8_t* payload, uint32_t payload_len,
                                             bool payload_valid,
                                             union doca_data non_offload_user_data);

/**
 * Sets the callback that receives the I/O context's non-offloaded commands, and the `user_data`
 * that it is given. An I/O context cannot start without this callback.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the I/O context is idle, and DOCA_ERROR_INVALID_VALUE if the
 * callback is NULL.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_io_non_offload_register_cb(
    struct doca_sta_io* sta_io, doca_sta_io_non_offload_cb_t non_offload_cb,
    union doca_data user_data);

/**
 * Sets the success and error callbacks of both write-send tasks and send tasks. An I/O context
 * cannot start without them.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the I/O context is idle, and DOCA_ERROR_INVALID_VALUE if a
 * callback is NULL.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_io_task_non_offload_set_rdma_write_send_conf(
    struct doca_sta_io* sta_io, doca_sta_task_completion_cb_t task_completion_cb,
    doca_sta_task_completion_cb_t task_error_cb);

/**
 * Sets the success and error callbacks of read tasks. An I/O context cannot start without them.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the I/O context is idle, and DOCA_ERROR_INVALID_VALUE if a
 * callback is NULL.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_io_task_non_offload_set_rdma_read_conf(
    struct doca_sta_io* sta_io, doca_sta_task_completion_cb_t task_completion_cb,
    doca_sta_task_completion_cb_t task_error_cb);

/**
 * Allocates a task that answers a non-offloaded command with `completion`, and sends no data.
 * `completion` is copied by this call. The program sets its command id, and the library fills in
 * the SQ head. The task uses the write-send callbacks. The caller frees the task with
 * doca_task_free().
 *
 * Returns DOCA_ERROR_BAD_STATE unless the I/O context is running, and DOCA_ERROR_INVALID_VALUE if
 * the QP belongs to another I/O context. Submitting returns DOCA_ERROR_INVALID_VALUE unless
 * `non_offload_user_data` identifies an unanswered command of the QP that has no task in flight. On
 * a closed connection, the task is accepted and then fails with DOCA_ERROR_IO_FAILED.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_io_task_non_offload_rdma_send_alloc_init(
    struct doca_sta_io* sta_io, union doca_data user_data, struct doca_sta_qp_handle* qp_handle,
    doca_sta_nvme_completion_t completion, union doca_data non_offload_user_data,
    struct doca_sta_producer_task_send** task);

/**
 * Allocates a task that writes the whole payload of a non-offloaded command to the host, if the
 * command has a keyed SGL, and then answers the command with `completion`. `completion` is copied
 * by this call. The program sets its command id, and the library fills in the SQ head. The caller
 * frees the task with doca_task_free().
 *
 * Returns DOCA_ERROR_BAD_STATE unless the I/O context is running, and DOCA_ERROR_INVALID_VALUE if
 * the QP belongs to another I/O context. Submitting returns DOCA_ERROR_INVALID_VALUE unless
 * `non_offload_user_data` identifies an unanswered command of the QP that has no task in flight. On
 * a closed connection, the task is accepted and then fails with DOCA_ERROR_IO_FAILED.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_io_task_non_offload_rdma_write_send_alloc_init(
    struct doca_sta_io* sta_io, union doca_data user_data, struct doca_sta_qp_handle* qp_handle,
    doca_sta_nvme_completion_t completion, union doca_data non_offload_user_data,
    struct doca_sta_producer_task_send** task);

/**
 * Allocates a task that reads a non-offloaded command's data from the host into the command's
 * payload. If the command has no keyed SGL, the task succeeds with no transfer. The command must
 * still be answered afterwards. The caller frees the task with doca_task_free().
 *
 * Returns DOCA_ERROR_BAD_STATE unless the I/O context is running, and DOCA_ERROR_INVALID_VALUE if
 * the QP belongs to another I/O context. Submitting returns DOCA_ERROR_INVALID_VALUE unless
 * `non_offload_user_data` identifies an unanswered command of the QP that has no task in flight. On
 * a closed connection, the task is accepted and then fails with DOCA_ERROR_IO_FAILED.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_io_task_non_offload_rdma_read_alloc_init(
    struct doca_sta_io* sta_io, union doca_data user_data, struct doca_sta_qp_handle* qp_handle,
    union doca_data non_offload_user_data, struct doca_sta_producer_task_send** task);

SOFTDPU_END_C

#endif
