/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * Registered memory as DPA kernels see it: buffers, external pointers and asynchronous copies.
 */
#ifndef DOCA_DPA_DEV_BUF_H_
#define DOCA_DPA_DEV_BUF_H_

#include <doca_dpa_dev.h>

SOFTDPU_BEGIN_C

/** From doca_mmap_dev_get_dpa_handle(). */
typedef uint32_t doca_dpa_dev_mmap_t;
/** The address of a struct doca_dpa_dev_buf. */
typedef uint64_t doca_dpa_dev_buf_t;
/** The address of a struct doca_dpa_dev_buf_arr, from doca_buf_arr_get_dpa_handle(). */
typedef uint64_t doca_dpa_dev_buf_arr_t;

struct doca_dpa_dev_buf {
  uintptr_t addr;
  uint64_t len;
  doca_dpa_dev_mmap_t mmap;
  unsigned char reserved[12];
} __attribute__((__packed__));

struct doca_dpa_dev_buf_arr {
  struct doca_dpa_dev_buf* bufs;
  unsigned char reserved[20];
} __attribute__((__packed__, __aligned__(64)));

/** Returns the buffer at `buf_idx` of a buffer array, which owns it. The index is not checked. */
static inline doca_dpa_dev_buf_t doca_dpa_dev_buf_array_get_buf(doca_dpa_dev_buf_arr_t buf_arr,
                                                                const uint64_t buf_idx) {
  return (uintptr_t)(((const struct doca_dpa_dev_buf_arr*)buf_arr)->bufs + buf_idx);
}

#define SOFTDPU_DPA_BUF(handle) ((struct doca_dpa_dev_buf*)(handle))

/** Returns the address of the buffer's memory. */
static inline uintptr_t doca_dpa_dev_buf_get_addr(doca_dpa_dev_buf_t buf) {
  return SOFTDPU_DPA_BUF(buf)->addr;
}
/** Returns the buffer's length in bytes. */
static inline uint64_t doca_dpa_dev_buf_get_len(doca_dpa_dev_buf_t buf) {
  return SOFTDPU_DPA_BUF(buf)->len;
}
/** Returns the DPA handle of the mmap that holds the buffer's memory. */
static inline doca_dpa_dev_mmap_t doca_dpa_dev_buf_get_mmap(doca_dpa_dev_buf_t buf) {
  return SOFTDPU_DPA_BUF(buf)->mmap;
}
/** Sets the buffer's address. It is not checked until an operation uses the buffer. */
static inline void doca_dpa_dev_buf_set_addr(doca_dpa_dev_buf_t buf, uintptr_t addr) {
  SOFTDPU_DPA_BUF(buf)->addr = addr;
}
/** Sets the buffer's length in bytes. It is not checked until an operation uses the buffer. */
static inline void doca_dpa_dev_buf_set_len(doca_dpa_dev_buf_t buf, size_t len) {
  SOFTDPU_DPA_BUF(buf)->len = len;
}
/** Sets the buffer's mmap handle. It is not checked until an operation uses the buffer. */
static inline void doca_dpa_dev_buf_set_mmap(doca_dpa_dev_buf_t buf, doca_dpa_dev_mmap_t mmap) {
  SOFTDPU_DPA_BUF(buf)->mmap = mmap;
}

#undef SOFTDPU_DPA_BUF

/**
 * Returns a pointer through which the kernel loads and stores the memory at `addr` in an mmap. The
 * pointer is valid while the mmap is started. Call `__dpa_thread_window_writeback()` after storing
 * through it, and `__dpa_thread_window_read_inv()` in each pass of a loop that polls it.
 *
 * It is a fault if the address is outside the mmap, or the mmap was imported over RDMA. An address
 * that is not a multiple of 64, or an mmap handle that is not a physical function's, gets a
 * warning.
 */
DOCA_EXPERIMENTAL doca_dpa_dev_uintptr_t
doca_dpa_dev_mmap_get_external_ptr(doca_dpa_dev_mmap_t mmap_handle, uint64_t addr);
/**
 * Returns a pointer through which the kernel loads and stores the memory of `buf`. The pointer is
 * valid while the mmap is started. Call `__dpa_thread_window_writeback()` after storing through it,
 * and `__dpa_thread_window_read_inv()` in each pass of a loop that polls it.
 *
 * It is a fault if the address is outside the mmap, or the mmap was imported over RDMA. An address
 * that is not a multiple of 64, or an mmap handle that is not a physical function's, gets a
 * warning.
 */
DOCA_EXPERIMENTAL doca_dpa_dev_uintptr_t doca_dpa_dev_buf_get_external_ptr(doca_dpa_dev_buf_t buf);

/**
 * Posts a copy of `length` bytes from `src_addr` to `dst_addr` on an async ops context. `flags`
 * holds doca_dpa_dev_submit_flag bits. The copy runs after the context's earlier operations, and
 * completes as DOCA_DPA_DEV_COMP_SEND unless `flags` has DOCA_DPA_DEV_SUBMIT_FLAG_OPTIMIZE_REPORTS.
 *
 * A copy that breaks a range or a permission moves nothing and completes as
 * DOCA_DPA_DEV_COMP_SEND_ERR, as do all later operations until the host restarts the context.
 * Posting to a full queue is a fault.
 */
DOCA_EXPERIMENTAL void doca_dpa_dev_post_memcpy(doca_dpa_dev_async_ops_t async_ops_handle,
                                                doca_dpa_dev_mmap_t dst_mmap_handle,
                                                uint64_t dst_addr,
                                                doca_dpa_dev_mmap_t src_mmap_handle,
                                                uint64_t src_addr, size_t length, uint32_t flags);
/**
 * Posts a copy of the whole source buffer on an async ops context. The destination buffer must be
 * at least as long. `flags` holds doca_dpa_dev_submit_flag bits. The copy runs after the context's
 * earlier operations, and completes as DOCA_DPA_DEV_COMP_SEND unless `flags` has
 * DOCA_DPA_DEV_SUBMIT_FLAG_OPTIMIZE_REPORTS.
 *
 * A copy that breaks a range or a permission moves nothing and completes as
 * DOCA_DPA_DEV_COMP_SEND_ERR, as do all later operations until the host restarts the context.
 * Posting to a full queue is a fault.
 */
DOCA_EXPERIMENTAL void doca_dpa_dev_post_buf_memcpy(doca_dpa_dev_async_ops_t async_ops_handle,
                                                    doca_dpa_dev_buf_t dst_buf_handle,
                                                    doca_dpa_dev_buf_t src_buf_handle,
                                                    uint32_t flags);

SOFTDPU_END_C

#endif
