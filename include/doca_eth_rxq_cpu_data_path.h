/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * DOCA Eth: the tasks and events by which a program on the CPU receives frames.
 */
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

/* Tasks, for a regular queue. */

/** Runs inside doca_pe_progress() when a receive task has succeeded or failed. */
typedef void (*doca_eth_rxq_task_recv_completion_cb_t)(struct doca_eth_rxq_task_recv* task_recv,
                                                       union doca_data task_user_data,
                                                       union doca_data ctx_user_data);

/**
 * Sets the callbacks of receive tasks, and how many can be allocated at once. A regular queue needs
 * this before it starts, and a managed queue must not have it. Neither callback may be NULL.
 * Returns DOCA_ERROR_BAD_STATE unless the queue is idle.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_task_recv_set_conf(
    struct doca_eth_rxq* eth_rxq, doca_eth_rxq_task_recv_completion_cb_t task_completion_cb,
    doca_eth_rxq_task_recv_completion_cb_t task_error_cb, uint32_t task_recv_num);

/**
 * Allocates a task that receives one frame, and appends it to the data of the buffer list `pkt`.
 * Each frame fills the oldest submitted task, and is dropped if there is none. A frame that does
 * not fit fails the task with DOCA_ERROR_INVALID_VALUE. The caller keeps `pkt`, and frees the task
 * with doca_task_free().
 *
 * Returns DOCA_ERROR_NO_MEMORY if all tasks of this type are allocated, and DOCA_ERROR_BAD_STATE
 * unless the queue is running and has tasks of this type configured.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_task_recv_allocate_init(
    struct doca_eth_rxq* eth_rxq, struct doca_buf* pkt, union doca_data user_data,
    struct doca_eth_rxq_task_recv** task_recv);

/** Returns a receive task as a generic task, to submit and free. */
DOCA_EXPERIMENTAL struct doca_task* doca_eth_rxq_task_recv_as_doca_task(
    struct doca_eth_rxq_task_recv* task_recv);

/**
 * Replaces the buffer list of a receive task. If the task is submitted, the call is reported and
 * changes nothing.
 */
DOCA_EXPERIMENTAL void doca_eth_rxq_task_recv_set_pkt(struct doca_eth_rxq_task_recv* task_recv,
                                                      struct doca_buf* pkt);

/** Gets the buffer list of a receive task. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_task_recv_get_pkt(
    const struct doca_eth_rxq_task_recv* task_recv, struct doca_buf** pkt);

/**
 * Gets, for a completed task, whether the frame's outer IP header is valid, including an IPv4
 * checksum.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_eth_rxq_task_recv_get_l3_ok(const struct doca_eth_rxq_task_recv* task_recv, uint8_t* l3_ok);

/**
 * Gets, for a completed task, whether the frame's outer TCP, UDP or ICMP header and its checksum
 * are valid.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_eth_rxq_task_recv_get_l4_ok(const struct doca_eth_rxq_task_recv* task_recv, uint8_t* l4_ok);

/**
 * Gets the Flow `mark` of a completed task's frame, in host byte order. Returns
 * DOCA_ERROR_BAD_STATE unless doca_eth_rxq_set_flow_tag() enabled flow tags.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_task_recv_get_flow_tag(
    const struct doca_eth_rxq_task_recv* task_recv, uint32_t* flow_tag);

/**
 * Gets the RSS hash of a completed task's frame. Returns DOCA_ERROR_BAD_STATE unless
 * doca_eth_rxq_set_rx_hash() enabled hashes.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_task_recv_get_rx_hash(
    const struct doca_eth_rxq_task_recv* task_recv, uint32_t* rx_hash);

/**
 * Gets when a completed task's frame arrived, in nanoseconds of Unix time. Returns
 * DOCA_ERROR_BAD_STATE unless doca_eth_rxq_set_timestamp() enabled timestamps.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_task_recv_get_timestamp(
    const struct doca_eth_rxq_task_recv* task_recv, uint64_t* timestamp);

/**
 * Gets the metadata of a completed task's frame, in host byte order. Word 0 is Flow's `pkt_meta`.
 * The task owns the array. Returns DOCA_ERROR_BAD_STATE unless doca_eth_rxq_set_metadata_num()
 * enabled metadata.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_task_recv_get_metadata_array(
    const struct doca_eth_rxq_task_recv* task_recv, const uint32_t** metadata_array);

/* Events of one frame, for a managed queue. */

/**
 * Runs inside doca_pe_progress() for each frame of a managed queue. The event is valid only during
 * the callback. The program owns `pkt` until it calls doca_buf_dec_refcount(). The error callback
 * gets a NULL `pkt`.
 */
typedef void (*doca_eth_rxq_event_managed_recv_handler_cb_t)(
    struct doca_eth_rxq_event_managed_recv* event_managed_recv, struct doca_buf* pkt,
    union doca_data event_user_data);

/**
 * Registers the callbacks by which a managed queue delivers one frame at a time. The program
 * releases each frame's buffer with doca_buf_dec_refcount(). The error callback runs if the queue
 * cannot write to its packet memory, and the queue then stops.
 *
 * A managed queue needs either these callbacks or those for batches, but not both. Neither callback
 * may be NULL. Returns DOCA_ERROR_BAD_STATE unless the queue is idle.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_event_managed_recv_register(
    struct doca_eth_rxq* eth_rxq, union doca_data user_data,
    doca_eth_rxq_event_managed_recv_handler_cb_t success_event_handler,
    doca_eth_rxq_event_managed_recv_handler_cb_t error_event_handler);

/** Returns the context of the queue that delivered the event. */
DOCA_EXPERIMENTAL struct doca_ctx* doca_eth_rxq_event_managed_recv_get_ctx(
    const struct doca_eth_rxq_event_managed_recv* event_managed_recv);

/** Returns the event's status, which in the error callback tells what went wrong. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_event_managed_recv_get_status(
    const struct doca_eth_rxq_event_managed_recv* event_managed_recv);

/** Gets whether the frame's outer IP header is valid, including an IPv4 checksum. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_event_managed_recv_get_l3_ok(
    const struct doca_eth_rxq_event_managed_recv* event_managed_recv, uint8_t* l3_ok);

/** Gets whether the frame's outer TCP, UDP or ICMP header and its checksum are valid. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_event_managed_recv_get_l4_ok(
    const struct doca_eth_rxq_event_managed_recv* event_managed_recv, uint8_t* l4_ok);

/**
 * Gets the Flow `mark` of the event's frame, in host byte order. Returns DOCA_ERROR_BAD_STATE
 * unless doca_eth_rxq_set_flow_tag() enabled flow tags.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_event_managed_recv_get_flow_tag(
    const struct doca_eth_rxq_event_managed_recv* event_managed_recv, uint32_t* flow_tag);

/**
 * Gets the RSS hash of the event's frame. Returns DOCA_ERROR_BAD_STATE unless
 * doca_eth_rxq_set_rx_hash() enabled hashes.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_event_managed_recv_get_rx_hash(
    const struct doca_eth_rxq_event_managed_recv* event_managed_recv, uint32_t* rx_hash);

/**
 * Gets when the event's frame arrived, in nanoseconds of Unix time. Returns DOCA_ERROR_BAD_STATE
 * unless doca_eth_rxq_set_timestamp() enabled timestamps.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_event_managed_recv_get_timestamp(
    const struct doca_eth_rxq_event_managed_recv* event_managed_recv, uint64_t* timestamp);

/**
 * Gets the metadata of the event's frame, in host byte order. Word 0 is Flow's `pkt_meta`. The
 * array lasts until the callback returns. Returns DOCA_ERROR_BAD_STATE unless
 * doca_eth_rxq_set_metadata_num() enabled metadata.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_event_managed_recv_get_metadata_array(
    const struct doca_eth_rxq_event_managed_recv* event_managed_recv,
    const uint32_t** metadata_array);

/* Events of a batch of frames, for a managed queue. */

/**
 * Gives the word `metadata_index` of the frame `packet_index`, from the metadata array of a
 * received batch with `metadata_num` words for each frame.
 */
#define doca_eth_rxq_event_batch_managed_recv_metadata_array_get_metadata( \
    metadata_array, metadata_num, packet_index, metadata_index)            \
  ((metadata_array)[(packet_index) * (metadata_num) + (metadata_index)])

/**
 * Runs inside doca_pe_progress() for each batch of `events_number` frames. The event is valid only
 * during the callback. The program owns the buffers in `pkt_array` until it releases them. The
 * error callback gets a NULL array.
 */
typedef void (*doca_eth_rxq_event_batch_managed_recv_handler_cb_t)(
    struct doca_eth_rxq_event_batch_managed_recv* event_batch_managed_recv, uint16_t events_number,
    union doca_data event_batch_user_data, doca_error_t status, struct doca_buf** pkt_array);

/**
 * Registers the callbacks by which a managed queue delivers frames in batches. Fewer frames than
 * `events_number_min` wait for more, with no timeout. The error callback runs if the queue cannot
 * write to its packet memory, and the queue then stops.
 *
 * A managed queue needs either these callbacks or those for single frames, but not both. Neither
 * callback may be NULL. Returns DOCA_ERROR_BAD_STATE unless the queue is idle. Returns
 * DOCA_ERROR_INVALID_VALUE if the maximum is unknown or below the minimum.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_event_batch_managed_recv_register(
    struct doca_eth_rxq* eth_rxq, enum doca_event_batch_events_number events_number_max,
    enum doca_event_batch_events_number events_number_min, union doca_data user_data,
    doca_eth_rxq_event_batch_managed_recv_handler_cb_t success_event_batch_handler,
    doca_eth_rxq_event_batch_managed_recv_handler_cb_t error_event_batch_handler);

/**
 * Releases one reference on each buffer of a received batch. `pkt_array` is the array that the
 * callback was given, which stays valid until this call. Call it on the progress engine's thread.
 */
DOCA_EXPERIMENTAL void doca_eth_rxq_event_batch_managed_recv_pkt_array_free(
    struct doca_buf** pkt_array);

/** Returns the context of the queue that delivered the batch. */
DOCA_EXPERIMENTAL struct doca_ctx* doca_eth_rxq_event_batch_managed_recv_get_ctx(
    const struct doca_eth_rxq_event_batch_managed_recv* event_batch_managed_recv);

/**
 * Gets an array that tells, for each frame of the batch, whether the frame's outer IP header is
 * valid, including an IPv4 checksum. The array lasts until the callback returns.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_event_batch_managed_recv_get_l3_ok_array(
    const struct doca_eth_rxq_event_batch_managed_recv* event_batch_managed_recv,
    const uint8_t** l3_ok_array);

/**
 * Gets an array that tells, for each frame of the batch, whether the frame's outer TCP, UDP or ICMP
 * header and its checksum are valid. The array lasts until the callback returns.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_event_batch_managed_recv_get_l4_ok_array(
    const struct doca_eth_rxq_event_batch_managed_recv* event_batch_managed_recv,
    const uint8_t** l4_ok_array);

/**
 * Gets an array with the Flow `mark` of each frame of the batch, in host byte order. The array
 * lasts until the callback returns. Returns DOCA_ERROR_BAD_STATE unless doca_eth_rxq_set_flow_tag()
 * enabled flow tags.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_event_batch_managed_recv_get_flow_tag_array(
    const struct doca_eth_rxq_event_batch_managed_recv* event_batch_managed_recv,
    const uint32_t** flow_tag_array);

/**
 * Gets an array with the RSS hash of each frame of the batch. The array lasts until the callback
 * returns. Returns DOCA_ERROR_BAD_STATE unless doca_eth_rxq_set_rx_hash() enabled hashes.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_event_batch_managed_recv_get_rx_hash_array(
    const struct doca_eth_rxq_event_batch_managed_recv* event_batch_managed_recv,
    const uint32_t** rx_hash_array);

/**
 * Gets an array with the arrival time of each frame of the batch, in nanoseconds of Unix time. The
 * array lasts until the callback returns. Returns DOCA_ERROR_BAD_STATE unless
 * doca_eth_rxq_set_timestamp() enabled timestamps.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_event_batch_managed_recv_get_timestamp_array(
    const struct doca_eth_rxq_event_batch_managed_recv* event_batch_managed_recv,
    const uint64_t** timestamp_array);

/**
 * Gets an array with the metadata of each frame of the batch, in host byte order. A frame's word 0
 * is Flow's `pkt_meta`. The array lasts until the callback returns. Returns DOCA_ERROR_BAD_STATE
 * unless doca_eth_rxq_set_metadata_num() enabled metadata.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_event_batch_managed_recv_get_metadata_array(
    const struct doca_eth_rxq_event_batch_managed_recv* event_batch_managed_recv,
    const uint32_t** metadata_array);

SOFTDPU_END_C

#endif
