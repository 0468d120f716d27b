// SPDX-License-Identifier: Apache-2.0
#include "soak/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <sstream>
#include <system_error>
#include <utility>

#include "soak/gauge.h"

namespace softdpu::test::soak {
namespace {

/// Returns the other end.
int open_socket(int& own) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw std::system_error(errno, std::generic_category(), "socketpair");
  }
  own = ends[0];
  return ends[1];
}

bool is_readable(int descriptor, int milliseconds) {
  pollfd watched{descriptor, POLLIN, 0};
  return poll(&watched, 1, milliseconds) == 1;
}

}  // namespace

Target::Target(pid_t pid) : pid_(pid), pidfd_(static_cast<int>(syscall(SYS_pidfd_open, pid, 0))) {
  if (pidfd_ < 0 && errno != ESRCH) {
    throw std::system_error(errno, std::generic_category(), "pidfd_open");
  }
}

void Target::forget() {
  if (pidfd_ >= 0) close(std::exchange(pidfd_, -1));
}

bool Target::signal(int number) const {
  return !has_ended() && syscall(SYS_pidfd_send_signal, pidfd_, number, nullptr, 0) == 0;
}

bool Target::is_stopped() const { return TaskState::of(pid_).letter == 'T' && !has_ended(); }
bool Target::has_ended() const { return pidfd_ < 0 || is_readable(pidfd_, 0); }

Process::Process(const Words& command, const Words& environment)
    : output_(memfd_create("output", MFD_CLOEXEC)) {
  fcntl(output_, F_SETFL, O_APPEND);
  const int input = open_socket(input_), gauge = open_socket(gauge_);
  target_.emplace(spawn(command, environment,
                        {{input, STDIN_FILENO},
                         {output_, STDOUT_FILENO},
                         {output_, STDERR_FILENO},
                         {gauge, GAUGE_SOCKET}}));
  close(input);
  close(gauge);
}

Process::~Process() {
  target_->signal(SIGKILL);
  join();
  for (const int descriptor : {input_, gauge_, output_}) close(descriptor);
}

void Process::tell(char byte) const { send(input_, &byte, 1, MSG_NOSIGNAL); }
void Process::end_input() const { shutdown(input_, SHUT_WR); }

std::optional<uint64_t> Process::heap_in_use() const {
  uint64_t bytes = 0;
  const bool answered = send(gauge_, "?", 1, MSG_NOSIGNAL) == 1 && is_readable(gauge_, 60'000) &&
                        recv(gauge_, &bytes, sizeof bytes, MSG_WAITALL) == sizeof bytes;
  return answered ? std::optional(bytes) : std::nullopt;
}

const std::string& Process::output() {
  std::array<char, 4096> piece;
  for (ssize_t size = 0; (size = pread(output_, piece.data(), piece.size(), output_read_)) > 0;) {
    output_text_.append(piece.data(), size);
    output_read_ += size;
  }
  return output_text_;
}

int Process::join() {
  if (!status_) status_ = wait_for(pid());
  return *status_;
}

TaskState TaskState::read(const std::filesystem::path& folder) {
  const std::string text = read_file(folder / "stat");
  TaskState state{};
  if (const size_t name_end = text.rfind(')'); name_end != std::string::npos) {
    std::istringstream(text.substr(name_end + 1)) >> state.letter >> state.parent;
  }
  return state;
}

// Not every kernel has /proc/PID/task/TID/children.
std::vector<pid_t> children_of(pid_t pid) {
  std::vector<pid_t> children;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    const auto other =
        static_cast<pid_t>(std::strtol(entry.path().filename().c_str(), nullptr, 10));
    // Asking for the session is far cheaper than reading a file.
    if (other > 0 && getsid(other) == getsid(0) && TaskState::of(other).parent == pid) {
      children.push_back(other);
    }
  }
  return children;
}

}  // namespace softdpu::test::soak
