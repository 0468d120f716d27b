/* SPDX-License-Identifier: Apache-2.0 */
/* Registered memory as DPA kernels see it: buffers, direct pointers and asynchronous copies. */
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

/** The index is not checked. */
static inline doca_dpa_dev_buf_t doca_dpa_dev_buf_array_get_buf(doca_dpa_dev_buf_arr_t buf_arr,
                                                                const uint64_t buf_idx) {
  return (uintptr_t)(((const struct doca_dpa_dev_buf_arr*)buf_arr)->bufs + buf_idx);
}

/* A buffer's three fields. They are checked when an operation uses the buffer. */

#define SOFTDPU_DPA_BUF(handle) ((struct doca_dpa_dev_buf*)(handle))

static inline uintptr_t doca_dpa_dev_buf_get_addr(doca_dpa_dev_buf_t buf) {
  return SOFTDPU_DPA_BUF(buf)->addr;
}
static inline uint64_t doca_dpa_dev_buf_get_len(doca_dpa_dev_buf_t buf) {
  return SOFTDPU_DPA_BUF(buf)->len;
}
static inline doca_dpa_dev_mmap_t doca_dpa_dev_buf_get_mmap(doca_dpa_dev_buf_t buf) {
  return SOFTDPU_DPA_BUF(buf)->mmap;
}
static inline void doca_dpa_dev_buf_set_addr(doca_dpa_dev_buf_t buf, uintptr_t addr) {
  SOFTDPU_DPA_BUF(buf)->addr = addr;
}
static inline void doca_dpa_dev_buf_set_len(doca_dpa_dev_buf_t buf, size_t len) {
  SOFTDPU_DPA_BUF(buf)->len = len;
}
static inline void doca_dpa_dev_buf_set_mmap(doca_dpa_dev_buf_t buf, doca_dpa_dev_mmap_t mmap) {
  SOFTDPU_DPA_BUF(buf)->mmap = mmap;
}

#undef SOFTDPU_DPA_BUF

/**
 * A pointer through which a kernel loads and stores the host's memory. On a card, stores need
 * __dpa_thread_window_writeback() after them, and polling needs __dpa_thread_window_read_inv().
 */
DOCA_EXPERIMENTAL doca_dpa_dev_uintptr_t
doca_dpa_dev_mmap_get_external_ptr(doca_dpa_dev_mmap_t mmap_handle, uint64_t addr);
DOCA_EXPERIMENTAL doca_dpa_dev_uintptr_t doca_dpa_dev_buf_get_external_ptr(doca_dpa_dev_buf_t buf);

/** Posts a copy. `flags` holds doca_dpa_dev_submit_flag values. */
DOCA_EXPERIMENTAL void doca_dpa_dev_post_memcpy(doca_dpa_dev_async_ops_t async_ops_handle,
                                                doca_dpa_dev_mmap_t dst_mmap_handle,
                                                uint64_t dst_addr,
                                                doca_dpa_dev_mmap_t src_mmap_handle,
                                                uint64_t src_addr, size_t length, uint32_t flags);
/** Posts a copy of the whole source buffer, which must fit the destination. */
DOCA_EXPERIMENTAL void doca_dpa_dev_post_buf_memcpy(doca_dpa_dev_async_ops_t async_ops_handle,
                                                    doca_dpa_dev_buf_t dst_buf_handle,
                                                    doca_dpa_dev_buf_t src_buf_handle,
                                                    uint32_t flags);

SOFTDPU_END_C

#endif
