/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * User access regions (UARs), which are a NIC's doorbell pages. softdpu has no such pages, so a UAR
 * is only a handle to give to DOCA Verbs.
 */
#ifndef DOCA_UAR_H_
#define DOCA_UAR_H_

#include <stddef.h>
#include <stdint.h>

#include <doca_compat.h>
#include <doca_error.h>

SOFTDPU_BEGIN_C

struct doca_dev;
struct doca_dpa;
struct doca_uar;

enum doca_uar_allocation_type {
  DOCA_UAR_ALLOCATION_TYPE_BLUEFLAME = 0,
  DOCA_UAR_ALLOCATION_TYPE_NONCACHE = 1,
  DOCA_UAR_ALLOCATION_TYPE_NONCACHE_DEDICATED = 2,
};

/**
 * Creates a UAR for the queues of `dev`. `allocation_type` has no effect. Free the UAR with
 * doca_uar_destroy().
 */
DOCA_EXPERIMENTAL doca_error_t doca_uar_create(const struct doca_dev* dev,
                                               enum doca_uar_allocation_type allocation_type,
                                               struct doca_uar** uar);

/** Creates a UAR for queues that the kernels of `dpa` use. Free it with doca_uar_destroy(). */
DOCA_EXPERIMENTAL doca_error_t doca_uar_dpa_create(struct doca_dpa* dpa, struct doca_uar** uar);

/** Destroys a UAR, even if queues that were given it still exist. */
DOCA_EXPERIMENTAL doca_error_t doca_uar_destroy(struct doca_uar* uar);

/** Gets the UAR's id, which no other existing UAR of this process has. */
DOCA_EXPERIMENTAL doca_error_t doca_uar_id_get(const struct doca_uar* uar, uint32_t* id);

/** Returns DOCA_ERROR_NOT_SUPPORTED, since softdpu has no doorbell pages. */
DOCA_EXPERIMENTAL doca_error_t doca_uar_page_get(const struct doca_uar* uar, void** page);

/** Returns DOCA_ERROR_NOT_SUPPORTED, since softdpu has no doorbell registers. */
DOCA_EXPERIMENTAL doca_error_t doca_uar_reg_addr_get(const struct doca_uar* uar, void** reg);

SOFTDPU_END_C

#endif
