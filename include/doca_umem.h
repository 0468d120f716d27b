/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * User memory: a range that is registered with a device under an id, with no mmap around it.
 */
#ifndef DOCA_UMEM_H_
#define DOCA_UMEM_H_

#include <stddef.h>
#include <stdint.h>

#include <doca_compat.h>
#include <doca_error.h>

SOFTDPU_BEGIN_C

struct doca_dev;
struct doca_dpa;
struct doca_gpu;
struct doca_umem;

/**
 * Registers the `size` bytes at `address` with `dev`. `access_flags` holds doca_access_flag bits.
 * The program still owns the memory, and must keep it mapped until doca_umem_destroy().
 *
 * Returns DOCA_ERROR_INVALID_VALUE if `address` is NULL, the range is empty or wraps, or the flags
 * are invalid. Returns DOCA_ERROR_DRIVER if part of the range is not mapped, its page protection
 * forbids the access, or the device cannot register it.
 */
DOCA_EXPERIMENTAL doca_error_t doca_umem_create(const struct doca_dev* dev, void* address,
                                                size_t size, uint32_t access_flags,
                                                struct doca_umem** umem_obj);

/**
 * Registers `size` bytes of the heap of `dpa` with that context's device. `access_flags` holds
 * doca_access_flag bits. The umem keeps the memory until doca_umem_destroy().
 *
 * Returns DOCA_ERROR_INVALID_VALUE if the range is not in memory from doca_dpa_mem_alloc() on
 * `dpa`, or the flags are invalid. Returns DOCA_ERROR_DRIVER if the device cannot register the
 * range.
 */
DOCA_EXPERIMENTAL doca_error_t doca_umem_dpa_create(struct doca_dpa* dpa, uint64_t address,
                                                    size_t size, uint32_t access_flags,
                                                    struct doca_umem** umem_obj);

/** Deregisters the memory and destroys the umem. It does not free the program's memory. */
DOCA_EXPERIMENTAL doca_error_t doca_umem_destroy(struct doca_umem* umem_obj);

/** Returns DOCA_ERROR_NOT_SUPPORTED, since softdpu has no GPU. */
DOCA_EXPERIMENTAL doca_error_t doca_umem_gpu_create(struct doca_gpu* gpu, struct doca_dev* dev,
                                                    void* address, size_t size,
                                                    uint32_t access_flags,
                                                    struct doca_umem** umem_obj);

/** Gets the umem's id, which is the memory's lkey in the device's protection domain. */
DOCA_EXPERIMENTAL doca_error_t doca_umem_get_id(const struct doca_umem* umem_obj,
                                                uint32_t* umem_id);

/** Gets the umem's size in bytes. Returns DOCA_ERROR_TOO_BIG if that is 4 GiB or more. */
DOCA_EXPERIMENTAL doca_error_t doca_umem_get_size(const struct doca_umem* umem_obj,
                                                  uint32_t* umem_size);

/** Gets the address at which the umem's memory starts. */
DOCA_EXPERIMENTAL doca_error_t doca_umem_get_address(const struct doca_umem* umem_obj,
                                                     void** umem_addr);

SOFTDPU_END_C

#endif
