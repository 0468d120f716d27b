// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <sys/types.h>

#include <functional>
#include <string>
#include <vector>

#include "base/os/fd.hpp"
#include "base/os/wait.hpp"

namespace softdpu::command {

/// A child process that tries something, so that a crash or a hang there is only a result.
class Probe {
 public:
  struct Outcome {
    bool succeeded;
    std::string output;  // both streams, then how it ended if that was not by its own choice

    std::string first_line() const { return output.substr(0, output.find('\n')); }
  };

  /// Forks, so this process must have no other thread. `body` gives the exit status; an exception
  /// is printed and fails it.
  explicit Probe(const std::function<int()>& body);
  /// Kills it, if it has not ended.
  ~Probe();
  Probe(const Probe&) = delete;
  Probe& operator=(const Probe&) = delete;

  /// Runs a program, found on PATH, to its end.
  static Outcome run(const std::vector<std::string>& command);

  pid_t pid() const { return pid_; }
  /// Waits for its first line; empty if it ends without one.
  std::string first_line();
  Outcome finish();

 private:
  /// False at the end of the output, or of our patience.
  bool read_more();

  pid_t pid_ = 0;
  Fd pipe_;
  std::string output_;
  const Clock::time_point deadline_;
};

}  // namespace softdpu::command
