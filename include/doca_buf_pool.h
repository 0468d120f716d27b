/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * Buffer pools, which divide an mmap into equal buffers. A pool is not thread-safe.
 */
#ifndef DOCA_BUF_POOL_H_
#define DOCA_BUF_POOL_H_

#include <stddef.h>
#include <stdint.h>

#include <doca_error.h>
#include <doca_types.h>

SOFTDPU_BEGIN_C

struct doca_buf;
struct doca_buf_pool;
struct doca_mmap;

/**
 * Creates a stopped pool of `num_elements` buffers of `element_size` bytes each, in `mmap`. The
 * mmap need not be started yet. Returns DOCA_ERROR_INVALID_VALUE if either number is 0, and
 * DOCA_ERROR_NO_MEMORY if `num_elements` is above 2^24.
 */
DOCA_STABLE doca_error_t doca_buf_pool_create(size_t num_elements, size_t element_size,
                                              const struct doca_mmap* mmap,
                                              struct doca_buf_pool** buf_pool);

/**
 * Lays the buffers out from the start of the mmap's range, and lets the program take them. Returns
 * DOCA_ERROR_BAD_STATE unless the mmap is started, and DOCA_ERROR_INITIALIZATION if the aligned
 * buffers do not fit in it.
 */
DOCA_STABLE doca_error_t doca_buf_pool_start(struct doca_buf_pool* buf_pool);

/**
 * Stops the pool, so that it can be configured again. Returns DOCA_ERROR_IN_USE until all its
 * buffers have been released.
 */
DOCA_STABLE doca_error_t doca_buf_pool_stop(struct doca_buf_pool* buf_pool);

/**
 * Destroys a pool, whether or not it is started, and leaves its mmap alone. Returns
 * DOCA_ERROR_IN_USE until all its buffers have been released.
 */
DOCA_STABLE doca_error_t doca_buf_pool_destroy(struct doca_buf_pool* buf_pool);

/**
 * Takes a buffer with an empty data section from the pool. Release it with doca_buf_dec_refcount().
 * Returns DOCA_ERROR_EMPTY if no buffer is free, and DOCA_ERROR_BAD_STATE unless the pool and its
 * mmap are started.
 */
DOCA_STABLE doca_error_t doca_buf_pool_buf_alloc(struct doca_buf_pool* buf_pool,
                                                 struct doca_buf** buf);

/** Gets the number of buffers in the pool, both taken and free. */
DOCA_STABLE doca_error_t doca_buf_pool_get_num_elements(const struct doca_buf_pool* buf_pool,
                                                        uint32_t* num_of_elements);

/** Gets the number of the pool's buffers that are free. */
DOCA_STABLE doca_error_t doca_buf_pool_get_num_free_elements(const struct doca_buf_pool* buf_pool,
                                                             uint32_t* num_of_free_elements);

/**
 * Makes each buffer's address a multiple of `element_alignment`. Returns DOCA_ERROR_INVALID_VALUE
 * unless that is a power of two, and DOCA_ERROR_BAD_STATE if the pool is started.
 */
DOCA_STABLE doca_error_t doca_buf_pool_set_element_alignment(struct doca_buf_pool* buf_pool,
                                                             size_t element_alignment);

/** Gets the alignment of the pool's buffers in bytes, which is 1 until it is set. */
DOCA_STABLE doca_error_t doca_buf_pool_get_element_alignment(const struct doca_buf_pool* buf_pool,
                                                             size_t* element_alignment);

/**
 * Stores a value of the program's own in the pool. Returns DOCA_ERROR_BAD_STATE if the pool is
 * started.
 */
DOCA_STABLE doca_error_t doca_buf_pool_set_user_data(struct doca_buf_pool* buf_pool,
                                                     union doca_data user_data);

/** Gets the pool's user data, which is 0 until it is set. */
DOCA_STABLE doca_error_t doca_buf_pool_get_user_data(const struct doca_buf_pool* buf_pool,
                                                     union doca_data* user_data);

SOFTDPU_END_C

#endif
