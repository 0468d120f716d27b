/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * Compress: deflate in both directions, and LZ4 decompression.
 */
#ifndef DOCA_COMPRESS_H_
#define DOCA_COMPRESS_H_

#include <inttypes.h>
#include <stddef.h>

#include <doca_compat.h>
#include <doca_error.h>
#include <doca_types.h>

SOFTDPU_BEGIN_C

struct doca_buf;
struct doca_compress;
struct doca_compress_task_compress_deflate;
struct doca_compress_task_decompress_deflate;
struct doca_compress_task_decompress_lz4_block;
struct doca_compress_task_decompress_lz4_stream;
struct doca_ctx;
struct doca_dev;
struct doca_devinfo;
struct doca_task;

/**
 * Runs inside doca_pe_progress() when a deflate compression task ends. The program owns the task
 * again, and may free, keep or resubmit it.
 */
typedef void (*doca_compress_task_compress_deflate_completion_cb_t)(
    struct doca_compress_task_compress_deflate* task, union doca_data task_user_data,
    union doca_data ctx_user_data);

/**
 * Runs inside doca_pe_progress() when a deflate decompression task ends. The program owns the task
 * again, and may free, keep or resubmit it.
 */
typedef void (*doca_compress_task_decompress_deflate_completion_cb_t)(
    struct doca_compress_task_decompress_deflate* task, union doca_data task_user_data,
    union doca_data ctx_user_data);

/**
 * Runs inside doca_pe_progress() when an LZ4 block task ends. The program owns the task again, and
 * may free, keep or resubmit it.
 */
typedef void (*doca_compress_task_decompress_lz4_block_completion_cb_t)(
    struct doca_compress_task_decompress_lz4_block* task, union doca_data task_user_data,
    union doca_data ctx_user_data);

/**
 * Runs inside doca_pe_progress() when an LZ4 stream task ends. The program owns the task again, and
 * may free, keep or resubmit it.
 */
typedef void (*doca_compress_task_decompress_lz4_stream_completion_cb_t)(
    struct doca_compress_task_decompress_lz4_stream* task, union doca_data task_user_data,
    union doca_data ctx_user_data);

/**
 * Creates an idle Compress context on `dev`. Returns DOCA_ERROR_NOT_SUPPORTED if ISA-L, liblz4 or
 * xxHash is not installed.
 */
DOCA_EXPERIMENTAL doca_error_t doca_compress_create(struct doca_dev* dev,
                                                    struct doca_compress** compress);

/** Destroys a Compress context. Returns DOCA_ERROR_IN_USE unless the context is idle. */
DOCA_EXPERIMENTAL doca_error_t doca_compress_destroy(struct doca_compress* compress);

/**
 * Returns the Compress object as a context, to connect, start and stop. The result is the object
 * itself, and is not freed separately.
 */
DOCA_EXPERIMENTAL struct doca_ctx* doca_compress_as_ctx(struct doca_compress* compress);

/** Gets the most tasks of one type that the context may be configured for. */
DOCA_EXPERIMENTAL doca_error_t doca_compress_cap_get_max_num_tasks(struct doca_compress* compress,
                                                                   uint32_t* max_num_tasks);

/**
 * Returns DOCA_SUCCESS if the device supports deflate compression tasks, or
 * DOCA_ERROR_NOT_SUPPORTED under `--card bf3`.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_compress_cap_task_compress_deflate_is_supported(const struct doca_devinfo* devinfo);

/**
 * Gets the most bytes that the source of a deflate compression task may hold. Returns
 * DOCA_ERROR_NOT_SUPPORTED under `--card bf3`.
 */
DOCA_EXPERIMENTAL doca_error_t doca_compress_cap_task_compress_deflate_get_max_buf_size(
    const struct doca_devinfo* devinfo, uint64_t* max_buffer_size);

/**
 * Gets the most buffers that the source or destination list of a deflate compression task may have.
 * Returns DOCA_ERROR_NOT_SUPPORTED under `--card bf3`.
 */
DOCA_EXPERIMENTAL doca_error_t doca_compress_cap_task_compress_deflate_get_max_buf_list_len(
    const struct doca_devinfo* devinfo, uint32_t* max_buf_list_len);

/**
 * Sets the success and error callbacks of deflate compression tasks, and lets the program allocate
 * `num_tasks` such tasks at once. Both callbacks are required. Returns DOCA_ERROR_BAD_STATE unless
 * the context is idle, DOCA_ERROR_INVALID_VALUE if the number of tasks is above
 * doca_compress_cap_get_max_num_tasks(), and DOCA_ERROR_NOT_SUPPORTED under `--card bf3`.
 */
DOCA_EXPERIMENTAL doca_error_t doca_compress_task_compress_deflate_set_conf(
    struct doca_compress* compress,
    doca_compress_task_compress_deflate_completion_cb_t task_completion_cb,
    doca_compress_task_compress_deflate_completion_cb_t task_error_cb, uint32_t num_tasks);

/**
 * Allocates a task that compresses the data of `src_buff`, and appends it to `dst_buff` as one raw
 * deflate stream, with no zlib or gzip header. The task ends with DOCA_ERROR_IO_FAILED if the
 * result does not fit. The task takes no reference to its buffers. Free the task with
 * doca_task_free().
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is running and configured for deflate compression
 * tasks, and DOCA_ERROR_NO_MEMORY if all of them are allocated.
 */
DOCA_EXPERIMENTAL doca_error_t doca_compress_task_compress_deflate_alloc_init(
    struct doca_compress* compress, const struct doca_buf* src_buff, struct doca_buf* dst_buff,
    union doca_data user_data, struct doca_compress_task_compress_deflate** task);

/** Returns the deflate compression task as a doca_task, to submit and free. */
DOCA_EXPERIMENTAL struct doca_task* doca_compress_task_compress_deflate_as_task(
    struct doca_compress_task_compress_deflate* task);

/**
 * Sets the deflate compression task's source buffer. While the task is submitted, the call is
 * reported and changes nothing.
 */
DOCA_EXPERIMENTAL void doca_compress_task_compress_deflate_set_src(
    struct doca_compress_task_compress_deflate* task, const struct doca_buf* src_buff);

/** Returns the deflate compression task's source buffer. */
DOCA_EXPERIMENTAL const struct doca_buf* doca_compress_task_compress_deflate_get_src(
    const struct doca_compress_task_compress_deflate* task);

/**
 * Sets the deflate compression task's destination buffer. While the task is submitted, the call is
 * reported and changes nothing.
 */
DOCA_EXPERIMENTAL void doca_compress_task_compress_deflate_set_dst(
    struct doca_compress_task_compress_deflate* task, struct doca_buf* dst_buff);

/** Returns the deflate compression task's destination buffer. */
DOCA_EXPERIMENTAL struct doca_buf* doca_compress_task_compress_deflate_get_dst(
    const struct doca_compress_task_compress_deflate* task);

/**
 * Returns the CRC-32 of the uncompressed bytes, as zlib computes it. It is valid once the deflate
 * compression task has succeeded, and is 0 while the task is submitted.
 */
DOCA_EXPERIMENTAL uint32_t doca_compress_task_compress_deflate_get_crc_cs(
    const struct doca_compress_task_compress_deflate* task);

/**
 * Returns the Adler-32 of the uncompressed bytes. It is valid once the deflate compression task has
 * succeeded, and is 0 while the task is submitted.
 */
DOCA_EXPERIMENTAL uint32_t doca_compress_task_compress_deflate_get_adler_cs(
    const struct doca_compress_task_compress_deflate* task);

/** Returns DOCA_SUCCESS, since every device supports deflate decompression tasks. */
DOCA_EXPERIMENTAL doca_error_t
doca_compress_cap_task_decompress_deflate_is_supported(const struct doca_devinfo* devinfo);

/** Gets the most bytes that the source of a deflate decompression task may hold. */
DOCA_EXPERIMENTAL doca_error_t doca_compress_cap_task_decompress_deflate_get_max_buf_size(
    const struct doca_devinfo* devinfo, uint64_t* max_buffer_size);

/**
 * Gets the most buffers that the source or destination list of a deflate decompression task may
 * have.
 */
DOCA_EXPERIMENTAL doca_error_t doca_compress_cap_task_decompress_deflate_get_max_buf_list_len(
    const struct doca_devinfo* devinfo, uint32_t* max_buf_list_len);

/**
 * Sets the success and error callbacks of deflate decompression tasks, and lets the program
 * allocate `num_tasks` such tasks at once. Both callbacks are required. Returns
 * DOCA_ERROR_BAD_STATE unless the context is idle, and DOCA_ERROR_INVALID_VALUE if the number of
 * tasks is above doca_compress_cap_get_max_num_tasks().
 */
DOCA_EXPERIMENTAL doca_error_t doca_compress_task_decompress_deflate_set_conf(
    struct doca_compress* compress,
    doca_compress_task_decompress_deflate_completion_cb_t task_completion_cb,
    doca_compress_task_decompress_deflate_completion_cb_t task_error_cb, uint32_t num_tasks);

/**
 * Allocates a task that decompresses the data of `src_buff`, and appends the result to `dst_buff`.
 * The source must be one whole raw deflate stream, with no zlib or gzip header. The task ends with
 * DOCA_ERROR_IO_FAILED if the input is corrupt or the result does not fit. The task takes no
 * reference to its buffers. Free the task with doca_task_free().
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is running and configured for deflate
 * decompression tasks, and DOCA_ERROR_NO_MEMORY if all of them are allocated.
 */
DOCA_EXPERIMENTAL doca_error_t doca_compress_task_decompress_deflate_alloc_init(
    struct doca_compress* compress, const struct doca_buf* src_buff, struct doca_buf* dst_buff,
    union doca_data user_data, struct doca_compress_task_decompress_deflate** task);

/** Returns the deflate decompression task as a doca_task, to submit and free. */
DOCA_EXPERIMENTAL struct doca_task* doca_compress_task_decompress_deflate_as_task(
    struct doca_compress_task_decompress_deflate* task);

/**
 * Sets the deflate decompression task's source buffer. While the task is submitted, the call is
 * reported and changes nothing.
 */
DOCA_EXPERIMENTAL void doca_compress_task_decompress_deflate_set_src(
    struct doca_compress_task_decompress_deflate* task, const struct doca_buf* src_buff);

/** Returns the deflate decompression task's source buffer. */
DOCA_EXPERIMENTAL const struct doca_buf* doca_compress_task_decompress_deflate_get_src(
    const struct doca_compress_task_decompress_deflate* task);

/**
 * Sets the deflate decompression task's destination buffer. While the task is submitted, the call
 * is reported and changes nothing.
 */
DOCA_EXPERIMENTAL void doca_compress_task_decompress_deflate_set_dst(
    struct doca_compress_task_decompress_deflate* task, struct doca_buf* dst_buff);

/** Returns the deflate decompression task's destination buffer. */
DOCA_EXPERIMENTAL struct doca_buf* doca_compress_task_decompress_deflate_get_dst(
    const struct doca_compress_task_decompress_deflate* task);

/**
 * Returns the CRC-32 of the uncompressed bytes, as zlib computes it. It is valid once the deflate
 * decompression task has succeeded, and is 0 while the task is submitted.
 */
DOCA_EXPERIMENTAL uint32_t doca_compress_task_decompress_deflate_get_crc_cs(
    const struct doca_compress_task_decompress_deflate* task);

/**
 * Returns the Adler-32 of the uncompressed bytes. It is valid once the deflate decompression task
 * has succeeded, and is 0 while the task is submitted.
 */
DOCA_EXPERIMENTAL uint32_t doca_compress_task_decompress_deflate_get_adler_cs(
    const struct doca_compress_task_decompress_deflate* task);

/**
 * Returns DOCA_SUCCESS if the device supports LZ4 block tasks, or DOCA_ERROR_NOT_SUPPORTED under
 * `--card bf2`.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_compress_cap_task_decompress_lz4_block_is_supported(const struct doca_devinfo* devinfo);

/**
 * Gets the most bytes that the source of an LZ4 block task may hold. Returns
 * DOCA_ERROR_NOT_SUPPORTED under `--card bf2`.
 */
DOCA_EXPERIMENTAL doca_error_t doca_compress_cap_task_decompress_lz4_block_get_max_buf_size(
    const struct doca_devinfo* devinfo, uint64_t* max_buffer_size);

/**
 * Gets the most buffers that the source or destination list of an LZ4 block task may have.
 * Returns DOCA_ERROR_NOT_SUPPORTED under `--card bf2`.
 */
DOCA_EXPERIMENTAL doca_error_t doca_compress_cap_task_decompress_lz4_block_get_max_buf_list_len(
    const struct doca_devinfo* devinfo, uint32_t* max_buf_list_len);

/**
 * Sets the success and error callbacks of LZ4 block tasks, and lets the program allocate
 * `num_tasks` such tasks at once. Both callbacks are required. Returns DOCA_ERROR_BAD_STATE unless
 * the context is idle, DOCA_ERROR_INVALID_VALUE if the number of tasks is above
 * doca_compress_cap_get_max_num_tasks(), and DOCA_ERROR_NOT_SUPPORTED under `--card bf2`.
 */
DOCA_EXPERIMENTAL doca_error_t doca_compress_task_decompress_lz4_block_set_conf(
    struct doca_compress* compress,
    doca_compress_task_decompress_lz4_block_completion_cb_t task_completion_cb,
    doca_compress_task_decompress_lz4_block_completion_cb_t task_error_cb, uint32_t num_tasks);

/**
 * Allocates a task that decompresses the data of `src_buff`, and appends the result to `dst_buff`.
 * The source must be one LZ4 block, with no size word or frame header. The task ends with
 * DOCA_ERROR_IO_FAILED if the input is corrupt or the result does not fit. The task takes no
 * reference to its buffers. Free the task with doca_task_free().
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is running and configured for LZ4 block tasks,
 * and DOCA_ERROR_NO_MEMORY if all of them are allocated.
 */
DOCA_EXPERIMENTAL doca_error_t doca_compress_task_decompress_lz4_block_alloc_init(
    struct doca_compress* compress, const struct doca_buf* src_buff, struct doca_buf* dst_buff,
    union doca_data user_data, struct doca_compress_task_decompress_lz4_block** task);

/** Returns the LZ4 block task as a doca_task, to submit and free. */
DOCA_EXPERIMENTAL struct doca_task* doca_compress_task_decompress_lz4_block_as_task(
    struct doca_compress_task_decompress_lz4_block* task);

/**
 * Sets the LZ4 block task's source buffer. While the task is submitted, the call is reported and
 * changes nothing.
 */
DOCA_EXPERIMENTAL void doca_compress_task_decompress_lz4_block_set_src(
    struct doca_compress_task_decompress_lz4_block* task, const struct doca_buf* src_buff);

/** Returns the LZ4 block task's source buffer. */
DOCA_EXPERIMENTAL const struct doca_buf* doca_compress_task_decompress_lz4_block_get_src(
    const struct doca_compress_task_decompress_lz4_block* task);

/**
 * Sets the LZ4 block task's destination buffer. While the task is submitted, the call is reported
 * and changes nothing.
 */
DOCA_EXPERIMENTAL void doca_compress_task_decompress_lz4_block_set_dst(
    struct doca_compress_task_decompress_lz4_block* task, struct doca_buf* dst_buff);

/** Returns the LZ4 block task's destination buffer. */
DOCA_EXPERIMENTAL struct doca_buf* doca_compress_task_decompress_lz4_block_get_dst(
    const struct doca_compress_task_decompress_lz4_block* task);

/**
 * Returns the CRC-32 of the uncompressed bytes, as zlib computes it. It is valid once the LZ4 block
 * task has succeeded, and is 0 while the task is submitted.
 */
DOCA_EXPERIMENTAL uint32_t doca_compress_task_decompress_lz4_block_get_crc_cs(
    const struct doca_compress_task_decompress_lz4_block* task);

/**
 * Returns the XXH32 of the uncompressed bytes, with its four bytes in reverse order. It is valid
 * once the LZ4 block task has succeeded, and is 0 while the task is submitted.
 */
DOCA_EXPERIMENTAL uint32_t doca_compress_task_decompress_lz4_block_get_xxh_cs(
    const struct doca_compress_task_decompress_lz4_block* task);

/**
 * Returns DOCA_SUCCESS if the device supports LZ4 stream tasks, or DOCA_ERROR_NOT_SUPPORTED under
 * `--card bf2`.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_compress_cap_task_decompress_lz4_stream_is_supported(const struct doca_devinfo* devinfo);

/**
 * Gets the most bytes that the source of an LZ4 stream task may hold. Returns
 * DOCA_ERROR_NOT_SUPPORTED under `--card bf2`.
 */
DOCA_EXPERIMENTAL doca_error_t doca_compress_cap_task_decompress_lz4_stream_get_max_buf_size(
    const struct doca_devinfo* devinfo, uint64_t* max_buffer_size);

/**
 * Gets the most buffers that the source or destination list of an LZ4 stream task may have.
 * Returns DOCA_ERROR_NOT_SUPPORTED under `--card bf2`.
 */
DOCA_EXPERIMENTAL doca_error_t doca_compress_cap_task_decompress_lz4_stream_get_max_buf_list_len(
    const struct doca_devinfo* devinfo, uint32_t* max_buf_list_len);

/**
 * Sets the success and error callbacks of LZ4 stream tasks, and lets the program allocate
 * `num_tasks` such tasks at once. Both callbacks are required. Returns DOCA_ERROR_BAD_STATE unless
 * the context is idle, DOCA_ERROR_INVALID_VALUE if the number of tasks is above
 * doca_compress_cap_get_max_num_tasks(), and DOCA_ERROR_NOT_SUPPORTED under `--card bf2`.
 */
DOCA_EXPERIMENTAL doca_error_t doca_compress_task_decompress_lz4_stream_set_conf(
    struct doca_compress* compress,
    doca_compress_task_decompress_lz4_stream_completion_cb_t task_completion_cb,
    doca_compress_task_decompress_lz4_stream_completion_cb_t task_error_cb, uint32_t num_tasks);

/**
 * Allocates a task that decompresses the data of `src_buff`, and appends the result to `dst_buff`.
 * The source must be the blocks of an LZ4 frame, with no frame header, end mark or content
 * checksum. Take `has_block_checksum` and `are_blocks_independent` from the frame's header. The
 * task ends with DOCA_ERROR_IO_FAILED if the input is corrupt or the result does not fit. The task
 * takes no reference to its buffers. Free the task with doca_task_free().
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is running and configured for LZ4 stream tasks,
 * and DOCA_ERROR_NO_MEMORY if all of them are allocated.
 */
DOCA_EXPERIMENTAL doca_error_t doca_compress_task_decompress_lz4_stream_alloc_init(
    struct doca_compress* compress, uint8_t has_block_checksum, uint8_t are_blocks_independent,
    const struct doca_buf* src_buff, struct doca_buf* dst_buff, union doca_data user_data,
    struct doca_compress_task_decompress_lz4_stream** task);

/** Returns the LZ4 stream task as a doca_task, to submit and free. */
DOCA_EXPERIMENTAL struct doca_task* doca_compress_task_decompress_lz4_stream_as_task(
    struct doca_compress_task_decompress_lz4_stream* task);

/**
 * Sets the LZ4 stream task's source buffer. While the task is submitted, the call is reported and
 * changes nothing.
 */
DOCA_EXPERIMENTAL void doca_compress_task_decompress_lz4_stream_set_src(
    struct doca_compress_task_decompress_lz4_stream* task, const struct doca_buf* src_buff);

/** Returns the LZ4 stream task's source buffer. */
DOCA_EXPERIMENTAL const struct doca_buf* doca_compress_task_decompress_lz4_stream_get_src(
    const struct doca_compress_task_decompress_lz4_stream* task);

/**
 * Sets the LZ4 stream task's destination buffer. While the task is submitted, the call is reported
 * and changes nothing.
 */
DOCA_EXPERIMENTAL void doca_compress_task_decompress_lz4_stream_set_dst(
    struct doca_compress_task_decompress_lz4_stream* task, struct doca_buf* dst_buff);

/** Returns the LZ4 stream task's destination buffer. */
DOCA_EXPERIMENTAL struct doca_buf* doca_compress_task_decompress_lz4_stream_get_dst(
    const struct doca_compress_task_decompress_lz4_stream* task);

/**
 * Sets the LZ4 stream task's flag that says a checksum follows each block. While the task is
 * submitted, the call is reported and changes nothing.
 */
DOCA_EXPERIMENTAL void doca_compress_task_decompress_lz4_stream_set_has_block_checksum(
    struct doca_compress_task_decompress_lz4_stream* task, uint8_t has_block_checksum);

/** Returns the LZ4 stream task's flag that says a checksum follows each block. */
DOCA_EXPERIMENTAL uint8_t doca_compress_task_decompress_lz4_stream_get_has_block_checksum(
    const struct doca_compress_task_decompress_lz4_stream* task);

/**
 * Sets the LZ4 stream task's flag that says no block refers to an earlier block. While the task is
 * submitted, the call is reported and changes nothing.
 */
DOCA_EXPERIMENTAL void doca_compress_task_decompress_lz4_stream_set_are_blocks_independent(
    struct doca_compress_task_decompress_lz4_stream* task, uint8_t are_blocks_independent);

/** Returns the LZ4 stream task's flag that says no block refers to an earlier block. */
DOCA_EXPERIMENTAL uint8_t doca_compress_task_decompress_lz4_stream_get_are_blocks_independent(
    const struct doca_compress_task_decompress_lz4_stream* task);

/**
 * Returns the CRC-32 of the uncompressed bytes, as zlib computes it. It is valid once the LZ4
 * stream task has succeeded, and is 0 while the task is submitted.
 */
DOCA_EXPERIMENTAL uint32_t doca_compress_task_decompress_lz4_stream_get_crc_cs(
    const struct doca_compress_task_decompress_lz4_stream* task);

/**
 * Returns the XXH32 of the uncompressed bytes, with its four bytes in reverse order. It is valid
 * once the LZ4 stream task has succeeded, and is 0 while the task is submitted.
 */
DOCA_EXPERIMENTAL uint32_t doca_compress_task_decompress_lz4_stream_get_xxh_cs(
    const struct doca_compress_task_decompress_lz4_stream* task);

SOFTDPU_END_C

#endif
