/* SPDX-License-Identifier: Apache-2.0 */
/* STA queue pairs: one for each I/O connection of a host.
 *
 *   1. On a CONNECT_REQUEST with a QID above 0, doca_sta_io_qp_connect().
 *   2. The Fabrics Connect command comes to the non-offload callback. Check it, call
 *      doca_sta_io_qp_add_subsystem() and doca_sta_io_qp_connect_set_sq_size(), then answer it.
 *   3. On DISCONNECTED, or to close it: a disconnect task, then doca_sta_io_qp_destroy().
 */
#ifndef DOCA_STA_IO_QP_H_
#define DOCA_STA_IO_QP_H_

#include <stdbool.h>
#include <stdint.h>

#include <doca_compat.h>
#include <doca_error.h>
#include <doca_sta_handle.h>
#include <doca_types.h>

SOFTDPU_BEGIN_C

struct doca_dev;
struct rdma_cm_id;

/** A QP with no connection yet, on a device of the main context. NO_MEMORY if that is full. */
DOCA_EXPERIMENTAL doca_error_t doca_sta_io_qp_alloc(struct doca_sta_io* sta_io,
                                                    const struct doca_dev* dev,
                                                    struct doca_sta_qp_handle** qp_handle);

/**
 * Accepts the request that made `cm_id`, and replies with `priv_data`. `subs_handle` may be NULL.
 *
 * The library owns `cm_id` from this call on, and destroys it even if the call fails. The id keeps
 * its `context` and its event channel, where the program goes on reading its events.
 * CONNECTION_ABORTED if the host has given up meanwhile.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_io_qp_accept(struct doca_sta_io* sta_io,
                                                     struct doca_sta_qp_handle* qp_handle,
                                                     const struct doca_dev* dev,
                                                     struct rdma_cm_id* cm_id,
                                                     const void* priv_data, uint32_t priv_size,
                                                     struct doca_sta_subs_handle* subs_handle);

/** doca_sta_io_qp_alloc() and doca_sta_io_qp_accept() in one. A failure leaves no QP and no id. */
DOCA_EXPERIMENTAL doca_error_t doca_sta_io_qp_connect(struct doca_sta_io* sta_io,
                                                      const struct doca_dev* dev,
                                                      struct rdma_cm_id* cm_id,
                                                      const void* priv_data, uint32_t priv_size,
                                                      struct doca_sta_subs_handle* subs_handle,
                                                      struct doca_sta_qp_handle** qp_handle);

/** Call on the ESTABLISHED event, or at any time after accepting. It never blocks. */
DOCA_EXPERIMENTAL doca_error_t doca_sta_io_qp_connect_established(
    struct doca_sta_io* sta_io, struct doca_sta_qp_handle* qp_handle);

/** Starts offloading the subsystem's namespaces. The subsystem must have the QP's device. */
DOCA_EXPERIMENTAL doca_error_t
doca_sta_io_qp_add_subsystem(struct doca_sta_io* sta_io, struct doca_sta_subs_handle* subs_handle,
                             struct doca_sta_qp_handle* qp_handle);

/** Connect's SQSIZE as it came, counted from 0: 1 to 127. The responses' SQ head wraps after it. */
DOCA_EXPERIMENTAL doca_error_t doca_sta_io_qp_connect_set_sq_size(
    struct doca_sta_io* sta_io, struct doca_sta_qp_handle* qp_handle, uint16_t sq_size);

/**
 * Destroys a QP that was never accepted, whose disconnect task has completed, or whose context has
 * stopped. This destroys its id, which blocks until the events read for the id are acknowledged.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_io_qp_destroy(struct doca_sta_io* sta_io,
                                                      struct doca_sta_qp_handle* qp_handle);

DOCA_EXPERIMENTAL doca_error_t doca_sta_io_qp_set_user_data(struct doca_sta_io* sta_io,
                                                            struct doca_sta_qp_handle* qp_handle,
                                                            union doca_data user_data);
DOCA_EXPERIMENTAL doca_error_t doca_sta_io_qp_get_user_data(
    const struct doca_sta_qp_handle* qp_handle, union doca_data* user_data);

/** The verbs QP number. */
DOCA_EXPERIMENTAL doca_error_t doca_sta_io_qp_get_id(struct doca_sta_qp_handle* qp_handle,
                                                     uint32_t* qp_id);
/** Its device, counted from 0 in the order of doca_sta_add_dev(). */
DOCA_EXPERIMENTAL doca_error_t doca_sta_io_qp_get_port_id(struct doca_sta_qp_handle* qp_handle,
                                                          uint16_t* port_id);
/** The id of the completion EU that serves it, and its slot there. */
DOCA_EXPERIMENTAL doca_error_t doca_sta_io_qp_get_group_id(struct doca_sta_qp_handle* qp_handle,
                                                           uint16_t* group_id);
DOCA_EXPERIMENTAL doca_error_t
doca_sta_io_qp_get_index_in_group(struct doca_sta_qp_handle* qp_handle, uint16_t* qp_idx);

SOFTDPU_END_C

#endif
