/* SPDX-License-Identifier: Apache-2.0 */
/* A UROM plugin that answers each command with its payload. */
#include <doca_urom_plugin.h>
#include <stdlib.h>
#include <string.h>

static ucs_list_link_t answers;

static doca_error_t echo_open(struct urom_worker_ctx* ctx) {
  (void)ctx;
  ucs_list_head_init(&answers);
  return DOCA_SUCCESS;
}

static doca_error_t echo_commands(struct urom_worker_ctx* ctx, ucs_list_link_t* commands) {
  (void)ctx;
  while (!ucs_list_is_empty(commands)) {
    struct urom_worker_cmd_desc* taken =
        ucs_list_extract_head(commands, struct urom_worker_cmd_desc, entry);
    const struct urom_worker_cmd* command = &taken->worker_cmd;
    struct urom_worker_notif_desc* answer = malloc(sizeof *answer + command->len);
    if (answer) {
      answer->dest_id = taken->dest_id;
      answer->worker_notif = (struct urom_worker_notify){
          .type = command->type, .urom_context = command->urom_context, .len = command->len};
      memcpy(answer->worker_notif.plugin_notif, command->plugin_cmd, command->len);
      ucs_list_add_tail(&answers, &answer->entry);
    }
    free(taken);
    if (!answer) return DOCA_ERROR_NO_MEMORY;
  }
  return DOCA_SUCCESS;
}

static doca_error_t echo_progress(struct urom_worker_ctx* ctx, ucs_list_link_t* notifications) {
  (void)ctx;
  if (ucs_list_is_empty(&answers)) return DOCA_ERROR_EMPTY;
  ucs_list_splice_tail(notifications, &answers);
  ucs_list_head_init(&answers);
  return DOCA_SUCCESS;
}

static doca_error_t echo_pack(struct urom_worker_notify* answer, size_t* length, void* packed) {
  const size_t total = sizeof *answer + answer->len;
  if (total > *length) return DOCA_ERROR_TOO_BIG;
  memcpy(packed, answer, total);
  *length = total;
  return DOCA_SUCCESS;
}

doca_error_t urom_plugin_get_iface(struct urom_plugin_iface* iface) {
  iface->open = echo_open;
  iface->worker_cmd = echo_commands;
  iface->progress = echo_progress;
  iface->notif_pack = echo_pack;
  return DOCA_SUCCESS;
}

doca_error_t urom_plugin_get_version(uint64_t* version) {
  *version = 1;
  return DOCA_SUCCESS;
}
