/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * Buffer arrays, which divide an mmap into equal buffers for DPA code to index.
 */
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

/**
 * Creates a stopped array of `num_elem` buffers. Returns DOCA_ERROR_INVALID_VALUE if `num_elem` is
 * 0, and DOCA_ERROR_NO_MEMORY if it is above 2^24.
 */
DOCA_EXPERIMENTAL doca_error_t doca_buf_arr_create(size_t num_elem, struct doca_buf_arr** buf_arr);

/** Destroys a buffer array, whether or not it is started. Its DPA handle becomes invalid. */
DOCA_EXPERIMENTAL doca_error_t doca_buf_arr_destroy(struct doca_buf_arr* buf_arr);

/**
 * Lays the array out in `mmap`, as consecutive buffers of `elem_size` bytes that begin
 * `start_offset` bytes into the mmap's range. Returns DOCA_ERROR_INVALID_VALUE if `elem_size` is 0,
 * and DOCA_ERROR_BAD_STATE if the array is started.
 */
DOCA_EXPERIMENTAL doca_error_t doca_buf_arr_set_params(struct doca_buf_arr* buf_arr,
                                                       struct doca_mmap* mmap, size_t elem_size,
                                                       uint64_t start_offset);

/**
 * Sets the DPA context whose kernels will use the array. Returns DOCA_ERROR_BAD_STATE if the array
 * is started.
 */
DOCA_EXPERIMENTAL doca_error_t doca_buf_arr_set_target_dpa(struct doca_buf_arr* buf_arr,
                                                           struct doca_dpa* dpa_handler);

/**
 * Starts the array, so that DPA code can use it. The array needs its parameters, its DPA context
 * and a started mmap.
 *
 * Returns DOCA_ERROR_BAD_STATE if any of those is missing or the array is already started,
 * DOCA_ERROR_NO_MEMORY if the buffers do not fit in the mmap, and DOCA_ERROR_NOT_FOUND if the mmap
 * lacks the DPA context's device.
 */
DOCA_EXPERIMENTAL doca_error_t doca_buf_arr_start(struct doca_buf_arr* buf_arr);

/**
 * Stops the array, so that it can be configured again. DPA code must no longer use its handle or
 * its buffers. Stopping a stopped array succeeds.
 */
DOCA_EXPERIMENTAL doca_error_t doca_buf_arr_stop(struct doca_buf_arr* buf_arr);

/**
 * Gets the handle by which DPA code names the array, which is valid until the array stops. Returns
 * DOCA_ERROR_BAD_STATE unless the array is started.
 */
DOCA_EXPERIMENTAL doca_error_t doca_buf_arr_get_dpa_handle(const struct doca_buf_arr* buf_arr,
                                                           doca_dpa_dev_buf_arr_t* dpa_buf_arr);

/** Returns DOCA_ERROR_NOT_SUPPORTED, since softdpu has no GPU. */
DOCA_EXPERIMENTAL doca_error_t doca_buf_arr_set_target_gpu(struct doca_buf_arr* buf_arr,
                                                           struct doca_gpu* gpu_handler);

/** Returns DOCA_ERROR_NOT_SUPPORTED, since softdpu has no GPU. */
DOCA_EXPERIMENTAL doca_error_t doca_buf_arr_get_gpu_handle(const struct doca_buf_arr* buf_arr,
                                                           struct doca_gpu_buf_arr** gpu_buf_arr);

SOFTDPU_END_C

#endif
