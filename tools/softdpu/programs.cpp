// SPDX-License-Identifier: Apache-2.0
#include "programs.hpp"

#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "base/util/text.hpp"

namespace softdpu::command {

int shell_status(int wait_status) {
  return WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : 128 + WTERMSIG(wait_status);
}

std::vector<char*> as_argv(const std::vector<std::string>& words) {
  std::vector<char*> argv(words.size() + 1);
  std::ranges::transform(words, argv.begin(),
                         [](const std::string& word) { return const_cast<char*>(word.c_str()); });
  return argv;
}

ExitStatus execute(char* const* words) {
  execvp(words[0], words);
  const int error = errno;
  fmt::print(stderr, "softdpu: cannot run {}: {}\n", printable(words[0]), std::strerror(error));
  return error == ENOENT ? not_found : cannot_execute;
}

}  // namespace softdpu::command
