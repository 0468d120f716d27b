/* SPDX-License-Identifier: Apache-2.0 */
/* Has the DPA sort eight percentages into ten buckets, and prints the counts.
 * The bug is in histogram_kernel.c. */
#include <doca_dpa.h>
#include <inttypes.h>

#include "common.h"

/* dpacc defines these. */
extern struct doca_dpa_app* histogram_app;
extern doca_dpa_func_t record;

static const uint64_t percentages[] = {12, 47, 55, 58, 73, 91, 100, 34};

int main(void) {
  struct doca_dev* dev = open_device(doca_dpa_cap_is_supported);
  struct doca_dpa* dpa;
  CHECK(doca_dpa_create(dev, &dpa));
  CHECK(doca_dpa_set_app(dpa, histogram_app));
  CHECK(doca_dpa_start(dpa));

  uint64_t counts[10] = {0};
  const uint64_t bucket_count = sizeof counts / sizeof *counts;
  doca_dpa_dev_uintptr_t buckets;
  CHECK(doca_dpa_mem_alloc(dpa, sizeof counts, &buckets));
  CHECK(doca_dpa_h2d_memcpy(dpa, buckets, counts, sizeof counts));

  const size_t sample_count = sizeof percentages / sizeof *percentages;
  doca_error_t result = DOCA_SUCCESS;
  for (size_t i = 0; i < sample_count && result == DOCA_SUCCESS; i++) {
    uint64_t unused;
    result = doca_dpa_rpc(dpa, record, &unused, buckets, bucket_count, percentages[i]);
  }
  if (result == DOCA_SUCCESS) result = doca_dpa_d2h_memcpy(dpa, counts, buckets, sizeof counts);

  CHECK(doca_dpa_mem_free(dpa, buckets));
  CHECK(doca_dpa_destroy(dpa));
  CHECK(doca_dev_close(dev));
  check(result, "counting");

  uint64_t total = 0;
  for (size_t i = 0; i < bucket_count; i++) {
    printf("%" PRIu64 " ", counts[i]);
    total += counts[i];
  }
  printf("(%" PRIu64 " of %zu samples)\n", total, sample_count);
  return EXIT_SUCCESS;
}
