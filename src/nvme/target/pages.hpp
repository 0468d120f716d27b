// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <string_view>
#include <vector>

#include "nvme/fabrics/capsule.hpp"

/// What the pages of Identify and Get Log Page share.
namespace softdpu::nvmf::target {

constexpr std::string_view firmware_revision = SOFTDPU_VERSION;

using Page = std::vector<std::byte>;

template <class Record>
void append(Page& page, const Record& record) {
  const Bytes bytes = bytes_of(record);
  page.insert(page.end(), bytes.begin(), bytes.end());
}

template <class Record>
Page page_of(const Record& record) {
  const Bytes bytes = bytes_of(record);
  return {bytes.begin(), bytes.end()};
}

/// Sets a 128-bit field that is zero so far.
inline void set_wide(std::span<uint8_t, 16> field, uint64_t value) {
  std::memcpy(field.data(), &value, sizeof value);
}

}  // namespace softdpu::nvmf::target
