/* SPDX-License-Identifier: Apache-2.0 */
/* Kernels that reach an import through an external pointer. */
#include <doca_dpa_dev_buf.h>
#include <doca_pcc_dev_utils.h>
#include <dpaintrin.h>

static volatile uint64_t* words_at(uint32_t mmap, uint64_t address) {
  return (volatile uint64_t*)doca_dpa_dev_mmap_get_external_ptr(mmap, address);
}

/* Word 0 is the host's request, and word 1 our answer: twice as much. */
__dpa_rpc__ uint64_t answer_requests(uint32_t mmap, uint64_t address, uint64_t count) {
  volatile uint64_t* words = words_at(mmap, address);
  for (uint64_t request = 1; request <= count; request++) {
    while (words[0] != request) __dpa_thread_window_read_inv();
    words[1] = 2 * request;
    __dpa_thread_window_writeback();
  }
  return 0;
}

/* Leaves the write-back to the end of the RPC. */
__dpa_rpc__ uint64_t store_even_bytes(uint32_t mmap, uint64_t address, uint64_t count) {
  volatile uint8_t* bytes = (volatile uint8_t*)words_at(mmap, address);
  for (uint64_t at = 0; at < count; at += 2) bytes[at] = 'k';
  return 0;
}

/* Each store changes the word's first byte and its last, and none between. */
__dpa_rpc__ uint64_t count_at_both_ends(uint32_t mmap, uint64_t address, uint64_t count) {
  volatile uint64_t* words = words_at(mmap, address);
  for (uint64_t round = 1; round <= count; round++) {
    words[0] = (round & 0xff) * 0x0100000000000001;
    __dpa_thread_window_writeback();
  }
  words[1] = 1;
  return 0;
}

/* Waits, with its page dirty, while the host changes words 1 to 4. Then stores in three of them
 * what the cache still holds. `steps` is in this process. */
__dpa_rpc__ uint64_t store_what_is_cached(uint32_t mmap, uint64_t address, uint64_t steps) {
  volatile uint64_t* words = words_at(mmap, address);
  volatile uint64_t* step = (volatile uint64_t*)steps;
  const uint64_t zero = 0;
  words[0] = 1;
  __atomic_store_n(step, 1, __ATOMIC_RELEASE);
  while (__atomic_load_n(step, __ATOMIC_ACQUIRE) != 2) continue;
  words[1] = 0;
  __builtin_memcpy((void*)&words[2], &zero, 8);
  __builtin_memset((void*)&words[3], 0, 8);
  return 0;
}

/* The same wait, and then stores that load first. Gives whether a swap that expects 9 succeeded. */
__dpa_rpc__ uint64_t load_and_store(uint32_t mmap, uint64_t address, uint64_t steps) {
  volatile uint64_t* words = words_at(mmap, address);
  volatile uint64_t* step = (volatile uint64_t*)steps;
  words[0] = 1;
  __atomic_store_n(step, 1, __ATOMIC_RELEASE);
  while (__atomic_load_n(step, __ATOMIC_ACQUIRE) != 2) continue;
  const uint64_t swapped = __sync_val_compare_and_swap(&words[4], 9, 7) == 9;
  __dpa_thread_window_read_inv();
  __atomic_fetch_sub(&words[1], 1, __ATOMIC_RELAXED);
  return swapped;
}

__dpa_rpc__ uint64_t add_one_to_each(uint32_t mmap, uint64_t address, uint64_t stride,
                                     uint64_t count) {
  volatile uint64_t* words = words_at(mmap, address);
  uint64_t sum = 0;
  for (uint64_t index = 0; index < count; index++) sum += words[index * stride / 8]++;
  __dpa_thread_window_writeback();
  return sum;
}

/* Returns 0 if each atomic gives what it should, and leaves 5 in a word that held 0. */
__dpa_rpc__ uint64_t use_each_atomic(uint32_t mmap, uint64_t address) {
  uint32_t* half = (uint32_t*)words_at(mmap, address) + 1;
  uint64_t wrong = __dpa_remote_atomic_fetch_add(half, 7, __ATOMIC_RELAXED) != 0;
  wrong += __dpa_remote_atomic_add_fetch(half, 1, __ATOMIC_RELAXED) != 8;
  wrong += __dpa_remote_atomic_fetch_sub(half, 9, __ATOMIC_RELAXED) != 8;
  wrong += __dpa_remote_atomic_sub_fetch(half, 1, __ATOMIC_RELAXED) != UINT32_MAX - 1;
  wrong += __dpa_remote_atomic_exchange(half, 5, __ATOMIC_RELAXED) != UINT32_MAX - 1;
  return wrong + (__dpa_remote_atomic_load(half, __ATOMIC_RELAXED) != 5);
}

__dpa_rpc__ uint64_t extract_two_fields(uint64_t from) {
  uint64_t to = 0;
  __extract_fields(&to, &from, 0, 6, 2, 4, 0, -4);
  return to;
}

__dpa_rpc__ uint64_t wait_microseconds(uint64_t count) {
  const uint32_t start = doca_pcc_dev_get_timer_lo();
  while (doca_pcc_dev_get_timer_lo() - start < count) doca_pcc_dev_fence_all();
  return doca_pcc_dev_get_timer();
}
