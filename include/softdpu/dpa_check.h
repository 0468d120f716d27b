/* SPDX-License-Identifier: Apache-2.0 */
/* What instrumented device code calls, as with `dpacc --check`. dpacc puts this before each source;
 * programs never include it. It includes nothing, so that a source's own macros come first. */
#ifndef SOFTDPU_DPA_CHECK_H_
#define SOFTDPU_DPA_CHECK_H_

#ifdef __cplusplus
extern "C" {
#endif

/* A checked image exports this name too. */
#define SOFTDPU_DPA_CHECKED_SYMBOL "softdpu_dpa_checked"

/* Precedes each access, and does not return from one that is wrong. `__code` is where it is. */
__attribute__((visibility("default"))) void softdpu_dpa_check_access(__UINTPTR_TYPE__ __address,
                                                                     __SIZE_TYPE__ __size,
                                                                     int __stores,
                                                                     const void* __code);

/* The kernel's stores to host memory have been written back. */
__attribute__((visibility("default"))) void softdpu_dpa_check_writeback(void);

/* Precedes each store, so that a window knows of one that leaves its cached bytes as they were. */
__attribute__((visibility("default"))) void softdpu_dpa_announce_store(__UINTPTR_TYPE__ __address,
                                                                       __SIZE_TYPE__ __size);

/* Says whether the store that was announced last has been made. The next announcement implies it.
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
/* gcc would expand these in place, unseen. */
void* __wrap_memcpy(void*, const void*, __SIZE_TYPE__);
void* __wrap_memmove(void*, const void*, __SIZE_TYPE__);
void* __wrap_memset(void*, int, __SIZE_TYPE__);
#define __builtin_memcpy __wrap_memcpy
#define __builtin_memmove __wrap_memmove
#define __builtin_memset __wrap_memset
#endif

#ifdef __cplusplus
}
#endif

#endif
