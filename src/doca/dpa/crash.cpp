#include "doca/dpa/crash.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <mutex>
#include <new>

#include "doca/dpa/activation.hpp"
#include "doca/dpa/carrier.hpp"

namespace softdpu::dpa {
namespace {

constexpr std::array crash_signals{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};

// One of the above, so that no thread of ours must listen to a signal that programs use. Nor does
// ThreadSanitizer hold it back until the thread's next library call.
constexpr int stack_request = SIGFPE;
char stack_request_mark;

constexpr size_t signal_stack_size = size_t{256} << 10;

using Action = struct sigaction;

// A handler that the program installs over ours may call ours in its turn. So each time we step in
// front we do so as another function, which knows what it displaced, and no chain becomes a ring.
// An entry is written once, under the mutex, before its function is installed.
constexpr size_t handler_count = 8;
struct Displaced {
  std::array<Action, handler_count> actions;
  size_t count;
};
std::array<Displaced, NSIG> displaced;
std::mutex installing;

void restore_default(int number) {
  const Action standard{};
  sigaction(number, &standard, nullptr);
}

/// Does what would have happened had `action` been installed in place of ours.
void pass_on(const Action& action, int number, siginfo_t* info, ucontext_t& context) {
  const bool was_sent = info->si_code <= 0;
  if (action.sa_handler == SIG_IGN && was_sent) return;
  if (action.sa_handler == SIG_IGN || action.sa_handler == SIG_DFL) {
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

[[noreturn]] void end_kernel(Carrier& carrier, int number, const siginfo_t& info,
                             const ucontext_t& context) {
  pthread_sigmask(SIG_SETMASK, &context.uc_sigmask, nullptr);  // the jump will not
  Crash& crash = carrier.crash;
  // A kernel may have ruined its stack, so that unwinding faults too and comes back here.
  if (!crash.unwinding) {
    crash = {number, info.si_code, address_of(info.si_addr), {}, true};
    new (&crash.stack) Stack(Stack::interrupted(context));  // in place, to keep what it got to
  }
  crash.unwinding = false;
  carrier.activation->leave(Activation::Ending::crashed);
}

void say_why_it_is_fatal(const char* call) {
  if (!call) return;
  for (const char* part : {"softdpu: ", call,
                           ": crashed half-way, which the process cannot survive. Has memory been "
                           "freed or unmapped while its mmap is started?\n"}) {
    if (write(STDERR_FILENO, part, std::strlen(part)) < 0) return;
  }
}

void handle(size_t handler, int number, siginfo_t* info, ucontext_t& context) {
  Carrier* const carrier = Carrier::if_enrolled();
  if (info->si_code == SI_QUEUE && info->si_value.sival_ptr == &stack_request_mark) {
    if (carrier) carrier->watch().give_stack(Stack::interrupted(context));
    return;
  }
  const Activation* const kernel = carrier ? carrier->activation : nullptr;
  const Action& earlier = displaced[number].actions[handler];
  if (kernel && info->si_code > 0) {
    if (kernel->holds_nothing()) end_kernel(*carrier, number, *info, context);
    if (earlier.sa_handler == SIG_DFL) say_why_it_is_fatal(kernel->call());
  }
  pass_on(earlier, number, info, context);
}

template <size_t handler>
void on_signal(int number, siginfo_t* info, void* context) {
  const int caller_errno = errno;
  handle(handler, number, info, *static_cast<ucontext_t*>(context));
  errno = caller_errno;
}

constexpr std::array<void (*)(int, siginfo_t*, void*), handler_count> handlers{
    on_signal<0>, on_signal<1>, on_signal<2>, on_signal<3>,
    on_signal<4>, on_signal<5>, on_signal<6>, on_signal<7>};

/// Whether our handler is now the first.
bool step_in_front(int number) {
  const std::lock_guard lock(installing);
  Action now{};
  sigaction(number, nullptr, &now);
  Displaced& earlier = displaced[number];
  size_t handler = earlier.count;
  for (size_t used = 0; used < earlier.count; ++used) {
    if (now.sa_sigaction == handlers[used]) return true;
    const Action& same = earlier.actions[used];
    if (now.sa_sigaction == same.sa_sigaction && now.sa_flags == same.sa_flags) handler = used;
  }
  if (handler == handler_count) return false;
  if (handler == earlier.count) earlier.actions[earlier.count++] = now;
  Action ours{};
  ours.sa_sigaction = handlers[handler];
  ours.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
  return sigaction(number, &ours, nullptr) == 0;
}

bool is_being_debugged() {
  std::ifstream status("/proc/thread-self/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with("TracerPid:")) return line != "TracerPid:\t0";
  }
  return false;
}

}  // namespace

std::string Crash::text(AddressRange kernel_stack) const {
  constexpr uint64_t guard = uint64_t{1} << 16;
  switch (signal) {
    case SIGSEGV:
      if (kernel_stack.length != 0 && address + guard >= kernel_stack.start &&
          address < kernel_stack.end()) {
        return "overflowed its stack (SIGSEGV)";
      }
      if (code == SI_KERNEL) return "took something that is no address for one (SIGSEGV)";
      return fmt::format("reached for {:#x}, which {} (SIGSEGV)", address,
                         code == SEGV_ACCERR ? "does not allow that access" : "is not mapped");
    case SIGBUS: return fmt::format("got a bus error at {:#x} (SIGBUS)", address);
    case SIGFPE: return "divided by zero, or overflowed a division (SIGFPE)";
    case SIGILL: return "ran a trap or an illegal instruction (SIGILL)";
    default: return "ran a trap (SIGTRAP)";
  }
}

void catch_crashes() {
  for (const int number : crash_signals) step_in_front(number);
}

void unblock_crash_signals() {
  sigset_t faults;
  sigemptyset(&faults);
  for (const int number : crash_signals) sigaddset(&faults, number);
  pthread_sigmask(SIG_UNBLOCK, &faults, nullptr);
}

bool interrupt_for_stack(pthread_t thread) {
  // A debugger would stop the program, and blame it for the signal.
  return !is_being_debugged() && step_in_front(stack_request) &&
         pthread_sigqueue(thread, stack_request, {.sival_ptr = &stack_request_mark}) == 0;
}

SignalStack::SignalStack() {
  constexpr size_t enough = size_t{32} << 10;
  sigaltstack(nullptr, &before_);
  if (!(before_.ss_flags & SS_DISABLE) && before_.ss_size >= enough) return;
  void* const memory = mmap(nullptr, signal_stack_size, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (memory == MAP_FAILED) return;  // only an overflow then goes uncaught
  memory_ = memory;
  const stack_t ours{memory_, 0, signal_stack_size};
  sigaltstack(&ours, nullptr);
}

SignalStack::~SignalStack() {
  if (!memory_) return;
  stack_t now{};
  sigaltstack(nullptr, &now);
  if (now.ss_sp == memory_) sigaltstack(&before_, nullptr);
  munmap(memory_, signal_stack_size);
}

}  // namespace softdpu::dpa
