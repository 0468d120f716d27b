/* SPDX-License-Identifier: Apache-2.0 */
/* STA: where the memory that drives read and write comes from. */
#ifndef DOCA_STA_MEM_H_
#define DOCA_STA_MEM_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <doca_compat.h>
#include <doca_error.h>
#include <doca_types.h>

SOFTDPU_BEGIN_C

struct doca_sta;

#define DOCA_STA_VTOPHYS_ERROR (0xFFFFFFFFFFFFFFFFULL)

/** Gives zeroed memory, or NULL. `align` is 0 or a power of two. */
typedef void* (*doca_sta_zmalloc_cb_t)(size_t size, size_t align, uint64_t* phys_addr);
typedef void (*doca_sta_free_cb_t)(void* buf);
/** The address at which a drive finds `size` bytes at `buf`, or DOCA_STA_VTOPHYS_ERROR. */
typedef uint64_t (*doca_sta_vtophys_cb_t)(const void* buf, uint32_t size);

/**
 * Has an idle context take its staging buffers and PRP lists from the program. The callbacks run
 * on the context's own thread, as it starts and stops; `vtophys_cb` is asked about each 4 KiB page.
 * Without this call, the context uses ordinary memory, and a drive's addresses are pointers.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_mem_allocator_register(const struct doca_sta* sta,
                                                               doca_sta_zmalloc_cb_t alloc_cb,
                                                               doca_sta_free_cb_t free_cb,
                                                               doca_sta_vtophys_cb_t vtophys_cb);

SOFTDPU_END_C

#endif
