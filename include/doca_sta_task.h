/* SPDX-License-Identifier: Apache-2.0 */
/* STA: the one type that all its tasks have. */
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

/** Runs inside doca_pe_progress(). The task is the program's again: free it there, or later. */
typedef void (*doca_sta_task_completion_cb_t)(struct doca_sta_producer_task_send* task,
                                              union doca_data task_user_data);

/** For doca_task_submit() and doca_task_free(). No STA task runs out, or is refused with AGAIN. */
DOCA_EXPERIMENTAL struct doca_task* doca_sta_producer_send_task_as_task(
    struct doca_sta_producer_task_send* task);

SOFTDPU_END_C

#endif
