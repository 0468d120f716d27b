// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/check/check_settings.hpp"
#include "doca/core/engine/notifier.hpp"
#include "fabric/progress/endpoint.hpp"

namespace softdpu::urom {

/// Tells when a worker's oldest command has been unanswered for the stall delay. The service thread
/// only makes ticks, which wake the engine; the rest is for the engine's thread. Time spent stopped
/// in a debugger is one tick.
class AnswerWatch final : public fabric::Endpoint {
 public:
  explicit AnswerWatch(std::shared_ptr<core::Notifier> notifier) : notifier_(std::move(notifier)) {}

  void start() {
    if (std::exchange(is_ticking_, true) || delay_.count() == 0) return;
    wake_at(Clock::now() + delay_ / ticks_in_delay);
  }
  bool has_ticked() const { return ticked_.load(); }
  void excuse() { ticks_ = 0; }

  /// After a tick. `oldest` is that command's tag, or 0 for none. True once for each command.
  bool is_overdue(uint64_t oldest) {
    ticked_.store(false);
    is_ticking_ = false;
    if (std::exchange(oldest_, oldest) != oldest) ticks_ = 0;
    if (oldest == 0) return false;
    start();
    return ticks_++ == ticks_in_delay;
  }

 private:
  static constexpr uint32_t ticks_in_delay = 4;

  bool progress() override {
    ticked_.store(true);
    notifier_->notify();
    return false;
  }

  const std::shared_ptr<core::Notifier> notifier_;
  const std::chrono::nanoseconds delay_ = check_settings().stall_after;
  std::atomic<bool> ticked_{false};
  bool is_ticking_ = false;
  uint64_t oldest_ = 0;
  uint32_t ticks_ = 0;
};

}  // namespace softdpu::urom
