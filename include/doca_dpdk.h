/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * The bridge between DOCA's devices and buffers, and DPDK's ports and mbufs. Link it with the
 * pkg-config module `doca-dpdk-bridge`.
 */
#ifndef DOCA_DPDK_H_
#define DOCA_DPDK_H_

#include <stddef.h>
#include <stdint.h>

#include <doca_compat.h>
#include <doca_error.h>

SOFTDPU_BEGIN_C

struct doca_buf;
struct doca_buf_inventory;
struct doca_dev;
struct doca_dev_rep;
struct doca_devinfo;
struct doca_devinfo_rep;
struct doca_dpdk_mempool;
struct rte_mbuf;
struct rte_mempool;

/** Gets whether a probe of this device may name representors. */
DOCA_EXPERIMENTAL doca_error_t doca_dpdk_cap_is_rep_port_supported(
    const struct doca_devinfo* devinfo, uint8_t* is_rep_port_supported);

/**
 * Creates a DPDK port for `dev`, and then one for each representor that `devargs` names, as in
 * "representor=sf[0-1]". Ports that exist are skipped. Other device arguments have no effect, and
 * `devargs` may be NULL. Only one thread at a time may probe.
 *
 * Returns DOCA_ERROR_BAD_STATE before rte_eal_init(), DOCA_ERROR_INVALID_VALUE if `representor=` is
 * malformed, and DOCA_ERROR_NOT_FOUND if the device has no such representor. Returns
 * DOCA_ERROR_DRIVER if all the ports exist already, or if DPDK cannot create one.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpdk_port_probe(struct doca_dev* dev, const char* devargs);
#if SOFTDPU_DOCA_MINOR >= 1
/**
 * Creates a DPDK port for `dev`, one for each representor that `devargs` names, and then one for
 * each of `reps` in order. Ports that exist are skipped. The caller still owns `reps`, and closes
 * them. Only one thread at a time may probe.
 *
 * Returns DOCA_ERROR_BAD_STATE before rte_eal_init(), DOCA_ERROR_INVALID_VALUE if `representor=` is
 * malformed, and DOCA_ERROR_NOT_FOUND if the device has no such representor. Returns
 * DOCA_ERROR_DRIVER if all the ports exist already, or if DPDK cannot create one.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpdk_port_probe_with_representors(struct doca_dev* dev,
                                                                      const char* devargs,
                                                                      struct doca_dev_rep** reps,
                                                                      size_t nb_reps);
#endif

/**
 * Gets the device of a DPDK port; for a representor's port, that is the parent device. For a probed
 * port, this is the handle that the probe was given, with no new reference. For a port that EAL
 * created, the first call opens the device, and later calls give that handle again. The call also
 * works after rte_eal_cleanup().
 *
 * Returns DOCA_ERROR_NOT_FOUND if the port is not one of a DOCA device.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpdk_port_as_dev(uint16_t port_id, struct doca_dev** dev);

/**
 * Gets the id of the device's own DPDK port, which comes before the ports of its representors.
 * Returns DOCA_ERROR_NOT_FOUND if the device has no port.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpdk_get_first_port_id(const struct doca_dev* dev,
                                                           uint16_t* port_id);

/**
 * Opens the representor of a DPDK port. The caller closes it with doca_dev_rep_close(). Returns
 * DOCA_ERROR_NOT_FOUND unless the port is that of a representor of `dev`.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpdk_open_dev_rep_by_port_id(uint16_t port_id,
                                                                 struct doca_dev* dev,
                                                                 struct doca_dev_rep** rep);

/**
 * Gets the number N by which "representor=sfN" names a representor. Returns
 * DOCA_ERROR_NOT_SUPPORTED unless it represents a sub-function.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpdk_get_rep_sf_num(const struct doca_devinfo_rep* rep,
                                                        uint16_t* sf_num);

/**
 * Gets the number N by which "representor=vfN" names a representor. Returns
 * DOCA_ERROR_NOT_SUPPORTED unless it represents a virtual function.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpdk_get_rep_vf_index(const struct doca_devinfo_rep* rep,
                                                          uint16_t* vf_idx);

/**
 * Creates a DOCA mempool, through which the mbufs of `mbuf_pool` can be used as DOCA buffers. Add a
 * device to it, and then start it. The caller frees it with doca_dpdk_mempool_destroy(), before
 * freeing `mbuf_pool`. Returns DOCA_ERROR_INVALID_VALUE if `mbuf_pool` has no memory.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpdk_mempool_create(const struct rte_mempool* mbuf_pool,
                                                        struct doca_dpdk_mempool** mempool_out);

/**
 * Destroys a DOCA mempool, and leaves DPDK's pool as it is. Returns DOCA_ERROR_IN_USE while a DOCA
 * buffer holds one of the mbufs.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpdk_mempool_destroy(struct doca_dpdk_mempool* mempool);

/**
 * Lets `dev` access the pool's memory. Returns DOCA_ERROR_NOT_PERMITTED once the mempool has
 * started, and DOCA_ERROR_ALREADY_EXIST if it already has the device.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpdk_mempool_dev_add(struct doca_dpdk_mempool* mempool,
                                                         struct doca_dev* dev);

/**
 * Sets what the mempool's devices may do with its memory, as bits of `enum doca_access_flag`. The
 * default is DOCA_ACCESS_FLAG_LOCAL_READ_WRITE.
 *
 * Returns DOCA_ERROR_BAD_STATE once the mempool has started, and DOCA_ERROR_INVALID_VALUE for
 * DOCA_ACCESS_FLAG_PCI_READ_ONLY or DOCA_ACCESS_FLAG_PCI_READ_WRITE.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpdk_mempool_set_permissions(struct doca_dpdk_mempool* mempool,
                                                                 uint32_t access_mask);

/**
 * Registers the pool's memory with the mempool's devices. Returns DOCA_ERROR_INVALID_VALUE if no
 * device has been added.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpdk_mempool_start(struct doca_dpdk_mempool* mempool);

/**
 * Takes a buffer from `inventory` for each mbuf of the chain `mbuf`, with that mbuf's memory,
 * headroom and data, and gives them as a list. The mempool and the inventory must be started.
 *
 * Each buffer, and each duplicate of it, holds a reference on its mbuf until
 * doca_buf_dec_refcount() releases it, so the caller may free `mbuf` at once. For an indirect mbuf,
 * the reference is on the direct one.
 *
 * Returns DOCA_ERROR_NO_MEMORY if the inventory runs out, and DOCA_ERROR_INVALID_VALUE if an mbuf's
 * data is not in the pool.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpdk_mempool_mbuf_to_buf(struct doca_dpdk_mempool* mempool,
                                                             struct doca_buf_inventory* inventory,
                                                             struct rte_mbuf* mbuf,
                                                             struct doca_buf** buf);

SOFTDPU_END_C

#endif
