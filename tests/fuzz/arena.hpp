// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <string>
#include <string_view>

#include "base/util/address_range.hpp"
#include "fuzz/target.hpp"
#include "support/pattern.hpp"

namespace softdpu::test {

/// Memory to register in part: a writable range, a readable one, and guards around both. ASan
/// cannot see a stray access that the kernel makes, or one that lands in a neighbour.
class Arena {
 public:
  static constexpr size_t guard_size = 64, range_size = 40'000;  // more than one message holds

  AddressRange writable() const { return {address_of(&bytes_[guard_size]), range_size}; }
  AddressRange readable() const { return {writable().end() + guard_size, range_size}; }

  /// Whether nothing has changed outside the first `length` bytes of writable().
  bool is_intact(size_t length = range_size) const {
    const size_t end = guard_size + length;
    return std::memcmp(bytes_.data(), original_.data(), guard_size) == 0 &&
           std::memcmp(&bytes_[end], &original_[end], bytes_.size() - end) == 0;
  }
  void restore() { std::memcpy(bytes_.data(), original_.data(), bytes_.size()); }

  /// Whether `range` has `bytes` at `address`.
  static bool holds(AddressRange range, uint64_t address, std::string_view bytes) {
    return bytes.empty() || (range.contains(address, bytes.size()) &&
                             std::memcmp(pointer_to(address), bytes.data(), bytes.size()) == 0);
  }

 private:
  const std::vector<uint8_t> original_ = pattern(3 * guard_size + 2 * range_size, 1);
  std::vector<uint8_t> bytes_ = original_;
};

}  // namespace softdpu::test
