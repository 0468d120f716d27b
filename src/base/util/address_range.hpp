// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>
#include <optional>

namespace softdpu {

/// A run of addresses, in this process or another, that does not wrap.
struct AddressRange {
  uint64_t start = 0;
  uint64_t length = 0;

  /// Empty if the range would wrap.
  static std::optional<AddressRange> checked(uint64_t start, uint64_t length) {
    if (length > UINT64_MAX - start) return std::nullopt;
    return AddressRange{start, length};
  }

  uint64_t end() const { return start + length; }
  bool overlaps(AddressRange other) const { return start < other.end() && other.start < end(); }

  /// Safe for any values of `from` and `count`.
  bool contains(uint64_t from, uint64_t count) const {
    const uint64_t offset = from - start;  // if `from` is lower, this wraps to more than `length`
    return offset <= length && count <= length - offset;
  }
};

inline uint64_t address_of(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

template <class T = void>
T* pointer_to(uint64_t address) {
  return reinterpret_cast<T*>(static_cast<uintptr_t>(address));
}

}  // namespace softdpu
