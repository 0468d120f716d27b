// SPDX-License-Identifier: Apache-2.0
#include "doca/argp/grammar.hpp"

#include <array>

#include "base/util/immortal.hpp"
#include "doca/argp/rules.hpp"

namespace softdpu::argp {
namespace {

const std::array<Flag, 5>& builtin_flags() {
  const auto flag = [](Builtin builtin, doca_argp_type type, const char* short_name,
                       const char* long_name, const char* arguments, const char* description) {
    return Flag{.short_name = short_name,
                .long_name = long_name,
                .arguments = arguments,
                .description = description,
                .type = type,
                .builtin = builtin,
                .cli_only = type != DOCA_ARGP_TYPE_INT};  // a file may give only the log levels
  };
  static Immortal<std::array<Flag, 5>> flags(std::array{
      flag(Builtin::help, DOCA_ARGP_TYPE_BOOLEAN, "h", "help", "", "Show this help"),
      flag(Builtin::version, DOCA_ARGP_TYPE_BOOLEAN, "v", "version", "", "Show the version"),
      flag(Builtin::log_level, DOCA_ARGP_TYPE_INT, "l", "log-level", "<level>",
           "Log up to 10 (nothing), 20 (critical), 30 (errors), 40 (warnings), 50 (info), 60 "
           "(debug) or 70 (trace)"),
      flag(Builtin::sdk_log_level, DOCA_ARGP_TYPE_INT, "", "sdk-log-level", "<level>",
           "The same, for the SDK's messages"),
      flag(Builtin::json, DOCA_ARGP_TYPE_STRING, "j", "json", "<path>",
           "Read flags from a JSON file"),
  });
  return *flags;
}

Status check_unregistered(const Object& object, bool registered) {
  if (!registered) return {};
  return misuse(rules::argp_is_unregistered, "{} is already registered", object.name());
}

/// Marks `child` as registered under `parent`, or destroys it and says why.
template <class Child>
Status admit(const Result<Command*>& parent, Child& child) {
  SOFTDPU_TRY(check_unregistered(child, child.registered));
  Status status =
      parent.ok() ? check_unregistered(**parent, (*parent)->registered) : parent.status();
  if (status.ok()) status = child.check_complete();
  if (status.ok()) {
    child.registered = true;
  } else {
    handles::destroy(child);
  }
  return status;
}

}  // namespace

std::string Flag::spelling() const {
  return long_name.empty() ? "-" + short_name : "--" + long_name;
}

Status Param::check_complete() const {
  if (flag.short_name.empty() && flag.long_name.empty()) {
    return misuse(rules::argp_is_complete, "{} has no name", name());
  }
  if (flag.type == DOCA_ARGP_TYPE_JSON_OBJ) {
    return misuse(rules::argp_type_is_supported, "{} takes a JSON object", flag.spelling());
  }
  const char* missing = nullptr;
  if (!flag.callback) missing = "callback";
  if (flag.type == DOCA_ARGP_TYPE_UNKNOWN) missing = "type";
  if (!flag.description) missing = "description";
  return missing ? misuse(rules::argp_is_complete, "{} has no {}", flag.spelling(), missing)
                 : Status{};
}

Status Param::prepare_destroy() const { return check_unregistered(*this, registered); }

Command::~Command() {
  for (Param* param : params_) handles::destroy(*param);
  for (Command* command : commands_) handles::destroy(*command);
}

Status Command::check_complete() const {
  if (word.empty()) return misuse(rules::argp_is_complete, "{} has no name", name());
  if (!description) return misuse(rules::argp_is_complete, "command {} has no description", word);
  return {};
}

Status Command::prepare_destroy() const { return check_unregistered(*this, registered); }

Status Command::add(const Result<Command*>& parent, Param& param) {
  SOFTDPU_TRY(admit(parent, param));
  (*parent)->params_.push_back(&param);
  return {};
}

Status Command::add(const Result<Command*>& parent, Command& command) {
  if (parent.ok() && *parent == &command) {
    return misuse(rules::argp_is_unregistered, "{} cannot hold itself", command.name());
  }
  SOFTDPU_TRY(admit(parent, command));
  (*parent)->commands_.push_back(&command);
  return {};
}

const Command* Scope::enter(std::string_view word) {
  for (const Command* command : path_.back()->commands()) {
    if (command->word == word) return path_.emplace_back(command);
  }
  return nullptr;
}

std::vector<const Flag*> Scope::flags() const {
  std::vector<const Flag*> all;
  for (auto command = path_.rbegin(); command != path_.rend(); ++command) {
    for (const Param* param : (*command)->params()) {
      if (*command == path_.back() || param->flag.inherited) all.push_back(&param->flag);
    }
  }
  for (const Flag& flag : builtin_flags()) all.push_back(&flag);
  return all;
}

const Flag* Scope::find(std::string_view written) const {
  const bool is_long = written.starts_with("--");
  const std::string_view name = written.substr(is_long ? 2 : 1);
  for (const Flag* flag : flags()) {
    if (!name.empty() && name == (is_long ? flag->long_name : flag->short_name)) return flag;
  }
  return nullptr;
}

}  // namespace softdpu::argp
