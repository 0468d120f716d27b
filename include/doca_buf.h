/* SPDX-License-Identifier: Apache-2.0 */
/* Buffers: [head, head + len) within an mmap, holding a data section [data, data + data_len).
 * A task reads its source's data section, and appends to its destination's. */
#ifndef DOCA_BUF_H_
#define DOCA_BUF_H_

#include <stddef.h>
#include <stdint.h>

#include <doca_compat.h>
#include <doca_error.h>

SOFTDPU_BEGIN_C

struct doca_buf;

/** Counts start at 1, and only a list's head has one; at 0 the whole list is given back.
 * `refcount` may be NULL, and receives the count as it was before the call. */
DOCA_STABLE doca_error_t doca_buf_inc_refcount(struct doca_buf* buf, uint16_t* refcount);
DOCA_STABLE doca_error_t doca_buf_dec_refcount(struct doca_buf* buf, uint16_t* refcount);
DOCA_STABLE doca_error_t doca_buf_get_refcount(const struct doca_buf* buf, uint16_t* refcount);

/** These describe one buffer, not the list behind it. */
DOCA_STABLE doca_error_t doca_buf_get_head(const struct doca_buf* buf, void** head);
DOCA_STABLE doca_error_t doca_buf_get_len(const struct doca_buf* buf, size_t* len);
DOCA_STABLE doca_error_t doca_buf_get_data(const struct doca_buf* buf, void** data);
DOCA_STABLE doca_error_t doca_buf_get_data_len(const struct doca_buf* buf, size_t* data_len);

/** The data section must stay inside the buffer. A reset empties it and leaves its start alone. */
DOCA_STABLE doca_error_t doca_buf_set_data(struct doca_buf* buf, void* data, size_t data_len);
DOCA_STABLE doca_error_t doca_buf_set_data_len(struct doca_buf* buf, size_t data_len);
DOCA_STABLE doca_error_t doca_buf_reset_data_len(struct doca_buf* buf);

/** Walking a list. `*next_buf` is NULL at its end. */
DOCA_STABLE doca_error_t doca_buf_get_next_in_list(struct doca_buf* buf,
                                                   struct doca_buf** next_buf);
DOCA_STABLE doca_error_t doca_buf_get_last_in_list(struct doca_buf* buf,
                                                   struct doca_buf** last_buf);
DOCA_STABLE doca_error_t doca_buf_is_first_in_list(const struct doca_buf* buf, uint8_t* is_first);
DOCA_STABLE doca_error_t doca_buf_is_last_in_list(const struct doca_buf* buf, uint8_t* is_last);
DOCA_STABLE doca_error_t doca_buf_is_in_list(const struct doca_buf* buf, uint8_t* is_in_list);
/** `buf` must be a head. */
DOCA_STABLE doca_error_t doca_buf_get_list_len(const struct doca_buf* buf, uint32_t* num_elements);

/** Puts `list2`, a head whose count is 1, behind `list1`. Naming the tail saves a walk. */
DOCA_STABLE doca_error_t doca_buf_chain_list(struct doca_buf* list1, struct doca_buf* list2);
DOCA_EXPERIMENTAL doca_error_t doca_buf_chain_list_tail(struct doca_buf* list1_head,
                                                        struct doca_buf* list1_tail,
                                                        struct doca_buf* list2);

/** Cuts `list1` in front of its member `list2`, which becomes a head with a count of 1. */
DOCA_STABLE doca_error_t doca_buf_unchain_list(struct doca_buf* list1, struct doca_buf* list2);

SOFTDPU_END_C

#endif
