/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * The one task type that all STA tasks share.
 */
#ifndef DOCA_STA_TASK_H_
#define DOCA_STA_TASK_H_

#include <stdbool.h>
#include <stdint.h>

#include <doca_compat.h>
#include <doca_error.h>
#include <doca_types.h>

SOFTDPU_BEGIN_C

struct doca_sta_producer_task_send;
struct doca_task;

/**
 * Called inside doca_pe_progress() when an STA task has succeeded or failed. The program may free
 * the task in the callback or later.
 */
typedef void (*doca_sta_task_completion_cb_t)(struct doca_sta_producer_task_send* task,
                                              union doca_data task_user_data);

/**
 * Returns an STA task of any kind as a `doca_task`, for doca_task_submit() and doca_task_free().
 * STA does not limit the number of tasks, and submitting one never returns DOCA_ERROR_AGAIN.
 */
DOCA_EXPERIMENTAL struct doca_task* doca_sta_producer_send_task_as_task(
    struct doca_sta_producer_task_send* task);

SOFTDPU_END_C

#endif
