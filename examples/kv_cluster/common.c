/* SPDX-License-Identifier: Apache-2.0 */
#include "common.h"

#include <errno.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void fail(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fputs("kv_cluster: ", stderr);
  vfprintf(stderr, format, arguments);
  va_end(arguments);
  fputc('\n', stderr);
  exit(EXIT_FAILURE);
}

void require_success(doca_error_t result, const char* call) {
  if (result != DOCA_SUCCESS) fail("%s gave %s", call, doca_error_get_name(result));
}

struct doca_dev* open_first_device(void) {
  struct doca_devinfo** list;
  uint32_t count;
  struct doca_dev* dev;
  MUST(doca_devinfo_create_list(&list, &count));
  if (count == 0) fail("there is no device");
  MUST(doca_dev_open(list[0], &dev));
  MUST(doca_devinfo_destroy_list(list));
  return dev;
}

struct doca_mmap* start_mmap(struct doca_dev* dev, void* memory, size_t size, uint32_t access) {
  struct doca_mmap* mmap;
  MUST(doca_mmap_create(&mmap));
  MUST(doca_mmap_add_dev(mmap, dev));
  MUST(doca_mmap_set_memrange(mmap, memory, size));
  MUST(doca_mmap_set_permissions(mmap, access));
  MUST(doca_mmap_start(mmap));
  return mmap;
}

void progress_or_sleep(struct doca_pe* pe) {
  if (doca_pe_progress(pe)) return;
  struct pollfd handle = {.events = POLLIN};
  MUST(doca_pe_get_notification_handle(pe, &handle.fd));
  MUST(doca_pe_request_notification(pe));
  if (poll(&handle, 1, -1) < 0 && errno != EINTR) fail("cannot poll: %s", strerror(errno));
  MUST(doca_pe_clear_notification(pe, handle.fd));
}

enum doca_ctx_states state_of(const struct doca_ctx* ctx) {
  enum doca_ctx_states state;
  MUST(doca_ctx_get_state(ctx, &state));
  return state;
}

void free_message_task(struct doca_comch_task_send* task, union doca_data task_data,
                       union doca_data ctx_data) {
  (void)task_data;
  (void)ctx_data;
  doca_task_free(doca_comch_task_send_as_task(task));
}
