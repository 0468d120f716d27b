// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "base/os/fd.hpp"
#include "base/os/wait.hpp"
#include "doca/urom/exit_report.hpp"

namespace softdpu::urom {

using Words = std::vector<std::string>;

/// A process of ours. It dies with the daemon, however that ends.
class Child {
 public:
  /// `variables` are NAME=value entries to add to our own; the later of two wins. `cpus` are the
  /// machine's, or none for all. Throws if there can be no process.
  Child(const Words& command, const Words& variables, const std::vector<int>& cpus = {});
  /// Kills it, if it still runs.
  ~Child();
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  pid_t pid() const { return pid_; }
  void kill() const;

  /// Never blocks.
  bool has_ended();
  bool ends_by(Clock::time_point deadline);
  /// It has ended, or has crashed and may still be writing a core dump. Never blocks.
  bool is_over() { return has_ended() || reported_signal() != 0; }

  // Once it is over.
  bool ended_cleanly() const { return status_ == 0; }
  /// Its own reason, or such as "its process was killed by SIGSEGV (Segmentation fault)".
  std::string cause() const;
  /// What follows the first byte of its exit report, if that is of this kind.
  std::optional<std::string> report_of(exit_report::Kind kind) const;
  /// A line for each function, if it crashed.
  Words stack() const;

 private:
  int reported_signal() const;

  Fd report_file_;
  pid_t pid_ = 0;
  std::optional<int> status_;
};

}  // namespace softdpu::urom
