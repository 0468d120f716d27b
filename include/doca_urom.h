/* SPDX-License-Identifier: Apache-2.0 */
/* UROM: a host program hands commands to plugins, which run in worker processes on the DPU. */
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
#define DOCA_CPU_ZERO(set) UCS_CPU_ZERO(set)
#define DOCA_CPU_SET(cpu, set) UCS_CPU_SET(cpu, set)
#define doca_cpu_is_set(cpu, set) ucs_cpu_is_set(cpu, set)

/* A service is a connection to the daemon. It starts and stops at once. */

DOCA_EXPERIMENTAL doca_error_t doca_urom_service_create(struct doca_urom_service** service_ctx);
/** NOT_PERMITTED while it runs, IN_USE while it is stopping. Its workers may outlive it. */
DOCA_EXPERIMENTAL doca_error_t doca_urom_service_destroy(struct doca_urom_service* service_ctx);
DOCA_EXPERIMENTAL struct doca_ctx* doca_urom_service_as_ctx(struct doca_urom_service* service_ctx);

/** Required. The device must be one of the host's. */
DOCA_EXPERIMENTAL doca_error_t doca_urom_service_set_dev(struct doca_urom_service* service_ctx,
                                                         struct doca_dev* dev);
/** How many different workers this context may use at once: a power of two. */
DOCA_EXPERIMENTAL doca_error_t
doca_urom_service_set_max_workers(struct doca_urom_service* service_ctx, uint32_t max_workers);
/** The size of the largest command or notification, with its header. 4096 unless set. */
DOCA_EXPERIMENTAL doca_error_t
doca_urom_service_set_max_comm_msg_size(struct doca_urom_service* service_ctx, size_t msg_size);

/** The plugins of a running service, valid until it starts again. NOT_FOUND if there are none. */
DOCA_EXPERIMENTAL doca_error_t doca_urom_service_get_plugins_list(
    struct doca_urom_service* service_ctx, const struct doca_urom_service_plugin_info** plugins,
    size_t* plugins_count);
/** The CPUs that a running service's workers may use. */
DOCA_EXPERIMENTAL doca_error_t doca_urom_service_get_cpuset(struct doca_urom_service* service_ctx,
                                                            doca_cpu_set_t* cpuset);

/* A group query asks the daemon for the ids of its workers that have one group id. */

/** Runs inside doca_pe_progress(), on success and on failure. */
typedef void (*doca_urom_service_get_workers_by_gid_task_completion_cb_t)(
    struct doca_urom_service_get_workers_by_gid_task* task, union doca_data task_user_data,
    union doca_data ctx_user_data);

/** NO_MEMORY when all the tasks are taken. */
DOCA_EXPERIMENTAL doca_error_t doca_urom_service_get_workers_by_gid_task_allocate(
    struct doca_urom_service* service_ctx, struct doca_urom_service_get_workers_by_gid_task** task);
DOCA_EXPERIMENTAL doca_error_t doca_urom_service_get_workers_by_gid_task_allocate_init(
    struct doca_urom_service* service_ctx, uint32_t gid,
    doca_urom_service_get_workers_by_gid_task_completion_cb_t cb,
    struct doca_urom_service_get_workers_by_gid_task** task);
/** NOT_PERMITTED between the task's submission and its callback. */
DOCA_EXPERIMENTAL doca_error_t doca_urom_service_get_workers_by_gid_task_release(
    struct doca_urom_service_get_workers_by_gid_task* task);
DOCA_EXPERIMENTAL struct doca_task* doca_urom_service_get_workers_by_gid_task_as_task(
    struct doca_urom_service_get_workers_by_gid_task* task);
DOCA_EXPERIMENTAL void doca_urom_service_get_workers_by_gid_task_set_gid(
    struct doca_urom_service_get_workers_by_gid_task* task, uint32_t gid);
DOCA_EXPERIMENTAL void doca_urom_service_get_workers_by_gid_task_set_cb(
    struct doca_urom_service_get_workers_by_gid_task* task,
    doca_urom_service_get_workers_by_gid_task_completion_cb_t cb);
/** The answer, in rising order. The array is the task's. */
DOCA_EXPERIMENTAL size_t doca_urom_service_get_workers_by_gid_task_get_workers_count(
    struct doca_urom_service_get_workers_by_gid_task* task);
DOCA_EXPERIMENTAL const uint64_t* doca_urom_service_get_workers_by_gid_task_get_worker_ids(
    struct doca_urom_service_get_workers_by_gid_task* task);

/* A worker context is a connection to a worker process. It starts and stops in progress calls. */

/** Asks for a new worker, with an id that the daemon picks. */
#define DOCA_UROM_WORKER_ID_ANY (-1ULL)

DOCA_EXPERIMENTAL doca_error_t doca_urom_worker_create(struct doca_urom_worker** worker_ctx);
/** IN_USE unless the context is idle. */
DOCA_EXPERIMENTAL doca_error_t doca_urom_worker_destroy(struct doca_urom_worker* worker_ctx);
DOCA_EXPERIMENTAL struct doca_ctx* doca_urom_worker_as_ctx(struct doca_urom_worker* worker_ctx);

/** Required. The service must be running when the worker starts, and may be another thread's. */
DOCA_EXPERIMENTAL doca_error_t doca_urom_worker_set_service(struct doca_urom_worker* worker_ctx,
                                                            struct doca_urom_service* service_ctx);
/** The start joins the daemon's worker with this id, or spawns one if there is none. */
DOCA_EXPERIMENTAL doca_error_t doca_urom_worker_set_id(struct doca_urom_worker* worker_ctx,
                                                       uint64_t worker_id);
/** The ids of the plugins that the worker is to run, or-ed together. */
DOCA_EXPERIMENTAL doca_error_t doca_urom_worker_set_plugins(struct doca_urom_worker* worker_ctx,
                                                            uint64_t plugins);
/** Confines a new worker to some of the service's CPUs. */
DOCA_EXPERIMENTAL doca_error_t doca_urom_worker_set_cpuset(struct doca_urom_worker* worker_ctx,
                                                           doca_cpu_set_t cpuset);
/** Puts a new worker in a group. */
DOCA_EXPERIMENTAL doca_error_t doca_urom_worker_set_gid(struct doca_urom_worker* worker_ctx,
                                                        uint32_t gid);
/** How many command tasks may be allocated at once: a power of two. */
DOCA_EXPERIMENTAL doca_error_t
doca_urom_worker_set_max_inflight_tasks(struct doca_urom_worker* worker_ctx, uint32_t max_tasks);
/** Copies "NAME=value" strings, with no spaces. The start then fails if the worker exists. */
DOCA_EXPERIMENTAL doca_error_t doca_urom_worker_set_env(struct doca_urom_worker* worker_ctx,
                                                        char* const env[], size_t count);

/** What was set, or once the context runs, what the worker has. No group reads as UINT32_MAX. */
DOCA_EXPERIMENTAL doca_error_t doca_urom_worker_get_id(struct doca_urom_worker* worker_ctx,
                                                       uint64_t* worker_id);
DOCA_EXPERIMENTAL doca_error_t doca_urom_worker_get_gid(struct doca_urom_worker* worker_ctx,
                                                        uint32_t* worker_gid);

/* A command task carries a payload to one plugin, and ends with that plugin's notification. */

/** Runs inside doca_pe_progress(), on success and on failure. */
typedef void (*doca_urom_worker_cmd_task_completion_cb_t)(struct doca_urom_worker_cmd_task* task,
                                                          union doca_data task_user_data,
                                                          union doca_data ctx_user_data);

/** NO_MEMORY when all the tasks are taken. */
DOCA_EXPERIMENTAL doca_error_t doca_urom_worker_cmd_task_allocate(
    struct doca_urom_worker* worker_ctx, struct doca_urom_worker_cmd_task** task);
DOCA_EXPERIMENTAL doca_error_t doca_urom_worker_cmd_task_allocate_init(
    struct doca_urom_worker* worker_ctx, uint64_t plugin, struct doca_urom_worker_cmd_task** task);
/** NOT_PERMITTED between the task's submission and its callback. */
DOCA_EXPERIMENTAL doca_error_t
doca_urom_worker_cmd_task_release(struct doca_urom_worker_cmd_task* task);
DOCA_EXPERIMENTAL struct doca_task* doca_urom_worker_cmd_task_as_task(
    struct doca_urom_worker_cmd_task* task);
DOCA_EXPERIMENTAL void doca_urom_worker_cmd_task_set_plugin(struct doca_urom_worker_cmd_task* task,
                                                            uint64_t plugin);
DOCA_EXPERIMENTAL void doca_urom_worker_cmd_task_set_cb(
    struct doca_urom_worker_cmd_task* task, doca_urom_worker_cmd_task_completion_cb_t cb);
/** The task's own buffer. Its data fills it at first: shorten that to what should be sent. */
DOCA_EXPERIMENTAL struct doca_buf* doca_urom_worker_cmd_task_get_payload(
    struct doca_urom_worker_cmd_task* task);
/** The task's own buffer, with what follows the notification's header. NULL if none came. */
DOCA_EXPERIMENTAL struct doca_buf* doca_urom_worker_cmd_task_get_response(
    struct doca_urom_worker_cmd_task* task);
/** 32 bytes for the program, apart from the task's doca_data. */
DOCA_EXPERIMENTAL void* doca_urom_worker_cmd_task_get_user_data(
    struct doca_urom_worker_cmd_task* task);

/* A domain tells workers of each other's addresses and buffers. Its start is collective. */

/** Starts gathering `msglen` bytes from each process, in the order of their indexes. */
typedef doca_error_t (*doca_urom_domain_allgather_cb_t)(void* sbuf, void* rbuf, size_t msglen,
                                                        void* coll_info, void** req);
/** IN_PROGRESS until the request has ended. */
typedef doca_error_t (*doca_urom_domain_req_test_cb_t)(void* req);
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

DOCA_EXPERIMENTAL doca_error_t doca_urom_domain_create(struct doca_urom_domain** domain_ctx);
/** NOT_PERMITTED while it starts or runs, IN_USE while it is stopping. */
DOCA_EXPERIMENTAL doca_error_t doca_urom_domain_destroy(struct doca_urom_domain* domain_ctx);
DOCA_EXPERIMENTAL struct doca_ctx* doca_urom_domain_as_ctx(struct doca_urom_domain* domain_ctx);

/** Required. The structure is copied. */
DOCA_EXPERIMENTAL doca_error_t doca_urom_domain_set_oob(struct doca_urom_domain* domain_ctx,
                                                        struct doca_urom_domain_oob_coll* oob);
/** This process's workers, and the ids by which lookups will know them. */
DOCA_EXPERIMENTAL doca_error_t doca_urom_domain_set_workers(struct doca_urom_domain* domain_ctx,
                                                            uint64_t* domain_worker_ids,
                                                            struct doca_urom_worker** workers,
                                                            size_t workers_cnt);
/** Makes room for buffers, and forgets those that were added. */
DOCA_EXPERIMENTAL doca_error_t
doca_urom_domain_set_buffers_count(struct doca_urom_domain* domain_ctx, size_t buffers_cnt);
/** Copies the packed handle and key; either may be empty. FULL beyond the count. */
DOCA_EXPERIMENTAL doca_error_t doca_urom_domain_add_buffer(struct doca_urom_domain* domain_ctx,
                                                           void* buffer, size_t buf_len, void* memh,
                                                           size_t memh_len, void* mkey,
                                                           size_t mkey_len);

SOFTDPU_END_C

#endif
