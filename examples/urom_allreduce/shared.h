/* SPDX-License-Identifier: Apache-2.0 */
/* What the ranks and the plugin agree on.
 *
 * Each rank gives the domain its input and its output buffer. On a card, a buffer's memory handle
 * is one that UCX exported, which takes an mlx5 driver. Here it is the UCX address of the rank, so
 * a worker can connect to the buffer's owner and use the remote key there. */
#ifndef UROM_ALLREDUCE_SHARED_H_
#define UROM_ALLREDUCE_SHARED_H_

#include <stdint.h>

#define ALLREDUCE_PLUGIN "allreduce"
#define ALLREDUCE_VERSION 1

/* Where a rank's buffers are, in its own address space. */
struct rank_buffers {
  uint64_t input, output;
};

/* Sums the inputs of all ranks, each `count` int64_t, into all their outputs. */
struct allreduce_command {
  uint64_t rank, ranks, count;
  struct rank_buffers buffers;
};

struct allreduce_response {
  uint64_t first, count; /* the elements that this rank's worker summed */
};

#endif
