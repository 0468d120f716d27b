// SPDX-License-Identifier: Apache-2.0
// What the checker does when the process exits: leaks, the summary of repeats, the strict status.

#include <unistd.h>
#include <array>
#include <cstdlib>

#include "base/api/rules.hpp"
#include "base/check/check_settings.hpp"
#include "base/check/finding_output.hpp"
#include "base/check/findings.hpp"
#include "base/check/object_list.hpp"
#include "base/check/report.hpp"
#include "base/check/symbols/stack.hpp"
#include "base/os/signals.hpp"
#include "base/os/write_all.hpp"

namespace softdpu {
namespace {

void report_leaks() {
  ObjectList leaked;
  handles::visit_owned([&](const Object& object) {
    if (object.must_be_destroyed()) leaked.add(object);
  });
  if (leaked.size() == 0) return;
  report_at(
      leaked.first_origin(), "exit",
      leaked.explain(misuse(rules::objects_are_destroyed, "{} {} never destroyed", leaked.size(),
                            leaked.size() == 1 ? "object was" : "objects were")));
}

void check_at_exit(int status, void*) try {
  // The thread that a signal interrupted may hold any lock, ours or malloc's.
  if (!in_signal_handler()) {
    findings::wait_for_writers();
    if (status == 0)
      report_leaks();  // a program that gives up leaves them, and they would bury why
    findings::summarize();
  }
  if (!findings::any() || status != 0) return;
  const bool unheard = check_settings().costly && launcher_missed_a_finding();
  if (!check_settings().fails_at_exit && !unheard) return;
  std::array<char, 96> line{};
  const auto end = fmt::format_to_n(line.data(), line.size(), "softdpu: {}: status {}\n",
                                    unheard ? "--strict could not be told of a finding"
                                            : "SOFTDPU_STRICT is 1 and there were findings",
                                    CheckSettings::strict_status);
  const WriteSignalGuard may_be_closed_or_full;
  write_all(STDERR_FILENO, {line.data(), end.size});
  std::exit(CheckSettings::strict_status);  // glibc goes on with the handlers that remain
} catch (const std::exception&) {           // out of memory: the process may still exit
}

/// The program may clean up in atexit handlers, static destructors and its libraries' destructors.
/// A handler that is registered while the last of those are running comes after them all.
[[gnu::destructor]] void queue_check_at_exit() { on_exit(check_at_exit, nullptr); }

}  // namespace
}  // namespace softdpu
