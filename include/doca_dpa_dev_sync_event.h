/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * Sync events as DPA kernels see them. Using an event that is not started is a fault.
 */
#ifndef DOCA_DPA_DEV_SYNC_EVENT_H_
#define DOCA_DPA_DEV_SYNC_EVENT_H_

#include <doca_dpa_dev.h>

SOFTDPU_BEGIN_C

/** From doca_sync_event_get_dpa_handle(). */
typedef uint64_t doca_dpa_dev_sync_event_t;
/** From doca_sync_event_remote_net_get_dpa_handle(). */
typedef uint64_t doca_dpa_dev_sync_event_remote_net_t;

/**
 * Stores the current value of a started sync event in `*value`. Later loads through external
 * pointers fetch fresh data.
 */
DOCA_EXPERIMENTAL void doca_dpa_dev_sync_event_get(doca_dpa_dev_sync_event_t dpa_dev_se_handle,
                                                   uint64_t* value);

/**
 * Adds `value` to a started sync event, atomically. Whoever sees the new value also sees the
 * kernel's earlier stores, but stores through an external pointer need
 * `__dpa_thread_window_writeback()` first.
 */
DOCA_EXPERIMENTAL void doca_dpa_dev_sync_event_update_add(
    doca_dpa_dev_sync_event_t dpa_dev_se_handle, uint64_t value);
/**
 * Sets a started sync event to `value`, atomically. Whoever sees the new value also sees the
 * kernel's earlier stores, but stores through an external pointer need
 * `__dpa_thread_window_writeback()` first.
 */
DOCA_EXPERIMENTAL void doca_dpa_dev_sync_event_update_set(
    doca_dpa_dev_sync_event_t dpa_dev_se_handle, uint64_t value);

/**
 * Blocks until the value of a started sync event, ANDed with `mask`, is greater than `value`. Later
 * loads through external pointers fetch fresh data.
 */
DOCA_EXPERIMENTAL void doca_dpa_dev_sync_event_wait_gt(doca_dpa_dev_sync_event_t dpa_dev_se_handle,
                                                       uint64_t value, uint64_t mask);

/**
 * Posts a wait on an async ops context, and returns at once. The wait completes when the sync event
 * is greater than `value`. Later operations on the async ops context wait behind it. If the event
 * is destroyed first, the wait and the operations behind it complete as DOCA_DPA_DEV_COMP_SEND_ERR.
 * Posting to a full queue is a fault.
 *
 * A card supports this only while `value` and the event are at most 254; softdpu warns above that.
 */
DOCA_EXPERIMENTAL void doca_dpa_dev_sync_event_post_wait_gt(
    doca_dpa_dev_async_ops_t async_ops_handle, doca_dpa_dev_sync_event_t wait_se_handle,
    uint64_t value);
/**
 * Posts a wait on an async ops context, and returns at once. The wait completes when the sync event
 * differs from `value`. Later operations on the async ops context wait behind it. If the event is
 * destroyed first, the wait and the operations behind it complete as DOCA_DPA_DEV_COMP_SEND_ERR.
 * Posting to a full queue is a fault.
 */
DOCA_EXPERIMENTAL void doca_dpa_dev_sync_event_post_wait_ne(
    doca_dpa_dev_async_ops_t async_ops_handle, doca_dpa_dev_sync_event_t wait_se_handle,
    uint64_t value);

SOFTDPU_END_C

#endif
