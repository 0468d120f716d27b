/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * Buffers that keep another library's memory alive, as the DPDK bridge's do with mbufs.
 */
#ifndef SOFTDPU_BUF_H_
#define SOFTDPU_BUF_H_

#include <doca_compat.h>
#include <doca_error.h>

SOFTDPU_BEGIN_C

struct doca_buf;

/** Each function runs inside the DOCA call that causes it, and gets the buffer's cookie. */
struct softdpu_buf_owner {
  /** A duplicate has been made, which has this owner too. If NULL, duplicates have no owner. */
  void (*retain)(void* cookie);
  /** The buffer has lost its last reference. */
  void (*release)(void* cookie);
};

/**
 * Gives one buffer, and not the rest of its list, an owner whose `release` function is called with
 * `cookie` when the buffer is released. `owner` must stay valid until then, and until any
 * duplicates that share it are released.
 *
 * Returns DOCA_ERROR_IN_USE if the buffer has an owner, DOCA_ERROR_INVALID_VALUE if `release` is
 * NULL, and DOCA_ERROR_BAD_STATE if the buffer has been released.
 */
DOCA_EXPERIMENTAL doca_error_t softdpu_buf_set_owner(struct doca_buf* buf,
                                                     const struct softdpu_buf_owner* owner,
                                                     void* cookie);

SOFTDPU_END_C

#endif
