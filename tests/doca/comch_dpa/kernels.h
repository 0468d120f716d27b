/* SPDX-License-Identifier: Apache-2.0 */
/* What the tests and their kernels share. Kernels reach these through plain host pointers. */
#ifndef TESTS_COMCH_DPA_KERNELS_H_
#define TESTS_COMCH_DPA_KERNELS_H_

#include <stdint.h>

struct seen_message {
  uint32_t producer_id, user_data, length;
  char bytes[32];
};

struct seen_result {
  uint32_t type, user_data, position, syndrome;
};

/* A thread's argument. Each thread uses what it needs. */
struct plan {
  uint64_t completion, consumer, producer;
  uint32_t reply_to;
  uint64_t entered, gate; /* sync events */
  struct seen_message held;
};

#endif
