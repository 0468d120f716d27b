/* SPDX-License-Identifier: Apache-2.0 */
/* Has four DPA threads count the primes below a million. The bug is in primes_kernel.c. */

#include <doca_dpa.h>
#include <doca_sync_event.h>
#include <inttypes.h>

#include "common.h"

/* dpacc defines these. */
extern struct doca_dpa_app* primes_app;
extern doca_dpa_func_t count_primes;

int main(void) {
  struct doca_dev* dev = open_device(doca_dpa_cap_is_supported);
  struct doca_dpa* dpa;
  CHECK(doca_dpa_create(dev, &dpa));
  CHECK(doca_dpa_set_app(dpa, primes_app));
  CHECK(doca_dpa_start(dpa));

  struct doca_sync_event* done;
  CHECK(doca_sync_event_create(&done));
  CHECK(doca_sync_event_add_publisher_location_dpa(done, dpa));
  CHECK(doca_sync_event_add_subscriber_location_cpu(done, dev));
  CHECK(doca_sync_event_start(done));

  uint64_t count = 0;
  doca_dpa_dev_uintptr_t total;
  CHECK(doca_dpa_mem_alloc(dpa, sizeof count, &total));
  CHECK(doca_dpa_h2d_memcpy(dpa, total, &count, sizeof count));

  const uint64_t limit = 1000000;
  CHECK(doca_dpa_kernel_launch_update_set(dpa, NULL, 0, done, 1, 4, count_primes, limit, total));
  CHECK(doca_sync_event_wait_gt(done, 0, UINT64_MAX));
  CHECK(doca_dpa_d2h_memcpy(dpa, &count, total, sizeof count));
  printf("%" PRIu64 " primes\n", count);

  CHECK(doca_dpa_mem_free(dpa, total));
  CHECK(doca_sync_event_destroy(done));
  CHECK(doca_dpa_destroy(dpa));
  CHECK(doca_dev_close(dev));
  return EXIT_SUCCESS;
}
