/* SPDX-License-Identifier: Apache-2.0 */
/* What the programs of docs/debugging/tutorial.md share. There is no bug here. */
#pragma once

#include <doca_dev.h>
#include <doca_error.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call) check((call), #call)

static inline void check(doca_error_t result, const char* call) {
  if (result == DOCA_SUCCESS) return;
  fprintf(stderr, "%s failed: %s\n", call, doca_error_get_descr(result));
  exit(EXIT_FAILURE);
}

/* Opens the first device for which the capability query `is_able` succeeds. */
static inline struct doca_dev* open_device(doca_error_t (*is_able)(const struct doca_devinfo*)) {
  struct doca_devinfo** list;
  uint32_t count;
  struct doca_dev* dev = NULL;

  CHECK(doca_devinfo_create_list(&list, &count));
  for (uint32_t i = 0; i < count && !dev; i++) {
    if (is_able(list[i]) == DOCA_SUCCESS) CHECK(doca_dev_open(list[i], &dev));
  }
  CHECK(doca_devinfo_destroy_list(list));
  if (!dev) check(DOCA_ERROR_NOT_FOUND, "looking for a device");
  return dev;
}
