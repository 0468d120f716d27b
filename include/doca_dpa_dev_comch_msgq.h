/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * Comch from DPA code, on producers and consumers whose data path is on the DPA.
 */
#ifndef DOCA_DPA_DEV_COMCH_MSGQ_H_
#define DOCA_DPA_DEV_COMCH_MSGQ_H_

#include <doca_dpa_dev.h>
#include <doca_dpa_dev_buf.h>
#include <doca_dpa_dev_sync_event.h>

SOFTDPU_BEGIN_C

/** From the host's get_dpa_handle functions. */
typedef uint64_t doca_dpa_dev_comch_consumer_t;
typedef uint64_t doca_dpa_dev_comch_consumer_completion_t;
typedef uint64_t doca_dpa_dev_comch_producer_t;

/** One message. doca_dpa_dev_get_completion_user_data() gives its consumer's user data. */
typedef uint64_t doca_dpa_dev_comch_consumer_completion_element_t;

/**
 * Posts `num_msg` receives on the consumer, each for one message of immediate data. A consumer
 * starts with none. Having more posted than doca_comch_consumer_set_dev_max_num_recv() allows is a
 * fault.
 */
DOCA_EXPERIMENTAL void doca_dpa_dev_comch_consumer_ack(doca_dpa_dev_comch_consumer_t consumer,
                                                       uint32_t num_msg);

/**
 * Reads the oldest unread message of a consumer completion context, without blocking. Returns 1 and
 * stores its element in `*comp_element`, or returns 0 if there is none. The element is valid until
 * doca_dpa_dev_comch_consumer_completion_ack() acknowledges it.
 */
DOCA_EXPERIMENTAL int doca_dpa_dev_comch_consumer_get_completion(
    doca_dpa_dev_comch_consumer_completion_t consumer_comp_handle,
    doca_dpa_dev_comch_consumer_completion_element_t* comp_element);

/**
 * Returns a message's immediate data, aligned for any type, and stores its length in `*imm_length`.
 * The bytes belong to the completion context, and are valid until the element is acknowledged.
 * Passing an element that is not a Comch message is a fault.
 */
DOCA_EXPERIMENTAL const uint8_t* doca_dpa_dev_comch_consumer_get_completion_imm(
    doca_dpa_dev_comch_consumer_completion_element_t comp_element, uint32_t* imm_length);
/**
 * Returns the id of the producer that sent a message. Passing an element that is not a Comch
 * message is a fault.
 */
DOCA_EXPERIMENTAL uint32_t doca_dpa_dev_comch_consumer_get_completion_producer_id(
    doca_dpa_dev_comch_consumer_completion_element_t comp_element);

/**
 * Acknowledges the oldest `num_comp` messages that have been read, which makes room in the
 * completion context. It posts no receive: doca_dpa_dev_comch_consumer_ack() does that.
 */
DOCA_EXPERIMENTAL void doca_dpa_dev_comch_consumer_completion_ack(
    doca_dpa_dev_comch_consumer_completion_t consumer_comp_handle, uint64_t num_comp);

/**
 * Arms the consumer completion context, so that an unread message, now or later, activates its
 * thread once. Call this before each doca_dpa_dev_thread_reschedule().
 */
DOCA_EXPERIMENTAL void doca_dpa_dev_comch_consumer_completion_request_notification(
    doca_dpa_dev_comch_consumer_completion_t consumer_comp_handle);

/**
 * Returns 1 if the consumer `consumer_id` has no receive for a message sent now, or is not running.
 * Otherwise returns 0.
 */
DOCA_EXPERIMENTAL int doca_dpa_dev_comch_producer_is_consumer_empty(
    doca_dpa_dev_comch_producer_t producer, uint32_t consumer_id);

/**
 * Sends the `imm_length` bytes at `imm` to the consumer `consumer_id`. The bytes are copied before
 * the call returns. If the consumer has no receive, the message waits for one and the call returns.
 * `flags` holds doca_dpa_dev_submit_flag bits. The result goes to the producer's completion
 * context, unless it is a success and `flags` has DOCA_DPA_DEV_SUBMIT_FLAG_OPTIMIZE_REPORTS.
 *
 * The send completes as DOCA_DPA_DEV_COMP_SEND_ERR if the data is too long or the consumer is not
 * running. Having more messages wait for one consumer than
 * doca_comch_producer_set_dev_max_num_send() allows is a fault.
 */
DOCA_EXPERIMENTAL void doca_dpa_dev_comch_producer_post_send_imm_only(
    doca_dpa_dev_comch_producer_t producer, uint32_t consumer_id, const uint8_t* imm,
    uint32_t imm_length, uint32_t flags);

/**
 * Copies `length` bytes from `src_addr` to `dst_addr`, then sends the `imm_length` bytes at `imm`
 * to the consumer `consumer_id`. A consumer that has the message can read the copy. Both sources
 * are read before the call returns. If the consumer has no receive, the message waits for one and
 * the call returns. `flags` holds doca_dpa_dev_submit_flag bits. The result goes to the producer's
 * completion context, unless it is a success and `flags` has
 * DOCA_DPA_DEV_SUBMIT_FLAG_OPTIMIZE_REPORTS.
 *
 * The send completes as DOCA_DPA_DEV_COMP_SEND_ERR if the copy breaks a range or a permission, the
 * immediate data is too long or the consumer is not running. Having more messages wait for one
 * consumer than doca_comch_producer_set_dev_max_num_send() allows is a fault.
 */
DOCA_EXPERIMENTAL void doca_dpa_dev_comch_producer_dma_copy(
    doca_dpa_dev_comch_producer_t producer, uint32_t consumer_id, doca_dpa_dev_mmap_t dst_mmap,
    uint64_t dst_addr, doca_dpa_dev_mmap_t src_mmap, uint64_t src_addr, size_t length,
    const uint8_t* imm, uint32_t imm_length, uint32_t flags);

SOFTDPU_END_C

#endif
