// SPDX-License-Identifier: Apache-2.0
// What kernels call. A device call may end by a jump, so no entry point here owns anything.

#include <doca_dpa_dev.h>
#include <doca_dpa_dev_buf.h>
#include <doca_dpa_dev_sync_event.h>
#include <dpaintrin.h>
#include <softdpu/dpa_check.h>
#include <softdpu/dpa_image.h>

#include <cstdio>

#include "doca/dpa/async_ops.hpp"
#include "doca/dpa/hash_table.hpp"
#include "doca/dpa/kernel_calls.hpp"
#include "doca/dpa/notification.hpp"
#include "doca/dpa/process.hpp"

namespace softdpu::dpa {
namespace {

template <auto Element::*field>
Result<uint64_t> element_field(uint64_t handle) {
  const auto element = find_element(handle);
  SOFTDPU_TRY(element);
  return static_cast<uint64_t>((*element).*field);
}

Output& kernel_output() { return Activation::current().process().output(); }

/// Measures the message between two device calls, where a bad pointer is the kernel's own crash.
void log_for_kernel(Call function, doca_dpa_dev_log_level_t level, const char* format,
                    va_list arguments) {
  const auto is_logged = [=](api::Required<const char*>) { return kernel_output().logs(level); };
  if (!device_value<bool>(function, is_logged, format)) return;
  va_list measured;
  va_copy(measured, arguments);
  const int length = std::vsnprintf(nullptr, 0, format, measured);
  va_end(measured);
  if (length < 0) return;
  device_call(function, [&] { kernel_output().log(level, length, format, arguments); });
}

}  // namespace
}  // namespace softdpu::dpa

using namespace softdpu;
using namespace softdpu::dpa;

uint64_t softdpu_dpa_nanoseconds() { return nanoseconds_now(); }

void softdpu_dpa_abort(const char* assertion, const void* code) {
  Activation::abort(assertion, Call(__func__, code).caller);
}

void softdpu_dpa_check_access(uintptr_t address, size_t size, int stores, const void* code) {
  Activation::check_access({address, size, stores != 0}, Call(__func__, code).caller);
}

void softdpu_dpa_announce_store(uintptr_t address, size_t size) {
  Activation::announce_store({address, size});
}

void softdpu_dpa_settle_store(int was_made) { Activation::settle_store(was_made != 0); }

void softdpu_dpa_check_writeback() { Activation::record_writeback(); }

// The host may use the intrinsics too, and has no window.
void softdpu_dpa_window_fence(int accesses) {
  if (Activation::is_running()) device_call("__dpa_thread_fence", kernel::fence_window, accesses);
}

int softdpu_dpa_is_in_import(const volatile void* pointer) {
  const auto is_in_window = [address = reinterpret_cast<uintptr_t>(pointer)] {
    return Activation::current().process().import_windows().find(address) != nullptr;
  };
  return Activation::is_running() && device_value<bool>("__dpa_remote_atomic", is_in_window);
}

uint64_t softdpu_dpa_update_import(const volatile void* pointer, size_t size, int replaces,
                                   uint64_t operand) {
  return device_value<uint64_t>("__dpa_remote_atomic", kernel::update_atomically,
                                reinterpret_cast<uintptr_t>(pointer), size, replaces != 0, operand);
}

void doca_dpa_dev_device_set(doca_dpa_dev_t dpa_handle) {
  device_call(__func__, kernel::choose_context, dpa_handle);
}

unsigned int doca_dpa_dev_thread_rank() {
  return device_value<unsigned>(__func__, [] { return Activation::current().identity().rank; });
}

unsigned int doca_dpa_dev_num_threads() {
  return device_value<unsigned>(__func__,
                                [] { return Activation::current().identity().thread_count; });
}

doca_dpa_dev_uintptr_t doca_dpa_dev_thread_get_local_storage() {
  return device_value<uint64_t>(__func__, kernel::local_storage);
}

void doca_dpa_dev_yield() { device_call(__func__, kernel::yield); }

void doca_dpa_dev_thread_reschedule() {
  if (auto* const ending = device_value<Activation*>(__func__, kernel::may_end_activation)) {
    ending->rescheduled_at = Call(__func__).caller;
    ending->leave(Activation::Ending::rescheduled);
  }
}

void doca_dpa_dev_thread_finish() {
  if (auto* const ending = device_value<Activation*>(__func__, kernel::may_end_activation)) {
    ending->leave(Activation::Ending::finished);
  }
}

void doca_dpa_dev_thread_notify(doca_dpa_dev_notification_completion_t comp_handle) {
  device_call(__func__, &Notification::notify, comp_handle);
}

void doca_dpa_dev_log(doca_dpa_dev_log_level_t log_level, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  log_for_kernel(__func__, log_level, format, arguments);
  va_end(arguments);
}

void doca_dpa_dev_trace(uint64_t arg1, uint64_t arg2, uint64_t arg3, uint64_t arg4, uint64_t arg5) {
  device_call(__func__, [&] { kernel_output().trace({arg1, arg2, arg3, arg4, arg5}); });
}

void doca_dpa_dev_trace_flush() {
  device_call(__func__, [] { kernel_output().flush_trace(); });
}

void doca_dpa_dev_hash_table_add(doca_dpa_dev_hash_table_t ht_handle, uint32_t key,
                                 uint64_t value) {
  device_call(__func__, &HashTable::add, ht_handle, key, value);
}

void doca_dpa_dev_hash_table_remove(doca_dpa_dev_hash_table_t ht_handle, uint32_t key) {
  device_call(__func__, &HashTable::remove, ht_handle, key);
}

int doca_dpa_dev_hash_table_find(doca_dpa_dev_hash_table_t ht_handle, uint32_t key,
                                 uint64_t* value) {
  probe_result(__func__, value);
  return device_value<int>(__func__, &HashTable::find, ht_handle, key, value);
}

int doca_dpa_dev_get_completion(doca_dpa_dev_completion_t dpa_comp_handle,
                                doca_dpa_dev_completion_element_t* comp_element) {
  probe_result(__func__, comp_element);
  return device_value<int>(__func__, &Completion::read, dpa_comp_handle, comp_element);
}

void doca_dpa_dev_completion_ack(doca_dpa_dev_completion_t dpa_comp_handle, uint64_t num_comp) {
  device_call(__func__, &Completion::acknowledge, dpa_comp_handle, num_comp);
}

void doca_dpa_dev_completion_request_notification(doca_dpa_dev_completion_t dpa_comp_handle) {
  device_call(__func__, &Completion::request_notification, dpa_comp_handle);
}

doca_dpa_dev_completion_type_t doca_dpa_dev_get_completion_type(
    doca_dpa_dev_completion_element_t comp_element) {
  return static_cast<doca_dpa_dev_completion_type_t>(
      device_value<uint32_t>(__func__, element_field<&Element::type>, comp_element));
}

uint32_t doca_dpa_dev_get_completion_user_data(doca_dpa_dev_completion_element_t comp_element) {
  return device_value<uint32_t>(__func__, element_field<&Element::user_data>, comp_element);
}

uint32_t doca_dpa_dev_get_completion_immediate(doca_dpa_dev_completion_element_t comp_element) {
  return device_value<uint32_t>(__func__, element_field<&Element::immediate>, comp_element);
}

uint32_t doca_dpa_dev_completion_element_get_error_syndrome(
    doca_dpa_dev_completion_element_t comp_element) {
  return device_value<uint32_t>(__func__, element_field<&Element::syndrome>, comp_element);
}

uint32_t doca_dpa_dev_completion_element_get_vendor_error_syndrome(
    doca_dpa_dev_completion_element_t comp_element) {
  return device_value<uint32_t>(__func__, element_field<&Element::vendor_syndrome>, comp_element);
}

uint32_t doca_dpa_dev_completion_element_get_qpn(doca_dpa_dev_completion_element_t comp_element) {
  return device_value<uint32_t>(__func__, element_field<&Element::qpn>, comp_element);
}

uint32_t doca_dpa_dev_completion_element_get_srqn(doca_dpa_dev_completion_element_t comp_element) {
  return device_value<uint32_t>(__func__, element_field<&Element::srqn>, comp_element);
}

uint32_t doca_dpa_dev_completion_element_get_received_bytes(
    doca_dpa_dev_completion_element_t comp_element) {
  return device_value<uint32_t>(__func__, element_field<&Element::received_bytes>, comp_element);
}

uint32_t doca_dpa_dev_completion_element_get_swqe_opcode(
    doca_dpa_dev_completion_element_t comp_element) {
  return device_value<uint32_t>(__func__, element_field<&Element::opcode>, comp_element);
}

uint32_t doca_dpa_dev_completion_element_get_wqe_counter(
    doca_dpa_dev_completion_element_t comp_element) {
  return device_value<uint32_t>(__func__, element_field<&Element::wr_index>, comp_element);
}

uint64_t doca_dpa_dev_completion_element_get_timestamp(
    doca_dpa_dev_completion_element_t comp_element) {
  return device_value<uint64_t>(__func__, element_field<&Element::timestamp>, comp_element);
}

doca_dpa_dev_uintptr_t doca_dpa_dev_mmap_get_external_ptr(doca_dpa_dev_mmap_t mmap_handle,
                                                          uint64_t addr) {
  return device_value<uint64_t>(__func__, kernel::external_pointer, mmap_handle, addr);
}

doca_dpa_dev_uintptr_t doca_dpa_dev_buf_get_external_ptr(doca_dpa_dev_buf_t buf) {
  probe_buffer(__func__, buf);
  return device_value<uint64_t>(__func__, kernel::buffer_external_pointer, buf);
}

void doca_dpa_dev_post_memcpy(doca_dpa_dev_async_ops_t async_ops_handle,
                              doca_dpa_dev_mmap_t dst_mmap_handle, uint64_t dst_addr,
                              doca_dpa_dev_mmap_t src_mmap_handle, uint64_t src_addr, size_t length,
                              uint32_t flags) {
  device_call(__func__, &AsyncOps::post_copy, async_ops_handle, dst_mmap_handle, dst_addr,
              src_mmap_handle, src_addr, length, flags);
}

void doca_dpa_dev_post_buf_memcpy(doca_dpa_dev_async_ops_t async_ops_handle,
                                  doca_dpa_dev_buf_t dst_buf_handle,
                                  doca_dpa_dev_buf_t src_buf_handle, uint32_t flags) {
  probe_buffer(__func__, dst_buf_handle);
  probe_buffer(__func__, src_buf_handle);
  device_call(__func__, &AsyncOps::post_buffer_copy, async_ops_handle, dst_buf_handle,
              src_buf_handle, flags);
}

void doca_dpa_dev_sync_event_get(doca_dpa_dev_sync_event_t dpa_dev_se_handle, uint64_t* value) {
  probe_result(__func__, value);
  device_call(__func__, kernel::read_event, dpa_dev_se_handle, value);
}

void doca_dpa_dev_sync_event_update_add(doca_dpa_dev_sync_event_t dpa_dev_se_handle,
                                        uint64_t value) {
  device_call(__func__, kernel::update_event, dpa_dev_se_handle,
              core::SyncUpdate{core::SyncUpdate::Kind::add, value});
}

void doca_dpa_dev_sync_event_update_set(doca_dpa_dev_sync_event_t dpa_dev_se_handle,
                                        uint64_t value) {
  device_call(__func__, kernel::update_event, dpa_dev_se_handle,
              core::SyncUpdate{core::SyncUpdate::Kind::set, value});
}

void doca_dpa_dev_sync_event_wait_gt(doca_dpa_dev_sync_event_t dpa_dev_se_handle, uint64_t value,
                                     uint64_t mask) {
  device_call(__func__, kernel::await_event, dpa_dev_se_handle, value, mask);
}

void doca_dpa_dev_sync_event_post_wait_gt(doca_dpa_dev_async_ops_t async_ops_handle,
                                          doca_dpa_dev_sync_event_t wait_se_handle,
                                          uint64_t value) {
  device_call(__func__, &AsyncOps::post_wait_greater, async_ops_handle, wait_se_handle, value);
}

void doca_dpa_dev_sync_event_post_wait_ne(doca_dpa_dev_async_ops_t async_ops_handle,
                                          doca_dpa_dev_sync_event_t wait_se_handle,
                                          uint64_t value) {
  device_call(__func__, &AsyncOps::post_wait_not_equal, async_ops_handle, wait_se_handle, value);
}
