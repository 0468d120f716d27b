/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * SHA-1, SHA-256 and SHA-512 digests, of a whole message or of one that comes in segments.
 */
#ifndef DOCA_SHA_H_
#define DOCA_SHA_H_

#include <inttypes.h>
#include <stddef.h>

#include <doca_compat.h>
#include <doca_error.h>
#include <doca_types.h>

SOFTDPU_BEGIN_C

struct doca_buf;
struct doca_ctx;
struct doca_dev;
struct doca_devinfo;
struct doca_sha;
struct doca_sha_task_hash;
struct doca_sha_task_partial_hash;
struct doca_task;

enum doca_sha_algorithm {
  DOCA_SHA_ALGORITHM_SHA1 = 0,
  DOCA_SHA_ALGORITHM_SHA256 = 1,
  DOCA_SHA_ALGORITHM_SHA512 = 2,
};

/**
 * Runs inside doca_pe_progress() when a hash task ends. The program owns the task again, and may
 * free, keep or resubmit it.
 */
typedef void (*doca_sha_task_hash_completion_cb_t)(struct doca_sha_task_hash* task,
                                                   union doca_data task_user_data,
                                                   union doca_data ctx_user_data);

/**
 * Runs inside doca_pe_progress() when a partial hash task ends. The program owns the task again,
 * and may free, keep or resubmit it.
 */
typedef void (*doca_sha_task_partial_hash_completion_cb_t)(struct doca_sha_task_partial_hash* task,
                                                           union doca_data task_user_data,
                                                           union doca_data ctx_user_data);

/**
 * Creates an idle SHA context on `dev`. Returns DOCA_ERROR_NOT_SUPPORTED if OpenSSL is not
 * installed, or under `--card bf3`.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sha_create(struct doca_dev* dev, struct doca_sha** sha);

/** Destroys a SHA context. Returns DOCA_ERROR_IN_USE unless the context is idle. */
DOCA_EXPERIMENTAL doca_error_t doca_sha_destroy(struct doca_sha* sha);

/**
 * Returns the SHA object as a context, to connect, start and stop. The result is the object itself,
 * and is not freed separately.
 */
DOCA_EXPERIMENTAL struct doca_ctx* doca_sha_as_ctx(struct doca_sha* sha);

/** Gets the most tasks of one type that the context may be configured for. */
DOCA_EXPERIMENTAL doca_error_t doca_sha_cap_get_max_num_tasks(struct doca_sha* sha,
                                                              uint32_t* max_num_tasks);

/**
 * Returns DOCA_SUCCESS if the device supports hash tasks with `algorithm`. Returns
 * DOCA_ERROR_NOT_SUPPORTED under `--card bf3`, and DOCA_ERROR_INVALID_VALUE for an unknown
 * algorithm.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sha_cap_task_hash_get_supported(
    const struct doca_devinfo* devinfo, enum doca_sha_algorithm algorithm);

/**
 * Returns DOCA_SUCCESS if the device supports partial hash tasks with `algorithm`. Returns
 * DOCA_ERROR_NOT_SUPPORTED under `--card bf3`, and DOCA_ERROR_INVALID_VALUE for an unknown
 * algorithm.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sha_cap_task_partial_hash_get_supported(
    const struct doca_devinfo* devinfo, enum doca_sha_algorithm algorithm);

/**
 * Gets the most buffers that a SHA task's source or destination list may have. Returns
 * DOCA_ERROR_NOT_SUPPORTED under `--card bf3`.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sha_cap_get_max_list_buf_num_elem(
    const struct doca_devinfo* devinfo, uint32_t* max_list_buf_num_elem);

/**
 * Gets the most bytes that a SHA task's source may hold. Returns DOCA_ERROR_NOT_SUPPORTED under
 * `--card bf3`.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sha_cap_get_max_src_buf_size(const struct doca_devinfo* devinfo,
                                                                 uint64_t* max_src_buf_size);

/**
 * Gets the room that a destination needs for a digest: 20 bytes for SHA-1, 32 for SHA-256 and 64
 * for SHA-512. Returns DOCA_ERROR_NOT_SUPPORTED under `--card bf3`, and DOCA_ERROR_INVALID_VALUE
 * for an unknown algorithm.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sha_cap_get_min_dst_buf_size(const struct doca_devinfo* devinfo,
                                                                 enum doca_sha_algorithm algorithm,
                                                                 uint32_t* min_dst_buf_size);

/**
 * Gets the algorithm's block size: 64 bytes, or 128 for SHA-512. Every segment of a partial hash
 * but the last must be a multiple of it. Returns DOCA_ERROR_NOT_SUPPORTED under `--card bf3`, and
 * DOCA_ERROR_INVALID_VALUE for an unknown algorithm.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sha_cap_get_partial_hash_block_size(
    const struct doca_devinfo* devinfo, enum doca_sha_algorithm algorithm,
    uint32_t* partial_block_size);

/**
 * Sets the success and error callbacks of hash tasks, and lets the program allocate 2 to the power
 * of `log_num_tasks` such tasks at once. Both callbacks are required. Returns DOCA_ERROR_BAD_STATE
 * unless the context is idle, and DOCA_ERROR_INVALID_VALUE if the number of tasks is above
 * doca_sha_cap_get_max_num_tasks().
 */
DOCA_EXPERIMENTAL doca_error_t doca_sha_task_hash_set_conf(
    struct doca_sha* sha, doca_sha_task_hash_completion_cb_t task_completion_cb,
    doca_sha_task_hash_completion_cb_t task_error_cb, uint8_t log_num_tasks);

/**
 * Allocates a task that appends the digest of the data of `src_buf` to `dst_buf`. The task ends
 * with DOCA_ERROR_IO_FAILED if the digest does not fit. The task takes no reference to its buffers.
 * Free the task with doca_task_free().
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is running and configured for hash tasks, and
 * DOCA_ERROR_NO_MEMORY if all of them are allocated. Returns DOCA_ERROR_INVALID_VALUE for an
 * unknown algorithm.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sha_task_hash_alloc_init(
    struct doca_sha* sha, enum doca_sha_algorithm algorithm, const struct doca_buf* src_buf,
    struct doca_buf* dst_buf, union doca_data user_data, struct doca_sha_task_hash** task);

/** Returns the hash task as a doca_task, to submit and free. */
DOCA_EXPERIMENTAL struct doca_task* doca_sha_task_hash_as_task(struct doca_sha_task_hash* task);

/**
 * Sets the hash task's algorithm. Returns DOCA_ERROR_INVALID_VALUE for an unknown algorithm, and
 * DOCA_ERROR_IN_USE while the task is submitted.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sha_task_hash_set_algorithm(struct doca_sha_task_hash* task,
                                                                enum doca_sha_algorithm algorithm);

/** Returns the hash task's algorithm. */
DOCA_EXPERIMENTAL enum doca_sha_algorithm doca_sha_task_hash_get_algorithm(
    const struct doca_sha_task_hash* task);

/** Sets the hash task's source buffer. Returns DOCA_ERROR_IN_USE while the task is submitted. */
DOCA_EXPERIMENTAL doca_error_t doca_sha_task_hash_set_src(struct doca_sha_task_hash* task,
                                                          const struct doca_buf* src_buf);

/** Returns the hash task's source buffer. */
DOCA_EXPERIMENTAL const struct doca_buf* doca_sha_task_hash_get_src(
    const struct doca_sha_task_hash* task);

/**
 * Sets the hash task's destination buffer. Returns DOCA_ERROR_IN_USE while the task is submitted.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sha_task_hash_set_dst(struct doca_sha_task_hash* task,
                                                          struct doca_buf* dst_buf);

/** Returns the hash task's destination buffer. */
DOCA_EXPERIMENTAL const struct doca_buf* doca_sha_task_hash_get_dst(
    const struct doca_sha_task_hash* task);

/**
 * Sets the success and error callbacks of partial hash tasks, and lets the program allocate 2 to
 * the power of `log_num_tasks` such tasks at once. Both callbacks are required. Returns
 * DOCA_ERROR_BAD_STATE unless the context is idle, and DOCA_ERROR_INVALID_VALUE if the number of
 * tasks is above doca_sha_cap_get_max_num_tasks().
 */
DOCA_EXPERIMENTAL doca_error_t doca_sha_task_partial_hash_set_conf(
    struct doca_sha* sha, doca_sha_task_partial_hash_completion_cb_t task_completion_cb,
    doca_sha_task_partial_hash_completion_cb_t task_error_cb, uint8_t log_num_tasks);

/**
 * Allocates a task that hashes one message in segments. Submit it once for each segment, with that
 * segment as its source, and call doca_sha_task_partial_hash_set_is_final_buf() before the last.
 * The last submission appends the digest to `dst_buf`. Each earlier segment must be a multiple of
 * the algorithm's block size, or the task ends with DOCA_ERROR_IO_FAILED. The task takes no
 * reference to its buffers. Free the task with doca_task_free().
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is running and configured for partial hash tasks,
 * and DOCA_ERROR_NO_MEMORY if all of them are allocated. Returns DOCA_ERROR_INVALID_VALUE for an
 * unknown algorithm.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sha_task_partial_hash_alloc_init(
    struct doca_sha* sha, enum doca_sha_algorithm algorithm, const struct doca_buf* src_buf,
    struct doca_buf* dst_buf, union doca_data user_data, struct doca_sha_task_partial_hash** task);

/** Returns the partial hash task as a doca_task, to submit and free. */
DOCA_EXPERIMENTAL struct doca_task* doca_sha_task_partial_hash_as_task(
    struct doca_sha_task_partial_hash* task);

/**
 * Sets the partial hash task's algorithm. Returns DOCA_ERROR_BAD_STATE if the task has hashed a
 * segment and has not been reset since, and otherwise DOCA_ERROR_IN_USE while it is submitted.
 * Returns DOCA_ERROR_INVALID_VALUE for an unknown algorithm.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sha_task_partial_hash_set_algorithm(
    struct doca_sha_task_partial_hash* task, enum doca_sha_algorithm algorithm);

/** Returns the partial hash task's algorithm. */
DOCA_EXPERIMENTAL enum doca_sha_algorithm doca_sha_task_partial_hash_get_algorithm(
    const struct doca_sha_task_partial_hash* task);

/**
 * Sets the buffer that holds the partial hash task's next segment. Returns DOCA_ERROR_IN_USE while
 * the task is submitted.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sha_task_partial_hash_set_src(
    struct doca_sha_task_partial_hash* task, const struct doca_buf* src_buf);

/** Returns the partial hash task's source buffer. */
DOCA_EXPERIMENTAL const struct doca_buf* doca_sha_task_partial_hash_get_src(
    const struct doca_sha_task_partial_hash* task);

/**
 * Sets the partial hash task's destination buffer. Returns DOCA_ERROR_BAD_STATE if the task has
 * hashed a segment and has not been reset since, and otherwise DOCA_ERROR_IN_USE while it is
 * submitted.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sha_task_partial_hash_set_dst(
    struct doca_sha_task_partial_hash* task, struct doca_buf* dst_buf);

/** Returns the partial hash task's destination buffer. */
DOCA_EXPERIMENTAL const struct doca_buf* doca_sha_task_partial_hash_get_dst(
    const struct doca_sha_task_partial_hash* task);

/**
 * Marks the task's next segment as the last, so that its submission produces the digest. Use a hash
 * task for a message of one segment: softdpu warns if the first segment is marked, since a card's
 * result is undefined. Returns DOCA_ERROR_IN_USE while the task is submitted.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_sha_task_partial_hash_set_is_final_buf(struct doca_sha_task_partial_hash* task);

/** Returns 1 if the partial hash task's last segment has been marked, and otherwise 0. */
DOCA_EXPERIMENTAL uint8_t
doca_sha_task_partial_hash_get_is_final(const struct doca_sha_task_partial_hash* task);

/** Returns 1 once the partial hash task has appended its digest, and otherwise 0. */
DOCA_EXPERIMENTAL uint8_t
doca_sha_task_partial_hash_get_has_result(const struct doca_sha_task_partial_hash* task);

/**
 * Discards the message so far and the mark of the last segment, so that the task can begin another
 * message. The task keeps its algorithm and buffers. It may be reset at any time.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_sha_task_partial_hash_reset(struct doca_sha_task_partial_hash* task);

SOFTDPU_END_C

#endif
