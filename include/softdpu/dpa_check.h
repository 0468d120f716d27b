/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * What instrumented device code calls, as with `dpacc --check`. dpacc puts this header before each
 * source; programs never include it. It includes nothing, so that a source's own macros come first.
 */
#ifndef SOFTDPU_DPA_CHECK_H_
#define SOFTDPU_DPA_CHECK_H_

#ifdef __cplusplus
extern "C" {
#endif

/* A checked image exports this name too. */
#define SOFTDPU_DPA_CHECKED_SYMBOL "softdpu_dpa_checked"

/**
 * Checks a kernel's access to `__size` bytes at `__address`, before it is made. `__stores` is not 0
 * for a store, and `__code` is the place of the access in the kernel. A bad access faults the
 * kernel, and the call then does not return.
 */
__attribute__((visibility("default"))) void softdpu_dpa_check_access(__UINTPTR_TYPE__ __address,
                                                                     __SIZE_TYPE__ __size,
                                                                     int __stores,
                                                                     const void* __code);

/** Tells the memory checks that the kernel has written back its stores to host memory. */
__attribute__((visibility("default"))) void softdpu_dpa_check_writeback(void);

/**
 * Announces a kernel's store to `__size` bytes at `__address`, before it is made. The window of a
 * PCI import then writes those bytes back even if the store leaves their cached value unchanged.
 */
__attribute__((visibility("default"))) void softdpu_dpa_announce_store(__UINTPTR_TYPE__ __address,
                                                                       __SIZE_TYPE__ __size);

/**
 * Says whether the store that softdpu_dpa_announce_store() announced last was made. Without this
 * call, the next announcement implies that it was.
 */
__attribute__((visibility("default"))) void softdpu_dpa_settle_store(int __was_made);

#if defined(__SOFTDPU_DPA_HOOKS__) && !defined(__SOFTDPU_DPA_CHECK__)
/* The compiler announces a store for a compare-and-swap that fails, too. */
#define __SOFTDPU_SWAP(swap)             \
  __extension__({                        \
    softdpu_dpa_settle_store(1);         \
    __auto_type __swapped = (swap);      \
    softdpu_dpa_settle_store(__swapped); \
    __swapped;                           \
  })
#define __atomic_compare_exchange(...) __SOFTDPU_SWAP(__atomic_compare_exchange(__VA_ARGS__))
#define __atomic_compare_exchange_n(...) __SOFTDPU_SWAP(__atomic_compare_exchange_n(__VA_ARGS__))
#define __c11_atomic_compare_exchange_strong(...) \
  __SOFTDPU_SWAP(__c11_atomic_compare_exchange_strong(__VA_ARGS__))
#define __c11_atomic_compare_exchange_weak(...) \
  __SOFTDPU_SWAP(__c11_atomic_compare_exchange_weak(__VA_ARGS__))
#define __sync_bool_compare_and_swap(...) __SOFTDPU_SWAP(__sync_bool_compare_and_swap(__VA_ARGS__))
#define __sync_val_compare_and_swap(at, expected, value)                                    \
  __extension__({                                                                           \
    __typeof__((void)0, *(at)) __seen = (expected);                                         \
    __atomic_compare_exchange_n(at, &__seen, value, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST); \
    __seen;                                                                                 \
  })
#endif

#ifdef __SOFTDPU_DPA_HOOKS__
/** Stands in for memcpy() in instrumented code, where gcc would expand the builtin unchecked. */
void* __wrap_memcpy(void*, const void*, __SIZE_TYPE__);
/** Stands in for memmove() in instrumented code, where gcc would expand the builtin unchecked. */
void* __wrap_memmove(void*, const void*, __SIZE_TYPE__);
/** Stands in for memset() in instrumented code, where gcc would expand the builtin unchecked. */
void* __wrap_memset(void*, int, __SIZE_TYPE__);
#define __builtin_memcpy __wrap_memcpy
#define __builtin_memmove __wrap_memmove
#define __builtin_memset __wrap_memset
#endif

#ifdef __cplusplus
}
#endif

#endif
