/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * STA subsystems, which map each NSID that hosts use to a namespace of a back end.
 */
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

/**
 * Creates a subsystem with no devices or namespaces. `nqn` is copied. The STA context may be in any
 * state. The subsystem lasts until doca_sta_subsystem_destroy() or doca_sta_destroy().
 *
 * Returns DOCA_ERROR_INVALID_VALUE unless `nqn` has 1 to 223 bytes, DOCA_ERROR_ALREADY_EXIST if the
 * context has a subsystem with that NQN, and DOCA_ERROR_NO_MEMORY if it has
 * doca_sta_get_max_subsys() subsystems.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_subsystem_create(struct doca_sta* sta, const char* nqn,
                                                         struct doca_sta_subs_handle** subs_handle);

/**
 * Destroys a subsystem. Its QPs stay connected, and their commands go to the non-offload callback.
 *
 * Returns DOCA_ERROR_IN_USE while the subsystem has a namespace.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_subsystem_destroy(struct doca_sta_subs_handle* subs_handle);

/**
 * Allows the QPs on `dev` to join the subsystem. Add the devices before the namespaces.
 *
 * Returns DOCA_ERROR_BAD_STATE while the subsystem has a namespace, DOCA_ERROR_INVALID_VALUE if
 * `dev` was not added to the STA context, and DOCA_ERROR_ALREADY_EXIST if the subsystem has `dev`
 * already.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_subsystem_add_dev(struct doca_sta_subs_handle* subs_handle,
                                                          const struct doca_dev* dev);

/**
 * Adds a namespace with blocks of `ns_block_size` bytes. The engine sends the hosts' Read, Write
 * and Flush commands for the NSID `fe_ns_id` to the NSID `be_ns_id` of the back end, which checks
 * their LBAs. The STA context may be in any state.
 *
 * Returns DOCA_ERROR_ALREADY_EXIST if the subsystem has `fe_ns_id` already, and
 * DOCA_ERROR_NO_MEMORY if it has doca_sta_get_max_ns_per_subs() namespaces. Returns
 * DOCA_ERROR_INVALID_VALUE if an NSID is 0 or 0xFFFFFFFF, if the back end is another STA context's,
 * or if the block size is unsupported or differs from that of a drive from softdpu/nvme.h.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_subsystem_add_ns(struct doca_sta_subs_handle* subs_handle,
                                                         uint32_t fe_ns_id, uint32_t ns_block_size,
                                                         uint32_t be_ns_id,
                                                         struct doca_sta_be_handle* be_handle,
                                                         struct doca_sta_ns_handle** ns_handle);

/**
 * Removes a namespace and destroys its handle. From this call on, new commands for its NSID go to
 * the non-offload callback, and offloaded commands that have not reached the back end fail with
 * Invalid Namespace. The call blocks until the commands at the back end have completed or timed
 * out. It needs no doca_pe_progress(), and the STA context may be in any state.
 *
 * Returns DOCA_ERROR_INVALID_VALUE if the namespace is not one of `subs_handle`, and
 * DOCA_ERROR_IN_USE if a task is removing it already.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_subsystem_rm_ns(struct doca_sta_subs_handle* subs_handle,
                                                        struct doca_sta_ns_handle* ns_handle);

/**
 * Enables remove-namespace tasks, and sets their success and error callbacks.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the STA context is idle, and DOCA_ERROR_INVALID_VALUE if a
 * callback is NULL.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_subsystem_task_rm_ns_set_conf(
    struct doca_sta* sta, doca_sta_task_completion_cb_t task_completion_cb,
    doca_sta_task_completion_cb_t task_error_cb);

/**
 * Allocates a task of the STA context that removes a namespace. Once the task is submitted, new
 * commands for the namespace's NSID go to the non-offload callback, and offloaded commands that
 * have not reached the back end fail with Invalid Namespace. The task waits for the commands at the
 * back end, and never for a host. When the callback runs, `ns_handle` is invalid. The caller frees
 * the task with doca_task_free().
 *
 * Returns DOCA_ERROR_BAD_STATE unless the STA context is running with remove-namespace tasks
 * enabled, and DOCA_ERROR_INVALID_VALUE if the namespace is not one of `subs_handle`. Submitting
 * returns DOCA_ERROR_IN_USE if the namespace is being removed already.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_subsystem_task_rm_ns_alloc_init(
    struct doca_sta_subs_handle* subs_handle, struct doca_sta_ns_handle* ns_handle,
    union doca_data user_data, struct doca_sta_producer_task_send** task);

SOFTDPU_END_C

#endif
