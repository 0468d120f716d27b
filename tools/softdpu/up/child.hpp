// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <sys/types.h>

#include <array>
#include <functional>
#include <string>
#include <string_view>

#include "base/os/fd.hpp"
#include "plan.hpp"

namespace softdpu::command::up {

/// One of a child's output streams, whose lines go on to one of ours with a prefix.
class Output {
 public:
  Output() = default;
  Output(Fd from, int to, std::string prefix)
      : from_(std::move(from)), to_(to), prefix_(std::move(prefix)) {}

  int fd() const { return from_.get(); }

  /// Passes on what has come, and shows `see` each line, whole or begun. False if nothing had.
  bool forward(const std::function<void(std::string_view)>& see);
  /// Passes on a line that has not been ended.
  void finish();

 private:
  void write_line(std::string_view line) const;

  Fd from_;
  int to_ = -1;
  std::string prefix_, begun_;
};

/// A run of this very command, as the leader of a new session. It is killed if we die.
struct Child {
  /// `process` gives its environment.
  static Child start(const Words& arguments, const ProcessPlan& process, const std::string& prefix);

  /// Signals its whole process group.
  void signal(int number) const;
  bool has_children() const;
  bool is_paused() const;
  bool has_living_group() const;

  pid_t pid = 0;
  std::array<Output, 2> outputs;
};

/// Kills and reaps all descendants of this process, which must be a subreaper.
void kill_descendants();

}  // namespace softdpu::command::up
