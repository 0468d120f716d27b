// SPDX-License-Identifier: Apache-2.0
#include "support/command.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <sstream>
#include <system_error>
#include <utility>

namespace softdpu::test {
namespace {

std::vector<char*> c_strings(const Words& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

Words environment_with(const Words& additions) {
  Words all;
  for (char** entry = environ; *entry; ++entry) all.emplace_back(*entry);
  for (const std::string& addition : additions) {
    const std::string name = addition.substr(0, addition.find('=') + 1);
    std::erase_if(all, [&](const std::string& entry) { return entry.starts_with(name); });
    all.push_back(addition);
  }
  return all;
}

std::string contents(int fd) { return read_file("/proc/self/fd/" + std::to_string(fd)); }

int capture_file() {
  const int fd = memfd_create("output", MFD_CLOEXEC);
  fcntl(fd, F_SETFL, O_APPEND);  // several processes may write at once
  return fd;
}

}  // namespace

pid_t spawn(const Words& command, const Words& environment, const std::vector<Redirect>& redirects,
            bool in_container) {
  const Words variables = environment_with(environment);
  const std::vector<char*> argv = c_strings(command), envp = c_strings(variables);
  const long namespaces = in_container ? CLONE_NEWPID | CLONE_NEWNET : 0;
  const auto pid = static_cast<pid_t>(syscall(SYS_clone, namespaces | SIGCHLD, 0, 0, 0, 0));
  if (pid < 0) throw std::system_error(errno, std::generic_category(), "clone");
  if (pid > 0) return pid;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  syscall(SYS_dup3, syscall(SYS_openat, AT_FDCWD, "/dev/null", O_RDONLY | O_CLOEXEC), 0, 0);
  for (const auto [from, to] : redirects) {
    from == to ? syscall(SYS_fcntl, to, F_SETFD, 0) : syscall(SYS_dup3, from, to, 0);
  }
  execvpe(argv[0], argv.data(), envp.data());
  syscall(SYS_exit_group, 127);
  __builtin_unreachable();
}

int wait_for(pid_t pid) {
  int status = 0;
  while (waitpid(pid, &status, 0) < 0) {
    if (errno != EINTR) return -1;
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

Command::Command(const Words& command, const Words& environment)
    : out_(capture_file()),
      err_(capture_file()),
      pid_(spawn(command, environment, {{out_, STDOUT_FILENO}, {err_, STDERR_FILENO}})) {}

Command::~Command() {
  if (pid_ != 0) {
    kill(pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
  }
  close(out_);
  close(err_);
}

std::string Command::output() const { return contents(out_) + contents(err_); }

Outcome Command::wait() {
  const int status = wait_for(std::exchange(pid_, 0));
  return {status, contents(out_), contents(err_)};
}

std::filesystem::path scratch() { return std::getenv("SOFTDPU_TEST_SCRATCH"); }

std::string read_file(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

std::string write_file(const std::filesystem::path& path, const std::string& text) {
  std::filesystem::create_directories(path.parent_path());
  std::ofstream(path, std::ios::binary) << text;
  return path;
}

size_t occurrences(const std::string& text, const std::string& part) {
  size_t count = 0;
  for (size_t at = 0; (at = text.find(part, at)) != std::string::npos; ++at) ++count;
  return count;
}

}  // namespace softdpu::test
