// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <poll.h>

#include <functional>
#include <span>

#include "base/os/fd.hpp"
#include "wire/hub.hpp"

namespace softdpu::command {

inline constexpr Clock::time_point never = Clock::time_point::max();

/// Lets the main thread sleep until something happens on one of this process's plugs.
class HubWatch final : wire::Hub::Member {
 public:
  /// With `catch_signals`, a signal ends a wait and not the process: see interruption().
  enum class Signals { leave_alone, catch_signals };

  explicit HubWatch(Signals signals = Signals::leave_alone);
  ~HubWatch();

  /// False if `deadline` comes first or, with no deadline, a signal. `holds` runs under the hub's
  /// lock.
  bool wait_until(const std::function<bool()>& holds, Clock::time_point deadline = never);

  /// Runs `is_busy` under the hub's lock. Unless it says true, sleeps until the hub has run, a
  /// signal has come, one of `others` is ready, or `deadline`. `is_busy` may change `others`.
  bool sleep_unless(const std::function<bool()>& is_busy, std::span<const pollfd> others,
                    Clock::time_point deadline = never);

  /// Sleeps through whatever the hub does.
  void wait_for_signal() const;

 private:
  bool progress() override;

  wire::Hub& hub_ = wire::Hub::get();
  const int signals_;
  const EventFd has_run_;
  bool is_awaited_ = false;  // under the hub's lock
};

}  // namespace softdpu::command
