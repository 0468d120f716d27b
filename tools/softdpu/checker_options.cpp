// SPDX-License-Identifier: Apache-2.0
#include "checker_options.hpp"

#include <fcntl.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>

#include "base/check/check_settings.hpp"
#include "base/os/fd.hpp"
#include "base/util/text.hpp"
#include "rules/catalogue.hpp"

namespace softdpu::command {
namespace {

bool is_same_file(const std::string& one, const std::string& other) {
  std::error_code missing;
  return one == other || std::filesystem::equivalent(one, other, missing);
}

/// So that a bad path stops us now, and a run with no findings leaves an empty file.
void create_report(const std::string& path, bool emptied) {
  std::error_code missing;
  if (std::filesystem::is_other(path, missing)) return;  // a pipe would take this for the end
  // /dev/stdout may stand for a file that the shell has opened, and that is not ours to empty.
  const bool borrowed = path.starts_with("/dev/std") || path.starts_with("/dev/fd/");
  const int flags = O_WRONLY | O_CREAT | O_CLOEXEC | (emptied && !borrowed ? O_TRUNC : 0);
  Fd::open("write the report " + printable(path), [&] { return open(path.c_str(), flags, 0666); });
}

/// The report of a run around this one goes on getting all findings.
void choose_report(Environment& chosen, const CheckSettings& outer, const std::string& option,
                   bool fresh) {
  const std::string path =
      option.empty() ? outer.report : std::filesystem::absolute(option).string();
  if (path.empty()) return;
  const auto is_path = [&](const std::string& other) { return is_same_file(path, other); };
  if (std::ranges::any_of(outer.report_copies, is_path)) return;
  const bool is_new = !is_path(outer.report);
  create_report(path, fresh && is_new);
  chosen["SOFTDPU_REPORT"] = path;
  if (is_new && !outer.report.empty() && fresh) {
    chosen[CheckSettings::copy_variable(outer.report_copies.size())] = outer.report;
  }
}

void choose_allowed(Environment& chosen, std::vector<std::string> ids,
                    const std::vector<std::string>& option) {
  for (const std::string& id : ids) {
    const std::string problem = rule_id_problem(id);
    if (!problem.empty()) throw std::runtime_error("SOFTDPU_ALLOW: " + problem);
  }
  for (const std::string& id : option) {
    if (std::ranges::count(ids, id) == 0) ids.push_back(id);
  }
  std::string list;
  for (const std::string& id : ids) list += (list.empty() ? "" : ",") + id;
  if (!list.empty()) chosen["SOFTDPU_ALLOW"] = list;
}

}  // namespace

std::string rule_id_problem(const std::string& id) {
  const std::string_view nearest = catalogue::nearest_id(id);
  if (nearest == id) return "";
  return fmt::format("there is no rule '{}'; did you mean {}? docs/reference/rules.md lists them",
                     printable(id), nearest);
}

std::string stall_delay_problem(const std::string& seconds) {
  return CheckSettings::parse_delay(seconds) ? ""
                                             : "a number of seconds from 0 to 1000000 is needed";
}

Environment enter_checker(const CheckerOptions& options, bool fresh_report) {
  const CheckSettings outer = CheckSettings::from_environment();
  Environment chosen;
  if (options.strict) chosen["SOFTDPU_STRICT"] = "1";
  if (!options.stall_after.empty()) chosen["SOFTDPU_STALL_AFTER"] = options.stall_after;
  choose_allowed(chosen, outer.allowed, options.allowed);
  choose_report(chosen, outer, options.report, fresh_report);
  for (const auto& [name, value] : chosen) setenv(name.c_str(), value.c_str(), 1);
  return chosen;
}

}  // namespace softdpu::command
