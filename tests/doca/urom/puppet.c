/* SPDX-License-Identifier: Apache-2.0 */
/* The tests' plugin. Its file's name and PUPPET_* variables choose how it misbehaves. */
#define _GNU_SOURCE

#include <dlfcn.h>
#include <doca_log.h>
#include <doca_urom_plugin.h>
#include <pthread.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "puppet.h"

DOCA_LOG_REGISTER(PUPPET);

/* In `reserved`, which is the plugin's to spoil. */
enum packing { PACK_PLAINLY = 0x5a5a5a5a, PACK_FILLING, PACK_FAILS };

static struct urom_worker_ctx* opened;
static pthread_t opener;
static bool opened_as_given = true, poll_fails;
static uint64_t polls, work_left;
static const void* last_found;
static size_t last_length;
static UCS_LIST_HEAD(finished);
static UCS_LIST_HEAD(held);

static const char* own_name(void) {
  Dl_info found;
  return dladdr(&polls, &found) ? strrchr(found.dli_fname, '/') + 1 : "";
}

static bool is_named(const char* start) { return strncmp(own_name(), start, strlen(start)) == 0; }

static size_t setting(const char* name) {
  const char* value = getenv(name);
  return value ? strtoul(value, NULL, 10) : 0;
}

__attribute__((constructor)) static void on_load(void) {
  if (is_named("aborts_on_load")) abort();
}

static void check_caller(const struct urom_worker_ctx* ctx) {
  opened_as_given &=
      ctx == opened && ctx->plugin_ctx == &polls && pthread_equal(opener, pthread_self());
}

static doca_error_t puppet_open(struct urom_worker_ctx* ctx) {
  opened = ctx;
  opener = pthread_self();
  ctx->plugin_ctx = &polls;
  if (is_named("cannot_open")) return DOCA_ERROR_NOT_FOUND;
  if (is_named("aborts_in_open")) abort();
  return DOCA_SUCCESS;
}

static struct urom_worker_notif_desc* first_of(ucs_list_link_t* list) {
  return ucs_list_extract_head(list, struct urom_worker_notif_desc, entry);
}

static void puppet_close(struct urom_worker_ctx* ctx) {
  check_caller(ctx);
  while (!ucs_list_is_empty(&held)) free(first_of(&held));
  DOCA_LOG_INFO("closed %s", own_name());
}

/* "NAME@PID", then dots up to PUPPET_ADDRESS_SIZE, then a terminator. */
static doca_error_t puppet_addr(struct urom_worker_ctx* ctx, void* addr, size_t* addr_len) {
  check_caller(ctx);
  if (setting("PUPPET_ADDR_FAILS")) return DOCA_ERROR_DRIVER;
  char text[128];
  const size_t length = (size_t)snprintf(text, sizeof text, "%s@%d", own_name(), getpid());
  const size_t room = *addr_len, padded = setting("PUPPET_ADDRESS_SIZE");
  *addr_len = padded > length ? padded : length + 1;
  if (room < *addr_len) return DOCA_ERROR_INVALID_VALUE;
  memset(addr, '.', *addr_len);
  memcpy(addr, text, length);
  ((char*)addr)[*addr_len - 1] = '\0';
  return DOCA_SUCCESS;
}

static struct urom_worker_notif_desc* answer(ucs_list_link_t* list,
                                             const struct urom_worker_cmd_desc* command,
                                             uint64_t status, const void* bytes, size_t length) {
  struct urom_worker_notif_desc* made = malloc(sizeof *made + length);
  if (!made) abort();
  made->dest_id = command->dest_id;
  made->worker_notif.type = command->worker_cmd.type;
  made->worker_notif.urom_context = command->worker_cmd.urom_context;
  made->worker_notif.len = length;
  made->worker_notif.status = (doca_error_t)status;
  made->worker_notif.reserved = PACK_PLAINLY;
  if (length != 0) memcpy(made->worker_notif.plugin_notif, bytes, length);
  ucs_list_add_tail(list, &made->entry);
  return made;
}

struct lookup {
  const struct puppet_order* order;
  doca_error_t status;
  void* bytes;
  size_t length;
  int seg;
};

static void* look_up(void* argument) {
  struct lookup* it = argument;
  const struct puppet_order* order = it->order;
  struct urom_worker_ctx* ctx = order->omission == PUPPET_NO_CONTEXT ? NULL : opened;
  const bool no_result = order->omission == PUPPET_NO_RESULT;
  void** bytes = no_result ? NULL : &it->bytes;
  size_t* length = order->omission == PUPPET_NO_LENGTH ? NULL : &it->length;
  const uint64_t id = order->number;
  if (order->lookup == PUPPET_ADDR) {
    it->status = doca_urom_worker_domain_addr_lookup(ctx, id, bytes);
    if (it->bytes) it->length = strlen(it->bytes);
  } else if (order->lookup == PUPPET_SEG) {
    it->status =
        doca_urom_worker_domain_seg_lookup(ctx, id, order->key, no_result ? NULL : &it->seg);
  } else if (order->lookup == PUPPET_MEMH) {
    it->status = doca_urom_worker_domain_memh_lookup(ctx, id, (int)order->key, length, bytes);
  } else {
    it->status = doca_urom_worker_domain_mkey_lookup(ctx, id, (int)order->key, length, bytes);
  }
  return NULL;
}

/* On a thread of its own, as plugins with threads do it. */
static void answer_lookup(const struct urom_worker_cmd_desc* command,
                          const struct puppet_order* order) {
  struct lookup it = {.order = order, .seg = -1};
  pthread_t thread;
  if (pthread_create(&thread, NULL, look_up, &it) != 0) abort();
  pthread_join(thread, NULL);
  if (it.bytes) {
    last_found = it.bytes;
    last_length = it.length;
  }
  const char digit = (char)('0' + it.seg);
  answer(&finished, command, it.status, it.seg >= 0 ? &digit : it.bytes,
         it.seg >= 0 ? 1 : it.length);
}

static void touch_forbidden_page(void) {
  volatile char* page = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  *page = 1;
}

__attribute__((no_sanitize("thread"))) static uint64_t recurse(uint64_t depth) {
  volatile char ballast[2048];
  ballast[0] = 1;
  return depth == 0 ? 0 : recurse(depth - 1) + ballast[0];
}

static void end_badly(uint64_t verb) {
  if (verb == PUPPET_EXIT) _exit(7);
  if (verb == PUPPET_FAULT) touch_forbidden_page();
  if (verb == PUPPET_OVERFLOW) recurse(UINT64_MAX);
  if (verb != PUPPET_HANG) abort();
  DOCA_LOG_INFO("hanging");
  for (;;) pause();
}

static void outlive_a_child(void) {
  const pid_t child = fork();
  if (child == 0) end_badly(PUPPET_FAULT);
  if (child < 0 || waitpid(child, NULL, 0) != child) abort();
}

static void release_held(void) {
  while (!ucs_list_is_empty(&held)) ucs_list_add_tail(&finished, &first_of(&held)->entry);
}

static doca_error_t obey(const struct urom_worker_cmd_desc* command,
                         const struct puppet_order* order) {
  const size_t length = command->worker_cmd.len - sizeof *order;
  const struct puppet_identity identity = {
      getpid(), command->dest_id, command->worker_cmd.type, command->worker_cmd.len,
      polls,    opened_as_given};
  struct urom_worker_notif_desc* made = NULL;
  switch (order->verb) {
    case PUPPET_HOLD: /* at the head */
      answer(held.next, command, order->number, order + 1, length);
      return DOCA_SUCCESS;
    case PUPPET_WORK:
      work_left = order->number;
      answer(&held, command, 0, NULL, 0);
      return DOCA_SUCCESS;
    case PUPPET_FILL:
      made = answer(&finished, command, 0, NULL, 0);
      made->worker_notif.len = order->number;
      made->worker_notif.reserved = PACK_FILLING;
      return DOCA_SUCCESS;
    case PUPPET_IDENTIFY:
      answer(&finished, command, 0, &identity, sizeof identity);
      return DOCA_SUCCESS;
    case PUPPET_LOOK_UP: answer_lookup(command, order); return DOCA_SUCCESS;
    case PUPPET_LAST_LOOKUP:
      answer(&finished, command, 0, last_found, last_length);
      return DOCA_SUCCESS;
    case PUPPET_FAIL_PACK:
      answer(&finished, command, 0, NULL, 0)->worker_notif.reserved = PACK_FAILS;
      return DOCA_SUCCESS;
    case PUPPET_REFUSE_ALOUD:
      answer(&finished, command, DOCA_ERROR_DRIVER, order + 1, length);
      return (doca_error_t)order->number;
    case PUPPET_REFUSE: return (doca_error_t)order->number;

    case PUPPET_RELEASE: release_held(); break;
    case PUPPET_ECHO_TWICE: answer(&finished, command, 0, order + 1, length); break;
    case PUPPET_MISDIRECT: answer(&finished, command, 0, NULL, 0)->dest_id = 0xbad; break;
    case PUPPET_FAIL_POLL: poll_fails = true; break;
    case PUPPET_FORK: outlive_a_child(); break;
    case PUPPET_LOG:
      DOCA_LOG_INFO("a plugin's news");
      DOCA_LOG_DBG("a plugin's detail");
      break;
    case PUPPET_ECHO:
    case PUPPET_DEFER: break;
    default: end_badly(order->verb);
  }
  answer(&finished, command, order->number, order + 1, length);
  return DOCA_SUCCESS;
}

static doca_error_t puppet_cmd(struct urom_worker_ctx* ctx, ucs_list_link_t* commands) {
  check_caller(ctx);
  while (!ucs_list_is_empty(commands)) {
    struct urom_worker_cmd_desc* command =
        ucs_list_head(commands, struct urom_worker_cmd_desc, entry);
    struct puppet_order* order = (struct puppet_order*)command->worker_cmd.plugin_cmd;
    if (command->worker_cmd.len < sizeof *order) return DOCA_ERROR_UNEXPECTED; /* and leaves it */
    if (order->verb == PUPPET_DEFER && order->number != 0) {
      --order->number;
      return DOCA_ERROR_AGAIN;
    }
    ucs_list_del(&command->entry);
    const doca_error_t status = obey(command, order);
    free(command);
    if (status != DOCA_SUCCESS) return status;
  }
  return DOCA_SUCCESS;
}

static void burn(size_t microseconds) {
  struct timespec start, now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
  do {
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  } while ((now.tv_sec - start.tv_sec) * 1000000 + (now.tv_nsec - start.tv_nsec) / 1000 <
           (long)microseconds);
}

static doca_error_t puppet_progress(struct urom_worker_ctx* ctx, ucs_list_link_t* notifications) {
  static size_t cost;
  if (++polls == 1) cost = setting("PUPPET_POLL_MICROSECONDS");
  if (cost != 0) burn(cost);
  check_caller(ctx);
  if (poll_fails) {
    poll_fails = false;
    return DOCA_ERROR_DRIVER;
  }
  if (work_left != 0) {
    if (--work_left == 0) release_held();
    return DOCA_SUCCESS;
  }
  if (ucs_list_is_empty(&finished)) return DOCA_ERROR_EMPTY;
  while (!ucs_list_is_empty(&finished))
    ucs_list_add_tail(notifications, &first_of(&finished)->entry);
  return DOCA_SUCCESS;
}

/* Like most plugins, it does not look at the room that it has. */
static doca_error_t puppet_pack(struct urom_worker_notify* notif, size_t* length, void* packed) {
  if (notif->reserved == PACK_FAILS) return DOCA_ERROR_INITIALIZATION;
  *length = sizeof *notif + notif->len;
  memcpy(packed, notif, notif->reserved == PACK_FILLING ? sizeof *notif : *length);
  if (notif->reserved == PACK_FILLING) memset((char*)packed + sizeof *notif, 'f', notif->len);
  return DOCA_SUCCESS;
}

doca_error_t urom_plugin_get_iface(struct urom_plugin_iface* iface) {
  DOCA_STRUCT_PTR_MEMSET_CTOR(iface);
  iface->open = puppet_open;
  iface->close = is_named("minimal") ? NULL : puppet_close;
  iface->addr = is_named("minimal") ? NULL : puppet_addr;
  iface->worker_cmd = puppet_cmd;
  iface->progress = is_named("no_progress") ? NULL : puppet_progress;
  iface->notif_pack = puppet_pack;
  return is_named("no_iface") ? DOCA_ERROR_NOT_SUPPORTED : DOCA_SUCCESS;
}

doca_error_t urom_plugin_get_version(uint64_t* version) {
  *version = PUPPET_VERSION;
  return DOCA_SUCCESS;
}
