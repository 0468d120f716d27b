#pragma once

#include <atomic>
#include <memory>

#include "doca/dpa/activation.hpp"

namespace softdpu::dpa {

class Context;

/// What the objects that are made on a DPA context share. The context may be destroyed first, and
/// so may the object while a kernel is in a call on it.
///
/// The host starts and stops an object from one thread at a time. `started_` is release-stored
/// after what starting sets up; kernels acquire it.
class Resource : public Object {
 public:
  static constexpr bool pinned_in_calls = true;

  Ref<Context> context() const { return context_; }
  const Home& home() const { return home_; }
  bool started() const { return started_.load(std::memory_order_acquire); }

  /// BAD_STATE if it is not so.
  Status require_started() const;
  Status require_stopped() const;
  Status require_context() const;

  /// INVALID_VALUE unless both come from one base context.
  Status require_same_process(const Resource& other) const;

  /// For a device call on this object.
  Status require_usable() const {
    if (!started()) [[unlikely]]
      return require_started();
    return Activation::current().may_use(*this, home_);
  }

  /// What kernels call this object, once it is started.
  Result<uint64_t> device_handle() const;

 protected:
  Resource(const Kind& kind, Context& context);

  /// BAD_STATE unless the context exists, is started and has not faulted.
  Result<std::shared_ptr<Process>> running_process() const;

  void set_started(bool started) { started_.store(started, std::memory_order_release); }

 private:
  Ref<Context> context_;
  Home home_;
  std::atomic<bool> started_{false};
};

}  // namespace softdpu::dpa
