/* SPDX-License-Identifier: Apache-2.0 */
/* Buffer arrays: an mmap cut into equal buffers, for DPA code to index. */
#ifndef DOCA_BUF_ARRAY_H_
#define DOCA_BUF_ARRAY_H_

#include <stddef.h>
#include <stdint.h>

#include <doca_compat.h>
#include <doca_error.h>

SOFTDPU_BEGIN_C

struct doca_buf_arr;
struct doca_dpa;
struct doca_gpu;
struct doca_gpu_buf_arr;
struct doca_mmap;

/** How DPA code names a buffer array. */
typedef uint64_t doca_dpa_dev_buf_arr_t;

DOCA_EXPERIMENTAL doca_error_t doca_buf_arr_create(size_t num_elem, struct doca_buf_arr** buf_arr);
DOCA_EXPERIMENTAL doca_error_t doca_buf_arr_destroy(struct doca_buf_arr* buf_arr);

/** Both are needed before the start. Element 0 begins `start_offset` bytes into the mmap. */
DOCA_EXPERIMENTAL doca_error_t doca_buf_arr_set_params(struct doca_buf_arr* buf_arr,
                                                       struct doca_mmap* mmap, size_t elem_size,
                                                       uint64_t start_offset);
DOCA_EXPERIMENTAL doca_error_t doca_buf_arr_set_target_dpa(struct doca_buf_arr* buf_arr,
                                                           struct doca_dpa* dpa_handler);

/** Starting needs a started mmap. The DPA's handle is valid from start to stop. */
DOCA_EXPERIMENTAL doca_error_t doca_buf_arr_start(struct doca_buf_arr* buf_arr);
DOCA_EXPERIMENTAL doca_error_t doca_buf_arr_stop(struct doca_buf_arr* buf_arr);
DOCA_EXPERIMENTAL doca_error_t doca_buf_arr_get_dpa_handle(const struct doca_buf_arr* buf_arr,
                                                           doca_dpa_dev_buf_arr_t* dpa_buf_arr);

/** NOT_SUPPORTED: there is no GPU. */
DOCA_EXPERIMENTAL doca_error_t doca_buf_arr_set_target_gpu(struct doca_buf_arr* buf_arr,
                                                           struct doca_gpu* gpu_handler);
DOCA_EXPERIMENTAL doca_error_t doca_buf_arr_get_gpu_handle(const struct doca_buf_arr* buf_arr,
                                                           struct doca_gpu_buf_arr** gpu_buf_arr);

SOFTDPU_END_C

#endif
