// SPDX-License-Identifier: Apache-2.0
#include "doca/dpa/activation.hpp"

#include <algorithm>
#include <cstdlib>
#include <thread>

#include "base/os/tsan.hpp"
#include "doca/dpa/gate.hpp"
#include "doca/dpa/kernel_thread.hpp"
#include "doca/dpa/process.hpp"
#include "doca/dpa/rules.hpp"

namespace softdpu::dpa {
namespace {

std::string abort_text(const char* assertion) {
  return assertion ? fmt::format("failed the assertion `{}`", assertion) : "called abort()";
}

}  // namespace

/// Makes an activation the thread's current one, even if the thread is cancelled in it.
class Activation::Residence {
 public:
  explicit Residence(Activation& activation) : kernel_thread_(KernelThread::of_this_thread()) {
    if (kernel_thread_.chaos) [[unlikely]]
      std::this_thread::sleep_for(kernel_thread_.chaos.lateness());
    activation.kernel_thread_ = &kernel_thread_;
    kernel_thread_.activation = current_ = &activation;
    kernel_thread_.watch().begin(activation);
  }
  ~Residence() {
    kernel_thread_.watch().end();
    kernel_thread_.activation = current_ = outer_;
    kernel_thread_.kernel_top.store(outer_ ? outer_->stack_top_ : 0, std::memory_order_relaxed);
    if (outer_) kernel_thread_.watch().begin(*outer_);
  }
  Residence(const Residence&) = delete;
  Residence& operator=(const Residence&) = delete;

 private:
  Activation* const outer_ = current_;
  KernelThread& kernel_thread_;
};

Activation::Ending Activation::run(void (*kernel)(void*), void* closure) {
  const Residence resident(*this);
  if (kernel_thread_->traced) [[unlikely]] {
    began_at_ = Clock::now();
    // A slice is written only when it ends, which a kernel may never do.
    trace::begin("kernel", identity_.function, address_of(this),
                 trace::Details().add("kernel", who()));
  }
  process_.import_windows().invalidate();
  // The sig- pair, without the mask, makes no system call, and both sanitizers follow it.
  if (const tsan::InProgram programs; sigsetjmp(exit_, 0) == 0) call_below_gap(kernel, closure);
  if (kernel_thread_->traced) [[unlikely]] {
    trace::slice("dpa", identity_.function, began_at_, {});
    trace::end("kernel", identity_.function, address_of(this), {});
  }
  if (ending_ == Ending::crashed) [[unlikely]] {
    report_crash();
    return Ending::aborted;
  }
  finish_store();
  if (ending_ == Ending::aborted) return ending_;
  expect_written_back("it ended");
  if (check_) [[unlikely]] {
    check_->polls.end_loops();
    warn_of_polling();
  }
  // A card's cache would be evicted some time.
  if (const Status written = write_back_window(); !written.ok()) [[unlikely]] {
    fault(Stack(), Status(written.breach()->rule, "ended, and " + written.breach()->found));
    return Ending::aborted;
  }
  return ending_;
}

/// A kernel that overruns a local array writes towards its callers' frames. The gap keeps it from
/// those that must outlive its crash.
[[gnu::noinline, gnu::no_sanitize_address]] void Activation::call_below_gap(void (*kernel)(void*),
                                                                            void* closure) {
  // A kernel that keeps to a card's stack is never stopped, even on a thread with little to spare.
  constexpr uint64_t gap_size = 2048, ample_for_kernel = 32 << 10, ample_for_call = 256 << 10;
  char gap[gap_size];
  stack_top_ = reinterpret_cast<uintptr_t>(gap);
  kernel_thread_->kernel_top.store(stack_top_, std::memory_order_relaxed);
  if (const AddressRange stack = kernel_thread_->stack(); stack.contains(stack_top_, 1)) {
    stack_floor_ = std::min(stack.start + ample_for_call, stack_top_ - ample_for_kernel);
  }
  holds_nothing_ = true;
  kernel(closure);
  holds_nothing_ = false;
}

void Activation::leave(Ending ending) {
  holds_nothing_ = false;
  ending_ = ending;
  siglongjmp(exit_, 1);
}

void Activation::overflow_at(uint64_t here) {
  if (!kernel_thread_->stack().contains(here, 1))
    return;  // the kernel has moved to a stack of its own
  kernel_thread_->crash = {SIGSEGV, SEGV_MAPERR, here, Stack::current()};
  leave(Ending::crashed);
}

void Activation::report_crash() {
  const AddressRange stack = kernel_thread_->stack();
  const uint64_t usable = stack.contains(stack_top_, 1) ? stack_top_ - stack.start : 0;
  const Crash& crash = kernel_thread_->crash;
  fault(crash.stack, misuse(rules::dpa_kernel_survives, "{}", crash.text({stack.start, usable})));
}

void Activation::abort(const char* assertion, CodeAddress code) {
  Activation* const self = current_;
  if (!self) {
    print_note(fmt::format("device code {}, outside any kernel", abort_text(assertion)));
    std::abort();
  }
  self->require_stack();
  self->holds_nothing_ = false;
  self->report_abort(assertion, code);
  self->leave(Ending::aborted);
}

void Activation::report_abort(const char* assertion, CodeAddress code) {
  const Stack whole = Stack::current();
  const std::span all = whole.addresses();
  Stack from_caller(code);  // without the image's stand-in for the C library's function
  if (const auto caller = std::ranges::find(all, code); caller != all.end()) {
    for (const CodeAddress address : std::span(caller + 1, all.end())) from_caller.push(address);
  }
  fault(from_caller, misuse(rules::dpa_kernel_goes_on, "{}", abort_text(assertion)));
}

/// `cause` says what the kernel did. What others do once the context has faulted is not reported.
void Activation::fault(const Stack& stack, const Status& cause) {
  if (process_.faulted()) return;
  const char* const call = call_;
  const Status::Breach& breach = *cause.breach();
  const std::string found =
      fmt::format("{} {}{}", who(), breach.found, call ? fmt::format(", in {}()", call) : "");
  Status whole(breach.rule, found);
  for (const Status::Note& note : breach.notes) whole = whole.noting(note.what, note.place);
  report_kernel(stack, whole);
  process_.fault(found);
}

std::string Activation::who() const {
  switch (identity_.role) {
    case Role::rpc: return fmt::format("the RPC {}()", identity_.function);
    case Role::launch:
      return fmt::format("{}() on rank {} of {}", identity_.function, identity_.rank,
                         identity_.thread_count);
    default: return fmt::format("{}() on {}", identity_.function, identity_.thread_name);
  }
}

Activation* Activation::enter_call(Call function) {
  Activation* const self = current_;
  if (!self) [[unlikely]] {
    report(function, misuse(rules::dpa_call_in_kernel, "no kernel is running on this thread"));
    return nullptr;
  }
  self->require_stack();
  self->holds_nothing_ = false;
  self->call_ = function.function;
  if (self->check_) [[unlikely]]
    self->check_->polls.end_loops();
  if (Chaos& chaos = self->kernel_thread_->chaos) [[unlikely]]
    std::this_thread::sleep_for(chaos.pause());
  if (self->process_.faulted() || self->gate_.order() == Gate::Order::stop) [[unlikely]] {
    self->leave(Ending::aborted);
  }
  if (RunTimeWatch& watch = self->kernel_thread_->watch(); watch.is_marked()) [[unlikely]] {
    watch.report_if_overrun();
  }
  return self;
}

void Activation::fail_call(doca_error_t code) {
  const bool told_to_go = code == DOCA_ERROR_SHUTDOWN && !may_wait().ok();
  if (!told_to_go) {
    const char* const call = call_;
    process_.fault(
        fmt::format("{}() got {} from {}()", identity_.function, error_name(code), call));
  }
  leave(Ending::aborted);
}

Status Activation::may_wait() const {
  const bool wanted_gone = process_.faulted() || gate_.order() != Gate::Order::work;
  return wanted_gone ? DOCA_ERROR_SHUTDOWN : DOCA_SUCCESS;
}

void Activation::warn(const Status& status) const { process_.warn_once(call_, status); }

void Activation::keep(std::shared_ptr<const void> memory) {
  if (!first_kept_) first_kept_ = memory;
  if (first_kept_ == memory) return;
  std::erase(also_kept_, memory);
  also_kept_.push_back(std::move(memory));
}

Status Activation::may_reach(const Object& object, const Home& home) const {
  if (home.base == process_.base()) return {};
  return misuse(rules::dpa_same_base, "{}() used {}, which belongs to another base context",
                identity_.function, object.name());
}

Status Activation::explain_other_home(const Object& object, const Home& home) const {
  SOFTDPU_TRY(may_reach(object, home));
  if (!warned_of_context_) {
    warned_of_context_ = true;
    warn(misuse(rules::dpa_device_set_first, "{}() used {} without choosing its context",
                identity_.function, object.name()));
  }
  return {};
}

void report_kernel(const Stack& stack, const Status& status) {
  Stack shown;
  for (const CodeAddress address : stack.addresses()) {
    if (is_programs(address)) shown.push(address);
  }
  report_at(shown, "DPA kernel", status);
}

}  // namespace softdpu::dpa
