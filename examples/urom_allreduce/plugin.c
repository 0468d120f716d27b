/* SPDX-License-Identifier: Apache-2.0 */
/* The plugin's hooks. It carries out one command at a time; the sums are in reduction.c. */

#include "reduction.h"

struct plugin {
  struct transport transport;
  struct reduction* reduction;                 /* the one under way, or one that failed */
  struct urom_worker_notif_desc* notification; /* what will answer it */
};

static doca_error_t plugin_open(struct urom_worker_ctx* ctx) {
  struct plugin* plugin = calloc(1, sizeof *plugin);
  if (!plugin) return DOCA_ERROR_NO_MEMORY;
  if (transport_open(&plugin->transport) != UCS_OK) {
    free(plugin);
    return DOCA_ERROR_INITIALIZATION;
  }
  ctx->plugin_ctx = plugin;
  return DOCA_SUCCESS;
}

static void plugin_close(struct urom_worker_ctx* ctx) {
  struct plugin* plugin = ctx->plugin_ctx;
  transport_close(&plugin->transport);
  reduction_destroy(plugin->reduction);
  free(plugin->notification);
  free(plugin);
}

static doca_error_t plugin_addr(struct urom_worker_ctx* ctx, void* addr, size_t* addr_len) {
  const struct transport* transport = &((struct plugin*)ctx->plugin_ctx)->transport;
  const size_t room = *addr_len;
  *addr_len = transport->address_length;
  if (room < *addr_len) return DOCA_ERROR_INVALID_VALUE;
  memcpy(addr, transport->address, *addr_len);
  return DOCA_SUCCESS;
}

static doca_error_t begin(struct urom_worker_ctx* ctx, const struct urom_worker_cmd_desc* given) {
  struct plugin* plugin = ctx->plugin_ctx;
  struct allreduce_command command;
  if (plugin->reduction) return DOCA_ERROR_IN_USE;
  if (given->worker_cmd.len != sizeof command) return DOCA_ERROR_INVALID_VALUE;
  memcpy(&command, given->worker_cmd.plugin_cmd, sizeof command);
  if (command.rank >= command.ranks) return DOCA_ERROR_INVALID_VALUE;

  struct urom_worker_notif_desc* answer =
      calloc(1, sizeof *answer + sizeof(struct allreduce_response));
  plugin->reduction = answer ? reduction_create(ctx, plugin->transport.worker, &command) : NULL;
  if (!plugin->reduction) {
    free(answer);
    return DOCA_ERROR_NO_MEMORY;
  }
  const struct allreduce_response slice = reduction_slice(plugin->reduction);
  answer->dest_id = given->dest_id;
  answer->worker_notif.type = given->worker_cmd.type;
  answer->worker_notif.urom_context = given->worker_cmd.urom_context;
  answer->worker_notif.len = sizeof slice;
  memcpy(answer->worker_notif.plugin_notif, &slice, sizeof slice);
  plugin->notification = answer;
  return DOCA_SUCCESS;
}

static doca_error_t plugin_cmd(struct urom_worker_ctx* ctx, ucs_list_link_t* cmd_list) {
  doca_error_t status = DOCA_SUCCESS;
  while (status == DOCA_SUCCESS && !ucs_list_is_empty(cmd_list)) {
    struct urom_worker_cmd_desc* given =
        ucs_list_extract_head(cmd_list, struct urom_worker_cmd_desc, entry);
    status = begin(ctx, given);
    free(given);
  }
  return status;
}

static doca_error_t plugin_progress(struct urom_worker_ctx* ctx, ucs_list_link_t* notif_list) {
  struct plugin* plugin = ctx->plugin_ctx;
  const unsigned events = ucp_worker_progress(plugin->transport.worker);
  if (!plugin->notification) return DOCA_ERROR_EMPTY;
  const doca_error_t status = reduction_advance(plugin->reduction);
  /* SUCCESS with no notification keeps the worker from napping while data moves. */
  if (status == DOCA_ERROR_IN_PROGRESS) return events != 0 ? DOCA_SUCCESS : DOCA_ERROR_EMPTY;

  plugin->notification->worker_notif.status = status;
  ucs_list_add_tail(notif_list, &plugin->notification->entry);
  plugin->notification = NULL;
  if (status == DOCA_SUCCESS) {
    reduction_destroy(plugin->reduction);
    plugin->reduction = NULL;
  }
  return DOCA_SUCCESS;
}

static doca_error_t plugin_pack(struct urom_worker_notify* notif, size_t* length, void* packed) {
  if (*length < sizeof *notif + notif->len) return DOCA_ERROR_TOO_BIG;
  *length = sizeof *notif + notif->len;
  memcpy(packed, notif, *length);
  return DOCA_SUCCESS;
}

doca_error_t urom_plugin_get_iface(struct urom_plugin_iface* iface) {
  *iface = (struct urom_plugin_iface){DOCA_STRUCT_CTOR_LIST_START, .open = plugin_open,
                                      .close = plugin_close,       .addr = plugin_addr,
                                      .worker_cmd = plugin_cmd,    .progress = plugin_progress,
                                      .notif_pack = plugin_pack};
  return DOCA_SUCCESS;
}

doca_error_t urom_plugin_get_version(uint64_t* version) {
  *version = ALLREDUCE_VERSION;
  return DOCA_SUCCESS;
}
