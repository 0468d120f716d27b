// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

namespace softdpu {

/// Removes the decimal number that `text` begins with.
inline std::optional<uint64_t> take_number(std::string_view& text) {
  uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{}) return std::nullopt;
  text.remove_prefix(end - text.data());
  return number;
}

/// Empty unless all of `text` is a decimal number.
inline std::optional<uint64_t> parse_number(std::string_view text) {
  const std::optional<uint64_t> number = take_number(text);
  return text.empty() ? number : std::nullopt;
}

}  // namespace softdpu
