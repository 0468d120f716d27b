/* SPDX-License-Identifier: Apache-2.0 */
/* Eth: receiving on the CPU. */
#ifndef DOCA_ETH_RXQ_CPU_DATA_PATH_H_
#define DOCA_ETH_RXQ_CPU_DATA_PATH_H_

#include <doca_eth_rxq.h>
#include <doca_pe.h>
#include <doca_types.h>

SOFTDPU_BEGIN_C

struct doca_buf;
struct doca_eth_rxq_event_batch_managed_recv;
struct doca_eth_rxq_event_managed_recv;
struct doca_eth_rxq_task_recv;

/* A REGULAR queue: each frame fills the oldest task, and is dropped if there is none. */

typedef void (*doca_eth_rxq_task_recv_completion_cb_t)(struct doca_eth_rxq_task_recv* task_recv,
                                                       union doca_data task_user_data,
                                                       union doca_data ctx_user_data);

/** Sets the callbacks and the number of tasks, while the queue is idle. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_task_recv_set_conf(
    struct doca_eth_rxq* eth_rxq, doca_eth_rxq_task_recv_completion_cb_t task_completion_cb,
    doca_eth_rxq_task_recv_completion_cb_t task_error_cb, uint32_t task_recv_num);
/** The frame will be appended to the data of `pkt`. NO_MEMORY if all tasks are taken. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_task_recv_allocate_init(
    struct doca_eth_rxq* eth_rxq, struct doca_buf* pkt, union doca_data user_data,
    struct doca_eth_rxq_task_recv** task_recv);
/** The same object as a task, to submit and free. */
DOCA_EXPERIMENTAL struct doca_task* doca_eth_rxq_task_recv_as_doca_task(
    struct doca_eth_rxq_task_recv* task_recv);
/** Replaces the buffer of a task that is not submitted. */
DOCA_EXPERIMENTAL void doca_eth_rxq_task_recv_set_pkt(struct doca_eth_rxq_task_recv* task_recv,
                                                      struct doca_buf* pkt);
/** The task's buffer. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_task_recv_get_pkt(
    const struct doca_eth_rxq_task_recv* task_recv, struct doca_buf** pkt);
/** Whether the IP header and its checksum are right. */
DOCA_EXPERIMENTAL doca_error_t
doca_eth_rxq_task_recv_get_l3_ok(const struct doca_eth_rxq_task_recv* task_recv, uint8_t* l3_ok);
/** Whether the TCP or UDP header and its checksum are right. */
DOCA_EXPERIMENTAL doca_error_t
doca_eth_rxq_task_recv_get_l4_ok(const struct doca_eth_rxq_task_recv* task_recv, uint8_t* l4_ok);
/** Flow's mark. BAD_STATE unless the queue was set to give it. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_task_recv_get_flow_tag(
    const struct doca_eth_rxq_task_recv* task_recv, uint32_t* flow_tag);
/** The RSS hash. BAD_STATE unless the queue was set to give it. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_task_recv_get_rx_hash(
    const struct doca_eth_rxq_task_recv* task_recv, uint32_t* rx_hash);
/** The time of arrival. BAD_STATE unless the queue was set to give it. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_task_recv_get_timestamp(
    const struct doca_eth_rxq_task_recv* task_recv, uint64_t* timestamp);
/** The metadata, in host order. BAD_STATE if the queue was set to give none. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_task_recv_get_metadata_array(
    const struct doca_eth_rxq_task_recv* task_recv, const uint32_t** metadata_array);

/* A managed queue, with an event for each frame. The buffer is the program's until it drops its
 * reference; the event lasts only for the callback. */

typedef void (*doca_eth_rxq_event_managed_recv_handler_cb_t)(
    struct doca_eth_rxq_event_managed_recv* event_managed_recv, struct doca_buf* pkt,
    union doca_data event_user_data);

/** Sets the callbacks, while the queue is idle. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_event_managed_recv_register(
    struct doca_eth_rxq* eth_rxq, union doca_data user_data,
    doca_eth_rxq_event_managed_recv_handler_cb_t success_event_handler,
    doca_eth_rxq_event_managed_recv_handler_cb_t error_event_handler);
/** The event's queue. */
DOCA_EXPERIMENTAL struct doca_ctx* doca_eth_rxq_event_managed_recv_get_ctx(
    const struct doca_eth_rxq_event_managed_recv* event_managed_recv);
/** Why the error callback runs. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_event_managed_recv_get_status(
    const struct doca_eth_rxq_event_managed_recv* event_managed_recv);
/** Whether the IP header and its checksum are right. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_event_managed_recv_get_l3_ok(
    const struct doca_eth_rxq_event_managed_recv* event_managed_recv, uint8_t* l3_ok);
/** Whether the TCP or UDP header and its checksum are right. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_event_managed_recv_get_l4_ok(
    const struct doca_eth_rxq_event_managed_recv* event_managed_recv, uint8_t* l4_ok);
/** Flow's mark. BAD_STATE unless the queue was set to give it. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_event_managed_recv_get_flow_tag(
    const struct doca_eth_rxq_event_managed_recv* event_managed_recv, uint32_t* flow_tag);
/** The RSS hash. BAD_STATE unless the queue was set to give it. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_event_managed_recv_get_rx_hash(
    const struct doca_eth_rxq_event_managed_recv* event_managed_recv, uint32_t* rx_hash);
/** The time of arrival. BAD_STATE unless the queue was set to give it. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_event_managed_recv_get_timestamp(
    const struct doca_eth_rxq_event_managed_recv* event_managed_recv, uint64_t* timestamp);
/** The metadata, in host order. BAD_STATE if the queue was set to give none. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_event_managed_recv_get_metadata_array(
    const struct doca_eth_rxq_event_managed_recv* event_managed_recv,
    const uint32_t** metadata_array);

/* A managed queue, with an event for a batch of frames. The getters give one element for each. */

#define doca_eth_rxq_event_batch_managed_recv_metadata_array_get_metadata( \
    metadata_array, metadata_num, packet_index, metadata_index)            \
  ((metadata_array)[(packet_index) * (metadata_num) + (metadata_index)])

typedef void (*doca_eth_rxq_event_batch_managed_recv_handler_cb_t)(
    struct doca_eth_rxq_event_batch_managed_recv* event_batch_managed_recv, uint16_t events_number,
    union doca_data event_batch_user_data, doca_error_t status, struct doca_buf** pkt_array);

/** Sets the callbacks, while the queue is idle. Fewer frames than the minimum wait for more. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_event_batch_managed_recv_register(
    struct doca_eth_rxq* eth_rxq, enum doca_event_batch_events_number events_number_max,
    enum doca_event_batch_events_number events_number_min, union doca_data user_data,
    doca_eth_rxq_event_batch_managed_recv_handler_cb_t success_event_batch_handler,
    doca_eth_rxq_event_batch_managed_recv_handler_cb_t error_event_batch_handler);
/** Gives back all the buffers of a batch. The array lasts until then. */
DOCA_EXPERIMENTAL void doca_eth_rxq_event_batch_managed_recv_pkt_array_free(
    struct doca_buf** pkt_array);
/** The event's queue. */
DOCA_EXPERIMENTAL struct doca_ctx* doca_eth_rxq_event_batch_managed_recv_get_ctx(
    const struct doca_eth_rxq_event_batch_managed_recv* event_batch_managed_recv);
/** Whether the IP header and its checksum are right. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_event_batch_managed_recv_get_l3_ok_array(
    const struct doca_eth_rxq_event_batch_managed_recv* event_batch_managed_recv,
    const uint8_t** l3_ok_array);
/** Whether the TCP or UDP header and its checksum are right. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_event_batch_managed_recv_get_l4_ok_array(
    const struct doca_eth_rxq_event_batch_managed_recv* event_batch_managed_recv,
    const uint8_t** l4_ok_array);
/** Flow's mark. BAD_STATE unless the queue was set to give it. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_event_batch_managed_recv_get_flow_tag_array(
    const struct doca_eth_rxq_event_batch_managed_recv* event_batch_managed_recv,
    const uint32_t** flow_tag_array);
/** The RSS hash. BAD_STATE unless the queue was set to give it. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_event_batch_managed_recv_get_rx_hash_array(
    const struct doca_eth_rxq_event_batch_managed_recv* event_batch_managed_recv,
    const uint32_t** rx_hash_array);
/** The time of arrival. BAD_STATE unless the queue was set to give it. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_event_batch_managed_recv_get_timestamp_array(
    const struct doca_eth_rxq_event_batch_managed_recv* event_batch_managed_recv,
    const uint64_t** timestamp_array);
/** The metadata, in host order. BAD_STATE if the queue was set to give none. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_event_batch_managed_recv_get_metadata_array(
    const struct doca_eth_rxq_event_batch_managed_recv* event_batch_managed_recv,
    const uint32_t** metadata_array);

SOFTDPU_END_C

#endif
