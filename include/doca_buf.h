/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * Buffers. A buffer describes `len` bytes of an mmap, starting at `head`, and has a data section of
 * `data_len` bytes inside them. A task reads its source's data section, and appends to its
 * destination's. Buffers can be chained into lists.
 */
#ifndef DOCA_BUF_H_
#define DOCA_BUF_H_

#include <stddef.h>
#include <stdint.h>

#include <doca_compat.h>
#include <doca_error.h>

SOFTDPU_BEGIN_C

struct doca_buf;

/**
 * Adds a reference to a buffer, or to the list that it heads. `refcount` receives the count from
 * before the call, and may be NULL.
 *
 * Returns DOCA_ERROR_NOT_PERMITTED if `buf` is not the head of its list, DOCA_ERROR_TOO_BIG if the
 * count is already 65535, and DOCA_ERROR_BAD_STATE if the buffer has been released.
 */
DOCA_STABLE doca_error_t doca_buf_inc_refcount(struct doca_buf* buf, uint16_t* refcount);

/**
 * Drops a reference to a buffer, or to the list that it heads. A new buffer has one reference. When
 * the last is dropped, every buffer of the list returns to its inventory or pool. Tasks hold no
 * reference, so keep one until the task's callback. `refcount` receives the count from before the
 * call, and may be NULL.
 *
 * Returns DOCA_ERROR_NOT_PERMITTED if `buf` is not the head of its list, and DOCA_ERROR_BAD_STATE
 * if the buffer has been released.
 */
DOCA_STABLE doca_error_t doca_buf_dec_refcount(struct doca_buf* buf, uint16_t* refcount);

/** Gets the buffer's reference count, which is 0 once the buffer has been released. */
DOCA_STABLE doca_error_t doca_buf_get_refcount(const struct doca_buf* buf, uint16_t* refcount);

/** Gets the address at which the buffer starts. */
DOCA_STABLE doca_error_t doca_buf_get_head(const struct doca_buf* buf, void** head);

/** Gets the buffer's length in bytes, not counting the rest of its list. */
DOCA_STABLE doca_error_t doca_buf_get_len(const struct doca_buf* buf, size_t* len);

/** Gets the address at which the buffer's data section starts. */
DOCA_STABLE doca_error_t doca_buf_get_data(const struct doca_buf* buf, void** data);

/** Gets the length of the buffer's data section, not counting the rest of its list. */
DOCA_STABLE doca_error_t doca_buf_get_data_len(const struct doca_buf* buf, size_t* data_len);

/**
 * Sets the start and length of the buffer's data section, without touching the memory. Returns
 * DOCA_ERROR_INVALID_VALUE if the section is not inside the buffer, and DOCA_ERROR_BAD_STATE if the
 * buffer has been released.
 */
DOCA_STABLE doca_error_t doca_buf_set_data(struct doca_buf* buf, void* data, size_t data_len);

/**
 * Sets the length of the buffer's data section, and keeps its start. Returns
 * DOCA_ERROR_INVALID_VALUE if the section would pass the buffer's end, and DOCA_ERROR_BAD_STATE if
 * the buffer has been released.
 */
DOCA_STABLE doca_error_t doca_buf_set_data_len(struct doca_buf* buf, size_t data_len);

/**
 * Sets the buffer's data length to 0, so that the next task writes at the start of the data
 * section. Other buffers of its list are unchanged. Returns DOCA_ERROR_BAD_STATE if the buffer has
 * been released.
 */
DOCA_STABLE doca_error_t doca_buf_reset_data_len(struct doca_buf* buf);

/** Gets the buffer that follows `buf` in its list, or NULL if `buf` is the last. */
DOCA_STABLE doca_error_t doca_buf_get_next_in_list(struct doca_buf* buf,
                                                   struct doca_buf** next_buf);

/** Gets the last buffer of the list that `buf` is in, which may be `buf` itself. */
DOCA_STABLE doca_error_t doca_buf_get_last_in_list(struct doca_buf* buf,
                                                   struct doca_buf** last_buf);

/** Stores 1 in `is_first` if no buffer comes before `buf` in a list, and otherwise 0. */
DOCA_STABLE doca_error_t doca_buf_is_first_in_list(const struct doca_buf* buf, uint8_t* is_first);

/** Stores 1 in `is_last` if no buffer comes after `buf` in a list, and otherwise 0. */
DOCA_STABLE doca_error_t doca_buf_is_last_in_list(const struct doca_buf* buf, uint8_t* is_last);

/** Stores 1 in `is_in_list` if `buf` is chained to another buffer, and otherwise 0. */
DOCA_STABLE doca_error_t doca_buf_is_in_list(const struct doca_buf* buf, uint8_t* is_in_list);

/**
 * Counts the buffers of the list that `buf` heads, including `buf`. Returns
 * DOCA_ERROR_NOT_PERMITTED if `buf` is not the head of its list, and DOCA_ERROR_BAD_STATE if it has
 * been released.
 */
DOCA_STABLE doca_error_t doca_buf_get_list_len(const struct doca_buf* buf, uint32_t* num_elements);

/**
 * Appends `list2` to the end of `list1`. The reference count of `list1` then covers the whole list.
 *
 * Returns DOCA_ERROR_NOT_PERMITTED unless both buffers are heads and the count of `list2` is 1,
 * DOCA_ERROR_INVALID_VALUE if they are one buffer, and DOCA_ERROR_BAD_STATE if either has been
 * released.
 */
DOCA_STABLE doca_error_t doca_buf_chain_list(struct doca_buf* list1, struct doca_buf* list2);

/**
 * Appends `list2` to the list of `list1_head` without walking that list. The caller must pass its
 * last buffer as `list1_tail`. The reference count of `list1_head` then covers the whole list.
 *
 * Returns DOCA_ERROR_NOT_PERMITTED unless `list1_head` and `list2` are heads and the count of
 * `list2` is 1; DOCA_ERROR_INVALID_VALUE if the two lists are one, or `list1_tail` is not at the
 * end of a list; and DOCA_ERROR_BAD_STATE if either head has been released.
 */
DOCA_EXPERIMENTAL doca_error_t doca_buf_chain_list_tail(struct doca_buf* list1_head,
                                                        struct doca_buf* list1_tail,
                                                        struct doca_buf* list2);

/**
 * Splits `list1` in front of its member `list2`. That buffer becomes the head of a second list with
 * a reference count of 1, which the program must release separately. Returns
 * DOCA_ERROR_INVALID_VALUE unless `list2` comes after `list1` in one list.
 */
DOCA_STABLE doca_error_t doca_buf_unchain_list(struct doca_buf* list1, struct doca_buf* list2);

SOFTDPU_END_C

#endif
