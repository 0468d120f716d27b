// SPDX-License-Identifier: Apache-2.0
#include "base/util/text.hpp"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <cstdint>
#include <optional>

namespace softdpu {
namespace {

struct Character {
  std::string_view bytes;
  std::optional<uint32_t> code;  // none for a byte that is not UTF-8
};

Character first_character(std::string_view text) {
  const auto lead = static_cast<uint8_t>(text.front());
  const Character stray{text.substr(0, 1), std::nullopt};
  const auto length = static_cast<size_t>(std::countl_one(lead));
  if (length == 0) return {stray.bytes, lead};
  if (length == 1 || length > 4 || length > text.size()) return stray;
  uint32_t code = lead & (0x7fU >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xc0) != 0x80) return stray;
    code = code << 6 | (next & 0x3f);
  }
  constexpr std::array<uint32_t, 5> least{0, 0, 0x80, 0x800, 0x10000};
  if (code < least[length] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff)) return stray;
  return {text.substr(0, length), code};
}

/// C0 and C1, the line separators, and the marks that reverse the direction of writing.
bool is_control(uint32_t code) {
  return code < 0x20 || (code >= 0x7f && code <= 0x9f) || (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069);
}

}  // namespace

std::string printable(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const auto [bytes, code] = first_character(text);
    if (code && !is_control(*code)) {
      out += bytes;
    } else {
      for (const char byte : bytes) out += fmt::format("\\x{:02x}", static_cast<uint8_t>(byte));
    }
    text.remove_prefix(bytes.size());
  }
  return out;
}

std::string json_string(std::string_view text) {
  std::string out = "\"";
  while (!text.empty()) {
    const auto [bytes, code] = first_character(text);
    if (!code) {
      out += fmt::format("\\\\x{:02x}", static_cast<uint8_t>(bytes.front()));
    } else if (is_control(*code)) {
      out += fmt::format("\\u{:04x}", *code);
    } else {
      if (*code == '"' || *code == '\\') out += '\\';
      out += bytes;
    }
    text.remove_prefix(bytes.size());
  }
  return out + '"';
}

}  // namespace softdpu
