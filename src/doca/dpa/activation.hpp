#pragma once

#include <doca_dpa_dev_buf.h>

#include <csetjmp>
#include <cstdint>
#include <vector>

#include "base/api.hpp"
#include "doca/dpa/element.hpp"

namespace softdpu::dpa {

class Crew;
class Process;

/// Says which context an object was made on, for the kernels that use it. Copy it from
/// Context::home() when the object starts.
struct Home {
  uint64_t process = 0;
  Handle context = Handle::null;
};

/// One run of a device function on this OS thread: an RPC, one rank of a launch, or a DPA thread
/// from its event to its reschedule.
class Activation {
 public:
  enum class Role { rpc, launch, thread };
  enum class Ending { returned, rescheduled, finished, aborted };

  struct Identity {
    Role role;
    const char* function;  // the device function's name
    Handle context;        // whose objects it may use, until it chooses another
    uint32_t rank = 0;
    uint32_t thread_count = 1;
    uint64_t local_storage = 0;
  };

  Activation(Process& process, Crew& crew, const Identity& identity)
      : process_(process), crew_(crew), identity_(identity) {}

  /// The one that is running here. Only for the body of a device_call() or device_value().
  static Activation& current() { return *current_; }

  /// Calls `kernel()`, which may be left by a jump: it must own nothing that has a destructor.
  template <class Kernel>
  Ending run(Kernel kernel) {
    return run([](void* closure) { (*static_cast<Kernel*>(closure))(); }, &kernel);
  }

  Process& process() const { return process_; }
  const Identity& identity() const { return identity_; }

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

  /// The entry that was read last, so that its getters need no look-up.
  struct {
    uint64_t handle = 0;
    Element element;
  } last_read;

  // The boundary's own. These may leave the kernel, so no frame between may own anything.
  static bool enter_call(const char* function);
  [[noreturn]] void fail_call(doca_error_t code);
  [[noreturn]] void leave(Ending ending);

 private:
  Ending run(void (*kernel)(void*), void* closure);
  Status explain_other_home(const Object& object, const Home& home) const;

  static inline thread_local Activation* current_ = nullptr;

  Process& process_;
  Crew& crew_;
  Identity identity_;
  const char* call_ = "";  // the device call in progress
  mutable bool warned_of_context_ = false;
  Ending ending_ = Ending::returned;
  sigjmp_buf exit_{};
  std::shared_ptr<const void> first_kept_;  // apart, so that the usual case allocates nothing
  std::vector<std::shared_ptr<const void>> also_kept_;
};

/// The record behind a kernel's doca_dpa_dev_buf_t, which is an address and so can barely be
/// checked.
Result<doca_dpa_dev_buf> find_buffer(doca_dpa_dev_buf_t handle);

/// api::call() for a device function. Kernels get no error codes, so any failure ends the kernel
/// without returning to it and, unless it came from may_wait(), is fatal for its context. Report
/// what a card would survive as an error completion instead. The entry point must own nothing that
/// has a destructor; the body may.
template <class Body, class... Given>
void device_call(const char* function, Body body, Given... given) {
  if (!Activation::enter_call(function)) return;
  const doca_error_t code = api::call(function, body, given...);
  if (code != DOCA_SUCCESS) Activation::current().fail_call(code);
}

/// The same, for a body that gives a value or a Result.
template <class Out, class Body, class... Given>
Out device_value(const char* function, Body body, Given... given) {
  Out out{};
  if (!Activation::enter_call(function)) return out;
  const doca_error_t code = api::get(function, &out, body, given...);
  if (code != DOCA_SUCCESS) Activation::current().fail_call(code);
  return out;
}

}  // namespace softdpu::dpa
