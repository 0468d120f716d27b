// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>

namespace softdpu::nvme {

/// The bytes of a file from `start` up to `end`.
struct Extent {
  uint64_t length() const { return end - start; }
  bool overlaps(const Extent& other) const { return start < other.end && other.start < end; }

  uint64_t start = 0, end = 0;
};

}  // namespace softdpu::nvme
