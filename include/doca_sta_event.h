/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * STA events, which are all optional. Register for them while the context is idle. The callbacks
 * run inside doca_pe_progress(), and an event is valid until its callback returns.
 */
#ifndef DOCA_STA_EVENT_H_
#define DOCA_STA_EVENT_H_

#include <stdbool.h>
#include <stdint.h>

#include <doca_compat.h>
#include <doca_error.h>
#include <doca_sta_handle.h>
#include <doca_types.h>

SOFTDPU_BEGIN_C

struct doca_sta_event_be_timeout;
struct doca_sta_event_cqe_notify;
struct doca_sta_event_eu_err;
struct doca_sta_event_transport_err;

/** Called when a host's connection has broken. `event` is valid only during the call. */
typedef void (*doca_sta_event_transport_err_cb_t)(const struct doca_sta_event_transport_err* event,
                                                  union doca_data user_data);

/**
 * Called when commands on a back-end queue have timed out. `event` is valid only during the call.
 */
typedef void (*doca_sta_event_be_timeout_cb_t)(const struct doca_sta_event_be_timeout* event,
                                               union doca_data user_data);

/** Called when an execution unit has found an error. `event` is valid only during the call. */
typedef void (*doca_sta_event_eu_err_cb_t)(const struct doca_sta_event_eu_err* event,
                                           union doca_data user_data);

/**
 * Called when the engine has answered a command with an error. `event` is valid only during the
 * call.
 */
typedef void (*doca_sta_event_cqe_notify_cb_t)(const struct doca_sta_event_cqe_notify* event,
                                               union doca_data user_data);

/**
 * Sets the callback that runs, with `user_data`, when the connection of one of the I/O context's
 * QPs breaks. It runs once for each such QP. The engine has disconnected the QP's rdma_cm id, so
 * RDMA_CM_EVENT_DISCONNECTED follows. The program must still submit a disconnect task and destroy
 * the QP.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the I/O context is idle, and DOCA_ERROR_INVALID_VALUE if the
 * callback is NULL.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_io_event_transport_err_register_cb(
    struct doca_sta_io* sta_io, doca_sta_event_transport_err_cb_t event_cb,
    union doca_data user_data);

/** Gets the QP whose connection broke. */
DOCA_EXPERIMENTAL doca_error_t doca_sta_event_transport_err_get_qp_handle(
    const struct doca_sta_event_transport_err* event, const struct doca_sta_qp_handle** qp_handle);

/** Gets the operation that failed on the broken connection, as an `ibv_wc_opcode`. */
DOCA_EXPERIMENTAL doca_error_t doca_sta_event_transport_err_get_operation(
    const struct doca_sta_event_transport_err* event, uint32_t* operation);

/** Gets the reason that the connection broke, as an `ibv_wc_status`. */
DOCA_EXPERIMENTAL doca_error_t doca_sta_event_transport_err_get_syndrome(
    const struct doca_sta_event_transport_err* event, uint32_t* syndrome);

/**
 * Gets the device's own code for a transport error: the `vendor_err` of the failed work completion,
 * the `errno` value if the device refused a post, or 0.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_event_transport_err_get_vendor_syndrome(
    const struct doca_sta_event_transport_err* event, uint32_t* vendor_syndrome);

/**
 * Sets the callback that runs, with `user_data`, when a back-end queue has held a command for 30 s,
 * or for the time in the environment variable SOFTDPU_STA_TIMEOUT_MS. The engine has already
 * answered the command with Internal Error.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the STA context is idle, and DOCA_ERROR_INVALID_VALUE if the
 * callback is NULL.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_event_be_timeout_register_cb(
    struct doca_sta* sta, doca_sta_event_be_timeout_cb_t event_cb, union doca_data user_data);

/** Gets the back end on which a command timed out. */
DOCA_EXPERIMENTAL doca_error_t doca_sta_event_be_timeout_get_be_handle(
    const struct doca_sta_event_be_timeout* event, const struct doca_sta_be_handle** be_handle);

/** Gets the back-end queue on which a command timed out. */
DOCA_EXPERIMENTAL doca_error_t
doca_sta_event_be_timeout_get_be_queue_handle(const struct doca_sta_event_be_timeout* event,
                                              const struct doca_sta_be_q_handle** be_queue_handle);

/** The name of `doca_sta_event_be_timeout` in earlier releases of DOCA. */
#define doca_sta_event_back_end_timeout doca_sta_event_be_timeout

/** The name of `doca_sta_event_be_timeout_cb_t` in earlier releases of DOCA. */
#define doca_sta_event_back_end_timeout_cb_t doca_sta_event_be_timeout_cb_t

/**
 * Sets the callback for commands that time out on a back-end queue. This is the name of
 * doca_sta_event_be_timeout_register_cb() in earlier releases of DOCA.
 */
#define doca_sta_event_back_end_timeout_register_cb doca_sta_event_be_timeout_register_cb

/**
 * Gets the back end on which a command timed out. This is the name of
 * doca_sta_event_be_timeout_get_be_handle() in earlier releases of DOCA.
 */
#define doca_sta_event_back_end_timeout_get_be_handle doca_sta_event_be_timeout_get_be_handle

/**
 * Gets the back-end queue on which a command timed out. This is the name of
 * doca_sta_event_be_timeout_get_be_queue_handle() in earlier releases of DOCA.
 */
#define doca_sta_event_back_end_timeout_get_be_queue_handle \
  doca_sta_event_be_timeout_get_be_queue_handle

/**
 * Sets the callback that runs, with `user_data`, when an execution unit finds an error, such as a
 * drive that completes a command that it was never given. The callback also reports fatal errors,
 * such as the failure of an RDMA device.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the STA context is idle, and DOCA_ERROR_INVALID_VALUE if the
 * callback is NULL.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_event_eu_err_register_cb(
    struct doca_sta* sta, doca_sta_event_eu_err_cb_t event_cb, union doca_data user_data);

/**
 * Gets whether an execution unit's error is fatal. After a fatal error, the engine has closed every
 * connection and serves no host until the STA context is stopped and started again.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_event_eu_err_is_fatal_error(
    const struct doca_sta_event_eu_err* event, bool* is_fatal_error);

/**
 * Gets the execution unit that found the error.
 *
 * Returns DOCA_ERROR_NOT_FOUND for a fatal error, which belongs to no one unit.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_event_eu_err_get_eu_handle(
    const struct doca_sta_event_eu_err* event, const struct doca_sta_eu_handle** eu_handle);

/** Why the engine answered a command with an error. */
enum doca_sta_cqe_notify_type {
  DOCA_STA_CQE_NOTIF_NVME_OF_VALIDATION_ERR = 0, /**< The engine refused the capsule. */
  DOCA_STA_CQE_NOTIF_NVME_COMP_ERR               /**< The command failed at the back end. */
};

/**
 * Sets the callback that runs, with `user_data`, each time that the engine answers a command with
 * an error completion (CQE). While 1024 events are waiting for doca_pe_progress(), further
 * notifications are dropped.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the STA context is idle, and DOCA_ERROR_INVALID_VALUE if the
 * callback is NULL.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_event_cqe_notify_register_cb(
    struct doca_sta* sta, doca_sta_event_cqe_notify_cb_t event_cb, union doca_data user_data);

/** Gets whether the command failed the engine's validation, or failed at the back end. */
DOCA_EXPERIMENTAL doca_error_t doca_sta_event_cqe_notify_get_cqe_notify_type(
    const struct doca_sta_event_cqe_notify* event, enum doca_sta_cqe_notify_type* type);

/** Copies the 16-byte NVMe completion that the engine sent to the host into `cqe`. */
DOCA_EXPERIMENTAL doca_error_t doca_sta_event_cqe_notify_get_cqe(
    const struct doca_sta_event_cqe_notify* event, doca_sta_nvme_completion_t cqe);

/** Gets the subsystem of the QP on which the command failed, or NULL if the QP has none. */
DOCA_EXPERIMENTAL doca_error_t doca_sta_event_cqe_notify_get_subsystem_handle(
    const struct doca_sta_event_cqe_notify* event, const struct doca_sta_subs_handle** subs_handle);

/** Gets the QP on which the failed command arrived. */
DOCA_EXPERIMENTAL doca_error_t doca_sta_event_cqe_notify_get_qp_handle(
    const struct doca_sta_event_cqe_notify* event, const struct doca_sta_qp_handle** qp_handle);

/**
 * Gets the byte offset of the invalid field in the failed command, or 0xFFFF if no single field
 * caused the failure.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_event_cqe_notify_get_param_err_location(
    const struct doca_sta_event_cqe_notify* event, uint16_t* location);

/**
 * Gets the failed command's opcode, its command id, the low 16 bits of its NSID, and its starting
 * LBA.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_event_cqe_notify_get_capsule_params(
    const struct doca_sta_event_cqe_notify* event, uint8_t* opcode, uint16_t* cid, uint16_t* nsid,
    uint64_t* lba);

SOFTDPU_END_C

#endif
