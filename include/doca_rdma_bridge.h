/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * The RDMA bridge: sharing protection domains and memory keys between DOCA and a program's own
 * verbs code. Run such a program with `softdpu run --verbs` or `--system-rdma`.
 */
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

/**
 * Gets the protection domain in which the mmaps of `dev` are registered. The caller must not
 * deallocate a domain that DOCA made.
 *
 * With `--system-rdma`, softdpu stops reading the device's asynchronous events after this call, and
 * leaves them to the program.
 */
DOCA_STABLE doca_error_t doca_rdma_bridge_get_dev_pd(const struct doca_dev* dev,
                                                     struct ibv_pd** pd);

/**
 * Opens a DOCA device that registers mmaps in the program's own protection domain `pd`. The caller
 * closes the device with doca_dev_close(), and must keep `pd` until the device and its mmaps are
 * gone.
 *
 * Returns DOCA_ERROR_INVALID_VALUE if `pd` is not on a device that DOCA uses in this process, is a
 * domain that DOCA made, or belongs to an open DOCA device already.
 */
DOCA_STABLE doca_error_t doca_rdma_bridge_open_dev_from_pd(struct ibv_pd* pd,
                                                           struct doca_dev** dev);

/**
 * Gets the memory key that a work request needs for `buf`. This is its lkey on `dev`, or its rkey
 * if the buffer's mmap was imported from an RDMA export.
 *
 * Returns DOCA_ERROR_INVALID_VALUE if the mmap is not started, or if an lkey is needed and the mmap
 * does not have `dev`. With `--system-rdma`, returns DOCA_ERROR_NOT_SUPPORTED for a buffer in a PCI
 * import.
 */
DOCA_STABLE doca_error_t doca_rdma_bridge_get_buf_mkey(const struct doca_buf* buf,
                                                       struct doca_dev* dev, uint32_t* mkey);

/**
 * Gets the memory key that a work request needs for `mmap` in the protection domain `pd`. This is
 * its lkey, or its rkey if the mmap was imported from an RDMA export.
 *
 * Returns DOCA_ERROR_NOT_PERMITTED if the mmap is not started, and DOCA_ERROR_NOT_FOUND if none of
 * its devices uses `pd`.
 */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_bridge_get_mmap_mkey_from_pd(const struct doca_mmap* mmap,
                                                                      struct ibv_pd* pd,
                                                                      uint32_t* mkey);

SOFTDPU_END_C

#endif
