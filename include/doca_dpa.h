/* SPDX-License-Identifier: Apache-2.0 */
/* The host's side of the DPA: loads device code, gives it memory and threads, and runs it. */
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

/** DOCA_SUCCESS if the device can hold a base or an extended context. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_cap_is_supported(const struct doca_devinfo* devinfo);
/** Makes a base context, on a physical function. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_create(struct doca_dev* dev, struct doca_dpa** dpa);
/** Ends the context's kernels and frees its heap. IN_USE while another context depends on it. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_destroy(struct doca_dpa* dpa);
/** Loads a fresh copy of the app, with globals of its own. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_start(struct doca_dpa* dpa);
/** Unloads the app. IN_USE while a thread, completion context or extended context exists. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_stop(struct doca_dpa* dpa);
/** The app is the variable that dpacc's --app-name defines. Set it before starting. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_set_app(struct doca_dpa* dpa, struct doca_dpa_app* app);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_get_app(struct doca_dpa* dpa, struct doca_dpa_app** app);
/** `*app_name_len` gives the buffer's size, and receives the name's length. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_app_get_name(struct doca_dpa_app* app, char* app_name,
                                                     uint32_t* app_name_len);
/** Makes a started context on another device, sharing the code, globals and heap of `dpa`. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_device_extend(struct doca_dpa* dpa,
                                                      struct doca_dev* other_dev,
                                                      struct doca_dpa** extended_dpa);
/** For doca_dpa_dev_device_set(). */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_get_dpa_handle(struct doca_dpa* dpa,
                                                       doca_dpa_dev_t* handle);
/** The number of the context's doorbell page. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_get_uar_id(const struct doca_dpa* dpa, uint32_t* uar_id);
/** BAD_STATE once a kernel has faulted. The context can then only be torn down. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_peek_at_last_error(const struct doca_dpa* dpa);

/* Device output. Set these before starting; the defaults are INFO and stdout. */

DOCA_EXPERIMENTAL doca_error_t doca_dpa_set_log_level(struct doca_dpa* dpa,
                                                      doca_dpa_dev_log_level_t log_level);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_get_log_level(struct doca_dpa* dpa,
                                                      doca_dpa_dev_log_level_t* log_level);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_log_file_set_path(struct doca_dpa* dpa,
                                                          const char* file_path);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_trace_file_set_path(struct doca_dpa* dpa,
                                                            const char* file_path);
/** `*file_path_len` gives the buffer's size, and receives the path's length. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_log_file_get_path(struct doca_dpa* dpa, char* file_path,
                                                          uint32_t* file_path_len);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_trace_file_get_path(struct doca_dpa* dpa, char* file_path,
                                                            uint32_t* file_path_len);

/* Limits. */

DOCA_EXPERIMENTAL doca_error_t doca_dpa_get_max_threads_per_kernel(const struct doca_dpa* dpa,
                                                                   unsigned int* value);
/** In seconds. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_get_kernel_max_run_time(const struct doca_dpa* dpa,
                                                                unsigned long long* value);
/** Execution units (EUs) are numbered from 0. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_get_core_num(struct doca_dpa* dpa, unsigned int* num_cores);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_get_num_eus_per_core(struct doca_dpa* dpa,
                                                             unsigned int* eus_per_core);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_get_total_num_eus_available(struct doca_dpa* dpa,
                                                                    unsigned int* total_num_eus);

/* Running code. The variable arguments are read as the device function's prototype says. */

/** Runs a __dpa_rpc__ function and waits for its result. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_rpc(struct doca_dpa* dpa, doca_dpa_func_t* func,
                                            uint64_t* retval, ...);
/**
 * Returns at once. When `wait_event` reaches `wait_threshold` (at most 254), `num_threads` threads
 * run a __dpa_global__ function. After the last, `comp_count` is stored in, or added to,
 * `comp_event`. Either event may be NULL.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_kernel_launch_update_set(
    struct doca_dpa* dpa, struct doca_sync_event* wait_event, uint64_t wait_threshold,
    struct doca_sync_event* comp_event, uint64_t comp_count, unsigned int num_threads,
    doca_dpa_func_t* func, ...);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_kernel_launch_update_add(
    struct doca_dpa* dpa, struct doca_sync_event* wait_event, uint64_t wait_threshold,
    struct doca_sync_event* comp_event, uint64_t comp_count, unsigned int num_threads,
    doca_dpa_func_t* func, ...);

/* The heap of a started context. Copies return when the bytes have moved. */

/** The memory is aligned to 64 bytes and not zeroed. A failure stores 0. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_mem_alloc(struct doca_dpa* dpa, size_t size,
                                                  doca_dpa_dev_uintptr_t* dev_ptr);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_mem_free(struct doca_dpa* dpa,
                                                 doca_dpa_dev_uintptr_t dev_ptr);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_memset(struct doca_dpa* dpa, doca_dpa_dev_uintptr_t dev_ptr,
                                               int value, size_t size);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_h2d_memcpy(struct doca_dpa* dpa,
                                                   doca_dpa_dev_uintptr_t dst_ptr, void* src_ptr,
                                                   size_t size);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_d2h_memcpy(struct doca_dpa* dpa, void* dst_ptr,
                                                   doca_dpa_dev_uintptr_t src_ptr, size_t size);
/** These copy from or to the start of a buffer's data. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_h2d_buf_memcpy(struct doca_dpa* dpa,
                                                       doca_dpa_dev_uintptr_t dst_ptr,
                                                       struct doca_buf* buf, size_t size);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_d2h_buf_memcpy(struct doca_dpa* dpa, struct doca_buf* buf,
                                                       doca_dpa_dev_uintptr_t src_ptr, size_t size);

/* Hash tables, for kernels to fill. The size is rounded up to a power of two. */

DOCA_EXPERIMENTAL doca_error_t doca_dpa_hash_table_create(struct doca_dpa* dpa,
                                                          unsigned int num_entries,
                                                          struct doca_dpa_hash_table** ht);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_hash_table_destroy(struct doca_dpa_hash_table* ht);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_hash_table_get_dpa_handle(
    struct doca_dpa_hash_table* ht, doca_dpa_dev_hash_table_t* ht_handle);

/* An affinity names the execution unit for a thread. */

DOCA_EXPERIMENTAL doca_error_t doca_dpa_eu_affinity_create(struct doca_dpa* dpa,
                                                           struct doca_dpa_eu_affinity** affinity);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_eu_affinity_destroy(struct doca_dpa_eu_affinity* affinity);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_eu_affinity_set(struct doca_dpa_eu_affinity* affinity,
                                                        unsigned int eu_id);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_eu_affinity_clear(struct doca_dpa_eu_affinity* affinity);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_eu_affinity_get(struct doca_dpa_eu_affinity* affinity,
                                                        unsigned int* eu_id);

/* Threads: create, configure, start, attach completion or notification contexts, run. */

DOCA_EXPERIMENTAL doca_error_t doca_dpa_thread_create(struct doca_dpa* dpa,
                                                      struct doca_dpa_thread** dpa_thread);
/** Waits for the activation in progress, as stopping does. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_thread_destroy(struct doca_dpa_thread* dpa_thread);
/** Each activation calls `func`, a __dpa_global__ function, with `arg`. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_thread_set_func_arg(struct doca_dpa_thread* dpa_thread,
                                                            doca_dpa_func_t* func, uint64_t arg);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_thread_get_func_arg(struct doca_dpa_thread* dpa_thread,
                                                            doca_dpa_func_t** func, uint64_t* arg);
/** What doca_dpa_dev_thread_get_local_storage() returns. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_thread_set_local_storage(struct doca_dpa_thread* dpa_thread,
                                                                 doca_dpa_dev_uintptr_t dev_ptr);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_thread_get_local_storage(struct doca_dpa_thread* dpa_thread,
                                                                 doca_dpa_dev_uintptr_t* dev_ptr);
/** The thread keeps the execution unit that the affinity names now. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_thread_set_affinity(
    struct doca_dpa_thread* dpa_thread, const struct doca_dpa_eu_affinity* affinity);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_thread_get_affinity(
    struct doca_dpa_thread* dpa_thread, const struct doca_dpa_eu_affinity** affinity);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_thread_start(struct doca_dpa_thread* dpa_thread);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_thread_stop(struct doca_dpa_thread* dpa_thread);
/** Lets events activate the thread. It does not run until one comes. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_thread_run(struct doca_dpa_thread* dpa_thread);
/** A number that no other started thread of the context has. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_thread_get_id(struct doca_dpa_thread* dpa_thread,
                                                      uint32_t* dpa_thread_id);

/* A group gives its threads their rank and count. */

DOCA_EXPERIMENTAL doca_error_t doca_dpa_thread_group_create(struct doca_dpa* dpa,
                                                            unsigned int num_threads,
                                                            struct doca_dpa_tg** tg);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_thread_group_destroy(struct doca_dpa_tg* tg);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_thread_group_get_num_threads(struct doca_dpa_tg* tg,
                                                                     unsigned int* num_threads);
/** Neither the group nor the thread may be started yet. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_thread_group_set_thread(struct doca_dpa_tg* tg,
                                                                struct doca_dpa_thread* thread,
                                                                unsigned int rank);
/** Every rank must hold a started thread. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_thread_group_start(struct doca_dpa_tg* tg);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_thread_group_stop(struct doca_dpa_tg* tg);

/* A completion context queues the results of RDMA and asynchronous operations for kernels. */

/** The size is rounded up to a power of two. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_completion_create(struct doca_dpa* dpa,
                                                          unsigned int queue_size,
                                                          struct doca_dpa_completion** dpa_comp);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_completion_destroy(struct doca_dpa_completion* dpa_comp);
DOCA_EXPERIMENTAL doca_error_t
doca_dpa_completion_get_queue_size(struct doca_dpa_completion* dpa_comp, unsigned int* queue_size);
/** The thread that entries activate, if any. Set it before starting. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_completion_set_thread(struct doca_dpa_completion* dpa_comp,
                                                              struct doca_dpa_thread* dpa_thread);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_completion_get_thread(struct doca_dpa_completion* dpa_comp,
                                                              struct doca_dpa_thread** dpa_thread);
/** The context starts armed. Its thread must be started. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_completion_start(struct doca_dpa_completion* dpa_comp);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_completion_stop(struct doca_dpa_completion* dpa_comp);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_completion_get_dpa_handle(
    struct doca_dpa_completion* dpa_comp, doca_dpa_dev_completion_t* handle);

/* An asynchronous operations context lets kernels post copies and waits. */

/** The size is rounded up to a power of two. Completions carry `user_data`, of 24 bits. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_async_ops_create(struct doca_dpa* dpa,
                                                         unsigned int queue_size,
                                                         uint64_t user_data,
                                                         struct doca_dpa_async_ops** async_ops);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_async_ops_destroy(struct doca_dpa_async_ops* async_ops);
DOCA_EXPERIMENTAL doca_error_t
doca_dpa_async_ops_get_queue_size(struct doca_dpa_async_ops* async_ops, unsigned int* queue_size);
DOCA_EXPERIMENTAL doca_error_t
doca_dpa_async_ops_get_user_data(struct doca_dpa_async_ops* async_ops, uint64_t* user_data);
/** Says where results go. Attach before starting, and start `dpa_comp` first. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_async_ops_attach(struct doca_dpa_async_ops* async_ops,
                                                         struct doca_dpa_completion* dpa_comp);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_async_ops_start(struct doca_dpa_async_ops* async_ops);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_async_ops_stop(struct doca_dpa_async_ops* async_ops);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_async_ops_get_dpa_handle(
    struct doca_dpa_async_ops* async_ops, doca_dpa_dev_async_ops_t* handle);

/* A notification context lets kernels activate a thread, with doca_dpa_dev_thread_notify(). */

DOCA_EXPERIMENTAL doca_error_t
doca_dpa_notification_completion_create(struct doca_dpa* dpa, struct doca_dpa_thread* dpa_thread,
                                        struct doca_dpa_notification_completion** notify_comp);
DOCA_EXPERIMENTAL doca_error_t
doca_dpa_notification_completion_destroy(struct doca_dpa_notification_completion* notify_comp);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_notification_completion_get_thread(
    struct doca_dpa_notification_completion* notify_comp, struct doca_dpa_thread** dpa_thread);
/** The thread must be started. */
DOCA_EXPERIMENTAL doca_error_t
doca_dpa_notification_completion_start(struct doca_dpa_notification_completion* notify_comp);
DOCA_EXPERIMENTAL doca_error_t
doca_dpa_notification_completion_stop(struct doca_dpa_notification_completion* notify_comp);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_notification_completion_get_dpa_handle(
    struct doca_dpa_notification_completion* notify_comp,
    doca_dpa_dev_notification_completion_t* handle);

SOFTDPU_END_C

#endif
