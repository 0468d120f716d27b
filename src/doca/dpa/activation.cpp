#include "doca/dpa/activation.hpp"

#include "doca/dpa/crew.hpp"
#include "doca/dpa/process.hpp"
#include "doca/dpa/rules.hpp"

namespace softdpu::dpa {

Activation::Ending Activation::run(void (*kernel)(void*), void* closure) {
  Activation* const outer = current_;
  current_ = this;
  // The sig- pair, without the mask, makes no system call, and both sanitizers follow it.
  if (sigsetjmp(exit_, 0) == 0) kernel(closure);
  current_ = outer;
  return ending_;
}

void Activation::leave(Ending ending) {
  ending_ = ending;
  siglongjmp(exit_, 1);
}

bool Activation::enter_call(const char* function) {
  Activation* const self = current_;
  if (!self) [[unlikely]] {
    report(function, misuse(rules::dpa_call_in_kernel, "no kernel is running on this thread"));
    return false;
  }
  self->call_ = function;
  if (self->process_.faulted() || self->crew_.order() == Crew::Order::stop) [[unlikely]] {
    self->leave(Ending::aborted);
  }
  return true;
}

void Activation::fail_call(doca_error_t code) {
  const bool told_to_go = code == DOCA_ERROR_SHUTDOWN && !may_wait().ok();
  if (!told_to_go) {
    process_.fault(
        fmt::format("{}() got {} from {}()", identity_.function, error_name(code), call_));
  }
  leave(Ending::aborted);
}

Status Activation::may_wait() const {
  const bool wanted_gone = process_.faulted() || crew_.order() != Crew::Order::work;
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
  if (home.process == process_.id()) return {};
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

Result<doca_dpa_dev_buf> find_buffer(doca_dpa_dev_buf_t handle) {
  // Catches NULL, small numbers and the tagged handles of objects.
  constexpr uint64_t lowest = uint64_t{1} << 16, highest = uint64_t{1} << 52;
  if (handle >= lowest && handle < highest) return *pointer_to<const doca_dpa_dev_buf>(handle);
  return misuse(rules::dpa_buffer_handle, "{:#x} is not a buffer", handle);
}

}  // namespace softdpu::dpa
