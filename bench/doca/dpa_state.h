/* SPDX-License-Identifier: Apache-2.0 */
/* What a DpaLink and its kernels both know. */
#ifndef SOFTDPU_BENCH_DPA_STATE_H_
#define SOFTDPU_BENCH_DPA_STATE_H_

#include <stdint.h>

/* In DPA memory. One message is in flight at a time, and whoever holds it may write here. */
struct relay {
  uint64_t rdma;
  uint64_t completion;
  uint64_t done_event;
  uint32_t mmap;
  uint32_t connection;

  uint64_t round_trips_left; /* always 0 at the end that only answers */
  uint64_t inbox, outbox;
};

#endif
