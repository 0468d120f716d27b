/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * UROM plugins: what a worker process expects of a plugin, and what it offers one.
 *
 * A plugin is a shared object that exports these two functions:
 *
 *     doca_error_t urom_plugin_get_iface(struct urom_plugin_iface* iface);
 *     doca_error_t urom_plugin_get_version(uint64_t* version);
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
  /** Opens the plugin, before any other hook runs. If it fails, no other hook is called. */
  doca_error_t (*open)(struct urom_worker_ctx* ctx);
  /** Closes a plugin that was opened, when the worker ends. It may be NULL. */
  void (*close)(struct urom_worker_ctx* ctx);
  /**
   * Writes this worker's address and its length. If `*addr_len` is too little room, it stores the
   * length that it needs and returns DOCA_ERROR_INVALID_VALUE. It may be NULL.
   */
  doca_error_t (*addr)(struct urom_worker_ctx* ctx, void* addr, size_t* addr_len);
  /** Takes commands from the list. Those that it leaves are offered again. */
  doca_error_t (*worker_cmd)(struct urom_worker_ctx* ctx, ucs_list_link_t* cmd_list);
  /** Appends finished notifications, or returns DOCA_ERROR_EMPTY. It is polled all the time. */
  doca_error_t (*progress)(struct urom_worker_ctx* ctx, ucs_list_link_t* notif_list);
  /**
   * Writes a notification's header and response to `packed_notif`. `*packed_notif_len` gives the
   * room, and receives the number of bytes written.
   */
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

/* Lookups. After a domain ends, the worker keeps the bytes that its lookups gave until later
 * domains with 1 MiB of keys and addresses have ended too. */

/**
 * Gets the worker address that a domain member's `addr` hook wrote. The hook is that of the
 * member's plugin with the caller's name, or else of its first plugin. `domain_id` is the member's
 * id from doca_urom_domain_set_workers(). Any thread may call this. The bytes belong to the worker,
 * and are valid while the domain runs. Returns DOCA_ERROR_NOT_FOUND if no running domain has the
 * member, or its plugin gave no address.
 */
static inline doca_error_t doca_urom_worker_domain_addr_lookup(struct urom_worker_ctx* ctx,
                                                               uint64_t domain_id, void** addr) {
  return ctx ? ctx->domain_iface.addr_lookup(ctx, domain_id, addr) : DOCA_ERROR_INVALID_VALUE;
}

/**
 * Gets the index, from 0, of a domain member's first buffer that holds the address `va`.
 * `domain_id` is the member's id from doca_urom_domain_set_workers(). Any thread may call this.
 * Returns DOCA_ERROR_NOT_FOUND if no running domain has the member, or none of its buffers holds
 * `va`.
 */
static inline doca_error_t doca_urom_worker_domain_seg_lookup(struct urom_worker_ctx* ctx,
                                                              uint64_t domain_id, uint64_t va,
                                                              int* seg) {
  return ctx ? ctx->domain_iface.seg_lookup(ctx, domain_id, va, seg) : DOCA_ERROR_INVALID_VALUE;
}

/**
 * Gets the packed memory handle that doca_urom_domain_add_buffer() was given for buffer `seg` of a
 * domain member, and its length. `domain_id` is the member's id from
 * doca_urom_domain_set_workers(). Any thread may call this. The bytes belong to the worker, and are
 * valid while the domain runs. Returns DOCA_ERROR_INVALID_VALUE if `seg` is negative, and
 * DOCA_ERROR_NOT_FOUND if there is no such member or buffer, or the handle is empty.
 */
static inline doca_error_t doca_urom_worker_domain_memh_lookup(struct urom_worker_ctx* ctx,
                                                               uint64_t domain_id, int seg,
                                                               size_t* len, void** memh) {
  return ctx ? ctx->domain_iface.memh_lookup(ctx, domain_id, seg, len, memh)
             : DOCA_ERROR_INVALID_VALUE;
}

/**
 * Gets the packed remote key that doca_urom_domain_add_buffer() was given for buffer `seg` of a
 * domain member, and its length. `domain_id` is the member's id from
 * doca_urom_domain_set_workers(). Any thread may call this. The bytes belong to the worker, and are
 * valid while the domain runs. Returns DOCA_ERROR_INVALID_VALUE if `seg` is negative, and
 * DOCA_ERROR_NOT_FOUND if there is no such member or buffer, or the key is empty.
 */
static inline doca_error_t doca_urom_worker_domain_mkey_lookup(struct urom_worker_ctx* ctx,
                                                               uint64_t domain_id, int seg,
                                                               size_t* len, void** rkey) {
  return ctx ? ctx->domain_iface.mkey_lookup(ctx, domain_id, seg, len, rkey)
             : DOCA_ERROR_INVALID_VALUE;
}

SOFTDPU_END_C

#endif
