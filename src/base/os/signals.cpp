// SPDX-License-Identifier: Apache-2.0
#include "base/os/signals.hpp"

#include <pthread.h>

#include <array>
#include <cerrno>
#include <initializer_list>
#include <span>

namespace softdpu {
namespace {

constexpr std::array write_signals{SIGPIPE, SIGXFSZ};

sigset_t signal_set(std::span<const int> signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int number : signals) sigaddset(&set, number);
  return set;
}

}  // namespace

AsyncSignalsBlocked::AsyncSignalsBlocked() {
  sigset_t blocked;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGABRT}) {
    sigdelset(&blocked, fault);
  }
  pthread_sigmask(SIG_SETMASK, &blocked, &before_);
}

AsyncSignalsBlocked::~AsyncSignalsBlocked() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

WriteSignalGuard::WriteSignalGuard() {
  const sigset_t blocked = signal_set(write_signals);
  pthread_sigmask(SIG_BLOCK, &blocked, &before_);
  sigpending(&pending_before_);
}

WriteSignalGuard::~WriteSignalGuard() {
  const int caller_errno = errno;
  sigset_t pending;
  sigpending(&pending);
  for (const int number : write_signals) {
    if (sigismember(&pending, number) != 1 || sigismember(&pending_before_, number) == 1) continue;
    const sigset_t raised = signal_set({&number, 1});
    const timespec no_wait{};
    sigtimedwait(&raised, nullptr, &no_wait);
  }
  pthread_sigmask(SIG_SETMASK, &before_, nullptr);
  errno = caller_errno;
}

}  // namespace softdpu
