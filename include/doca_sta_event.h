/* SPDX-License-Identifier: Apache-2.0 */
/* STA events. All are optional. Register for them while the context is idle; the callbacks run
 * inside doca_pe_progress(), and an event lasts until its callback returns.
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

typedef void (*doca_sta_event_transport_err_cb_t)(const struct doca_sta_event_transport_err* event,
                                                  union doca_data user_data);
typedef void (*doca_sta_event_be_timeout_cb_t)(const struct doca_sta_event_be_timeout* event,
                                               union doca_data user_data);
typedef void (*doca_sta_event_eu_err_cb_t)(const struct doca_sta_event_eu_err* event,
                                           union doca_data user_data);
typedef void (*doca_sta_event_cqe_notify_cb_t)(const struct doca_sta_event_cqe_notify* event,
                                               union doca_data user_data);

/**
 * A connection broke; this comes once, on its I/O context. The engine has disconnected its id, so a
 * DISCONNECTED event follows. The program still closes the QP in the usual way.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_io_event_transport_err_register_cb(
    struct doca_sta_io* sta_io, doca_sta_event_transport_err_cb_t event_cb,
    union doca_data user_data);
DOCA_EXPERIMENTAL doca_error_t doca_sta_event_transport_err_get_qp_handle(
    const struct doca_sta_event_transport_err* event, const struct doca_sta_qp_handle** qp_handle);
/** An ibv_wc_opcode, an ibv_wc_status, and the device's own code. */
DOCA_EXPERIMENTAL doca_error_t doca_sta_event_transport_err_get_operation(
    const struct doca_sta_event_transport_err* event, uint32_t* operation);
DOCA_EXPERIMENTAL doca_error_t doca_sta_event_transport_err_get_syndrome(
    const struct doca_sta_event_transport_err* event, uint32_t* syndrome);
DOCA_EXPERIMENTAL doca_error_t doca_sta_event_transport_err_get_vendor_syndrome(
    const struct doca_sta_event_transport_err* event, uint32_t* vendor_syndrome);

/** A queue has held a command for 30 s, and the engine has failed the command to its host. */
DOCA_EXPERIMENTAL doca_error_t doca_sta_event_be_timeout_register_cb(
    struct doca_sta* sta, doca_sta_event_be_timeout_cb_t event_cb, union doca_data user_data);
DOCA_EXPERIMENTAL doca_error_t doca_sta_event_be_timeout_get_be_handle(
    const struct doca_sta_event_be_timeout* event, const struct doca_sta_be_handle** be_handle);
DOCA_EXPERIMENTAL doca_error_t
doca_sta_event_be_timeout_get_be_queue_handle(const struct doca_sta_event_be_timeout* event,
                                              const struct doca_sta_be_q_handle** be_queue_handle);

/* That event's names in earlier releases of DOCA. */
#define doca_sta_event_back_end_timeout doca_sta_event_be_timeout
#define doca_sta_event_back_end_timeout_cb_t doca_sta_event_be_timeout_cb_t
#define doca_sta_event_back_end_timeout_register_cb doca_sta_event_be_timeout_register_cb
#define doca_sta_event_back_end_timeout_get_be_handle doca_sta_event_be_timeout_get_be_handle
#define doca_sta_event_back_end_timeout_get_be_queue_handle \
  doca_sta_event_be_timeout_get_be_queue_handle

/**
 * An execution unit met something wrong, such as a drive that completes a command it was never
 * given. After a fatal error the engine serves nothing more, and there is no handle to get.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_event_eu_err_register_cb(
    struct doca_sta* sta, doca_sta_event_eu_err_cb_t event_cb, union doca_data user_data);
DOCA_EXPERIMENTAL doca_error_t doca_sta_event_eu_err_is_fatal_error(
    const struct doca_sta_event_eu_err* event, bool* is_fatal_error);
DOCA_EXPERIMENTAL doca_error_t doca_sta_event_eu_err_get_eu_handle(
    const struct doca_sta_event_eu_err* event, const struct doca_sta_eu_handle** eu_handle);

enum doca_sta_cqe_notify_type {
  DOCA_STA_CQE_NOTIF_NVME_OF_VALIDATION_ERR = 0, /* the engine refused the capsule */
  DOCA_STA_CQE_NOTIF_NVME_COMP_ERR               /* the back end failed the command */
};

/** The engine has answered a command with an error. Notices beyond 1024 unread are dropped. */
DOCA_EXPERIMENTAL doca_error_t doca_sta_event_cqe_notify_register_cb(
    struct doca_sta* sta, doca_sta_event_cqe_notify_cb_t event_cb, union doca_data user_data);
DOCA_EXPERIMENTAL doca_error_t doca_sta_event_cqe_notify_get_cqe_notify_type(
    const struct doca_sta_event_cqe_notify* event, enum doca_sta_cqe_notify_type* type);
DOCA_EXPERIMENTAL doca_error_t doca_sta_event_cqe_notify_get_cqe(
    const struct doca_sta_event_cqe_notify* event, doca_sta_nvme_completion_t cqe);
/** NULL if the QP has no subsystem. */
DOCA_EXPERIMENTAL doca_error_t doca_sta_event_cqe_notify_get_subsystem_handle(
    const struct doca_sta_event_cqe_notify* event, const struct doca_sta_subs_handle** subs_handle);
DOCA_EXPERIMENTAL doca_error_t doca_sta_event_cqe_notify_get_qp_handle(
    const struct doca_sta_event_cqe_notify* event, const struct doca_sta_qp_handle** qp_handle);
/** The offset in the command of the field at fault, or 0xFFFF if no one field is. */
DOCA_EXPERIMENTAL doca_error_t doca_sta_event_cqe_notify_get_param_err_location(
    const struct doca_sta_event_cqe_notify* event, uint16_t* location);
DOCA_EXPERIMENTAL doca_error_t doca_sta_event_cqe_notify_get_capsule_params(
    const struct doca_sta_event_cqe_notify* event, uint8_t* opcode, uint16_t* cid, uint16_t* nsid,
    uint64_t* lba);

SOFTDPU_END_C

#endif
