/* SPDX-License-Identifier: Apache-2.0 */
/* Inventories: a stock of buffers that can be aimed at any part of any mmap. Not thread-safe. */
#ifndef DOCA_BUF_INVENTORY_H_
#define DOCA_BUF_INVENTORY_H_

#include <stddef.h>
#include <stdint.h>

#include <doca_compat.h>
#include <doca_error.h>
#include <doca_types.h>

/* Inlined even without optimisation, so that a buffer's origin is the line that asked for it. */
#define SOFTDPU_INLINE static inline __attribute__((__always_inline__))

SOFTDPU_BEGIN_C

struct doca_buf;
struct doca_buf_inventory;
struct doca_mmap;

DOCA_STABLE doca_error_t doca_buf_inventory_create(size_t num_elements,
                                                   struct doca_buf_inventory** inventory);
/** IN_USE until every buffer has come back. */
DOCA_STABLE doca_error_t doca_buf_inventory_destroy(struct doca_buf_inventory* inventory);

/** Buffers can be taken only while the inventory is started, and given back at any time. */
DOCA_STABLE doca_error_t doca_buf_inventory_start(struct doca_buf_inventory* inventory);
DOCA_STABLE doca_error_t doca_buf_inventory_stop(struct doca_buf_inventory* inventory);

/** Adds buffers to a started inventory. */
DOCA_EXPERIMENTAL doca_error_t doca_buf_inventory_expand(struct doca_buf_inventory* inventory,
                                                         uint32_t num_elements);
DOCA_STABLE doca_error_t doca_buf_inventory_get_num_elements(
    const struct doca_buf_inventory* inventory, uint32_t* num_of_elements);
DOCA_STABLE doca_error_t doca_buf_inventory_get_num_free_elements(
    const struct doca_buf_inventory* inventory, uint32_t* num_of_free_elements);

/** The program's own value, at first 0. */
DOCA_STABLE doca_error_t doca_buf_inventory_set_user_data(struct doca_buf_inventory* inventory,
                                                          union doca_data user_data);
DOCA_STABLE doca_error_t doca_buf_inventory_get_user_data(
    const struct doca_buf_inventory* inventory, union doca_data* user_data);

/** Takes a buffer and aims it into a started mmap. NO_MEMORY when none is left. */
DOCA_STABLE doca_error_t doca_buf_inventory_buf_get_by_args(struct doca_buf_inventory* inventory,
                                                            struct doca_mmap* mmap, void* addr,
                                                            size_t len, void* data, size_t data_len,
                                                            struct doca_buf** buf);

/** Aims a buffer that you hold at another part of its mmap. */
DOCA_EXPERIMENTAL doca_error_t doca_buf_inventory_buf_reuse_by_args(struct doca_buf* buf,
                                                                    void* addr, size_t len,
                                                                    void* data, size_t data_len);

/** Takes a second buffer, or list, that describes the same memory as `src_buf`. */
DOCA_STABLE doca_error_t doca_buf_inventory_buf_dup(struct doca_buf_inventory* inventory,
                                                    const struct doca_buf* src_buf,
                                                    struct doca_buf** dst_buf);

/** Takes an empty buffer: a destination. */
SOFTDPU_INLINE doca_error_t doca_buf_inventory_buf_get_by_addr(struct doca_buf_inventory* inventory,
                                                               struct doca_mmap* mmap, void* addr,
                                                               size_t len, struct doca_buf** buf) {
  return doca_buf_inventory_buf_get_by_args(inventory, mmap, addr, len, addr, 0, buf);
}

/** Takes a full buffer: a source. */
SOFTDPU_INLINE doca_error_t doca_buf_inventory_buf_get_by_data(struct doca_buf_inventory* inventory,
                                                               struct doca_mmap* mmap, void* data,
                                                               size_t data_len,
                                                               struct doca_buf** buf) {
  return doca_buf_inventory_buf_get_by_args(inventory, mmap, data, data_len, data, data_len, buf);
}

/* Including this header must not warn, even where experimental functions would. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

/** Aims a buffer again and leaves it empty. */
SOFTDPU_INLINE doca_error_t doca_buf_inventory_buf_reuse_by_addr(struct doca_buf* buf, void* addr,
                                                                 size_t len) {
  return doca_buf_inventory_buf_reuse_by_args(buf, addr, len, addr, 0);
}

/** Aims a buffer again and leaves it full. */
SOFTDPU_INLINE doca_error_t doca_buf_inventory_buf_reuse_by_data(struct doca_buf* buf, void* data,
                                                                 size_t data_len) {
  return doca_buf_inventory_buf_reuse_by_args(buf, data, data_len, data, data_len);
}

#pragma GCC diagnostic pop

SOFTDPU_END_C

#endif
