/* SPDX-License-Identifier: Apache-2.0 */
/* Kernels that go wrong, built both with and without --check. Tests find a line by its comment. */
#undef NDEBUG
#include <assert.h>
#include <doca_dpa_dev_buf.h>
#include <doca_dpa_dev_comch_msgq.h>
#include <doca_dpa_dev_rdma.h>
#include <doca_dpa_dev_sync_event.h>
#include <dpaintrin.h>
#include <stdlib.h>

#include "kernels.h"

/* For mistakes that a sanitizer would find first, and end the program for. */
#define UNSANITIZED __attribute__((no_sanitize("address", "undefined"), noinline))

__attribute__((noinline)) static void put(uint64_t address, uint64_t value) {
  *(volatile uint64_t*)address = value; /* put */
}

__dpa_rpc__ uint64_t store_word(uint64_t address, uint64_t value) {
  put(address, value); /* store_word */
  return 0;
}

__dpa_rpc__ uint64_t load_word(uint64_t address) {
  return *(volatile uint64_t*)address; /* load_word */
}

__dpa_global__ void storing_thread(uint64_t address) {
  put(address, 1);
  doca_dpa_dev_thread_reschedule();
}

/* The last rank stores. The others wait for ever. */
__dpa_global__ void storing_launch(uint64_t address, uint64_t event) {
  if (doca_dpa_dev_thread_rank() + 1 == doca_dpa_dev_num_threads()) put(address, 1);
  doca_dpa_dev_sync_event_wait_gt(event, 0, UINT64_MAX);
}

__dpa_rpc__ UNSANITIZED uint64_t divide(uint64_t dividend, uint64_t divisor) {
  return dividend / divisor; /* divide */
}

__dpa_rpc__ uint64_t run_trap(void) { __builtin_trap(); /* run_trap */ }

__attribute__((noinline)) static void require_even(uint64_t number) {
  assert(number % 2 == 0); /* require_even */
}

__dpa_rpc__ uint64_t halve(uint64_t number) {
  require_even(number); /* halve */
  return number / 2;
}

__dpa_global__ void aborting_thread(void) { abort(); /* aborting_thread */ }

__dpa_rpc__ uint64_t call_address(uint64_t address) {
  return ((uint64_t(*)(void))address)() + 1; /* call_address */
}

__dpa_rpc__ UNSANITIZED __attribute__((no_stack_protector)) uint64_t smash_stack(uint64_t words) {
  volatile uint64_t local[2];
  volatile uint64_t* volatile start = local;
  static volatile uint64_t *next, *end; /* out of harm's way */
  for (next = start, end = start + words; next < end; next++) *next = 0x414141414140;
  return 0;
}

/* With an event, each level also makes a device call. */
/* NOLINTNEXTLINE(misc-no-recursion) */
__attribute__((noinline)) static uint64_t descend(uint64_t depth, uint64_t event) {
  volatile uint64_t frame[128];
  frame[0] = depth;
  if (event) doca_dpa_dev_sync_event_update_add(event, 1);
  return depth == 0 ? 0 : descend(depth - 1, event) + frame[0];
}

__dpa_rpc__ uint64_t recurse(uint64_t depth, uint64_t event) { return descend(depth, event); }

__dpa_global__ void recursing_thread(uint64_t event) { descend(UINT64_MAX, event); }

/* Gives `address` to a device function that takes a pointer. */
__dpa_rpc__ uint64_t pass_pointer(enum pointer_taker taker, uint64_t handle, uint64_t address) {
  switch (taker) {
    case takes_event_value: doca_dpa_dev_sync_event_get(handle, (uint64_t*)address); break;
    case takes_table_value: doca_dpa_dev_hash_table_find(handle, 1, (uint64_t*)address); break;
    case takes_element: doca_dpa_dev_get_completion(handle, (uint64_t*)address); break;
    case takes_buffer_to_copy: doca_dpa_dev_post_buf_memcpy(handle, address, address, 0); break;
    case takes_buffer_to_reach: doca_dpa_dev_buf_get_external_ptr(address); break;
    case takes_buffer_to_send: doca_dpa_dev_rdma_post_buf_send(handle, 0, address, 0); break;
    case takes_buffer_to_fill: doca_dpa_dev_rdma_post_buf_receive(handle, address); break;
    case takes_text: DOCA_DPA_DEV_LOG_ERR("%s\n", (const char*)address); break;
    case takes_message:
      doca_dpa_dev_comch_consumer_get_completion(handle, (uint64_t*)address);
      break;
    case takes_length:
      doca_dpa_dev_comch_consumer_get_completion_imm(handle, (uint32_t*)address);
      break;
    case takes_immediate:
      doca_dpa_dev_comch_producer_post_send_imm_only(handle, 1, (const uint8_t*)address, 8, 0);
      break;
    case pointer_taker_count: break;
  }
  return 0;
}

/* Runs until the word is not 0. With an event, it makes device calls meanwhile. */
__dpa_rpc__ uint64_t spin_until(uint64_t address, uint64_t event) {
  const uint64_t* word = (const uint64_t*)address;
  if (!event) {
    while (!__atomic_load_n(word, __ATOMIC_RELAXED)) continue; /* spin */
  }
  while (!__atomic_load_n(word, __ATOMIC_RELAXED)) {
    doca_dpa_dev_sync_event_update_add(event, 1); /* spin with calls */
  }
  return 0;
}

__dpa_global__ void spinning_thread(uint64_t address) {
  spin_until(address, 0);
  doca_dpa_dev_thread_finish();
}

__dpa_rpc__ uint64_t wake(uint64_t notification) {
  doca_dpa_dev_thread_notify(notification);
  return 0;
}

__dpa_rpc__ uint64_t external_pointer(uint32_t mmap, uint64_t address) {
  return doca_dpa_dev_mmap_get_external_ptr(mmap, address);
}

/* Counts in the host's memory, then on an event if there is one. */
__dpa_rpc__ uint64_t count_on_host(uint32_t mmap, uint64_t address, enum fence fence,
                                   uint64_t event) {
  uint64_t* count = (uint64_t*)doca_dpa_dev_mmap_get_external_ptr(mmap, address);
  ++*count; /* count_on_host */
  if (fence == fence_writeback) __dpa_thread_window_writeback();
  if (fence == fence_system) __dpa_thread_system_fence();
  if (fence == fence_others) {
    __dpa_thread_window_read_inv();
    __dpa_thread_memory_writeback();
  }
  if (event) doca_dpa_dev_sync_event_update_add(event, 1);
  if (fence == fence_late) __dpa_thread_window_writeback();
  return 0;
}

__dpa_rpc__ uint64_t buffer_length(uint64_t array, uint64_t index) {
  return doca_dpa_dev_buf_get_len(doca_dpa_dev_buf_array_get_buf(array, index));
}

/* Reads the word, and again once the gate opens. */
__dpa_global__ void reading_twice(uint64_t address, uint64_t entered, uint64_t gate) {
  load_word(address);
  doca_dpa_dev_sync_event_update_add(entered, 1);
  doca_dpa_dev_sync_event_wait_gt(gate, 0, UINT64_MAX);
  load_word(address);
}

/* Rank 1 adds up memory of every kind that a card has, a word of rank 0's stack included. */
__dpa_global__ void using_own_memory(struct ten_words argument, uint64_t heap, uint64_t event) {
  static uint64_t global = 20;
  static const uint64_t constants[] = {0, 300};
  static __thread uint64_t own = 4000;
  static uint64_t* volatile lent;
  const unsigned rank = doca_dpa_dev_thread_rank();
  uint64_t local = 50000;
  if (rank == 0) lent = &local;
  doca_dpa_dev_sync_event_update_add(event, 1);
  doca_dpa_dev_sync_event_wait_gt(event, rank == 0 ? 2 : 1, UINT64_MAX);
  if (rank == 0) return;
  *(uint64_t*)heap =
      argument.words[8 + rank] + global++ + constants[rank] + own++ + *lent + "a\6"[rank];
  doca_dpa_dev_sync_event_update_add(event, 1);
}

/* Gives up after many passes. */
__dpa_rpc__ uint64_t poll_host(uint32_t mmap, uint64_t address, uint64_t invalidates) {
  const volatile uint64_t* word = (uint64_t*)doca_dpa_dev_mmap_get_external_ptr(mmap, address);
  for (int pass = 0; pass < 1000000 && !*word; ++pass) {
    if (invalidates && pass % 100 == 0) __dpa_thread_window_read_inv();
  }
  return *word;
}

__dpa_rpc__ uint64_t count_to_setting(uint32_t mmap, uint64_t address, uint64_t done, uint64_t go) {
  const volatile uint64_t* setting = (uint64_t*)doca_dpa_dev_mmap_get_external_ptr(mmap, address);
  uint64_t count = 0;
  while (count < *setting) ++count;
  doca_dpa_dev_sync_event_update_add(done, 1);
  doca_dpa_dev_sync_event_wait_gt(go, 0, UINT64_MAX);
  return count;
}
