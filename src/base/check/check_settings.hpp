// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/api/status.hpp"

namespace softdpu {

/// What the checker's SOFTDPU_* variables say. A bad value leaves its default, so that findings can
/// always be reported; settings() refuses it.
struct CheckSettings {
  /// The status of a strict run that had a finding and would otherwise have succeeded.
  static constexpr int strict_status = 3;

  bool costly = false;         // make the checks that wait for --strict
  bool fails_at_exit = false;  // no launcher is watching, so the process must fail by itself
  bool prints_repeats = false;
  std::chrono::nanoseconds stall_after = std::chrono::seconds(5);  // 0: never
  std::vector<std::string> allowed;                                // rule ids
  std::string report;                                              // a path, or empty
  std::vector<std::string> report_copies;  // the files of the launchers around this process
  Status problem;                          // with one of the values

  static CheckSettings from_environment();

  /// When a wait that begins now becomes a stall.
  std::chrono::steady_clock::time_point stall_deadline() const {
    using Steady = std::chrono::steady_clock;
    return stall_after.count() == 0 ? Steady::time_point::max() : Steady::now() + stall_after;
  }

  /// Empty unless it is a number of seconds that makes sense.
  static std::optional<std::chrono::nanoseconds> parse_delay(std::string_view seconds);

  /// The variable that names `report_copies[index]`.
  static std::string copy_variable(size_t index);
};

/// As they were when first asked for.
const CheckSettings& check_settings();

}  // namespace softdpu
