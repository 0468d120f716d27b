/* SPDX-License-Identifier: Apache-2.0 */
/* RPCs that each make a device call or two for a test. */
#include <doca_dpa_dev_buf.h>
#include <doca_dpa_dev_rdma.h>
#include <doca_dpa_dev_sync_event.h>
#include <dpaintrin.h>

/* The host's headers must be able to share a file with the device's. */
#include <doca_dpa.h>
#include <doca_mmap.h>
#include <doca_sync_event.h>

#include "kernels.h"

static uint64_t counter;

__dpa_rpc__ uint64_t next_count(void) { return ++counter; }
__dpa_rpc__ uint64_t counter_address(void) { return (uintptr_t)&counter; }

__dpa_rpc__ uint64_t weigh(uint8_t tiny, struct ten_words a, uint32_t narrow, struct ten_words b,
                           struct ten_words c, struct ten_words d) {
  uint64_t sum = tiny + 1000 * (uint64_t)narrow;
  for (int i = 0; i < 10; i++)
    sum += (i + 1) * (a.words[i] + 2 * b.words[i] + c.words[i] * d.words[i]);
  return sum;
}

__dpa_rpc__ uint64_t invert_bytes(uint64_t address, uint64_t count) {
  for (uint64_t i = 0; i < count; i++) ((uint8_t*)address)[i] ^= 0xff;
  return count;
}

__dpa_rpc__ uint64_t rank_and_count(void) {
  return doca_dpa_dev_thread_rank() * 100 + doca_dpa_dev_num_threads();
}

__dpa_rpc__ uint64_t local_storage_in_rpc(void) { return doca_dpa_dev_thread_get_local_storage(); }

__dpa_rpc__ uint64_t reschedule_in_rpc(void) {
  doca_dpa_dev_thread_reschedule();
  return 1;
}

__dpa_rpc__ uint64_t notify_each(uint64_t address, uint64_t count) {
  for (uint64_t i = 0; i < count; i++) doca_dpa_dev_thread_notify(((uint64_t*)address)[i]);
  return 0;
}

__dpa_rpc__ uint64_t notify_one(uint64_t notification) {
  doca_dpa_dev_thread_notify(notification);
  return 0;
}

__dpa_rpc__ uint64_t log_each_level(void) {
  DOCA_DPA_DEV_LOG_ERR("error %d\n", -1);
  DOCA_DPA_DEV_LOG_WARN("warning %s\n", "{two}");
  DOCA_DPA_DEV_LOG_INFO("info %lx\n", 0x3ffffffffUL);
  DOCA_DPA_DEV_LOG_DBG("debug 100%%\n");
  return 0;
}

__dpa_rpc__ uint64_t log_padded(doca_dpa_dev_log_level_t level, int width) {
  doca_dpa_dev_log(level, "%*d\n", width, (int)level);
  return 0;
}

__dpa_rpc__ uint64_t trace_times(uint64_t count) {
  for (uint64_t i = 0; i < count; i++) doca_dpa_dev_trace(i, 2, 3, 4, UINT64_MAX);
  return 0;
}

__dpa_rpc__ uint64_t flush_trace(void) {
  doca_dpa_dev_trace_flush();
  return 0;
}

__dpa_rpc__ uint64_t table_add(uint64_t table, uint32_t key, uint64_t value) {
  doca_dpa_dev_hash_table_add(table, key, value);
  return 0;
}

__dpa_rpc__ uint64_t table_remove(uint64_t table, uint32_t key) {
  doca_dpa_dev_hash_table_remove(table, key);
  return 0;
}

/* 0 for a missing key. */
__dpa_rpc__ uint64_t table_find(uint64_t table, uint32_t key) {
  uint64_t value = 12345;
  return doca_dpa_dev_hash_table_find(table, key, &value) ? value : 0;
}

__dpa_rpc__ uint64_t set_add_and_get(uint64_t event, uint64_t first, uint64_t added) {
  uint64_t value = 0;
  doca_dpa_dev_sync_event_update_set(event, first);
  doca_dpa_dev_sync_event_update_add(event, added);
  doca_dpa_dev_sync_event_get(event, &value);
  return value;
}

__dpa_rpc__ uint64_t wait_in_rpc(uint64_t entered, uint64_t event) {
  doca_dpa_dev_sync_event_update_add(entered, 1);
  doca_dpa_dev_sync_event_wait_gt(event, 0, UINT64_MAX);
  return 7;
}

__dpa_rpc__ uint64_t read_entry(uint64_t completion, uint64_t address) {
  struct entry* entry = (struct entry*)address;
  doca_dpa_dev_completion_element_t element;
  if (!doca_dpa_dev_get_completion(completion, &element)) return 0;
  entry->element = element;
  entry->type = doca_dpa_dev_get_completion_type(element);
  entry->user_data = doca_dpa_dev_get_completion_user_data(element);
  entry->immediate = doca_dpa_dev_get_completion_immediate(element);
  entry->received_bytes = doca_dpa_dev_completion_element_get_received_bytes(element);
  entry->qpn = doca_dpa_dev_completion_element_get_qpn(element);
  entry->srqn = doca_dpa_dev_completion_element_get_srqn(element);
  entry->opcode = doca_dpa_dev_completion_element_get_swqe_opcode(element);
  entry->wqe_counter = doca_dpa_dev_completion_element_get_wqe_counter(element);
  entry->syndrome = doca_dpa_dev_completion_element_get_error_syndrome(element);
  entry->vendor_syndrome = doca_dpa_dev_completion_element_get_vendor_error_syndrome(element);
  entry->timestamp = doca_dpa_dev_completion_element_get_timestamp(element);
  return 1;
}

__dpa_rpc__ uint64_t counter_of(uint64_t element) {
  return doca_dpa_dev_completion_element_get_wqe_counter(element);
}

__dpa_rpc__ uint64_t acknowledge(uint64_t completion, uint64_t count) {
  doca_dpa_dev_completion_ack(completion, count);
  return 0;
}

__dpa_rpc__ uint64_t arm(uint64_t completion) {
  doca_dpa_dev_completion_request_notification(completion);
  return 0;
}

__dpa_rpc__ uint64_t choose_and_arm(uint64_t context, uint64_t completion) {
  doca_dpa_dev_device_set(context);
  return arm(completion);
}

__dpa_rpc__ uint64_t post_copy(uint64_t ops, uint32_t to_mmap, uint64_t to, uint32_t from_mmap,
                               uint64_t from, uint64_t length, uint32_t flags) {
  doca_dpa_dev_post_memcpy(ops, to_mmap, to, from_mmap, from, length, flags);
  return 0;
}

__dpa_rpc__ uint64_t buffer_at(uint64_t array, uint64_t index) {
  return doca_dpa_dev_buf_array_get_buf(array, index);
}

/* Makes `buffer` name the last `length` bytes of `whole`. */
__dpa_rpc__ uint64_t aim_at_end(uint64_t buffer, uint64_t whole, uint64_t length) {
  const uint64_t end = doca_dpa_dev_buf_get_addr(whole) + doca_dpa_dev_buf_get_len(whole);
  doca_dpa_dev_buf_set_mmap(buffer, doca_dpa_dev_buf_get_mmap(whole));
  doca_dpa_dev_buf_set_addr(buffer, end - length);
  doca_dpa_dev_buf_set_len(buffer, length);
  return 0;
}

__dpa_rpc__ uint64_t post_buffer_copy(uint64_t ops, uint64_t to, uint64_t from) {
  doca_dpa_dev_post_buf_memcpy(ops, to, from, DOCA_DPA_DEV_SUBMIT_FLAG_FLUSH);
  return 0;
}

__dpa_rpc__ uint64_t post_wait_gt(uint64_t ops, uint64_t event, uint64_t value) {
  doca_dpa_dev_sync_event_post_wait_gt(ops, event, value);
  return 0;
}

__dpa_rpc__ uint64_t post_wait_ne(uint64_t ops, uint64_t event, uint64_t value) {
  doca_dpa_dev_sync_event_post_wait_ne(ops, event, value);
  return 0;
}

static uint64_t swap_word(doca_dpa_dev_uintptr_t pointer, uint64_t value) {
  __dpa_thread_window_read_inv();
  const uint64_t before = *(uint64_t*)pointer;
  *(uint64_t*)pointer = value;
  __dpa_thread_window_writeback();
  return before;
}

__dpa_rpc__ uint64_t swap_external(uint32_t mmap, uint64_t address, uint64_t value) {
  return swap_word(doca_dpa_dev_mmap_get_external_ptr(mmap, address), value);
}

__dpa_rpc__ uint64_t swap_in_buffer(uint64_t buffer, uint64_t value) {
  return swap_word(doca_dpa_dev_buf_get_external_ptr(buffer), value);
}

/* Stores microseconds, then cycles and instructions, then microseconds again. */
__dpa_rpc__ uint64_t read_clocks(uint64_t address) {
  uint64_t* readings = (uint64_t*)address;
  readings[0] = __dpa_thread_time();
  __dpa_compiler_barrier();
  __dpa_thread_fence(__DPA_HEAP, __DPA_W, __DPA_R);
  readings[1] = __dpa_thread_cycles();
  __dpa_thread_memory_fence(__DPA_RW, __DPA_RW);
  __dpa_thread_outbox_fence(__DPA_W, __DPA_W);
  __dpa_thread_window_fence(__DPA_R, __DPA_R);
  readings[2] = __dpa_thread_inst_ret();
  __dpa_thread_fence(__DPA_SYSTEM, __DPA_RW, __DPA_RW);
  __dpa_thread_memory_writeback();
  __dpa_data_ignore(readings + 4);
  readings[3] = __dpa_thread_time();
  return 0;
}

__dpa_rpc__ uint64_t fixed_reciprocal(int x) { return __dpa_fxp_rcp(x); }
__dpa_rpc__ uint64_t fixed_power(int x) { return __dpa_fxp_pow2(x); }
__dpa_rpc__ uint64_t fixed_logarithm(int x) { return __dpa_fxp_log2(x); }
