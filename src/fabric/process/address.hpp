// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>

namespace softdpu::fabric {

/// A process's place on the fabric, from 1. Reused after the process ends.
enum class ProcessNumber : uint32_t {};
inline constexpr uint32_t process_number_bits = 10;

/// Names one process for good. Plain data, for export blobs.
struct Address {
  ProcessNumber number{};
  uint32_t incarnation = 0;
  bool operator==(const Address&) const = default;
};

/// This process's address. The first call joins the fabric; it throws if that fails.
Address self();

}  // namespace softdpu::fabric
