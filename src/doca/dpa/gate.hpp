// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <atomic>
#include <string>

#include "base/os/wait.hpp"

namespace softdpu::dpa {

class Process;

/// The activations that one piece of teardown must outlast: a thread's, or a context's RPCs and
/// launches. Native code cannot be killed safely, so they are asked to go, ever more firmly.
///
/// A member counts itself in, then checks that its owner is still open; teardown closes the owner,
/// then reads the count (both seq_cst, or under the owner's lock).
class Gate {
 public:
  enum class Order : uint8_t {
    work,
    stop_waiting,  // end at a device call that would wait, or finds nothing
    stop,          // end at any device call
  };

  /// Counts as running for as long as it exists.
  class Holder {
   public:
    explicit Holder(Gate& gate) : gate_(gate) { gate_.holders_.fetch_add(1); }
    ~Holder() {
      if (gate_.holders_.fetch_sub(1) == 1) gate_.emptied_.notify_all();
    }
    Holder(const Holder&) = delete;
    Holder& operator=(const Holder&) = delete;

   private:
    Gate& gate_;
  };

  Order order() const { return order_.load(std::memory_order_relaxed); }

  /// Waits until no member is left, saying so if that takes long. False if one never made a device
  /// call at which to end it: `process` has then faulted, and the member is left running.
  /// `who` starts the messages.
  bool drain(Process& process, const std::string& who);

 private:
  bool empties_within(std::chrono::milliseconds limit);

  std::atomic<uint32_t> holders_{0};
  // Only teardown writes it. Kernels read it at each device call, and it publishes nothing.
  std::atomic<Order> order_{Order::work};
  Wakeup emptied_;
};

}  // namespace softdpu::dpa
