/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * The host's side of the DPA: it loads device code, gives it memory and threads, and runs it.
 *
 * A context faults when one of its kernels crashes or misuses a device function. It then runs
 * nothing more until it is stopped, and doca_dpa_peek_at_last_error() reports the fault.
 */
#ifndef DOCA_DPA_H_
#define DOCA_DPA_H_

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <doca_compat.h>
#include <doca_error.h>
#include <softdpu/dpa_types.h>

SOFTDPU_BEGIN_C

struct doca_buf;
struct doca_dev;
struct doca_devinfo;
struct doca_sync_event;

struct doca_dpa;
struct doca_dpa_app;
struct doca_dpa_async_ops;
struct doca_dpa_completion;
struct doca_dpa_eu_affinity;
struct doca_dpa_hash_table;
struct doca_dpa_notification_completion;
struct doca_dpa_tg;
struct doca_dpa_thread;

/** How many bits of user data a completion carries. */
#define DOCA_DPA_COMPLETION_LOG_MAX_USER_DATA (24)

/** The host names the device function `f` by declaring `doca_dpa_func_t f;`. Never call it. */
typedef void(doca_dpa_func_t)(void);

/* Contexts: create, set the app, start. */

/**
 * Returns DOCA_SUCCESS if the device can hold a base or an extended DPA context, and
 * DOCA_ERROR_NOT_SUPPORTED if the card has no DPA.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_cap_is_supported(const struct doca_devinfo* devinfo);
/**
 * Creates a base DPA context on `dev`. Give it an app with doca_dpa_set_app(), start it, and free
 * it with doca_dpa_destroy(). Returns DOCA_ERROR_NOT_SUPPORTED if `dev` is not a physical function
 * or the card has no DPA.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_create(struct doca_dev* dev, struct doca_dpa** dpa);
/**
 * Destroys the context, whether it is started or not. The call stops the context's threads and
 * waits for its RPCs and launches. A base context also frees its heap. Destroy the objects that
 * were created on the context first.
 *
 * Returns DOCA_ERROR_IN_USE while an extended context or another DOCA object, such as an RDMA
 * context, uses this context.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_destroy(struct doca_dpa* dpa);
/**
 * Starts the context. A base context loads a fresh copy of its app, with its own globals and an
 * empty heap. Starting a started context does nothing.
 *
 * Returns DOCA_ERROR_BAD_STATE if no app is set, or if an extended context's base is not started or
 * has faulted. Returns DOCA_ERROR_DRIVER if the device code cannot be loaded.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_start(struct doca_dpa* dpa);
/**
 * Waits for the context's RPCs and launches, and stops the context. Launches that still wait for an
 * event are dropped. A base context also unloads its app and frees its heap. Stopping a stopped
 * context does nothing.
 *
 * Returns DOCA_ERROR_IN_USE while the context has a thread or a completion context, or while an
 * extended context or another DOCA object uses it.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_stop(struct doca_dpa* dpa);
/**
 * Chooses the app that doca_dpa_start() loads. `app` is the variable that dpacc's `--app-name`
 * option defines.
 *
 * Returns DOCA_ERROR_INVALID_VALUE if `app` does not come from a compatible dpacc,
 * DOCA_ERROR_BAD_STATE if the context is started, and DOCA_ERROR_NOT_PERMITTED for a stopped
 * extended context.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_set_app(struct doca_dpa* dpa, struct doca_dpa_app* app);
/** Gets the context's app, or NULL if none is set. An extended context has the app of its base. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_get_app(struct doca_dpa* dpa, struct doca_dpa_app** app);
/**
 * Copies the app's name to `app_name`, with a terminator. `*app_name_len` gives the size of the
 * buffer, and receives the length of the name without the terminator. Returns
 * DOCA_ERROR_INVALID_VALUE if the buffer is too small or `app` does not come from dpacc.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_app_get_name(struct doca_dpa_app* app, char* app_name,
                                                     uint32_t* app_name_len);
/**
 * Creates a started context on `other_dev` that shares the code, globals and heap of the base
 * context `dpa`. Destroy the extended context before stopping or destroying its base. Returns
 * DOCA_ERROR_BAD_STATE if `dpa` is not started, has faulted or is itself an extended context.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_device_extend(struct doca_dpa* dpa,
                                                      struct doca_dev* other_dev,
                                                      struct doca_dpa** extended_dpa);
/**
 * Gets the handle that a kernel passes to doca_dpa_dev_device_set() to choose this context. Returns
 * DOCA_ERROR_BAD_STATE if the context is not started.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_get_dpa_handle(struct doca_dpa* dpa,
                                                       doca_dpa_dev_t* handle);
/**
 * Gets the number of the context's UAR (doorbell page), which is unique in the process. Returns
 * DOCA_ERROR_BAD_STATE if the context is not started.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_get_uar_id(const struct doca_dpa* dpa, uint32_t* uar_id);
/**
 * Returns DOCA_ERROR_BAD_STATE if a kernel has faulted the context, and DOCA_SUCCESS otherwise. The
 * call does not clear the fault. A faulted context runs no more kernels, but it and its objects can
 * still be stopped and destroyed.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_peek_at_last_error(const struct doca_dpa* dpa);

/* The kernels' log and trace. */

/**
 * Sets the most verbose level of kernel message that is printed. The default is
 * DOCA_DPA_DEV_LOG_LEVEL_INFO. Returns DOCA_ERROR_INVALID_VALUE for a level out of range,
 * DOCA_ERROR_NOT_PERMITTED for an extended context, and DOCA_ERROR_BAD_STATE if the context is
 * started.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_set_log_level(struct doca_dpa* dpa,
                                                      doca_dpa_dev_log_level_t log_level);
/** Gets the log level for kernel messages. An extended context has the level of its base. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_get_log_level(struct doca_dpa* dpa,
                                                      doca_dpa_dev_log_level_t* log_level);
/**
 * Sends the kernels' log messages to the file `file_path` instead of stdout. The file is created or
 * emptied by this call. Returns DOCA_ERROR_BAD_STATE if the context is started,
 * DOCA_ERROR_NOT_PERMITTED for a stopped extended context, and DOCA_ERROR_OPERATING_SYSTEM if the
 * file cannot be opened.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_log_file_set_path(struct doca_dpa* dpa,
                                                          const char* file_path);
/**
 * Sends the kernels' traces to the file `file_path` instead of stdout. It may be the log file. The
 * file is created or emptied by this call. Returns DOCA_ERROR_BAD_STATE if the context is started,
 * DOCA_ERROR_NOT_PERMITTED for a stopped extended context, and DOCA_ERROR_OPERATING_SYSTEM if the
 * file cannot be opened.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_trace_file_set_path(struct doca_dpa* dpa,
                                                            const char* file_path);
/**
 * Copies the path of the log file to `file_path`, with a terminator. `*file_path_len` gives the
 * size of the buffer, and receives the length of the path without the terminator. Returns
 * DOCA_ERROR_INVALID_VALUE if the buffer is too small.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_log_file_get_path(struct doca_dpa* dpa, char* file_path,
                                                          uint32_t* file_path_len);
/**
 * Copies the path of the trace file to `file_path`, with a terminator. `*file_path_len` gives the
 * size of the buffer, and receives the length of the path without the terminator. Returns
 * DOCA_ERROR_INVALID_VALUE if the buffer is too small.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_trace_file_get_path(struct doca_dpa* dpa, char* file_path,
                                                            uint32_t* file_path_len);

/* Limits. */

/** Gets the largest number of threads that one kernel launch may have. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_get_max_threads_per_kernel(const struct doca_dpa* dpa,
                                                                   unsigned int* value);
/**
 * Gets the time in seconds for which a kernel may run without returning or rescheduling. A card may
 * kill a kernel that runs for longer; softdpu prints a warning and lets it run on.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_get_kernel_max_run_time(const struct doca_dpa* dpa,
                                                                unsigned long long* value);
/** Gets the number of DPA cores. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_get_core_num(struct doca_dpa* dpa, unsigned int* num_cores);
/** Gets the number of execution units (EUs) in each DPA core. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_get_num_eus_per_core(struct doca_dpa* dpa,
                                                             unsigned int* eus_per_core);
/** Gets the number of execution units (EUs) that threads can use. Their ids count from 0. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_get_total_num_eus_available(struct doca_dpa* dpa,
                                                                    unsigned int* total_num_eus);

/* RPCs and kernel launches. */

/**
 * Runs the `__dpa_rpc__` function `func` on the calling thread, and stores its result in `*retval`.
 * The variable arguments go to `func`, and must have the types of its parameters.
 *
 * Returns DOCA_ERROR_BAD_STATE if the context is not started or has faulted,
 * DOCA_ERROR_INVALID_VALUE if `func` is not an RPC of the context's app, and DOCA_ERROR_DRIVER if a
 * fault or teardown ends `func` before it returns. Under `softdpu run --card bf3`, returns
 * DOCA_ERROR_TIME_OUT if threads hold every execution unit for the stall delay.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_rpc(struct doca_dpa* dpa, doca_dpa_func_t* func,
                                            uint64_t* retval, ...);
/**
 * Launches the `__dpa_global__` function `func` on `num_threads` threads, and returns without
 * waiting. The threads start when the value of `wait_event` is at least `wait_threshold`. When the
 * last thread has returned, `comp_event` is set to `comp_count`. Either event may be NULL. The
 * variable arguments are copied for `func`, and must have the types of its parameters. A launch
 * that faults does not update `comp_event`.
 *
 * Returns DOCA_ERROR_BAD_STATE if the context or an event is not started, or the context has
 * faulted. Returns DOCA_ERROR_INVALID_VALUE if `func` is not a `__dpa_global__` function of the
 * app, if `num_threads` is 0 or above doca_dpa_get_max_threads_per_kernel(), or if there is a
 * `wait_event` and `wait_threshold` is above 254.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_kernel_launch_update_set(
    struct doca_dpa* dpa, struct doca_sync_event* wait_event, uint64_t wait_threshold,
    struct doca_sync_event* comp_event, uint64_t comp_count, unsigned int num_threads,
    doca_dpa_func_t* func, ...);
/**
 * Launches the `__dpa_global__` function `func` on `num_threads` threads, and returns without
 * waiting. The threads start when the value of `wait_event` is at least `wait_threshold`. When the
 * last thread has returned, `comp_count` is added to `comp_event`. Either event may be NULL. The
 * variable arguments are copied for `func`, and must have the types of its parameters. A launch
 * that faults does not update `comp_event`.
 *
 * Returns DOCA_ERROR_BAD_STATE if the context or an event is not started, or the context has
 * faulted. Returns DOCA_ERROR_INVALID_VALUE if `func` is not a `__dpa_global__` function of the
 * app, if `num_threads` is 0 or above doca_dpa_get_max_threads_per_kernel(), or if there is a
 * `wait_event` and `wait_threshold` is above 254.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_kernel_launch_update_add(
    struct doca_dpa* dpa, struct doca_sync_event* wait_event, uint64_t wait_threshold,
    struct doca_sync_event* comp_event, uint64_t comp_count, unsigned int num_threads,
    doca_dpa_func_t* func, ...);

/* The DPA heap. */

/**
 * Allocates `size` bytes on the DPA heap, aligned to 64 bytes and not zeroed. The memory lasts
 * until doca_dpa_mem_free(), or until the base context stops. A failure stores 0 in `*dev_ptr`.
 *
 * Returns DOCA_ERROR_INVALID_VALUE if `size` is 0, DOCA_ERROR_NO_MEMORY if the heap is full, and
 * DOCA_ERROR_BAD_STATE if the context is not started or has faulted.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_mem_alloc(struct doca_dpa* dpa, size_t size,
                                                  doca_dpa_dev_uintptr_t* dev_ptr);
/**
 * Frees memory from doca_dpa_mem_alloc(), even after a fault. Freeing 0 does nothing. Returns
 * DOCA_ERROR_INVALID_VALUE if no live allocation starts at `dev_ptr`, and DOCA_ERROR_BAD_STATE if
 * the context is not started.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_mem_free(struct doca_dpa* dpa,
                                                 doca_dpa_dev_uintptr_t dev_ptr);
/**
 * Fills `size` bytes of DPA memory at `dev_ptr` with the byte `value`. Returns
 * DOCA_ERROR_INVALID_VALUE if the range is not inside one allocation of the context or the app's
 * globals, and DOCA_ERROR_BAD_STATE if the context is not started or has faulted.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_memset(struct doca_dpa* dpa, doca_dpa_dev_uintptr_t dev_ptr,
                                               int value, size_t size);
/**
 * Copies `size` bytes from host memory at `src_ptr` to DPA memory at `dst_ptr`, and returns when
 * the copy is done. Returns DOCA_ERROR_INVALID_VALUE if the range is not inside one allocation of
 * the context or the app's globals, and DOCA_ERROR_BAD_STATE if the context is not started or has
 * faulted.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_h2d_memcpy(struct doca_dpa* dpa,
                                                   doca_dpa_dev_uintptr_t dst_ptr, void* src_ptr,
                                                   size_t size);
/**
 * Copies `size` bytes from DPA memory at `src_ptr` to host memory at `dst_ptr`, and returns when
 * the copy is done. Returns DOCA_ERROR_INVALID_VALUE if the range is not inside one allocation of
 * the context or the app's globals, and DOCA_ERROR_BAD_STATE if the context is not started or has
 * faulted.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_d2h_memcpy(struct doca_dpa* dpa, void* dst_ptr,
                                                   doca_dpa_dev_uintptr_t src_ptr, size_t size);
/**
 * Copies `size` bytes from the start of the data of `buf` to DPA memory at `dst_ptr`, and returns
 * when the copy is done. The data length of `buf` is neither used nor changed.
 *
 * Returns DOCA_ERROR_INVALID_VALUE if the bytes run past the end of `buf`, or are not inside one
 * allocation of the context or the app's globals. Returns DOCA_ERROR_BAD_STATE if the context is
 * not started or has faulted, or `buf` has been released.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_h2d_buf_memcpy(struct doca_dpa* dpa,
                                                       doca_dpa_dev_uintptr_t dst_ptr,
                                                       struct doca_buf* buf, size_t size);
/**
 * Copies `size` bytes from DPA memory at `src_ptr` to the start of the data of `buf`, and returns
 * when the copy is done. The data length of `buf` is neither used nor changed.
 *
 * Returns DOCA_ERROR_INVALID_VALUE if the bytes run past the end of `buf`, or are not inside one
 * allocation of the context or the app's globals. Returns DOCA_ERROR_BAD_STATE if the context is
 * not started or has faulted, or `buf` has been released.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_d2h_buf_memcpy(struct doca_dpa* dpa, struct doca_buf* buf,
                                                       doca_dpa_dev_uintptr_t src_ptr, size_t size);

/* Hash tables. */

/**
 * Creates an empty hash table for kernels, with room for `num_entries` keys, rounded up to a power
 * of two. Free it with doca_dpa_hash_table_destroy(). Returns DOCA_ERROR_INVALID_VALUE unless
 * `num_entries` is from 1 to 2^22, and DOCA_ERROR_BAD_STATE if the context is not started or has
 * faulted.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_hash_table_create(struct doca_dpa* dpa,
                                                          unsigned int num_entries,
                                                          struct doca_dpa_hash_table** ht);
/**
 * Destroys the hash table. Returns DOCA_ERROR_BAD_STATE if its DPA context has been stopped or
 * destroyed, so destroy the table first.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_hash_table_destroy(struct doca_dpa_hash_table* ht);
/**
 * Gets the handle by which kernels use the hash table. It is valid until the table is destroyed.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_hash_table_get_dpa_handle(
    struct doca_dpa_hash_table* ht, doca_dpa_dev_hash_table_t* ht_handle);

/* An affinity names the execution unit for a thread. */

/**
 * Creates an affinity, which names the execution unit (EU) for a thread. It names none until
 * doca_dpa_eu_affinity_set() is called. Free it with doca_dpa_eu_affinity_destroy().
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_eu_affinity_create(struct doca_dpa* dpa,
                                                           struct doca_dpa_eu_affinity** affinity);
/**
 * Destroys the affinity. Threads that were given it keep their execution unit. Returns
 * DOCA_ERROR_BAD_STATE if the DPA context has been destroyed.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_eu_affinity_destroy(struct doca_dpa_eu_affinity* affinity);
/**
 * Makes the affinity name the execution unit `eu_id`. Returns DOCA_ERROR_INVALID_VALUE if `eu_id`
 * is above 255 and the DPA has no such unit. A lower id that is not available is accepted here, and
 * makes doca_dpa_thread_start() fail.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_eu_affinity_set(struct doca_dpa_eu_affinity* affinity,
                                                        unsigned int eu_id);
/** Makes the affinity name no execution unit. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_eu_affinity_clear(struct doca_dpa_eu_affinity* affinity);
/**
 * Gets the execution unit that the affinity names. Returns DOCA_ERROR_INVALID_VALUE if it names
 * none.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_eu_affinity_get(struct doca_dpa_eu_affinity* affinity,
                                                        unsigned int* eu_id);

/* Threads: create, configure, start, attach completion or notification contexts, run. */

/**
 * Creates a stopped DPA thread. To use it, set its function, start it, start the completion or
 * notification contexts that activate it, and call doca_dpa_thread_run(). Free it with
 * doca_dpa_thread_destroy() before stopping `dpa`.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_thread_create(struct doca_dpa* dpa,
                                                      struct doca_dpa_thread** dpa_thread);
/**
 * Stops the thread if it is started, waiting for the activation in progress, and destroys it.
 * Returns DOCA_ERROR_BAD_STATE if the DPA context has been destroyed.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_thread_destroy(struct doca_dpa_thread* dpa_thread);
/**
 * Sets the `__dpa_global__` function that each activation of the thread calls, and its argument.
 * doca_dpa_thread_start() checks that `func` belongs to the app. Returns DOCA_ERROR_BAD_STATE if
 * the thread is started.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_thread_set_func_arg(struct doca_dpa_thread* dpa_thread,
                                                            doca_dpa_func_t* func, uint64_t arg);
/** Gets the thread's function and argument, which are NULL and 0 until they are set. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_thread_get_func_arg(struct doca_dpa_thread* dpa_thread,
                                                            doca_dpa_func_t** func, uint64_t* arg);
/**
 * Sets the address that doca_dpa_dev_thread_get_local_storage() returns in this thread. The caller
 * allocates and frees the memory at `dev_ptr`. Returns DOCA_ERROR_BAD_STATE if the thread is
 * started.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_thread_set_local_storage(struct doca_dpa_thread* dpa_thread,
                                                                 doca_dpa_dev_uintptr_t dev_ptr);
/** Gets the address of the thread's local storage, or 0 if none is set. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_thread_get_local_storage(struct doca_dpa_thread* dpa_thread,
                                                                 doca_dpa_dev_uintptr_t* dev_ptr);
/**
 * Ties the thread to the execution unit that `affinity` names now. The unit is copied, so
 * `affinity` may then be changed or destroyed. Returns DOCA_ERROR_BAD_STATE if the thread is
 * started.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_thread_set_affinity(
    struct doca_dpa_thread* dpa_thread, const struct doca_dpa_eu_affinity* affinity);
/** Gets the affinity that was passed to doca_dpa_thread_set_affinity(), or NULL if none was. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_thread_get_affinity(
    struct doca_dpa_thread* dpa_thread, const struct doca_dpa_eu_affinity** affinity);
/**
 * Starts the thread, which fixes its settings and gives it an id. It runs nothing before
 * doca_dpa_thread_run(). Starting a started thread does nothing.
 *
 * Returns DOCA_ERROR_BAD_STATE if no function is set, or if the DPA context is not started, has
 * faulted or has been destroyed. Returns DOCA_ERROR_INVALID_VALUE unless the function is a
 * `__dpa_global__` function of the app with at most one parameter, of up to 8 bytes. Returns
 * DOCA_ERROR_DRIVER if the thread's execution unit is not available, or too many threads are
 * started.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_thread_start(struct doca_dpa_thread* dpa_thread);
/**
 * Waits for the activation in progress, stops the thread and forgets its pending events. The thread
 * can be started again. Stopping a thread that still has a started completion context works, with a
 * warning, since a card may refuse. Returns DOCA_ERROR_BAD_STATE if the DPA context has been
 * destroyed.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_thread_stop(struct doca_dpa_thread* dpa_thread);
/**
 * Lets completions and notifications activate the thread. Its function does not run until one
 * comes; those that came before this call cause one activation. Returns DOCA_ERROR_BAD_STATE if the
 * thread is not started, or if the DPA context is not started, has faulted or has been destroyed.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_thread_run(struct doca_dpa_thread* dpa_thread);
/**
 * Gets the thread's id, which no other started thread of its base context has. Returns
 * DOCA_ERROR_BAD_STATE if the thread is not started.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_thread_get_id(struct doca_dpa_thread* dpa_thread,
                                                      uint32_t* dpa_thread_id);

/* A group gives its threads their rank and count. */

/**
 * Creates a group with ranks 0 to `num_threads` - 1. A thread in a group gets its rank from
 * doca_dpa_dev_thread_rank(), and the group's size from doca_dpa_dev_num_threads(). Free the group
 * with doca_dpa_thread_group_destroy(). Returns DOCA_ERROR_INVALID_VALUE if `num_threads` is 0 or
 * above the profile's `dpa_max_threads`.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_thread_group_create(struct doca_dpa* dpa,
                                                            unsigned int num_threads,
                                                            struct doca_dpa_tg** tg);
/**
 * Destroys the group, but neither stops nor destroys its threads. Returns DOCA_ERROR_BAD_STATE if
 * the DPA context has been destroyed.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_thread_group_destroy(struct doca_dpa_tg* tg);
/** Gets the number of ranks in the group. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_thread_group_get_num_threads(struct doca_dpa_tg* tg,
                                                                     unsigned int* num_threads);
/**
 * Puts `thread` at `rank` in the group. Neither the group nor the thread may be started yet.
 *
 * Returns DOCA_ERROR_INVALID_VALUE if `rank` is out of range or the thread belongs to another base
 * context. Returns DOCA_ERROR_BAD_STATE if the group or the thread is started, the rank is taken or
 * the thread is already in a group, or if the DPA context is not started, has faulted or has been
 * destroyed.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_thread_group_set_thread(struct doca_dpa_tg* tg,
                                                                struct doca_dpa_thread* thread,
                                                                unsigned int rank);
/**
 * Starts the group. Returns DOCA_ERROR_BAD_STATE unless every rank holds a started thread, or if
 * the DPA context is not started, has faulted or has been destroyed.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_thread_group_start(struct doca_dpa_tg* tg);
/**
 * Stops the group, but not its threads. Returns DOCA_ERROR_BAD_STATE if the DPA context has been
 * destroyed.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_thread_group_stop(struct doca_dpa_tg* tg);

/* A completion context queues the results of RDMA and asynchronous operations for kernels. */

/**
 * Creates a stopped completion context, which queues the results of operations for kernels to read.
 * It holds `queue_size` elements, rounded up to a power of two. Free it with
 * doca_dpa_completion_destroy() before stopping `dpa`. Returns DOCA_ERROR_INVALID_VALUE unless
 * `queue_size` is from 1 to 2^22.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_completion_create(struct doca_dpa* dpa,
                                                          unsigned int queue_size,
                                                          struct doca_dpa_completion** dpa_comp);
/**
 * Stops the completion context if it is started, and destroys it. Returns DOCA_ERROR_BAD_STATE if
 * the DPA context has been destroyed.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_completion_destroy(struct doca_dpa_completion* dpa_comp);
/** Gets the number of elements that the completion context holds, after rounding. */
DOCA_EXPERIMENTAL doca_error_t
doca_dpa_completion_get_queue_size(struct doca_dpa_completion* dpa_comp, unsigned int* queue_size);
/**
 * Sets the thread that the completion context activates when an element arrives. Without a thread,
 * kernels can still poll it. Returns DOCA_ERROR_BAD_STATE if the completion context is started, and
 * DOCA_ERROR_INVALID_VALUE if the thread belongs to another base context.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_completion_set_thread(struct doca_dpa_completion* dpa_comp,
                                                              struct doca_dpa_thread* dpa_thread);
/** Gets the thread that the completion context activates, or NULL if none is set. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_completion_get_thread(struct doca_dpa_completion* dpa_comp,
                                                              struct doca_dpa_thread** dpa_thread);
/**
 * Starts the completion context. It starts armed, so its first element activates its thread.
 * Returns DOCA_ERROR_BAD_STATE if a thread is set and is not started, or if the DPA context is not
 * started, has faulted or has been destroyed.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_completion_start(struct doca_dpa_completion* dpa_comp);
/**
 * Stops the completion context and detaches it from its thread. A kernel that uses it afterwards
 * faults. Returns DOCA_ERROR_BAD_STATE if the DPA context has been destroyed.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_completion_stop(struct doca_dpa_completion* dpa_comp);
/**
 * Gets the handle that kernels pass to doca_dpa_dev_get_completion(). Returns DOCA_ERROR_BAD_STATE
 * if the completion context is not started.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_completion_get_dpa_handle(
    struct doca_dpa_completion* dpa_comp, doca_dpa_dev_completion_t* handle);

/* An asynchronous operations context lets kernels post copies and waits. */

/**
 * Creates a stopped async ops context, on which kernels post copies and waits for sync events. It
 * holds `queue_size` operations, rounded up to a power of two, and their completions carry
 * `user_data`. Free it with doca_dpa_async_ops_destroy(). Returns DOCA_ERROR_INVALID_VALUE unless
 * `queue_size` is from 1 to 2^22 and `user_data` fits in 24 bits.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_async_ops_create(struct doca_dpa* dpa,
                                                         unsigned int queue_size,
                                                         uint64_t user_data,
                                                         struct doca_dpa_async_ops** async_ops);
/**
 * Destroys the async ops context, whether it is started or not. Operations that have not run are
 * dropped. Returns DOCA_ERROR_BAD_STATE if the DPA context has been destroyed.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_async_ops_destroy(struct doca_dpa_async_ops* async_ops);
/** Gets the number of operations that the async ops context holds, after rounding. */
DOCA_EXPERIMENTAL doca_error_t
doca_dpa_async_ops_get_queue_size(struct doca_dpa_async_ops* async_ops, unsigned int* queue_size);
/** Gets the user data that the completions of the async ops context carry. */
DOCA_EXPERIMENTAL doca_error_t
doca_dpa_async_ops_get_user_data(struct doca_dpa_async_ops* async_ops, uint64_t* user_data);
/**
 * Chooses the completion context that gets the results of `async_ops`. Returns DOCA_ERROR_BAD_STATE
 * if `async_ops` is started, and DOCA_ERROR_INVALID_VALUE if `dpa_comp` belongs to another base
 * context.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_async_ops_attach(struct doca_dpa_async_ops* async_ops,
                                                         struct doca_dpa_completion* dpa_comp);
/**
 * Starts the async ops context. Returns DOCA_ERROR_BAD_STATE unless a started completion context is
 * attached, or if the DPA context is not started, has faulted or has been destroyed.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_async_ops_start(struct doca_dpa_async_ops* async_ops);
/**
 * Stops the async ops context. It drops the operations that have not run, and the results that have
 * not entered the completion context. Stopping and starting again clears the error state that a
 * failed operation leaves. Returns DOCA_ERROR_BAD_STATE if the DPA context has been destroyed.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_async_ops_stop(struct doca_dpa_async_ops* async_ops);
/**
 * Gets the handle by which kernels post to the async ops context. Returns DOCA_ERROR_BAD_STATE if
 * it is not started.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_async_ops_get_dpa_handle(
    struct doca_dpa_async_ops* async_ops, doca_dpa_dev_async_ops_t* handle);

/* A notification context lets kernels activate a thread, with doca_dpa_dev_thread_notify(). */

/**
 * Creates a stopped notification context, through which kernels activate `dpa_thread` with
 * doca_dpa_dev_thread_notify(). Free it with doca_dpa_notification_completion_destroy(). Returns
 * DOCA_ERROR_INVALID_VALUE if the thread belongs to another base context.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_dpa_notification_completion_create(struct doca_dpa* dpa, struct doca_dpa_thread* dpa_thread,
                                        struct doca_dpa_notification_completion** notify_comp);
/**
 * Destroys the notification context. A kernel that uses it afterwards faults. Returns
 * DOCA_ERROR_BAD_STATE if the DPA context has been destroyed.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_dpa_notification_completion_destroy(struct doca_dpa_notification_completion* notify_comp);
/** Gets the thread that the notification context activates. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_notification_completion_get_thread(
    struct doca_dpa_notification_completion* notify_comp, struct doca_dpa_thread** dpa_thread);
/**
 * Starts the notification context. Returns DOCA_ERROR_BAD_STATE if its thread is not started or has
 * been destroyed, or if the DPA context is not started, has faulted or has been destroyed.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_dpa_notification_completion_start(struct doca_dpa_notification_completion* notify_comp);
/**
 * Stops the notification context. A kernel that uses it afterwards faults. Returns
 * DOCA_ERROR_BAD_STATE if the DPA context has been destroyed.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_dpa_notification_completion_stop(struct doca_dpa_notification_completion* notify_comp);
/**
 * Gets the handle that kernels pass to doca_dpa_dev_thread_notify(). Returns DOCA_ERROR_BAD_STATE
 * if the notification context is not started.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_notification_completion_get_dpa_handle(
    struct doca_dpa_notification_completion* notify_comp,
    doca_dpa_dev_notification_completion_t* handle);

SOFTDPU_END_C

#endif
