/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * The timer, fences and arithmetic that DOCA PCC gives device code. Any kernel may use them.
 */
#ifndef DOCA_PCC_DEV_UTILS_H_
#define DOCA_PCC_DEV_UTILS_H_

#include <dpaintrin.h>
#include <stdint.h>

/** Returns the time of a free-running clock, in microseconds. */
static inline uint64_t doca_pcc_dev_get_timer(void) { return __dpa_thread_time(); }
/** Returns the low 32 bits of the free-running clock, in microseconds. */
static inline uint32_t doca_pcc_dev_get_timer_lo(void) { return (uint32_t)__dpa_thread_time(); }
/** Gives the time of a free-running clock, in microseconds. */
#define doca_pcc_dev_get_thread_time() __dpa_thread_time()

/** Orders all accesses in all memory spaces, as `__dpa_thread_system_fence()` does. */
#define doca_pcc_dev_fence_all() __dpa_thread_system_fence()
/** Orders earlier loads and stores in DPA memory before later ones. */
#define doca_pcc_dev_fence_memory() __dpa_thread_memory_fence(__DPA_RW, __DPA_RW)
/** Writes back stores through external pointers, and makes later loads fetch fresh data. */
#define doca_pcc_dev_fence_io() __dpa_thread_window_fence(__DPA_RW, __DPA_RW)
/** Orders earlier stores to DPA memory before later loads. */
#define doca_pcc_dev_fence_w_r() __dpa_thread_memory_fence(__DPA_W, __DPA_R)

/** Gives the position, from 1, of the highest set bit of the 32-bit `x`, or 0 if none is set. */
#define doca_pcc_dev_fls(x) (63 - __builtin_clzll((uint64_t)(uint32_t)(x) << 1 | 1))
/** Gives the product of `x` and `y` as a 64-bit unsigned number. */
#define doca_pcc_dev_mult(x, y) ((uint64_t)(x) * (uint64_t)(y))

/** Gives the low 32 bits of the product of two unsigned Q16.16 fixed-point numbers. */
#define doca_pcc_dev_fxp_mult(x, y) ((uint32_t)(doca_pcc_dev_mult(x, y) >> 16))
/** Gives 1 / `x` in Q16.16 fixed point. A result that does not fit saturates. */
#define doca_pcc_dev_fxp_recip(x) __dpa_fxp_rcp(x)
/** Gives 2 to the power `x` in Q16.16 fixed point. A result that does not fit saturates. */
#define doca_pcc_dev_fxp_power2(x) __dpa_fxp_pow2(x)
/** Gives the base-2 logarithm of `x` in Q16.16 fixed point, or INT32_MIN if `x` is 0. */
#define doca_pcc_dev_fxp_log2(x) __dpa_fxp_log2(x)

#endif
