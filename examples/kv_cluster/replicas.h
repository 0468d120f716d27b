/* SPDX-License-Identifier: Apache-2.0 */
/* The store. Each DPU has a log of its own puts, and a copy of each other's, which that DPU appends
 * to by RDMA writes. Nothing is overwritten, so a DPU that dies in a write damages no value. */

#ifndef KV_CLUSTER_REPLICAS_H_
#define KV_CLUSTER_REPLICAS_H_

#include "common.h"

struct record {
  char key[KEY_SIZE];
  uint8_t value[VALUE_SIZE];
  uint64_t version; /* 0 until the record is whole: a write's last bytes land last */
};

/* Returns once all the nodes are connected, with the mmap that holds the records. Start the nodes
 * in the order of their numbers. */
struct doca_mmap* replicas_start(struct doca_dev* dev, struct doca_pe* pe,
                                 struct doca_buf_inventory* inventory, unsigned node,
                                 unsigned node_count);

/* The key's newest record; NULL if it has none. */
struct record* replicas_find(const char* key);

/* Where the next value goes; NULL if the log is full. */
struct record* replicas_next(void);

/* Gives that value its key, and copies it to each living DPU. False unless most of the DPUs have
 * it. */
bool replicas_commit(const char* key);

#endif
