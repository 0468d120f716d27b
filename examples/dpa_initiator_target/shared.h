/* SPDX-License-Identifier: Apache-2.0 */
/* What the host program and its kernels both know. */
#ifndef DPA_INITIATOR_TARGET_SHARED_H_
#define DPA_INITIATOR_TARGET_SHARED_H_

#include <stdint.h>

enum { CONNECTION_COUNT = 2, MESSAGE_COUNT = 6, MESSAGE_ROOM = 64 };

/* The target's record of one message. */
struct receipt {
  uint32_t connection;
  uint32_t immediate;
  uint32_t length;
  uint32_t intact; /* 1 if the immediate is the text's checksum */
  char text[MESSAGE_ROOM];
};

/* All that the target's two threads have, in DPA memory. */
struct target_state {
  /* Handles, from the host. */
  uint64_t rdma;
  uint64_t completion;
  uint64_t reporter;
  uint64_t done_event;
  uint32_t mmap;

  char inbox[MESSAGE_ROOM]; /* the only receive buffer */
  uint32_t received;
  struct receipt receipts[MESSAGE_COUNT];
};

static inline uint32_t checksum(const char* text, uint32_t length) {
  uint32_t sum = length;
  for (uint32_t i = 0; i < length; i++) sum = sum * 31 + (unsigned char)text[i];
  return sum;
}

#endif
