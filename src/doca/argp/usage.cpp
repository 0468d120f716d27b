// SPDX-License-Identifier: Apache-2.0
#include "doca/argp/usage.hpp"

namespace softdpu::argp {
namespace {

std::string usage_row(const std::string& left, const std::string& right) {
  return fmt::format("  {:32}  {}\n", left, right);
}

/// Empty if other flags have taken all its names.
std::string flag_row(const Scope& scope, const Flag& flag) {
  std::string names;
  for (const std::string& name : {"-" + flag.short_name, "--" + flag.long_name}) {
    if (scope.find(name) == &flag) names += (names.empty() ? "" : ", ") + name;
  }
  if (names.empty()) return "";
  if (!flag.arguments.empty()) names += " " + flag.arguments;
  return usage_row(names, flag.description.value_or("") + (flag.mandatory ? " (mandatory)" : ""));
}

}  // namespace

std::string usage_text(const Scope& scope, bool takes_dpdk_flags) {
  std::string builtin, own, commands;
  for (const Flag* flag : scope.flags()) {
    if (!flag->hidden) (flag->builtin == Builtin::no ? own : builtin) += flag_row(scope, *flag);
  }
  const Command& current = *scope.path().back();
  for (const Command* command : current.commands()) {
    if (!command->hidden) commands += usage_row(command->word, command->description.value_or(""));
  }

  std::string text = "Usage:";
  for (const Command* command : scope.path()) {
    text += " " + command->word;
    if (takes_dpdk_flags && command == scope.path().front()) text += " [DPDK Flags] --";
  }
  text += " [DOCA Flags]";
  if (!own.empty()) text += " [Program Flags]";
  text += commands.empty() ? "\n" : " [Command]\n";
  if (current.description) text += "\n" + *current.description + "\n";
  text += "\nDOCA Flags:\n" + builtin;
  if (!own.empty()) text += "\nProgram Flags:\n" + own;
  if (!commands.empty()) text += "\nCommands:\n" + commands;
  return text;
}

}  // namespace softdpu::argp
