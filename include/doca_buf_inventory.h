/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * Buffer inventories. An inventory holds free buffers, each of which can be taken to describe any
 * part of any mmap. An inventory is not thread-safe.
 */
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

/**
 * Creates a stopped inventory of `num_elements` buffers. Returns DOCA_ERROR_INVALID_VALUE if
 * `num_elements` is 0, and DOCA_ERROR_NO_MEMORY if it is above 2^24.
 */
DOCA_STABLE doca_error_t doca_buf_inventory_create(size_t num_elements,
                                                   struct doca_buf_inventory** inventory);

/**
 * Destroys an inventory, whether or not it is started. Returns DOCA_ERROR_IN_USE until all its
 * buffers have been released.
 */
DOCA_STABLE doca_error_t doca_buf_inventory_destroy(struct doca_buf_inventory* inventory);

/** Starts the inventory, so that buffers can be taken. Starting a started inventory succeeds. */
DOCA_STABLE doca_error_t doca_buf_inventory_start(struct doca_buf_inventory* inventory);

/**
 * Stops the inventory, so that no more buffers can be taken. Those that are taken stay usable, and
 * can still be released.
 */
DOCA_STABLE doca_error_t doca_buf_inventory_stop(struct doca_buf_inventory* inventory);

/**
 * Adds `num_elements` free buffers to a started inventory. Returns DOCA_ERROR_BAD_STATE if the
 * inventory is stopped, DOCA_ERROR_INVALID_VALUE if `num_elements` is 0, and DOCA_ERROR_NO_MEMORY
 * if the total would be above 2^24.
 */
DOCA_EXPERIMENTAL doca_error_t doca_buf_inventory_expand(struct doca_buf_inventory* inventory,
                                                         uint32_t num_elements);

/** Gets the number of buffers in the inventory, both taken and free. */
DOCA_STABLE doca_error_t doca_buf_inventory_get_num_elements(
    const struct doca_buf_inventory* inventory, uint32_t* num_of_elements);

/** Gets the number of the inventory's buffers that are free. */
DOCA_STABLE doca_error_t doca_buf_inventory_get_num_free_elements(
    const struct doca_buf_inventory* inventory, uint32_t* num_of_free_elements);

/** Stores a value of the program's own in the inventory, whether or not it is started. */
DOCA_STABLE doca_error_t doca_buf_inventory_set_user_data(struct doca_buf_inventory* inventory,
                                                          union doca_data user_data);

/** Gets the inventory's user data, which is 0 until it is set. */
DOCA_STABLE doca_error_t doca_buf_inventory_get_user_data(
    const struct doca_buf_inventory* inventory, union doca_data* user_data);

/**
 * Takes a buffer that describes the `len` bytes at `addr` in `mmap`, with the `data_len` bytes at
 * `data` as its data section. Release it with doca_buf_dec_refcount().
 *
 * Returns DOCA_ERROR_NO_MEMORY if no buffer is free, DOCA_ERROR_INVALID_VALUE if the range is
 * outside the mmap or the data section is outside the range, and DOCA_ERROR_BAD_STATE unless the
 * inventory and the mmap are started.
 */
DOCA_STABLE doca_error_t doca_buf_inventory_buf_get_by_args(struct doca_buf_inventory* inventory,
                                                            struct doca_mmap* mmap, void* addr,
                                                            size_t len, void* data, size_t data_len,
                                                            struct doca_buf** buf);

/**
 * Makes a buffer that the program holds describe the `len` bytes at `addr` in its mmap, with the
 * `data_len` bytes at `data` as its data section.
 *
 * Returns DOCA_ERROR_INVALID_VALUE if the range is outside the mmap or the data section is outside
 * the range, and DOCA_ERROR_BAD_STATE if the buffer has been released or its mmap is stopped.
 */
DOCA_EXPERIMENTAL doca_error_t doca_buf_inventory_buf_reuse_by_args(struct doca_buf* buf,
                                                                    void* addr, size_t len,
                                                                    void* data, size_t data_len);

/**
 * Takes a buffer with the mmap, range and data section of `src_buf`, or a list of such buffers if
 * `src_buf` heads a list. No bytes are copied. Release the duplicate separately, with
 * doca_buf_dec_refcount().
 *
 * Returns DOCA_ERROR_NO_MEMORY if too few buffers are free; DOCA_ERROR_NOT_PERMITTED if `src_buf`
 * is not the head of its list; and DOCA_ERROR_BAD_STATE if `src_buf` has been released, or the
 * inventory or an mmap is stopped.
 */
DOCA_STABLE doca_error_t doca_buf_inventory_buf_dup(struct doca_buf_inventory* inventory,
                                                    const struct doca_buf* src_buf,
                                                    struct doca_buf** dst_buf);

/**
 * Takes a buffer that describes the `len` bytes at `addr` in `mmap`, with an empty data section, as
 * a task's destination needs. Release it with doca_buf_dec_refcount().
 *
 * Returns DOCA_ERROR_NO_MEMORY if no buffer is free, DOCA_ERROR_INVALID_VALUE if the range is
 * outside the mmap, and DOCA_ERROR_BAD_STATE unless the inventory and the mmap are started.
 */
SOFTDPU_INLINE doca_error_t doca_buf_inventory_buf_get_by_addr(struct doca_buf_inventory* inventory,
                                                               struct doca_mmap* mmap, void* addr,
                                                               size_t len, struct doca_buf** buf) {
  return doca_buf_inventory_buf_get_by_args(inventory, mmap, addr, len, addr, 0, buf);
}

/**
 * Takes a buffer that describes the `data_len` bytes at `data` in `mmap`, with all of them as its
 * data section, as a task's source needs. Release it with doca_buf_dec_refcount().
 *
 * Returns DOCA_ERROR_NO_MEMORY if no buffer is free, DOCA_ERROR_INVALID_VALUE if the range is
 * outside the mmap, and DOCA_ERROR_BAD_STATE unless the inventory and the mmap are started.
 */
SOFTDPU_INLINE doca_error_t doca_buf_inventory_buf_get_by_data(struct doca_buf_inventory* inventory,
                                                               struct doca_mmap* mmap, void* data,
                                                               size_t data_len,
                                                               struct doca_buf** buf) {
  return doca_buf_inventory_buf_get_by_args(inventory, mmap, data, data_len, data, data_len, buf);
}

/* Including this header must not warn, even where experimental functions would. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

/**
 * Makes a buffer that the program holds describe the `len` bytes at `addr` in its mmap, with an
 * empty data section. Returns DOCA_ERROR_INVALID_VALUE if the range is outside the mmap, and
 * DOCA_ERROR_BAD_STATE if the buffer has been released or its mmap is stopped.
 */
SOFTDPU_INLINE doca_error_t doca_buf_inventory_buf_reuse_by_addr(struct doca_buf* buf, void* addr,
                                                                 size_t len) {
  return doca_buf_inventory_buf_reuse_by_args(buf, addr, len, addr, 0);
}

/**
 * Makes a buffer that the program holds describe the `data_len` bytes at `data` in its mmap, with
 * all of them as its data section. Returns DOCA_ERROR_INVALID_VALUE if the range is outside the
 * mmap, and DOCA_ERROR_BAD_STATE if the buffer has been released or its mmap is stopped.
 */
SOFTDPU_INLINE doca_error_t doca_buf_inventory_buf_reuse_by_data(struct doca_buf* buf, void* data,
                                                                 size_t data_len) {
  return doca_buf_inventory_buf_reuse_by_args(buf, data, data_len, data, data_len);
}

#pragma GCC diagnostic pop

SOFTDPU_END_C

#endif
