// SPDX-License-Identifier: Apache-2.0
#include "doca/urom/daemon/child.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "base/check/symbols/debug_info.hpp"

namespace softdpu::urom {
namespace {

std::vector<char*> c_strings(const Words& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

Words our_environment_with(const Words& variables) {
  std::map<std::string, std::string> by_name;
  const auto add = [&](const std::string& entry) {
    by_name[entry.substr(0, entry.find('='))] = entry;
  };
  for (char** entry = environ; *entry; ++entry) add(*entry);
  for (const std::string& entry : variables) add(entry);
  Words all;
  all.reserve(by_name.size());
  for (const auto& [name, entry] : by_name) all.push_back(entry);
  return all;
}

iovec part(const char* text) { return {const_cast<char*>(text), std::strlen(text)}; }

/// Between fork and exec in a process that had threads, so it makes system calls only.
[[noreturn]] void become(char** argv, char** envp, const cpu_set_t& cpus, int report_file,
                         pid_t daemon) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != daemon) _exit(EXIT_FAILURE);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  if (CPU_COUNT(&cpus) != 0) sched_setaffinity(0, sizeof cpus, &cpus);
  dup2(report_file, exit_report::descriptor);
  fcntl(exit_report::descriptor, F_SETFD, 0);
  execve(argv[0], argv, envp);
  const char* reason = strerrordesc_np(errno);
  auto kind = exit_report::Kind::failure;
  const std::array parts{iovec{&kind, sizeof kind}, part("cannot run "), part(argv[0]), part(": "),
                         part(reason ? reason : "unknown error")};
  [[maybe_unused]] const ssize_t written =
      writev(exit_report::descriptor, parts.data(), parts.size());
  _exit(127);
}

}  // namespace

Child::Child(const Words& command, const Words& variables, const std::vector<int>& cpus)
    : report_file_(Fd::open("create a memory file",
                            [] { return memfd_create("softdpu-exit-report", MFD_CLOEXEC); })) {
  const Words environment = our_environment_with(variables);
  std::vector<char*> argv = c_strings(command), envp = c_strings(environment);
  cpu_set_t affinity;
  CPU_ZERO(&affinity);
  for (const int cpu : cpus) CPU_SET(cpu, &affinity);

  const int inherited = fcntl(report_file_.get(), F_DUPFD_CLOEXEC, 0);  // a fork closes every Fd
  if (inherited < 0) throw_errno("copy a descriptor");
  const pid_t daemon = getpid();
  pid_ = fork();
  if (pid_ == 0) become(argv.data(), envp.data(), affinity, inherited, daemon);
  ::close(inherited);
  if (pid_ < 0) throw_errno("start a process");
}

Child::~Child() {
  if (status_) return;
  kill();
  waitpid(pid_, nullptr, 0);
}

void Child::kill() const {
  if (!status_) ::kill(pid_, SIGKILL);
}

bool Child::has_ended() {
  if (int status = 0; !status_ && waitpid(pid_, &status, WNOHANG) == pid_) status_ = status;
  return status_.has_value();
}

bool Child::ends_by(Clock::time_point deadline) {
  for (Backoff backoff; !has_ended() && Clock::now() < deadline;) backoff.pause();
  return has_ended();
}

int Child::reported_signal() const {
  std::array<char, exit_report::frames_offset> header{};
  const bool crashed = pread(report_file_.get(), header.data(), header.size(), 0) > 0 &&
                       header.front() == static_cast<char>(exit_report::Kind::stack);
  return crashed ? header.back() : 0;
}

std::string Child::cause() const {
  if (auto own = report_of(exit_report::Kind::failure)) return std::move(*own);
  const int status = status_.value_or(0);
  const int reported = reported_signal();
  if (reported == 0 && WIFEXITED(status))
    return fmt::format("its process exited with status {}", WEXITSTATUS(status));
  const int signal = reported != 0 ? reported : WTERMSIG(status);
  const char* name = sigabbrev_np(signal);
  return fmt::format("its process was killed by SIG{} ({})", name ? name : "RT", strsignal(signal));
}

std::optional<std::string> Child::report_of(exit_report::Kind kind) const {
  std::string bytes(exit_report::frames_offset + Stack::capacity * sizeof(exit_report::StackFrame),
                    '\0');
  const ssize_t size = pread(report_file_.get(), bytes.data(), bytes.size(), 0);
  if (size < 1 || bytes.front() != static_cast<char>(kind)) return std::nullopt;
  return bytes.substr(1, size - 1);
}

// Here, and not in the crashed process: its heap may be broken, and its hosts are waiting.
Words Child::stack() const {
  const std::string bytes = report_of(exit_report::Kind::stack).value_or("");
  std::map<std::string, DebugInfo> modules;
  Words lines;
  exit_report::StackFrame raw{};
  // `bytes` begins with the signal's.
  for (size_t at = 1; at + sizeof raw <= bytes.size(); at += sizeof raw) {
    std::memcpy(&raw, &bytes[at], sizeof raw);
    raw.module.back() = '\0';
    const std::string path = raw.module.data();
    DebugInfo& info = modules.try_emplace(path, Module{path, path}).first->second;
    for (softdpu::Frame& frame : info.frames_at(raw.offset)) {
      frame.module = path;
      frame.offset = raw.offset;
      lines.push_back(frame.text());
      if (frame.function == "main") return lines;
    }
  }
  return lines;
}

}  // namespace softdpu::urom
