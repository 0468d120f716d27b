/* SPDX-License-Identifier: Apache-2.0 */
#include "common.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void fail(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fputs("cold_storage: ", stderr);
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
