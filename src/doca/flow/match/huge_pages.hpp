// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <new>

namespace softdpu::flow {

inline constexpr size_t huge_page_size = size_t{2} << 20;

/// Asks for transparent huge pages for a large array. A table of millions of entries is read all
/// over, and would otherwise miss the TLB on each look-up.
template <class Element>
struct HugePageAllocator {
  using value_type = Element;

  static Element* allocate(size_t count) {
    const size_t size = count * sizeof(Element);
    void* const start = operator new(size, alignment_for(count));
    if (size >= huge_page_size) madvise(start, size, MADV_HUGEPAGE);
    return static_cast<Element*>(start);
  }
  static void deallocate(Element* start, size_t count) {
    operator delete(start, alignment_for(count));
  }
  bool operator==(const HugePageAllocator&) const = default;

 private:
  static std::align_val_t alignment_for(size_t count) {
    return std::align_val_t(count * sizeof(Element) < huge_page_size ? 64 : huge_page_size);
  }
};

}  // namespace softdpu::flow
