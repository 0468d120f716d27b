/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * Comch consumers, which post receive buffers that producers fill in order, and the completion
 * contexts of consumers on the DPA.
 */
#ifndef DOCA_COMCH_CONSUMER_H_
#define DOCA_COMCH_CONSUMER_H_

#include <doca_compat.h>
#include <doca_error.h>
#include <doca_types.h>
#include <stddef.h>
#include <stdint.h>

SOFTDPU_BEGIN_C

struct doca_buf;
struct doca_comch_connection;
struct doca_comch_consumer;
struct doca_comch_consumer_completion;
struct doca_comch_consumer_task_post_recv;
struct doca_comch_gpu_consumer;
struct doca_ctx;
struct doca_dev;
struct doca_devinfo;
struct doca_dpa_thread;
struct doca_mmap;
struct doca_task;

/** The handle by which DPA kernels refer to a consumer completion context. */
typedef uint64_t doca_dpa_dev_comch_consumer_completion_t;

/** The handle by which DPA kernels refer to a consumer. */
typedef uint64_t doca_dpa_dev_comch_consumer_t;

/**
 * Called inside doca_pe_progress() when a receive task has succeeded or failed. On success, the
 * message has been appended to the task's buffer.
 */
typedef void (*doca_comch_consumer_task_post_recv_completion_cb_t)(
    struct doca_comch_consumer_task_post_recv* task, union doca_data task_user_data,
    union doca_data ctx_user_data);

/** Returns DOCA_SUCCESS, because every device supports consumers. */
DOCA_STABLE doca_error_t doca_comch_consumer_cap_is_supported(const struct doca_devinfo* devinfo);

/** Gets the largest number of receive tasks that a consumer can be configured with. */
DOCA_STABLE doca_error_t doca_comch_consumer_cap_get_max_num_tasks(
    const struct doca_devinfo* devinfo, uint32_t* max_num_tasks);

/** Gets how many bytes the buffer list of a consumer's receive task may have room for. */
DOCA_STABLE doca_error_t doca_comch_consumer_cap_get_max_buf_size(
    const struct doca_devinfo* devinfo, uint32_t* max_buf_size);

/** Gets how many buffers the list of a consumer's receive task may have. */
DOCA_STABLE doca_error_t doca_comch_consumer_cap_get_max_buf_list_len(
    const struct doca_devinfo* devinfo, uint32_t* max_buf_list_len);

/** Gets how many consumers can exist at once on each side of a connection, or in a MsgQ. */
DOCA_STABLE doca_error_t doca_comch_consumer_cap_get_max_consumers(
    const struct doca_devinfo* devinfo, uint32_t* max_consumers);

/** Gets how many bytes of immediate data one message can carry on the device. */
DOCA_STABLE doca_error_t doca_comch_consumer_cap_get_max_imm_data_len(
    const struct doca_devinfo* devinfo, uint32_t* max_imm_data_len);

/**
 * Creates an idle consumer on a connection. All its receive buffers must come from `buf_mmap`,
 * which needs DOCA_ACCESS_FLAG_PCI_READ_WRITE on a card; softdpu warns if that is missing. The
 * consumer may use another thread and progress engine than its connection does. The caller destroys
 * it with doca_comch_consumer_destroy().
 *
 * Returns DOCA_ERROR_BAD_STATE unless the connection is established, DOCA_ERROR_INVALID_VALUE if
 * `buf_mmap` is an import, and DOCA_ERROR_NO_MEMORY if this side of the connection has its maximum
 * number of consumers.
 */
DOCA_STABLE doca_error_t doca_comch_consumer_create(struct doca_comch_connection* comch_connection,
                                                    struct doca_mmap* buf_mmap,
                                                    struct doca_comch_consumer** consumer);

/**
 * Destroys a consumer, whether it came from a connection or from a MsgQ.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the consumer is idle, and inside one of its task callbacks.
 */
DOCA_STABLE doca_error_t doca_comch_consumer_destroy(struct doca_comch_consumer* consumer);

/**
 * Returns the consumer as a `doca_ctx`, for doca_pe_connect_ctx(), doca_ctx_start() and
 * doca_ctx_stop().
 *
 * Starting a connection's consumer announces its id to the peer and returns DOCA_ERROR_IN_PROGRESS;
 * the consumer becomes running in doca_pe_progress(). A consumer of a MsgQ, or one on the DPA with
 * no progress engine, is running at once. A consumer on the CPU stops by itself when its connection
 * ends.
 */
DOCA_STABLE struct doca_ctx* doca_comch_consumer_as_ctx(struct doca_comch_consumer* consumer);

/** Gets the id to which producers send messages for this consumer. The id is never 0. */
DOCA_STABLE doca_error_t doca_comch_consumer_get_id(const struct doca_comch_consumer* consumer,
                                                    uint32_t* id);

/** Gets how many bytes of immediate data the consumer accepts with a message. */
DOCA_STABLE doca_error_t doca_comch_consumer_get_imm_data_len(
    const struct doca_comch_consumer* consumer, uint32_t* imm_data_len);

/**
 * Sets how many bytes of immediate data the consumer accepts with a message. The default is 0. A
 * send with more fails at the producer.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the consumer is idle, and DOCA_ERROR_INVALID_VALUE if
 * `imm_data_len` is above doca_comch_consumer_cap_get_max_imm_data_len().
 */
DOCA_STABLE doca_error_t doca_comch_consumer_set_imm_data_len(struct doca_comch_consumer* consumer,
                                                              uint32_t imm_data_len);

/**
 * Enables the consumer's receive tasks: sets their success and error callbacks, and how many of
 * these tasks may be allocated at once.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the consumer is idle, and DOCA_ERROR_INVALID_VALUE if a
 * callback is NULL or `num_post_recv_tasks` is above doca_comch_consumer_cap_get_max_num_tasks().
 */
DOCA_STABLE doca_error_t doca_comch_consumer_task_post_recv_set_conf(
    struct doca_comch_consumer* consumer,
    doca_comch_consumer_task_post_recv_completion_cb_t task_completion_cb,
    doca_comch_consumer_task_post_recv_completion_cb_t task_error_cb, uint32_t num_post_recv_tasks);

/**
 * Allocates a task that receives one message and appends it to `buf`. `buf` may be a list, or NULL
 * to receive only immediate data. The caller frees the task with doca_task_free(), and must keep
 * `buf` valid from submission until the callback.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the consumer is running on the CPU with receive tasks
 * enabled, DOCA_ERROR_NO_MEMORY if all of those tasks are allocated, and DOCA_ERROR_INVALID_VALUE
 * if `buf` is not in the mmap given to doca_comch_consumer_create().
 */
DOCA_STABLE doca_error_t doca_comch_consumer_task_post_recv_alloc_init(
    struct doca_comch_consumer* consumer, struct doca_buf* buf,
    struct doca_comch_consumer_task_post_recv** task);

/** Returns a consumer's receive task as a `doca_task`, to submit or free it. */
DOCA_STABLE struct doca_task* doca_comch_consumer_task_post_recv_as_task(
    struct doca_comch_consumer_task_post_recv* task);

/** Returns the buffer of a consumer's receive task. */
DOCA_STABLE struct doca_buf* doca_comch_consumer_task_post_recv_get_buf(
    const struct doca_comch_consumer_task_post_recv* task);

/**
 * Sets the buffer of a consumer's receive task. The call is ignored while the task is in flight.
 */
DOCA_STABLE void doca_comch_consumer_task_post_recv_set_buf(
    struct doca_comch_consumer_task_post_recv* task, struct doca_buf* buf);

/**
 * Returns the id of the producer that sent the task's message, or 0 unless the task has succeeded.
 */
DOCA_STABLE uint32_t doca_comch_consumer_task_post_recv_get_producer_id(
    const struct doca_comch_consumer_task_post_recv* task);

/**
 * Returns the immediate data that came with the task's message, or NULL if there was none or the
 * task has not succeeded. The bytes belong to the task, and are valid until it is submitted again
 * or freed.
 */
DOCA_STABLE const uint8_t* doca_comch_consumer_task_post_recv_get_imm_data(
    const struct doca_comch_consumer_task_post_recv* task);

/**
 * Returns how many bytes of immediate data came with the task's message, or 0 unless the task has
 * succeeded.
 */
DOCA_STABLE uint32_t doca_comch_consumer_task_post_recv_get_imm_data_len(
    const struct doca_comch_consumer_task_post_recv* task);

/**
 * Creates a stopped consumer completion context, which queues the messages of consumers on the DPA
 * and activates a DPA thread to read them. The caller destroys it with
 * doca_comch_consumer_completion_destroy().
 */
DOCA_EXPERIMENTAL doca_error_t
doca_comch_consumer_completion_create(struct doca_comch_consumer_completion** consumer_comp);

/**
 * Destroys a consumer completion context, and stops it first if it is started.
 *
 * Returns DOCA_ERROR_IN_USE while a consumer is attached to it.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_comch_consumer_completion_destroy(struct doca_comch_consumer_completion* consumer_comp);

/**
 * Sets the DPA thread that the consumer completion context activates. The thread must be started
 * before the completion context is.
 *
 * Returns DOCA_ERROR_BAD_STATE if the completion context is started.
 */
DOCA_EXPERIMENTAL doca_error_t doca_comch_consumer_completion_set_dpa_thread(
    struct doca_comch_consumer_completion* consumer_comp, struct doca_dpa_thread* dpa_thread);

/**
 * Sets how many consumers may be attached to the completion context. The count is rounded up to a
 * power of two, and the default is doca_comch_consumer_cap_get_max_consumers().
 *
 * Returns DOCA_ERROR_BAD_STATE if the completion context is started, and DOCA_ERROR_INVALID_VALUE
 * if `max_num_consumers` is 0 or above that capability.
 */
DOCA_EXPERIMENTAL doca_error_t doca_comch_consumer_completion_set_max_num_consumers(
    struct doca_comch_consumer_completion* consumer_comp, uint32_t max_num_consumers);

/** Gets how many consumers may be attached to the completion context, after rounding. */
DOCA_EXPERIMENTAL doca_error_t doca_comch_consumer_completion_get_max_num_consumers(
    const struct doca_comch_consumer_completion* consumer_comp, uint32_t* max_num_consumers);

/**
 * Sets how many messages the consumer completion context can hold. The count is rounded up to a
 * power of two, and the default is 1024. It should cover the receives of all attached consumers; if
 * it does not, starting a consumer gives a warning, but no message is lost.
 *
 * Returns DOCA_ERROR_BAD_STATE if the completion context is started, and DOCA_ERROR_INVALID_VALUE
 * if `max_num_recv` is 0 or above 4,194,304.
 */
DOCA_EXPERIMENTAL doca_error_t doca_comch_consumer_completion_set_max_num_recv(
    struct doca_comch_consumer_completion* consumer_comp, uint32_t max_num_recv);

/** Gets how many messages the consumer completion context can hold, after rounding. */
DOCA_EXPERIMENTAL doca_error_t doca_comch_consumer_completion_get_max_num_recv(
    const struct doca_comch_consumer_completion* consumer_comp, uint32_t* max_num_recv);

/**
 * Sets how many bytes of immediate data the consumer completion context holds for each message. The
 * default is 0. The length must be at least that of every consumer that is attached.
 *
 * Returns DOCA_ERROR_BAD_STATE if the completion context is started, and DOCA_ERROR_INVALID_VALUE
 * if `imm_data_len` is above doca_comch_consumer_cap_get_max_imm_data_len().
 */
DOCA_EXPERIMENTAL doca_error_t doca_comch_consumer_completion_set_imm_data_len(
    struct doca_comch_consumer_completion* consumer_comp, uint32_t imm_data_len);

/** Gets how many bytes of immediate data the completion context holds for each message. */
DOCA_EXPERIMENTAL doca_error_t doca_comch_consumer_completion_get_imm_data_len(
    const struct doca_comch_consumer_completion* consumer_comp, uint32_t* imm_data_len);

/**
 * Starts a consumer completion context, so that consumers can be attached to it. Starting it again
 * does nothing.
 *
 * Returns DOCA_ERROR_BAD_STATE if it has no DPA thread, or if that thread is not started.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_comch_consumer_completion_start(struct doca_comch_consumer_completion* consumer_comp);

/**
 * Stops a consumer completion context, which makes its DPA handle invalid. Stopping it again does
 * nothing.
 *
 * Returns DOCA_ERROR_IN_USE while a consumer is attached. A consumer stays attached until it is
 * destroyed, or is attached to another completion context.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_comch_consumer_completion_stop(struct doca_comch_consumer_completion* consumer_comp);

/**
 * Gets the handle by which DPA kernels read the consumer completion context. The handle is valid
 * until the completion context stops.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the completion context is started.
 */
DOCA_EXPERIMENTAL doca_error_t doca_comch_consumer_completion_get_dpa_handle(
    struct doca_comch_consumer_completion* consumer_comp,
    doca_dpa_dev_comch_consumer_completion_t* consumer_comp_handle);

/**
 * Sets how many receives kernels may have posted on a consumer whose data path is on the DPA. The
 * count is rounded up to a power of two, and the default is 1024.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the consumer is idle, and DOCA_ERROR_INVALID_VALUE if
 * `dev_num_recv` is 0 or above doca_comch_consumer_cap_get_max_num_tasks().
 */
DOCA_EXPERIMENTAL doca_error_t doca_comch_consumer_set_dev_max_num_recv(
    struct doca_comch_consumer* consumer, uint32_t dev_num_recv);

/**
 * Attaches a consumer on the DPA to the completion context that will queue its messages. Such a
 * consumer cannot start without one. Kernels read `user_data` from each message with
 * doca_dpa_dev_get_completion_user_data().
 *
 * Returns DOCA_ERROR_BAD_STATE unless the consumer is idle with its data path on the DPA, and
 * `consumer_comp` is started. Returns DOCA_ERROR_NO_MEMORY if `consumer_comp` has its maximum
 * number of consumers. Returns DOCA_ERROR_INVALID_VALUE if `user_data` does not fit in 24 bits, if
 * `consumer_comp` holds less immediate data than the consumer accepts, or if the two belong to
 * different base DPA contexts.
 */
DOCA_EXPERIMENTAL doca_error_t doca_comch_consumer_set_completion(
    struct doca_comch_consumer* consumer, struct doca_comch_consumer_completion* consumer_comp,
    uint32_t user_data);

/**
 * Gets the handle by which DPA kernels refer to the consumer. The handle is valid until the
 * consumer stops, and each start makes a new one.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the consumer is started with its data path on the DPA.
 */
DOCA_EXPERIMENTAL doca_error_t doca_comch_consumer_get_dpa_handle(
    struct doca_comch_consumer* consumer, doca_dpa_dev_comch_consumer_t* dpa_consumer);

/** Always returns DOCA_ERROR_NOT_SUPPORTED, because softdpu has no GPU data path. */
DOCA_EXPERIMENTAL doca_error_t doca_comch_consumer_get_gpu_handle(
    struct doca_comch_consumer* consumer, struct doca_comch_gpu_consumer** gpu_consumer);

SOFTDPU_END_C

#endif
