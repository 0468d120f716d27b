/* SPDX-License-Identifier: Apache-2.0 */
/* Compress: deflate in both directions, and LZ4 decompression. */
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

/** Runs inside doca_pe_progress(). The task is the program's again. */
typedef void (*doca_compress_task_compress_deflate_completion_cb_t)(
    struct doca_compress_task_compress_deflate* task, union doca_data task_user_data,
    union doca_data ctx_user_data);
/** Runs inside doca_pe_progress(). The task is the program's again. */
typedef void (*doca_compress_task_decompress_deflate_completion_cb_t)(
    struct doca_compress_task_decompress_deflate* task, union doca_data task_user_data,
    union doca_data ctx_user_data);
/** Runs inside doca_pe_progress(). The task is the program's again. */
typedef void (*doca_compress_task_decompress_lz4_block_completion_cb_t)(
    struct doca_compress_task_decompress_lz4_block* task, union doca_data task_user_data,
    union doca_data ctx_user_data);
/** Runs inside doca_pe_progress(). The task is the program's again. */
typedef void (*doca_compress_task_decompress_lz4_stream_completion_cb_t)(
    struct doca_compress_task_decompress_lz4_stream* task, union doca_data task_user_data,
    union doca_data ctx_user_data);

/** Makes an idle context on `dev`. NOT_SUPPORTED if ISA-L, liblz4 or xxHash is not installed. */
DOCA_EXPERIMENTAL doca_error_t doca_compress_create(struct doca_dev* dev,
                                                    struct doca_compress** compress);
/** IN_USE unless the context is idle. */
DOCA_EXPERIMENTAL doca_error_t doca_compress_destroy(struct doca_compress* compress);
/** The same object as a context, to connect, start and stop. NULL for a bad handle. */
DOCA_EXPERIMENTAL struct doca_ctx* doca_compress_as_ctx(struct doca_compress* compress);
/** The most tasks of one type that set_conf accepts. */
DOCA_EXPERIMENTAL doca_error_t doca_compress_cap_get_max_num_tasks(struct doca_compress* compress,
                                                                   uint32_t* max_num_tasks);

/** SUCCESS if the device has this type of task, and otherwise NOT_SUPPORTED. */
DOCA_EXPERIMENTAL doca_error_t
doca_compress_cap_task_compress_deflate_is_supported(const struct doca_devinfo* devinfo);
/** The most bytes in the source of one such task. */
DOCA_EXPERIMENTAL doca_error_t doca_compress_cap_task_compress_deflate_get_max_buf_size(
    const struct doca_devinfo* devinfo, uint64_t* max_buffer_size);
/** The most buffers in each list of such a task. */
DOCA_EXPERIMENTAL doca_error_t doca_compress_cap_task_compress_deflate_get_max_buf_list_len(
    const struct doca_devinfo* devinfo, uint32_t* max_buf_list_len);

/** Gives an idle context the callbacks for this type of task, and their number. */
DOCA_EXPERIMENTAL doca_error_t doca_compress_task_compress_deflate_set_conf(
    struct doca_compress* compress,
    doca_compress_task_compress_deflate_completion_cb_t task_completion_cb,
    doca_compress_task_compress_deflate_completion_cb_t task_error_cb, uint32_t num_tasks);
/** A task that appends one raw deflate stream, of the data of `src_buff`, to `dst_buff`. The
 * context must be running. NO_MEMORY when all the tasks are taken. */
DOCA_EXPERIMENTAL doca_error_t doca_compress_task_compress_deflate_alloc_init(
    struct doca_compress* compress, const struct doca_buf* src_buff, struct doca_buf* dst_buff,
    union doca_data user_data, struct doca_compress_task_compress_deflate** task);
/** The same object as a task, to submit and free. */
DOCA_EXPERIMENTAL struct doca_task* doca_compress_task_compress_deflate_as_task(
    struct doca_compress_task_compress_deflate* task);
/** Changes the source of a task that is not submitted. */
DOCA_EXPERIMENTAL void doca_compress_task_compress_deflate_set_src(
    struct doca_compress_task_compress_deflate* task, const struct doca_buf* src_buff);
/** The task's source. */
DOCA_EXPERIMENTAL const struct doca_buf* doca_compress_task_compress_deflate_get_src(
    const struct doca_compress_task_compress_deflate* task);
/** Changes the destination of a task that is not submitted. */
DOCA_EXPERIMENTAL void doca_compress_task_compress_deflate_set_dst(
    struct doca_compress_task_compress_deflate* task, struct doca_buf* dst_buff);
/** The task's destination. */
DOCA_EXPERIMENTAL struct doca_buf* doca_compress_task_compress_deflate_get_dst(
    const struct doca_compress_task_compress_deflate* task);
/** After success, zlib's CRC-32 of the uncompressed bytes. */
DOCA_EXPERIMENTAL uint32_t doca_compress_task_compress_deflate_get_crc_cs(
    const struct doca_compress_task_compress_deflate* task);
/** After success, the Adler-32 of the uncompressed bytes. */
DOCA_EXPERIMENTAL uint32_t doca_compress_task_compress_deflate_get_adler_cs(
    const struct doca_compress_task_compress_deflate* task);

/** SUCCESS if the device has this type of task, and otherwise NOT_SUPPORTED. */
DOCA_EXPERIMENTAL doca_error_t
doca_compress_cap_task_decompress_deflate_is_supported(const struct doca_devinfo* devinfo);
/** The most bytes in the source of one such task. */
DOCA_EXPERIMENTAL doca_error_t doca_compress_cap_task_decompress_deflate_get_max_buf_size(
    const struct doca_devinfo* devinfo, uint64_t* max_buffer_size);
/** The most buffers in each list of such a task. */
DOCA_EXPERIMENTAL doca_error_t doca_compress_cap_task_decompress_deflate_get_max_buf_list_len(
    const struct doca_devinfo* devinfo, uint32_t* max_buf_list_len);

/** Gives an idle context the callbacks for this type of task, and their number. */
DOCA_EXPERIMENTAL doca_error_t doca_compress_task_decompress_deflate_set_conf(
    struct doca_compress* compress,
    doca_compress_task_decompress_deflate_completion_cb_t task_completion_cb,
    doca_compress_task_decompress_deflate_completion_cb_t task_error_cb, uint32_t num_tasks);
/** A task that appends what the raw deflate stream in `src_buff` holds to `dst_buff`. The context
 * must be running. NO_MEMORY when all the tasks are taken. */
DOCA_EXPERIMENTAL doca_error_t doca_compress_task_decompress_deflate_alloc_init(
    struct doca_compress* compress, const struct doca_buf* src_buff, struct doca_buf* dst_buff,
    union doca_data user_data, struct doca_compress_task_decompress_deflate** task);
/** The same object as a task, to submit and free. */
DOCA_EXPERIMENTAL struct doca_task* doca_compress_task_decompress_deflate_as_task(
    struct doca_compress_task_decompress_deflate* task);
/** Changes the source of a task that is not submitted. */
DOCA_EXPERIMENTAL void doca_compress_task_decompress_deflate_set_src(
    struct doca_compress_task_decompress_deflate* task, const struct doca_buf* src_buff);
/** The task's source. */
DOCA_EXPERIMENTAL const struct doca_buf* doca_compress_task_decompress_deflate_get_src(
    const struct doca_compress_task_decompress_deflate* task);
/** Changes the destination of a task that is not submitted. */
DOCA_EXPERIMENTAL void doca_compress_task_decompress_deflate_set_dst(
    struct doca_compress_task_decompress_deflate* task, struct doca_buf* dst_buff);
/** The task's destination. */
DOCA_EXPERIMENTAL struct doca_buf* doca_compress_task_decompress_deflate_get_dst(
    const struct doca_compress_task_decompress_deflate* task);
/** After success, zlib's CRC-32 of the uncompressed bytes. */
DOCA_EXPERIMENTAL uint32_t doca_compress_task_decompress_deflate_get_crc_cs(
    const struct doca_compress_task_decompress_deflate* task);
/** After success, the Adler-32 of the uncompressed bytes. */
DOCA_EXPERIMENTAL uint32_t doca_compress_task_decompress_deflate_get_adler_cs(
    const struct doca_compress_task_decompress_deflate* task);

/** SUCCESS if the device has this type of task, and otherwise NOT_SUPPORTED. */
DOCA_EXPERIMENTAL doca_error_t
doca_compress_cap_task_decompress_lz4_block_is_supported(const struct doca_devinfo* devinfo);
/** The most bytes in the source of one such task. */
DOCA_EXPERIMENTAL doca_error_t doca_compress_cap_task_decompress_lz4_block_get_max_buf_size(
    const struct doca_devinfo* devinfo, uint64_t* max_buffer_size);
/** The most buffers in each list of such a task. */
DOCA_EXPERIMENTAL doca_error_t doca_compress_cap_task_decompress_lz4_block_get_max_buf_list_len(
    const struct doca_devinfo* devinfo, uint32_t* max_buf_list_len);

/** Gives an idle context the callbacks for this type of task, and their number. */
DOCA_EXPERIMENTAL doca_error_t doca_compress_task_decompress_lz4_block_set_conf(
    struct doca_compress* compress,
    doca_compress_task_decompress_lz4_block_completion_cb_t task_completion_cb,
    doca_compress_task_decompress_lz4_block_completion_cb_t task_error_cb, uint32_t num_tasks);
/** A task that appends what the one bare LZ4 block in `src_buff` holds to `dst_buff`. The context
 * must be running. NO_MEMORY when all the tasks are taken. */
DOCA_EXPERIMENTAL doca_error_t doca_compress_task_decompress_lz4_block_alloc_init(
    struct doca_compress* compress, const struct doca_buf* src_buff, struct doca_buf* dst_buff,
    union doca_data user_data, struct doca_compress_task_decompress_lz4_block** task);
/** The same object as a task, to submit and free. */
DOCA_EXPERIMENTAL struct doca_task* doca_compress_task_decompress_lz4_block_as_task(
    struct doca_compress_task_decompress_lz4_block* task);
/** Changes the source of a task that is not submitted. */
DOCA_EXPERIMENTAL void doca_compress_task_decompress_lz4_block_set_src(
    struct doca_compress_task_decompress_lz4_block* task, const struct doca_buf* src_buff);
/** The task's source. */
DOCA_EXPERIMENTAL const struct doca_buf* doca_compress_task_decompress_lz4_block_get_src(
    const struct doca_compress_task_decompress_lz4_block* task);
/** Changes the destination of a task that is not submitted. */
DOCA_EXPERIMENTAL void doca_compress_task_decompress_lz4_block_set_dst(
    struct doca_compress_task_decompress_lz4_block* task, struct doca_buf* dst_buff);
/** The task's destination. */
DOCA_EXPERIMENTAL struct doca_buf* doca_compress_task_decompress_lz4_block_get_dst(
    const struct doca_compress_task_decompress_lz4_block* task);
/** After success, zlib's CRC-32 of the uncompressed bytes. */
DOCA_EXPERIMENTAL uint32_t doca_compress_task_decompress_lz4_block_get_crc_cs(
    const struct doca_compress_task_decompress_lz4_block* task);
/** After success, the XXH32 of the uncompressed bytes, with its bytes swapped. */
DOCA_EXPERIMENTAL uint32_t doca_compress_task_decompress_lz4_block_get_xxh_cs(
    const struct doca_compress_task_decompress_lz4_block* task);

/** SUCCESS if the device has this type of task, and otherwise NOT_SUPPORTED. */
DOCA_EXPERIMENTAL doca_error_t
doca_compress_cap_task_decompress_lz4_stream_is_supported(const struct doca_devinfo* devinfo);
/** The most bytes in the source of one such task. */
DOCA_EXPERIMENTAL doca_error_t doca_compress_cap_task_decompress_lz4_stream_get_max_buf_size(
    const struct doca_devinfo* devinfo, uint64_t* max_buffer_size);
/** The most buffers in each list of such a task. */
DOCA_EXPERIMENTAL doca_error_t doca_compress_cap_task_decompress_lz4_stream_get_max_buf_list_len(
    const struct doca_devinfo* devinfo, uint32_t* max_buf_list_len);

/** Gives an idle context the callbacks for this type of task, and their number. */
DOCA_EXPERIMENTAL doca_error_t doca_compress_task_decompress_lz4_stream_set_conf(
    struct doca_compress* compress,
    doca_compress_task_decompress_lz4_stream_completion_cb_t task_completion_cb,
    doca_compress_task_decompress_lz4_stream_completion_cb_t task_error_cb, uint32_t num_tasks);
/** A task that appends what the blocks of an LZ4 frame hold to `dst_buff`. `src_buff` has no frame
 * header, end mark or content checksum; the two flags are the header's. The context must be
 * running. NO_MEMORY when all the tasks are taken. */
DOCA_EXPERIMENTAL doca_error_t doca_compress_task_decompress_lz4_stream_alloc_init(
    struct doca_compress* compress, uint8_t has_block_checksum, uint8_t are_blocks_independent,
    const struct doca_buf* src_buff, struct doca_buf* dst_buff, union doca_data user_data,
    struct doca_compress_task_decompress_lz4_stream** task);
/** The same object as a task, to submit and free. */
DOCA_EXPERIMENTAL struct doca_task* doca_compress_task_decompress_lz4_stream_as_task(
    struct doca_compress_task_decompress_lz4_stream* task);
/** Changes the source of a task that is not submitted. */
DOCA_EXPERIMENTAL void doca_compress_task_decompress_lz4_stream_set_src(
    struct doca_compress_task_decompress_lz4_stream* task, const struct doca_buf* src_buff);
/** The task's source. */
DOCA_EXPERIMENTAL const struct doca_buf* doca_compress_task_decompress_lz4_stream_get_src(
    const struct doca_compress_task_decompress_lz4_stream* task);
/** Changes the destination of a task that is not submitted. */
DOCA_EXPERIMENTAL void doca_compress_task_decompress_lz4_stream_set_dst(
    struct doca_compress_task_decompress_lz4_stream* task, struct doca_buf* dst_buff);
/** The task's destination. */
DOCA_EXPERIMENTAL struct doca_buf* doca_compress_task_decompress_lz4_stream_get_dst(
    const struct doca_compress_task_decompress_lz4_stream* task);
/** Changes the flag for a checksum after each block of a task that is not submitted. */
DOCA_EXPERIMENTAL void doca_compress_task_decompress_lz4_stream_set_has_block_checksum(
    struct doca_compress_task_decompress_lz4_stream* task, uint8_t has_block_checksum);
/** The task's flag for a checksum after each block. */
DOCA_EXPERIMENTAL uint8_t doca_compress_task_decompress_lz4_stream_get_has_block_checksum(
    const struct doca_compress_task_decompress_lz4_stream* task);
/** Changes the flag for blocks that refer to no earlier one of a task that is not submitted. */
DOCA_EXPERIMENTAL void doca_compress_task_decompress_lz4_stream_set_are_blocks_independent(
    struct doca_compress_task_decompress_lz4_stream* task, uint8_t are_blocks_independent);
/** The task's flag for blocks that refer to no earlier one. */
DOCA_EXPERIMENTAL uint8_t doca_compress_task_decompress_lz4_stream_get_are_blocks_independent(
    const struct doca_compress_task_decompress_lz4_stream* task);
/** After success, zlib's CRC-32 of the uncompressed bytes. */
DOCA_EXPERIMENTAL uint32_t doca_compress_task_decompress_lz4_stream_get_crc_cs(
    const struct doca_compress_task_decompress_lz4_stream* task);
/** After success, the XXH32 of the uncompressed bytes, with its bytes swapped. */
DOCA_EXPERIMENTAL uint32_t doca_compress_task_decompress_lz4_stream_get_xxh_cs(
    const struct doca_compress_task_decompress_lz4_stream* task);

SOFTDPU_END_C

#endif
