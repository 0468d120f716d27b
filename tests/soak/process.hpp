// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <optional>

#include "support/command.hpp"

namespace softdpu::test::soak {

/// A process that signals cannot miss, even once its id has become another's.
class Target {
 public:
  explicit Target(pid_t pid);
  ~Target() { forget(); }
  Target(const Target&) = delete;
  Target& operator=(const Target&) = delete;

  pid_t pid() const { return pid_; }
  /// False if it had ended.
  bool signal(int number) const;
  bool is_stopped() const;
  bool has_ended() const;
  /// From now on it counts as ended.
  void forget();

 private:
  pid_t pid_;
  int pidfd_;
};

/// A child of the referee's, with a socket for its standard input and another for gauge.h.
class Process {
 public:
  Process(const Words& command, const Words& environment);
  /// Kills it, if it has not been joined.
  ~Process();

  const Target& target() const { return *target_; }
  pid_t pid() const { return target_->pid(); }

  void tell(char byte) const;
  void end_input() const;
  /// Empty if it does not answer.
  std::optional<uint64_t> heap_in_use() const;

  /// What it has written to either stream since forget_output().
  const std::string& output();
  void forget_output() { output_text_.clear(); }

  /// Its exit status, or 128 plus the signal.
  int join();

 private:
  int input_ = -1, gauge_ = -1, output_;
  std::optional<Target> target_;
  std::optional<int> status_;
  std::string output_text_;
  off_t output_read_ = 0;
};

/// The start of a process's or a thread's `stat` file. All zeros if it has gone.
struct TaskState {
  static TaskState read(const std::filesystem::path& folder);
  static TaskState of(pid_t pid) { return read(folder_of(pid)); }
  static std::filesystem::path folder_of(pid_t pid) { return "/proc/" + std::to_string(pid); }

  char letter;
  pid_t parent;
};

std::vector<pid_t> children_of(pid_t pid);

}  // namespace softdpu::test::soak
