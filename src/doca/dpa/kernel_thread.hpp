// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <pthread.h>

#include <atomic>
#include <csignal>
#include <memory>

#include "base/inject/chaos.hpp"
#include "base/trace/trace.hpp"
#include "base/util/address_range.hpp"
#include "doca/dpa/crash.hpp"
#include "doca/dpa/watchdog.hpp"

namespace softdpu::dpa {

class Activation;

/// An OS thread that runs kernels, ours or the program's, and what watching them needs there. It is
/// made by the thread's first activation, so that later ones make no system call, and ends with the
/// thread.
class KernelThread {
 public:
  static KernelThread& of_this_thread() { return own_ ? *own_ : enrol(); }
  /// Null if this thread has never run a kernel. For signal handlers.
  static KernelThread* if_enrolled();

  /// Whether the bytes are in the part of its stack that some running kernel has.
  static bool is_kernel_stack(uint64_t address, uint64_t length);

  KernelThread();
  ~KernelThread();
  KernelThread(const KernelThread&) = delete;
  KernelThread& operator=(const KernelThread&) = delete;

  /// Empty if it is not known.
  AddressRange stack() const { return stack_; }
  RunTimeWatch& watch() const { return *watch_; }

  // Only this thread writes these. `kernel_top` is 0 between activations.
  Activation* volatile activation = nullptr;
  std::atomic<uint64_t> kernel_top{0};
  Crash crash;
  Chaos chaos{Chaos::Purpose::wake_ups};

  const bool traced = trace::enabled();

 private:
  static KernelThread& enrol();
  static void dismiss(void* kernel_thread);

  static inline thread_local KernelThread* own_ = nullptr;

  const AddressRange stack_;
  const SignalStack signal_stack_;
  const std::shared_ptr<RunTimeWatch> watch_;
};

}  // namespace softdpu::dpa
