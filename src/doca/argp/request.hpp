// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <span>
#include <string>
#include <vector>

#include "doca/argp/grammar.hpp"

namespace softdpu::argp {

/// One flag with its value, or one command.
struct Step {
  const Flag* flag = nullptr;
  const Command* command = nullptr;
  std::string value;
  std::string origin;  // for messages: "--size", or "file:line: size"
};

/// What the command line and its JSON file ask for, read in full before any callback runs.
struct Request {
  std::vector<Step> steps;
  std::vector<std::string> dpdk_words;

  /// Reads the program's words, moving `scope` into the commands among them. It stops at --help.
  Status read_words(Scope& scope, std::span<const std::string> words);

  /// Adds the flags of a JSON file, but for those that the command line gave.
  Status read_json(const Scope& scope, const std::string& path);

  /// Checks values, and what may be repeated, must stand alone or must be present.
  Status check(const Scope& scope) const;

  const Step* find(Builtin builtin) const;
};

/// A step's value as its type. check() has tried these.
Result<int> int_value(const Step& step);
Result<double> double_value(const Step& step);

}  // namespace softdpu::argp
