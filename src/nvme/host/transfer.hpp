// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "nvme/host/controller.hpp"

namespace softdpu::nvmf::host {

/// Some of a namespace's bytes.
struct Extent {
  /// Without a length, it runs to the namespace's end. Throws if it would pass that.
  static Extent within(const Namespace& space, uint64_t offset, std::optional<uint64_t> length);
  uint64_t end() const { return offset + length; }

  uint64_t offset, length;
};

/// Copies `extent` to a file or pipe.
void read_into(Controller& controller, const Namespace& space, Extent extent, int output);

/// Copies a file or pipe, or its first `length` bytes, into the namespace at `offset`, and flushes.
/// Bytes that share a block with either end are kept. Returns how many were written.
/// A file that does not fit, or is shorter than `length`, is refused before anything is written.
uint64_t write_from(Controller& controller, const Namespace& space, uint64_t offset,
                    std::optional<uint64_t> length, int input);

}  // namespace softdpu::nvmf::host
