// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_argp.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/api/object.hpp"

/// What a program's command line may hold: a tree of commands, each with its flags.
namespace softdpu::argp {

/// The flags that every program has.
enum class Builtin { no, help, version, log_level, sdk_log_level, json };

struct Flag {
  std::string short_name, long_name, arguments;
  std::optional<std::string> description;
  doca_argp_type type = DOCA_ARGP_TYPE_UNKNOWN;
  doca_argp_param_cb_t callback = nullptr;
  Builtin builtin = Builtin::no;
  bool mandatory = false, cli_only = false, repeatable = false;
  bool singular = false, inherited = false, hidden = false;

  /// "--name", or "-n" if it has no long name.
  std::string spelling() const;
};

class Param : public Object {
 public:
  static constexpr Kind kind{"flag", Kind::SurvivesFork{}};

  bool must_be_destroyed() const override { return false; }  // --help exits with it alive
  Param() : Object(kind) {}

  Status check_complete() const;
  Status prepare_destroy() const;

  Flag flag;
  bool registered = false;
};

class Command : public Object {
 public:
  static constexpr Kind kind{"command", Kind::SurvivesFork{}};

  bool must_be_destroyed() const override { return false; }  // --help exits with it alive
  Command() : Object(kind) {}
  ~Command() override;

  Status check_complete() const;
  Status prepare_destroy() const;

  /// Takes over a flag or command of the program's. One that is refused is destroyed, as it is
  /// when `parent` is a failure, unless another command already has it.
  static Status add(const Result<Command*>& parent, Param& param);
  static Status add(const Result<Command*>& parent, Command& command);

  const std::vector<Param*>& params() const { return params_; }
  const std::vector<Command*>& commands() const { return commands_; }

  std::string word;
  std::optional<std::string> description;
  doca_argp_cmd_cb_t callback = nullptr;
  bool hidden = false;
  bool registered = false;

 private:
  // The handle table holds these until this command ends them.
  std::vector<Param*> params_;
  std::vector<Command*> commands_;
};

/// A place in the tree: the commands that lead there, from the program's own.
class Scope {
 public:
  explicit Scope(const Command& program) : path_{&program} {}

  /// Moves into the command called `word`. Null if there is none.
  const Command* enter(std::string_view word);
  const std::vector<const Command*>& path() const { return path_; }

  /// The flags that hold here. Of two with one name the earlier wins; the built-in ones are last.
  std::vector<const Flag*> flags() const;

  /// The flag written "-n" or "--name", or null.
  const Flag* find(std::string_view written) const;

 private:
  std::vector<const Command*> path_;
};

}  // namespace softdpu::argp
