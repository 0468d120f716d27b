#include "dpacc/check_hooks.hpp"

namespace softdpu::dpacc {

const std::string_view check_hooks = R"(#include <softdpu/dpa_check.h>
#include <stddef.h>
#include <stdint.h>

__attribute__((visibility("default"))) const char softdpu_dpa_checked = 1;

#define CHECK(address, size, stores) \
  softdpu_dpa_check_access((uintptr_t)(address), size, stores, __builtin_return_address(0))

void __tsan_init(void) {}
void __tsan_func_entry(void* caller) {}
void __tsan_func_exit(void) {}

#define ACCESSES(size)                                                     \
  void __tsan_read##size(void* at) { CHECK(at, size, 0); }                 \
  void __tsan_write##size(void* at) { CHECK(at, size, 1); }                \
  void __tsan_unaligned_read##size(void* at) { CHECK(at, size, 0); }       \
  void __tsan_unaligned_write##size(void* at) { CHECK(at, size, 1); }
ACCESSES(1) ACCESSES(2) ACCESSES(4) ACCESSES(8) ACCESSES(16)
void __tsan_read_range(void* at, size_t size) { CHECK(at, size, 0); }
void __tsan_write_range(void* at, size_t size) { CHECK(at, size, 1); }

/* The linker sends calls to the __wrap_ names. Later clangs call the __tsan_ ones. */
void* __real_memcpy(void*, const void*, size_t);
void* __real_memmove(void*, const void*, size_t);
void* __real_memset(void*, int, size_t);
int __real_memcmp(const void*, const void*, size_t);

#define COPY(hook, real)                               \
  void* hook(void* to, const void* from, size_t size) { \
    CHECK(from, size, 0);                              \
    CHECK(to, size, 1);                                \
    return real(to, from, size);                       \
  }
#define BLOCK_FUNCTIONS(prefix)                                           \
  COPY(prefix##memcpy, __real_memcpy)                                     \
  COPY(prefix##memmove, __real_memmove)                                   \
  void* prefix##memset(void* to, int value, size_t size) {                \
    CHECK(to, size, 1);                                                   \
    return __real_memset(to, value, size);                                \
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
  UPDATE(bits, T, store, __atomic_exchange_n)                                     \
  UPDATE(bits, T, exchange, __atomic_exchange_n)                                  \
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

}  // namespace softdpu::dpacc
