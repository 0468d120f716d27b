// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <vector>

namespace softdpu::test {

using Words = std::vector<std::string>;

inline Words operator+(Words front, const Words& back) {
  front.insert(front.end(), back.begin(), back.end());
  return front;
}

struct Redirect {
  int from, to;
};

/// Starts a program, found on PATH, that dies with the calling thread. `environment` holds
/// NAME=VALUE entries to add. In a container it has PID and network namespaces of its own.
pid_t spawn(const Words& command, const Words& environment, const std::vector<Redirect>& redirects,
            bool in_container = false);

/// Its exit status, or 128 plus the signal; -1 if it is not our child.
int wait_for(pid_t pid);

struct Outcome {
  int status;
  std::string out, err;
};

/// An outside program, running with its output captured and nothing on its input.
class Command {
 public:
  explicit Command(const Words& command, const Words& environment = {});
  /// Kills it, if it has not been waited for.
  ~Command();
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;

  pid_t pid() const { return pid_; }
  /// What it has written so far, to both streams.
  std::string output() const;
  Outcome wait();

 private:
  int out_, err_;
  pid_t pid_;
};

inline Outcome run(const Words& command, const Words& environment = {}) {
  return Command(command, environment).wait();
}

/// A folder for the files of this test and its peers, removed when it ends.
std::filesystem::path scratch();

std::string read_file(const std::filesystem::path& path);
/// Returns the path, for use in a command.
std::string write_file(const std::filesystem::path& path, const std::string& text);

size_t occurrences(const std::string& text, const std::string& part);

}  // namespace softdpu::test
