// SPDX-License-Identifier: Apache-2.0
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
  static constexpr Kind kind{"DPA object"};
  static constexpr bool pinned_in_calls = true;

  /// Whether doca_dpa_stop() refuses for as long as the object exists.
  enum class HoldsContext { no, yes };

  ~Resource() override;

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

  /// Its context is being destroyed: end whatever runs on it.
  virtual void lose_context() {}

 protected:
  Resource(const Kind& own_kind, Context& context, HoldsContext holds = HoldsContext::no);

  /// BAD_STATE unless the context exists, is started and has not faulted.
  Result<std::shared_ptr<Process>> running_process() const;

  void set_started(bool started) { started_.store(started, std::memory_order_release); }

 private:
  Ref<Context> context_;
  Home home_;
  std::atomic<bool> started_{false};
};

/// What kernels call an object, once it is started. `Made` is the class that the entry point takes.
template <class Made>
Result<uint64_t> device_handle_of(const Made& object) {
  SOFTDPU_TRY(object.require_started());
  return object.template handle_as<uint64_t>();
}

/// The most that a card can wait for an event to reach or exceed, without blocking a kernel.
inline constexpr uint64_t largest_wait_value = 254;

/// INVALID_VALUE unless least <= value <= most. `what` starts the message: "the queue size".
Status require_in_range(const char* what, uint64_t value, uint64_t least, uint64_t most);

/// The power of two that a queue or table of `wanted` entries gets.
Result<uint32_t> rounded_size(const char* what, uint32_t wanted);

/// That both objects are of one base context.
Status require_same_base(const Object& one, const Home& home, const Object& other,
                         const Home& other_home);

}  // namespace softdpu::dpa
