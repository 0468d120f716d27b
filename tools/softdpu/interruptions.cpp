// SPDX-License-Identifier: Apache-2.0
#include "interruptions.hpp"

#include <sys/time.h>

#include <array>
#include <csignal>

#include "base/os/fd.hpp"
#include "base/util/immortal.hpp"

namespace softdpu::command {
namespace {

constexpr std::array caught_signals{SIGINT, SIGTERM, SIGHUP, SIGALRM, SIGCHLD};

volatile sig_atomic_t first_interruption = 0;

const EventFd& signalled() {
  static Immortal<EventFd> event;
  return *event;
}

void on_signal(int number) {
  const int error = errno;
  if (number != SIGCHLD && first_interruption == 0) {
    first_interruption = number;
    // From now on no write waits for long.
    const itimerval each_second{{1, 0}, {1, 0}};
    setitimer(ITIMER_REAL, &each_second, nullptr);
  }
  signalled().raise();
  errno = error;
}

void unblock_all() {
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
}

}  // namespace

int catch_signals(std::chrono::nanoseconds timeout) {
  const int fd = signalled().get();
  struct sigaction action {};
  action.sa_handler = on_signal;
  for (const int number : caught_signals) sigaction(number, &action, nullptr);
  signal(SIGPIPE, SIG_IGN);
  const int64_t micros = std::chrono::ceil<std::chrono::microseconds>(timeout).count();
  const itimerval once{{}, {micros / 1'000'000, micros % 1'000'000}};
  setitimer(ITIMER_REAL, &once, nullptr);
  unblock_all();
  return fd;
}

void clear_signals() { signalled().clear(); }

int interruption() { return first_interruption; }

void restore_signals() {
  for (const int number : caught_signals) signal(number, SIG_DFL);
  signal(SIGPIPE, SIG_DFL);
  unblock_all();
}

}  // namespace softdpu::command
