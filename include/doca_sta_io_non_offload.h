/* SPDX-License-Identifier: Apache-2.0 */
/* STA: the commands that the engine passes up to the program.
 *
 * The engine serves Read, Write and Flush for a mapped NSID on a QP that has a subsystem, unless
 * they are fused. All else comes here: Connect, Dataset Management, Write Zeroes, an unknown NSID.
 * A capsule that is cut short, or whose SGL is malformed or too long, is answered by the engine.
 *
 * Each command is ended by one write-send or send task. A read task may come before it.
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

/** The older names of those in doca_sta_handle.h. */
#define DOCA_STA_NVMEF_COMPLETION_SIZE (16)
typedef uint8_t doca_sta_nvmef_completion_t[DOCA_STA_NVMEF_COMPLETION_SIZE];

/**
 * Runs inside doca_pe_progress(), with the `user_data` of its registration.
 *
 * `nvme_cmd` (64 bytes) and `payload` are the library's, and stay valid until the callback of the
 * task that answers the command has returned. `payload_len` is the length of the command's SGL; if
 * that is 0, `payload` is NULL. With `payload_valid`, `payload` holds the data that came in the
 * capsule. Otherwise it is zeroed: fill it for the host, or fetch the host's data with a read task.
 * `non_offload_user_data` names the command to its tasks.
 */
typedef void (*doca_sta_io_non_offload_cb_t)(struct doca_sta_qp_handle* qp_handle,
                                             union doca_data user_data, const uint8_t* nvme_cmd,
                                             uint8_t* payload, uint32_t payload_len,
                                             bool payload_valid,
                                             union doca_data non_offload_user_data);

/** These three are set while the context is idle. Send tasks use the write-send callbacks. */
DOCA_EXPERIMENTAL doca_error_t doca_sta_io_non_offload_register_cb(
    struct doca_sta_io* sta_io, doca_sta_io_non_offload_cb_t non_offload_cb,
    union doca_data user_data);
DOCA_EXPERIMENTAL doca_error_t doca_sta_io_task_non_offload_set_rdma_write_send_conf(
    struct doca_sta_io* sta_io, doca_sta_task_completion_cb_t task_completion_cb,
    doca_sta_task_completion_cb_t task_error_cb);
DOCA_EXPERIMENTAL doca_error_t doca_sta_io_task_non_offload_set_rdma_read_conf(
    struct doca_sta_io* sta_io, doca_sta_task_completion_cb_t task_completion_cb,
    doca_sta_task_completion_cb_t task_error_cb);

/**
 * A task that responds with `completion`, which is copied now. The program gives the command id;
 * the library fills in the SQ head. On a broken connection, these tasks are accepted and then fail.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_io_task_non_offload_rdma_send_alloc_init(
    struct doca_sta_io* sta_io, union doca_data user_data, struct doca_sta_qp_handle* qp_handle,
    doca_sta_nvme_completion_t completion, union doca_data non_offload_user_data,
    struct doca_sta_producer_task_send** task);

/** The same, but first writes all of `payload` to the host, if the command has a keyed SGL. */
DOCA_EXPERIMENTAL doca_error_t doca_sta_io_task_non_offload_rdma_write_send_alloc_init(
    struct doca_sta_io* sta_io, union doca_data user_data, struct doca_sta_qp_handle* qp_handle,
    doca_sta_nvme_completion_t completion, union doca_data non_offload_user_data,
    struct doca_sta_producer_task_send** task);

/** A task that fills `payload` from the host. The command still needs its response. */
DOCA_EXPERIMENTAL doca_error_t doca_sta_io_task_non_offload_rdma_read_alloc_init(
    struct doca_sta_io* sta_io, union doca_data user_data, struct doca_sta_qp_handle* qp_handle,
    union doca_data non_offload_user_data, struct doca_sta_producer_task_send** task);

SOFTDPU_END_C

#endif
