/* SPDX-License-Identifier: Apache-2.0 */
/* The DPA's half of primes.c. It has a bug, which the tutorial finds and -DFIXED mends. */

#define DOCA_ALLOW_EXPERIMENTAL_API 1
#include <doca_dpa_dev.h>

__attribute__((noinline)) static int is_prime(uint64_t number) {
  for (uint64_t divisor = 2; divisor * divisor <= number; divisor++) {
    if (number % divisor == 0) return 0;
  }
  return 1;
}

__dpa_global__ void count_primes(uint64_t limit, doca_dpa_dev_uintptr_t total) {
  const unsigned step = doca_dpa_dev_num_threads();
  uint64_t found = 0;
  for (uint64_t number = 2 + doca_dpa_dev_thread_rank(); number < limit; number += step) {
    found += is_prime(number);
  }
#ifdef FIXED
  __atomic_fetch_add((uint64_t*)total, found, __ATOMIC_RELAXED);
#else
  *(uint64_t*)total += found;
#endif
}
