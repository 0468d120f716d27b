// SPDX-License-Identifier: Apache-2.0
// The host's calls on DPA memory: the heap and hash tables.

#include <doca_dpa.h>

#include <cstring>

#include "doca/core/memory/buffer.hpp"
#include "doca/dpa/context.hpp"
#include "doca/dpa/hash_table.hpp"
#include "doca/dpa/process.hpp"
#include "doca/dpa/rules.hpp"

namespace softdpu::dpa {
namespace {

Result<uint64_t> allocate(const Context& context, size_t size, CodeAddress caller) {
  const auto running = context.running();
  SOFTDPU_TRY(running);
  return running->process->heap().allocate(size, caller);
}

Status deallocate(const Context& context, uint64_t address, CodeAddress caller) {
  const auto running = context.running_or_faulted();
  SOFTDPU_TRY(running);
  return address == 0 ? Status{} : running->process->heap().free(address, caller);
}

/// Calls `use` with the bytes, if they are the context's.
template <class Use>
Status with_dpa_bytes(const Context& context, uint64_t address, size_t size, Use use) {
  const auto running = context.running();
  SOFTDPU_TRY(running);
  const auto held = running->process->hold_memory(address, size);
  SOFTDPU_TRY(held);
  const Bytes bytes(pointer_to<std::byte>(address), size);
  if constexpr (std::is_void_v<decltype(use(bytes))>) {
    use(bytes);
    return {};
  } else {
    return use(bytes);
  }
}

Status fill(const Context& context, uint64_t address, int value, size_t size) {
  return with_dpa_bytes(context, address, size,
                        [&](Bytes bytes) { std::memset(bytes.data(), value, size); });
}

Status copy_in(const Context& context, uint64_t to, api::Required<void*> from, size_t size) {
  return with_dpa_bytes(context, to, size,
                        [&](Bytes bytes) { move_bytes(bytes.data(), from, size); });
}

Status copy_out(const Context& context, api::Required<void*> to, uint64_t from, size_t size) {
  return with_dpa_bytes(context, from, size,
                        [&](Bytes bytes) { move_bytes(to, bytes.data(), size); });
}

/// The way to `size` bytes from the start of the buffer's data.
Result<const core::Registration*> reach_data(const Context& context, const core::Buffer& buffer,
                                             size_t size, core::Use use) {
  SOFTDPU_TRY(buffer.require_taken());
  if (!buffer.extent().contains(buffer.data().start, size)) {
    return misuse(rules::dpa_range_in_buffer,
                  "{} bytes were asked for, but {} has {} from the start of its data", size,
                  buffer.name(), buffer.extent().end() - buffer.data().start);
  }
  return buffer.reach(*context.nic(), use);
}

Status copy_from_buffer(const Context& context, uint64_t to, const core::Buffer& from,
                        size_t size) {
  return with_dpa_bytes(context, to, size, [&](Bytes bytes) -> Status {
    const auto memory = reach_data(context, from, size, core::Use::read);
    SOFTDPU_TRY(memory);
    return (*memory)->read(from.data().start, bytes);
  });
}

Status copy_to_buffer(const Context& context, const core::Buffer& to, uint64_t from, size_t size) {
  return with_dpa_bytes(context, from, size, [&](Bytes bytes) -> Status {
    const auto memory = reach_data(context, to, size, core::Use::write);
    SOFTDPU_TRY(memory);
    return (*memory)->write(to.data().start, bytes);
  });
}

}  // namespace
}  // namespace softdpu::dpa

using namespace softdpu;
using namespace softdpu::dpa;

doca_error_t doca_dpa_mem_alloc(doca_dpa* dpa, size_t size, doca_dpa_dev_uintptr_t* dev_ptr) {
  if (dev_ptr) *dev_ptr = 0;
  return api::get(__func__, dev_ptr, allocate, dpa, size, Call(__func__).caller);
}

doca_error_t doca_dpa_mem_free(doca_dpa* dpa, doca_dpa_dev_uintptr_t dev_ptr) {
  return api::call(__func__, deallocate, dpa, dev_ptr, Call(__func__).caller);
}

doca_error_t doca_dpa_memset(doca_dpa* dpa, doca_dpa_dev_uintptr_t dev_ptr, int value,
                             size_t size) {
  return api::call(__func__, fill, dpa, dev_ptr, value, size);
}

doca_error_t doca_dpa_h2d_memcpy(doca_dpa* dpa, doca_dpa_dev_uintptr_t dst_ptr, void* src_ptr,
                                 size_t size) {
  return api::call(__func__, copy_in, dpa, dst_ptr, src_ptr, size);
}

doca_error_t doca_dpa_d2h_memcpy(doca_dpa* dpa, void* dst_ptr, doca_dpa_dev_uintptr_t src_ptr,
                                 size_t size) {
  return api::call(__func__, copy_out, dpa, dst_ptr, src_ptr, size);
}

doca_error_t doca_dpa_h2d_buf_memcpy(doca_dpa* dpa, doca_dpa_dev_uintptr_t dst_ptr, doca_buf* buf,
                                     size_t size) {
  return api::call(__func__, copy_from_buffer, dpa, dst_ptr, buf, size);
}

doca_error_t doca_dpa_d2h_buf_memcpy(doca_dpa* dpa, doca_buf* buf, doca_dpa_dev_uintptr_t src_ptr,
                                     size_t size) {
  return api::call(__func__, copy_to_buffer, dpa, buf, src_ptr, size);
}

doca_error_t doca_dpa_hash_table_create(doca_dpa* dpa, unsigned int num_entries,
                                        doca_dpa_hash_table** ht) {
  return api::get(__func__, ht, &HashTable::create, dpa, num_entries);
}

doca_error_t doca_dpa_hash_table_destroy(doca_dpa_hash_table* ht) {
  return api::destroy<HashTable>(__func__, ht);
}

doca_error_t doca_dpa_hash_table_get_dpa_handle(doca_dpa_hash_table* ht,
                                                doca_dpa_dev_hash_table_t* ht_handle) {
  return api::get(__func__, ht_handle, &device_handle_of<HashTable>, ht);
}
