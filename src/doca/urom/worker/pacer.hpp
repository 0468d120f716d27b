// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/os/fd.hpp"
#include "doca/urom/exchange.hpp"
#include "fabric/progress/poll_set.hpp"

namespace softdpu::urom {

/// Paces the worker's loop. Plugins have no descriptor to wait on, so an idle worker still polls
/// them, between naps that grow longer. Mail ends a nap at once.
class Pacer {
 public:
  /// Reads SOFTDPU_UROM_POLL, and throws if it makes no sense.
  Pacer();

  const std::shared_ptr<fabric::PollSet>& poll_set() const { return poll_set_; }
  /// For the Exchange.
  std::function<void()> on_mail() const;

  void after_work() {
    quiet_passes_ = 0;
    record_poll(true);
  }
  /// `awaited`: a host waits for a plugin, which is then likely to have traffic of its own.
  void after_nothing(const Exchange& exchange, bool awaited);

 private:
  /// The worker sets `napping`, then asks has_mail(); on_mail() reads it. Both take one lock.
  struct Alarm {
    std::atomic<bool> napping{false};
    EventFd event;
  };

  void nap(const Exchange& exchange, Clock::duration length);

  std::shared_ptr<fabric::PollSet> poll_set_ = std::make_shared<fabric::PollSet>();
  std::shared_ptr<Alarm> alarm_ = std::make_shared<Alarm>();
  bool naps_ = true;
  uint64_t quiet_passes_ = 0;
  Clock::time_point quiet_since_;
  std::optional<Clock::duration> last_nap_;  // when it began, in the thread's CPU time
  Clock::duration idle_cost_{};              // of a nap and the pass after it
};

}  // namespace softdpu::urom
