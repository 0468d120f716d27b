// SPDX-License-Identifier: Apache-2.0
#include "probe.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

#include "output.hpp"
#include "programs.hpp"

namespace softdpu::command {
namespace {

constexpr std::chrono::seconds probe_patience{120};

[[noreturn]] void be_probe(int output, const std::function<int()>& body) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  dup2(output, STDOUT_FILENO);
  dup2(output, STDERR_FILENO);
  close(output);
  int status = EXIT_FAILURE;
  try {
    status = body();
  } catch (const std::exception& error) {
    std::fputs(explanation_of(error).c_str(), stdout);
  }
  std::fflush(stdout);
  _exit(status);
}

}  // namespace

Probe::Probe(const std::function<int()>& body) : deadline_(Clock::now() + probe_patience) {
  // The writing end is a bare number, since a forked child loses every Fd.
  std::array<int, 2> ends{};
  pipe_ =
      Fd::open("make a pipe", [&] { return pipe2(ends.data(), O_CLOEXEC) == 0 ? ends[0] : -1; });
  signal(SIGCHLD, SIG_DFL);  // an inherited SIG_IGN would lose the status
  pid_ = fork();
  if (pid_ == 0) be_probe(ends[1], body);
  const int error = errno;
  close(ends[1]);
  if (pid_ < 0) throw std::system_error(error, std::generic_category(), "cannot start a process");
}

Probe::~Probe() {
  if (pid_ == 0) return;
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

Probe::Outcome Probe::run(const std::vector<std::string>& command) {
  return Probe([&]() -> int {
           execvp(command[0].c_str(), as_argv(command).data());
           throw_errno("run " + command[0]);
         })
      .finish();
}

bool Probe::read_more() {
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline_ - Clock::now());
  pollfd watched{.fd = pipe_.get(), .events = POLLIN};
  if (left.count() <= 0 || poll(&watched, 1, static_cast<int>(left.count())) == 0) return false;
  std::array<char, 4096> buffer{};
  const ssize_t size = read(pipe_.get(), buffer.data(), buffer.size());
  if (size > 0) output_.append(buffer.data(), size);
  return size > 0;
}

std::string Probe::first_line() {
  while (output_.find('\n') == std::string::npos) {
    if (!read_more()) return "";
  }
  return output_.substr(0, output_.find('\n'));
}

Probe::Outcome Probe::finish() {
  while (read_more()) continue;
  if (Clock::now() >= deadline_) {
    return {false, fmt::format("{}it hung for {} s\n", output_, probe_patience.count())};
  }
  int status = 0;
  waitpid(std::exchange(pid_, 0), &status, 0);
  if (WIFSIGNALED(status))
    output_ += fmt::format("it was ended: {}\n", strsignal(WTERMSIG(status)));
  return {status == 0, output_};
}

}  // namespace softdpu::command
