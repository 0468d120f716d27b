// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_dpa_dev_buf.h>

#include <csetjmp>
#include <cstdint>
#include <vector>

#include "base/api/api.hpp"
#include "base/check/symbols/stack.hpp"
#include "base/os/wait.hpp"
#include "doca/dpa/access_check.hpp"
#include "doca/dpa/element.hpp"

namespace softdpu::dpa {

class Activity;
class Gate;
class KernelThread;
class Process;
class WindowCache;

/// Says which context an object was made on, for the kernels that use it. Copy it from
/// Context::home() when the object starts.
struct Home {
  Handle base = Handle::null;  // the base context, which owns the Process
  Handle context = Handle::null;
};

/// One run of a device function on this OS thread: an RPC, one rank of a launch, or a DPA thread
/// from its event to its reschedule.
class Activation {
 public:
  enum class Role { rpc, launch, thread };
  /// run() reports a crash, and gives `aborted` for it.
  enum class Ending { returned, rescheduled, finished, aborted, crashed };

  struct Identity {
    Role role;
    const char* function;  // the device function's name
    Handle context;        // whose objects it may use, until it chooses another
    uint32_t rank = 0;
    uint32_t thread_count = 1;
    uint64_t local_storage = 0;
    const char* thread_name = nullptr;
    Activity* activity = nullptr;
  };

  Activation(Process& process, Gate& gate, const Identity& identity)
      : process_(process), gate_(gate), identity_(identity) {}

  /// The one that is running here. Only for the body of a device_call() or device_value().
  static Activation& current() { return *current_; }
  static bool is_running() { return current_ != nullptr; }

  /// Calls `kernel()`, which may be left by a jump: it must own nothing that has a destructor.
  template <class Kernel>
  Ending run(Kernel kernel) {
    return run([](void* closure) { (*static_cast<Kernel*>(closure))(); }, &kernel);
  }

  Process& process() const { return process_; }
  const Identity& identity() const { return identity_; }
  /// "serve() on DPA thread #2", for messages. Any thread.
  std::string who() const;

  /// Call before using an object: a kernel reaches only those of its own base context, and should
  /// have chosen the object's context with doca_dpa_dev_device_set().
  Status may_use(const Object& object, const Home& home) const {
    if (home.context == identity_.context) [[likely]]
      return {};
    return explain_other_home(object, home);
  }
  /// The first half alone, for what is only memory to a card.
  Status may_reach(const Object& object, const Home& home) const;
  void choose_context(Handle context) { identity_.context = context; }

  /// Call each time a device call finds nothing to do, or is about to wait. Fails, with a bare
  /// SHUTDOWN for the body to return, when teardown or a fault wants the kernel gone.
  Status may_wait() const;

  /// Prints a rule that a card would let pass, once for each base context.
  void warn(const Status& status) const;

  /// Holds memory that the kernel is given a pointer into, until this activation ends.
  void keep(std::shared_ptr<const void> memory);

  /// Warns if the kernel has stored to host memory and not written it back. `before` is what it
  /// does now: "it ended".
  void expect_written_back(const char* before) {
    if (check_) [[unlikely]]
      warn_if_unwritten(before);
  }

  /// The kernel's later loads through external pointers see the host's stores.
  void invalidate_window();
  /// The host sees the kernels' stores through external pointers.
  Status write_back_window();

  AddressRange arguments;  // the packed block, which the image's code reads
  CodeAddress rescheduled_at = CodeAddress::none;

  /// The entry that was read last, so that its getters need no look-up.
  struct {
    uint64_t handle = 0;
    Element element;
  } last_read;

  /// For the signal handler: whether the kernel can be left where it is. In a call's body it
  /// cannot.
  bool holds_nothing() const { return holds_nothing_; }

  /// Makes an access that a call's body is about to make, while a crash is still the kernel's own
  /// and leaves nothing locked. It changes no byte, and leaves NULL for the body to refuse.
  static void probe(Call function, const Access& access);

  /// The kernel's abort() or failed assert(), called at `code`. Outside a kernel it ends the
  /// process.
  [[noreturn]] static void abort(const char* assertion, CodeAddress code);

  /// An instrumented kernel is about to store to these bytes.
  static void announce_store(AddressRange bytes);

  static void settle_store(bool was_made);

  // For kernels built with --check.
  static void check_access(const Access& access, CodeAddress code);
  static void record_writeback();

  // The boundary's own. These may leave the kernel, so no frame between may own anything.
  static Activation* enter_call(Call function);  // null if no kernel is running
  void end_call(doca_error_t code) {
    if (code != DOCA_SUCCESS) [[unlikely]]
      fail_call(code);
    call_ = nullptr;
    holds_nothing_ = true;
  }
  [[noreturn]] void leave(Ending ending);

 private:
  class Residence;

  Ending run(void (*kernel)(void*), void* closure);
  void call_below_gap(void (*kernel)(void*), void* closure);
  /// Has a kernel overflow its stack now, rather than in the middle of our code.
  void require_stack() {
    const uint64_t here = address_of(__builtin_frame_address(0));
    if (here < stack_floor_) [[unlikely]]
      overflow_at(here);
  }
  [[gnu::cold, gnu::noinline]] void overflow_at(uint64_t here);
  [[gnu::cold, gnu::noinline]] void report_crash();
  [[gnu::cold, gnu::noinline]] void report_abort(const char* assertion, CodeAddress code);
  [[noreturn]] void fail_call(doca_error_t code);
  bool judge(const Access& access, CodeAddress code);
  void warn_if_unwritten(const char* before);
  void warn_of_polling();
  void finish_store(bool was_made = true);
  void fault(const Stack& stack, const Status& cause);
  Status explain_other_home(const Object& object, const Home& home) const;

  static inline thread_local Activation* current_ = nullptr;

  Process& process_;
  Gate& gate_;
  Identity identity_;
  Clock::time_point began_at_;  // only if it is traced
  KernelThread* kernel_thread_ = nullptr;
  uint64_t stack_top_ = 0;    // the kernel's frames lie below this
  uint64_t stack_floor_ = 0;  // and a call that starts below this might not fit
  // Volatile, for the signal handler.
  const char* volatile call_ = nullptr;  // the device call in progress
  volatile bool holds_nothing_ = false;
  std::unique_ptr<AccessCheck> check_;      // from the first access that needs it
  std::shared_ptr<WindowCache> stored_to_;  // the last window that the kernel stored to
  AddressRange announced_;  // that store, until the window is told that it has been made
  mutable bool warned_of_context_ = false;
  Ending ending_ = Ending::returned;
  sigjmp_buf exit_;  // not cleared: it is large, and each activation would pay
  std::shared_ptr<const void> first_kept_;  // apart, so that the usual case allocates nothing
  std::vector<std::shared_ptr<const void>> also_kept_;
};

/// Makes a finding about a kernel, whose stack is given.
[[gnu::cold, gnu::noinline]] void report_kernel(const Stack& stack, const Status& status);

/// An entry point calls one of these for each pointer that the kernel gave it, before the body.
template <class Value>
void probe_result(Call function, Value* result) {
  Activation::probe(function, {address_of(result), sizeof(Value), true});
}
void probe_buffer(Call function, doca_dpa_dev_buf_t handle);

/// The record behind a kernel's doca_dpa_dev_buf_t, which is an address and so can barely be
/// checked.
Result<doca_dpa_dev_buf> find_buffer(doca_dpa_dev_buf_t handle);

/// api::call() for a device function. Kernels get no error codes, so any failure ends the kernel
/// without returning to it and, unless it came from may_wait(), is fatal for its context. Report
/// what a card would survive as an error completion instead. The entry point must own nothing that
/// has a destructor; the body may.
template <class Body, class... Given>
void device_call(Call function, Body body, Given... given) {
  Activation* const kernel = Activation::enter_call(function);
  if (!kernel) return;
  const doca_error_t code = api::call(function, body, given...);
  kernel->end_call(code);
}

/// The same, for a body that gives a value or a Result.
template <class Out, class Body, class... Given>
Out device_value(Call function, Body body, Given... given) {
  Out out{};
  Activation* const kernel = Activation::enter_call(function);
  if (!kernel) return out;
  const doca_error_t code = api::get(function, &out, body, given...);
  kernel->end_call(code);
  return out;
}

}  // namespace softdpu::dpa
