/* SPDX-License-Identifier: Apache-2.0 */
/* SHA: SHA-1, SHA-256 and SHA-512 digests, of one buffer list or piece by piece. */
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

/** Runs inside doca_pe_progress(). The task is the program's again. */
typedef void (*doca_sha_task_hash_completion_cb_t)(struct doca_sha_task_hash* task,
                                                   union doca_data task_user_data,
                                                   union doca_data ctx_user_data);
/** Runs inside doca_pe_progress(). The task is the program's again. */
typedef void (*doca_sha_task_partial_hash_completion_cb_t)(struct doca_sha_task_partial_hash* task,
                                                           union doca_data task_user_data,
                                                           union doca_data ctx_user_data);

/** Makes an idle context on `dev`. NOT_SUPPORTED if the card has no SHA, or OpenSSL is not
 * installed. */
DOCA_EXPERIMENTAL doca_error_t doca_sha_create(struct doca_dev* dev, struct doca_sha** sha);
/** IN_USE unless the context is idle. */
DOCA_EXPERIMENTAL doca_error_t doca_sha_destroy(struct doca_sha* sha);
/** The same object as a context, to connect, start and stop. NULL for a bad handle. */
DOCA_EXPERIMENTAL struct doca_ctx* doca_sha_as_ctx(struct doca_sha* sha);
/** The most tasks of one type that set_conf accepts. */
DOCA_EXPERIMENTAL doca_error_t doca_sha_cap_get_max_num_tasks(struct doca_sha* sha,
                                                              uint32_t* max_num_tasks);

/** SUCCESS if the device has this task for `algorithm`, and otherwise NOT_SUPPORTED. */
DOCA_EXPERIMENTAL doca_error_t doca_sha_cap_task_hash_get_supported(
    const struct doca_devinfo* devinfo, enum doca_sha_algorithm algorithm);
/** SUCCESS if the device has this task for `algorithm`, and otherwise NOT_SUPPORTED. */
DOCA_EXPERIMENTAL doca_error_t doca_sha_cap_task_partial_hash_get_supported(
    const struct doca_devinfo* devinfo, enum doca_sha_algorithm algorithm);
/** The most buffers in each list of a task. */
DOCA_EXPERIMENTAL doca_error_t doca_sha_cap_get_max_list_buf_num_elem(
    const struct doca_devinfo* devinfo, uint32_t* max_list_buf_num_elem);
/** The most bytes in the source of one task. */
DOCA_EXPERIMENTAL doca_error_t doca_sha_cap_get_max_src_buf_size(const struct doca_devinfo* devinfo,
                                                                 uint64_t* max_src_buf_size);
/** The size of a digest, which a destination must have room for. */
DOCA_EXPERIMENTAL doca_error_t doca_sha_cap_get_min_dst_buf_size(const struct doca_devinfo* devinfo,
                                                                 enum doca_sha_algorithm algorithm,
                                                                 uint32_t* min_dst_buf_size);
/** What the length of each piece but the last must be a multiple of. */
DOCA_EXPERIMENTAL doca_error_t doca_sha_cap_get_partial_hash_block_size(
    const struct doca_devinfo* devinfo, enum doca_sha_algorithm algorithm,
    uint32_t* partial_block_size);

/** Gives an idle context the callbacks for this type of task, and 2 to the power of `log_num_tasks`
 * of them. */
DOCA_EXPERIMENTAL doca_error_t doca_sha_task_hash_set_conf(
    struct doca_sha* sha, doca_sha_task_hash_completion_cb_t task_completion_cb,
    doca_sha_task_hash_completion_cb_t task_error_cb, uint8_t log_num_tasks);
/** A task that appends the digest of the data of `src_buf` to `dst_buf`. The context must be
 * running. NO_MEMORY when all the tasks are taken. */
DOCA_EXPERIMENTAL doca_error_t doca_sha_task_hash_alloc_init(
    struct doca_sha* sha, enum doca_sha_algorithm algorithm, const struct doca_buf* src_buf,
    struct doca_buf* dst_buf, union doca_data user_data, struct doca_sha_task_hash** task);
/** The same object as a task, to submit and free. */
DOCA_EXPERIMENTAL struct doca_task* doca_sha_task_hash_as_task(struct doca_sha_task_hash* task);
/** Changes the algorithm of a task that is not submitted. */
DOCA_EXPERIMENTAL doca_error_t doca_sha_task_hash_set_algorithm(struct doca_sha_task_hash* task,
                                                                enum doca_sha_algorithm algorithm);
/** The task's algorithm. */
DOCA_EXPERIMENTAL enum doca_sha_algorithm doca_sha_task_hash_get_algorithm(
    const struct doca_sha_task_hash* task);
/** Changes the source of a task that is not submitted. */
DOCA_EXPERIMENTAL doca_error_t doca_sha_task_hash_set_src(struct doca_sha_task_hash* task,
                                                          const struct doca_buf* src_buf);
/** The task's source. */
DOCA_EXPERIMENTAL const struct doca_buf* doca_sha_task_hash_get_src(
    const struct doca_sha_task_hash* task);
/** Changes the destination of a task that is not submitted. */
DOCA_EXPERIMENTAL doca_error_t doca_sha_task_hash_set_dst(struct doca_sha_task_hash* task,
                                                          struct doca_buf* dst_buf);
/** The task's destination. */
DOCA_EXPERIMENTAL const struct doca_buf* doca_sha_task_hash_get_dst(
    const struct doca_sha_task_hash* task);

/** Gives an idle context the callbacks for this type of task, and 2 to the power of `log_num_tasks`
 * of them. */
DOCA_EXPERIMENTAL doca_error_t doca_sha_task_partial_hash_set_conf(
    struct doca_sha* sha, doca_sha_task_partial_hash_completion_cb_t task_completion_cb,
    doca_sha_task_partial_hash_completion_cb_t task_error_cb, uint8_t log_num_tasks);
/** A task that is submitted once for each piece of a message, and appends the digest to `dst_buf`
 * after the last. The context must be running. NO_MEMORY when all the tasks are taken. */
DOCA_EXPERIMENTAL doca_error_t doca_sha_task_partial_hash_alloc_init(
    struct doca_sha* sha, enum doca_sha_algorithm algorithm, const struct doca_buf* src_buf,
    struct doca_buf* dst_buf, union doca_data user_data, struct doca_sha_task_partial_hash** task);
/** The same object as a task, to submit and free. */
DOCA_EXPERIMENTAL struct doca_task* doca_sha_task_partial_hash_as_task(
    struct doca_sha_task_partial_hash* task);
/** Changes the algorithm of a task that is not submitted. BAD_STATE once a piece has been sent. */
DOCA_EXPERIMENTAL doca_error_t doca_sha_task_partial_hash_set_algorithm(
    struct doca_sha_task_partial_hash* task, enum doca_sha_algorithm algorithm);
/** The task's algorithm. */
DOCA_EXPERIMENTAL enum doca_sha_algorithm doca_sha_task_partial_hash_get_algorithm(
    const struct doca_sha_task_partial_hash* task);
/** Changes the source of a task that is not submitted. */
DOCA_EXPERIMENTAL doca_error_t doca_sha_task_partial_hash_set_src(
    struct doca_sha_task_partial_hash* task, const struct doca_buf* src_buf);
/** The task's source. */
DOCA_EXPERIMENTAL const struct doca_buf* doca_sha_task_partial_hash_get_src(
    const struct doca_sha_task_partial_hash* task);
/** Changes the destination of a task that is not submitted. BAD_STATE once a piece has been sent.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sha_task_partial_hash_set_dst(
    struct doca_sha_task_partial_hash* task, struct doca_buf* dst_buf);
/** The task's destination. */
DOCA_EXPERIMENTAL const struct doca_buf* doca_sha_task_partial_hash_get_dst(
    const struct doca_sha_task_partial_hash* task);
/** Marks the next piece as the last. A message of one piece needs the hash task instead. */
DOCA_EXPERIMENTAL doca_error_t
doca_sha_task_partial_hash_set_is_final_buf(struct doca_sha_task_partial_hash* task);
/** 1 if the next piece is marked as the last. */
DOCA_EXPERIMENTAL uint8_t
doca_sha_task_partial_hash_get_is_final(const struct doca_sha_task_partial_hash* task);
/** 1 once the destination has the digest. */
DOCA_EXPERIMENTAL uint8_t
doca_sha_task_partial_hash_get_has_result(const struct doca_sha_task_partial_hash* task);
/** Forgets the message so far, at any time, so that the task can begin another. */
DOCA_EXPERIMENTAL doca_error_t
doca_sha_task_partial_hash_reset(struct doca_sha_task_partial_hash* task);

SOFTDPU_END_C

#endif
