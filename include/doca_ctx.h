/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * Contexts: the life cycle that DMA, RDMA, Comch and the other task-running objects share.
 */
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

/**
 * Starts an idle context. On DOCA_SUCCESS the context is running. On DOCA_ERROR_IN_PROGRESS it is
 * starting, and a later doca_pe_progress() makes it run or stop. In both cases the state callback
 * has run inside this call. After any other error the context stays idle.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is idle, and DOCA_ERROR_NOT_CONNECTED if it has
 * neither a progress engine nor a DPA data path. Each library adds errors for an incomplete
 * configuration.
 */
DOCA_STABLE doca_error_t doca_ctx_start(struct doca_ctx* ctx);

/**
 * Stops a context. On DOCA_SUCCESS the context is idle; stopping an idle context also succeeds.
 * DOCA_ERROR_IN_PROGRESS means that the context is stopping, as it is when tasks are still
 * allocated or this call comes from one of its callbacks. Then call doca_pe_progress() and free
 * every task until the context is idle. Submitted tasks that were still waiting end with
 * DOCA_ERROR_IO_FAILED.
 *
 * Returns DOCA_ERROR_NOT_CONNECTED if the context has neither a progress engine nor a DPA data
 * path.
 */
DOCA_STABLE doca_error_t doca_ctx_stop(struct doca_ctx* ctx);

/** Gets the context's state. Any thread may call it. */
DOCA_STABLE doca_error_t doca_ctx_get_state(const struct doca_ctx* ctx,
                                            enum doca_ctx_states* state);

/**
 * Sets the callback that runs after each change of the context's state, or removes it if `cb` is
 * NULL. The context may be in any state.
 */
DOCA_STABLE doca_error_t doca_ctx_set_state_changed_cb(struct doca_ctx* ctx,
                                                       doca_ctx_state_changed_callback_t cb);

/**
 * Sets the value that the context's state callback and task callbacks receive. The context may be
 * in any state.
 */
DOCA_STABLE doca_error_t doca_ctx_set_user_data(struct doca_ctx* ctx, union doca_data user_data);

/** Gets the context's user data, which is 0 until it is set. */
DOCA_STABLE doca_error_t doca_ctx_get_user_data(const struct doca_ctx* ctx,
                                                union doca_data* user_data);

/** Counts the context's submitted tasks whose callback has not begun. */
DOCA_STABLE doca_error_t doca_ctx_get_num_inflight_tasks(const struct doca_ctx* ctx,
                                                         size_t* num_inflight_tasks);

/** Sends the context's tasks that were submitted without DOCA_TASK_SUBMIT_FLAG_FLUSH. */
DOCA_EXPERIMENTAL void doca_ctx_flush_tasks(struct doca_ctx* ctx);

/**
 * Hands the context's data path to the kernels of `dpa_dev`. The context then needs no progress
 * engine, and the CPU cannot allocate its tasks. Returns DOCA_ERROR_BAD_STATE unless the context is
 * idle, and DOCA_ERROR_NOT_SUPPORTED unless it is an RDMA context, a Comch producer or a Comch
 * consumer.
 */
DOCA_EXPERIMENTAL doca_error_t doca_ctx_set_datapath_on_dpa(struct doca_ctx* ctx,
                                                            struct doca_dpa* dpa_dev);

/** Returns DOCA_ERROR_NOT_SUPPORTED, since softdpu has no GPU. */
DOCA_EXPERIMENTAL doca_error_t doca_ctx_set_datapath_on_gpu(struct doca_ctx* ctx,
                                                            struct doca_gpu* gpu_dev);

/** Gets the device's number of completion vectors, which is always 1. */
DOCA_EXPERIMENTAL doca_error_t doca_ctx_cap_get_num_completion_vectors(
    const struct doca_devinfo* devinfo, uint32_t* num_comp_vectors);

/**
 * Chooses the context's completion vector. Returns DOCA_ERROR_BAD_STATE unless the context is idle,
 * and DOCA_ERROR_INVALID_VALUE unless `comp_vector` is 0, the only vector.
 */
DOCA_EXPERIMENTAL doca_error_t doca_ctx_set_completion_vector(struct doca_ctx* ctx,
                                                              uint32_t comp_vector);

SOFTDPU_END_C

#endif
