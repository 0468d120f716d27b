/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * UROM: a host program hands commands to plugins, which run in worker processes on the DPU.
 */
#ifndef DOCA_UROM_H_
#define DOCA_UROM_H_

#include <stddef.h>
#include <stdint.h>
#include <ucs/type/cpu_set.h>

#include <doca_compat.h>
#include <doca_error.h>
#include <doca_types.h>
#include <doca_urom_plugin.h>

SOFTDPU_BEGIN_C

struct doca_buf;
struct doca_ctx;
struct doca_dev;
struct doca_task;
struct doca_urom_domain;
struct doca_urom_service;
struct doca_urom_service_get_workers_by_gid_task;
struct doca_urom_worker;
struct doca_urom_worker_cmd_task;

/** A set of the DPU's CPUs. */
typedef ucs_cpu_set_t doca_cpu_set_t;
/** Empties the doca_cpu_set_t that `set` points to. */
#define DOCA_CPU_ZERO(set) UCS_CPU_ZERO(set)
/** Adds `cpu` to the doca_cpu_set_t that `set` points to. */
#define DOCA_CPU_SET(cpu, set) UCS_CPU_SET(cpu, set)
/** Gives a value other than 0 if `cpu` is in the doca_cpu_set_t that `set` points to. */
#define doca_cpu_is_set(cpu, set) ucs_cpu_is_set(cpu, set)

/* A service is a connection to the daemon. It starts and stops at once. */

/**
 * Creates an idle service context, which is a connection to the UROM daemon. Set its device,
 * connect it to a progress engine and start it. doca_ctx_start() makes it run at once, or returns
 * DOCA_ERROR_CONNECTION_ABORTED if the fabric has no daemon. Free it with
 * doca_urom_service_destroy().
 */
DOCA_EXPERIMENTAL doca_error_t doca_urom_service_create(struct doca_urom_service** service_ctx);
/**
 * Destroys an idle service context. The worker contexts that it started may outlive it. Returns
 * DOCA_ERROR_NOT_PERMITTED while it runs, and DOCA_ERROR_IN_USE while it is stopping or from inside
 * one of its callbacks.
 */
DOCA_EXPERIMENTAL doca_error_t doca_urom_service_destroy(struct doca_urom_service* service_ctx);
/** Returns the service as a doca_ctx, which is valid until the service is destroyed. */
DOCA_EXPERIMENTAL struct doca_ctx* doca_urom_service_as_ctx(struct doca_urom_service* service_ctx);

/**
 * Sets the device through which the service reaches the DPU. A service cannot start without one.
 * Returns DOCA_ERROR_NOT_SUPPORTED for a device of the DPU side, and DOCA_ERROR_BAD_STATE unless
 * the context is idle.
 */
DOCA_EXPERIMENTAL doca_error_t doca_urom_service_set_dev(struct doca_urom_service* service_ctx,
                                                         struct doca_dev* dev);
/**
 * Sets how many different workers the service may use at once. The default is 256, and starting one
 * more returns DOCA_ERROR_FULL. Returns DOCA_ERROR_INVALID_VALUE unless `max_workers` is a power of
 * two, and DOCA_ERROR_BAD_STATE unless the context is idle.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_urom_service_set_max_workers(struct doca_urom_service* service_ctx, uint32_t max_workers);
/**
 * Sets the size in bytes of the largest command or notification, including its header. The default
 * is 4096. Returns DOCA_ERROR_INVALID_VALUE unless `msg_size` is from 33 bytes to 64 MiB, and
 * DOCA_ERROR_BAD_STATE unless the context is idle.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_urom_service_set_max_comm_msg_size(struct doca_urom_service* service_ctx, size_t msg_size);

/**
 * Gets the plugins that the daemon had when the service started. The array belongs to the service,
 * and is valid until the service starts again or is destroyed. Returns DOCA_ERROR_NOT_FOUND if
 * there are no plugins, and DOCA_ERROR_BAD_STATE unless the service is running.
 */
DOCA_EXPERIMENTAL doca_error_t doca_urom_service_get_plugins_list(
    struct doca_urom_service* service_ctx, const struct doca_urom_service_plugin_info** plugins,
    size_t* plugins_count);
/**
 * Gets the CPUs that the service's workers may use. Returns DOCA_ERROR_BAD_STATE unless the service
 * is running.
 */
DOCA_EXPERIMENTAL doca_error_t doca_urom_service_get_cpuset(struct doca_urom_service* service_ctx,
                                                            doca_cpu_set_t* cpuset);

/* A group query asks the daemon for the ids of its workers that have one group id. */

/** Runs inside doca_pe_progress() when a group query ends, in success or failure. */
typedef void (*doca_urom_service_get_workers_by_gid_task_completion_cb_t)(
    struct doca_urom_service_get_workers_by_gid_task* task, union doca_data task_user_data,
    union doca_data ctx_user_data);

/**
 * Allocates a task that asks the daemon for the workers of one group. Set its group and its
 * callback before submitting it. Release the task with
 * doca_urom_service_get_workers_by_gid_task_release(). Returns DOCA_ERROR_BAD_STATE unless the
 * service is running, and DOCA_ERROR_NO_MEMORY if all its 1024 tasks are allocated.
 */
DOCA_EXPERIMENTAL doca_error_t doca_urom_service_get_workers_by_gid_task_allocate(
    struct doca_urom_service* service_ctx, struct doca_urom_service_get_workers_by_gid_task** task);
/**
 * Allocates a task that asks the daemon for the workers of the group `gid`, and calls `cb` when it
 * ends. Release the task with doca_urom_service_get_workers_by_gid_task_release(). Returns
 * DOCA_ERROR_BAD_STATE unless the service is running, and DOCA_ERROR_NO_MEMORY if all its 1024
 * tasks are allocated.
 */
DOCA_EXPERIMENTAL doca_error_t doca_urom_service_get_workers_by_gid_task_allocate_init(
    struct doca_urom_service* service_ctx, uint32_t gid,
    doca_urom_service_get_workers_by_gid_task_completion_cb_t cb,
    struct doca_urom_service_get_workers_by_gid_task** task);
/**
 * Returns the task to its service. Returns DOCA_ERROR_NOT_PERMITTED between the task's submission
 * and its callback.
 */
DOCA_EXPERIMENTAL doca_error_t doca_urom_service_get_workers_by_gid_task_release(
    struct doca_urom_service_get_workers_by_gid_task* task);
/** Returns the group query as a doca_task, for doca_task_submit(). */
DOCA_EXPERIMENTAL struct doca_task* doca_urom_service_get_workers_by_gid_task_as_task(
    struct doca_urom_service_get_workers_by_gid_task* task);
/** Sets the group whose workers the task asks for. Call it while the task is not submitted. */
DOCA_EXPERIMENTAL void doca_urom_service_get_workers_by_gid_task_set_gid(
    struct doca_urom_service_get_workers_by_gid_task* task, uint32_t gid);
/**
 * Sets the callback that runs when the task ends, in success or failure. A task cannot be submitted
 * without one. The call has no effect on a task that is submitted.
 */
DOCA_EXPERIMENTAL void doca_urom_service_get_workers_by_gid_task_set_cb(
    struct doca_urom_service_get_workers_by_gid_task* task,
    doca_urom_service_get_workers_by_gid_task_completion_cb_t cb);
/** Returns the number of workers that the completed task found. */
DOCA_EXPERIMENTAL size_t doca_urom_service_get_workers_by_gid_task_get_workers_count(
    struct doca_urom_service_get_workers_by_gid_task* task);
/**
 * Returns the ids of the workers that the completed task found, in ascending order. The array
 * belongs to the task, and is valid until the task is submitted again or released.
 */
DOCA_EXPERIMENTAL const uint64_t* doca_urom_service_get_workers_by_gid_task_get_worker_ids(
    struct doca_urom_service_get_workers_by_gid_task* task);

/* A worker context is a connection to a worker process. It starts and stops in progress calls. */

/** Asks for a new worker, with an id that the daemon picks. */
#define DOCA_UROM_WORKER_ID_ANY (-1ULL)

/**
 * Creates an idle worker context, which is a connection to a worker process on the DPU. Set its
 * service and plugins, connect it to a progress engine and start it. doca_ctx_start() returns
 * DOCA_ERROR_IN_PROGRESS, and doca_pe_progress() then makes the context run, or idle again if the
 * start fails. Free it with doca_urom_worker_destroy().
 */
DOCA_EXPERIMENTAL doca_error_t doca_urom_worker_create(struct doca_urom_worker** worker_ctx);
/**
 * Destroys a worker context. Returns DOCA_ERROR_IN_USE unless the context is idle, and from inside
 * one of its callbacks.
 */
DOCA_EXPERIMENTAL doca_error_t doca_urom_worker_destroy(struct doca_urom_worker* worker_ctx);
/** Returns the worker as a doca_ctx, which is valid until the worker is destroyed. */
DOCA_EXPERIMENTAL struct doca_ctx* doca_urom_worker_as_ctx(struct doca_urom_worker* worker_ctx);

/**
 * Sets the service through which the worker starts. It is required, and must be running when the
 * worker starts. Another thread may own the service. Returns DOCA_ERROR_BAD_STATE unless the
 * context is idle.
 */
DOCA_EXPERIMENTAL doca_error_t doca_urom_worker_set_service(struct doca_urom_worker* worker_ctx,
                                                            struct doca_urom_service* service_ctx);
/**
 * Sets the worker's id. Starting the context then joins the daemon's worker with that id, or spawns
 * one if there is none. The default, DOCA_UROM_WORKER_ID_ANY, spawns a worker with an id that the
 * daemon picks. Returns DOCA_ERROR_BAD_STATE unless the context is idle.
 */
DOCA_EXPERIMENTAL doca_error_t doca_urom_worker_set_id(struct doca_urom_worker* worker_ctx,
                                                       uint64_t worker_id);
/**
 * Sets the plugins that the worker runs, as the OR of their ids from
 * doca_urom_service_get_plugins_list(). A new worker needs at least one. Returns
 * DOCA_ERROR_INVALID_VALUE if `plugins` is 0 or has an id that the running service lacks, and
 * DOCA_ERROR_BAD_STATE unless the context is idle.
 */
DOCA_EXPERIMENTAL doca_error_t doca_urom_worker_set_plugins(struct doca_urom_worker* worker_ctx,
                                                            uint64_t plugins);
/**
 * Confines a new worker to some of the CPUs from doca_urom_service_get_cpuset(). By default it may
 * use them all. Returns DOCA_ERROR_INVALID_VALUE if `cpuset` is empty or has a CPU that the running
 * service lacks, and DOCA_ERROR_BAD_STATE unless the context is idle.
 */
DOCA_EXPERIMENTAL doca_error_t doca_urom_worker_set_cpuset(struct doca_urom_worker* worker_ctx,
                                                           doca_cpu_set_t cpuset);
/**
 * Puts a new worker in the group `gid`. The default, UINT32_MAX, means no group. A context that
 * joins an existing worker leaves its group unchanged. Returns DOCA_ERROR_BAD_STATE unless the
 * context is idle.
 */
DOCA_EXPERIMENTAL doca_error_t doca_urom_worker_set_gid(struct doca_urom_worker* worker_ctx,
                                                        uint32_t gid);
/**
 * Sets how many command tasks may be allocated at once. The default is 1024. Returns
 * DOCA_ERROR_INVALID_VALUE unless `max_tasks` is a power of two, and DOCA_ERROR_BAD_STATE unless
 * the context is idle.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_urom_worker_set_max_inflight_tasks(struct doca_urom_worker* worker_ctx, uint32_t max_tasks);
/**
 * Sets `count` variables that a new worker gets on top of the daemon's environment. The strings are
 * copied. A context that has them cannot join an existing worker. Returns DOCA_ERROR_INVALID_VALUE
 * unless `count` is from 1 to 4096 and each string is `NAME=value` with no spaces, and
 * DOCA_ERROR_BAD_STATE unless the context is idle.
 */
DOCA_EXPERIMENTAL doca_error_t doca_urom_worker_set_env(struct doca_urom_worker* worker_ctx,
                                                        char* const env[], size_t count);

/**
 * Gets the worker's id. Before the context first runs, this is the id that was set, or
 * DOCA_UROM_WORKER_ID_ANY.
 */
DOCA_EXPERIMENTAL doca_error_t doca_urom_worker_get_id(struct doca_urom_worker* worker_ctx,
                                                       uint64_t* worker_id);
/**
 * Gets the worker's group, or UINT32_MAX if it has none. Before the context first runs, this is the
 * group that was set.
 */
DOCA_EXPERIMENTAL doca_error_t doca_urom_worker_get_gid(struct doca_urom_worker* worker_ctx,
                                                        uint32_t* worker_gid);

/* A command task carries a payload to one plugin, and ends with that plugin's notification. */

/** Runs inside doca_pe_progress() when a command ends, in success or failure. */
typedef void (*doca_urom_worker_cmd_task_completion_cb_t)(struct doca_urom_worker_cmd_task* task,
                                                          union doca_data task_user_data,
                                                          union doca_data ctx_user_data);

/**
 * Allocates a task that carries one command to a plugin. Set its plugin, payload and callback
 * before submitting it. Release the task with doca_urom_worker_cmd_task_release(). Returns
 * DOCA_ERROR_BAD_STATE unless the worker is running, and DOCA_ERROR_NO_MEMORY if all its tasks are
 * allocated.
 */
DOCA_EXPERIMENTAL doca_error_t doca_urom_worker_cmd_task_allocate(
    struct doca_urom_worker* worker_ctx, struct doca_urom_worker_cmd_task** task);
/**
 * Allocates a task that carries one command to the plugin whose id is `plugin`. Set its payload and
 * callback before submitting it. Release the task with doca_urom_worker_cmd_task_release(). Returns
 * DOCA_ERROR_BAD_STATE unless the worker is running, and DOCA_ERROR_NO_MEMORY if all its tasks are
 * allocated.
 */
DOCA_EXPERIMENTAL doca_error_t doca_urom_worker_cmd_task_allocate_init(
    struct doca_urom_worker* worker_ctx, uint64_t plugin, struct doca_urom_worker_cmd_task** task);
/**
 * Returns the task to its worker, together with its payload and response buffers. Returns
 * DOCA_ERROR_NOT_PERMITTED between the task's submission and its callback.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_urom_worker_cmd_task_release(struct doca_urom_worker_cmd_task* task);
/** Returns the command as a doca_task, for doca_task_submit(). */
DOCA_EXPERIMENTAL struct doca_task* doca_urom_worker_cmd_task_as_task(
    struct doca_urom_worker_cmd_task* task);
/**
 * Sets the id of the plugin that gets the command. Submitting the task returns
 * DOCA_ERROR_INVALID_VALUE unless the worker runs that plugin.
 */
DOCA_EXPERIMENTAL void doca_urom_worker_cmd_task_set_plugin(struct doca_urom_worker_cmd_task* task,
                                                            uint64_t plugin);
/**
 * Sets the callback that runs when the task ends, in success or failure. A task cannot be submitted
 * without one. The call has no effect on a task that is submitted.
 */
DOCA_EXPERIMENTAL void doca_urom_worker_cmd_task_set_cb(
    struct doca_urom_worker_cmd_task* task, doca_urom_worker_cmd_task_completion_cb_t cb);
/**
 * Returns the buffer in which to write the command. Its data has the greatest possible length at
 * first, so shorten it with doca_buf_set_data() to the bytes that should be sent. The buffer
 * belongs to the task: do not release or chain it.
 */
DOCA_EXPERIMENTAL struct doca_buf* doca_urom_worker_cmd_task_get_payload(
    struct doca_urom_worker_cmd_task* task);
/**
 * Returns the buffer that holds the plugin's response, which is what follows the header of its
 * notification. Returns NULL if no notification has come. The buffer belongs to the task.
 */
DOCA_EXPERIMENTAL struct doca_buf* doca_urom_worker_cmd_task_get_response(
    struct doca_urom_worker_cmd_task* task);
/**
 * Returns 32 bytes that the program may use until it releases the task. They start as zeros, and
 * are separate from the task's doca_data.
 */
DOCA_EXPERIMENTAL void* doca_urom_worker_cmd_task_get_user_data(
    struct doca_urom_worker_cmd_task* task);

/* A domain tells workers of each other's addresses and buffers. Its start is collective. */

/**
 * Starts gathering `msglen` bytes from the `sbuf` of each process into `rbuf`, in the order of the
 * processes' indexes. It stores a request for the test and free callbacks in `*req`.
 */
typedef doca_error_t (*doca_urom_domain_allgather_cb_t)(void* sbuf, void* rbuf, size_t msglen,
                                                        void* coll_info, void** req);
/** Returns DOCA_ERROR_IN_PROGRESS until the allgather request has ended, and then its result. */
typedef doca_error_t (*doca_urom_domain_req_test_cb_t)(void* req);
/** Frees an allgather request that has ended. */
typedef doca_error_t (*doca_urom_domain_req_free_cb_t)(void* req);

/** The program's own allgather. Its functions run inside doca_pe_progress(), and must not block. */
struct doca_urom_domain_oob_coll {
  doca_urom_domain_allgather_cb_t allgather;
  doca_urom_domain_req_test_cb_t req_test;
  doca_urom_domain_req_free_cb_t req_free;
  void* coll_info;        /* passed to allgather */
  uint32_t n_oob_indexes; /* how many processes take part */
  uint32_t oob_index;     /* which one this is, from 0 */
};

/**
 * Creates an idle domain, which tells workers each other's addresses and buffers. Every process
 * that takes part must start its own domain context. doca_ctx_start() returns
 * DOCA_ERROR_IN_PROGRESS, and doca_pe_progress() then makes the context run, or idle again if the
 * start fails. Free it with doca_urom_domain_destroy().
 */
DOCA_EXPERIMENTAL doca_error_t doca_urom_domain_create(struct doca_urom_domain** domain_ctx);
/**
 * Destroys an idle domain. Returns DOCA_ERROR_NOT_PERMITTED while it is starting or running, and
 * DOCA_ERROR_IN_USE while it is stopping or from inside one of its callbacks.
 */
DOCA_EXPERIMENTAL doca_error_t doca_urom_domain_destroy(struct doca_urom_domain* domain_ctx);
/** Returns the domain as a doca_ctx, which is valid until the domain is destroyed. */
DOCA_EXPERIMENTAL struct doca_ctx* doca_urom_domain_as_ctx(struct doca_urom_domain* domain_ctx);

/**
 * Sets the out-of-band allgather through which the domain's processes find each other. It is
 * required, and `*oob` is copied. Returns DOCA_ERROR_INVALID_VALUE if a callback is NULL,
 * `oob_index` is not below `n_oob_indexes` or there are more than 2^20 processes, and
 * DOCA_ERROR_BAD_STATE unless the context is idle.
 */
DOCA_EXPERIMENTAL doca_error_t doca_urom_domain_set_oob(struct doca_urom_domain* domain_ctx,
                                                        struct doca_urom_domain_oob_coll* oob);
/**
 * Sets this process's `workers_cnt` workers, and the member ids by which plugins look them up. Both
 * arrays are copied. The workers must be starting or running when the domain starts. Returns
 * DOCA_ERROR_INVALID_VALUE if two ids are equal or there are more than 2^20 workers, and
 * DOCA_ERROR_BAD_STATE unless the context is idle.
 */
DOCA_EXPERIMENTAL doca_error_t doca_urom_domain_set_workers(struct doca_urom_domain* domain_ctx,
                                                            uint64_t* domain_worker_ids,
                                                            struct doca_urom_worker** workers,
                                                            size_t workers_cnt);
/**
 * Sets how many buffers doca_urom_domain_add_buffer() may add, and forgets those that were added.
 * Returns DOCA_ERROR_INVALID_VALUE if `buffers_cnt` is above 2^20, and DOCA_ERROR_BAD_STATE unless
 * the context is idle.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_urom_domain_set_buffers_count(struct doca_urom_domain* domain_ctx, size_t buffers_cnt);
/**
 * Publishes the `buf_len` bytes at `buffer` to the domain's workers, with a packed memory handle
 * `memh` and a packed remote key `mkey`. The handle and key are copied, and either may be empty.
 * The buffer stays the caller's.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is idle and doca_urom_domain_set_buffers_count()
 * has been called, and DOCA_ERROR_FULL beyond that count. Returns DOCA_ERROR_INVALID_VALUE if the
 * buffer is empty, or the handle or key is longer than 2^20 bytes.
 */
DOCA_EXPERIMENTAL doca_error_t doca_urom_domain_add_buffer(struct doca_urom_domain* domain_ctx,
                                                           void* buffer, size_t buf_len, void* memh,
                                                           size_t memh_len, void* mkey,
                                                           size_t mkey_len);

SOFTDPU_END_C

#endif
