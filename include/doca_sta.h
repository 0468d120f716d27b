/* SPDX-License-Identifier: Apache-2.0 */
/* STA: an engine that serves the I/O queues of an NVMe-oF/RDMA target.
 *
 * The program keeps the listener, the admin queues, discovery and all controller state. It hands
 * each I/O connection to the engine, whose thread relays Read, Write and Flush to NVMe queues with
 * no call from the program, and passes every other command up.
 *
 *   1. doca_sta_create(), doca_sta_add_dev(), callbacks, doca_pe_connect_ctx(), doca_ctx_start().
 *   2. Back ends and subsystems, now or before the start (doca_sta_be.h, doca_sta_subsystem.h).
 *   3. An I/O context for each thread that takes connections (doca_sta_io.h, doca_sta_io_qp.h).
 *
 * Starting is immediate. Stopping gives IN_PROGRESS while tasks are out or I/O contexts run.
 * Calls on this context, its back ends and its subsystems belong to the thread of its progress
 * engine; limits and statistics may be read from any thread.
 */
#ifndef DOCA_STA_H_
#define DOCA_STA_H_

#include <stdbool.h>
#include <stdint.h>

#include <doca_compat.h>
#include <doca_dpa.h>
#include <doca_error.h>
#include <doca_types.h>

SOFTDPU_BEGIN_C

struct doca_ctx;
struct doca_dev;
struct doca_devinfo;
struct doca_sta;

DOCA_EXPERIMENTAL doca_error_t doca_sta_cap_is_supported(const struct doca_devinfo* devinfo);

/** `dev` is the control device. It carries no connections unless it is also added. */
DOCA_EXPERIMENTAL doca_error_t doca_sta_create(struct doca_dev* dev, struct doca_sta** sta);
/** IN_USE unless it is idle and has no I/O context. Back ends and subsystems go with it. */
DOCA_EXPERIMENTAL doca_error_t doca_sta_destroy(struct doca_sta* sta);
DOCA_EXPERIMENTAL struct doca_ctx* doca_sta_as_ctx(struct doca_sta* sta);

/** Gives an idle context a device to take connections on. It needs one at least. */
DOCA_EXPERIMENTAL doca_error_t doca_sta_add_dev(struct doca_sta* sta, struct doca_dev* dev);

/** How many I/O contexts may exist; set while idle. The default is the most allowed. */
DOCA_EXPERIMENTAL doca_error_t doca_sta_set_max_sta_io(struct doca_sta* sta, uint16_t max_io_num);
DOCA_EXPERIMENTAL doca_error_t doca_sta_get_max_sta_io(const struct doca_sta* sta,
                                                       uint16_t* max_io_num);

/* The limits below are softdpu's own; a card's may differ. */

DOCA_EXPERIMENTAL doca_error_t doca_sta_get_max_devs(uint32_t* max_devs);
DOCA_EXPERIMENTAL doca_error_t doca_sta_get_max_subsys(uint32_t* max_subsys);
DOCA_EXPERIMENTAL doca_error_t doca_sta_get_max_ns_per_subs(uint32_t* max_ns_per_subsys);
DOCA_EXPERIMENTAL doca_error_t doca_sta_get_max_qps(uint32_t* max_qps);
DOCA_EXPERIMENTAL doca_error_t doca_sta_get_max_io_threads(uint32_t* max_io_threads);
DOCA_EXPERIMENTAL doca_error_t doca_sta_get_max_be(uint32_t* max_be);
DOCA_EXPERIMENTAL doca_error_t doca_sta_get_max_qs_per_be(uint32_t* max_qs_per_be);

/** The most bytes that one command may move (1 MiB): the bound on a target's MDTS. */
DOCA_EXPERIMENTAL doca_error_t doca_sta_get_max_io_size(uint32_t* max_io_size);
/** The most commands that a host may have on one connection (128): the bound on MQES + 1. */
DOCA_EXPERIMENTAL doca_error_t doca_sta_get_max_io_queue_size(const struct doca_sta* sta,
                                                              uint32_t* max_io_queue_size);
/** The most non-offloaded commands of one device that the program holds at once. */
DOCA_EXPERIMENTAL doca_error_t doca_sta_get_max_io_num_per_dev(const struct doca_sta* sta,
                                                               uint32_t* max_ios);

/** The size of the array that doca_sta_get_eu_handle() needs. */
DOCA_EXPERIMENTAL doca_error_t doca_sta_get_max_num_eus_available(const struct doca_sta* sta,
                                                                  uint32_t* max_eus);
DOCA_EXPERIMENTAL doca_error_t
doca_sta_get_max_num_connected_qp_per_eu(const struct doca_sta* sta, uint32_t* max_connected_qps);

/** Capsule sizes, in bytes and not Identify's units: commands 64 to 4160, responses 16. */
DOCA_EXPERIMENTAL doca_error_t doca_sta_get_min_ioccsz(uint32_t* ioccsz);
DOCA_EXPERIMENTAL doca_error_t doca_sta_get_max_ioccsz(uint32_t* ioccsz);
DOCA_EXPERIMENTAL doca_error_t doca_sta_get_min_iorcsz(uint32_t* iorcsz);
DOCA_EXPERIMENTAL doca_error_t doca_sta_get_max_iorcsz(uint32_t* iorcsz);
/** 0: in-capsule data follows the command directly. */
DOCA_EXPERIMENTAL doca_error_t doca_sta_get_max_icdoff(uint32_t* icdoff);

/** True for 512, 1024, 2048 and 4096. */
DOCA_EXPERIMENTAL bool doca_sta_is_logical_block_size_supported(uint32_t size);

SOFTDPU_END_C

#endif
