/* SPDX-License-Identifier: Apache-2.0 */
/* Comch consumers, which post buffers for producers to fill in order. */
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

typedef uint64_t doca_dpa_dev_comch_consumer_completion_t;
typedef uint64_t doca_dpa_dev_comch_consumer_t;

/** On success the message has been appended to the task's buffer. */
typedef void (*doca_comch_consumer_task_post_recv_completion_cb_t)(
    struct doca_comch_consumer_task_post_recv* task, union doca_data task_user_data,
    union doca_data ctx_user_data);

DOCA_STABLE doca_error_t doca_comch_consumer_cap_is_supported(const struct doca_devinfo* devinfo);
DOCA_STABLE doca_error_t doca_comch_consumer_cap_get_max_num_tasks(
    const struct doca_devinfo* devinfo, uint32_t* max_num_tasks);
DOCA_STABLE doca_error_t doca_comch_consumer_cap_get_max_buf_size(
    const struct doca_devinfo* devinfo, uint32_t* max_buf_size);
DOCA_STABLE doca_error_t doca_comch_consumer_cap_get_max_buf_list_len(
    const struct doca_devinfo* devinfo, uint32_t* max_buf_list_len);
DOCA_STABLE doca_error_t doca_comch_consumer_cap_get_max_consumers(
    const struct doca_devinfo* devinfo, uint32_t* max_consumers);
DOCA_STABLE doca_error_t doca_comch_consumer_cap_get_max_imm_data_len(
    const struct doca_devinfo* devinfo, uint32_t* max_imm_data_len);

/** A consumer on an established connection, for buffers in `buf_mmap`. It may have a thread and an
 * engine of its own. Starting it gives IN_PROGRESS and tells the peer its id. */
DOCA_STABLE doca_error_t doca_comch_consumer_create(struct doca_comch_connection* comch_connection,
                                                    struct doca_mmap* buf_mmap,
                                                    struct doca_comch_consumer** consumer);
DOCA_STABLE doca_error_t doca_comch_consumer_destroy(struct doca_comch_consumer* consumer);
DOCA_STABLE struct doca_ctx* doca_comch_consumer_as_ctx(struct doca_comch_consumer* consumer);

/** Never 0. Producers address the consumer by it. */
DOCA_STABLE doca_error_t doca_comch_consumer_get_id(const struct doca_comch_consumer* consumer,
                                                    uint32_t* id);

/** The most immediate data that a message may bring: none, unless set while idle. */
DOCA_STABLE doca_error_t doca_comch_consumer_get_imm_data_len(
    const struct doca_comch_consumer* consumer, uint32_t* imm_data_len);
DOCA_STABLE doca_error_t doca_comch_consumer_set_imm_data_len(struct doca_comch_consumer* consumer,
                                                              uint32_t imm_data_len);

DOCA_STABLE doca_error_t doca_comch_consumer_task_post_recv_set_conf(
    struct doca_comch_consumer* consumer,
    doca_comch_consumer_task_post_recv_completion_cb_t task_completion_cb,
    doca_comch_consumer_task_post_recv_completion_cb_t task_error_cb, uint32_t num_post_recv_tasks);

/** `buf` may be a list, or NULL to take immediate data alone. */
DOCA_STABLE doca_error_t doca_comch_consumer_task_post_recv_alloc_init(
    struct doca_comch_consumer* consumer, struct doca_buf* buf,
    struct doca_comch_consumer_task_post_recv** task);
DOCA_STABLE struct doca_task* doca_comch_consumer_task_post_recv_as_task(
    struct doca_comch_consumer_task_post_recv* task);
DOCA_STABLE struct doca_buf* doca_comch_consumer_task_post_recv_get_buf(
    const struct doca_comch_consumer_task_post_recv* task);
DOCA_STABLE void doca_comch_consumer_task_post_recv_set_buf(
    struct doca_comch_consumer_task_post_recv* task, struct doca_buf* buf);

/** What came with the message; 0 or NULL until the task has succeeded. */
DOCA_STABLE uint32_t doca_comch_consumer_task_post_recv_get_producer_id(
    const struct doca_comch_consumer_task_post_recv* task);
DOCA_STABLE const uint8_t* doca_comch_consumer_task_post_recv_get_imm_data(
    const struct doca_comch_consumer_task_post_recv* task);
DOCA_STABLE uint32_t doca_comch_consumer_task_post_recv_get_imm_data_len(
    const struct doca_comch_consumer_task_post_recv* task);

/** A completion context queues the messages of consumers on the DPA, and activates a thread. */
DOCA_EXPERIMENTAL doca_error_t
doca_comch_consumer_completion_create(struct doca_comch_consumer_completion** consumer_comp);
DOCA_EXPERIMENTAL doca_error_t
doca_comch_consumer_completion_destroy(struct doca_comch_consumer_completion* consumer_comp);

/** Set these before starting it. Counts are rounded up to a power of two, and the immediate length
 * must be at least that of each of its consumers. */
DOCA_EXPERIMENTAL doca_error_t doca_comch_consumer_completion_set_dpa_thread(
    struct doca_comch_consumer_completion* consumer_comp, struct doca_dpa_thread* dpa_thread);
DOCA_EXPERIMENTAL doca_error_t doca_comch_consumer_completion_set_max_num_consumers(
    struct doca_comch_consumer_completion* consumer_comp, uint32_t max_num_consumers);
DOCA_EXPERIMENTAL doca_error_t doca_comch_consumer_completion_get_max_num_consumers(
    const struct doca_comch_consumer_completion* consumer_comp, uint32_t* max_num_consumers);
DOCA_EXPERIMENTAL doca_error_t doca_comch_consumer_completion_set_max_num_recv(
    struct doca_comch_consumer_completion* consumer_comp, uint32_t max_num_recv);
DOCA_EXPERIMENTAL doca_error_t doca_comch_consumer_completion_get_max_num_recv(
    const struct doca_comch_consumer_completion* consumer_comp, uint32_t* max_num_recv);
DOCA_EXPERIMENTAL doca_error_t doca_comch_consumer_completion_set_imm_data_len(
    struct doca_comch_consumer_completion* consumer_comp, uint32_t imm_data_len);
DOCA_EXPERIMENTAL doca_error_t doca_comch_consumer_completion_get_imm_data_len(
    const struct doca_comch_consumer_completion* consumer_comp, uint32_t* imm_data_len);

/** Consumers join a started one, and it cannot stop while it has any. */
DOCA_EXPERIMENTAL doca_error_t
doca_comch_consumer_completion_start(struct doca_comch_consumer_completion* consumer_comp);
DOCA_EXPERIMENTAL doca_error_t
doca_comch_consumer_completion_stop(struct doca_comch_consumer_completion* consumer_comp);
DOCA_EXPERIMENTAL doca_error_t doca_comch_consumer_completion_get_dpa_handle(
    struct doca_comch_consumer_completion* consumer_comp,
    doca_dpa_dev_comch_consumer_completion_t* consumer_comp_handle);

/** For a consumer whose data path is on the DPA. The count is rounded up to a power of two. */
DOCA_EXPERIMENTAL doca_error_t doca_comch_consumer_set_dev_max_num_recv(
    struct doca_comch_consumer* consumer, uint32_t dev_num_recv);
DOCA_EXPERIMENTAL doca_error_t doca_comch_consumer_set_completion(
    struct doca_comch_consumer* consumer, struct doca_comch_consumer_completion* consumer_comp,
    uint32_t user_data);
DOCA_EXPERIMENTAL doca_error_t doca_comch_consumer_get_dpa_handle(
    struct doca_comch_consumer* consumer, doca_dpa_dev_comch_consumer_t* dpa_consumer);

/** NOT_SUPPORTED: there is no GPU. */
DOCA_EXPERIMENTAL doca_error_t doca_comch_consumer_get_gpu_handle(
    struct doca_comch_consumer* consumer, struct doca_comch_gpu_consumer** gpu_consumer);

SOFTDPU_END_C

#endif
