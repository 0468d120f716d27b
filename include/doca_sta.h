/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * STA (storage target acceleration): an engine that serves the I/O queues of an NVMe-oF/RDMA
 * target.
 *
 * The program keeps the listener, the admin queues, discovery and all controller state. It hands
 * each I/O connection to the engine. The engine's thread relays Read, Write and Flush commands to
 * NVMe queues with no call from the program, and passes every other command to a callback.
 *
 * 1. Call doca_sta_create() and doca_sta_add_dev(), set the callbacks, and then call
 *    doca_pe_connect_ctx() and doca_ctx_start().
 * 2. Create back ends and subsystems, before or after the start (doca_sta_be.h and
 *    doca_sta_subsystem.h).
 * 3. Create an I/O context for each thread that takes connections (doca_sta_io.h and
 *    doca_sta_io_qp.h).
 *
 * Make all calls on an STA context, its back ends and its subsystems from the thread of its
 * progress engine. Any thread may read limits and statistics. The limits are softdpu's own, and a
 * card's may differ. The manual's page is docs/libraries/sta.md.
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

/**
 * Returns DOCA_SUCCESS if the device supports STA. Every device does, except under `softdpu run
 * --card bf2`, where the result is DOCA_ERROR_NOT_SUPPORTED.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_cap_is_supported(const struct doca_devinfo* devinfo);

/**
 * Creates an idle STA context, the main context of a target. `dev` is the control device, which
 * carries no connections unless it is also given to doca_sta_add_dev(). The caller destroys the
 * context with doca_sta_destroy().
 *
 * Returns DOCA_ERROR_NOT_SUPPORTED under `softdpu run --card bf2`, and DOCA_ERROR_INITIALIZATION if
 * the environment variable SOFTDPU_STA_TIMEOUT_MS or SOFTDPU_STA_DRIVE has a bad value.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_create(struct doca_dev* dev, struct doca_sta** sta);

/**
 * Destroys an STA context, with any subsystems, namespaces, back ends and back-end queues that it
 * still has.
 *
 * Returns DOCA_ERROR_IN_USE unless the context is idle and all its I/O contexts are destroyed.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_destroy(struct doca_sta* sta);

/**
 * Returns the STA context as a `doca_ctx`, for doca_pe_connect_ctx(), doca_ctx_start() and
 * doca_ctx_stop().
 *
 * Starting finishes at once, and returns DOCA_ERROR_BAD_STATE if no device was added. Stopping
 * returns DOCA_ERROR_IN_PROGRESS while tasks are allocated, I/O contexts are running, or the engine
 * is waiting for a back end to complete commands.
 */
DOCA_EXPERIMENTAL struct doca_ctx* doca_sta_as_ctx(struct doca_sta* sta);

/**
 * Adds a device on which the STA context can take connections. A context needs at least one.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the STA context is idle, DOCA_ERROR_ALREADY_EXIST if it has
 * the device already, and DOCA_ERROR_NO_MEMORY if it has doca_sta_get_max_devs() devices.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_add_dev(struct doca_sta* sta, struct doca_dev* dev);

/**
 * Sets how many I/O contexts the STA context may have. The default is
 * doca_sta_get_max_io_threads().
 *
 * Returns DOCA_ERROR_BAD_STATE unless the STA context is idle, and DOCA_ERROR_INVALID_VALUE if
 * `max_io_num` is 0 or above that default.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_set_max_sta_io(struct doca_sta* sta, uint16_t max_io_num);

/** Gets how many I/O contexts the STA context may have. */
DOCA_EXPERIMENTAL doca_error_t doca_sta_get_max_sta_io(const struct doca_sta* sta,
                                                       uint16_t* max_io_num);

/** Gets how many devices can be added to one STA context. */
DOCA_EXPERIMENTAL doca_error_t doca_sta_get_max_devs(uint32_t* max_devs);

/** Gets how many subsystems one STA context can have. */
DOCA_EXPERIMENTAL doca_error_t doca_sta_get_max_subsys(uint32_t* max_subsys);

/** Gets how many namespaces one subsystem can have. */
DOCA_EXPERIMENTAL doca_error_t doca_sta_get_max_ns_per_subs(uint32_t* max_ns_per_subsys);

/**
 * Gets how many QPs an STA context can have in all, with the maximum number of devices. Each device
 * is limited to doca_sta_get_max_num_connected_qp_per_eu().
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_get_max_qps(uint32_t* max_qps);

/** Gets the largest number of I/O contexts that doca_sta_set_max_sta_io() accepts. */
DOCA_EXPERIMENTAL doca_error_t doca_sta_get_max_io_threads(uint32_t* max_io_threads);

/** Gets how many back ends one STA context can have. */
DOCA_EXPERIMENTAL doca_error_t doca_sta_get_max_be(uint32_t* max_be);

/** Gets how many queues one back end can have. */
DOCA_EXPERIMENTAL doca_error_t doca_sta_get_max_qs_per_be(uint32_t* max_qs_per_be);

/** Gets how many bytes one command may transfer (1 MiB). A target's MDTS must not allow more. */
DOCA_EXPERIMENTAL doca_error_t doca_sta_get_max_io_size(uint32_t* max_io_size);

/**
 * Gets how many commands a host may have outstanding on one connection (128). A target's MQES,
 * which counts from 0, must be less than this.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_get_max_io_queue_size(const struct doca_sta* sta,
                                                              uint32_t* max_io_queue_size);

/**
 * Gets how many non-offloaded commands from one device the program can hold at once. Further
 * commands wait in the engine.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_get_max_io_num_per_dev(const struct doca_sta* sta,
                                                               uint32_t* max_ios);

/**
 * Gets the largest number of execution units that an STA context can have, which is the number of
 * entries that the array for doca_sta_get_eu_handle() needs.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_get_max_num_eus_available(const struct doca_sta* sta,
                                                                  uint32_t* max_eus);

/** Gets how many QPs one completion execution unit, and so one device, can have. */
DOCA_EXPERIMENTAL doca_error_t
doca_sta_get_max_num_connected_qp_per_eu(const struct doca_sta* sta, uint32_t* max_connected_qps);

/**
 * Gets the smallest size of an I/O command capsule: 64 bytes. Identify reports IOCCSZ in units of
 * 16 bytes instead.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_get_min_ioccsz(uint32_t* ioccsz);

/**
 * Gets the largest size of an I/O command capsule: 4160 bytes, for the command and 4 KiB of data.
 * Identify reports IOCCSZ in units of 16 bytes instead.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_get_max_ioccsz(uint32_t* ioccsz);

/**
 * Gets the smallest size of an I/O response capsule: 16 bytes. Identify reports IORCSZ in units of
 * 16 bytes instead.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_get_min_iorcsz(uint32_t* iorcsz);

/**
 * Gets the largest size of an I/O response capsule: 16 bytes. Identify reports IORCSZ in units of
 * 16 bytes instead.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_get_max_iorcsz(uint32_t* iorcsz);

/** Gets the largest in-capsule data offset (ICDOFF), which is 0: data follows the command. */
DOCA_EXPERIMENTAL doca_error_t doca_sta_get_max_icdoff(uint32_t* icdoff);

/** Returns whether a namespace can have blocks of `size` bytes: 512, 1024, 2048 or 4096. */
DOCA_EXPERIMENTAL bool doca_sta_is_logical_block_size_supported(uint32_t size);

SOFTDPU_END_C

#endif
