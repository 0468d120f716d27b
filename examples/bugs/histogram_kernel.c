/* SPDX-License-Identifier: Apache-2.0 */
/* The DPA's half of histogram.c. It has a bug, which the tutorial finds and -DFIXED mends. */
#include <doca_dpa_dev.h>

__dpa_rpc__ uint64_t record(doca_dpa_dev_uintptr_t buckets, uint64_t bucket_count,
                            uint64_t percentage) {
  uint64_t* counts = (uint64_t*)buckets;
  uint64_t bucket = percentage * bucket_count / 100;
#ifdef FIXED
  if (bucket >= bucket_count) bucket = bucket_count - 1;
#endif
  if (counts[bucket] < UINT64_MAX) counts[bucket]++;
  return 0;
}
