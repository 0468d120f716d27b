// SPDX-License-Identifier: Apache-2.0
#include <doca_compress.h>

#include "doca/accelerator/profile_limits.hpp"
#include "doca/compress/compress.hpp"
#include "doca/compress/profile_limits.hpp"
#include "doca/core/device/capability.hpp"
#include "doca/core/engine/task_api.hpp"

using namespace softdpu;
using namespace softdpu::compress;
using task_api::member_of;

doca_error_t doca_compress_create(doca_dev* dev, doca_compress** compress) {
  return api::get(__func__, compress, &Context::create, dev);
}

doca_error_t doca_compress_destroy(doca_compress* compress) {
  return api::destroy<Context>(__func__, compress);
}

doca_ctx* doca_compress_as_ctx(doca_compress* compress) {
  return task_api::as_context<Context>(__func__, compress);
}

doca_error_t doca_compress_cap_get_max_num_tasks(doca_compress* compress, uint32_t* max_num_tasks) {
  return api::get(__func__, max_num_tasks, member_of<Context>(&Context::most_tasks), compress);
}

doca_error_t doca_compress_cap_task_compress_deflate_is_supported(const doca_devinfo* devinfo) {
  return core::cap::supported(__func__, devinfo, DeflateTask::card);
}

doca_error_t doca_compress_cap_task_compress_deflate_get_max_buf_size(const doca_devinfo* devinfo,
                                                                      uint64_t* max_buffer_size) {
  return core::cap::limit(__func__, devinfo, max_buffer_size, limits::max_buffer_size,
                          DeflateTask::card);
}

doca_error_t doca_compress_cap_task_compress_deflate_get_max_buf_list_len(
    const doca_devinfo* devinfo, uint32_t* max_buf_list_len) {
  return core::cap::limit(__func__, devinfo, max_buf_list_len, accelerator::limits::max_list_length,
                          DeflateTask::card);
}

doca_error_t doca_compress_task_compress_deflate_set_conf(
    doca_compress* compress, doca_compress_task_compress_deflate_completion_cb_t task_completion_cb,
    doca_compress_task_compress_deflate_completion_cb_t task_error_cb, uint32_t num_tasks) {
  return task_api::configure(__func__, &Context::deflates, compress, task_completion_cb,
                             task_error_cb, num_tasks);
}

doca_error_t doca_compress_task_compress_deflate_alloc_init(
    doca_compress* compress, const doca_buf* src_buff, doca_buf* dst_buff, doca_data user_data,
    doca_compress_task_compress_deflate** task) {
  return task_api::allocate(__func__, task, &Context::deflates, compress, user_data, src_buff,
                            dst_buff);
}

doca_task* doca_compress_task_compress_deflate_as_task(doca_compress_task_compress_deflate* task) {
  return task_api::as_task<DeflateTask>(__func__, task);
}

void doca_compress_task_compress_deflate_set_src(doca_compress_task_compress_deflate* task,
                                                 const doca_buf* src_buff) {
  task_api::set(__func__, member_of<DeflateTask>(&DeflateTask::source), task, src_buff);
}

const doca_buf* doca_compress_task_compress_deflate_get_src(
    const doca_compress_task_compress_deflate* task) {
  return task_api::get<doca_buf*>(__func__, member_of<DeflateTask>(&DeflateTask::source), task);
}

void doca_compress_task_compress_deflate_set_dst(doca_compress_task_compress_deflate* task,
                                                 doca_buf* dst_buff) {
  task_api::set(__func__, member_of<DeflateTask>(&DeflateTask::destination), task, dst_buff);
}

doca_buf* doca_compress_task_compress_deflate_get_dst(
    const doca_compress_task_compress_deflate* task) {
  return task_api::get<doca_buf*>(__func__, member_of<DeflateTask>(&DeflateTask::destination),
                                  task);
}

uint32_t doca_compress_task_compress_deflate_get_crc_cs(
    const doca_compress_task_compress_deflate* task) {
  return task_api::get<uint32_t>(__func__, member_of<DeflateTask>(&DeflateTask::crc), task);
}

uint32_t doca_compress_task_compress_deflate_get_adler_cs(
    const doca_compress_task_compress_deflate* task) {
  return task_api::get<uint32_t>(__func__, member_of<DeflateTask>(&DeflateTask::second_checksum),
                                 task);
}

doca_error_t doca_compress_cap_task_decompress_deflate_is_supported(const doca_devinfo* devinfo) {
  return core::cap::supported(__func__, devinfo, InflateTask::card);
}

doca_error_t doca_compress_cap_task_decompress_deflate_get_max_buf_size(const doca_devinfo* devinfo,
                                                                        uint64_t* max_buffer_size) {
  return core::cap::limit(__func__, devinfo, max_buffer_size, limits::max_buffer_size,
                          InflateTask::card);
}

doca_error_t doca_compress_cap_task_decompress_deflate_get_max_buf_list_len(
    const doca_devinfo* devinfo, uint32_t* max_buf_list_len) {
  return core::cap::limit(__func__, devinfo, max_buf_list_len, accelerator::limits::max_list_length,
                          InflateTask::card);
}

doca_error_t doca_compress_task_decompress_deflate_set_conf(
    doca_compress* compress,
    doca_compress_task_decompress_deflate_completion_cb_t task_completion_cb,
    doca_compress_task_decompress_deflate_completion_cb_t task_error_cb, uint32_t num_tasks) {
  return task_api::configure(__func__, &Context::inflates, compress, task_completion_cb,
                             task_error_cb, num_tasks);
}

doca_error_t doca_compress_task_decompress_deflate_alloc_init(
    doca_compress* compress, const doca_buf* src_buff, doca_buf* dst_buff, doca_data user_data,
    doca_compress_task_decompress_deflate** task) {
  return task_api::allocate(__func__, task, &Context::inflates, compress, user_data, src_buff,
                            dst_buff);
}

doca_task* doca_compress_task_decompress_deflate_as_task(
    doca_compress_task_decompress_deflate* task) {
  return task_api::as_task<InflateTask>(__func__, task);
}

void doca_compress_task_decompress_deflate_set_src(doca_compress_task_decompress_deflate* task,
                                                   const doca_buf* src_buff) {
  task_api::set(__func__, member_of<InflateTask>(&InflateTask::source), task, src_buff);
}

const doca_buf* doca_compress_task_decompress_deflate_get_src(
    const doca_compress_task_decompress_deflate* task) {
  return task_api::get<doca_buf*>(__func__, member_of<InflateTask>(&InflateTask::source), task);
}

void doca_compress_task_decompress_deflate_set_dst(doca_compress_task_decompress_deflate* task,
                                                   doca_buf* dst_buff) {
  task_api::set(__func__, member_of<InflateTask>(&InflateTask::destination), task, dst_buff);
}

doca_buf* doca_compress_task_decompress_deflate_get_dst(
    const doca_compress_task_decompress_deflate* task) {
  return task_api::get<doca_buf*>(__func__, member_of<InflateTask>(&InflateTask::destination),
                                  task);
}

uint32_t doca_compress_task_decompress_deflate_get_crc_cs(
    const doca_compress_task_decompress_deflate* task) {
  return task_api::get<uint32_t>(__func__, member_of<InflateTask>(&InflateTask::crc), task);
}

uint32_t doca_compress_task_decompress_deflate_get_adler_cs(
    const doca_compress_task_decompress_deflate* task) {
  return task_api::get<uint32_t>(__func__, member_of<InflateTask>(&InflateTask::second_checksum),
                                 task);
}

doca_error_t doca_compress_cap_task_decompress_lz4_block_is_supported(const doca_devinfo* devinfo) {
  return core::cap::supported(__func__, devinfo, Lz4BlockTask::card);
}

doca_error_t doca_compress_cap_task_decompress_lz4_block_get_max_buf_size(
    const doca_devinfo* devinfo, uint64_t* max_buffer_size) {
  return core::cap::limit(__func__, devinfo, max_buffer_size, limits::max_buffer_size,
                          Lz4BlockTask::card);
}

doca_error_t doca_compress_cap_task_decompress_lz4_block_get_max_buf_list_len(
    const doca_devinfo* devinfo, uint32_t* max_buf_list_len) {
  return core::cap::limit(__func__, devinfo, max_buf_list_len, accelerator::limits::max_list_length,
                          Lz4BlockTask::card);
}

doca_error_t doca_compress_task_decompress_lz4_block_set_conf(
    doca_compress* compress,
    doca_compress_task_decompress_lz4_block_completion_cb_t task_completion_cb,
    doca_compress_task_decompress_lz4_block_completion_cb_t task_error_cb, uint32_t num_tasks) {
  return task_api::configure(__func__, &Context::lz4_blocks, compress, task_completion_cb,
                             task_error_cb, num_tasks);
}

doca_error_t doca_compress_task_decompress_lz4_block_alloc_init(
    doca_compress* compress, const doca_buf* src_buff, doca_buf* dst_buff, doca_data user_data,
    doca_compress_task_decompress_lz4_block** task) {
  return task_api::allocate(__func__, task, &Context::lz4_blocks, compress, user_data, src_buff,
                            dst_buff);
}

doca_task* doca_compress_task_decompress_lz4_block_as_task(
    doca_compress_task_decompress_lz4_block* task) {
  return task_api::as_task<Lz4BlockTask>(__func__, task);
}

void doca_compress_task_decompress_lz4_block_set_src(doca_compress_task_decompress_lz4_block* task,
                                                     const doca_buf* src_buff) {
  task_api::set(__func__, member_of<Lz4BlockTask>(&Lz4BlockTask::source), task, src_buff);
}

const doca_buf* doca_compress_task_decompress_lz4_block_get_src(
    const doca_compress_task_decompress_lz4_block* task) {
  return task_api::get<doca_buf*>(__func__, member_of<Lz4BlockTask>(&Lz4BlockTask::source), task);
}

void doca_compress_task_decompress_lz4_block_set_dst(doca_compress_task_decompress_lz4_block* task,
                                                     doca_buf* dst_buff) {
  task_api::set(__func__, member_of<Lz4BlockTask>(&Lz4BlockTask::destination), task, dst_buff);
}

doca_buf* doca_compress_task_decompress_lz4_block_get_dst(
    const doca_compress_task_decompress_lz4_block* task) {
  return task_api::get<doca_buf*>(__func__, member_of<Lz4BlockTask>(&Lz4BlockTask::destination),
                                  task);
}

uint32_t doca_compress_task_decompress_lz4_block_get_crc_cs(
    const doca_compress_task_decompress_lz4_block* task) {
  return task_api::get<uint32_t>(__func__, member_of<Lz4BlockTask>(&Lz4BlockTask::crc), task);
}

uint32_t doca_compress_task_decompress_lz4_block_get_xxh_cs(
    const doca_compress_task_decompress_lz4_block* task) {
  return task_api::get<uint32_t>(__func__, member_of<Lz4BlockTask>(&Lz4BlockTask::second_checksum),
                                 task);
}

doca_error_t doca_compress_cap_task_decompress_lz4_stream_is_supported(
    const doca_devinfo* devinfo) {
  return core::cap::supported(__func__, devinfo, Lz4StreamTask::card);
}

doca_error_t doca_compress_cap_task_decompress_lz4_stream_get_max_buf_size(
    const doca_devinfo* devinfo, uint64_t* max_buffer_size) {
  return core::cap::limit(__func__, devinfo, max_buffer_size, limits::max_buffer_size,
                          Lz4StreamTask::card);
}

doca_error_t doca_compress_cap_task_decompress_lz4_stream_get_max_buf_list_len(
    const doca_devinfo* devinfo, uint32_t* max_buf_list_len) {
  return core::cap::limit(__func__, devinfo, max_buf_list_len, accelerator::limits::max_list_length,
                          Lz4StreamTask::card);
}

doca_error_t doca_compress_task_decompress_lz4_stream_set_conf(
    doca_compress* compress,
    doca_compress_task_decompress_lz4_stream_completion_cb_t task_completion_cb,
    doca_compress_task_decompress_lz4_stream_completion_cb_t task_error_cb, uint32_t num_tasks) {
  return task_api::configure(__func__, &Context::lz4_streams, compress, task_completion_cb,
                             task_error_cb, num_tasks);
}

doca_error_t doca_compress_task_decompress_lz4_stream_alloc_init(
    doca_compress* compress, uint8_t has_block_checksum, uint8_t are_blocks_independent,
    const doca_buf* src_buff, doca_buf* dst_buff, doca_data user_data,
    doca_compress_task_decompress_lz4_stream** task) {
  return task_api::allocate(__func__, task, &Context::lz4_streams, compress, user_data,
                            has_block_checksum, are_blocks_independent, src_buff, dst_buff);
}

doca_task* doca_compress_task_decompress_lz4_stream_as_task(
    doca_compress_task_decompress_lz4_stream* task) {
  return task_api::as_task<Lz4StreamTask>(__func__, task);
}

void doca_compress_task_decompress_lz4_stream_set_src(
    doca_compress_task_decompress_lz4_stream* task, const doca_buf* src_buff) {
  task_api::set(__func__, member_of<Lz4StreamTask>(&Lz4StreamTask::source), task, src_buff);
}

const doca_buf* doca_compress_task_decompress_lz4_stream_get_src(
    const doca_compress_task_decompress_lz4_stream* task) {
  return task_api::get<doca_buf*>(__func__, member_of<Lz4StreamTask>(&Lz4StreamTask::source), task);
}

void doca_compress_task_decompress_lz4_stream_set_dst(
    doca_compress_task_decompress_lz4_stream* task, doca_buf* dst_buff) {
  task_api::set(__func__, member_of<Lz4StreamTask>(&Lz4StreamTask::destination), task, dst_buff);
}

doca_buf* doca_compress_task_decompress_lz4_stream_get_dst(
    const doca_compress_task_decompress_lz4_stream* task) {
  return task_api::get<doca_buf*>(__func__, member_of<Lz4StreamTask>(&Lz4StreamTask::destination),
                                  task);
}

void doca_compress_task_decompress_lz4_stream_set_has_block_checksum(
    doca_compress_task_decompress_lz4_stream* task, uint8_t has_block_checksum) {
  task_api::set(__func__, &Lz4StreamTask::has_block_checksum, task, has_block_checksum);
}

uint8_t doca_compress_task_decompress_lz4_stream_get_has_block_checksum(
    const doca_compress_task_decompress_lz4_stream* task) {
  return task_api::get<uint8_t>(__func__, &Lz4StreamTask::has_block_checksum, task);
}

void doca_compress_task_decompress_lz4_stream_set_are_blocks_independent(
    doca_compress_task_decompress_lz4_stream* task, uint8_t are_blocks_independent) {
  task_api::set(__func__, &Lz4StreamTask::are_blocks_independent, task, are_blocks_independent);
}

uint8_t doca_compress_task_decompress_lz4_stream_get_are_blocks_independent(
    const doca_compress_task_decompress_lz4_stream* task) {
  return task_api::get<uint8_t>(__func__, &Lz4StreamTask::are_blocks_independent, task);
}

uint32_t doca_compress_task_decompress_lz4_stream_get_crc_cs(
    const doca_compress_task_decompress_lz4_stream* task) {
  return task_api::get<uint32_t>(__func__, member_of<Lz4StreamTask>(&Lz4StreamTask::crc), task);
}

uint32_t doca_compress_task_decompress_lz4_stream_get_xxh_cs(
    const doca_compress_task_decompress_lz4_stream* task) {
  return task_api::get<uint32_t>(__func__,
                                 member_of<Lz4StreamTask>(&Lz4StreamTask::second_checksum), task);
}
