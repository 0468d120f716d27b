// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

/// What dpa-app-attributes2blob writes and dpacc reads: one line, with the format's version and the
/// softdpu_dpa_attribute bits in decimal.
namespace softdpu::dpacc::attributes_blob {

inline constexpr std::string_view opening = "softdpu-dpa-attributes version=1 features=";

inline std::string encode(uint32_t features) {
  return std::string(opening) + std::to_string(features) + "\n";
}

inline std::optional<uint32_t> decode(std::string_view blob) {
  if (!blob.starts_with(opening)) return std::nullopt;
  uint32_t features = 0;
  std::from_chars(blob.data() + opening.size(), blob.data() + blob.size(), features);
  return blob == encode(features) ? std::optional(features) : std::nullopt;
}

}  // namespace softdpu::dpacc::attributes_blob
