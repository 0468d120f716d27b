/* SPDX-License-Identifier: Apache-2.0 */
/* Comch from DPA code, on producers and consumers whose data path is on the DPA. */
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

/** Posts `num_msg` receives, each for one message of immediate data. It starts with none. */
DOCA_EXPERIMENTAL void doca_dpa_dev_comch_consumer_ack(doca_dpa_dev_comch_consumer_t consumer,
                                                       uint32_t num_msg);

/** Stores the oldest unread message and returns 1, or returns 0. */
DOCA_EXPERIMENTAL int doca_dpa_dev_comch_consumer_get_completion(
    doca_dpa_dev_comch_consumer_completion_t consumer_comp_handle,
    doca_dpa_dev_comch_consumer_completion_element_t* comp_element);

/** A message's bytes, aligned for any type, and its sender. Valid until it is acknowledged. */
DOCA_EXPERIMENTAL const uint8_t* doca_dpa_dev_comch_consumer_get_completion_imm(
    doca_dpa_dev_comch_consumer_completion_element_t comp_element, uint32_t* imm_length);
DOCA_EXPERIMENTAL uint32_t doca_dpa_dev_comch_consumer_get_completion_producer_id(
    doca_dpa_dev_comch_consumer_completion_element_t comp_element);

/** Frees the places of the oldest `num_comp` messages that were read. It posts no receive. */
DOCA_EXPERIMENTAL void doca_dpa_dev_comch_consumer_completion_ack(
    doca_dpa_dev_comch_consumer_completion_t consumer_comp_handle, uint64_t num_comp);

/** Arms the context: an unread message, now or later, activates its thread once. */
DOCA_EXPERIMENTAL void doca_dpa_dev_comch_consumer_completion_request_notification(
    doca_dpa_dev_comch_consumer_completion_t consumer_comp_handle);

/** 1 if a message sent now would find no receive, otherwise 0. */
DOCA_EXPERIMENTAL int doca_dpa_dev_comch_producer_is_consumer_empty(
    doca_dpa_dev_comch_producer_t producer, uint32_t consumer_id);

/*
 * Posts never block, and copy `imm` at once. `flags` holds DOCA_DPA_DEV_SUBMIT_FLAG_* bits. Each
 * adds an element to the attached completion context, unless it succeeds under OPTIMIZE_REPORTS.
 */

DOCA_EXPERIMENTAL void doca_dpa_dev_comch_producer_post_send_imm_only(
    doca_dpa_dev_comch_producer_t producer, uint32_t consumer_id, const uint8_t* imm,
    uint32_t imm_length, uint32_t flags);

/** Copies `length` bytes, then sends `imm`: a consumer that has the message can read the copy. */
DOCA_EXPERIMENTAL void doca_dpa_dev_comch_producer_dma_copy(
    doca_dpa_dev_comch_producer_t producer, uint32_t consumer_id, doca_dpa_dev_mmap_t dst_mmap,
    uint64_t dst_addr, doca_dpa_dev_mmap_t src_mmap, uint64_t src_addr, size_t length,
    const uint8_t* imm, uint32_t imm_length, uint32_t flags);

SOFTDPU_END_C

#endif
