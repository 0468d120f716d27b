// SPDX-License-Identifier: Apache-2.0
#include "doca/dpa/crash.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <fstream>
#include <new>

#include "base/os/crash_signals.hpp"
#include "base/os/tsan.hpp"
#include "doca/dpa/activation.hpp"
#include "doca/dpa/kernel_thread.hpp"
#include "doca/dpa/process.hpp"

namespace softdpu::dpa {
namespace {

constexpr std::initializer_list<int> kernel_signals{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};

// One of the above, so that no thread of ours must listen to a signal that programs use. Nor does
// ThreadSanitizer hold it back until the thread's next library call.
constexpr int stack_request = SIGFPE;
char stack_request_mark;

constexpr size_t signal_stack_size = size_t{256} << 10;

[[noreturn]] void end_kernel(KernelThread& kernel_thread, const crash_signals::Signal& signal,
                             const char* window_failure) {
  signal.restore_mask();
  Crash& crash = kernel_thread.crash;
  // A kernel may have ruined its stack, so that unwinding faults too and comes back here.
  if (!crash.unwinding) {
    crash = {signal.number, signal.info.si_code, address_of(signal.info.si_addr), {},
             true,          window_failure};
    // In place, to keep what it got to.
    new (&crash.stack) Stack(Stack::interrupted(signal.context));
  }
  crash.unwinding = false;
  kernel_thread.activation->leave(Activation::Ending::crashed);
}

/// Gives out_of_range for a fault that is in no window.
fabric::AccessError fill_window(const Activation& kernel, const crash_signals::Signal& signal) {
  const uint64_t address = address_of(signal.info.si_addr);
  const auto window =
      signal.number == SIGSEGV ? kernel.process().import_windows().find(address) : nullptr;
  if (!window) return fabric::AccessError::out_of_range;
  crash_signals::unblock({SIGSEGV});  // an import of this process's own memory is a guarded copy
  return tsan::outside_handler([&] { return window->fill(address); });
}

bool catch_for_kernel(const crash_signals::Signal& signal) {
  KernelThread* const kernel_thread = KernelThread::if_enrolled();
  if (signal.info.si_code == SI_QUEUE && signal.info.si_value.sival_ptr == &stack_request_mark) {
    if (kernel_thread) kernel_thread->watch().give_stack(Stack::interrupted(signal.context));
    return true;
  }
  const Activation* const kernel = kernel_thread ? kernel_thread->activation : nullptr;
  if (!kernel || !signal.is_fault()) return false;
  const fabric::AccessError error = fill_window(*kernel, signal);
  if (error == fabric::AccessError::none) return true;
  if (kernel->holds_nothing())
    end_kernel(*kernel_thread, signal,
               error == fabric::AccessError::out_of_range ? nullptr : fabric::describe(error));
  return false;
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
  if (window_failure)
    return fmt::format("reached into an import at {:#x}, but {}", address, window_failure);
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
  for (const int number : kernel_signals) crash_signals::step_in_front(number, catch_for_kernel);
}

void unblock_crash_signals() { crash_signals::unblock(kernel_signals); }

bool interrupt_for_stack(pthread_t thread) {
  // A debugger would stop the program, and blame it for the signal.
  return !is_being_debugged() && crash_signals::step_in_front(stack_request, catch_for_kernel) &&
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
