// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <pthread.h>

#include <csignal>
#include <string>

#include "base/check/symbols/stack.hpp"
#include "base/util/address_range.hpp"

/// Turns a kernel's crash into the end of its activation, and leaves every other to the program.
namespace softdpu::dpa {

/// What the signal handler saw. It is reported once the kernel has been left.
struct Crash {
  int signal = 0;
  int code = 0;
  uint64_t address = 0;
  Stack stack;
  volatile bool unwinding = false;
  const char* window_failure = nullptr;  // why the page of an import could not be had

  /// Completes "the kernel ...". `kernel_stack` is the part of its thread's that it could use.
  std::string text(AddressRange kernel_stack) const;
};

/// Puts our handler in front of whatever the program has installed by now. Any thread.
void catch_crashes();

void unblock_crash_signals();

/// Has `thread` pass its stack to its RunTimeWatch, from a signal handler. False if that cannot be
/// done.
bool interrupt_for_stack(pthread_t thread);

/// Gives this thread a stack for signal handlers, which an overflow of its own leaves usable.
class SignalStack {
 public:
  SignalStack();
  /// On the same thread.
  ~SignalStack();
  SignalStack(const SignalStack&) = delete;
  SignalStack& operator=(const SignalStack&) = delete;

 private:
  void* memory_ = nullptr;  // null if the thread's own will do
  stack_t before_{};
};

}  // namespace softdpu::dpa
