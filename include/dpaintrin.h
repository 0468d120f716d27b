/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * The DPA compiler's intrinsics: fences, atomics, counters and fixed-point arithmetic.
 *
 * The window is the cache through which external pointers reach the memory of a PCI import.
 * Functions whose names contain `softdpu` serve the intrinsics, and do not exist on a card.
 */
#ifndef DPAINTRIN_H_
#define DPAINTRIN_H_

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Gives one number for a version of the intrinsics. Later versions compare greater. */
#define DPA_INTRIN_VERSION(major, minor) ((major)*1000 + (minor))
#ifndef DPA_INTRIN_VERSION_USED
#define DPA_INTRIN_VERSION_USED (DPA_INTRIN_VERSION(1, 3))
#endif

/** Returns the DPA's free-running clock in nanoseconds. It serves the timer intrinsics. */
__attribute__((visibility("default"))) uint64_t softdpu_dpa_nanoseconds(void);
/**
 * Writes the window back if `__accesses` has `__DPA_W`, and invalidates it if `__accesses` has
 * `__DPA_R`. It serves the fence intrinsics, and does nothing outside a kernel.
 */
__attribute__((visibility("default"))) void softdpu_dpa_window_fence(int __accesses);
/**
 * Returns 1 if a kernel is running and `__place` is in the window of a PCI import, and otherwise 0.
 * It serves the remote atomics.
 */
__attribute__((visibility("default"))) int softdpu_dpa_is_in_import(const volatile void* __place);
/**
 * Atomically adds `__operand` to the exporter's integer of `__size` bytes at `__place`, or stores
 * `__operand` there if `__replaces` is not 0. Returns the old value. It serves the remote atomics.
 * A place that is misaligned or not in an import is a fault.
 */
__attribute__((visibility("default"))) uint64_t softdpu_dpa_update_import(
    const volatile void* __place, size_t __size, int __replaces, uint64_t __operand);

/* A fence's memory space, and the accesses that it orders. */
#define __DPA_HEAP 1
#define __DPA_MEMORY 2
#define __DPA_MMIO 4
#define __DPA_SYSTEM 7
#define __DPA_R 1
#define __DPA_W 2
#define __DPA_RW 3

/** Stops the compiler from moving memory accesses across this point. It emits no instruction. */
#define __dpa_compiler_barrier() __asm__ __volatile__("" : : : "memory")

/**
 * Orders the accesses of kind `__before` that precede the fence before those of kind `__after` that
 * follow it. Each kind is `__DPA_R`, `__DPA_W` or `__DPA_RW`. In softdpu every fence is a full CPU
 * fence. If `__space` includes `__DPA_MMIO`, the fence also writes the window back when `__before`
 * has writes, and invalidates it when `__after` has reads.
 */
static inline void __dpa_thread_fence(int __space, int __before, int __after) {
  __sync_synchronize();
#ifdef __SOFTDPU_DPA_CHECK__
  if ((__space & __DPA_MMIO) && (__before & __DPA_W)) softdpu_dpa_check_writeback();
#endif
  if (__space & __DPA_MMIO) softdpu_dpa_window_fence((__before & __DPA_W) | (__after & __DPA_R));
}
/** Orders all accesses in all memory spaces, and writes back and invalidates the window. */
#define __dpa_thread_system_fence() __dpa_thread_fence(__DPA_SYSTEM, __DPA_RW, __DPA_RW)
/**
 * Orders earlier accesses of kind `before` before later accesses of kind `after`, in DPA memory. It
 * does not affect the window.
 */
#define __dpa_thread_memory_fence(before, after) __dpa_thread_fence(__DPA_MEMORY, before, after)
/**
 * Orders earlier accesses of kind `before` before later accesses of kind `after`, in the outbox. In
 * softdpu it is identical to `__dpa_thread_window_fence()`.
 */
#define __dpa_thread_outbox_fence(before, after) __dpa_thread_fence(__DPA_MMIO, before, after)
/**
 * Orders accesses through external pointers. It writes the window back if `before` has `__DPA_W`,
 * and invalidates it if `after` has `__DPA_R`.
 */
#define __dpa_thread_window_fence(before, after) __dpa_thread_fence(__DPA_MMIO, before, after)
/**
 * Invalidates the window, so that later loads through external pointers fetch fresh data. Call it
 * in each pass of a loop that polls such memory.
 */
#define __dpa_thread_window_read_inv() __dpa_thread_window_fence(__DPA_R, __DPA_R)
/**
 * Writes back what kernels have stored through external pointers, so that the memory's owner sees
 * it.
 */
#define __dpa_thread_window_writeback() __dpa_thread_window_fence(__DPA_W, __DPA_W)
/** Orders earlier stores to DPA memory before later ones. It does not write the window back. */
#define __dpa_thread_memory_writeback() __dpa_thread_memory_fence(__DPA_W, __DPA_W)
/** Flushes the L1 cache on a card. In softdpu it is identical to `__dpa_thread_system_fence()`. */
#define __dpa_thread_l1_flush() __dpa_thread_system_fence()

/**
 * Applies an atomic to the exporter's memory if `place` is in an import, or evaluates `builtin`.
 */
#define __softdpu_remote(place, replaces, operand, builtin)                                     \
  (softdpu_dpa_is_in_import(place) ? (__typeof__(+*(place)))softdpu_dpa_update_import(          \
                                         place, sizeof *(place), replaces, (uint64_t)(operand)) \
                                   : builtin)
/** Performs a remote exchange or addition, evaluating each argument once, and gives `result`. */
#define __softdpu_remote_change(pointer, value, replaces, builtin, order, result) \
  __extension__({                                                                 \
    __typeof__(&*(pointer)) __at = (pointer);                                     \
    const __typeof__(+*__at) __by = (__typeof__(+*__at))(value);                  \
    const __typeof__(+*__at) __was =                                              \
        __softdpu_remote(__at, replaces, __by, builtin(__at, __by, order));       \
    (__typeof__(*__at))(result);                                                  \
  })
/**
 * Atomically loads the integer at `pointer`. `pointer` is an external pointer, and the operation
 * acts on the owner's memory and not on the window's copy. `order` is an `__ATOMIC_*` memory order.
 */
#define __dpa_remote_atomic_load(pointer, order)                                         \
  __extension__({                                                                        \
    __typeof__(&*(pointer)) __from = (pointer);                                          \
    (__typeof__(*__from))__softdpu_remote(__from, 0, 0, __atomic_load_n(__from, order)); \
  })
/**
 * Atomically stores `value` in the integer at `pointer`, and gives the old value. `pointer` is an
 * external pointer, and the operation acts on the owner's memory and not on the window's copy.
 * `order` is an `__ATOMIC_*` memory order.
 */
#define __dpa_remote_atomic_exchange(pointer, value, order) \
  __softdpu_remote_change(pointer, value, 1, __atomic_exchange_n, order, __was)
/**
 * Atomically adds `value` to the integer at `pointer`, and gives the old value. `pointer` is an
 * external pointer, and the operation acts on the owner's memory and not on the window's copy.
 * `order` is an `__ATOMIC_*` memory order.
 */
#define __dpa_remote_atomic_fetch_add(pointer, value, order) \
  __softdpu_remote_change(pointer, value, 0, __atomic_fetch_add, order, __was)
/**
 * Atomically adds `value` to the integer at `pointer`, and gives the new value. `pointer` is an
 * external pointer, and the operation acts on the owner's memory and not on the window's copy.
 * `order` is an `__ATOMIC_*` memory order.
 */
#define __dpa_remote_atomic_add_fetch(pointer, value, order)            \
  __softdpu_remote_change(pointer, value, 0, __atomic_fetch_add, order, \
                          (uint64_t)__was + (uint64_t)__by)
/**
 * Atomically subtracts `value` from the integer at `pointer`, and gives the old value. `pointer` is
 * an external pointer, and the operation acts on the owner's memory and not on the window's copy.
 * `order` is an `__ATOMIC_*` memory order.
 */
#define __dpa_remote_atomic_fetch_sub(pointer, value, order) \
  __dpa_remote_atomic_fetch_add(pointer, -(uint64_t)(value), order)
/**
 * Atomically subtracts `value` from the integer at `pointer`, and gives the new value. `pointer` is
 * an external pointer, and the operation acts on the owner's memory and not on the window's copy.
 * `order` is an `__ATOMIC_*` memory order.
 */
#define __dpa_remote_atomic_sub_fetch(pointer, value, order) \
  __dpa_remote_atomic_add_fetch(pointer, -(uint64_t)(value), order)

/**
 * Copies the fields that the `__count` numbers at `__fields` describe, for `__extract_fields()`.
 */
static inline void __softdpu_extract_fields(void* __to, const void* __from, const int* __fields,
                                            size_t __count) {
  const int* __field;
  for (__field = __fields; __field + 3 <= __fields + __count; __field += 3) {
    const int __length = __field[2] < 0 ? -__field[2] : __field[2];
    int __byte;
    for (__byte = 0; __byte < __length; ++__byte) {
      const int __source = __field[1] + (__field[2] < 0 ? __length - 1 - __byte : __byte);
      ((unsigned char*)__to)[__field[0] + __byte] = ((const unsigned char*)__from)[__source];
    }
  }
}

/**
 * Copies fields from `from` to `to`. Each field is given as three numbers of bytes: its offset in
 * `to`, its offset in `from`, and its length. A negative length reverses the field's bytes.
 */
#define __extract_fields(to, from, ...)                                                     \
  do {                                                                                      \
    const int __triplets[] = {__VA_ARGS__};                                                 \
    __softdpu_extract_fields(to, from, __triplets, sizeof __triplets / sizeof *__triplets); \
  } while (0)

/** Hints that the cache line at `address` is no longer needed. It does nothing in softdpu. */
#define __dpa_data_ignore(address) ((void)(address))

/** Returns the time of a free-running clock, in microseconds. */
static inline uint64_t __dpa_thread_time(void) { return softdpu_dpa_nanoseconds() / 1000; }

/** Returns the time of a free-running clock, in cycles of 1.8 GHz. */
static inline uint64_t __dpa_thread_cycles(void) { return softdpu_dpa_nanoseconds() * 9 / 5; }

/**
 * Returns an estimate of the instructions retired. softdpu does not count instructions, and assumes
 * one for each cycle of `__dpa_thread_cycles()`.
 */
static inline uint64_t __dpa_thread_inst_ret(void) { return __dpa_thread_cycles(); }

/**
 * Returns 1 / `x` in Q16.16 fixed point, where 65536 stands for 1. A result that does not fit
 * saturates, and an `x` of 0 gives INT32_MAX.
 */
static inline int __dpa_fxp_rcp(int x) {
  const int64_t quotient = x ? (INT64_C(1) << 32) / x : INT32_MAX;
  return quotient > INT32_MAX ? INT32_MAX : quotient < INT32_MIN ? INT32_MIN : (int)quotient;
}

/**
 * Returns 2 to the power `x` in Q16.16 fixed point, where 65536 stands for 1. A result that does
 * not fit gives INT32_MAX.
 */
static inline int __dpa_fxp_pow2(int x) {
  const int whole = x >> 16;
  const uint64_t ln2 = UINT64_C(0xB17217F8), one = UINT64_C(1) << 32;
  const uint64_t exponent = ((uint64_t)(x & 0xFFFF) * ln2) >> 16;
  uint64_t sum = one, term = exponent, order = 1;
  if (whole >= 15) return INT32_MAX;
  if (whole < -17) return 0;
  /* The series for e to the power `exponent`, with 32 bits after the point. */
  while (term != 0) {
    sum += term;
    term = ((term * exponent) >> 32) / ++order;
  }
  return (int)(((sum >> (15 - whole)) + 1) >> 1);
}

/**
 * Returns the base-2 logarithm of `x` in Q16.16 fixed point, where 65536 stands for 1. An `x` of 0
 * gives INT32_MIN.
 */
static inline int __dpa_fxp_log2(unsigned int x) {
  int top_bit, result, bit;
  uint64_t mantissa;
  if (x == 0) return INT32_MIN;
  top_bit = 31 - __builtin_clz(x);
  result = (top_bit - 16) * 65536;
  mantissa = (uint64_t)x << (31 - top_bit);
  /* Squaring doubles the logarithm, which moves its next bit in front of the point. */
  for (bit = 1 << 15; bit != 0; bit >>= 1) {
    mantissa = (mantissa * mantissa) >> 31;
    if (mantissa >> 32) {
      mantissa >>= 1;
      result += bit;
    }
  }
  return result;
}

#ifdef __cplusplus
}
#endif

#endif
