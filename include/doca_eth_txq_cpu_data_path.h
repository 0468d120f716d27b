/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * DOCA Eth: the tasks by which a program on the CPU sends frames. A send succeeds whether or not
 * anything listens, and the sends of one queue complete in order.
 */
#ifndef DOCA_ETH_TXQ_CPU_DATA_PATH_H_
#define DOCA_ETH_TXQ_CPU_DATA_PATH_H_

#include <doca_eth_txq.h>
#include <doca_pe.h>
#include <doca_types.h>

SOFTDPU_BEGIN_C

struct doca_buf;
struct doca_eth_txq_task_lso_send;
struct doca_eth_txq_task_send;

enum doca_eth_txq_ol_flags {
  DOCA_ETH_TXQ_OL_FLAGS_L3_CSUM = 1 << 0,
  DOCA_ETH_TXQ_OL_FLAGS_L4_CSUM = 1 << 1,
};

/* Tasks that send one frame. */

/** Runs inside doca_pe_progress() when a send task has succeeded or failed. */
typedef void (*doca_eth_txq_task_send_completion_cb_t)(struct doca_eth_txq_task_send* task_send,
                                                       union doca_data task_user_data,
                                                       union doca_data ctx_user_data);

/**
 * Sets the callbacks of send tasks, and how many can be allocated at once. Neither callback may be
 * NULL. Returns DOCA_ERROR_BAD_STATE unless the queue is idle.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_task_send_set_conf(
    struct doca_eth_txq* eth_txq, doca_eth_txq_task_send_completion_cb_t task_completion_cb,
    doca_eth_txq_task_send_completion_cb_t task_error_cb, uint32_t task_send_num);

/**
 * Lets the queue allocate `task_send_num` more send tasks. Returns DOCA_ERROR_BAD_STATE unless the
 * queue is running and has this type configured, and DOCA_ERROR_TOO_BIG if the queue would have too
 * many tasks.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_task_send_num_expand(struct doca_eth_txq* eth_txq,
                                                                 uint32_t task_send_num);

/**
 * Allocates a task that sends the data of the buffer list `pkt` as one frame. The data starts at
 * the destination MAC address and has no FCS. Submitting the task gives DOCA_ERROR_INVALID_VALUE
 * unless there are 14 to 16,384 bytes. The caller keeps `pkt`, and frees the task with
 * doca_task_free().
 *
 * Returns DOCA_ERROR_NO_MEMORY if all tasks of this type are allocated, and DOCA_ERROR_BAD_STATE
 * unless the queue is running and has tasks of this type configured.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_task_send_allocate_init(
    struct doca_eth_txq* eth_txq, struct doca_buf* pkt, union doca_data user_data,
    struct doca_eth_txq_task_send** task_send);

/** Returns a send task as a generic task, to submit and free. */
DOCA_EXPERIMENTAL struct doca_task* doca_eth_txq_task_send_as_doca_task(
    struct doca_eth_txq_task_send* task_send);

/**
 * Replaces the buffer list of a send task. If the task is submitted, the call is reported and
 * changes nothing.
 */
DOCA_EXPERIMENTAL void doca_eth_txq_task_send_set_pkt(struct doca_eth_txq_task_send* task_send,
                                                      struct doca_buf* pkt);

/** Gets the buffer list of a send task. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_task_send_get_pkt(
    const struct doca_eth_txq_task_send* task_send, struct doca_buf** pkt);

/**
 * Chooses which checksums are filled in for a send task, as bits of `enum doca_eth_txq_ol_flags`,
 * in place of the queue's setting. If the task is submitted, the call is reported and changes
 * nothing.
 */
DOCA_EXPERIMENTAL void doca_eth_txq_task_send_set_ol_flags(struct doca_eth_txq_task_send* task_send,
                                                           uint16_t ol_flags);

/**
 * Gets the metadata of a send task, for the program to fill in before it submits the task. Word 0
 * becomes Flow's `pkt_meta`. The task owns the array. Returns DOCA_ERROR_BAD_STATE unless
 * doca_eth_txq_set_metadata_num() enabled metadata.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_task_send_get_metadata_array(
    struct doca_eth_txq_task_send* task_send, uint32_t** metadata_array);

/* Tasks for large sends (LSO). */

/** Runs inside doca_pe_progress() when a large send (LSO) task has succeeded or failed. */
typedef void (*doca_eth_txq_task_lso_send_completion_cb_t)(
    struct doca_eth_txq_task_lso_send* task_lso_send, union doca_data task_user_data,
    union doca_data ctx_user_data);

/**
 * Sets the callbacks of large send (LSO) tasks, and how many can be allocated at once. Neither
 * callback may be NULL. Returns DOCA_ERROR_BAD_STATE unless the queue is idle.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_task_lso_send_set_conf(
    struct doca_eth_txq* eth_txq, doca_eth_txq_task_lso_send_completion_cb_t task_completion_cb,
    doca_eth_txq_task_lso_send_completion_cb_t task_error_cb, uint32_t task_lso_send_num);

/**
 * Lets the queue allocate `task_lso_send_num` more large send (LSO) tasks. Returns
 * DOCA_ERROR_BAD_STATE unless the queue is running and has this type configured, and
 * DOCA_ERROR_TOO_BIG if the queue would have too many tasks.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_task_lso_send_num_expand(struct doca_eth_txq* eth_txq,
                                                                     uint32_t task_lso_send_num);

/**
 * Allocates a large send (LSO) task, which splits the data of `pkt_payload` into segments of the
 * MSS, and sends each behind a copy of `headers`. The headers need not be in an mmap, and are
 * copied when the task is submitted. Submitting gives DOCA_ERROR_INVALID_VALUE if the payload is
 * empty or above 256 KiB, or if the headers are longer than the queue allows. The caller keeps the
 * payload and the headers, and frees the task with doca_task_free().
 *
 * Returns DOCA_ERROR_NO_MEMORY if all tasks of this type are allocated, and DOCA_ERROR_BAD_STATE
 * unless the queue is running and has tasks of this type configured.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_task_lso_send_allocate_init(
    struct doca_eth_txq* eth_txq, struct doca_buf* pkt_payload, struct doca_gather_list* headers,
    union doca_data user_data, struct doca_eth_txq_task_lso_send** task_lso_send);

/** Returns a large send (LSO) task as a generic task, to submit and free. */
DOCA_EXPERIMENTAL struct doca_task* doca_eth_txq_task_lso_send_as_doca_task(
    struct doca_eth_txq_task_lso_send* task_lso_send);

/**
 * Replaces the payload of a large send (LSO) task. If the task is submitted, the call is reported
 * and changes nothing.
 */
DOCA_EXPERIMENTAL void doca_eth_txq_task_lso_send_set_pkt_payload(
    struct doca_eth_txq_task_lso_send* task_lso_send, struct doca_buf* pkt_payload);

/** Gets the payload of a large send (LSO) task. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_task_lso_send_get_pkt_payload(
    const struct doca_eth_txq_task_lso_send* task_lso_send, struct doca_buf** pkt_payload);

/**
 * Replaces the headers of a large send (LSO) task. If the task is submitted, the call is reported
 * and changes nothing.
 */
DOCA_EXPERIMENTAL void doca_eth_txq_task_lso_send_set_headers(
    struct doca_eth_txq_task_lso_send* task_lso_send, struct doca_gather_list* headers);

/** Gets the headers of a large send (LSO) task. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_task_lso_send_get_headers(
    const struct doca_eth_txq_task_lso_send* task_lso_send, struct doca_gather_list** headers);

/**
 * Sets the most bytes of payload in each frame of a large send (LSO) task, in place of the queue's
 * MSS. Submitting the task gives DOCA_ERROR_INVALID_VALUE unless `mss` is from 1 to 16,128. If the
 * task is submitted, the call is reported and changes nothing.
 */
DOCA_EXPERIMENTAL void doca_eth_txq_task_lso_send_set_mss(
    struct doca_eth_txq_task_lso_send* task_lso_send, uint16_t mss);

/**
 * Chooses which checksums are filled in for a large send (LSO) task, as bits of `enum
 * doca_eth_txq_ol_flags`, in place of the queue's setting. Headers that end in TCP or UDP over IP
 * get their checksums whatever the flags say. If the task is submitted, the call is reported and
 * changes nothing.
 */
DOCA_EXPERIMENTAL void doca_eth_txq_task_lso_send_set_ol_flags(
    struct doca_eth_txq_task_lso_send* task_lso_send, uint16_t ol_flags);

/**
 * Gets the metadata of a large send (LSO) task, for the program to fill in before it submits the
 * task. Word 0 becomes Flow's `pkt_meta`. The task owns the array. Returns DOCA_ERROR_BAD_STATE
 * unless doca_eth_txq_set_metadata_num() enabled metadata.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_task_lso_send_get_metadata_array(
    struct doca_eth_txq_task_lso_send* task_lso_send, uint32_t** metadata_array);

/* Batches of tasks. */

/**
 * Gives the word `metadata_index` of the task `packet_index`, from the metadata array of a send
 * batch with `metadata_num` words for each task. The result can be assigned to.
 */
#define doca_eth_txq_task_batch_metadata_array_get_metadata(metadata_array, metadata_num, \
                                                            packet_index, metadata_index) \
  ((metadata_array)[(packet_index) * (metadata_num) + (metadata_index)])

/**
 * Runs inside doca_pe_progress() when all the tasks of a send batch have ended. `status_array` has
 * the result of each.
 */
typedef void (*doca_eth_txq_task_batch_send_completion_cb_t)(
    struct doca_task_batch* task_batch, uint16_t tasks_num, union doca_data ctx_user_data,
    union doca_data task_batch_user_data, union doca_data* task_user_data_array,
    struct doca_buf** pkt_array, doca_error_t* status_array);

/**
 * Runs inside doca_pe_progress() when all the tasks of a large send (LSO) batch have ended.
 * `status_array` has the result of each.
 */
typedef void (*doca_eth_txq_task_batch_lso_send_completion_cb_t)(
    struct doca_task_batch* task_batch, uint16_t tasks_num, union doca_data ctx_user_data,
    union doca_data task_batch_user_data, union doca_data* task_user_data_array,
    struct doca_buf** pkt_payload_array, struct doca_gather_list** headers_array,
    doca_error_t* status_array);

/**
 * Sets the callbacks of send batches, the most tasks in a batch, and how many batches can be
 * allocated at once. The error callback runs if any task of a batch failed.
 *
 * Neither callback may be NULL. Returns DOCA_ERROR_BAD_STATE unless the queue is idle. Returns
 * DOCA_ERROR_INVALID_VALUE for an unknown `max_tasks_number`.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_task_batch_send_set_conf(
    struct doca_eth_txq* eth_txq, enum doca_task_batch_max_tasks_number max_tasks_number,
    uint16_t num_task_batches, doca_eth_txq_task_batch_send_completion_cb_t success_completion_cb,
    doca_eth_txq_task_batch_send_completion_cb_t error_completion_cb);

/**
 * Lets the queue allocate `task_batches_num` more send batches. Returns DOCA_ERROR_BAD_STATE unless
 * the queue is running and has this type configured, and DOCA_ERROR_TOO_BIG if the queue would have
 * too many tasks.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_task_batch_send_num_expand(struct doca_eth_txq* eth_txq,
                                                                       uint16_t task_batches_num);

/**
 * Allocates a batch of `tasks_num` send tasks. Before submitting it, the program stores each task's
 * buffer list in `*pkt_array`, and its user data in `*task_user_data_array`. The arrays last until
 * the caller frees the batch with doca_task_batch_free().
 *
 * Returns DOCA_ERROR_NO_MEMORY if all batches of this type are allocated, DOCA_ERROR_INVALID_VALUE
 * if `tasks_num` is 0 or above the configured maximum, and DOCA_ERROR_BAD_STATE unless the queue is
 * running and has batches of this type configured.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_task_batch_send_allocate(
    struct doca_eth_txq* eth_txq, uint16_t tasks_num, union doca_data task_batch_user_data,
    struct doca_buf*** pkt_array, union doca_data** task_user_data_array,
    struct doca_task_batch** task_batch);

/**
 * Gets the metadata of a send batch, for the program to fill in before it submits the batch. The
 * words of each task follow those of the task before, and a task's word 0 becomes Flow's
 * `pkt_meta`. The batch owns the array. Returns DOCA_ERROR_BAD_STATE unless
 * doca_eth_txq_set_metadata_num() enabled metadata.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_task_batch_send_get_metadata_array(
    struct doca_task_batch* task_batch_send, uint32_t** metadata_array);

/**
 * Gets the checksum offload flags of each task of a send batch, which the program may change before
 * it submits the batch. Each element has bits of `enum doca_eth_txq_ol_flags`, and starts as the
 * queue's setting. The batch owns the array.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_task_batch_send_get_ol_flags_array(
    struct doca_task_batch* task_batch_send, uint16_t** ol_flags_array);

/**
 * Sets the callbacks of large send (LSO) batches, the most tasks in a batch, and how many batches
 * can be allocated at once. The error callback runs if any task of a batch failed.
 *
 * Neither callback may be NULL. Returns DOCA_ERROR_BAD_STATE unless the queue is idle. Returns
 * DOCA_ERROR_INVALID_VALUE for an unknown `max_tasks_number`.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_task_batch_lso_send_set_conf(
    struct doca_eth_txq* eth_txq, enum doca_task_batch_max_tasks_number max_tasks_number,
    uint16_t num_task_batches,
    doca_eth_txq_task_batch_lso_send_completion_cb_t success_completion_cb,
    doca_eth_txq_task_batch_lso_send_completion_cb_t error_completion_cb);

/**
 * Lets the queue allocate `task_batches_num` more large send (LSO) batches. Returns
 * DOCA_ERROR_BAD_STATE unless the queue is running and has this type configured, and
 * DOCA_ERROR_TOO_BIG if the queue would have too many tasks.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_task_batch_lso_send_num_expand(
    struct doca_eth_txq* eth_txq, uint16_t task_batches_num);

/**
 * Allocates a batch of `tasks_num` large send (LSO) tasks. Before submitting it, the program stores
 * each task's payload in `*pkt_payload_array`, its headers in `*headers_array`, and its user data
 * in `*task_user_data_array`. The arrays last until the caller frees the batch with
 * doca_task_batch_free().
 *
 * Returns DOCA_ERROR_NO_MEMORY if all batches of this type are allocated, DOCA_ERROR_INVALID_VALUE
 * if `tasks_num` is 0 or above the configured maximum, and DOCA_ERROR_BAD_STATE unless the queue is
 * running and has batches of this type configured.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_task_batch_lso_send_allocate(
    struct doca_eth_txq* eth_txq, uint16_t tasks_num, union doca_data task_batch_user_data,
    struct doca_buf*** pkt_payload_array, struct doca_gather_list*** headers_array,
    union doca_data** task_user_data_array, struct doca_task_batch** task_batch);

/**
 * Gets the metadata of a large send (LSO) batch, for the program to fill in before it submits the
 * batch. The words of each task follow those of the task before, and a task's word 0 becomes Flow's
 * `pkt_meta`. The batch owns the array. Returns DOCA_ERROR_BAD_STATE unless
 * doca_eth_txq_set_metadata_num() enabled metadata.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_task_batch_lso_send_get_metadata_array(
    struct doca_task_batch* task_batch_lso_send, uint32_t** metadata_array);

/**
 * Gets the checksum offload flags of each task of a large send (LSO) batch, which the program may
 * change before it submits the batch. Each element has bits of `enum doca_eth_txq_ol_flags`, and
 * starts as the queue's setting. The batch owns the array.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_task_batch_lso_send_get_ol_flags_array(
    struct doca_task_batch* task_batch_lso_send, uint16_t** ol_flags_array);

/**
 * Gets the MSS of each task of a large send (LSO) batch, which the program may change before it
 * submits the batch. Each element starts as the queue's MSS. The batch owns the array.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_task_batch_lso_send_get_mss_array(
    struct doca_task_batch* task_batch_lso_send, uint16_t** mss_array);

SOFTDPU_END_C

#endif
