// SPDX-License-Identifier: Apache-2.0
#include <doca_aes_gcm.h>

#include "doca/accelerator/profile_limits.hpp"
#include "doca/aes_gcm/aes_gcm.hpp"
#include "doca/aes_gcm/profile_limits.hpp"
#include "doca/core/device/capability.hpp"
#include "doca/core/engine/task_api.hpp"

using namespace softdpu;
using namespace softdpu::aes_gcm;
using task_api::member_of;

namespace {

Status offers_key(const core::DevInfo&, uint32_t type) {
  return offers_features_of(card) && Key::is_a_type(type) ? DOCA_SUCCESS : DOCA_ERROR_NOT_SUPPORTED;
}

}  // namespace

doca_error_t doca_aes_gcm_create(doca_dev* dev, doca_aes_gcm** aes_gcm) {
  return api::get(__func__, aes_gcm, &Context::create, dev);
}

doca_error_t doca_aes_gcm_destroy(doca_aes_gcm* aes_gcm) {
  return api::destroy<Context>(__func__, aes_gcm);
}

doca_ctx* doca_aes_gcm_as_ctx(doca_aes_gcm* aes_gcm) {
  return task_api::as_context<Context>(__func__, aes_gcm);
}

doca_error_t doca_aes_gcm_cap_get_max_num_tasks(doca_aes_gcm* aes_gcm, uint32_t* max_num_tasks) {
  return api::get(__func__, max_num_tasks, member_of<Context>(&Context::most_tasks), aes_gcm);
}

doca_error_t doca_aes_gcm_key_create(doca_aes_gcm* aes_gcm, const void* raw_key,
                                     doca_aes_gcm_key_type raw_key_type, doca_aes_gcm_key** key) {
  return api::get(__func__, key, &Key::create, aes_gcm, raw_key, raw_key_type);
}

doca_error_t doca_aes_gcm_key_destroy(doca_aes_gcm_key* key) {
  return api::destroy<Key>(__func__, key);
}

doca_error_t doca_aes_gcm_cap_task_encrypt_is_supported(const doca_devinfo* devinfo) {
  return core::cap::supported(__func__, devinfo, card);
}

doca_error_t doca_aes_gcm_cap_task_encrypt_is_key_type_supported(const doca_devinfo* devinfo,
                                                                 doca_aes_gcm_key_type key_type) {
  return api::call(__func__, offers_key, devinfo, key_type);
}

doca_error_t doca_aes_gcm_cap_task_encrypt_is_tag_96_supported(const doca_devinfo* devinfo) {
  return core::cap::supported(__func__, devinfo, card);
}

doca_error_t doca_aes_gcm_cap_task_encrypt_is_tag_128_supported(const doca_devinfo* devinfo) {
  return core::cap::supported(__func__, devinfo, card);
}

doca_error_t doca_aes_gcm_cap_task_encrypt_get_max_buf_size(const doca_devinfo* devinfo,
                                                            uint64_t* max_buffer_size) {
  return core::cap::limit(__func__, devinfo, max_buffer_size, limits::max_buffer_size, card);
}

doca_error_t doca_aes_gcm_cap_task_encrypt_get_max_list_buf_num_elem(const doca_devinfo* devinfo,
                                                                     uint32_t* max_list_num_elem) {
  return core::cap::limit(__func__, devinfo, max_list_num_elem,
                          accelerator::limits::max_list_length, card);
}

doca_error_t doca_aes_gcm_cap_task_encrypt_get_max_iv_len(const doca_devinfo* devinfo,
                                                          uint32_t* max_iv_len) {
  return core::cap::value(__func__, devinfo, max_iv_len, Iv::longest, card);
}

doca_error_t doca_aes_gcm_task_encrypt_set_conf(
    doca_aes_gcm* aes_gcm, doca_aes_gcm_task_encrypt_completion_cb_t task_completion_cb,
    doca_aes_gcm_task_encrypt_completion_cb_t task_error_cb, uint32_t num_tasks) {
  return task_api::configure(__func__, &Context::encrypts, aes_gcm, task_completion_cb,
                             task_error_cb, num_tasks);
}

doca_error_t doca_aes_gcm_task_encrypt_alloc_init(doca_aes_gcm* aes_gcm, const doca_buf* src_buff,
                                                  doca_buf* dst_buff, doca_aes_gcm_key* key,
                                                  const uint8_t* iv, uint32_t iv_length,
                                                  uint32_t tag_size, uint32_t aad_size,
                                                  doca_data user_data,
                                                  doca_aes_gcm_task_encrypt** task) {
  return task_api::allocate(__func__, task, &Context::encrypts, aes_gcm, user_data, src_buff,
                            dst_buff, key, iv, iv_length, tag_size, aad_size);
}

doca_task* doca_aes_gcm_task_encrypt_as_task(doca_aes_gcm_task_encrypt* task) {
  return task_api::as_task<EncryptTask>(__func__, task);
}

void doca_aes_gcm_task_encrypt_set_src(doca_aes_gcm_task_encrypt* task, const doca_buf* src_buff) {
  task_api::set(__func__, member_of<EncryptTask>(&EncryptTask::source), task, src_buff);
}

const doca_buf* doca_aes_gcm_task_encrypt_get_src(const doca_aes_gcm_task_encrypt* task) {
  return task_api::get<doca_buf*>(__func__, member_of<EncryptTask>(&EncryptTask::source), task);
}

void doca_aes_gcm_task_encrypt_set_dst(doca_aes_gcm_task_encrypt* task, doca_buf* dst_buff) {
  task_api::set(__func__, member_of<EncryptTask>(&EncryptTask::destination), task, dst_buff);
}

doca_buf* doca_aes_gcm_task_encrypt_get_dst(const doca_aes_gcm_task_encrypt* task) {
  return task_api::get<doca_buf*>(__func__, member_of<EncryptTask>(&EncryptTask::destination),
                                  task);
}

void doca_aes_gcm_task_encrypt_set_key(doca_aes_gcm_task_encrypt* task, doca_aes_gcm_key* key) {
  task_api::set(__func__, member_of<EncryptTask>(&EncryptTask::key), task, key);
}

doca_aes_gcm_key* doca_aes_gcm_task_encrypt_get_key(const doca_aes_gcm_task_encrypt* task) {
  return task_api::get<doca_aes_gcm_key*>(__func__, member_of<EncryptTask>(&EncryptTask::key),
                                          task);
}

void doca_aes_gcm_task_encrypt_set_iv(doca_aes_gcm_task_encrypt* task, const uint8_t* iv,
                                      uint32_t iv_length) {
  api::call(__func__, member_of<EncryptTask>(&EncryptTask::set_iv), task, iv, iv_length);
}

const uint8_t* doca_aes_gcm_task_encrypt_get_iv(const doca_aes_gcm_task_encrypt* task,
                                                uint32_t* iv_length) {
  return api::value<const uint8_t*>(__func__, nullptr, member_of<EncryptTask>(&EncryptTask::iv),
                                    task, iv_length);
}

void doca_aes_gcm_task_encrypt_set_tag_size(doca_aes_gcm_task_encrypt* task, uint32_t tag_size) {
  task_api::set(__func__, member_of<EncryptTask>(&EncryptTask::tag_size), task, tag_size);
}

uint32_t doca_aes_gcm_task_encrypt_get_tag_size(const doca_aes_gcm_task_encrypt* task) {
  return task_api::get<uint32_t>(__func__, member_of<EncryptTask>(&EncryptTask::tag_size), task);
}

void doca_aes_gcm_task_encrypt_set_aad_size(doca_aes_gcm_task_encrypt* task, uint32_t aad_size) {
  task_api::set(__func__, member_of<EncryptTask>(&EncryptTask::aad_size), task, aad_size);
}

uint32_t doca_aes_gcm_task_encrypt_get_aad_size(const doca_aes_gcm_task_encrypt* task) {
  return task_api::get<uint32_t>(__func__, member_of<EncryptTask>(&EncryptTask::aad_size), task);
}

doca_error_t doca_aes_gcm_cap_task_decrypt_is_supported(const doca_devinfo* devinfo) {
  return core::cap::supported(__func__, devinfo, card);
}

doca_error_t doca_aes_gcm_cap_task_decrypt_is_key_type_supported(const doca_devinfo* devinfo,
                                                                 doca_aes_gcm_key_type key_type) {
  return api::call(__func__, offers_key, devinfo, key_type);
}

doca_error_t doca_aes_gcm_cap_task_decrypt_is_tag_96_supported(const doca_devinfo* devinfo) {
  return core::cap::supported(__func__, devinfo, card);
}

doca_error_t doca_aes_gcm_cap_task_decrypt_is_tag_128_supported(const doca_devinfo* devinfo) {
  return core::cap::supported(__func__, devinfo, card);
}

doca_error_t doca_aes_gcm_cap_task_decrypt_get_max_buf_size(const doca_devinfo* devinfo,
                                                            uint64_t* max_buffer_size) {
  return core::cap::limit(__func__, devinfo, max_buffer_size, limits::max_buffer_size, card);
}

doca_error_t doca_aes_gcm_cap_task_decrypt_get_max_list_buf_num_elem(const doca_devinfo* devinfo,
                                                                     uint32_t* max_list_num_elem) {
  return core::cap::limit(__func__, devinfo, max_list_num_elem,
                          accelerator::limits::max_list_length, card);
}

doca_error_t doca_aes_gcm_cap_task_decrypt_get_max_iv_len(const doca_devinfo* devinfo,
                                                          uint32_t* max_iv_len) {
  return core::cap::value(__func__, devinfo, max_iv_len, Iv::longest, card);
}

doca_error_t doca_aes_gcm_task_decrypt_set_conf(
    doca_aes_gcm* aes_gcm, doca_aes_gcm_task_decrypt_completion_cb_t task_completion_cb,
    doca_aes_gcm_task_decrypt_completion_cb_t task_error_cb, uint32_t num_tasks) {
  return task_api::configure(__func__, &Context::decrypts, aes_gcm, task_completion_cb,
                             task_error_cb, num_tasks);
}

doca_error_t doca_aes_gcm_task_decrypt_alloc_init(doca_aes_gcm* aes_gcm, const doca_buf* src_buff,
                                                  doca_buf* dst_buff, doca_aes_gcm_key* key,
                                                  const uint8_t* iv, uint32_t iv_length,
                                                  uint32_t tag_size, uint32_t aad_size,
                                                  doca_data user_data,
                                                  doca_aes_gcm_task_decrypt** task) {
  return task_api::allocate(__func__, task, &Context::decrypts, aes_gcm, user_data, src_buff,
                            dst_buff, key, iv, iv_length, tag_size, aad_size);
}

doca_task* doca_aes_gcm_task_decrypt_as_task(doca_aes_gcm_task_decrypt* task) {
  return task_api::as_task<DecryptTask>(__func__, task);
}

void doca_aes_gcm_task_decrypt_set_src(doca_aes_gcm_task_decrypt* task, const doca_buf* src_buff) {
  task_api::set(__func__, member_of<DecryptTask>(&DecryptTask::source), task, src_buff);
}

const doca_buf* doca_aes_gcm_task_decrypt_get_src(const doca_aes_gcm_task_decrypt* task) {
  return task_api::get<doca_buf*>(__func__, member_of<DecryptTask>(&DecryptTask::source), task);
}

void doca_aes_gcm_task_decrypt_set_dst(doca_aes_gcm_task_decrypt* task, doca_buf* dst_buff) {
  task_api::set(__func__, member_of<DecryptTask>(&DecryptTask::destination), task, dst_buff);
}

doca_buf* doca_aes_gcm_task_decrypt_get_dst(const doca_aes_gcm_task_decrypt* task) {
  return task_api::get<doca_buf*>(__func__, member_of<DecryptTask>(&DecryptTask::destination),
                                  task);
}

void doca_aes_gcm_task_decrypt_set_key(doca_aes_gcm_task_decrypt* task, doca_aes_gcm_key* key) {
  task_api::set(__func__, member_of<DecryptTask>(&DecryptTask::key), task, key);
}

doca_aes_gcm_key* doca_aes_gcm_task_decrypt_get_key(const doca_aes_gcm_task_decrypt* task) {
  return task_api::get<doca_aes_gcm_key*>(__func__, member_of<DecryptTask>(&DecryptTask::key),
                                          task);
}

void doca_aes_gcm_task_decrypt_set_iv(doca_aes_gcm_task_decrypt* task, const uint8_t* iv,
                                      uint32_t iv_length) {
  api::call(__func__, member_of<DecryptTask>(&DecryptTask::set_iv), task, iv, iv_length);
}

const uint8_t* doca_aes_gcm_task_decrypt_get_iv(const doca_aes_gcm_task_decrypt* task,
                                                uint32_t* iv_length) {
  return api::value<const uint8_t*>(__func__, nullptr, member_of<DecryptTask>(&DecryptTask::iv),
                                    task, iv_length);
}

void doca_aes_gcm_task_decrypt_set_tag_size(doca_aes_gcm_task_decrypt* task, uint32_t tag_size) {
  task_api::set(__func__, member_of<DecryptTask>(&DecryptTask::tag_size), task, tag_size);
}

uint32_t doca_aes_gcm_task_decrypt_get_tag_size(const doca_aes_gcm_task_decrypt* task) {
  return task_api::get<uint32_t>(__func__, member_of<DecryptTask>(&DecryptTask::tag_size), task);
}

void doca_aes_gcm_task_decrypt_set_aad_size(doca_aes_gcm_task_decrypt* task, uint32_t aad_size) {
  task_api::set(__func__, member_of<DecryptTask>(&DecryptTask::aad_size), task, aad_size);
}

uint32_t doca_aes_gcm_task_decrypt_get_aad_size(const doca_aes_gcm_task_decrypt* task) {
  return task_api::get<uint32_t>(__func__, member_of<DecryptTask>(&DecryptTask::aad_size), task);
}
