// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <string>
#include <vector>

#include "environment.hpp"

namespace softdpu::command {

/// The checker's options of `run` and `env`. What is left empty keeps its variable's value.
struct CheckerOptions {
  bool strict = false;
  std::string report, stall_after;
  std::vector<std::string> allowed;
};

/// Each says what is wrong with an option's value, or nothing.
std::string rule_id_problem(const std::string& id);
std::string stall_delay_problem(const std::string& seconds);

/// Sets the checker's variables in this process, and returns them. The report file is created;
/// `fresh_report` also empties one that --report names. Throws if a variable is bad.
Environment enter_checker(const CheckerOptions& options, bool fresh_report);

}  // namespace softdpu::command
