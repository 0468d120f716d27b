/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * Comch message queues (MsgQs), which join producers and consumers on one device, on the CPU or the
 * DPA, without a connection. The manual's page is docs/libraries/comch-dpa.md.
 */
#ifndef DOCA_COMCH_MSGQ_H_
#define DOCA_COMCH_MSGQ_H_

#include <doca_compat.h>
#include <doca_error.h>
#include <stddef.h>
#include <stdint.h>

SOFTDPU_BEGIN_C

struct doca_comch_consumer;
struct doca_comch_msgq;
struct doca_comch_producer;
struct doca_dev;
struct doca_dpa;

/** Creates a stopped MsgQ on `dev`. The caller destroys it with doca_comch_msgq_destroy(). */
DOCA_EXPERIMENTAL doca_error_t doca_comch_msgq_create(struct doca_dev* dev,
                                                      struct doca_comch_msgq** msgq);

/**
 * Destroys a MsgQ, and stops it first if it is started.
 *
 * Returns DOCA_ERROR_IN_USE until all its producers and consumers are destroyed.
 */
DOCA_EXPERIMENTAL doca_error_t doca_comch_msgq_destroy(struct doca_comch_msgq* msgq);

/**
 * Declares that the MsgQ's consumers run on `dpa`; by default they run on the CPU. Each consumer
 * must then be given `dpa` with doca_ctx_set_datapath_on_dpa(), or starting it returns
 * DOCA_ERROR_BAD_STATE.
 *
 * Returns DOCA_ERROR_BAD_STATE if the MsgQ is started, and DOCA_ERROR_INVALID_VALUE if `dpa` is on
 * another device than the MsgQ.
 */
DOCA_EXPERIMENTAL doca_error_t doca_comch_msgq_set_dpa_consumer(struct doca_comch_msgq* msgq,
                                                                struct doca_dpa* dpa);

/**
 * Sets how many consumers the MsgQ may have at once. The default is
 * doca_comch_consumer_cap_get_max_consumers().
 *
 * Returns DOCA_ERROR_BAD_STATE if the MsgQ is started, and DOCA_ERROR_INVALID_VALUE if
 * `max_num_consumers` is 0 or above that default.
 */
DOCA_EXPERIMENTAL doca_error_t doca_comch_msgq_set_max_num_consumers(struct doca_comch_msgq* msgq,
                                                                     uint32_t max_num_consumers);

/**
 * Declares that the MsgQ's producers run on `dpa`; by default they run on the CPU. Each producer
 * must then be given `dpa` with doca_ctx_set_datapath_on_dpa(), or starting it returns
 * DOCA_ERROR_BAD_STATE.
 *
 * Returns DOCA_ERROR_BAD_STATE if the MsgQ is started, and DOCA_ERROR_INVALID_VALUE if `dpa` is on
 * another device than the MsgQ.
 */
DOCA_EXPERIMENTAL doca_error_t doca_comch_msgq_set_dpa_producer(struct doca_comch_msgq* msgq,
                                                                struct doca_dpa* dpa);

/**
 * Sets how many producers the MsgQ may have at once. The default is
 * doca_comch_producer_cap_get_max_producers().
 *
 * Returns DOCA_ERROR_BAD_STATE if the MsgQ is started, and DOCA_ERROR_INVALID_VALUE if
 * `max_num_producers` is 0 or above that default.
 */
DOCA_EXPERIMENTAL doca_error_t doca_comch_msgq_set_max_num_producers(struct doca_comch_msgq* msgq,
                                                                     uint32_t max_num_producers);

/** Starts a MsgQ, so that it can create producers and consumers. Starting it again does nothing. */
DOCA_EXPERIMENTAL doca_error_t doca_comch_msgq_start(struct doca_comch_msgq* msgq);

/**
 * Stops a MsgQ, so that its settings can be changed. Stopping it again does nothing.
 *
 * Returns DOCA_ERROR_IN_USE until all its producers and consumers are destroyed.
 */
DOCA_EXPERIMENTAL doca_error_t doca_comch_msgq_stop(struct doca_comch_msgq* msgq);

/**
 * Creates an idle consumer in the MsgQ. Its receive buffers may come from any local mmap. The
 * caller destroys it with doca_comch_consumer_destroy().
 *
 * Returns DOCA_ERROR_BAD_STATE unless the MsgQ is started, and DOCA_ERROR_NO_MEMORY if it has its
 * maximum number of consumers.
 */
DOCA_EXPERIMENTAL doca_error_t doca_comch_msgq_consumer_create(
    struct doca_comch_msgq* msgq, struct doca_comch_consumer** consumer);

/**
 * Creates an idle producer in the MsgQ. The caller destroys it with doca_comch_producer_destroy().
 *
 * Returns DOCA_ERROR_BAD_STATE unless the MsgQ is started, and DOCA_ERROR_NO_MEMORY if it has its
 * maximum number of producers.
 */
DOCA_EXPERIMENTAL doca_error_t doca_comch_msgq_producer_create(
    struct doca_comch_msgq* msgq, struct doca_comch_producer** producer);

SOFTDPU_END_C

#endif
