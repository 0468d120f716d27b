// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_sta_mem.h>

namespace softdpu::sta {

/// Ordinary memory, whose addresses are its pointers. Pages cost nothing until they are touched.
void* allocate_plainly(size_t size, size_t alignment, uint64_t* address);
void free_plainly(void* memory);
uint64_t translate_plainly(const void* memory, uint32_t size);

struct Allocator {
  doca_sta_zmalloc_cb_t allocate = allocate_plainly;
  doca_sta_free_cb_t free = free_plainly;
  doca_sta_vtophys_cb_t translate = translate_plainly;
};

}  // namespace softdpu::sta
