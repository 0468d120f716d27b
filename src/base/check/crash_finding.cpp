// SPDX-License-Identifier: Apache-2.0
#include "base/check/crash_finding.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "base/api/rules.hpp"
#include "base/check/check_settings.hpp"
#include "base/check/finding.hpp"
#include "base/os/crash_signals.hpp"
#include "base/os/write_all.hpp"
#include "base/util/immortal.hpp"

namespace softdpu {
namespace {

/// Made beforehand, as a process that has crashed can allocate nothing. A forked child has another
/// pid, so each line is kept in two parts, around that.
struct CrashReport {
  struct Line {
    int signal;
    std::string before_pid, after_pid;
  };
  std::vector<Line> lines;
  std::vector<std::string> files;
};

CrashReport& crash_report() {
  static Immortal<CrashReport> prepared;
  return *prepared;
}

CrashReport::Line line_for(int signal) {
  const Rule& rule = rules::process_survives;
  const std::string json = Finding{rule, "the process", error_name(rule.code),
                                   fmt::format("it was killed by SIG{}", sigabbrev_np(signal))}
                               .json();
  constexpr std::string_view key = "\"pid\":";
  const size_t pid = json.find(key) + key.size();
  return {signal, json.substr(0, pid), json.substr(json.find(',', pid))};
}

void write_crash_report(int signal) {
  const CrashReport& report = crash_report();
  const auto line = std::ranges::find(report.lines, signal, &CrashReport::Line::signal);
  if (line == report.lines.end()) return;
  std::array<char, 2048> text;
  const auto end = fmt::format_to_n(text.data(), text.size(), "{}{}{}", line->before_pid, getpid(),
                                    line->after_pid);
  for (const std::string& path : report.files) {
    const int file = open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) continue;
    write_all(file, {text.data(), end.out});
    close(file);
  }
}

}  // namespace

void report_crashes(const CheckSettings& settings) {
  if (std::ranges::count(settings.allowed, std::string_view(rules::process_survives.id)) != 0)
    return;
  CrashReport& report = crash_report();
  report.files = settings.report_copies;
  if (!settings.report.empty()) report.files.push_back(settings.report);
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT})
    report.lines.push_back(line_for(signal));
  for (const CrashReport::Line& line : report.lines)
    crash_signals::before_death_by(line.signal, write_crash_report);
}

}  // namespace softdpu
