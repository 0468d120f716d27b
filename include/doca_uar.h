/* SPDX-License-Identifier: Apache-2.0 */
/* A NIC's doorbell pages. softdpu has none, so a UAR is only a token to give to DOCA Verbs. */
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

/** Makes a UAR, which is the caller's. Every allocation type is the same here. */
DOCA_EXPERIMENTAL doca_error_t doca_uar_create(const struct doca_dev* dev,
                                               enum doca_uar_allocation_type allocation_type,
                                               struct doca_uar** uar);
/** The same, for queues that kernels use. */
DOCA_EXPERIMENTAL doca_error_t doca_uar_dpa_create(struct doca_dpa* dpa, struct doca_uar** uar);
/** May come before the end of the queues that were given it. */
DOCA_EXPERIMENTAL doca_error_t doca_uar_destroy(struct doca_uar* uar);
/** A number that no other UAR of this process has. */
DOCA_EXPERIMENTAL doca_error_t doca_uar_id_get(const struct doca_uar* uar, uint32_t* id);
/** These two answer NOT_SUPPORTED: there is nothing to write to. */
DOCA_EXPERIMENTAL doca_error_t doca_uar_page_get(const struct doca_uar* uar, void** page);
DOCA_EXPERIMENTAL doca_error_t doca_uar_reg_addr_get(const struct doca_uar* uar, void** reg);

SOFTDPU_END_C

#endif
