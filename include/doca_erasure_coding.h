/* SPDX-License-Identifier: Apache-2.0 */
/* Erasure coding: redundancy blocks, their update, and the recovery of lost blocks, in GF(2^8). */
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

/** Runs inside doca_pe_progress(). The task is the program's again. */
typedef void (*doca_ec_task_galois_mul_completion_cb_t)(struct doca_ec_task_galois_mul* task,
                                                        union doca_data task_user_data,
                                                        union doca_data ctx_user_data);
/** Runs inside doca_pe_progress(). The task is the program's again. */
typedef void (*doca_ec_task_create_completion_cb_t)(struct doca_ec_task_create* task,
                                                    union doca_data task_user_data,
                                                    union doca_data ctx_user_data);
/** Runs inside doca_pe_progress(). The task is the program's again. */
typedef void (*doca_ec_task_update_completion_cb_t)(struct doca_ec_task_update* task,
                                                    union doca_data task_user_data,
                                                    union doca_data ctx_user_data);
/** Runs inside doca_pe_progress(). The task is the program's again. */
typedef void (*doca_ec_task_recover_completion_cb_t)(struct doca_ec_task_recover* task,
                                                     union doca_data task_user_data,
                                                     union doca_data ctx_user_data);

/** Makes an idle context on `dev`. NOT_SUPPORTED if the card has no erasure coding, or ISA-L is not
 * installed. */
DOCA_EXPERIMENTAL doca_error_t doca_ec_create(struct doca_dev* dev, struct doca_ec** ec);
/** BAD_STATE unless the context is idle. */
DOCA_EXPERIMENTAL doca_error_t doca_ec_destroy(struct doca_ec* ec);
/** The same object as a context, to connect, start and stop. NULL for a bad handle. */
DOCA_EXPERIMENTAL struct doca_ctx* doca_ec_as_ctx(struct doca_ec* ec);

/** SUCCESS if the device has this type of task, and otherwise NOT_SUPPORTED. */
DOCA_EXPERIMENTAL doca_error_t
doca_ec_cap_task_galois_mul_is_supported(const struct doca_devinfo* devinfo);
/** SUCCESS if the device has this type of task, and otherwise NOT_SUPPORTED. */
DOCA_EXPERIMENTAL doca_error_t
doca_ec_cap_task_create_is_supported(const struct doca_devinfo* devinfo);
/** SUCCESS if the device has this type of task, and otherwise NOT_SUPPORTED. */
DOCA_EXPERIMENTAL doca_error_t
doca_ec_cap_task_update_is_supported(const struct doca_devinfo* devinfo);
/** SUCCESS if the device has this type of task, and otherwise NOT_SUPPORTED. */
DOCA_EXPERIMENTAL doca_error_t
doca_ec_cap_task_recover_is_supported(const struct doca_devinfo* devinfo);
/** The most bytes in one block. A block is a multiple of 64 bytes. */
DOCA_EXPERIMENTAL doca_error_t doca_ec_cap_get_max_block_size(const struct doca_devinfo* devinfo,
                                                              uint64_t* max_block_size);
/** The most buffers in each list of a task. */
DOCA_EXPERIMENTAL doca_error_t doca_ec_cap_get_max_buf_list_len(const struct doca_devinfo* devinfo,
                                                                uint32_t* max_buf_list_len);

/** Makes a coding matrix, for up to 128 data and 32 redundancy blocks. With Cauchy's any loss of up
 * to `rdnc_block_count` blocks can be recovered; with Vandermonde's some cannot. */
DOCA_EXPERIMENTAL doca_error_t doca_ec_matrix_create(struct doca_ec* ec,
                                                     enum doca_ec_matrix_type type,
                                                     size_t data_block_count,
                                                     size_t rdnc_block_count,
                                                     struct doca_ec_matrix** matrix);
/** Makes a matrix from a copy of `data`, where the factor of data block i in redundancy block j is
 * `data[i * rdnc_block_count + j]`. */
DOCA_EXPERIMENTAL doca_error_t doca_ec_matrix_create_from_raw(struct doca_ec* ec, uint8_t* data,
                                                              size_t data_block_count,
                                                              size_t rdnc_block_count,
                                                              struct doca_ec_matrix** matrix);
/** Makes the matrix for an update of the data blocks at `update_indices`, which must ascend. */
DOCA_EXPERIMENTAL doca_error_t doca_ec_matrix_create_update(
    struct doca_ec* ec, const struct doca_ec_matrix* coding_matrix, uint32_t update_indices[],
    size_t n_updates, struct doca_ec_matrix** matrix);
/** Makes the matrix that recovers the blocks at `missing_indices`, which must ascend; redundancy
 * blocks are numbered after the data blocks. INVALID_VALUE if the loss cannot be recovered. */
DOCA_EXPERIMENTAL doca_error_t doca_ec_matrix_create_recover(
    struct doca_ec* ec, const struct doca_ec_matrix* coding_matrix, uint32_t missing_indices[],
    size_t n_missing, struct doca_ec_matrix** matrix);
/** Destroys a matrix. Tasks in flight that use it are not disturbed. */
DOCA_EXPERIMENTAL doca_error_t doca_ec_matrix_destroy(struct doca_ec_matrix* matrix);

/** Gives an idle context the callbacks for this type of task, and their number. */
DOCA_EXPERIMENTAL doca_error_t doca_ec_task_galois_mul_set_conf(
    struct doca_ec* ec, doca_ec_task_galois_mul_completion_cb_t task_completion_cb,
    doca_ec_task_galois_mul_completion_cb_t task_error_cb, uint32_t num_tasks);
/** A task that multiplies the source's blocks by the matrix, and appends the product. The context
 * must be running. NO_MEMORY when all the tasks are taken. */
DOCA_EXPERIMENTAL doca_error_t doca_ec_task_galois_mul_allocate_init(
    struct doca_ec* ec, const struct doca_ec_matrix* coding_matrix, const struct doca_buf* src_buf,
    struct doca_buf* dst_buf, union doca_data user_data, struct doca_ec_task_galois_mul** task);
/** The same object as a task, to submit and free. */
DOCA_EXPERIMENTAL struct doca_task* doca_ec_task_galois_mul_as_task(
    struct doca_ec_task_galois_mul* task);
/** Changes the matrix of a task that is not submitted. */
DOCA_EXPERIMENTAL void doca_ec_task_galois_mul_set_coding_matrix(
    struct doca_ec_task_galois_mul* task, const struct doca_ec_matrix* coding_matrix);
/** The task's matrix. */
DOCA_EXPERIMENTAL const struct doca_ec_matrix* doca_ec_task_galois_mul_get_coding_matrix(
    const struct doca_ec_task_galois_mul* task);
/** Changes the source of a task that is not submitted. */
DOCA_EXPERIMENTAL void doca_ec_task_galois_mul_set_src_buf(struct doca_ec_task_galois_mul* task,
                                                           const struct doca_buf* src_buf);
/** The task's source. */
DOCA_EXPERIMENTAL const struct doca_buf* doca_ec_task_galois_mul_get_src_buf(
    const struct doca_ec_task_galois_mul* task);
/** Changes the destination of a task that is not submitted. */
DOCA_EXPERIMENTAL void doca_ec_task_galois_mul_set_dst_buf(struct doca_ec_task_galois_mul* task,
                                                           struct doca_buf* dst_buf);
/** The task's destination. */
DOCA_EXPERIMENTAL struct doca_buf* doca_ec_task_galois_mul_get_dst_buf(
    const struct doca_ec_task_galois_mul* task);

/** Gives an idle context the callbacks for this type of task, and their number. */
DOCA_EXPERIMENTAL doca_error_t doca_ec_task_create_set_conf(
    struct doca_ec* ec, doca_ec_task_create_completion_cb_t task_completion_cb,
    doca_ec_task_create_completion_cb_t task_error_cb, uint32_t num_tasks);
/** A task that appends the redundancy blocks of the data blocks. The context must be running.
 * NO_MEMORY when all the tasks are taken. */
DOCA_EXPERIMENTAL doca_error_t doca_ec_task_create_allocate_init(
    struct doca_ec* ec, const struct doca_ec_matrix* coding_matrix,
    const struct doca_buf* original_data_blocks, struct doca_buf* rdnc_blocks,
    union doca_data user_data, struct doca_ec_task_create** task);
/** The same object as a task, to submit and free. */
DOCA_EXPERIMENTAL struct doca_task* doca_ec_task_create_as_task(struct doca_ec_task_create* task);
/** Changes the matrix of a task that is not submitted. */
DOCA_EXPERIMENTAL void doca_ec_task_create_set_coding_matrix(
    struct doca_ec_task_create* task, const struct doca_ec_matrix* coding_matrix);
/** The task's matrix. */
DOCA_EXPERIMENTAL const struct doca_ec_matrix* doca_ec_task_create_get_coding_matrix(
    const struct doca_ec_task_create* task);
/** Changes the source of a task that is not submitted. */
DOCA_EXPERIMENTAL void doca_ec_task_create_set_original_data_blocks(
    struct doca_ec_task_create* task, const struct doca_buf* original_data_blocks);
/** The task's source. */
DOCA_EXPERIMENTAL const struct doca_buf* doca_ec_task_create_get_original_data_blocks(
    const struct doca_ec_task_create* task);
/** Changes the destination of a task that is not submitted. */
DOCA_EXPERIMENTAL void doca_ec_task_create_set_rdnc_blocks(struct doca_ec_task_create* task,
                                                           struct doca_buf* rdnc_blocks);
/** The task's destination. */
DOCA_EXPERIMENTAL struct doca_buf* doca_ec_task_create_get_rdnc_blocks(
    const struct doca_ec_task_create* task);

/** Gives an idle context the callbacks for this type of task, and their number. */
DOCA_EXPERIMENTAL doca_error_t doca_ec_task_update_set_conf(
    struct doca_ec* ec, doca_ec_task_update_completion_cb_t task_completion_cb,
    doca_ec_task_update_completion_cb_t task_error_cb, uint32_t num_tasks);
/** A task that appends new redundancy blocks. Its source has the old and then the new bytes of each
 * changed block, and then the old redundancy blocks. The context must be running. NO_MEMORY when
 * all the tasks are taken. */
DOCA_EXPERIMENTAL doca_error_t doca_ec_task_update_allocate_init(
    struct doca_ec* ec, const struct doca_ec_matrix* update_matrix,
    const struct doca_buf* original_updated_and_rdnc_blocks, struct doca_buf* updated_rdnc_blocks,
    union doca_data user_data, struct doca_ec_task_update** task);
/** The same object as a task, to submit and free. */
DOCA_EXPERIMENTAL struct doca_task* doca_ec_task_update_as_task(struct doca_ec_task_update* task);
/** Changes the matrix of a task that is not submitted. */
DOCA_EXPERIMENTAL void doca_ec_task_update_set_update_matrix(
    struct doca_ec_task_update* task, const struct doca_ec_matrix* update_matrix);
/** The task's matrix. */
DOCA_EXPERIMENTAL const struct doca_ec_matrix* doca_ec_task_update_get_update_matrix(
    const struct doca_ec_task_update* task);
/** Changes the source of a task that is not submitted. */
DOCA_EXPERIMENTAL void doca_ec_task_update_set_original_updated_and_rdnc_blocks(
    struct doca_ec_task_update* task, const struct doca_buf* original_updated_and_rdnc_blocks);
/** The task's source. */
DOCA_EXPERIMENTAL const struct doca_buf* doca_ec_task_update_get_original_updated_and_rdnc_blocks(
    const struct doca_ec_task_update* task);
/** Changes the destination of a task that is not submitted. */
DOCA_EXPERIMENTAL void doca_ec_task_update_set_updated_rdnc_blocks(
    struct doca_ec_task_update* task, struct doca_buf* updated_rdnc_blocks);
/** The task's destination. */
DOCA_EXPERIMENTAL struct doca_buf* doca_ec_task_update_get_updated_rdnc_blocks(
    const struct doca_ec_task_update* task);

/** Gives an idle context the callbacks for this type of task, and their number. */
DOCA_EXPERIMENTAL doca_error_t doca_ec_task_recover_set_conf(
    struct doca_ec* ec, doca_ec_task_recover_completion_cb_t task_completion_cb,
    doca_ec_task_recover_completion_cb_t task_error_cb, uint32_t num_tasks);
/** A task that appends the missing blocks. Its source has as many surviving blocks as there are
 * data blocks: the first, in the order of their indices. The context must be running. NO_MEMORY
 * when all the tasks are taken. */
DOCA_EXPERIMENTAL doca_error_t doca_ec_task_recover_allocate_init(
    struct doca_ec* ec, const struct doca_ec_matrix* recover_matrix,
    const struct doca_buf* available_blocks, struct doca_buf* recovered_data_blocks,
    union doca_data user_data, struct doca_ec_task_recover** task);
/** The same object as a task, to submit and free. */
DOCA_EXPERIMENTAL struct doca_task* doca_ec_task_recover_as_task(struct doca_ec_task_recover* task);
/** Changes the matrix of a task that is not submitted. */
DOCA_EXPERIMENTAL void doca_ec_task_recover_set_recover_matrix(
    struct doca_ec_task_recover* task, const struct doca_ec_matrix* recover_matrix);
/** The task's matrix. */
DOCA_EXPERIMENTAL const struct doca_ec_matrix* doca_ec_task_recover_get_recover_matrix(
    const struct doca_ec_task_recover* task);
/** Changes the source of a task that is not submitted. */
DOCA_EXPERIMENTAL void doca_ec_task_recover_set_available_blocks(
    struct doca_ec_task_recover* task, const struct doca_buf* available_blocks);
/** The task's source. */
DOCA_EXPERIMENTAL const struct doca_buf* doca_ec_task_recover_get_available_blocks(
    const struct doca_ec_task_recover* task);
/** Changes the destination of a task that is not submitted. */
DOCA_EXPERIMENTAL void doca_ec_task_recover_set_recovered_data_blocks(
    struct doca_ec_task_recover* task, struct doca_buf* recovered_data_blocks);
/** The task's destination. */
DOCA_EXPERIMENTAL struct doca_buf* doca_ec_task_recover_get_recovered_data(
    const struct doca_ec_task_recover* task);

SOFTDPU_END_C

#endif
