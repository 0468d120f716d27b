/* SPDX-License-Identifier: Apache-2.0 */
/* The host half of the apps that the tests build: calls the RPC `entry` and prints its result.
 * The RPC gets two words. Once it sets the first, another thread stores 42 in the second. */
#include <doca_dev.h>
#include <doca_dpa.h>
#include <inttypes.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

extern struct doca_dpa_app* app;
doca_dpa_func_t entry;

static uint64_t words[2];

static void check(doca_error_t result) {
  if (result != DOCA_SUCCESS) exit(EXIT_FAILURE);
}

static void* answer(void* unused) {
  while (!__atomic_load_n(&words[0], __ATOMIC_RELAXED)) sched_yield();
  __atomic_store_n(&words[1], 42, __ATOMIC_RELAXED);
  return unused;
}

int main(void) {
  struct doca_devinfo** devices = NULL;
  uint32_t count = 0;
  struct doca_dev* device = NULL;
  struct doca_dpa* dpa = NULL;
  check(doca_devinfo_create_list(&devices, &count));
  check(doca_dev_open(devices[0], &device));
  check(doca_dpa_create(device, &dpa));
  check(doca_dpa_set_app(dpa, app));
  check(doca_dpa_start(dpa));

  pthread_t answerer;
  if (pthread_create(&answerer, NULL, answer, NULL) != 0) return EXIT_FAILURE;
  uint64_t result = 0;
  check(doca_dpa_rpc(dpa, entry, &result, words));
  __atomic_store_n(&words[0], 1, __ATOMIC_RELAXED);
  pthread_join(answerer, NULL);
  printf("%" PRIu64 "\n", result);

  check(doca_dpa_destroy(dpa));
  check(doca_dev_close(device));
  check(doca_devinfo_destroy_list(devices));
  return EXIT_SUCCESS;
}
