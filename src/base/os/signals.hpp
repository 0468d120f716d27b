// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <csignal>

namespace softdpu {

inline bool is_ignored(int signal) {
  struct sigaction action {};
  return sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

/// While one exists, this thread blocks all signals but faults; threads it starts inherit that.
class AsyncSignalsBlocked {
 public:
  AsyncSignalsBlocked();
  ~AsyncSignalsBlocked();
  AsyncSignalsBlocked(const AsyncSignalsBlocked&) = delete;
  AsyncSignalsBlocked& operator=(const AsyncSignalsBlocked&) = delete;

 private:
  sigset_t before_{};
};

/// While one exists, writing to a closed pipe fails with EPIPE, and beyond the limit on a file's
/// size with EFBIG, and neither raises a signal. Our own threads need none, as they block both for
/// good.
class WriteSignalGuard {
 public:
  WriteSignalGuard();
  ~WriteSignalGuard();
  WriteSignalGuard(const WriteSignalGuard&) = delete;
  WriteSignalGuard& operator=(const WriteSignalGuard&) = delete;

 private:
  sigset_t before_{};
  sigset_t pending_before_{};
};

}  // namespace softdpu
