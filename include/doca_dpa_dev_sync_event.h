/* SPDX-License-Identifier: Apache-2.0 */
/* Sync events as DPA kernels see them. */
#ifndef DOCA_DPA_DEV_SYNC_EVENT_H_
#define DOCA_DPA_DEV_SYNC_EVENT_H_

#include <doca_dpa_dev.h>

SOFTDPU_BEGIN_C

/** From doca_sync_event_get_dpa_handle(). */
typedef uint64_t doca_dpa_dev_sync_event_t;
/** From doca_sync_event_remote_net_get_dpa_handle(). */
typedef uint64_t doca_dpa_dev_sync_event_remote_net_t;

DOCA_EXPERIMENTAL void doca_dpa_dev_sync_event_get(doca_dpa_dev_sync_event_t dpa_dev_se_handle,
                                                   uint64_t* value);

/** Atomic. Whoever sees the new value also sees what the kernel stored before. */
DOCA_EXPERIMENTAL void doca_dpa_dev_sync_event_update_add(
    doca_dpa_dev_sync_event_t dpa_dev_se_handle, uint64_t value);
DOCA_EXPERIMENTAL void doca_dpa_dev_sync_event_update_set(
    doca_dpa_dev_sync_event_t dpa_dev_se_handle, uint64_t value);

/** Blocks until the event's value, ANDed with `mask`, exceeds `value`. */
DOCA_EXPERIMENTAL void doca_dpa_dev_sync_event_wait_gt(doca_dpa_dev_sync_event_t dpa_dev_se_handle,
                                                       uint64_t value, uint64_t mask);

/**
 * These return at once, and raise a completion when the event's value exceeds `value` (at most
 * 254), or differs from it. Later operations on the same context wait their turn.
 */
DOCA_EXPERIMENTAL void doca_dpa_dev_sync_event_post_wait_gt(
    doca_dpa_dev_async_ops_t async_ops_handle, doca_dpa_dev_sync_event_t wait_se_handle,
    uint64_t value);
DOCA_EXPERIMENTAL void doca_dpa_dev_sync_event_post_wait_ne(
    doca_dpa_dev_async_ops_t async_ops_handle, doca_dpa_dev_sync_event_t wait_se_handle,
    uint64_t value);

SOFTDPU_END_C

#endif
