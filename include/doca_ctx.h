/* SPDX-License-Identifier: Apache-2.0 */
/* Contexts: the life cycle that DMA, RDMA, Comch and the other task-running objects share. */
#ifndef DOCA_CTX_H_
#define DOCA_CTX_H_

#include <doca_error.h>
#include <doca_types.h>
#include <stddef.h>
#include <stdint.h>

SOFTDPU_BEGIN_C

struct doca_ctx;
struct doca_devinfo;
struct doca_dpa;
struct doca_gpu;

enum doca_ctx_states {
  DOCA_CTX_STATE_IDLE = 0,     /**< open to configuration */
  DOCA_CTX_STATE_STARTING = 1, /**< a later doca_pe_progress() makes it run */
  DOCA_CTX_STATE_RUNNING = 2,  /**< the only state that takes tasks */
  DOCA_CTX_STATE_STOPPING = 3, /**< waiting for its tasks to finish and be freed */
};

/** Runs once the state has changed, inside doca_ctx_start(), doca_ctx_stop() or
 * doca_pe_progress(). When the new state is IDLE it may destroy the context. */
typedef void (*doca_ctx_state_changed_callback_t)(const union doca_data user_data,
                                                  struct doca_ctx* ctx,
                                                  enum doca_ctx_states prev_state,
                                                  enum doca_ctx_states next_state);

/** Needs a progress engine or a DPA data path. IN_PROGRESS means that the context is STARTING. */
DOCA_STABLE doca_error_t doca_ctx_start(struct doca_ctx* ctx);

/** IN_PROGRESS means that the context is STOPPING: call doca_pe_progress() and free every task
 * until it is IDLE. */
DOCA_STABLE doca_error_t doca_ctx_stop(struct doca_ctx* ctx);

DOCA_STABLE doca_error_t doca_ctx_get_state(const struct doca_ctx* ctx,
                                            enum doca_ctx_states* state);
DOCA_STABLE doca_error_t doca_ctx_set_state_changed_cb(struct doca_ctx* ctx,
                                                       doca_ctx_state_changed_callback_t cb);

/** The value that the state callback and every task callback receive. */
DOCA_STABLE doca_error_t doca_ctx_set_user_data(struct doca_ctx* ctx, union doca_data user_data);
DOCA_STABLE doca_error_t doca_ctx_get_user_data(const struct doca_ctx* ctx,
                                                union doca_data* user_data);

/** Counts the submitted tasks whose callback has not begun. */
DOCA_STABLE doca_error_t doca_ctx_get_num_inflight_tasks(const struct doca_ctx* ctx,
                                                         size_t* num_inflight_tasks);

/** Sends off the tasks that were submitted without DOCA_TASK_SUBMIT_FLAG_FLUSH. */
DOCA_EXPERIMENTAL void doca_ctx_flush_tasks(struct doca_ctx* ctx);

/** Hands an idle context's data path to DPA kernels. It then needs no progress engine. */
DOCA_EXPERIMENTAL doca_error_t doca_ctx_set_datapath_on_dpa(struct doca_ctx* ctx,
                                                            struct doca_dpa* dpa_dev);

/** NOT_SUPPORTED: there is no GPU. */
DOCA_EXPERIMENTAL doca_error_t doca_ctx_set_datapath_on_gpu(struct doca_ctx* ctx,
                                                            struct doca_gpu* gpu_dev);

/** A device has one completion vector, number 0. */
DOCA_EXPERIMENTAL doca_error_t doca_ctx_cap_get_num_completion_vectors(
    const struct doca_devinfo* devinfo, uint32_t* num_comp_vectors);
DOCA_EXPERIMENTAL doca_error_t doca_ctx_set_completion_vector(struct doca_ctx* ctx,
                                                              uint32_t comp_vector);

SOFTDPU_END_C

#endif
