// SPDX-License-Identifier: Apache-2.0
#include "doca/sta/allocator.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>

#include "base/os/wait.hpp"

namespace softdpu::sta {

// calloc() leaves fresh pages untouched, but does not align. Its pointer is kept before the result.
void* allocate_plainly(size_t size, size_t alignment, uint64_t* address) {
  if (alignment != 0 && !std::has_single_bit(alignment)) return nullptr;
  alignment = std::max(alignment, cache_line);
  if (size > SIZE_MAX - alignment) return nullptr;
  auto* whole = static_cast<std::byte*>(std::calloc(1, size + alignment));
  if (!whole) return nullptr;
  std::byte* memory = whole + (alignment - reinterpret_cast<uintptr_t>(whole) % alignment);
  std::memcpy(memory - sizeof whole, &whole, sizeof whole);
  if (address) *address = translate_plainly(memory, 0);
  return memory;
}

void free_plainly(void* memory) {
  if (memory) std::free(static_cast<void**>(memory)[-1]);
}

uint64_t translate_plainly(const void* memory, uint32_t) {
  return memory ? reinterpret_cast<uintptr_t>(memory) : DOCA_STA_VTOPHYS_ERROR;
}

}  // namespace softdpu::sta
