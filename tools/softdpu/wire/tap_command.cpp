// SPDX-License-Identifier: Apache-2.0
#include "tap_command.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "../output.hpp"
#include "../programs.hpp"
#include "tap_interface.hpp"

namespace softdpu::command {
namespace {

/// One byte, and one descriptor with it.
class DescriptorMessage {
 public:
  void send(int socket, int descriptor) {
    cmsghdr* control = CMSG_FIRSTHDR(&header_);
    control->cmsg_len = CMSG_LEN(sizeof descriptor);
    control->cmsg_level = SOL_SOCKET;
    control->cmsg_type = SCM_RIGHTS;
    std::memcpy(CMSG_DATA(control), &descriptor, sizeof descriptor);
    if (sendmsg(socket, &header_, MSG_NOSIGNAL) != 1) throw_errno("pass the interface on");
  }

  /// -1 if the sender ended instead.
  int receive(int socket) {
    int descriptor = -1;
    if (recvmsg(socket, &header_, MSG_CMSG_CLOEXEC) != 1) return descriptor;
    if (const cmsghdr* control = CMSG_FIRSTHDR(&header_))
      std::memcpy(&descriptor, CMSG_DATA(control), sizeof descriptor);
    return descriptor;
  }

 private:
  char byte_ = 0;
  iovec data_{&byte_, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control_{};
  msghdr header_{.msg_iov = &data_,
                 .msg_iovlen = 1,
                 .msg_control = control_.data(),
                 .msg_controllen = control_.size()};
};

/// Returns only with the status of a failure.
int run_child(const WireOptions& options, char* const* words, int to_parent) try {
  std::vector<InterfaceAddress> addresses;
  addresses.reserve(options.addresses.size());
  for (const std::string& text : options.addresses)
    addresses.push_back(InterfaceAddress::parse(text));
  const auto mac = options.mac.empty() ? std::nullopt : std::optional(parse_mac(options.mac));
  enter_private_network();
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  DescriptorMessage().send(to_parent, make_tap_interface(addresses, mac).get());
  if (char go = 0; read(to_parent, &go, 1) != 1) return failed;

  return execute(words);
} catch (const std::exception& error) {
  std::fprintf(stderr, "softdpu: %s", explanation_of(error).c_str());
  return failed;
}

std::atomic<pid_t> signalled_child{0};

void pass_on_signal(int number, siginfo_t* facts, void*) {
  const int error = errno;
  // What the terminal sends, the child gets by itself.
  if (const pid_t child = signalled_child; child != 0 && facts->si_code != SI_KERNEL)
    kill(child, number);
  errno = error;
}

}  // namespace

TapCommand::TapCommand(const WireOptions& options, char* const* words) {
  std::array<int, 2> pair{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair.data()) != 0)
    throw_errno("make a socket");
  to_child_ = Fd::open("make a socket", [&] { return pair[0]; });
  signal(SIGCHLD, SIG_DFL);  // if it were ignored, there would be no status to wait for
  // After fork(), ThreadSanitizer starts a thread, and a process with two gets no user namespace.
  pid_ = static_cast<pid_t>(syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0));
  if (pid_ == 0) {
    close(pair[0]);
    _exit(run_child(options, words, pair[1]));
  }
  close(pair[1]);
  if (pid_ < 0) throw_errno("start the command");
  process_ = Fd::open("watch the command",
                      [&] { return static_cast<int>(syscall(SYS_pidfd_open, pid_, 0)); });
  const int tap = DescriptorMessage().receive(to_child_.get());
  tap_ = Fd::try_open([&] { return tap; });
}

TapCommand::~TapCommand() {
  if (pid_ == 0) return;
  kill(pid_, SIGKILL);
  finish();
}

void TapCommand::pass_signals_on() const {
  signalled_child = pid_;
  struct sigaction action {};
  action.sa_sigaction = pass_on_signal;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) sigaction(number, &action, nullptr);
}

void TapCommand::start() const { send(to_child_.get(), "", 1, MSG_NOSIGNAL); }

bool TapCommand::has_ended() const {
  pollfd process{process_.get(), POLLIN, 0};
  return poll(&process, 1, 0) == 1;
}

int TapCommand::finish() {
  signalled_child = 0;
  int status = 0;
  waitpid(std::exchange(pid_, 0), &status, 0);
  return shell_status(status);
}

}  // namespace softdpu::command
