/* SPDX-License-Identifier: Apache-2.0 */
/* User memory: a range that is registered with a device under an id, with no mmap around it. */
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

/** Registers the program's memory, or DPA heap. `access_flags` holds doca_access_flag bits. */
DOCA_EXPERIMENTAL doca_error_t doca_umem_create(const struct doca_dev* dev, void* address,
                                                size_t size, uint32_t access_flags,
                                                struct doca_umem** umem_obj);
DOCA_EXPERIMENTAL doca_error_t doca_umem_dpa_create(struct doca_dpa* dpa, uint64_t address,
                                                    size_t size, uint32_t access_flags,
                                                    struct doca_umem** umem_obj);
DOCA_EXPERIMENTAL doca_error_t doca_umem_destroy(struct doca_umem* umem_obj);

/** NOT_SUPPORTED: there is no GPU. */
DOCA_EXPERIMENTAL doca_error_t doca_umem_gpu_create(struct doca_gpu* gpu, struct doca_dev* dev,
                                                    void* address, size_t size,
                                                    uint32_t access_flags,
                                                    struct doca_umem** umem_obj);

/** The id is the memory's verbs key in the device's protection domain. */
DOCA_EXPERIMENTAL doca_error_t doca_umem_get_id(const struct doca_umem* umem_obj,
                                                uint32_t* umem_id);
DOCA_EXPERIMENTAL doca_error_t doca_umem_get_size(const struct doca_umem* umem_obj,
                                                  uint32_t* umem_size);
DOCA_EXPERIMENTAL doca_error_t doca_umem_get_address(const struct doca_umem* umem_obj,
                                                     void** umem_addr);

SOFTDPU_END_C

#endif
