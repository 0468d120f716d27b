// SPDX-License-Identifier: Apache-2.0
#include "doca/urom/worker/exit_reporter.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstring>

#include "base/check/symbols/stack.hpp"
#include "base/os/file_identity.hpp"

namespace softdpu::urom::exit_report {
namespace {

// Cleared by whichever thread ends the report, perhaps in a signal handler. It publishes nothing.
std::atomic<bool> have_file{false};
FileIdentity report_file;  // a plugin may close descriptors that it does not know
pid_t worker_pid = 0;      // a plugin's forked child has the file and the handler too

void append(const void* bytes, size_t size) {
  if (have_file) have_file = report_file.is_at(descriptor) && ::write(descriptor, bytes, size) >= 0;
}

// dladdr1() allocates nothing, and its lock is recursive.
StackFrame locate(CodeAddress address) {
  StackFrame frame{static_cast<uintptr_t>(address)};
  Dl_info symbol;
  link_map* module = nullptr;
  if (!dladdr1(reinterpret_cast<void*>(frame.offset), &symbol, reinterpret_cast<void**>(&module),
               RTLD_DL_LINKMAP)) {
    return frame;
  }
  frame.offset -= module->l_addr;
  std::strncpy(frame.module.data(), symbol.dli_fname, frame.module.size() - 1);
  return frame;
}

void record_crash(int signal, const ucontext_t& context) {
  static std::atomic_flag recording;
  while (recording.test_and_set()) pause();  // another thread is about to end the process
  const std::array<char, frames_offset> header{static_cast<char>(Kind::stack), 0};
  append(header.data(), header.size());
  const Stack stack = Stack::interrupted(context);
  for (const CodeAddress address : stack.addresses()) {
    const StackFrame frame = locate(address);
    append(&frame, sizeof frame);
  }
  const auto number = static_cast<char>(signal);
  if (have_file && pwrite(descriptor, &number, 1, signal_offset) == 1) kill(getppid(), SIGCHLD);
}

void on_fatal_signal(int signal, siginfo_t*, void* context) {
  if (getpid() == worker_pid) record_crash(signal, *static_cast<ucontext_t*>(context));
  std::signal(signal, SIG_DFL);
  raise(signal);
}

}  // namespace

bool open() {
  worker_pid = getpid();
  report_file = FileIdentity(descriptor);
  have_file = fcntl(descriptor, F_GET_SEALS) >= 0 && fcntl(descriptor, F_SETFD, FD_CLOEXEC) == 0;
  return have_file;
}

void write(Kind kind, std::string_view text) {
  append(&kind, sizeof kind);
  append(text.data(), text.size());
  have_file = false;
}

void record_crashes() {
  static std::array<char, size_t{256} << 10> room;  // for when the main thread's stack is full
  if (stack_t present{}; sigaltstack(nullptr, &present) == 0 && (present.ss_flags & SS_DISABLE)) {
    const stack_t alternate{.ss_sp = room.data(), .ss_size = room.size()};
    sigaltstack(&alternate, nullptr);
  }
  struct sigaction action {};
  action.sa_sigaction = on_fatal_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigfillset(&action.sa_mask);  // so that a fault in the handler ends the process
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGSYS}) {
    sigaction(signal, &action, nullptr);
  }
}

}  // namespace softdpu::urom::exit_report
