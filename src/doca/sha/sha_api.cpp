// SPDX-License-Identifier: Apache-2.0
#include <doca_sha.h>

#include "doca/accelerator/profile_limits.hpp"
#include "doca/core/device/capability.hpp"
#include "doca/core/engine/task_api.hpp"
#include "doca/sha/profile_limits.hpp"
#include "doca/sha/sha.hpp"

using namespace softdpu;
using namespace softdpu::sha;
using task_api::member_of;

namespace {

Result<Algorithm> offered(const core::DevInfo&, uint32_t algorithm) {
  if (!offers_features_of(card)) return DOCA_ERROR_NOT_SUPPORTED;
  return Algorithm::numbered(algorithm);
}

Status offers(const core::DevInfo& device, uint32_t algorithm) {
  return offered(device, algorithm).status();
}

template <auto size>
Result<uint32_t> size_in(const core::DevInfo& device, uint32_t number) {
  const Result<Algorithm> algorithm = offered(device, number);
  SOFTDPU_TRY(algorithm);
  return *algorithm.*size;
}

uint32_t count_of(uint8_t logarithm) { return logarithm < 32 ? 1U << logarithm : UINT32_MAX; }

}  // namespace

doca_error_t doca_sha_create(doca_dev* dev, doca_sha** sha) {
  return api::get(__func__, sha, &Context::create, dev);
}

doca_error_t doca_sha_destroy(doca_sha* sha) { return api::destroy<Context>(__func__, sha); }

doca_ctx* doca_sha_as_ctx(doca_sha* sha) { return task_api::as_context<Context>(__func__, sha); }

doca_error_t doca_sha_cap_get_max_num_tasks(doca_sha* sha, uint32_t* max_num_tasks) {
  return api::get(__func__, max_num_tasks, member_of<Context>(&Context::most_tasks), sha);
}

doca_error_t doca_sha_cap_task_hash_get_supported(const doca_devinfo* devinfo,
                                                  doca_sha_algorithm algorithm) {
  return api::call(__func__, offers, devinfo, algorithm);
}

doca_error_t doca_sha_cap_task_partial_hash_get_supported(const doca_devinfo* devinfo,
                                                          doca_sha_algorithm algorithm) {
  return api::call(__func__, offers, devinfo, algorithm);
}

doca_error_t doca_sha_cap_get_max_list_buf_num_elem(const doca_devinfo* devinfo,
                                                    uint32_t* max_list_buf_num_elem) {
  return core::cap::limit(__func__, devinfo, max_list_buf_num_elem,
                          accelerator::limits::max_list_length, card);
}

doca_error_t doca_sha_cap_get_max_src_buf_size(const doca_devinfo* devinfo,
                                               uint64_t* max_src_buf_size) {
  return core::cap::limit(__func__, devinfo, max_src_buf_size, limits::max_buffer_size, card);
}

doca_error_t doca_sha_cap_get_min_dst_buf_size(const doca_devinfo* devinfo,
                                               doca_sha_algorithm algorithm,
                                               uint32_t* min_dst_buf_size) {
  return api::get(__func__, min_dst_buf_size, size_in<&Algorithm::digest_size>, devinfo, algorithm);
}

doca_error_t doca_sha_cap_get_partial_hash_block_size(const doca_devinfo* devinfo,
                                                      doca_sha_algorithm algorithm,
                                                      uint32_t* partial_block_size) {
  return api::get(__func__, partial_block_size, size_in<&Algorithm::block_size>, devinfo,
                  algorithm);
}

doca_error_t doca_sha_task_hash_set_conf(doca_sha* sha,
                                         doca_sha_task_hash_completion_cb_t task_completion_cb,
                                         doca_sha_task_hash_completion_cb_t task_error_cb,
                                         uint8_t log_num_tasks) {
  return task_api::configure(__func__, &Context::hashes, sha, task_completion_cb, task_error_cb,
                             count_of(log_num_tasks));
}

doca_error_t doca_sha_task_hash_alloc_init(doca_sha* sha, doca_sha_algorithm algorithm,
                                           const doca_buf* src_buf, doca_buf* dst_buf,
                                           doca_data user_data, doca_sha_task_hash** task) {
  return task_api::allocate(__func__, task, &Context::hashes, sha, user_data, algorithm, src_buf,
                            dst_buf);
}

doca_task* doca_sha_task_hash_as_task(doca_sha_task_hash* task) {
  return task_api::as_task<HashTask>(__func__, task);
}

doca_error_t doca_sha_task_hash_set_algorithm(doca_sha_task_hash* task,
                                              doca_sha_algorithm algorithm) {
  return api::call(__func__, member_of<HashTask>(&HashTask::set_algorithm), task, algorithm);
}

doca_sha_algorithm doca_sha_task_hash_get_algorithm(const doca_sha_task_hash* task) {
  return task_api::get<doca_sha_algorithm>(__func__, member_of<HashTask>(&HashTask::algorithm),
                                           task);
}

doca_error_t doca_sha_task_hash_set_src(doca_sha_task_hash* task, const doca_buf* src_buf) {
  return task_api::set(__func__, member_of<HashTask>(&HashTask::source), task, src_buf);
}

const doca_buf* doca_sha_task_hash_get_src(const doca_sha_task_hash* task) {
  return task_api::get<doca_buf*>(__func__, member_of<HashTask>(&HashTask::source), task);
}

doca_error_t doca_sha_task_hash_set_dst(doca_sha_task_hash* task, doca_buf* dst_buf) {
  return api::call(__func__, member_of<HashTask>(&HashTask::set_destination), task, dst_buf);
}

const doca_buf* doca_sha_task_hash_get_dst(const doca_sha_task_hash* task) {
  return task_api::get<doca_buf*>(__func__, member_of<HashTask>(&HashTask::destination), task);
}

doca_error_t doca_sha_task_partial_hash_set_conf(
    doca_sha* sha, doca_sha_task_partial_hash_completion_cb_t task_completion_cb,
    doca_sha_task_partial_hash_completion_cb_t task_error_cb, uint8_t log_num_tasks) {
  return task_api::configure(__func__, &Context::partial_hashes, sha, task_completion_cb,
                             task_error_cb, count_of(log_num_tasks));
}

doca_error_t doca_sha_task_partial_hash_alloc_init(doca_sha* sha, doca_sha_algorithm algorithm,
                                                   const doca_buf* src_buf, doca_buf* dst_buf,
                                                   doca_data user_data,
                                                   doca_sha_task_partial_hash** task) {
  return task_api::allocate(__func__, task, &Context::partial_hashes, sha, user_data, algorithm,
                            src_buf, dst_buf);
}

doca_task* doca_sha_task_partial_hash_as_task(doca_sha_task_partial_hash* task) {
  return task_api::as_task<PartialHashTask>(__func__, task);
}

doca_error_t doca_sha_task_partial_hash_set_algorithm(doca_sha_task_partial_hash* task,
                                                      doca_sha_algorithm algorithm) {
  return api::call(__func__, member_of<PartialHashTask>(&PartialHashTask::set_algorithm), task,
                   algorithm);
}

doca_sha_algorithm doca_sha_task_partial_hash_get_algorithm(
    const doca_sha_task_partial_hash* task) {
  return task_api::get<doca_sha_algorithm>(
      __func__, member_of<PartialHashTask>(&PartialHashTask::algorithm), task);
}

doca_error_t doca_sha_task_partial_hash_set_src(doca_sha_task_partial_hash* task,
                                                const doca_buf* src_buf) {
  return task_api::set(__func__, member_of<PartialHashTask>(&PartialHashTask::source), task,
                       src_buf);
}

const doca_buf* doca_sha_task_partial_hash_get_src(const doca_sha_task_partial_hash* task) {
  return task_api::get<doca_buf*>(__func__, member_of<PartialHashTask>(&PartialHashTask::source),
                                  task);
}

doca_error_t doca_sha_task_partial_hash_set_dst(doca_sha_task_partial_hash* task,
                                                doca_buf* dst_buf) {
  return api::call(__func__, member_of<PartialHashTask>(&PartialHashTask::set_destination), task,
                   dst_buf);
}

const doca_buf* doca_sha_task_partial_hash_get_dst(const doca_sha_task_partial_hash* task) {
  return task_api::get<doca_buf*>(__func__,
                                  member_of<PartialHashTask>(&PartialHashTask::destination), task);
}

doca_error_t doca_sha_task_partial_hash_set_is_final_buf(doca_sha_task_partial_hash* task) {
  return api::call(__func__, &PartialHashTask::set_final, task);
}

uint8_t doca_sha_task_partial_hash_get_is_final(const doca_sha_task_partial_hash* task) {
  return task_api::get<uint8_t>(__func__, &PartialHashTask::is_final, task);
}

uint8_t doca_sha_task_partial_hash_get_has_result(const doca_sha_task_partial_hash* task) {
  return task_api::get<uint8_t>(__func__, &PartialHashTask::has_result, task);
}

doca_error_t doca_sha_task_partial_hash_reset(doca_sha_task_partial_hash* task) {
  return api::call(__func__, &PartialHashTask::reset, task);
}
