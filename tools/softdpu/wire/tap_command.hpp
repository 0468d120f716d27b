// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <sys/types.h>

#include "base/os/fd.hpp"
#include "options.hpp"

namespace softdpu::command {

/// The command of `softdpu wire tap`: a child process in a network of its own. It gets the signals
/// that are sent to this process, and does not outlive it.
class TapCommand {
 public:
  /// Returns once the interface exists. Make it before any thread.
  TapCommand(const WireOptions& options, char* const* words);
  ~TapCommand();
  TapCommand(const TapCommand&) = delete;
  TapCommand& operator=(const TapCommand&) = delete;

  /// The interface's far side. -1 if the child failed, in which case it has said why.
  int tap() const { return tap_.get(); }
  void pass_signals_on() const;
  /// Lets the command run.
  void start() const;

  /// Readable once it has ended.
  int exit_alarm() const { return process_.get(); }
  bool has_ended() const;
  /// Waits for it, and gives its status as a shell would.
  int finish();

 private:
  pid_t pid_ = 0;
  Fd to_child_, process_, tap_;
};

}  // namespace softdpu::command
