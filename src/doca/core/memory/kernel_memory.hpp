// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "base/util/address_range.hpp"

namespace softdpu::core {

/// While one exists, kernels built with --check may touch these bytes of ours, which a card keeps
/// in DPA memory. Thread-safe.
class KernelMemory {
 public:
  struct Part {
    AddressRange range;
    std::shared_ptr<const std::string> name;  // shared, as each checked access copies a Part
  };

  KernelMemory(std::span<const std::byte> bytes, std::string name);
  ~KernelMemory();
  KernelMemory(const KernelMemory&) = delete;
  KernelMemory& operator=(const KernelMemory&) = delete;

  /// The last that starts no later than `address`.
  static std::optional<Part> at_or_before(uint64_t address);

 private:
  uint64_t start_;
};

}  // namespace softdpu::core
