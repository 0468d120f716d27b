// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <map>
#include <string>
#include <vector>

namespace softdpu::command {

/// What is left empty keeps its variable's value.
struct EnvironmentOptions {
  std::string side, node, card, fabric, profile;
  bool verbs = false, system_rdma = false;
  std::vector<std::string> faults;
  std::string chaos, trace, cpus;
  std::vector<std::string> modules;
  std::string doca_version;
};

/// Variables by name.
using Environment = std::map<std::string, std::string>;

/// Sets, in this process, the variables that programs and builds need, and returns them.
/// Throws if a setting or the profile is bad.
Environment enter_environment(const EnvironmentOptions& options);

/// Undoes an outer run's --verbs, for the programs that this process starts.
void leave_verbs_preload();

/// The install's folder for the release that SOFTDPU_DOCA_VERSION names; empty if it names none.
std::string chosen_release_folder();

/// Commands for a POSIX shell's `eval`.
std::string as_shell_commands(const Environment& environment);

}  // namespace softdpu::command
