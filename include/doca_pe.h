/* SPDX-License-Identifier: Apache-2.0 */
/* The progress engine, which runs the callbacks of its contexts, and what all tasks share. */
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

/** The values of these two are ordinals, not sizes. */
enum doca_task_batch_max_tasks_number {
  DOCA_TASK_BATCH_MAX_TASKS_NUMBER_16,
  DOCA_TASK_BATCH_MAX_TASKS_NUMBER_32,
  DOCA_TASK_BATCH_MAX_TASKS_NUMBER_64,
  DOCA_TASK_BATCH_MAX_TASKS_NUMBER_128,
};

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

/** The shape of every task callback. The task is the program's again: to free, keep or submit. */
typedef void (*doca_task_completion_cb_t)(struct doca_task* task, union doca_data task_user_data,
                                          union doca_data ctx_user_data);

/** An engine, its contexts and their tasks belong to one thread at a time. */
DOCA_STABLE doca_error_t doca_pe_create(struct doca_pe** pe);

/** IN_USE until its contexts are destroyed. */
DOCA_STABLE doca_error_t doca_pe_destroy(struct doca_pe* pe);

/** Joins an idle context to the engine for the rest of its life. */
DOCA_STABLE doca_error_t doca_pe_connect_ctx(struct doca_pe* pe, struct doca_ctx* ctx);

/** Delivers one completion, event or state change and returns 1, or returns 0 if there is none.
 * Not for use inside the engine's own callbacks. */
DOCA_STABLE uint8_t doca_pe_progress(struct doca_pe* pe);

DOCA_STABLE doca_error_t doca_pe_get_num_inflight_tasks(const struct doca_pe* pe,
                                                        size_t* num_inflight_tasks);

/** To sleep: request a notification, wait until the handle is readable, clear it, then call
 * doca_pe_progress() until it returns 0. The handle is the engine's; do not read or close it. */
DOCA_STABLE doca_error_t doca_pe_get_notification_handle(const struct doca_pe* pe,
                                                         doca_notification_handle_t* handle);
DOCA_STABLE doca_error_t doca_pe_request_notification(struct doca_pe* pe);
DOCA_STABLE doca_error_t doca_pe_clear_notification(struct doca_pe* pe,
                                                    doca_notification_handle_t handle);
DOCA_EXPERIMENTAL doca_error_t doca_pe_set_event_mode(struct doca_pe* pe,
                                                      enum doca_pe_event_mode event_mode);

/** On success the task is the library's until its callback; on failure it stays the program's. */
DOCA_STABLE doca_error_t doca_task_submit(struct doca_task* task);

/** The same, with flags from enum doca_task_submit_flag in place of FLUSH. */
DOCA_EXPERIMENTAL doca_error_t doca_task_submit_ex(struct doca_task* task, uint32_t flags);

/** Checks the task first, and gives INVALID_VALUE for one that would fail. */
DOCA_STABLE doca_error_t doca_task_try_submit(struct doca_task* task);

/** Returns the task to its pool. A task that is still submitted gets no callback. */
DOCA_STABLE void doca_task_free(struct doca_task* task);

/** How the task's last run ended. */
DOCA_STABLE doca_error_t doca_task_get_status(const struct doca_task* task);

DOCA_STABLE void doca_task_set_user_data(struct doca_task* task, union doca_data user_data);
DOCA_STABLE union doca_data doca_task_get_user_data(const struct doca_task* task);
DOCA_STABLE struct doca_ctx* doca_task_get_ctx(const struct doca_task* task);

/** A batch's tasks are submitted together and end in one callback. A library allocates batches. */
DOCA_EXPERIMENTAL doca_error_t doca_task_batch_submit(struct doca_task_batch* task_batch);
DOCA_EXPERIMENTAL doca_error_t doca_task_batch_try_submit(struct doca_task_batch* task_batch);
DOCA_EXPERIMENTAL void doca_task_batch_free(struct doca_task_batch* task_batch);
DOCA_EXPERIMENTAL doca_error_t doca_task_batch_get_status(const struct doca_task_batch* task_batch);
DOCA_EXPERIMENTAL void doca_task_batch_set_user_data(struct doca_task_batch* task_batch,
                                                     union doca_data user_data);
DOCA_EXPERIMENTAL union doca_data doca_task_batch_get_user_data(
    const struct doca_task_batch* task_batch);
DOCA_EXPERIMENTAL struct doca_ctx* doca_task_batch_get_ctx(
    const struct doca_task_batch* task_batch);
DOCA_EXPERIMENTAL union doca_data doca_task_batch_get_ctx_user_data(
    const struct doca_task_batch* task_batch);
DOCA_EXPERIMENTAL uint16_t doca_task_batch_get_tasks_num(struct doca_task_batch* task_batch);

SOFTDPU_END_C

#endif
