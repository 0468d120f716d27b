// SPDX-License-Identifier: Apache-2.0
#include "units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <stdexcept>

#include "nvme/fabrics/text.hpp"

namespace softdpu::nvmf::tool {
namespace {

[[noreturn]] void refuse_number(std::string_view text, const std::string& wanted) {
  throw std::invalid_argument(fmt::format("'{}' is not {}", printable(text), wanted));
}

std::string lower_case(std::string text) {
  for (char& letter : text) letter = static_cast<char>(std::tolower(static_cast<uint8_t>(letter)));
  return text;
}

}  // namespace

uint32_t parse_count(std::string_view text, uint32_t least, uint32_t most) {
  uint32_t count = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  if (error != std::errc{} || end != text.end() || count < least || count > most) {
    refuse_number(text, fmt::format("a whole number from {} to {}", least, most));
  }
  return count;
}

uint64_t parse_size(std::string_view text) {
  const bool is_hex = text.starts_with("0x");
  uint64_t count = 0;
  const auto [end, error] =
      std::from_chars(text.begin() + (is_hex ? 2 : 0), text.end(), count, is_hex ? 16 : 10);
  const std::string unit = lower_case({end, text.end()});
  unsigned shift = 0;
  for (const std::string prefix : {"", "k", "m", "g", "t"}) {
    const bool matches = unit == prefix || unit == prefix + "b" || unit == prefix + "ib";
    if (matches && error == std::errc{} && count <= UINT64_MAX >> shift) return count << shift;
    shift += 10;
  }
  refuse_number(text, "a size, such as 512, 4k or 1M");
}

std::chrono::nanoseconds parse_duration(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, double>, 5> units{
      {{"", 1}, {"ms", 1e-3}, {"s", 1}, {"m", 60}, {"h", 3600}}};
  constexpr double shortest = 1e-3, longest = 1000 * 3600;
  double count = 0;
  const char* const end = std::from_chars(text.begin(), text.end(), count).ptr;
  for (const auto& [name, length] : units) {
    const double seconds = count * length;
    if (name == std::string_view(end, text.end()) && seconds >= shortest && seconds <= longest) {
      return std::chrono::round<std::chrono::nanoseconds>(std::chrono::duration<double>(seconds));
    }
  }
  refuse_number(text, "a time from 1ms to 1000h, such as 10, 500ms or 2m");
}

std::string size_text(double bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < units.size(); ++unit) bytes /= 1024;
  return fmt::format("{:.4g} {}", bytes, units[unit]);
}

std::string latency_text(std::chrono::nanoseconds latency) {
  const double microseconds = static_cast<double>(latency.count()) / 1e3;
  return microseconds < 1e4 ? fmt::format("{:.1f} us", microseconds)
                            : fmt::format("{:.1f} ms", microseconds / 1e3);
}

}  // namespace softdpu::nvmf::tool
