/* SPDX-License-Identifier: Apache-2.0 */
/* The timer, fences and arithmetic that DOCA PCC gives device code. Any kernel may use them. */
#ifndef DOCA_PCC_DEV_UTILS_H_
#define DOCA_PCC_DEV_UTILS_H_

#include <dpaintrin.h>
#include <stdint.h>

/** Microseconds. */
static inline uint64_t doca_pcc_dev_get_timer(void) { return __dpa_thread_time(); }
static inline uint32_t doca_pcc_dev_get_timer_lo(void) { return (uint32_t)__dpa_thread_time(); }
#define doca_pcc_dev_get_thread_time() __dpa_thread_time()

#define doca_pcc_dev_fence_all() __dpa_thread_system_fence()
#define doca_pcc_dev_fence_memory() __dpa_thread_memory_fence(__DPA_RW, __DPA_RW)
#define doca_pcc_dev_fence_io() __dpa_thread_window_fence(__DPA_RW, __DPA_RW)
#define doca_pcc_dev_fence_w_r() __dpa_thread_memory_fence(__DPA_W, __DPA_R)

/* The position of the highest bit that is set, counted from 1. */
#define doca_pcc_dev_fls(x) (32 - __builtin_clz(x))
#define doca_pcc_dev_mult(x, y) ((uint64_t)(x) * (uint64_t)(y))

/* Q16.16 numbers. */
#define doca_pcc_dev_fxp_mult(x, y) ((uint32_t)(doca_pcc_dev_mult(x, y) >> 16))
#define doca_pcc_dev_fxp_recip(x) __dpa_fxp_rcp(x)
#define doca_pcc_dev_fxp_power2(x) __dpa_fxp_pow2(x)
#define doca_pcc_dev_fxp_log2(x) __dpa_fxp_log2(x)

#endif
