// SPDX-License-Identifier: Apache-2.0
#include "base/os/crash_signals.hpp"
#include "base/os/mutex.hpp"

#include <pthread.h>

#include <unistd.h>
#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>

namespace softdpu::crash_signals {
namespace {

using Action = struct sigaction;
using Handler = void (*)(int, siginfo_t*, void*);

// A handler that the program installs over ours may call ours in its turn. So each time we step in
// front we do so as another function, which knows what it displaced, and no chain becomes a ring.
// An entry is written once, under the mutex, before its function is installed. `count` is stored
// after it, and the handler loads that first, on whichever thread it runs.
constexpr size_t handler_count = 8;
struct Displaced {
  std::array<Action, handler_count> actions;
  std::atomic<size_t> count;
};
std::array<Displaced, NSIG> displaced;
Mutex installing;

// Filled from the front, and never emptied.
std::array<std::atomic<Catcher>, 4> catchers;

std::atomic<void (*)(int)> say_last_words{nullptr};

bool enrol(Catcher catcher) {
  for (std::atomic<Catcher>& place : catchers) {
    Catcher found = place.load();
    if (!found && place.compare_exchange_strong(found, catcher)) return true;
    if (found == catcher) return true;
  }
  return false;
}

void restore_default(int number) {
  const Action standard{};
  sigaction(number, &standard, nullptr);
}

/// Does what would have happened had `action` been installed in place of ours.
void pass_on(const Action& action, int number, siginfo_t* info, ucontext_t& context) {
  const bool was_sent = info->si_code <= 0;
  if (action.sa_handler == SIG_IGN && was_sent) return;
  if (action.sa_handler == SIG_IGN || action.sa_handler == SIG_DFL) {
    const auto last_words = say_last_words.load();
    if (last_words && (!was_sent || info->si_pid == getpid())) last_words(number);
    restore_default(number);
    if (was_sent || number == SIGTRAP) raise(number);  // the others come again by themselves
    return;
  }
  if (action.sa_flags & SA_RESETHAND) restore_default(number);
  sigset_t blocked;
  sigorset(&blocked, &context.uc_sigmask, &action.sa_mask);
  if (!(action.sa_flags & SA_NODEFER)) sigaddset(&blocked, number);
  pthread_sigmask(SIG_SETMASK, &blocked, nullptr);
  if (action.sa_flags & SA_SIGINFO) {
    action.sa_sigaction(number, info, &context);
  } else {
    action.sa_handler(number);
  }
}

void handle(const Action& earlier, int number, siginfo_t* info, ucontext_t& context) {
  const Signal signal{number, *info, context};
  for (const std::atomic<Catcher>& place : catchers) {
    const Catcher catcher = place.load();
    if (catcher && catcher(signal)) return;
  }
  pass_on(earlier, number, info, context);
}

template <size_t handler>
void on_signal(int number, siginfo_t* info, void* context) {
  const int caller_errno = errno;
  const Displaced& earlier = displaced[number];
  handle(handler < earlier.count ? earlier.actions[handler] : Action{}, number, info,
         *static_cast<ucontext_t*>(context));
  errno = caller_errno;
}

constexpr std::array<Handler, handler_count> handlers{on_signal<0>, on_signal<1>, on_signal<2>,
                                                      on_signal<3>, on_signal<4>, on_signal<5>,
                                                      on_signal<6>, on_signal<7>};

/// Reads the installed action into `now`.
bool is_in_front(int number, Action& now) {
  sigaction(number, nullptr, &now);
  return std::find(handlers.begin(), handlers.end(), now.sa_sigaction) != handlers.end();
}

/// With `installing` held. Installs a handler that chains to `next`; null if none is left.
Handler install_ahead_of(int number, const Action& next, Action& replaced) {
  Displaced& earlier = displaced[number];
  size_t handler = earlier.count;
  for (size_t used = 0; used < earlier.count; ++used) {
    const Action& same = earlier.actions[used];
    if (next.sa_sigaction == same.sa_sigaction && next.sa_flags == same.sa_flags) handler = used;
  }
  if (handler == handler_count) return nullptr;
  if (handler == earlier.count) {
    earlier.actions[handler] = next;
    ++earlier.count;
  }
  Action ours{};
  ours.sa_sigaction = handlers[handler];
  ours.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
  return sigaction(number, &ours, &replaced) == 0 ? ours.sa_sigaction : nullptr;
}

}  // namespace

void Signal::restore_mask() const { pthread_sigmask(SIG_SETMASK, &context.uc_sigmask, nullptr); }

void unblock(std::initializer_list<int> numbers) {
  sigset_t faults;
  sigemptyset(&faults);
  for (const int number : numbers) sigaddset(&faults, number);
  pthread_sigmask(SIG_UNBLOCK, &faults, nullptr);
}

void before_death_by(int number, void (*last_words)(int)) {
  say_last_words.store(last_words);
  step_in_front(number, nullptr);
}

bool step_in_front(int number, Catcher catcher) {
  if (catcher && !enrol(catcher)) return false;
  Action now{};
  if (is_in_front(number, now)) return true;

  const Lock lock(installing);
  if (is_in_front(number, now)) return true;
  // The program may install another at any moment, which must then be the one that we chain to.
  for (Handler expected = now.sa_sigaction;;) {
    Action replaced{};
    const Handler ours = install_ahead_of(number, now, replaced);
    if (!ours && expected != now.sa_sigaction) sigaction(number, &now, nullptr);
    if (!ours || replaced.sa_sigaction == expected) return ours != nullptr;
    expected = ours;
    now = replaced;
  }
}

}  // namespace softdpu::crash_signals
