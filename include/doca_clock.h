/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * Reading the host's clocks and a device's, singly or as a pair.
 */
#ifndef DOCA_CLOCK_H_
#define DOCA_CLOCK_H_

#include <stdint.h>
#include <time.h>

#include <doca_compat.h>
#include <doca_error.h>

SOFTDPU_BEGIN_C

struct doca_clock;
struct doca_dev;
struct doca_devinfo;

/* Each clock's id is one bit. */
#define DOCA_CLOCK_NIC_FREE_RUNNING UINT64_C(0x1)
#define DOCA_CLOCK_NIC_REAL_TIME UINT64_C(0x2)
#define DOCA_CLOCK_NIC_DPA_TIMER UINT64_C(0x100)
#define DOCA_CLOCK_HOST_COUNTER_CYCLES UINT64_C(0x10000)
#define DOCA_CLOCK_HOST_REAL_TIME UINT64_C(0x20000)
#define DOCA_CLOCK_HOST_MONOTONIC UINT64_C(0x40000)
#define DOCA_CLOCK_HOST_MONOTONIC_RAW UINT64_C(0x80000)

/** A reading: `counter` for DOCA_CLOCK_HOST_COUNTER_CYCLES, and `ts` for the rest. */
union doca_clock_timespec_t {
  struct timespec ts;
  uint64_t counter;
};

/** Returns DOCA_SUCCESS, since every device has DOCA_CLOCK_NIC_FREE_RUNNING. */
DOCA_EXPERIMENTAL doca_error_t
doca_clock_cap_nic_free_running_is_supported(const struct doca_devinfo* devinfo);

/** Returns DOCA_SUCCESS, since every device has DOCA_CLOCK_NIC_REAL_TIME. */
DOCA_EXPERIMENTAL doca_error_t
doca_clock_cap_nic_real_time_is_supported(const struct doca_devinfo* devinfo);

/** Returns DOCA_SUCCESS, since every device has DOCA_CLOCK_NIC_DPA_TIMER. */
DOCA_EXPERIMENTAL doca_error_t
doca_clock_cap_nic_dpa_timer_is_supported(const struct doca_devinfo* devinfo);

/**
 * Creates an object that reads the clocks of the host and of `dev`. Free it with
 * doca_clock_destroy().
 */
DOCA_EXPERIMENTAL doca_error_t doca_clock_create(struct doca_dev* dev, struct doca_clock** clock);

/** Destroys a clock object. */
DOCA_EXPERIMENTAL doca_error_t doca_clock_destroy(struct doca_clock* clock);

/**
 * Reads the clock that `clock_id` names. The NIC's free-running clock is CLOCK_MONOTONIC_RAW, its
 * real-time clock is CLOCK_REALTIME, and the DPA timer is CLOCK_MONOTONIC. Returns
 * DOCA_ERROR_INVALID_VALUE unless `clock_id` is exactly one `DOCA_CLOCK_*` value.
 */
DOCA_EXPERIMENTAL doca_error_t doca_clock_get_timestamp(const struct doca_clock* clock,
                                                        uint64_t clock_id,
                                                        union doca_clock_timespec_t* timestamp);

/**
 * Reads the clock `primary_id` and the NIC clock `nic_id` at nearly one moment. `accuracy` receives
 * a bound on how far apart the readings are, in the primary clock's unit: cycles or nanoseconds.
 * Returns DOCA_ERROR_INVALID_VALUE if either id names no clock, or `nic_id` names a clock of the
 * host.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_clock_get_crosstimestamp(const struct doca_clock* clock, uint64_t primary_id, uint64_t nic_id,
                              union doca_clock_timespec_t* primary_time,
                              union doca_clock_timespec_t* nic_time, uint64_t* accuracy);

SOFTDPU_END_C

#endif
