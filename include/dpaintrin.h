/* The DPA compiler's intrinsics: fences, counters and fixed-point arithmetic. */
#ifndef DPAINTRIN_H_
#define DPAINTRIN_H_

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A fence's memory space, and the accesses that it orders. */
#define __DPA_HEAP 1
#define __DPA_MEMORY 2
#define __DPA_MMIO 4
#define __DPA_SYSTEM 7
#define __DPA_R 1
#define __DPA_W 2
#define __DPA_RW 3

#define __dpa_compiler_barrier() __asm__ __volatile__("" : : : "memory")

/* Kernels share the CPU's coherent memory, so one full fence serves for every kind. Only
 * `dpacc --check` tells them apart. */
static inline void __dpa_thread_fence(int __space, int __before, int __after) {
#ifdef __SOFTDPU_DPA_CHECK__
  if ((__space & __DPA_MMIO) && (__before & __DPA_W)) softdpu_dpa_check_writeback();
#endif
  (void)__space, (void)__before, (void)__after;
  __sync_synchronize();
}
#define __dpa_thread_system_fence() __dpa_thread_fence(__DPA_SYSTEM, __DPA_RW, __DPA_RW)
#define __dpa_thread_memory_fence(before, after) __dpa_thread_fence(__DPA_MEMORY, before, after)
#define __dpa_thread_outbox_fence(before, after) __dpa_thread_fence(__DPA_MMIO, before, after)
#define __dpa_thread_window_fence(before, after) __dpa_thread_fence(__DPA_MMIO, before, after)
#define __dpa_thread_window_read_inv() __dpa_thread_window_fence(__DPA_R, __DPA_R)
#define __dpa_thread_window_writeback() __dpa_thread_window_fence(__DPA_W, __DPA_W)
#define __dpa_thread_memory_writeback() __dpa_thread_memory_fence(__DPA_W, __DPA_W)

/* A hint that a cache line's contents are no longer needed. */
#define __dpa_data_ignore(address) ((void)(address))

/* The clock behind the counters below. Kernels for a card cannot call it. */
__attribute__((visibility("default"))) uint64_t softdpu_dpa_nanoseconds(void);

/** Microseconds. */
static inline uint64_t __dpa_thread_time(void) { return softdpu_dpa_nanoseconds() / 1000; }

/** Elapsed time, in cycles of 1.8 GHz. */
static inline uint64_t __dpa_thread_cycles(void) { return softdpu_dpa_nanoseconds() * 9 / 5; }

/** Instructions are not counted: this assumes one for each cycle. */
static inline uint64_t __dpa_thread_inst_ret(void) { return __dpa_thread_cycles(); }

/* Q16.16 numbers: 65536 stands for 1. A result that does not fit saturates. */

/** 1 / x. */
static inline int __dpa_fxp_rcp(int x) {
  const int64_t quotient = x ? (INT64_C(1) << 32) / x : INT32_MAX;
  return quotient > INT32_MAX ? INT32_MAX : quotient < INT32_MIN ? INT32_MIN : (int)quotient;
}

/** 2 to the power x. */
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

/** The logarithm of x to base 2. */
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
