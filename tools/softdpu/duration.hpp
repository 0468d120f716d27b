// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "base/check/check_settings.hpp"

namespace softdpu::command {

/// "500ms", "2.5s", "3m" or a number of seconds. Empty if it is none of those.
inline std::optional<std::chrono::nanoseconds> parse_duration(std::string_view text) {
  const size_t end = std::min(text.find_first_of(" msh"), text.size());
  const std::string_view unit =
      text.substr(std::min(text.find_first_not_of(' ', end), text.size()));
  const auto seconds = CheckSettings::parse_delay(text.substr(0, end));
  if (!seconds || unit.empty() || unit == "s") return seconds;
  if (unit == "ms") return *seconds / 1000;
  if (unit == "m" || unit == "h") return *seconds * (unit == "m" ? 60 : 3600);
  return std::nullopt;
}

/// Says what is wrong with it, or nothing.
inline std::string duration_problem(const std::string& text) {
  return parse_duration(text) ? "" : "'" + text + "' is not a time such as 500ms, 30s or 5m";
}

}  // namespace softdpu::command
