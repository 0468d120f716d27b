// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

namespace softdpu::command::up {

using Words = std::vector<std::string>;

struct Condition {
  enum class Kind { service, exit, output };

  std::string text;  // as the user wrote it
  Kind kind = Kind::service;
  size_t process = 0;  // whose exit or output
  std::string part;    // of a line of that output
};

struct ProcessPlan {
  std::string name;
  Words command;
  Words options;  // of `softdpu run`
  Words place;    // those of them that `softdpu wait` takes
  std::vector<std::pair<std::string, std::string>> environment;
  bool is_server = false;
  std::vector<Condition> awaited;
  std::optional<Condition> kill_at;
};

/// What a file of `softdpu up` says. docs/guide/clusters.md has the format.
struct Plan {
  std::string folder;
  std::chrono::nanoseconds timeout = std::chrono::minutes(5);  // 0: none
  std::vector<ProcessPlan> processes;

  /// Throws with the file, the line and the cause.
  static Plan load(const std::string& path);
};

}  // namespace softdpu::command::up
