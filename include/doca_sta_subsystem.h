/* SPDX-License-Identifier: Apache-2.0 */
/* STA subsystems: which namespace of which back end each NSID means. */
#ifndef DOCA_STA_SUBSYSTEM_H_
#define DOCA_STA_SUBSYSTEM_H_

#include <stdbool.h>
#include <stdint.h>

#include <doca_compat.h>
#include <doca_error.h>
#include <doca_sta_handle.h>
#include <doca_sta_task.h>
#include <doca_types.h>

SOFTDPU_BEGIN_C

struct doca_dev;

/** `nqn` has 1 to 223 bytes, and is unique in the context. */
DOCA_EXPERIMENTAL doca_error_t doca_sta_subsystem_create(struct doca_sta* sta, const char* nqn,
                                                         struct doca_sta_subs_handle** subs_handle);
/** IN_USE while it has a namespace. Its QPs stay connected, and pass all their commands up. */
DOCA_EXPERIMENTAL doca_error_t doca_sta_subsystem_destroy(struct doca_sta_subs_handle* subs_handle);

/**
 * Lets QPs of `dev`, a device of the context, join the subsystem. BAD_STATE while the subsystem has
 * a namespace.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_subsystem_add_dev(struct doca_sta_subs_handle* subs_handle,
                                                          const struct doca_dev* dev);

/** Offloads the hosts' NSID `fe_ns_id` to `be_ns_id` of the back end, which checks the LBAs. */
DOCA_EXPERIMENTAL doca_error_t doca_sta_subsystem_add_ns(struct doca_sta_subs_handle* subs_handle,
                                                         uint32_t fe_ns_id, uint32_t ns_block_size,
                                                         uint32_t be_ns_id,
                                                         struct doca_sta_be_handle* be_handle,
                                                         struct doca_sta_ns_handle** ns_handle);

/** As the task below, but blocks until it is done. It needs no progress call, in any state. */
DOCA_EXPERIMENTAL doca_error_t doca_sta_subsystem_rm_ns(struct doca_sta_subs_handle* subs_handle,
                                                        struct doca_sta_ns_handle* ns_handle);

/** Set while the context is idle. */
DOCA_EXPERIMENTAL doca_error_t doca_sta_subsystem_task_rm_ns_set_conf(
    struct doca_sta* sta, doca_sta_task_completion_cb_t task_completion_cb,
    doca_sta_task_completion_cb_t task_error_cb);

/**
 * A task of the main context. From its submission, new commands for the NSID are passed up, and
 * those not yet at the back end fail with Invalid Namespace. It waits for those at the back end,
 * never for a host. By its callback the namespace's handle has ended.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_subsystem_task_rm_ns_alloc_init(
    struct doca_sta_subs_handle* subs_handle, struct doca_sta_ns_handle* ns_handle,
    union doca_data user_data, struct doca_sta_producer_task_send** task);

SOFTDPU_END_C

#endif
