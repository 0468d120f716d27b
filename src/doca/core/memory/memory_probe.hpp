// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <optional>

#include "base/util/address_range.hpp"

/// Looks at memory that the program may have freed or unmapped, without faulting and unseen by the
/// sanitizers. Each look is a system call.
namespace softdpu::core {

/// A hash of the bytes; empty if some cannot be read.
std::optional<uint64_t> fingerprint(AddressRange range);

/// Tells whether free() has been called on a range since this was made. It can tell when the
/// program has AddressSanitizer, and mostly when the range is one whole block of glibc's malloc.
class HeapBlock {
 public:
  explicit HeapBlock(AddressRange range);
  bool freed() const;

 private:
  std::optional<uint64_t> size_if_allocated() const;

  AddressRange range_;
  bool poisoned_;
  std::optional<uint64_t> size_;
};

}  // namespace softdpu::core
