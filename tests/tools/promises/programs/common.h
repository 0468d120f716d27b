/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <doca_dev.h>

#define CHECK(call) check(call, #call)

static inline void check(doca_error_t result, const char* call) {
  if (result == DOCA_SUCCESS) return;
  printf("%s: %s\n", call, doca_error_get_name(result));
  exit(EXIT_FAILURE);
}

/* Tells the test that all is set up, and leaves the rest to softdpu's threads. */
static inline void rest(const char* announcement) {
  puts(announcement);
  fflush(stdout);
  for (;;) pause();
}

static inline struct doca_dev* device_with(const char* interface) {
  struct doca_devinfo** all;
  uint32_t left;
  CHECK(doca_devinfo_create_list(&all, &left));
  for (char name[DOCA_DEVINFO_IFACE_NAME_SIZE] = ""; strcmp(name, interface) != 0;) {
    check(left-- ? DOCA_SUCCESS : DOCA_ERROR_NOT_FOUND, interface);
    CHECK(doca_devinfo_get_iface_name(all[left], name, sizeof name));
  }
  struct doca_dev* device;
  CHECK(doca_dev_open(all[left], &device));
  CHECK(doca_devinfo_destroy_list(all));
  return device;
}
