/* SPDX-License-Identifier: Apache-2.0 */
/* Eth: sending on the CPU. A send succeeds whether or not anything listens. */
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

/* One frame: the data of a buffer list, from the destination address on. */

typedef void (*doca_eth_txq_task_send_completion_cb_t)(struct doca_eth_txq_task_send* task_send,
                                                       union doca_data task_user_data,
                                                       union doca_data ctx_user_data);

/** Sets the callbacks and the number of tasks, while the queue is idle. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_task_send_set_conf(
    struct doca_eth_txq* eth_txq, doca_eth_txq_task_send_completion_cb_t task_completion_cb,
    doca_eth_txq_task_send_completion_cb_t task_error_cb, uint32_t task_send_num);
/** Adds that many tasks to a running queue. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_task_send_num_expand(struct doca_eth_txq* eth_txq,
                                                                 uint32_t task_send_num);
/** NO_MEMORY if all tasks are taken. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_task_send_allocate_init(
    struct doca_eth_txq* eth_txq, struct doca_buf* pkt, union doca_data user_data,
    struct doca_eth_txq_task_send** task_send);
/** The same object as a task, to submit and free. */
DOCA_EXPERIMENTAL struct doca_task* doca_eth_txq_task_send_as_doca_task(
    struct doca_eth_txq_task_send* task_send);
/** Replaces the buffer of a task that is not submitted. */
DOCA_EXPERIMENTAL void doca_eth_txq_task_send_set_pkt(struct doca_eth_txq_task_send* task_send,
                                                      struct doca_buf* pkt);
/** The task's buffer. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_task_send_get_pkt(
    const struct doca_eth_txq_task_send* task_send, struct doca_buf** pkt);
/** Which checksums are filled in, in place of the queue's choice. */
DOCA_EXPERIMENTAL void doca_eth_txq_task_send_set_ol_flags(struct doca_eth_txq_task_send* task_send,
                                                           uint16_t ol_flags);
/** Metadata for the program to fill in. BAD_STATE if the queue was set to have none. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_task_send_get_metadata_array(
    struct doca_eth_txq_task_send* task_send, uint32_t** metadata_array);

/* A large send: a payload that is cut into frames, each behind a copy of the headers. */

typedef void (*doca_eth_txq_task_lso_send_completion_cb_t)(
    struct doca_eth_txq_task_lso_send* task_lso_send, union doca_data task_user_data,
    union doca_data ctx_user_data);

/** Sets the callbacks and the number of tasks, while the queue is idle. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_task_lso_send_set_conf(
    struct doca_eth_txq* eth_txq, doca_eth_txq_task_lso_send_completion_cb_t task_completion_cb,
    doca_eth_txq_task_lso_send_completion_cb_t task_error_cb, uint32_t task_lso_send_num);
/** Adds that many tasks to a running queue. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_task_lso_send_num_expand(struct doca_eth_txq* eth_txq,
                                                                     uint32_t task_lso_send_num);
/** The headers may be in any memory. NO_MEMORY if all tasks are taken. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_task_lso_send_allocate_init(
    struct doca_eth_txq* eth_txq, struct doca_buf* pkt_payload, struct doca_gather_list* headers,
    union doca_data user_data, struct doca_eth_txq_task_lso_send** task_lso_send);
/** The same object as a task, to submit and free. */
DOCA_EXPERIMENTAL struct doca_task* doca_eth_txq_task_lso_send_as_doca_task(
    struct doca_eth_txq_task_lso_send* task_lso_send);
/** Replaces the payload of a task that is not submitted. */
DOCA_EXPERIMENTAL void doca_eth_txq_task_lso_send_set_pkt_payload(
    struct doca_eth_txq_task_lso_send* task_lso_send, struct doca_buf* pkt_payload);
/** The task's payload. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_task_lso_send_get_pkt_payload(
    const struct doca_eth_txq_task_lso_send* task_lso_send, struct doca_buf** pkt_payload);
/** Replaces the headers of a task that is not submitted. */
DOCA_EXPERIMENTAL void doca_eth_txq_task_lso_send_set_headers(
    struct doca_eth_txq_task_lso_send* task_lso_send, struct doca_gather_list* headers);
/** The task's headers. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_task_lso_send_get_headers(
    const struct doca_eth_txq_task_lso_send* task_lso_send, struct doca_gather_list** headers);
/** The payload in each frame, in place of the queue's. */
DOCA_EXPERIMENTAL void doca_eth_txq_task_lso_send_set_mss(
    struct doca_eth_txq_task_lso_send* task_lso_send, uint16_t mss);
/** Which checksums are filled in, in place of the queue's choice. */
DOCA_EXPERIMENTAL void doca_eth_txq_task_lso_send_set_ol_flags(
    struct doca_eth_txq_task_lso_send* task_lso_send, uint16_t ol_flags);
/** Metadata for the program to fill in. BAD_STATE if the queue was set to have none. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_task_lso_send_get_metadata_array(
    struct doca_eth_txq_task_lso_send* task_lso_send, uint32_t** metadata_array);

/* Batches. The program fills in the arrays, which last until it frees the batch. The error callback
 * runs if any task failed. */

#define doca_eth_txq_task_batch_metadata_array_get_metadata(metadata_array, metadata_num, \
                                                            packet_index, metadata_index) \
  ((metadata_array)[(packet_index) * (metadata_num) + (metadata_index)])

typedef void (*doca_eth_txq_task_batch_send_completion_cb_t)(
    struct doca_task_batch* task_batch, uint16_t tasks_num, union doca_data ctx_user_data,
    union doca_data task_batch_user_data, union doca_data* task_user_data_array,
    struct doca_buf** pkt_array, doca_error_t* status_array);
typedef void (*doca_eth_txq_task_batch_lso_send_completion_cb_t)(
    struct doca_task_batch* task_batch, uint16_t tasks_num, union doca_data ctx_user_data,
    union doca_data task_batch_user_data, union doca_data* task_user_data_array,
    struct doca_buf** pkt_payload_array, struct doca_gather_list** headers_array,
    doca_error_t* status_array);

/** Sets the callbacks, and the size and number of batches, while the queue is idle. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_task_batch_send_set_conf(
    struct doca_eth_txq* eth_txq, enum doca_task_batch_max_tasks_number max_tasks_number,
    uint16_t num_task_batches, doca_eth_txq_task_batch_send_completion_cb_t success_completion_cb,
    doca_eth_txq_task_batch_send_completion_cb_t error_completion_cb);
/** Adds that many batches to a running queue. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_task_batch_send_num_expand(struct doca_eth_txq* eth_txq,
                                                                       uint16_t task_batches_num);
/** NO_MEMORY if all batches are taken. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_task_batch_send_allocate(
    struct doca_eth_txq* eth_txq, uint16_t tasks_num, union doca_data task_batch_user_data,
    struct doca_buf*** pkt_array, union doca_data** task_user_data_array,
    struct doca_task_batch** task_batch);
/** Each task's metadata in turn. BAD_STATE if the queue was set to have none. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_task_batch_send_get_metadata_array(
    struct doca_task_batch* task_batch_send, uint32_t** metadata_array);
/** Which checksums each task has filled in. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_task_batch_send_get_ol_flags_array(
    struct doca_task_batch* task_batch_send, uint16_t** ol_flags_array);

/** Sets the callbacks, and the size and number of batches, while the queue is idle. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_task_batch_lso_send_set_conf(
    struct doca_eth_txq* eth_txq, enum doca_task_batch_max_tasks_number max_tasks_number,
    uint16_t num_task_batches,
    doca_eth_txq_task_batch_lso_send_completion_cb_t success_completion_cb,
    doca_eth_txq_task_batch_lso_send_completion_cb_t error_completion_cb);
/** Adds that many batches to a running queue. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_task_batch_lso_send_num_expand(
    struct doca_eth_txq* eth_txq, uint16_t task_batches_num);
/** NO_MEMORY if all batches are taken. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_task_batch_lso_send_allocate(
    struct doca_eth_txq* eth_txq, uint16_t tasks_num, union doca_data task_batch_user_data,
    struct doca_buf*** pkt_payload_array, struct doca_gather_list*** headers_array,
    union doca_data** task_user_data_array, struct doca_task_batch** task_batch);
/** Each task's metadata in turn. BAD_STATE if the queue was set to have none. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_task_batch_lso_send_get_metadata_array(
    struct doca_task_batch* task_batch_lso_send, uint32_t** metadata_array);
/** Which checksums each task has filled in. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_task_batch_lso_send_get_ol_flags_array(
    struct doca_task_batch* task_batch_lso_send, uint16_t** ol_flags_array);
/** The payload in each frame, for each task. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_task_batch_lso_send_get_mss_array(
    struct doca_task_batch* task_batch_lso_send, uint16_t** mss_array);

SOFTDPU_END_C

#endif
