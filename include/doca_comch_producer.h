/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * Comch producers, which send buffers into the receives that consumers have posted.
 */
#ifndef DOCA_COMCH_PRODUCER_H_
#define DOCA_COMCH_PRODUCER_H_

#include <doca_compat.h>
#include <doca_error.h>
#include <doca_types.h>
#include <stddef.h>
#include <stdint.h>

SOFTDPU_BEGIN_C

struct doca_buf;
struct doca_comch_connection;
struct doca_comch_gpu_producer;
struct doca_comch_producer;
struct doca_comch_producer_task_send;
struct doca_ctx;
struct doca_dev;
struct doca_devinfo;
struct doca_dpa_completion;
struct doca_dpa_thread;
struct doca_task;

/** The handle by which DPA kernels refer to a producer. */
typedef uint64_t doca_dpa_dev_comch_producer_t;

/**
 * Called inside doca_pe_progress() when a producer's send task has succeeded or failed. On success,
 * the message is in the consumer's buffer.
 */
typedef void (*doca_comch_producer_task_send_completion_cb_t)(
    struct doca_comch_producer_task_send* task, union doca_data task_user_data,
    union doca_data ctx_user_data);

/** Returns DOCA_SUCCESS, because every device supports producers. */
DOCA_STABLE doca_error_t doca_comch_producer_cap_is_supported(const struct doca_devinfo* devinfo);

/** Gets the largest number of send tasks that a producer can be configured with. */
DOCA_STABLE doca_error_t doca_comch_producer_cap_get_max_num_tasks(
    const struct doca_devinfo* devinfo, uint32_t* max_num_tasks);

/** Gets how many bytes the buffer list of a producer's send task may hold. */
DOCA_STABLE doca_error_t doca_comch_producer_cap_get_max_buf_size(
    const struct doca_devinfo* devinfo, uint32_t* max_buf_size);

/** Gets how many buffers the list of a producer's send task may have. */
DOCA_STABLE doca_error_t doca_comch_producer_cap_get_max_buf_list_len(
    const struct doca_devinfo* devinfo, uint32_t* max_buf_list_len);

/** Gets how many producers can exist at once on each side of a connection, or in a MsgQ. */
DOCA_STABLE doca_error_t doca_comch_producer_cap_get_max_producers(
    const struct doca_devinfo* devinfo, uint32_t* max_producers);

/**
 * Creates an idle producer on a connection. The producer may use another thread and progress engine
 * than its connection does. The caller destroys it with doca_comch_producer_destroy().
 *
 * Returns DOCA_ERROR_BAD_STATE unless the connection is established, and DOCA_ERROR_NO_MEMORY if
 * this side of the connection has its maximum number of producers.
 */
DOCA_STABLE doca_error_t doca_comch_producer_create(struct doca_comch_connection* comch_connection,
                                                    struct doca_comch_producer** producer);

/**
 * Destroys a producer, whether it came from a connection or from a MsgQ.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the producer is idle, and inside one of its task callbacks.
 */
DOCA_STABLE doca_error_t doca_comch_producer_destroy(struct doca_comch_producer* producer);

/**
 * Returns the producer as a `doca_ctx`, for doca_pe_connect_ctx(), doca_ctx_start() and
 * doca_ctx_stop(). Starting finishes at once.
 */
DOCA_STABLE struct doca_ctx* doca_comch_producer_as_ctx(struct doca_comch_producer* producer);

/** Gets the producer's id, which consumers see with each of its messages. The id is never 0. */
DOCA_STABLE doca_error_t doca_comch_producer_get_id(const struct doca_comch_producer* producer,
                                                    uint32_t* id);

/**
 * Enables the producer's send tasks: sets their success and error callbacks, and how many of these
 * tasks may be allocated at once.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the producer is idle, and DOCA_ERROR_INVALID_VALUE if a
 * callback is NULL or `num_send_tasks` is above doca_comch_producer_cap_get_max_num_tasks().
 */
DOCA_STABLE doca_error_t doca_comch_producer_task_send_set_conf(
    struct doca_comch_producer* producer,
    doca_comch_producer_task_send_completion_cb_t task_completion_cb,
    doca_comch_producer_task_send_completion_cb_t task_error_cb, uint32_t num_send_tasks);

/**
 * Allocates a task that sends the data of `buf`, with `imm_data_len` bytes of immediate data, to
 * the oldest posted receive of the consumer `consumer_id`. `buf` may be a list, or NULL to send
 * only immediate data. `imm_data` is copied. The caller frees the task with doca_task_free(), and
 * must keep `buf` valid from submission until the callback.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the producer is running on the CPU with send tasks enabled,
 * DOCA_ERROR_NO_MEMORY if all of those tasks are allocated, and DOCA_ERROR_INVALID_VALUE if
 * `imm_data_len` is above doca_comch_consumer_cap_get_max_imm_data_len().
 *
 * Submitting the task returns DOCA_ERROR_AGAIN while the consumer has no receive posted,
 * DOCA_ERROR_NOT_FOUND if no such consumer is running, DOCA_ERROR_NOT_CONNECTED if the connection
 * has ended, and DOCA_ERROR_INVALID_VALUE if the consumer accepts less immediate data. If the
 * message does not fit the receive, the task fails with DOCA_ERROR_TOO_BIG.
 */
DOCA_STABLE doca_error_t doca_comch_producer_task_send_alloc_init(
    struct doca_comch_producer* producer, const struct doca_buf* buf, uint8_t* imm_data,
    uint32_t imm_data_len, uint32_t consumer_id, struct doca_comch_producer_task_send** task);

/** Returns a producer's send task as a `doca_task`, to submit or free it. */
DOCA_STABLE struct doca_task* doca_comch_producer_task_send_as_task(
    struct doca_comch_producer_task_send* task);

/** Returns the buffer of a producer's send task. */
DOCA_STABLE const struct doca_buf* doca_comch_producer_task_send_get_buf(
    const struct doca_comch_producer_task_send* task);

/** Sets the buffer of a producer's send task. The call is ignored while the task is in flight. */
DOCA_STABLE void doca_comch_producer_task_send_set_buf(struct doca_comch_producer_task_send* task,
                                                       const struct doca_buf* buf);

/** Returns the id of the consumer that a producer's send task goes to. */
DOCA_STABLE uint32_t
doca_comch_producer_task_send_get_consumer_id(const struct doca_comch_producer_task_send* task);

/**
 * Sets the id of the consumer that a producer's send task goes to. The call is ignored while the
 * task is in flight.
 */
DOCA_STABLE void doca_comch_producer_task_send_set_consumer_id(
    struct doca_comch_producer_task_send* task, const uint32_t consumer_id);

/** Returns the send task's own copy of its immediate data, or NULL if it has none. */
DOCA_STABLE uint8_t* doca_comch_producer_task_send_get_imm_data(
    const struct doca_comch_producer_task_send* task);

/** Returns how many bytes of immediate data a producer's send task has. */
DOCA_STABLE uint32_t
doca_comch_producer_task_send_get_imm_data_len(const struct doca_comch_producer_task_send* task);

/**
 * Replaces the immediate data of a producer's send task with a copy of the `imm_data_len` bytes at
 * `imm_data`. A length of 0 removes the immediate data.
 *
 * The call is ignored while the task is in flight, and if `imm_data_len` is above
 * doca_comch_consumer_cap_get_max_imm_data_len().
 */
DOCA_STABLE void doca_comch_producer_task_send_set_imm_data(
    struct doca_comch_producer_task_send* task, uint8_t* imm_data, uint32_t imm_data_len);

/**
 * Sets how many sends of a producer on the DPA may be waiting for one consumer to post receives. A
 * kernel that posts more faults. The count is rounded up to a power of two, and the default is
 * 1024.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the producer is idle, and DOCA_ERROR_INVALID_VALUE if
 * `dev_num_send` is 0 or above doca_comch_producer_cap_get_max_num_tasks().
 */
DOCA_EXPERIMENTAL doca_error_t doca_comch_producer_set_dev_max_num_send(
    struct doca_comch_producer* producer, uint32_t dev_num_send);

/**
 * Selects the DPA completion context that receives the results of the producer's sends. Without
 * one, the results are dropped. `dpa_comp` must be started before the producer is.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the producer is idle with its data path on the DPA, and
 * DOCA_ERROR_INVALID_VALUE if `dpa_comp` belongs to another base DPA context.
 */
DOCA_EXPERIMENTAL doca_error_t doca_comch_producer_dpa_completion_attach(
    struct doca_comch_producer* producer, struct doca_dpa_completion* dpa_comp);

/**
 * Gets the handle by which DPA kernels refer to the producer. The handle is valid until the
 * producer stops, and each start makes a new one.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the producer is started with its data path on the DPA.
 */
DOCA_EXPERIMENTAL doca_error_t doca_comch_producer_get_dpa_handle(
    struct doca_comch_producer* producer, doca_dpa_dev_comch_producer_t* dpa_producer);

/** Always returns DOCA_ERROR_NOT_SUPPORTED, because softdpu has no GPU data path. */
DOCA_EXPERIMENTAL doca_error_t doca_comch_producer_get_gpu_handle(
    struct doca_comch_producer* producer, struct doca_comch_gpu_producer** gpu_producer);

SOFTDPU_END_C

#endif
