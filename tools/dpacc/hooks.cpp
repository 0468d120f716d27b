// SPDX-License-Identifier: Apache-2.0
#include "dpacc/hooks.hpp"

namespace softdpu::dpacc {

namespace {

/// The linker sends the kernels' calls of the block functions to the __wrap_ names.
constexpr std::string_view common = R"(#include <softdpu/dpa_check.h>
#include <stddef.h>
#include <stdint.h>

#define STORE(address, size) softdpu_dpa_announce_store((uintptr_t)(address), size)

void* __real_memmove(void*, const void*, size_t);
void* __real_memset(void*, int, size_t);

/* A page at a time, since a window keeps what has been announced in memory. */
static size_t next_size(size_t left) { return left < 4096 ? left : 4096; }

static void* move(char* to, const char* from, size_t size) {
  const int backwards = (uintptr_t)to - (uintptr_t)from < size;
  for (size_t done = 0, next; (next = next_size(size - done)) != 0; done += next) {
    const size_t at = backwards ? size - done - next : done;
    STORE(to + at, next);
    __real_memmove(to + at, from + at, next);
  }
  return to;
}

static void* fill(char* to, int value, size_t size) {
  for (size_t done = 0, next; (next = next_size(size - done)) != 0; done += next) {
    STORE(to + done, next);
    __real_memset(to + done, value, next);
  }
  return to;
}
)";

constexpr std::string_view for_stores = R"(
#define STORES(size) void __asan_store##size##_noabort(void* at) { STORE(at, size); }
STORES(1) STORES(2) STORES(4) STORES(8) STORES(16)
void __asan_storeN_noabort(void* at, size_t size) { STORE(at, size); }
void __asan_handle_no_return(void) {}

/* Some clangs call the __asan_ names. */
#define BLOCK_FUNCTIONS(prefix)                                                                 \
  void* prefix##memcpy(void* to, const void* from, size_t size) { return move(to, from, size); }  \
  void* prefix##memmove(void* to, const void* from, size_t size) { return move(to, from, size); } \
  void* prefix##memset(void* to, int value, size_t size) { return fill(to, value, size); }
BLOCK_FUNCTIONS(__wrap_) BLOCK_FUNCTIONS(__asan_)
)";

constexpr std::string_view for_checks = R"(
__attribute__((visibility("default"))) const char softdpu_dpa_checked = 1;

#define CHECK(address, size, stores) \
  softdpu_dpa_check_access((uintptr_t)(address), size, stores, __builtin_return_address(0))
#define WRITE(address, size) (CHECK(address, size, 1), STORE(address, size))

void __tsan_init(void) {}
void __tsan_func_entry(void* caller) {}
void __tsan_func_exit(void) {}

#define ACCESSES(size)                                                     \
  void __tsan_read##size(void* at) { CHECK(at, size, 0); }                 \
  void __tsan_write##size(void* at) { WRITE(at, size); }                   \
  void __tsan_unaligned_read##size(void* at) { CHECK(at, size, 0); }       \
  void __tsan_unaligned_write##size(void* at) { WRITE(at, size); }
ACCESSES(1) ACCESSES(2) ACCESSES(4) ACCESSES(8) ACCESSES(16)
void __tsan_read_range(void* at, size_t size) { CHECK(at, size, 0); }
void __tsan_write_range(void* at, size_t size) { WRITE(at, size); }

/* Later clangs call the __tsan_ names. */
int __real_memcmp(const void*, const void*, size_t);

#define COPY(hook)                                     \
  void* hook(void* to, const void* from, size_t size) { \
    CHECK(from, size, 0);                              \
    CHECK(to, size, 1);                                \
    return move(to, from, size);                       \
  }
#define BLOCK_FUNCTIONS(prefix)                                           \
  COPY(prefix##memcpy)                                                    \
  COPY(prefix##memmove)                                                   \
  void* prefix##memset(void* to, int value, size_t size) {                \
    CHECK(to, size, 1);                                                   \
    return fill(to, value, size);                                         \
  }                                                                       \
  int prefix##memcmp(const void* one, const void* other, size_t size) {   \
    CHECK(one, size, 0);                                                  \
    CHECK(other, size, 0);                                                \
    return __real_memcmp(one, other, size);                               \
  }
BLOCK_FUNCTIONS(__wrap_) BLOCK_FUNCTIONS(__tsan_)

/* An atomic's hook also does the operation. */
#define SEQ __ATOMIC_SEQ_CST
#define UPDATE(bits, T, name, builtin)                                   \
  T __tsan_atomic##bits##_##name(volatile T* at, T value, int order) {   \
    CHECK(at, sizeof(T), 1);                                             \
    return builtin(at, value, SEQ);                                      \
  }
#define SWAP(bits, T, name)                                                                   \
  int __tsan_atomic##bits##_##name(volatile T* at, T* expected, T value, int order, int other) { \
    CHECK(at, sizeof(T), 1);                                                                  \
    return __atomic_compare_exchange_n(at, expected, value, 0, SEQ, SEQ);                     \
  }
#define ATOMICS(bits, T)                                                          \
  T __tsan_atomic##bits##_load(const volatile T* at, int order) {                 \
    CHECK(at, sizeof(T), 0);                                                      \
    return __atomic_load_n(at, SEQ);                                              \
  }                                                                               \
  T __tsan_atomic##bits##_compare_exchange_val(volatile T* at, T expected, T value, int order, \
                                               int other) {                       \
    CHECK(at, sizeof(T), 1);                                                      \
    return __sync_val_compare_and_swap(at, expected, value);                      \
  }                                                                               \
  SWAP(bits, T, compare_exchange_strong)                                          \
  SWAP(bits, T, compare_exchange_weak)                                            \
  void __tsan_atomic##bits##_store(volatile T* at, T value, int order) {          \
    WRITE(at, sizeof(T));                                                         \
    __atomic_store_n(at, value, SEQ);                                             \
  }                                                                               \
  T __tsan_atomic##bits##_exchange(volatile T* at, T value, int order) {          \
    WRITE(at, sizeof(T));                                                         \
    return __atomic_exchange_n(at, value, SEQ);                                   \
  }                                                                               \
  UPDATE(bits, T, fetch_add, __atomic_fetch_add)                                  \
  UPDATE(bits, T, fetch_sub, __atomic_fetch_sub)                                  \
  UPDATE(bits, T, fetch_and, __atomic_fetch_and)                                  \
  UPDATE(bits, T, fetch_or, __atomic_fetch_or)                                    \
  UPDATE(bits, T, fetch_xor, __atomic_fetch_xor)                                  \
  UPDATE(bits, T, fetch_nand, __atomic_fetch_nand)
ATOMICS(8, uint8_t) ATOMICS(16, uint16_t) ATOMICS(32, uint32_t) ATOMICS(64, uint64_t)
void __tsan_atomic_thread_fence(int order) { __sync_synchronize(); }
void __tsan_atomic_signal_fence(int order) {}
)";

}  // namespace

std::string source_of(Hooks hooks) {
  return std::string(common).append(hooks == Hooks::checks ? for_checks : for_stores);
}

}  // namespace softdpu::dpacc
