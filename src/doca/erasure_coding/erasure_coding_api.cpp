// SPDX-License-Identifier: Apache-2.0
#include <doca_erasure_coding.h>

#include "doca/accelerator/profile_limits.hpp"
#include "doca/core/device/capability.hpp"
#include "doca/core/engine/task_api.hpp"
#include "doca/erasure_coding/erasure_coding.hpp"
#include "doca/erasure_coding/profile_limits.hpp"

using namespace softdpu;
using namespace softdpu::erasure_coding;
using task_api::member_of;

doca_error_t doca_ec_create(doca_dev* dev, doca_ec** ec) {
  return api::get(__func__, ec, &Context::create, dev);
}

doca_error_t doca_ec_destroy(doca_ec* ec) { return api::destroy<Context>(__func__, ec); }

doca_ctx* doca_ec_as_ctx(doca_ec* ec) { return task_api::as_context<Context>(__func__, ec); }

doca_error_t doca_ec_cap_task_galois_mul_is_supported(const doca_devinfo* devinfo) {
  return core::cap::supported(__func__, devinfo, card);
}

doca_error_t doca_ec_cap_task_create_is_supported(const doca_devinfo* devinfo) {
  return core::cap::supported(__func__, devinfo, card);
}

doca_error_t doca_ec_cap_task_update_is_supported(const doca_devinfo* devinfo) {
  return core::cap::supported(__func__, devinfo, card);
}

doca_error_t doca_ec_cap_task_recover_is_supported(const doca_devinfo* devinfo) {
  return core::cap::supported(__func__, devinfo, card);
}

doca_error_t doca_ec_cap_get_max_block_size(const doca_devinfo* devinfo, uint64_t* max_block_size) {
  return core::cap::limit(__func__, devinfo, max_block_size, limits::max_block_size, card);
}

doca_error_t doca_ec_cap_get_max_buf_list_len(const doca_devinfo* devinfo,
                                              uint32_t* max_buf_list_len) {
  return core::cap::limit(__func__, devinfo, max_buf_list_len, accelerator::limits::max_list_length,
                          card);
}

doca_error_t doca_ec_matrix_create(doca_ec* ec, doca_ec_matrix_type type, size_t data_block_count,
                                   size_t rdnc_block_count, doca_ec_matrix** matrix) {
  return api::get(__func__, matrix, &Matrix::of_type, ec, type, data_block_count, rdnc_block_count);
}

doca_error_t doca_ec_matrix_create_from_raw(doca_ec* ec, uint8_t* data, size_t data_block_count,
                                            size_t rdnc_block_count, doca_ec_matrix** matrix) {
  return api::get(__func__, matrix, &Matrix::from_raw, ec, data, data_block_count,
                  rdnc_block_count);
}

doca_error_t doca_ec_matrix_create_update(doca_ec* ec, const doca_ec_matrix* coding_matrix,
                                          uint32_t update_indices[], size_t n_updates,
                                          doca_ec_matrix** matrix) {
  return api::get(__func__, matrix, &Matrix::for_update, ec, coding_matrix, update_indices,
                  n_updates);
}

doca_error_t doca_ec_matrix_create_recover(doca_ec* ec, const doca_ec_matrix* coding_matrix,
                                           uint32_t missing_indices[], size_t n_missing,
                                           doca_ec_matrix** matrix) {
  return api::get(__func__, matrix, &Matrix::for_recovery, ec, coding_matrix, missing_indices,
                  n_missing);
}

doca_error_t doca_ec_matrix_destroy(doca_ec_matrix* matrix) {
  return api::destroy<Matrix>(__func__, matrix);
}

doca_error_t doca_ec_task_galois_mul_set_conf(
    doca_ec* ec, doca_ec_task_galois_mul_completion_cb_t task_completion_cb,
    doca_ec_task_galois_mul_completion_cb_t task_error_cb, uint32_t num_tasks) {
  return task_api::configure(__func__, &Context::multiplies, ec, task_completion_cb, task_error_cb,
                             num_tasks);
}

doca_error_t doca_ec_task_galois_mul_allocate_init(doca_ec* ec, const doca_ec_matrix* coding_matrix,
                                                   const doca_buf* src_buf, doca_buf* dst_buf,
                                                   doca_data user_data,
                                                   doca_ec_task_galois_mul** task) {
  return task_api::allocate(__func__, task, &Context::multiplies, ec, user_data, coding_matrix,
                            src_buf, dst_buf);
}

doca_task* doca_ec_task_galois_mul_as_task(doca_ec_task_galois_mul* task) {
  return task_api::as_task<MultiplyTask>(__func__, task);
}

void doca_ec_task_galois_mul_set_coding_matrix(doca_ec_task_galois_mul* task,
                                               const doca_ec_matrix* coding_matrix) {
  task_api::set(__func__, member_of<MultiplyTask>(&MultiplyTask::matrix), task, coding_matrix);
}

const doca_ec_matrix* doca_ec_task_galois_mul_get_coding_matrix(
    const doca_ec_task_galois_mul* task) {
  return task_api::get<doca_ec_matrix*>(__func__, member_of<MultiplyTask>(&MultiplyTask::matrix),
                                        task);
}

void doca_ec_task_galois_mul_set_src_buf(doca_ec_task_galois_mul* task, const doca_buf* src_buf) {
  task_api::set(__func__, member_of<MultiplyTask>(&MultiplyTask::source), task, src_buf);
}

const doca_buf* doca_ec_task_galois_mul_get_src_buf(const doca_ec_task_galois_mul* task) {
  return task_api::get<doca_buf*>(__func__, member_of<MultiplyTask>(&MultiplyTask::source), task);
}

void doca_ec_task_galois_mul_set_dst_buf(doca_ec_task_galois_mul* task, doca_buf* dst_buf) {
  task_api::set(__func__, member_of<MultiplyTask>(&MultiplyTask::destination), task, dst_buf);
}

doca_buf* doca_ec_task_galois_mul_get_dst_buf(const doca_ec_task_galois_mul* task) {
  return task_api::get<doca_buf*>(__func__, member_of<MultiplyTask>(&MultiplyTask::destination),
                                  task);
}

doca_error_t doca_ec_task_create_set_conf(doca_ec* ec,
                                          doca_ec_task_create_completion_cb_t task_completion_cb,
                                          doca_ec_task_create_completion_cb_t task_error_cb,
                                          uint32_t num_tasks) {
  return task_api::configure(__func__, &Context::creates, ec, task_completion_cb, task_error_cb,
                             num_tasks);
}

doca_error_t doca_ec_task_create_allocate_init(doca_ec* ec, const doca_ec_matrix* coding_matrix,
                                               const doca_buf* original_data_blocks,
                                               doca_buf* rdnc_blocks, doca_data user_data,
                                               doca_ec_task_create** task) {
  return task_api::allocate(__func__, task, &Context::creates, ec, user_data, coding_matrix,
                            original_data_blocks, rdnc_blocks);
}

doca_task* doca_ec_task_create_as_task(doca_ec_task_create* task) {
  return task_api::as_task<CreateTask>(__func__, task);
}

void doca_ec_task_create_set_coding_matrix(doca_ec_task_create* task,
                                           const doca_ec_matrix* coding_matrix) {
  task_api::set(__func__, member_of<CreateTask>(&CreateTask::matrix), task, coding_matrix);
}

const doca_ec_matrix* doca_ec_task_create_get_coding_matrix(const doca_ec_task_create* task) {
  return task_api::get<doca_ec_matrix*>(__func__, member_of<CreateTask>(&CreateTask::matrix), task);
}

void doca_ec_task_create_set_original_data_blocks(doca_ec_task_create* task,
                                                  const doca_buf* original_data_blocks) {
  task_api::set(__func__, member_of<CreateTask>(&CreateTask::source), task, original_data_blocks);
}

const doca_buf* doca_ec_task_create_get_original_data_blocks(const doca_ec_task_create* task) {
  return task_api::get<doca_buf*>(__func__, member_of<CreateTask>(&CreateTask::source), task);
}

void doca_ec_task_create_set_rdnc_blocks(doca_ec_task_create* task, doca_buf* rdnc_blocks) {
  task_api::set(__func__, member_of<CreateTask>(&CreateTask::destination), task, rdnc_blocks);
}

doca_buf* doca_ec_task_create_get_rdnc_blocks(const doca_ec_task_create* task) {
  return task_api::get<doca_buf*>(__func__, member_of<CreateTask>(&CreateTask::destination), task);
}

doca_error_t doca_ec_task_update_set_conf(doca_ec* ec,
                                          doca_ec_task_update_completion_cb_t task_completion_cb,
                                          doca_ec_task_update_completion_cb_t task_error_cb,
                                          uint32_t num_tasks) {
  return task_api::configure(__func__, &Context::updates, ec, task_completion_cb, task_error_cb,
                             num_tasks);
}

doca_error_t doca_ec_task_update_allocate_init(doca_ec* ec, const doca_ec_matrix* update_matrix,
                                               const doca_buf* original_updated_and_rdnc_blocks,
                                               doca_buf* updated_rdnc_blocks, doca_data user_data,
                                               doca_ec_task_update** task) {
  return task_api::allocate(__func__, task, &Context::updates, ec, user_data, update_matrix,
                            original_updated_and_rdnc_blocks, updated_rdnc_blocks);
}

doca_task* doca_ec_task_update_as_task(doca_ec_task_update* task) {
  return task_api::as_task<UpdateTask>(__func__, task);
}

void doca_ec_task_update_set_update_matrix(doca_ec_task_update* task,
                                           const doca_ec_matrix* update_matrix) {
  task_api::set(__func__, member_of<UpdateTask>(&UpdateTask::matrix), task, update_matrix);
}

const doca_ec_matrix* doca_ec_task_update_get_update_matrix(const doca_ec_task_update* task) {
  return task_api::get<doca_ec_matrix*>(__func__, member_of<UpdateTask>(&UpdateTask::matrix), task);
}

void doca_ec_task_update_set_original_updated_and_rdnc_blocks(
    doca_ec_task_update* task, const doca_buf* original_updated_and_rdnc_blocks) {
  task_api::set(__func__, member_of<UpdateTask>(&UpdateTask::source), task,
                original_updated_and_rdnc_blocks);
}

const doca_buf* doca_ec_task_update_get_original_updated_and_rdnc_blocks(
    const doca_ec_task_update* task) {
  return task_api::get<doca_buf*>(__func__, member_of<UpdateTask>(&UpdateTask::source), task);
}

void doca_ec_task_update_set_updated_rdnc_blocks(doca_ec_task_update* task,
                                                 doca_buf* updated_rdnc_blocks) {
  task_api::set(__func__, member_of<UpdateTask>(&UpdateTask::destination), task,
                updated_rdnc_blocks);
}

doca_buf* doca_ec_task_update_get_updated_rdnc_blocks(const doca_ec_task_update* task) {
  return task_api::get<doca_buf*>(__func__, member_of<UpdateTask>(&UpdateTask::destination), task);
}

doca_error_t doca_ec_task_recover_set_conf(doca_ec* ec,
                                           doca_ec_task_recover_completion_cb_t task_completion_cb,
                                           doca_ec_task_recover_completion_cb_t task_error_cb,
                                           uint32_t num_tasks) {
  return task_api::configure(__func__, &Context::recovers, ec, task_completion_cb, task_error_cb,
                             num_tasks);
}

doca_error_t doca_ec_task_recover_allocate_init(doca_ec* ec, const doca_ec_matrix* recover_matrix,
                                                const doca_buf* available_blocks,
                                                doca_buf* recovered_data_blocks,
                                                doca_data user_data, doca_ec_task_recover** task) {
  return task_api::allocate(__func__, task, &Context::recovers, ec, user_data, recover_matrix,
                            available_blocks, recovered_data_blocks);
}

doca_task* doca_ec_task_recover_as_task(doca_ec_task_recover* task) {
  return task_api::as_task<RecoverTask>(__func__, task);
}

void doca_ec_task_recover_set_recover_matrix(doca_ec_task_recover* task,
                                             const doca_ec_matrix* recover_matrix) {
  task_api::set(__func__, member_of<RecoverTask>(&RecoverTask::matrix), task, recover_matrix);
}

const doca_ec_matrix* doca_ec_task_recover_get_recover_matrix(const doca_ec_task_recover* task) {
  return task_api::get<doca_ec_matrix*>(__func__, member_of<RecoverTask>(&RecoverTask::matrix),
                                        task);
}

void doca_ec_task_recover_set_available_blocks(doca_ec_task_recover* task,
                                               const doca_buf* available_blocks) {
  task_api::set(__func__, member_of<RecoverTask>(&RecoverTask::source), task, available_blocks);
}

const doca_buf* doca_ec_task_recover_get_available_blocks(const doca_ec_task_recover* task) {
  return task_api::get<doca_buf*>(__func__, member_of<RecoverTask>(&RecoverTask::source), task);
}

void doca_ec_task_recover_set_recovered_data_blocks(doca_ec_task_recover* task,
                                                    doca_buf* recovered_data_blocks) {
  task_api::set(__func__, member_of<RecoverTask>(&RecoverTask::destination), task,
                recovered_data_blocks);
}

doca_buf* doca_ec_task_recover_get_recovered_data(const doca_ec_task_recover* task) {
  return task_api::get<doca_buf*>(__func__, member_of<RecoverTask>(&RecoverTask::destination),
                                  task);
}
