// SPDX-License-Identifier: Apache-2.0
#include "doctor.hpp"

#include <cstdlib>

#include "base/api/settings.hpp"
#include "base/check/check_settings.hpp"
#include "base/util/text.hpp"
#include "checker_options.hpp"
#include "diagnosis.hpp"
#include "output.hpp"

namespace softdpu::command {
namespace {

/// Prints each diagnosis as it comes, and keeps the score.
class DoctorsReport {
 public:
  /// Returns whether what was checked works.
  bool add(const char* subject, const std::function<Diagnosis()>& check) {
    const Diagnosis diagnosis = outcome_of(check);
    constexpr std::array grades{"ok", "slower", "optional", "BROKEN"};
    print(fmt::format("{:9}{:14}{}\n", grades.at(static_cast<size_t>(diagnosis.grade)), subject,
                      printable(diagnosis.found)));
    if (!diagnosis.advice.empty())
      print(fmt::format("{:23}-> {}\n", "", printable(diagnosis.advice)));
    const bool works = diagnosis.grade != Diagnosis::Grade::broken;
    usable_ &= works;
    return works;
  }

  bool conclude() const {
    print(usable_ ? "\nsoftdpu works here.\n"
                  : "\nsoftdpu cannot work until what is BROKEN is mended.\n");
    return usable_;
  }

 private:
  static Diagnosis outcome_of(const std::function<Diagnosis()>& check) try {
    return check();
  } catch (const std::exception& error) {
    return {Diagnosis::Grade::broken, error.what(), "look for a limit that is too low: ulimit -a"};
  }

  bool usable_ = true;
};

/// Enters the environment in which the other checks run.
Diagnosis check_settings_and_enter(const EnvironmentOptions& options) {
  // Our probes must not add to the user's trace or report, nor fail a strict run around us.
  for (const char* name : {"SOFTDPU_TRACE", "SOFTDPU_REPORT"}) unsetenv(name);
  unsetenv(CheckSettings::copy_variable(0).c_str());
  try {
    enter_checker({}, false);
    enter_environment(options);
  } catch (const std::exception& error) {
    return {Diagnosis::Grade::broken, error.what(),
            "correct that, and run this again for the other checks"};
  }
  for (const char* name : {"SOFTDPU_FAULT", "SOFTDPU_CHAOS", "SOFTDPU_STRICT", "SOFTDPU_ALLOW"}) {
    unsetenv(name);
  }
  const Settings& chosen = settings();
  if (!chosen.faults.empty()) {
    return {Diagnosis::Grade::optional, "SOFTDPU_FAULT is set, so programs fail on purpose",
            "unset it, unless you are testing their error paths"};
  }
  if (chosen.chaos_seed) {
    return {Diagnosis::Grade::slower, "SOFTDPU_CHAOS is set, so work is delayed on purpose",
            "unset it, unless you are looking for races"};
  }
  return {Diagnosis::Grade::ok,
          fmt::format("side {}, with {}", side_name(chosen.side),
                      chosen.profile.empty() ? "the standard profile" : chosen.profile)};
}

}  // namespace

bool examine_machine(const EnvironmentOptions& options) {
  DoctorsReport report;
  if (!report.add("settings", [&] { return check_settings_and_enter(options); })) {
    return report.conclude();
  }
  FabricDiagnoses found;
  if (report.add("fabric", [&] { return (found = check_fabric()).fabric; })) {
    report.add("cross-memory", [&] { return found.cross_memory; });
    report.add("DPA", check_demo);
  }
  report.add("descriptors", check_descriptors);
  report.add("cores", check_cores);
  report.add("C compiler", check_compiler);
  report.add("pkg-config", check_pkg_config);
  report.add("SDK link", check_sdk_link);
  report.add("namespaces", check_namespaces);
  report.add("UCX", check_ucx);
  report.add("RDMA devices", check_rdma_devices);
  return report.conclude();
}

}  // namespace softdpu::command
