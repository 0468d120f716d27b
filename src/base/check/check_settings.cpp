// SPDX-License-Identifier: Apache-2.0
#include "base/check/check_settings.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <filesystem>
#include <string_view>

#include "base/api/rules.hpp"
#include "base/check/crash_finding.hpp"
#include "base/os/environment.hpp"
#include "base/util/immortal.hpp"

namespace softdpu {
namespace {

Status bad_value(const char* name, const char* wanted) {
  return misuse(rules::setting_is_valid, "{} is '{}', but must be {}", name,
                environment_variable(name), wanted);
}

Status read_strict(CheckSettings& settings) {
  const std::string_view value = environment_variable("SOFTDPU_STRICT");
  settings.fails_at_exit = value == "1";
  settings.costly = value == "1" || value == "checks";
  if (settings.costly || value.empty() || value == "0") return {};
  return bad_value("SOFTDPU_STRICT", "0, 1 or checks");
}

Status read_repeats(CheckSettings& settings) {
  const std::string_view value = environment_variable("SOFTDPU_REPEATS");
  settings.prints_repeats = value == "print";
  if (settings.prints_repeats || value.empty() || value == "count") return {};
  return bad_value("SOFTDPU_REPEATS", "count or print");
}

Status read_stall_delay(CheckSettings& settings) {
  const std::string_view value = environment_variable("SOFTDPU_STALL_AFTER");
  if (value.empty()) return {};
  const auto delay = CheckSettings::parse_delay(value);
  if (!delay) return bad_value("SOFTDPU_STALL_AFTER", "a number of seconds, from 0 to 1000000");
  settings.stall_after = *delay;
  return {};
}

std::vector<std::string> split_ids(std::string_view list) {
  std::vector<std::string> ids;
  while (!list.empty()) {
    const size_t length = std::min(list.find_first_of(", \t\r\n"), list.size());
    if (length != 0) ids.emplace_back(list.substr(0, length));
    list.remove_prefix(std::min(length + 1, list.size()));
  }
  return ids;
}

}  // namespace

std::optional<std::chrono::nanoseconds> CheckSettings::parse_delay(std::string_view seconds) {
  double value = 0;
  const char* const last = seconds.data() + seconds.size();
  const auto [end, error] = std::from_chars(seconds.data(), last, value);
  if (error != std::errc{} || end != last || !(value >= 0 && value <= 1e6)) return std::nullopt;
  return std::chrono::ceil<std::chrono::nanoseconds>(std::chrono::duration<double>(value));
}

std::string CheckSettings::copy_variable(size_t index) {
  return fmt::format("SOFTDPU_REPORT_COPY_{}", index + 1);
}

[[gnu::noinline]] CheckSettings CheckSettings::from_environment() {
  CheckSettings settings;
  for (const auto read : {read_strict, read_repeats, read_stall_delay}) {
    if (Status status = read(settings); !status.ok()) settings.problem = std::move(status);
  }
  settings.allowed = split_ids(environment_variable("SOFTDPU_ALLOW"));
  if (const std::string_view path = environment_variable("SOFTDPU_REPORT"); !path.empty()) {
    std::error_code no_working_directory;
    settings.report = std::filesystem::absolute(path, no_working_directory);
    if (no_working_directory) settings.report = path;
  }
  for (;;) {
    const std::string name = copy_variable(settings.report_copies.size());
    if (environment_variable(name.c_str()).empty()) return settings;
    settings.report_copies.emplace_back(environment_variable(name.c_str()));
  }
}

const CheckSettings& check_settings() {
  static Immortal<CheckSettings> first([] {
    CheckSettings settings = CheckSettings::from_environment();
    if (settings.costly) report_crashes(settings);
    return settings;
  }());
  return *first;
}

}  // namespace softdpu
