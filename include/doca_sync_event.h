/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * Sync events: 64-bit counters that CPUs, DPA kernels and remote peers update and wait on. A
 * publisher updates an event, and a subscriber waits on it.
 */
#ifndef DOCA_SYNC_EVENT_H_
#define DOCA_SYNC_EVENT_H_

#include <doca_compat.h>
#include <doca_error.h>
#include <doca_types.h>
#include <stddef.h>
#include <stdint.h>

SOFTDPU_BEGIN_C

struct doca_buf;
struct doca_ctx;
struct doca_dev;
struct doca_devinfo;
struct doca_dpa;
struct doca_dpa_sync_event;
struct doca_gpu;
struct doca_gpu_sync_event;
struct doca_sync_event;
struct doca_sync_event_remote_net;
struct doca_sync_event_task_get;
struct doca_sync_event_task_notify_add;
struct doca_sync_event_task_notify_set;
struct doca_sync_event_task_wait_eq;
struct doca_sync_event_task_wait_neq;

/** How DPA code names an event of its own process. */
typedef uint64_t doca_dpa_dev_sync_event_t;
/** How DPA code names an RDMA peer's event. */
typedef uint64_t doca_dpa_dev_sync_event_remote_net_t;
/** How GPU code would name an event of its own process. */
typedef uint64_t doca_gpu_dev_sync_event_t;
/** How GPU code would name an RDMA peer's event. */
typedef uint64_t doca_gpu_dev_sync_event_remote_net_t;

/**
 * Creates a stopped sync event whose value is 0. Add a publisher location and a subscriber location
 * before starting it.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sync_event_create(struct doca_sync_event** event);

/**
 * Destroys a sync event and withdraws its exports. Waits that are blocked on it in other threads
 * return DOCA_ERROR_SHUTDOWN. An event from doca_sync_event_start() need not be stopped first, but
 * one that runs as a context gives DOCA_ERROR_BAD_STATE until it is idle.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sync_event_destroy(struct doca_sync_event* event);

/**
 * Declares that the CPU will update the event, through `dev`. Returns DOCA_ERROR_BAD_STATE if the
 * event is started, and DOCA_ERROR_NOT_SUPPORTED if it is an import.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_sync_event_add_publisher_location_cpu(struct doca_sync_event* event, struct doca_dev* dev);

/**
 * Declares that the kernels of `dpa` will update the event. Returns DOCA_ERROR_BAD_STATE if the
 * event is started, and DOCA_ERROR_NOT_SUPPORTED if it is an import.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_sync_event_add_publisher_location_dpa(struct doca_sync_event* event, struct doca_dpa* dpa);

/**
 * Declares that the other side of the PCI link will update the event, which allows
 * doca_sync_event_export_to_remote_pci(). Returns DOCA_ERROR_BAD_STATE if the event is started, and
 * DOCA_ERROR_NOT_SUPPORTED if it is an import.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_sync_event_add_publisher_location_remote_pci(struct doca_sync_event* event);

/**
 * Declares that RDMA peers will update the event, which allows
 * doca_sync_event_export_to_remote_net(). Returns DOCA_ERROR_BAD_STATE if the event is started, and
 * DOCA_ERROR_NOT_SUPPORTED if it is an import.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_sync_event_add_publisher_location_remote_net(struct doca_sync_event* event);

/**
 * Declares that the CPU will wait on the event, through `dev`. Returns DOCA_ERROR_BAD_STATE if the
 * event is started, and DOCA_ERROR_NOT_SUPPORTED if it is an import.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_sync_event_add_subscriber_location_cpu(struct doca_sync_event* event, struct doca_dev* dev);

/**
 * Declares that the kernels of `dpa` will wait on the event. Returns DOCA_ERROR_BAD_STATE if the
 * event is started, and DOCA_ERROR_NOT_SUPPORTED if it is an import.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_sync_event_add_subscriber_location_dpa(struct doca_sync_event* event, struct doca_dpa* dpa);

/**
 * Declares that the other side of the PCI link will wait on the event, which allows
 * doca_sync_event_export_to_remote_pci(). Returns DOCA_ERROR_BAD_STATE if the event is started, and
 * DOCA_ERROR_NOT_SUPPORTED if it is an import.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_sync_event_add_subscriber_location_remote_pci(struct doca_sync_event* event);

/**
 * Keeps the event's value in the 8 bytes at `addr` while the event is started. The event starts
 * with whatever those bytes hold. The program owns them, and must keep them until the event stops.
 *
 * Returns DOCA_ERROR_NOT_SUPPORTED if `addr` is not mapped or not aligned to 8, or the event is an
 * import. Returns DOCA_ERROR_BAD_STATE if the event is started.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sync_event_set_addr(struct doca_sync_event* event,
                                                        uint64_t* addr);

/**
 * Keeps the event's value in the data section of `buf` while the event is started. The event starts
 * with whatever those bytes hold. It takes no reference to `buf`, and the program must keep the
 * memory until the event stops.
 *
 * Returns DOCA_ERROR_NOT_PERMITTED unless `buf` is a single local buffer with 8 aligned bytes of
 * data, in an mmap that permits local writes and RDMA reads, writes and atomics. Returns
 * DOCA_ERROR_NOT_SUPPORTED if the event is an import, and DOCA_ERROR_BAD_STATE if it is started or
 * `buf` has been released.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sync_event_set_doca_buf(struct doca_sync_event* event,
                                                            struct doca_buf* buf);

/**
 * Starts the event without a progress engine, for the blocking calls, exports and DPA kernels. To
 * use tasks, start it with doca_ctx_start() instead. Returns DOCA_ERROR_BAD_STATE if the event is
 * already started, or is not an import and lacks a publisher or subscriber location.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sync_event_start(struct doca_sync_event* event);

/**
 * Stops an event that doca_sync_event_start() started, and withdraws its exports. Stopping a
 * stopped event succeeds. Returns DOCA_ERROR_BAD_STATE if the event runs as a context, which needs
 * doca_ctx_stop().
 */
DOCA_EXPERIMENTAL doca_error_t doca_sync_event_stop(struct doca_sync_event* event);

/**
 * Returns the event as a context, to connect to a progress engine and start for use with tasks. The
 * result is the event itself, and is not freed separately.
 */
DOCA_EXPERIMENTAL struct doca_ctx* doca_sync_event_as_ctx(struct doca_sync_event* event);

/**
 * Reads the event's value, from any thread. An import whose exporter has gone gives the last value.
 * Returns DOCA_ERROR_BAD_STATE unless the event is started.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sync_event_get(struct doca_sync_event* event, uint64_t* value);

/**
 * Atomically adds `value` to the event, from any thread, and wakes the waiters that the sum
 * satisfies. `fetched` receives the previous value, and must not be NULL. Returns
 * DOCA_ERROR_BAD_STATE unless the event is started, and DOCA_ERROR_CONNECTION_ABORTED for an import
 * whose exporter has stopped the event or ended.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sync_event_update_add(struct doca_sync_event* event,
                                                          uint64_t value, uint64_t* fetched);

/**
 * Atomically sets the event to `value`, from any thread, and wakes the waiters that the value
 * satisfies. Returns DOCA_ERROR_BAD_STATE unless the event is started, and
 * DOCA_ERROR_CONNECTION_ABORTED for an import whose exporter has stopped the event or ended.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sync_event_update_set(struct doca_sync_event* event,
                                                          uint64_t value);

/**
 * Blocks until the event's value, ANDed with `mask`, is greater than `value`. Any thread may wait.
 * It spins briefly and then sleeps.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the event is started, DOCA_ERROR_SHUTDOWN if the event is
 * destroyed during the wait, and DOCA_ERROR_CONNECTION_ABORTED if an import's exporter stops the
 * event or ends before the condition holds.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sync_event_wait_gt(struct doca_sync_event* event,
                                                       uint64_t value, uint64_t mask);

/**
 * Blocks until the event's value, ANDed with `mask`, is greater than `value`. Any thread may wait.
 * It spins briefly and then sleeps, exactly as doca_sync_event_wait_gt() does.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the event is started, DOCA_ERROR_SHUTDOWN if the event is
 * destroyed during the wait, and DOCA_ERROR_CONNECTION_ABORTED if an import's exporter stops the
 * event or ends before the condition holds.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sync_event_wait_gt_yield(struct doca_sync_event* event,
                                                             uint64_t value, uint64_t mask);

/**
 * Blocks until the event's value, ANDed with `mask`, equals `value`. Any thread may wait. It spins
 * briefly and then sleeps.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the event is started, DOCA_ERROR_SHUTDOWN if the event is
 * destroyed during the wait, and DOCA_ERROR_CONNECTION_ABORTED if an import's exporter stops the
 * event or ends before the condition holds.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sync_event_wait_eq(struct doca_sync_event* event,
                                                       uint64_t value, uint64_t mask);

/**
 * Blocks until the event's value, ANDed with `mask`, equals `value`. Any thread may wait. It spins
 * briefly and then sleeps, exactly as doca_sync_event_wait_eq() does.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the event is started, DOCA_ERROR_SHUTDOWN if the event is
 * destroyed during the wait, and DOCA_ERROR_CONNECTION_ABORTED if an import's exporter stops the
 * event or ends before the condition holds.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sync_event_wait_eq_yield(struct doca_sync_event* event,
                                                             uint64_t value, uint64_t mask);

/**
 * Blocks until the event's value, ANDed with `mask`, differs from `value`. Any thread may wait. It
 * spins briefly and then sleeps.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the event is started, DOCA_ERROR_SHUTDOWN if the event is
 * destroyed during the wait, and DOCA_ERROR_CONNECTION_ABORTED if an import's exporter stops the
 * event or ends before the condition holds.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sync_event_wait_neq(struct doca_sync_event* event,
                                                        uint64_t value, uint64_t mask);

/**
 * Blocks until the event's value, ANDed with `mask`, differs from `value`. Any thread may wait. It
 * spins briefly and then sleeps, exactly as doca_sync_event_wait_neq() does.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the event is started, DOCA_ERROR_SHUTDOWN if the event is
 * destroyed during the wait, and DOCA_ERROR_CONNECTION_ABORTED if an import's exporter stops the
 * event or ends before the condition holds.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sync_event_wait_neq_yield(struct doca_sync_event* event,
                                                              uint64_t value, uint64_t mask);

/**
 * Exports a started event to the other side of the PCI link, where an importer may update it and
 * wait on it. Send the descriptor in `data` to the importer, for
 * doca_sync_event_create_from_export(). The event owns the descriptor until the event stops.
 *
 * Returns DOCA_ERROR_NOT_SUPPORTED if the event is an import or has no remote PCI location, and
 * DOCA_ERROR_BAD_STATE unless it is started.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sync_event_export_to_remote_pci(struct doca_sync_event* event,
                                                                    struct doca_dev* dev,
                                                                    const uint8_t** data,
                                                                    size_t* sz);

/**
 * Creates a stopped event that stands for one from doca_sync_event_export_to_remote_pci(). The
 * import needs no locations. Start it before use, and free it with doca_sync_event_destroy().
 *
 * Returns DOCA_ERROR_INVALID_VALUE if the descriptor is truncated, changed or of another kind;
 * DOCA_ERROR_UNSUPPORTED_VERSION if its format is that of another softdpu release;
 * DOCA_ERROR_CONNECTION_ABORTED if the exporter has stopped the event, has ended or is on another
 * fabric; and DOCA_ERROR_NOT_FOUND if it is on another node.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sync_event_create_from_export(struct doca_dev* dev,
                                                                  const uint8_t* data, size_t sz,
                                                                  struct doca_sync_event** event);

/**
 * Exports a started event to RDMA peers, who reach it through their connections. Send them the
 * descriptor in `data`, for doca_sync_event_remote_net_create_from_export(). The event owns the
 * descriptor until the event stops.
 *
 * Returns DOCA_ERROR_NOT_SUPPORTED if the event is an import, or lacks a remote network location or
 * a CPU or DPA location; DOCA_ERROR_BAD_STATE unless it is started; and DOCA_ERROR_DRIVER if the
 * device cannot register it.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sync_event_export_to_remote_net(struct doca_sync_event* event,
                                                                    const uint8_t** data,
                                                                    size_t* sz);

/**
 * Creates a handle to a peer's event, for RDMA tasks and DPA kernels, from the descriptor of
 * doca_sync_event_export_to_remote_net(). The peer is not contacted. Free the handle with
 * doca_sync_event_remote_net_destroy().
 *
 * Returns DOCA_ERROR_INVALID_VALUE if the descriptor is truncated, changed or of another kind, and
 * DOCA_ERROR_UNSUPPORTED_VERSION if its format is that of another softdpu release.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_sync_event_remote_net_create_from_export(struct doca_dev* dev, const uint8_t* data, size_t sz,
                                              struct doca_sync_event_remote_net** event);

/**
 * Destroys a handle to a peer's event, and with it the DPA handle. The peer's event is unaffected.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_sync_event_remote_net_destroy(struct doca_sync_event_remote_net* event);

/**
 * Gets the handle by which DPA kernels name the event, which is valid until the event is destroyed.
 * Returns DOCA_ERROR_BAD_STATE unless the event is started.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_sync_event_get_dpa_handle(struct doca_sync_event* event, struct doca_dpa* dpa,
                               doca_dpa_dev_sync_event_t* dpa_dev_se_handle);

/**
 * Gets the handle by which DPA kernels name a peer's event, which is valid until
 * doca_sync_event_remote_net_destroy().
 */
DOCA_EXPERIMENTAL doca_error_t doca_sync_event_remote_net_get_dpa_handle(
    struct doca_sync_event_remote_net* event, struct doca_dpa* dpa,
    doca_dpa_dev_sync_event_remote_net_t* dpa_remote_event);

/**
 * Runs inside doca_pe_progress() when a get task ends. The program owns the task again, and may
 * free, keep or resubmit it.
 */
typedef void (*doca_sync_event_task_get_completion_cb_t)(struct doca_sync_event_task_get* task,
                                                         union doca_data task_user_data,
                                                         union doca_data ctx_user_data);

/**
 * Sets the success and error callbacks of get tasks, and lets the program allocate `num_tasks` such
 * tasks at once. Both callbacks are required. Returns DOCA_ERROR_NOT_PERMITTED unless the context
 * is idle.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sync_event_task_get_set_conf(
    struct doca_sync_event* event, doca_sync_event_task_get_completion_cb_t completion_cb,
    doca_sync_event_task_get_completion_cb_t error_cb, uint32_t num_tasks);

/**
 * Allocates a task that stores the event's value at `ret_val_ptr`, which must stay valid until the
 * task's callback. Submitting the task returns DOCA_ERROR_INVALID_VALUE if the pointer is NULL.
 * Free the task with doca_task_free().
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is running and configured for get tasks, and
 * DOCA_ERROR_NO_MEMORY if all of them are allocated.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sync_event_task_get_alloc_init(
    struct doca_sync_event* event, uint64_t* ret_val_ptr, union doca_data user_data,
    struct doca_sync_event_task_get** task);

/** Returns the get task as a doca_task, to submit and free. */
DOCA_EXPERIMENTAL struct doca_task* doca_sync_event_task_get_as_doca_task(
    struct doca_sync_event_task_get* task);

/**
 * Sets the get task's pointer to the variable that receives the event's value. While the task is
 * submitted, the call is reported and changes nothing.
 */
DOCA_EXPERIMENTAL void doca_sync_event_task_get_set_ret_val_ptr(
    struct doca_sync_event_task_get* task, uint64_t* ret_val_ptr);

/** Returns the get task's pointer to the variable that receives the event's value. */
DOCA_EXPERIMENTAL uint64_t* doca_sync_event_task_get_get_ret_val_ptr(
    const struct doca_sync_event_task_get* task);

/**
 * Runs inside doca_pe_progress() when a notify-set task ends. The program owns the task again, and
 * may free, keep or resubmit it.
 */
typedef void (*doca_sync_event_task_notify_set_completion_cb_t)(
    struct doca_sync_event_task_notify_set* task, union doca_data task_user_data,
    union doca_data ctx_user_data);

/**
 * Sets the success and error callbacks of notify-set tasks, and lets the program allocate
 * `num_tasks` such tasks at once. Both callbacks are required. Returns DOCA_ERROR_NOT_PERMITTED
 * unless the context is idle.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sync_event_task_notify_set_set_conf(
    struct doca_sync_event* event, doca_sync_event_task_notify_set_completion_cb_t completion_cb,
    doca_sync_event_task_notify_set_completion_cb_t error_cb, uint32_t num_tasks);

/**
 * Allocates a task that sets the event's value to `set_val`. On an import whose exporter has gone,
 * the task ends with DOCA_ERROR_CONNECTION_ABORTED. Free the task with doca_task_free().
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is running and configured for notify-set tasks,
 * and DOCA_ERROR_NO_MEMORY if all of them are allocated.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sync_event_task_notify_set_alloc_init(
    struct doca_sync_event* event, uint64_t set_val, union doca_data user_data,
    struct doca_sync_event_task_notify_set** task);

/** Returns the notify-set task as a doca_task, to submit and free. */
DOCA_EXPERIMENTAL struct doca_task* doca_sync_event_task_notify_set_as_doca_task(
    struct doca_sync_event_task_notify_set* task);

/**
 * Sets the notify-set task's new value for the event. While the task is submitted, the call is
 * reported and changes nothing.
 */
DOCA_EXPERIMENTAL void doca_sync_event_task_notify_set_set_set_val(
    struct doca_sync_event_task_notify_set* task, uint64_t set_val);

/** Returns the notify-set task's new value for the event. */
DOCA_EXPERIMENTAL uint64_t
doca_sync_event_task_notify_set_get_set_val(const struct doca_sync_event_task_notify_set* task);

/**
 * Runs inside doca_pe_progress() when a notify-add task ends. The program owns the task again, and
 * may free, keep or resubmit it.
 */
typedef void (*doca_sync_event_task_notify_add_completion_cb_t)(
    struct doca_sync_event_task_notify_add* task, union doca_data task_user_data,
    union doca_data ctx_user_data);

/**
 * Sets the success and error callbacks of notify-add tasks, and lets the program allocate
 * `num_tasks` such tasks at once. Both callbacks are required. Returns DOCA_ERROR_NOT_PERMITTED
 * unless the context is idle.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sync_event_task_notify_add_set_conf(
    struct doca_sync_event* event, doca_sync_event_task_notify_add_completion_cb_t completion_cb,
    doca_sync_event_task_notify_add_completion_cb_t error_cb, uint32_t num_tasks);

/**
 * Allocates a task that atomically adds `inc_val` to the event, and stores the previous value at
 * `fetched_val_ptr`. That pointer may be NULL, and otherwise must stay valid until the task's
 * callback. On an import whose exporter has gone, the task ends with DOCA_ERROR_CONNECTION_ABORTED.
 * Free the task with doca_task_free().
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is running and configured for notify-add tasks,
 * and DOCA_ERROR_NO_MEMORY if all of them are allocated.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sync_event_task_notify_add_alloc_init(
    struct doca_sync_event* event, uint64_t inc_val, uint64_t* fetched_val_ptr,
    union doca_data user_data, struct doca_sync_event_task_notify_add** task);

/** Returns the notify-add task as a doca_task, to submit and free. */
DOCA_EXPERIMENTAL struct doca_task* doca_sync_event_task_notify_add_as_doca_task(
    struct doca_sync_event_task_notify_add* task);

/**
 * Sets the notify-add task's increment. While the task is submitted, the call is reported and
 * changes nothing.
 */
DOCA_EXPERIMENTAL void doca_sync_event_task_notify_add_set_inc_val(
    struct doca_sync_event_task_notify_add* task, uint64_t inc_val);

/** Returns the notify-add task's increment. */
DOCA_EXPERIMENTAL uint64_t
doca_sync_event_task_notify_add_get_inc_val(const struct doca_sync_event_task_notify_add* task);

/**
 * Sets the notify-add task's pointer to the variable that receives the previous value, which may be
 * NULL. While the task is submitted, the call is reported and changes nothing.
 */
DOCA_EXPERIMENTAL void doca_sync_event_task_notify_add_set_fetched_val_ptr(
    struct doca_sync_event_task_notify_add* task, uint64_t* fetched_val_ptr);

/** Returns the notify-add task's pointer to the variable that receives the previous value. */
DOCA_EXPERIMENTAL uint64_t* doca_sync_event_task_notify_add_get_fetched_val_ptr(
    const struct doca_sync_event_task_notify_add* task);

/**
 * Runs inside doca_pe_progress() when a wait-equal task ends. The program owns the task again, and
 * may free, keep or resubmit it.
 */
typedef void (*doca_sync_event_task_wait_eq_completion_cb_t)(
    struct doca_sync_event_task_wait_eq* task, union doca_data task_user_data,
    union doca_data ctx_user_data);

/**
 * Sets the success and error callbacks of wait-equal tasks, and lets the program allocate
 * `num_tasks` such tasks at once. Both callbacks are required. Returns DOCA_ERROR_NOT_PERMITTED
 * unless the context is idle.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sync_event_task_wait_eq_set_conf(
    struct doca_sync_event* event, doca_sync_event_task_wait_eq_completion_cb_t completion_cb,
    doca_sync_event_task_wait_eq_completion_cb_t error_cb, uint32_t num_tasks);

/**
 * Allocates a task that completes once the event's value, ANDed with `mask`, equals `wait_val`. The
 * mask must be 0, or 1, 2, 4 or 8 adjacent bytes of 0xFF; otherwise submitting the task returns
 * DOCA_ERROR_INVALID_VALUE. A task that is still waiting ends with DOCA_ERROR_IO_FAILED when the
 * context stops, and with DOCA_ERROR_CONNECTION_ABORTED when an import's exporter goes. Free the
 * task with doca_task_free().
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is running and configured for wait-equal tasks,
 * and DOCA_ERROR_NO_MEMORY if all of them are allocated.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sync_event_task_wait_eq_alloc_init(
    struct doca_sync_event* event, uint64_t wait_val, uint64_t mask, union doca_data user_data,
    struct doca_sync_event_task_wait_eq** task);

/** Returns the wait-equal task as a doca_task, to submit and free. */
DOCA_EXPERIMENTAL struct doca_task* doca_sync_event_task_wait_eq_as_doca_task(
    struct doca_sync_event_task_wait_eq* task);

/**
 * Sets the wait-equal task's value to compare the masked event with. While the task is submitted,
 * the call is reported and changes nothing.
 */
DOCA_EXPERIMENTAL void doca_sync_event_task_wait_eq_set_wait_val(
    struct doca_sync_event_task_wait_eq* task, uint64_t wait_val);

/** Returns the wait-equal task's value to compare the masked event with. */
DOCA_EXPERIMENTAL uint64_t
doca_sync_event_task_wait_eq_get_wait_val(const struct doca_sync_event_task_wait_eq* task);

/**
 * Sets the wait-equal task's mask, which must be 0, or 1, 2, 4 or 8 adjacent bytes of 0xFF. While
 * the task is submitted, the call is reported and changes nothing.
 */
DOCA_EXPERIMENTAL void doca_sync_event_task_wait_eq_set_mask(
    struct doca_sync_event_task_wait_eq* task, uint64_t mask);

/** Returns the wait-equal task's mask. */
DOCA_EXPERIMENTAL uint64_t
doca_sync_event_task_wait_eq_get_mask(const struct doca_sync_event_task_wait_eq* task);

/**
 * Runs inside doca_pe_progress() when a wait-not-equal task ends. The program owns the task again,
 * and may free, keep or resubmit it.
 */
typedef void (*doca_sync_event_task_wait_neq_completion_cb_t)(
    struct doca_sync_event_task_wait_neq* task, union doca_data task_user_data,
    union doca_data ctx_user_data);

/**
 * Sets the success and error callbacks of wait-not-equal tasks, and lets the program allocate
 * `num_tasks` such tasks at once. Both callbacks are required. Returns DOCA_ERROR_NOT_PERMITTED
 * unless the context is idle.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sync_event_task_wait_neq_set_conf(
    struct doca_sync_event* event, doca_sync_event_task_wait_neq_completion_cb_t completion_cb,
    doca_sync_event_task_wait_neq_completion_cb_t error_cb, uint32_t num_tasks);

/**
 * Allocates a task that completes once the event's value, ANDed with `mask`, differs from
 * `wait_val`. The mask must be 0, or 1, 2, 4 or 8 adjacent bytes of 0xFF; otherwise submitting the
 * task returns DOCA_ERROR_INVALID_VALUE. A task that is still waiting ends with
 * DOCA_ERROR_IO_FAILED when the context stops, and with DOCA_ERROR_CONNECTION_ABORTED when an
 * import's exporter goes. Free the task with doca_task_free().
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is running and configured for wait-not-equal
 * tasks, and DOCA_ERROR_NO_MEMORY if all of them are allocated.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sync_event_task_wait_neq_alloc_init(
    struct doca_sync_event* event, uint64_t wait_val, uint64_t mask, union doca_data user_data,
    struct doca_sync_event_task_wait_neq** task);

/** Returns the wait-not-equal task as a doca_task, to submit and free. */
DOCA_EXPERIMENTAL struct doca_task* doca_sync_event_task_wait_neq_as_doca_task(
    struct doca_sync_event_task_wait_neq* task);

/**
 * Sets the wait-not-equal task's value to compare the masked event with. While the task is
 * submitted, the call is reported and changes nothing.
 */
DOCA_EXPERIMENTAL void doca_sync_event_task_wait_neq_set_wait_val(
    struct doca_sync_event_task_wait_neq* task, uint64_t wait_val);

/** Returns the wait-not-equal task's value to compare the masked event with. */
DOCA_EXPERIMENTAL uint64_t
doca_sync_event_task_wait_neq_get_wait_val(const struct doca_sync_event_task_wait_neq* task);

/**
 * Sets the wait-not-equal task's mask, which must be 0, or 1, 2, 4 or 8 adjacent bytes of 0xFF.
 * While the task is submitted, the call is reported and changes nothing.
 */
DOCA_EXPERIMENTAL void doca_sync_event_task_wait_neq_set_mask(
    struct doca_sync_event_task_wait_neq* task, uint64_t mask);

/** Returns the wait-not-equal task's mask. */
DOCA_EXPERIMENTAL uint64_t
doca_sync_event_task_wait_neq_get_mask(const struct doca_sync_event_task_wait_neq* task);

/** Returns DOCA_SUCCESS, since every device can import a sync event over PCI. */
DOCA_EXPERIMENTAL doca_error_t
doca_sync_event_cap_is_create_from_export_supported(const struct doca_devinfo* devinfo);

/** Returns DOCA_SUCCESS, since every device can import an RDMA peer's sync event. */
DOCA_EXPERIMENTAL doca_error_t
doca_sync_event_cap_remote_net_is_create_from_export_supported(const struct doca_devinfo* devinfo);

/** Returns DOCA_SUCCESS, since every device can run get tasks. */
DOCA_EXPERIMENTAL doca_error_t
doca_sync_event_cap_task_get_is_supported(const struct doca_devinfo* devinfo);

/** Returns DOCA_SUCCESS, since every device can run notify-set tasks. */
DOCA_EXPERIMENTAL doca_error_t
doca_sync_event_cap_task_notify_set_is_supported(const struct doca_devinfo* devinfo);

/** Returns DOCA_SUCCESS, since every device can run notify-add tasks. */
DOCA_EXPERIMENTAL doca_error_t
doca_sync_event_cap_task_notify_add_is_supported(const struct doca_devinfo* devinfo);

/** Returns DOCA_SUCCESS, since every device can run wait-equal tasks. */
DOCA_EXPERIMENTAL doca_error_t
doca_sync_event_cap_task_wait_eq_is_supported(const struct doca_devinfo* devinfo);

/** Returns DOCA_SUCCESS, since every device can run wait-not-equal tasks. */
DOCA_EXPERIMENTAL doca_error_t
doca_sync_event_cap_task_wait_neq_is_supported(const struct doca_devinfo* devinfo);

/** Returns DOCA_SUCCESS, since every device can export a sync event over PCI. */
DOCA_EXPERIMENTAL doca_error_t
doca_sync_event_cap_is_export_to_remote_pci_supported(const struct doca_devinfo* devinfo);

/** Reports whether DPA kernels can use a sync event. It returns DOCA_SUCCESS for every device. */
DOCA_EXPERIMENTAL doca_error_t
doca_sync_event_cap_is_export_to_dpa_supported(const struct doca_devinfo* devinfo);

/** Returns DOCA_SUCCESS, since every device can export a sync event to RDMA peers. */
DOCA_EXPERIMENTAL doca_error_t
doca_sync_event_cap_is_export_to_remote_net_supported(const struct doca_devinfo* devinfo);

/**
 * Reports whether DPA kernels can use an RDMA peer's sync event. It returns DOCA_SUCCESS for every
 * device.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_sync_event_cap_remote_net_is_export_to_dpa_supported(const struct doca_devinfo* devinfo);

/** Returns DOCA_ERROR_NOT_SUPPORTED, since softdpu has no GPU. */
DOCA_EXPERIMENTAL doca_error_t
doca_sync_event_add_publisher_location_gpu(struct doca_sync_event* event, struct doca_gpu* gpu);

/** Returns DOCA_ERROR_NOT_SUPPORTED, since softdpu has no GPU. */
DOCA_EXPERIMENTAL doca_error_t
doca_sync_event_add_subscriber_location_gpu(struct doca_sync_event* event, struct doca_gpu* gpu);

/** Returns DOCA_ERROR_NOT_SUPPORTED, since softdpu has no GPU. */
DOCA_EXPERIMENTAL doca_error_t doca_sync_event_get_gpu_handle(
    struct doca_sync_event* event, struct doca_gpu* gpu, doca_gpu_dev_sync_event_t** gpu_dev_se);

/** Returns DOCA_ERROR_NOT_SUPPORTED, since softdpu has no GPU. */
DOCA_EXPERIMENTAL doca_error_t
doca_sync_event_cap_is_export_to_gpu_supported(const struct doca_devinfo* devinfo);

/** Returns DOCA_ERROR_NOT_SUPPORTED, since softdpu has no GPU. */
DOCA_EXPERIMENTAL doca_error_t doca_sync_event_remote_net_get_gpu_handle(
    struct doca_sync_event_remote_net* event, struct doca_gpu* gpu,
    doca_gpu_dev_sync_event_remote_net_t* gpu_remote_event);

/** Returns DOCA_ERROR_NOT_SUPPORTED, since softdpu has no GPU. */
DOCA_EXPERIMENTAL doca_error_t
doca_sync_event_cap_remote_net_is_export_to_gpu_supported(const struct doca_devinfo* devinfo);

SOFTDPU_END_C

#endif
