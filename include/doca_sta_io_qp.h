/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * STA queue pairs (QPs). Each I/O connection of a host has one.
 *
 * 1. On an RDMA_CM_EVENT_CONNECT_REQUEST with a QID above 0, call doca_sta_io_qp_connect().
 * 2. The host's Fabrics Connect command arrives at the non-offload callback. Check it, call
 *    doca_sta_io_qp_add_subsystem() and doca_sta_io_qp_connect_set_sq_size(), and then answer it.
 * 3. On RDMA_CM_EVENT_DISCONNECTED, or to close the connection, submit a disconnect task. When that
 *    has completed, call doca_sta_io_qp_destroy().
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

/**
 * Creates an unconnected QP on `dev`, for doca_sta_io_qp_accept(). The caller destroys it with
 * doca_sta_io_qp_destroy().
 *
 * Returns DOCA_ERROR_BAD_STATE unless the I/O context is running, DOCA_ERROR_INVALID_VALUE if `dev`
 * was not added to the STA context, and DOCA_ERROR_NO_MEMORY if `dev` has
 * doca_sta_get_max_num_connected_qp_per_eu() QPs.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_io_qp_alloc(struct doca_sta_io* sta_io,
                                                    const struct doca_dev* dev,
                                                    struct doca_sta_qp_handle** qp_handle);

/**
 * Accepts the connection request of `cm_id` on a QP from doca_sta_io_qp_alloc(), and replies with
 * the `priv_size` bytes at `priv_data`, at most 196. `subs_handle` is the QP's subsystem, or NULL
 * to leave that to doca_sta_io_qp_add_subsystem().
 *
 * The library takes `cm_id`, and destroys it even if the call fails. The exception is an id that is
 * not on an RDMA device that softdpu uses, which stays the caller's. The id keeps its `context` and
 * its event channel, where the program goes on reading its events. After a failure, the caller must
 * still destroy the QP.
 *
 * Returns DOCA_ERROR_BAD_STATE if the QP has been accepted or disconnected before, or the engine
 * has had a fatal error. Returns DOCA_ERROR_INVALID_VALUE if the private data is too long, if the
 * QP is not of `sta_io` and `dev`, or if the subsystem lacks `dev`. Returns
 * DOCA_ERROR_CONNECTION_ABORTED if the host has given up, or if `cm_id` is not a connection request
 * that `dev` can accept.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_io_qp_accept(struct doca_sta_io* sta_io,
                                                     struct doca_sta_qp_handle* qp_handle,
                                                     const struct doca_dev* dev,
                                                     struct rdma_cm_id* cm_id,
                                                     const void* priv_data, uint32_t priv_size,
                                                     struct doca_sta_subs_handle* subs_handle);

/**
 * Creates a QP on `dev`, accepts the connection request of `cm_id` on it, and replies with the
 * `priv_size` bytes at `priv_data`, at most 196. `subs_handle` is the QP's subsystem, or NULL to
 * leave that to doca_sta_io_qp_add_subsystem(). The caller disconnects and destroys the QP. A
 * failure leaves no QP.
 *
 * The library takes `cm_id`, and destroys it even if the call fails. The exception is an id that is
 * not on an RDMA device that softdpu uses, which stays the caller's. The id keeps its `context` and
 * its event channel, where the program goes on reading its events.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the I/O context is running and the engine has had no fatal
 * error, and DOCA_ERROR_NO_MEMORY if `dev` has its maximum number of QPs. Returns
 * DOCA_ERROR_INVALID_VALUE if the private data is too long, or if the STA context or the subsystem
 * lacks `dev`. Returns DOCA_ERROR_CONNECTION_ABORTED if the host has given up, or if `cm_id` is not
 * a connection request that `dev` can accept.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_io_qp_connect(struct doca_sta_io* sta_io,
                                                      const struct doca_dev* dev,
                                                      struct rdma_cm_id* cm_id,
                                                      const void* priv_data, uint32_t priv_size,
                                                      struct doca_sta_subs_handle* subs_handle,
                                                      struct doca_sta_qp_handle** qp_handle);

/**
 * Tells the library that the QP's connection is established. Call it on RDMA_CM_EVENT_ESTABLISHED,
 * or at any time after accepting. It never blocks: in softdpu, a QP is ready as soon as it is
 * accepted.
 *
 * Returns DOCA_ERROR_BAD_STATE if the QP has not been accepted, and DOCA_ERROR_INVALID_VALUE if the
 * QP belongs to another I/O context.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_io_qp_connect_established(
    struct doca_sta_io* sta_io, struct doca_sta_qp_handle* qp_handle);

/**
 * Gives a QP its subsystem, so that the engine offloads the QP's commands for that subsystem's
 * namespaces.
 *
 * Returns DOCA_ERROR_INVALID_VALUE if the QP's device was not added to the subsystem, if the QP has
 * another subsystem already, or if the QP belongs to another I/O context.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_sta_io_qp_add_subsystem(struct doca_sta_io* sta_io, struct doca_sta_subs_handle* subs_handle,
                             struct doca_sta_qp_handle* qp_handle);

/**
 * Sets the size of the host's submission queue, so that the SQ head in responses wraps at the right
 * entry. Pass the SQSIZE of the Connect command unchanged: it counts from 0. The default is 127.
 *
 * Returns DOCA_ERROR_INVALID_VALUE if `sq_size` is not from 1 to 127, or if the QP belongs to
 * another I/O context.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_io_qp_connect_set_sq_size(
    struct doca_sta_io* sta_io, struct doca_sta_qp_handle* qp_handle, uint16_t sq_size);

/**
 * Destroys a QP and its rdma_cm id. Destroying the id blocks until the program has acknowledged
 * every event that it has read for the id.
 *
 * Returns DOCA_ERROR_BAD_STATE if the QP was accepted, unless its disconnect task has completed or
 * its I/O context has been stopped since. Returns DOCA_ERROR_INVALID_VALUE if the QP belongs to
 * another I/O context.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_io_qp_destroy(struct doca_sta_io* sta_io,
                                                      struct doca_sta_qp_handle* qp_handle);

/**
 * Stores a value in the QP, for doca_sta_io_qp_get_user_data() to return.
 *
 * Returns DOCA_ERROR_INVALID_VALUE if the QP belongs to another I/O context.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_io_qp_set_user_data(struct doca_sta_io* sta_io,
                                                            struct doca_sta_qp_handle* qp_handle,
                                                            union doca_data user_data);

/** Gets the value that doca_sta_io_qp_set_user_data() stored in the QP. */
DOCA_EXPERIMENTAL doca_error_t doca_sta_io_qp_get_user_data(
    const struct doca_sta_qp_handle* qp_handle, union doca_data* user_data);

/** Gets the QP's verbs queue pair number. */
DOCA_EXPERIMENTAL doca_error_t doca_sta_io_qp_get_id(struct doca_sta_qp_handle* qp_handle,
                                                     uint32_t* qp_id);

/** Gets the index of the QP's device, counted from 0 in the order of doca_sta_add_dev(). */
DOCA_EXPERIMENTAL doca_error_t doca_sta_io_qp_get_port_id(struct doca_sta_qp_handle* qp_handle,
                                                          uint16_t* port_id);

/** Gets the id of the completion execution unit that serves the QP. */
DOCA_EXPERIMENTAL doca_error_t doca_sta_io_qp_get_group_id(struct doca_sta_qp_handle* qp_handle,
                                                           uint16_t* group_id);

/** Gets the QP's index among the QPs of its completion execution unit. */
DOCA_EXPERIMENTAL doca_error_t
doca_sta_io_qp_get_index_in_group(struct doca_sta_qp_handle* qp_handle, uint16_t* qp_idx);

SOFTDPU_END_C

#endif
