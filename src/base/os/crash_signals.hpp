// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <ucontext.h>

#include <csignal>
#include <initializer_list>

/// The library's one handler for SIGSEGV, SIGBUS and their like. It offers a signal to each
/// catcher, and then passes it on to the handler that it displaced.
namespace softdpu::crash_signals {

struct Signal {
  int number;
  const siginfo_t& info;
  const ucontext_t& context;

  /// The thread's own instruction raised it; nobody sent it.
  bool is_fault() const { return info.si_code > 0; }
  /// Call it before jumping out of the handler, which would leave the signal blocked.
  void restore_mask() const;
};

/// Runs in the handler, for any signal. It takes one by returning true, or by jumping away.
/// Catchers have their turns in no fixed order.
using Catcher = bool (*)(const Signal&);

/// Puts our handler in front of whatever the program has installed by now, with `catcher` among its
/// catchers. False if that cannot be done. Any thread; if it is there already, one system call.
bool step_in_front(int number, Catcher catcher);

/// Has `last_words` run in the handler if a fault of this kind, or abort(), is about to kill the
/// process. There is one such function for all signals.
void before_death_by(int number, void (*last_words)(int number));

/// For this thread. A fault whose signal is blocked kills the process, whatever the handler.
void unblock(std::initializer_list<int> numbers);

}  // namespace softdpu::crash_signals
