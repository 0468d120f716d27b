/* SPDX-License-Identifier: Apache-2.0 */
/* UROM plugins: what a worker process expects of a plugin, and what it offers one.
 *
 * A plugin is a shared object that exports these two functions:
 *
 *   doca_error_t urom_plugin_get_iface(struct urom_plugin_iface* iface);
 *   doca_error_t urom_plugin_get_version(uint64_t* version);
 */
#ifndef DOCA_UROM_PLUGIN_H_
#define DOCA_UROM_PLUGIN_H_

#include <limits.h>
#include <ucs/datastruct/list.h>

#include <doca_compat.h>
#include <doca_error.h>

SOFTDPU_BEGIN_C

/** Counts the terminator. */
#define DOCA_UROM_PLUGIN_NAME_MAX_LEN 48

/** A plugin that the daemon has found. */
struct doca_urom_service_plugin_info {
  uint64_t id;                                     /* a single bit */
  uint64_t version;                                /* from urom_plugin_get_version() */
  char plugin_name[DOCA_UROM_PLUGIN_NAME_MAX_LEN]; /* the file's name, less ".so" */
};

struct urom_worker_cmd {
  uint64_t type;         /* the plugin's id */
  uint64_t urom_context; /* names the host's task: copy it to the notification */
  uint64_t len;          /* of plugin_cmd */
  uint8_t plugin_cmd[];
};

/** One block from malloc(). The plugin unlinks and frees each one that it takes. */
struct urom_worker_cmd_desc {
  ucs_list_link_t entry;
  uint64_t dest_id; /* names the host's connection: copy it to the notification */
  struct urom_worker_cmd worker_cmd;
};

struct urom_worker_notify {
  uint64_t type;
  uint64_t urom_context;
  uint64_t len;        /* of the response, once packed */
  doca_error_t status; /* becomes the task's */
  uint32_t reserved;
  uint8_t plugin_notif[];
};

/** The plugin takes it from malloc(), and the worker frees it. */
struct urom_worker_notif_desc {
  ucs_list_link_t entry;
  uint64_t dest_id;
  struct urom_worker_notify worker_notif;
};

struct urom_worker_ctx;

/** A plugin's hooks. The worker calls them all from one thread. */
struct urom_plugin_iface {
  DOCA_STRUCT_START;
  /** Runs first. After a failure no other hook does. */
  doca_error_t (*open)(struct urom_worker_ctx* ctx);
  void (*close)(struct urom_worker_ctx* ctx);
  /** Writes this worker's address and its length; if there is too little room, only the length. */
  doca_error_t (*addr)(struct urom_worker_ctx* ctx, void* addr, size_t* addr_len);
  /** Takes commands from the list. Those that it leaves are offered again. */
  doca_error_t (*worker_cmd)(struct urom_worker_ctx* ctx, ucs_list_link_t* cmd_list);
  /** Appends finished notifications, or returns EMPTY. Polled even when no command is pending. */
  doca_error_t (*progress)(struct urom_worker_ctx* ctx, ucs_list_link_t* notif_list);
  /** Writes a notification's header and response. The length is the room, and then the total. */
  doca_error_t (*notif_pack)(struct urom_worker_notify* notif, size_t* packed_notif_len,
                             void* packed_notif);
};

/** Filled in by the worker, for the functions below. */
struct urom_domain_lookups_iface {
  doca_error_t (*addr_lookup)(struct urom_worker_ctx* ctx, uint64_t domain_id, void** addr);
  doca_error_t (*seg_lookup)(struct urom_worker_ctx* ctx, uint64_t domain_id, uint64_t va,
                             int* seg);
  doca_error_t (*memh_lookup)(struct urom_worker_ctx* ctx, uint64_t domain_id, int seg, size_t* len,
                              void** memh);
  doca_error_t (*mkey_lookup)(struct urom_worker_ctx* ctx, uint64_t domain_id, int seg, size_t* len,
                              void** rkey);
};

/** A plugin's place in a worker. It keeps its address for the worker's life. */
struct urom_worker_ctx {
  struct urom_plugin_iface iface;
  struct urom_domain_lookups_iface domain_iface;
  void* plugin_ctx; /* the plugin's own */
};

/*
 * Lookups, for any thread. `domain_id` is a member's id from doca_urom_domain_set_workers().
 * Each gives INVALID_VALUE for a NULL pointer, and NOT_FOUND for what no running domain has.
 * The results are the worker's. They last as long as their domain, and after it until later domains
 * with 1 MiB of keys and addresses have ended too.
 */

/** What the member's addr hook wrote. */
static inline doca_error_t doca_urom_worker_domain_addr_lookup(struct urom_worker_ctx* ctx,
                                                               uint64_t domain_id, void** addr) {
  return ctx ? ctx->domain_iface.addr_lookup(ctx, domain_id, addr) : DOCA_ERROR_INVALID_VALUE;
}

/** Which of the member's buffers holds the address `va`, counting from 0. */
static inline doca_error_t doca_urom_worker_domain_seg_lookup(struct urom_worker_ctx* ctx,
                                                              uint64_t domain_id, uint64_t va,
                                                              int* seg) {
  return ctx ? ctx->domain_iface.seg_lookup(ctx, domain_id, va, seg) : DOCA_ERROR_INVALID_VALUE;
}

/** The packed memory handle that was added with that buffer. */
static inline doca_error_t doca_urom_worker_domain_memh_lookup(struct urom_worker_ctx* ctx,
                                                               uint64_t domain_id, int seg,
                                                               size_t* len, void** memh) {
  return ctx ? ctx->domain_iface.memh_lookup(ctx, domain_id, seg, len, memh)
             : DOCA_ERROR_INVALID_VALUE;
}

/** The packed remote key that was added with that buffer. */
static inline doca_error_t doca_urom_worker_domain_mkey_lookup(struct urom_worker_ctx* ctx,
                                                               uint64_t domain_id, int seg,
                                                               size_t* len, void** rkey) {
  return ctx ? ctx->domain_iface.mkey_lookup(ctx, domain_id, seg, len, rkey)
             : DOCA_ERROR_INVALID_VALUE;
}

SOFTDPU_END_C

#endif
