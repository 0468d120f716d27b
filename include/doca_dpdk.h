/* SPDX-License-Identifier: Apache-2.0 */
/* The bridge between DOCA's devices and DPDK's ports. Link it with the module doca-dpdk-bridge. */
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

/** Whether a probe of this device may name representors. */
DOCA_EXPERIMENTAL doca_error_t doca_dpdk_cap_is_rep_port_supported(
    const struct doca_devinfo* devinfo, uint8_t* is_rep_port_supported);

/** After rte_eal_init(), makes a DPDK port for `dev`, then one for each representor that `devargs`
 * names, as in "representor=sf[0-1]". Other arguments have no effect. One thread at a time. */
DOCA_EXPERIMENTAL doca_error_t doca_dpdk_port_probe(struct doca_dev* dev, const char* devargs);
#if SOFTDPU_DOCA_MINOR >= 1
/** The same, then a port for each of `reps` in order. They stay the program's to close. */
DOCA_EXPERIMENTAL doca_error_t doca_dpdk_port_probe_with_representors(struct doca_dev* dev,
                                                                      const char* devargs,
                                                                      struct doca_dev_rep** reps,
                                                                      size_t nb_reps);
#endif

/** Lends the handle that was probed, which for a representor's port is its parent's. For a port of
 * EAL's `-a`, the first call opens the device. Works after rte_eal_cleanup() too. */
DOCA_EXPERIMENTAL doca_error_t doca_dpdk_port_as_dev(uint16_t port_id, struct doca_dev** dev);
/** The device's own port, which its representors' follow. NOT_FOUND if it has none. */
DOCA_EXPERIMENTAL doca_error_t doca_dpdk_get_first_port_id(const struct doca_dev* dev,
                                                           uint16_t* port_id);
/** A new handle, for the program to close. NOT_FOUND unless the port is a representor of `dev`. */
DOCA_EXPERIMENTAL doca_error_t doca_dpdk_open_dev_rep_by_port_id(uint16_t port_id,
                                                                 struct doca_dev* dev,
                                                                 struct doca_dev_rep** rep);

/** The N of "representor=sfN". NOT_SUPPORTED unless it stands for a sub-function. */
DOCA_EXPERIMENTAL doca_error_t doca_dpdk_get_rep_sf_num(const struct doca_devinfo_rep* rep,
                                                        uint16_t* sf_num);
/** The N of "representor=vfN". NOT_SUPPORTED unless it stands for a virtual function. */
DOCA_EXPERIMENTAL doca_error_t doca_dpdk_get_rep_vf_index(const struct doca_devinfo_rep* rep,
                                                          uint16_t* vf_idx);

/** Lets the mbufs of a pool become DOCA buffers. Add a device, and then start it. */
DOCA_EXPERIMENTAL doca_error_t doca_dpdk_mempool_create(const struct rte_mempool* mbuf_pool,
                                                        struct doca_dpdk_mempool** mempool_out);
/** Call it before DPDK's pool is freed. IN_USE while a buffer holds one of the mbufs. */
DOCA_EXPERIMENTAL doca_error_t doca_dpdk_mempool_destroy(struct doca_dpdk_mempool* mempool);
/** Before the start, lets `dev` reach the pool's memory. */
DOCA_EXPERIMENTAL doca_error_t doca_dpdk_mempool_dev_add(struct doca_dpdk_mempool* mempool,
                                                         struct doca_dev* dev);
/** Before the start, says what its devices may do, in bits of `enum doca_access_flag` other than
 * the PCI ones. The default is LOCAL_READ_WRITE. */
DOCA_EXPERIMENTAL doca_error_t doca_dpdk_mempool_set_permissions(struct doca_dpdk_mempool* mempool,
                                                                 uint32_t access_mask);
/** Registers the memory with its devices, of which it needs one. */
DOCA_EXPERIMENTAL doca_error_t doca_dpdk_mempool_start(struct doca_dpdk_mempool* mempool);
/** Gives a list with a buffer for each mbuf of the chain. Each buffer, and each duplicate of it,
 * holds a reference on the direct mbuf until it is released. NO_MEMORY if the inventory runs out.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpdk_mempool_mbuf_to_buf(struct doca_dpdk_mempool* mempool,
                                                             struct doca_buf_inventory* inventory,
                                                             struct rte_mbuf* mbuf,
                                                             struct doca_buf** buf);

SOFTDPU_END_C

#endif
