/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * Erasure coding: redundancy blocks, their update, and the recovery of lost blocks, in GF(2^8).
 */
#ifndef DOCA_ERASURE_CODING_H_
#define DOCA_ERASURE_CODING_H_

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
struct doca_ec;
struct doca_ec_matrix;
struct doca_ec_task_create;
struct doca_ec_task_galois_mul;
struct doca_ec_task_recover;
struct doca_ec_task_update;
struct doca_task;

enum doca_ec_matrix_type {
  DOCA_EC_MATRIX_TYPE_CAUCHY = 1,
  DOCA_EC_MATRIX_TYPE_VANDERMONDE = 2,
};

/**
 * Runs inside doca_pe_progress() when a Galois multiplication task ends. The program owns the task
 * again, and may free, keep or resubmit it.
 */
typedef void (*doca_ec_task_galois_mul_completion_cb_t)(struct doca_ec_task_galois_mul* task,
                                                        union doca_data task_user_data,
                                                        union doca_data ctx_user_data);

/**
 * Runs inside doca_pe_progress() when a create task ends. The program owns the task again, and may
 * free, keep or resubmit it.
 */
typedef void (*doca_ec_task_create_completion_cb_t)(struct doca_ec_task_create* task,
                                                    union doca_data task_user_data,
                                                    union doca_data ctx_user_data);

/**
 * Runs inside doca_pe_progress() when an update task ends. The program owns the task again, and may
 * free, keep or resubmit it.
 */
typedef void (*doca_ec_task_update_completion_cb_t)(struct doca_ec_task_update* task,
                                                    union doca_data task_user_data,
                                                    union doca_data ctx_user_data);

/**
 * Runs inside doca_pe_progress() when a recover task ends. The program owns the task again, and may
 * free, keep or resubmit it.
 */
typedef void (*doca_ec_task_recover_completion_cb_t)(struct doca_ec_task_recover* task,
                                                     union doca_data task_user_data,
                                                     union doca_data ctx_user_data);

/**
 * Creates an idle erasure coding context on `dev`. Returns DOCA_ERROR_NOT_SUPPORTED if ISA-L is not
 * installed, or under `--card bf2`.
 */
DOCA_EXPERIMENTAL doca_error_t doca_ec_create(struct doca_dev* dev, struct doca_ec** ec);

/** Destroys an erasure coding context. Returns DOCA_ERROR_BAD_STATE unless the context is idle. */
DOCA_EXPERIMENTAL doca_error_t doca_ec_destroy(struct doca_ec* ec);

/**
 * Returns the erasure coding object as a context, to connect, start and stop. The result is the
 * object itself, and is not freed separately.
 */
DOCA_EXPERIMENTAL struct doca_ctx* doca_ec_as_ctx(struct doca_ec* ec);

/**
 * Returns DOCA_SUCCESS if the device supports Galois multiplication tasks, or
 * DOCA_ERROR_NOT_SUPPORTED under `--card bf2`.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_ec_cap_task_galois_mul_is_supported(const struct doca_devinfo* devinfo);

/**
 * Returns DOCA_SUCCESS if the device supports create tasks, or DOCA_ERROR_NOT_SUPPORTED under
 * `--card bf2`.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_ec_cap_task_create_is_supported(const struct doca_devinfo* devinfo);

/**
 * Returns DOCA_SUCCESS if the device supports update tasks, or DOCA_ERROR_NOT_SUPPORTED under
 * `--card bf2`.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_ec_cap_task_update_is_supported(const struct doca_devinfo* devinfo);

/**
 * Returns DOCA_SUCCESS if the device supports recover tasks, or DOCA_ERROR_NOT_SUPPORTED under
 * `--card bf2`.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_ec_cap_task_recover_is_supported(const struct doca_devinfo* devinfo);

/**
 * Gets the most bytes that one block may have. A block's size must also be a multiple of 64.
 * Returns DOCA_ERROR_NOT_SUPPORTED under `--card bf2`.
 */
DOCA_EXPERIMENTAL doca_error_t doca_ec_cap_get_max_block_size(const struct doca_devinfo* devinfo,
                                                              uint64_t* max_block_size);

/**
 * Gets the most buffers that an erasure coding task's source or destination list may have.
 * Returns DOCA_ERROR_NOT_SUPPORTED under `--card bf2`.
 */
DOCA_EXPERIMENTAL doca_error_t doca_ec_cap_get_max_buf_list_len(const struct doca_devinfo* devinfo,
                                                                uint32_t* max_buf_list_len);

/**
 * Creates a coding matrix that makes `rdnc_block_count` redundancy blocks from `data_block_count`
 * data blocks. A Cauchy matrix can recover any loss of up to `rdnc_block_count` blocks; a
 * Vandermonde matrix cannot recover some. The context may be in any state. Free the matrix with
 * doca_ec_matrix_destroy().
 *
 * Returns DOCA_ERROR_INVALID_VALUE for an unknown `type`, or unless there are 1 to 128 data blocks
 * and 1 to 32 redundancy blocks.
 */
DOCA_EXPERIMENTAL doca_error_t doca_ec_matrix_create(struct doca_ec* ec,
                                                     enum doca_ec_matrix_type type,
                                                     size_t data_block_count,
                                                     size_t rdnc_block_count,
                                                     struct doca_ec_matrix** matrix);

/**
 * Creates a matrix from a copy of `data`, in which the coefficient of data block i in redundancy
 * block j is `data[i * rdnc_block_count + j]`. The context may be in any state. Free the matrix
 * with doca_ec_matrix_destroy().
 *
 * Returns DOCA_ERROR_INVALID_VALUE unless `rdnc_block_count` is 1 to 32 and `data_block_count` is 1
 * to 288, the most blocks that an update reads.
 */
DOCA_EXPERIMENTAL doca_error_t doca_ec_matrix_create_from_raw(struct doca_ec* ec, uint8_t* data,
                                                              size_t data_block_count,
                                                              size_t rdnc_block_count,
                                                              struct doca_ec_matrix** matrix);

/**
 * Creates the matrix for update tasks in which the data blocks at `update_indices` change. The new
 * matrix does not depend on `coding_matrix` afterwards. Free the matrix with
 * doca_ec_matrix_destroy().
 *
 * Returns DOCA_ERROR_INVALID_VALUE unless there is at least one index, the indices strictly ascend,
 * and each names a data block of `coding_matrix`, which may have at most 128.
 */
DOCA_EXPERIMENTAL doca_error_t doca_ec_matrix_create_update(
    struct doca_ec* ec, const struct doca_ec_matrix* coding_matrix, uint32_t update_indices[],
    size_t n_updates, struct doca_ec_matrix** matrix);

/**
 * Creates the matrix for recover tasks that rebuild the blocks at `missing_indices`. Redundancy
 * blocks are numbered after the data blocks. The new matrix does not depend on `coding_matrix`
 * afterwards. Free the matrix with doca_ec_matrix_destroy().
 *
 * Returns DOCA_ERROR_INVALID_VALUE unless there is at least one index, the indices strictly ascend,
 * each names a block, and `coding_matrix` can recover that loss.
 */
DOCA_EXPERIMENTAL doca_error_t doca_ec_matrix_create_recover(
    struct doca_ec* ec, const struct doca_ec_matrix* coding_matrix, uint32_t missing_indices[],
    size_t n_missing, struct doca_ec_matrix** matrix);

/**
 * Destroys a matrix. Tasks in flight still finish with it, but a task that is submitted with the
 * matrix afterwards fails.
 */
DOCA_EXPERIMENTAL doca_error_t doca_ec_matrix_destroy(struct doca_ec_matrix* matrix);

/**
 * Sets the success and error callbacks of Galois multiplication tasks, and lets the program
 * allocate `num_tasks` such tasks at once. Both callbacks are required. Returns
 * DOCA_ERROR_BAD_STATE unless the context is idle, and DOCA_ERROR_INVALID_VALUE if the number of
 * tasks is above the profile's `accelerator_max_tasks`.
 */
DOCA_EXPERIMENTAL doca_error_t doca_ec_task_galois_mul_set_conf(
    struct doca_ec* ec, doca_ec_task_galois_mul_completion_cb_t task_completion_cb,
    doca_ec_task_galois_mul_completion_cb_t task_error_cb, uint32_t num_tasks);

/**
 * Allocates a task that multiplies the blocks in `src_buf` by `coding_matrix`, and appends the
 * resulting blocks to `dst_buf`. The blocks must be of one size, a multiple of 64 bytes, or the
 * task ends with DOCA_ERROR_IO_FAILED. The task takes no reference to its buffers. Free the task
 * with doca_task_free().
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is running and configured for Galois
 * multiplication tasks, and DOCA_ERROR_NO_MEMORY if all of them are allocated.
 */
DOCA_EXPERIMENTAL doca_error_t doca_ec_task_galois_mul_allocate_init(
    struct doca_ec* ec, const struct doca_ec_matrix* coding_matrix, const struct doca_buf* src_buf,
    struct doca_buf* dst_buf, union doca_data user_data, struct doca_ec_task_galois_mul** task);

/** Returns the Galois multiplication task as a doca_task, to submit and free. */
DOCA_EXPERIMENTAL struct doca_task* doca_ec_task_galois_mul_as_task(
    struct doca_ec_task_galois_mul* task);

/**
 * Sets the Galois multiplication task's matrix. While the task is submitted, the call is reported
 * and changes nothing.
 */
DOCA_EXPERIMENTAL void doca_ec_task_galois_mul_set_coding_matrix(
    struct doca_ec_task_galois_mul* task, const struct doca_ec_matrix* coding_matrix);

/** Returns the Galois multiplication task's matrix. */
DOCA_EXPERIMENTAL const struct doca_ec_matrix* doca_ec_task_galois_mul_get_coding_matrix(
    const struct doca_ec_task_galois_mul* task);

/**
 * Sets the Galois multiplication task's source buffer. While the task is submitted, the call is
 * reported and changes nothing.
 */
DOCA_EXPERIMENTAL void doca_ec_task_galois_mul_set_src_buf(struct doca_ec_task_galois_mul* task,
                                                           const struct doca_buf* src_buf);

/** Returns the Galois multiplication task's source buffer. */
DOCA_EXPERIMENTAL const struct doca_buf* doca_ec_task_galois_mul_get_src_buf(
    const struct doca_ec_task_galois_mul* task);

/**
 * Sets the Galois multiplication task's destination buffer. While the task is submitted, the call
 * is reported and changes nothing.
 */
DOCA_EXPERIMENTAL void doca_ec_task_galois_mul_set_dst_buf(struct doca_ec_task_galois_mul* task,
                                                           struct doca_buf* dst_buf);

/** Returns the Galois multiplication task's destination buffer. */
DOCA_EXPERIMENTAL struct doca_buf* doca_ec_task_galois_mul_get_dst_buf(
    const struct doca_ec_task_galois_mul* task);

/**
 * Sets the success and error callbacks of create tasks, and lets the program allocate `num_tasks`
 * such tasks at once. Both callbacks are required. Returns DOCA_ERROR_BAD_STATE unless the context
 * is idle, and DOCA_ERROR_INVALID_VALUE if the number of tasks is above the profile's
 * `accelerator_max_tasks`.
 */
DOCA_EXPERIMENTAL doca_error_t doca_ec_task_create_set_conf(
    struct doca_ec* ec, doca_ec_task_create_completion_cb_t task_completion_cb,
    doca_ec_task_create_completion_cb_t task_error_cb, uint32_t num_tasks);

/**
 * Allocates a task that computes the redundancy blocks of `original_data_blocks`, and appends them
 * to `rdnc_blocks`. The blocks must be of one size, a multiple of 64 bytes, or the task ends with
 * DOCA_ERROR_IO_FAILED. The task takes no reference to its buffers. Free the task with
 * doca_task_free().
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is running and configured for create tasks, and
 * DOCA_ERROR_NO_MEMORY if all of them are allocated.
 */
DOCA_EXPERIMENTAL doca_error_t doca_ec_task_create_allocate_init(
    struct doca_ec* ec, const struct doca_ec_matrix* coding_matrix,
    const struct doca_buf* original_data_blocks, struct doca_buf* rdnc_blocks,
    union doca_data user_data, struct doca_ec_task_create** task);

/** Returns the create task as a doca_task, to submit and free. */
DOCA_EXPERIMENTAL struct doca_task* doca_ec_task_create_as_task(struct doca_ec_task_create* task);

/**
 * Sets the create task's coding matrix. While the task is submitted, the call is reported and
 * changes nothing.
 */
DOCA_EXPERIMENTAL void doca_ec_task_create_set_coding_matrix(
    struct doca_ec_task_create* task, const struct doca_ec_matrix* coding_matrix);

/** Returns the create task's coding matrix. */
DOCA_EXPERIMENTAL const struct doca_ec_matrix* doca_ec_task_create_get_coding_matrix(
    const struct doca_ec_task_create* task);

/**
 * Sets the create task's source, which holds the data blocks. While the task is submitted, the call
 * is reported and changes nothing.
 */
DOCA_EXPERIMENTAL void doca_ec_task_create_set_original_data_blocks(
    struct doca_ec_task_create* task, const struct doca_buf* original_data_blocks);

/** Returns the create task's source, which holds the data blocks. */
DOCA_EXPERIMENTAL const struct doca_buf* doca_ec_task_create_get_original_data_blocks(
    const struct doca_ec_task_create* task);

/**
 * Sets the create task's destination, which receives the redundancy blocks. While the task is
 * submitted, the call is reported and changes nothing.
 */
DOCA_EXPERIMENTAL void doca_ec_task_create_set_rdnc_blocks(struct doca_ec_task_create* task,
                                                           struct doca_buf* rdnc_blocks);

/** Returns the create task's destination, which receives the redundancy blocks. */
DOCA_EXPERIMENTAL struct doca_buf* doca_ec_task_create_get_rdnc_blocks(
    const struct doca_ec_task_create* task);

/**
 * Sets the success and error callbacks of update tasks, and lets the program allocate `num_tasks`
 * such tasks at once. Both callbacks are required. Returns DOCA_ERROR_BAD_STATE unless the context
 * is idle, and DOCA_ERROR_INVALID_VALUE if the number of tasks is above the profile's
 * `accelerator_max_tasks`.
 */
DOCA_EXPERIMENTAL doca_error_t doca_ec_task_update_set_conf(
    struct doca_ec* ec, doca_ec_task_update_completion_cb_t task_completion_cb,
    doca_ec_task_update_completion_cb_t task_error_cb, uint32_t num_tasks);

/**
 * Allocates a task that appends new redundancy blocks to `updated_rdnc_blocks` after some data
 * blocks have changed. The source holds the old and then the new contents of each changed block,
 * followed by the old redundancy blocks. `update_matrix` comes from doca_ec_matrix_create_update().
 * The blocks must be of one size, a multiple of 64 bytes, or the task ends with
 * DOCA_ERROR_IO_FAILED. The task takes no reference to its buffers. Free the task with
 * doca_task_free().
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is running and configured for update tasks, and
 * DOCA_ERROR_NO_MEMORY if all of them are allocated.
 */
DOCA_EXPERIMENTAL doca_error_t doca_ec_task_update_allocate_init(
    struct doca_ec* ec, const struct doca_ec_matrix* update_matrix,
    const struct doca_buf* original_updated_and_rdnc_blocks, struct doca_buf* updated_rdnc_blocks,
    union doca_data user_data, struct doca_ec_task_update** task);

/** Returns the update task as a doca_task, to submit and free. */
DOCA_EXPERIMENTAL struct doca_task* doca_ec_task_update_as_task(struct doca_ec_task_update* task);

/**
 * Sets the update task's matrix. While the task is submitted, the call is reported and changes
 * nothing.
 */
DOCA_EXPERIMENTAL void doca_ec_task_update_set_update_matrix(
    struct doca_ec_task_update* task, const struct doca_ec_matrix* update_matrix);

/** Returns the update task's matrix. */
DOCA_EXPERIMENTAL const struct doca_ec_matrix* doca_ec_task_update_get_update_matrix(
    const struct doca_ec_task_update* task);

/**
 * Sets the update task's source, which holds the old and new contents of each changed block and
 * then the old redundancy blocks. While the task is submitted, the call is reported and changes
 * nothing.
 */
DOCA_EXPERIMENTAL void doca_ec_task_update_set_original_updated_and_rdnc_blocks(
    struct doca_ec_task_update* task, const struct doca_buf* original_updated_and_rdnc_blocks);

/**
 * Returns the update task's source, which holds the old and new contents of each changed block and
 * then the old redundancy blocks.
 */
DOCA_EXPERIMENTAL const struct doca_buf* doca_ec_task_update_get_original_updated_and_rdnc_blocks(
    const struct doca_ec_task_update* task);

/**
 * Sets the update task's destination, which receives the new redundancy blocks. While the task is
 * submitted, the call is reported and changes nothing.
 */
DOCA_EXPERIMENTAL void doca_ec_task_update_set_updated_rdnc_blocks(
    struct doca_ec_task_update* task, struct doca_buf* updated_rdnc_blocks);

/** Returns the update task's destination, which receives the new redundancy blocks. */
DOCA_EXPERIMENTAL struct doca_buf* doca_ec_task_update_get_updated_rdnc_blocks(
    const struct doca_ec_task_update* task);

/**
 * Sets the success and error callbacks of recover tasks, and lets the program allocate `num_tasks`
 * such tasks at once. Both callbacks are required. Returns DOCA_ERROR_BAD_STATE unless the context
 * is idle, and DOCA_ERROR_INVALID_VALUE if the number of tasks is above the profile's
 * `accelerator_max_tasks`.
 */
DOCA_EXPERIMENTAL doca_error_t doca_ec_task_recover_set_conf(
    struct doca_ec* ec, doca_ec_task_recover_completion_cb_t task_completion_cb,
    doca_ec_task_recover_completion_cb_t task_error_cb, uint32_t num_tasks);

/**
 * Allocates a task that rebuilds the missing blocks, and appends them to `recovered_data_blocks`.
 * For a code with k data blocks, `available_blocks` holds the first k surviving blocks, in the
 * order of their indices. `recover_matrix` comes from doca_ec_matrix_create_recover(). The blocks
 * must be of one size, a multiple of 64 bytes, or the task ends with DOCA_ERROR_IO_FAILED. The task
 * takes no reference to its buffers. Free the task with doca_task_free().
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is running and configured for recover tasks, and
 * DOCA_ERROR_NO_MEMORY if all of them are allocated.
 */
DOCA_EXPERIMENTAL doca_error_t doca_ec_task_recover_allocate_init(
    struct doca_ec* ec, const struct doca_ec_matrix* recover_matrix,
    const struct doca_buf* available_blocks, struct doca_buf* recovered_data_blocks,
    union doca_data user_data, struct doca_ec_task_recover** task);

/** Returns the recover task as a doca_task, to submit and free. */
DOCA_EXPERIMENTAL struct doca_task* doca_ec_task_recover_as_task(struct doca_ec_task_recover* task);

/**
 * Sets the recover task's matrix. While the task is submitted, the call is reported and changes
 * nothing.
 */
DOCA_EXPERIMENTAL void doca_ec_task_recover_set_recover_matrix(
    struct doca_ec_task_recover* task, const struct doca_ec_matrix* recover_matrix);

/** Returns the recover task's matrix. */
DOCA_EXPERIMENTAL const struct doca_ec_matrix* doca_ec_task_recover_get_recover_matrix(
    const struct doca_ec_task_recover* task);

/**
 * Sets the recover task's source, which holds the surviving blocks. While the task is submitted,
 * the call is reported and changes nothing.
 */
DOCA_EXPERIMENTAL void doca_ec_task_recover_set_available_blocks(
    struct doca_ec_task_recover* task, const struct doca_buf* available_blocks);

/** Returns the recover task's source, which holds the surviving blocks. */
DOCA_EXPERIMENTAL const struct doca_buf* doca_ec_task_recover_get_available_blocks(
    const struct doca_ec_task_recover* task);

/**
 * Sets the recover task's destination, which receives the rebuilt blocks. While the task is
 * submitted, the call is reported and changes nothing.
 */
DOCA_EXPERIMENTAL void doca_ec_task_recover_set_recovered_data_blocks(
    struct doca_ec_task_recover* task, struct doca_buf* recovered_data_blocks);

/** Returns the recover task's destination, which receives the rebuilt blocks. */
DOCA_EXPERIMENTAL struct doca_buf* doca_ec_task_recover_get_recovered_data(
    const struct doca_ec_task_recover* task);

SOFTDPU_END_C

#endif
