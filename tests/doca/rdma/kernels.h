/* SPDX-License-Identifier: Apache-2.0 */
/* What the DPA tests and their kernels share. */
#ifndef SOFTDPU_TESTS_RDMA_KERNELS_H_
#define SOFTDPU_TESTS_RDMA_KERNELS_H_

#include <stdint.h>

enum verb {
  READ,
  WRITE,
  WRITE_IMM,
  SEND,
  SEND_IMM,
  FETCH_ADD,
  RECEIVE,
  ACK,
  SIGNAL_SET,
  SIGNAL_ADD
};

/* One call of a device function. */
struct order {
  enum verb verb;
  uint32_t by_buffer;
  uint64_t rdma;
  uint32_t connection;
  uint32_t flags;
  uint32_t local_mmap;
  uint32_t remote_mmap;
  uint64_t local;
  uint64_t remote; /* an address, or a remote sync event */
  uint64_t length;
  uint64_t missing_room; /* by how much the destination buffer is shorter */
  uint64_t value;        /* the immediate, addend or count */
};

/* One element of a completion context. */
struct entry {
  uint32_t type;
  uint32_t user_data;
  uint32_t immediate;
  uint32_t wr_index;
  uint32_t received_bytes;
  uint32_t syndrome;
};

/* A thread that answers each 8-byte message with the next number. */
struct echo {
  struct order receive;
  struct order reply;
  uint64_t completion;
};

#endif
