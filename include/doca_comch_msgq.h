/* SPDX-License-Identifier: Apache-2.0 */
/* Comch message queues: producers and consumers on one device, between the CPU and the DPA. */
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

DOCA_EXPERIMENTAL doca_error_t doca_comch_msgq_create(struct doca_dev* dev,
                                                      struct doca_comch_msgq** msgq);
DOCA_EXPERIMENTAL doca_error_t doca_comch_msgq_destroy(struct doca_comch_msgq* msgq);

/** Set these before starting it. Producers and consumers are on the CPU unless moved to a DPA. */
DOCA_EXPERIMENTAL doca_error_t doca_comch_msgq_set_dpa_consumer(struct doca_comch_msgq* msgq,
                                                                struct doca_dpa* dpa);
DOCA_EXPERIMENTAL doca_error_t doca_comch_msgq_set_max_num_consumers(struct doca_comch_msgq* msgq,
                                                                     uint32_t max_num_consumers);
DOCA_EXPERIMENTAL doca_error_t doca_comch_msgq_set_dpa_producer(struct doca_comch_msgq* msgq,
                                                                struct doca_dpa* dpa);
DOCA_EXPERIMENTAL doca_error_t doca_comch_msgq_set_max_num_producers(struct doca_comch_msgq* msgq,
                                                                     uint32_t max_num_producers);

/** It cannot stop while it has producers or consumers. */
DOCA_EXPERIMENTAL doca_error_t doca_comch_msgq_start(struct doca_comch_msgq* msgq);
DOCA_EXPERIMENTAL doca_error_t doca_comch_msgq_stop(struct doca_comch_msgq* msgq);

/** These need a started queue. Destroy them as you would a connection's. */
DOCA_EXPERIMENTAL doca_error_t doca_comch_msgq_consumer_create(
    struct doca_comch_msgq* msgq, struct doca_comch_consumer** consumer);
DOCA_EXPERIMENTAL doca_error_t doca_comch_msgq_producer_create(
    struct doca_comch_msgq* msgq, struct doca_comch_producer** producer);

SOFTDPU_END_C

#endif
