// SPDX-License-Identifier: Apache-2.0
#include <doca_buf_inventory.h>
#include <doca_buf_pool.h>

#include "base/api/api.hpp"
#include "doca/core/memory/buffer_stock.hpp"

using namespace softdpu;
using namespace softdpu::core;

namespace {

/// api::get() for a call that takes buffers from their stock, and so is their origin.
template <class Take, class... Given>
doca_error_t take_buffers(Call call, doca_buf** out, Take take, Given... given) {
  const doca_error_t code = api::get(call, out, take, given...);
  if (code != DOCA_SUCCESS) return code;
  for (Buffer& taken : handles::find<Buffer>(to_handle(*out))->list()) {
    taken.set_origin(call.caller);
  }
  return code;
}

}  // namespace

doca_error_t doca_buf_inc_refcount(doca_buf* buf, uint16_t* refcount) {
  return api::call(__func__, &Buffer::add_reference, buf, refcount);
}

doca_error_t doca_buf_dec_refcount(doca_buf* buf, uint16_t* refcount) {
  return api::call(__func__, &Buffer::drop_reference, buf, refcount, Call(__func__).caller);
}

doca_error_t softdpu_buf_set_owner(doca_buf* buf, const softdpu_buf_owner* owner, void* cookie) {
  const auto body = [cookie](Buffer& buffer, api::Required<const softdpu_buf_owner*> given) {
    return buffer.set_owner(*given.pointer, cookie);
  };
  return api::call(__func__, body, buf, owner);
}

doca_error_t doca_buf_get_refcount(const doca_buf* buf, uint16_t* refcount) {
  return api::get(__func__, refcount, &Buffer::references, buf);
}

doca_error_t doca_buf_get_head(const doca_buf* buf, void** head) {
  return api::get(
      __func__, head, [](const Buffer& buffer) { return pointer_to(buffer.extent().start); }, buf);
}

doca_error_t doca_buf_get_len(const doca_buf* buf, size_t* len) {
  return api::get(
      __func__, len, [](const Buffer& buffer) { return buffer.extent().length; }, buf);
}

doca_error_t doca_buf_get_data(const doca_buf* buf, void** data) {
  return api::get(
      __func__, data, [](const Buffer& buffer) { return pointer_to(buffer.data().start); }, buf);
}

doca_error_t doca_buf_get_data_len(const doca_buf* buf, size_t* data_len) {
  return api::get(
      __func__, data_len, [](const Buffer& buffer) { return buffer.data().length; }, buf);
}

doca_error_t doca_buf_set_data(doca_buf* buf, void* data, size_t data_len) {
  return api::call(__func__, &Buffer::set_data, buf, data, data_len);
}

doca_error_t doca_buf_set_data_len(doca_buf* buf, size_t data_len) {
  return api::call(__func__, &Buffer::set_data_length, buf, data_len);
}

[[gnu::flatten]] doca_error_t doca_buf_reset_data_len(doca_buf* buf) {
  return api::call(__func__, &Buffer::set_data_length, buf, size_t{0});
}

doca_error_t doca_buf_get_next_in_list(doca_buf* buf, doca_buf** next_buf) {
  return api::get(__func__, next_buf, &Buffer::next, buf);
}

doca_error_t doca_buf_get_last_in_list(doca_buf* buf, doca_buf** last_buf) {
  return api::get(__func__, last_buf, &Buffer::last, buf);
}

doca_error_t doca_buf_is_first_in_list(const doca_buf* buf, uint8_t* is_first) {
  return api::get(__func__, is_first, &Buffer::is_head, buf);
}

doca_error_t doca_buf_is_last_in_list(const doca_buf* buf, uint8_t* is_last) {
  return api::get(
      __func__, is_last, [](const Buffer& buffer) { return !buffer.next(); }, buf);
}

doca_error_t doca_buf_is_in_list(const doca_buf* buf, uint8_t* is_in_list) {
  const auto linked = [](const Buffer& buffer) { return buffer.next() || !buffer.is_head(); };
  return api::get(__func__, is_in_list, linked, buf);
}

doca_error_t doca_buf_get_list_len(const doca_buf* buf, uint32_t* num_elements) {
  return api::get(__func__, num_elements, &Buffer::list_length, buf);
}

doca_error_t doca_buf_chain_list(doca_buf* list1, doca_buf* list2) {
  return api::call(__func__, &Buffer::chain, list1, list2);
}

doca_error_t doca_buf_chain_list_tail(doca_buf* list1_head, doca_buf* list1_tail, doca_buf* list2) {
  return api::call(__func__, &Buffer::chain_at, list1_head, list1_tail, list2);
}

doca_error_t doca_buf_unchain_list(doca_buf* list1, doca_buf* list2) {
  return api::call(__func__, &Buffer::unchain, list1, list2);
}

doca_error_t doca_buf_inventory_create(size_t num_elements, doca_buf_inventory** inventory) {
  return api::get(__func__, inventory, Inventory::create, num_elements);
}

doca_error_t doca_buf_inventory_destroy(doca_buf_inventory* inventory) {
  return api::destroy<Inventory>(__func__, inventory);
}

doca_error_t doca_buf_inventory_start(doca_buf_inventory* inventory) {
  return api::call(__func__, &Inventory::start, inventory);
}

doca_error_t doca_buf_inventory_stop(doca_buf_inventory* inventory) {
  return api::call(__func__, &Inventory::stop, inventory);
}

doca_error_t doca_buf_inventory_expand(doca_buf_inventory* inventory, uint32_t num_elements) {
  return api::call(__func__, &Inventory::expand, inventory, num_elements);
}

doca_error_t doca_buf_inventory_get_num_elements(const doca_buf_inventory* inventory,
                                                 uint32_t* num_of_elements) {
  return api::get(__func__, num_of_elements, &Inventory::size, inventory);
}

doca_error_t doca_buf_inventory_get_num_free_elements(const doca_buf_inventory* inventory,
                                                      uint32_t* num_of_free_elements) {
  return api::get(__func__, num_of_free_elements, &Inventory::available, inventory);
}

doca_error_t doca_buf_inventory_set_user_data(doca_buf_inventory* inventory, doca_data user_data) {
  return api::call(__func__, &Inventory::set_user_data, inventory, user_data);
}

doca_error_t doca_buf_inventory_get_user_data(const doca_buf_inventory* inventory,
                                              doca_data* user_data) {
  return api::get(__func__, user_data, &Inventory::user_data, inventory);
}

doca_error_t doca_buf_inventory_buf_get_by_args(doca_buf_inventory* inventory, doca_mmap* mmap,
                                                void* addr, size_t len, void* data, size_t data_len,
                                                doca_buf** buf) {
  return take_buffers(__func__, buf, &Inventory::take, inventory, mmap, addr, len, data, data_len);
}

doca_error_t doca_buf_inventory_buf_reuse_by_args(doca_buf* buf, void* addr, size_t len, void* data,
                                                  size_t data_len) {
  return api::call(__func__, &Buffer::reset_range, buf, addr, len, data, data_len);
}

doca_error_t doca_buf_inventory_buf_dup(doca_buf_inventory* inventory, const doca_buf* src_buf,
                                        doca_buf** dst_buf) {
  return take_buffers(__func__, dst_buf, &Inventory::duplicate, inventory, src_buf);
}

doca_error_t doca_buf_pool_create(size_t num_elements, size_t element_size, const doca_mmap* mmap,
                                  doca_buf_pool** buf_pool) {
  return api::get(__func__, buf_pool, BufferPool::create, num_elements, element_size, mmap);
}

doca_error_t doca_buf_pool_start(doca_buf_pool* buf_pool) {
  return api::call(__func__, &BufferPool::start, buf_pool);
}

doca_error_t doca_buf_pool_stop(doca_buf_pool* buf_pool) {
  return api::call(__func__, &BufferPool::stop, buf_pool);
}

doca_error_t doca_buf_pool_destroy(doca_buf_pool* buf_pool) {
  return api::destroy<BufferPool>(__func__, buf_pool);
}

doca_error_t doca_buf_pool_buf_alloc(doca_buf_pool* buf_pool, doca_buf** buf) {
  return take_buffers(__func__, buf, &BufferPool::take, buf_pool);
}

doca_error_t doca_buf_pool_get_num_elements(const doca_buf_pool* buf_pool,
                                            uint32_t* num_of_elements) {
  return api::get(__func__, num_of_elements, &BufferPool::size, buf_pool);
}

doca_error_t doca_buf_pool_get_num_free_elements(const doca_buf_pool* buf_pool,
                                                 uint32_t* num_of_free_elements) {
  return api::get(__func__, num_of_free_elements, &BufferPool::available, buf_pool);
}

doca_error_t doca_buf_pool_set_element_alignment(doca_buf_pool* buf_pool,
                                                 size_t element_alignment) {
  return api::call(__func__, &BufferPool::set_alignment, buf_pool, element_alignment);
}

doca_error_t doca_buf_pool_get_element_alignment(const doca_buf_pool* buf_pool,
                                                 size_t* element_alignment) {
  return api::get(__func__, element_alignment, &BufferPool::alignment, buf_pool);
}

doca_error_t doca_buf_pool_set_user_data(doca_buf_pool* buf_pool, doca_data user_data) {
  return api::call(__func__, &BufferPool::set_user_data, buf_pool, user_data);
}

doca_error_t doca_buf_pool_get_user_data(const doca_buf_pool* buf_pool, doca_data* user_data) {
  return api::get(__func__, user_data, &BufferPool::user_data, buf_pool);
}
