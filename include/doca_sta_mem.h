/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * STA's allocator, which supplies the memory that back-end drives read and write.
 */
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

/** What a `doca_sta_vtophys_cb_t` returns for memory that it cannot translate. */
#define DOCA_STA_VTOPHYS_ERROR (0xFFFFFFFFFFFFFFFFULL)

/**
 * Returns `size` zeroed bytes aligned to `align`, which is 0 or a power of two, or returns NULL.
 * The callback may store the drive's address of the memory in `*phys_addr`.
 */
typedef void* (*doca_sta_zmalloc_cb_t)(size_t size, size_t align, uint64_t* phys_addr);

/** Frees memory that the `doca_sta_zmalloc_cb_t` callback returned. */
typedef void (*doca_sta_free_cb_t)(void* buf);

/**
 * Returns the address at which a drive finds the `size` bytes at `buf`, or DOCA_STA_VTOPHYS_ERROR.
 */
typedef uint64_t (*doca_sta_vtophys_cb_t)(const void* buf, uint32_t size);

/**
 * Makes the STA context take its staging buffers and PRP lists from the program's allocator.
 * Without this call, the context uses ordinary memory, and a drive's addresses are pointers.
 *
 * `alloc_cb` and `vtophys_cb` run inside doca_ctx_start(), which asks for the address of each 4 KiB
 * page, and returns DOCA_ERROR_NO_MEMORY if either fails. `free_cb` runs on the program's thread
 * when the context becomes idle.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the STA context is idle, and DOCA_ERROR_INVALID_VALUE if a
 * callback is NULL.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_mem_allocator_register(const struct doca_sta* sta,
                                                               doca_sta_zmalloc_cb_t alloc_cb,
                                                               doca_sta_free_cb_t free_cb,
                                                               doca_sta_vtophys_cb_t vtophys_cb);

SOFTDPU_END_C

#endif
