/* SPDX-License-Identifier: Apache-2.0 */
/* Pools: an mmap cut into equal buffers. Not thread-safe. */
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

DOCA_STABLE doca_error_t doca_buf_pool_create(size_t num_elements, size_t element_size,
                                              const struct doca_mmap* mmap,
                                              struct doca_buf_pool** buf_pool);

/** Needs a started mmap. INITIALIZATION if the elements, once aligned, do not fit in it. */
DOCA_STABLE doca_error_t doca_buf_pool_start(struct doca_buf_pool* buf_pool);

/** Both answer IN_USE until every buffer has come back. */
DOCA_STABLE doca_error_t doca_buf_pool_stop(struct doca_buf_pool* buf_pool);
DOCA_STABLE doca_error_t doca_buf_pool_destroy(struct doca_buf_pool* buf_pool);

/** Takes an empty buffer. EMPTY when none is left. */
DOCA_STABLE doca_error_t doca_buf_pool_buf_alloc(struct doca_buf_pool* buf_pool,
                                                 struct doca_buf** buf);
DOCA_STABLE doca_error_t doca_buf_pool_get_num_elements(const struct doca_buf_pool* buf_pool,
                                                        uint32_t* num_of_elements);
DOCA_STABLE doca_error_t doca_buf_pool_get_num_free_elements(const struct doca_buf_pool* buf_pool,
                                                             uint32_t* num_of_free_elements);

/** Set these while the pool is stopped. The alignment is a power of two, by default 1. */
DOCA_STABLE doca_error_t doca_buf_pool_set_element_alignment(struct doca_buf_pool* buf_pool,
                                                             size_t element_alignment);
DOCA_STABLE doca_error_t doca_buf_pool_get_element_alignment(const struct doca_buf_pool* buf_pool,
                                                             size_t* element_alignment);
DOCA_STABLE doca_error_t doca_buf_pool_set_user_data(struct doca_buf_pool* buf_pool,
                                                     union doca_data user_data);
DOCA_STABLE doca_error_t doca_buf_pool_get_user_data(const struct doca_buf_pool* buf_pool,
                                                     union doca_data* user_data);

SOFTDPU_END_C

#endif
