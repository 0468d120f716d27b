/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * The progress engine, which runs the callbacks of its contexts, and the calls that all tasks
 * share. An engine, its contexts and their tasks may be used by one thread at a time.
 */
#ifndef DOCA_PE_H_
#define DOCA_PE_H_

#include <doca_compat.h>
#include <doca_error.h>
#include <doca_types.h>
#include <stdint.h>
#include <stdlib.h>

SOFTDPU_BEGIN_C

struct doca_ctx;
struct doca_devinfo;
struct doca_pe;
struct doca_task;
struct doca_task_batch;

/** The most tasks in a batch. The values are ordinals, not sizes. */
enum doca_task_batch_max_tasks_number {
  DOCA_TASK_BATCH_MAX_TASKS_NUMBER_16,
  DOCA_TASK_BATCH_MAX_TASKS_NUMBER_32,
  DOCA_TASK_BATCH_MAX_TASKS_NUMBER_64,
  DOCA_TASK_BATCH_MAX_TASKS_NUMBER_128,
};

/** The number of events in a batch. The values are ordinals, not sizes. */
enum doca_event_batch_events_number {
  DOCA_EVENT_BATCH_EVENTS_NUMBER_1,
  DOCA_EVENT_BATCH_EVENTS_NUMBER_2,
  DOCA_EVENT_BATCH_EVENTS_NUMBER_4,
  DOCA_EVENT_BATCH_EVENTS_NUMBER_8,
  DOCA_EVENT_BATCH_EVENTS_NUMBER_16,
  DOCA_EVENT_BATCH_EVENTS_NUMBER_32,
  DOCA_EVENT_BATCH_EVENTS_NUMBER_64,
  DOCA_EVENT_BATCH_EVENTS_NUMBER_128,
};

enum doca_task_submit_flag {
  DOCA_TASK_SUBMIT_FLAG_NONE = 0,
  DOCA_TASK_SUBMIT_FLAG_FLUSH = 1,            /**< send this task and the held ones now */
  DOCA_TASK_SUBMIT_FLAG_OPTIMIZE_REPORTS = 2, /**< the callback may wait for a later task's */
};

enum doca_pe_event_mode {
  DOCA_PE_EVENT_MODE_PROGRESS_SELECTIVE, /**< the program clears each notification */
  DOCA_PE_EVENT_MODE_PROGRESS_ALL,       /**< requesting a notification clears the last one */
};

/**
 * The form of every task callback. The program owns the task again, and may free, keep or resubmit
 * it.
 */
typedef void (*doca_task_completion_cb_t)(struct doca_task* task, union doca_data task_user_data,
                                          union doca_data ctx_user_data);

/**
 * Creates a progress engine. The engine, its contexts and their tasks may be used by one thread at
 * a time. It holds two file descriptors, and the call returns DOCA_ERROR_OPERATING_SYSTEM if they
 * cannot be opened.
 */
DOCA_STABLE doca_error_t doca_pe_create(struct doca_pe** pe);

/**
 * Destroys a progress engine, and closes its notification handle. Returns DOCA_ERROR_IN_USE until
 * all its contexts are destroyed, and inside one of its callbacks.
 */
DOCA_STABLE doca_error_t doca_pe_destroy(struct doca_pe* pe);

/**
 * Connects a context to the progress engine for the rest of the context's life. Returns
 * DOCA_ERROR_BAD_STATE unless the context is idle, and DOCA_ERROR_NOT_PERMITTED if it is already
 * connected to an engine.
 */
DOCA_STABLE doca_error_t doca_pe_connect_ctx(struct doca_pe* pe, struct doca_ctx* ctx);

/**
 * Delivers one completion, event or state change of the engine's contexts, by running its callback
 * on this thread, and returns 1. Returns 0 if there is nothing to deliver. A call from one of the
 * engine's own callbacks, or while another thread is using the engine, is reported and returns 0.
 */
DOCA_STABLE uint8_t doca_pe_progress(struct doca_pe* pe);

/** Counts the submitted tasks, in all the engine's contexts, whose callback has not begun. */
DOCA_STABLE doca_error_t doca_pe_get_num_inflight_tasks(const struct doca_pe* pe,
                                                        size_t* num_inflight_tasks);

/**
 * Gets a file descriptor to wait on with poll() or epoll, after doca_pe_request_notification(). The
 * engine owns the descriptor, so do not read or close it.
 */
DOCA_STABLE doca_error_t doca_pe_get_notification_handle(const struct doca_pe* pe,
                                                         doca_notification_handle_t* handle);

/**
 * Asks for the engine's notification handle to become readable when there is work for
 * doca_pe_progress(), including work that is pending already. Call it before each wait. The handle
 * may also become readable with nothing to deliver.
 */
DOCA_STABLE doca_error_t doca_pe_request_notification(struct doca_pe* pe);

/**
 * Clears the notification that made the engine's handle readable. Then call doca_pe_progress()
 * until it returns 0. `handle` is ignored, since an engine has only one.
 */
DOCA_STABLE doca_error_t doca_pe_clear_notification(struct doca_pe* pe,
                                                    doca_notification_handle_t handle);

/**
 * Sets whether the program clears each notification, which is the default, or
 * doca_pe_request_notification() clears the previous one. Returns DOCA_ERROR_INVALID_VALUE for an
 * unknown mode, and DOCA_ERROR_BAD_STATE inside one of the engine's callbacks.
 */
DOCA_EXPERIMENTAL doca_error_t doca_pe_set_event_mode(struct doca_pe* pe,
                                                      enum doca_pe_event_mode event_mode);

/**
 * Submits a task, and flushes its context's earlier tasks. On success the library owns the task
 * until one of its callbacks runs in doca_pe_progress(), and the program must keep the task's
 * buffers until then. On failure the program still owns the task, and no callback runs.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is running, DOCA_ERROR_IN_USE if the task is
 * already submitted, and DOCA_ERROR_INVALID_VALUE if it has been freed. Some types of task add
 * errors of their own, such as DOCA_ERROR_AGAIN for a full queue.
 */
DOCA_STABLE doca_error_t doca_task_submit(struct doca_task* task);

/**
 * Submits a task with `flags` from enum doca_task_submit_flag. Without DOCA_TASK_SUBMIT_FLAG_FLUSH
 * the task may wait for a later flush. On success the library owns the task until one of its
 * callbacks runs; on failure the program still owns it.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is running, DOCA_ERROR_IN_USE if the task is
 * already submitted, and DOCA_ERROR_INVALID_VALUE if it has been freed or `flags` has unknown bits.
 * Some types of task add errors of their own, such as DOCA_ERROR_AGAIN for a full queue.
 */
DOCA_EXPERIMENTAL doca_error_t doca_task_submit_ex(struct doca_task* task, uint32_t flags);

/**
 * Checks a task's settings and buffers, and then submits it as doca_task_submit() does. A task that
 * fails the checks is not submitted, so it gets no callback and cannot stop its context.
 *
 * Returns DOCA_ERROR_INVALID_VALUE if the task fails the checks or has been freed,
 * DOCA_ERROR_BAD_STATE unless the context is running, and DOCA_ERROR_IN_USE if the task is already
 * submitted.
 */
DOCA_STABLE doca_error_t doca_task_try_submit(struct doca_task* task);

/**
 * Returns a task to its context's pool, without releasing its buffers. A context becomes idle only
 * once all its tasks are freed. Freeing a submitted task is a mistake: softdpu warns, and the task
 * gets no callback. A task in flight in a graph or batch is not freed.
 */
DOCA_STABLE void doca_task_free(struct doca_task* task);

/**
 * Returns the result of the task's latest completion, or DOCA_SUCCESS if it has had none since it
 * was allocated.
 */
DOCA_STABLE doca_error_t doca_task_get_status(const struct doca_task* task);

/** Sets the value that the task's callback receives. It may change while the task is submitted. */
DOCA_STABLE void doca_task_set_user_data(struct doca_task* task, union doca_data user_data);

/** Returns the task's user data. */
DOCA_STABLE union doca_data doca_task_get_user_data(const struct doca_task* task);

/** Returns the context that the task was allocated from. */
DOCA_STABLE struct doca_ctx* doca_task_get_ctx(const struct doca_task* task);

/**
 * Submits and flushes all the tasks of a batch, which end in one callback. On success the library
 * owns the batch until that callback. On failure no task was submitted. Returns DOCA_ERROR_IN_USE
 * if the batch is already submitted, DOCA_ERROR_BAD_STATE unless the context is running, or the
 * error with which its first task was refused.
 */
DOCA_EXPERIMENTAL doca_error_t doca_task_batch_submit(struct doca_task_batch* task_batch);

/**
 * Checks every task of a batch, and then submits the batch as doca_task_batch_submit() does.
 * Returns DOCA_ERROR_INVALID_VALUE, with nothing submitted, if any task fails its checks;
 * DOCA_ERROR_IN_USE if the batch is already submitted; and DOCA_ERROR_BAD_STATE unless the context
 * is running.
 */
DOCA_EXPERIMENTAL doca_error_t doca_task_batch_try_submit(struct doca_task_batch* task_batch);

/**
 * Frees a batch and its tasks. The batch's callback may call this. A batch that is submitted is
 * reported and not freed.
 */
DOCA_EXPERIMENTAL void doca_task_batch_free(struct doca_task_batch* task_batch);

/**
 * Returns the error of the first task that failed in the batch's latest run, or DOCA_SUCCESS if
 * none did.
 */
DOCA_EXPERIMENTAL doca_error_t doca_task_batch_get_status(const struct doca_task_batch* task_batch);

/** Sets the batch's user data. It may change while the batch is submitted. */
DOCA_EXPERIMENTAL void doca_task_batch_set_user_data(struct doca_task_batch* task_batch,
                                                     union doca_data user_data);

/** Returns the batch's user data. */
DOCA_EXPERIMENTAL union doca_data doca_task_batch_get_user_data(
    const struct doca_task_batch* task_batch);

/** Returns the context that the batch was allocated from. */
DOCA_EXPERIMENTAL struct doca_ctx* doca_task_batch_get_ctx(
    const struct doca_task_batch* task_batch);

/** Returns the user data of the batch's context. */
DOCA_EXPERIMENTAL union doca_data doca_task_batch_get_ctx_user_data(
    const struct doca_task_batch* task_batch);

/** Returns the number of tasks in the batch. */
DOCA_EXPERIMENTAL uint16_t doca_task_batch_get_tasks_num(struct doca_task_batch* task_batch);

SOFTDPU_END_C

#endif
