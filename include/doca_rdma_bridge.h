/* SPDX-License-Identifier: Apache-2.0 */
/* Sharing protection domains and memory keys between DOCA and a program's own verbs code.
 * Run such a program with `softdpu run --verbs` or `--system-rdma`. */
#ifndef DOCA_RDMA_BRIDGE_H_
#define DOCA_RDMA_BRIDGE_H_

#include <infiniband/verbs.h>
#include <stdint.h>

#include <doca_error.h>
#include <doca_types.h>

SOFTDPU_BEGIN_C

struct doca_buf;
struct doca_dev;
struct doca_mmap;

/** The domain in which the device's mmaps are registered. It stays the device's. */
DOCA_STABLE doca_error_t doca_rdma_bridge_get_dev_pd(const struct doca_dev* dev,
                                                     struct ibv_pd** pd);

/** A device that registers mmaps in the program's own domain, which must outlive it and them. */
DOCA_STABLE doca_error_t doca_rdma_bridge_open_dev_from_pd(struct ibv_pd* pd,
                                                           struct doca_dev** dev);

/** The key for work requests: an lkey, or the rkey if the mmap was imported over RDMA. */
DOCA_STABLE doca_error_t doca_rdma_bridge_get_buf_mkey(const struct doca_buf* buf,
                                                       struct doca_dev* dev, uint32_t* mkey);
DOCA_EXPERIMENTAL doca_error_t doca_rdma_bridge_get_mmap_mkey_from_pd(const struct doca_mmap* mmap,
                                                                      struct ibv_pd* pd,
                                                                      uint32_t* mkey);

SOFTDPU_END_C

#endif
