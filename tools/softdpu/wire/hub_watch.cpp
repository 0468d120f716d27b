// SPDX-License-Identifier: Apache-2.0
#include "hub_watch.hpp"

#include <algorithm>
#include <vector>

#include "../interruptions.hpp"

namespace softdpu::command {

HubWatch::HubWatch(Signals signals)
    : signals_(signals == Signals::catch_signals ? catch_signals({}) : -1) {
  const Lock lock(hub_.mutex());
  hub_.add(*this);
}

HubWatch::~HubWatch() {
  const Lock lock(hub_.mutex());
  hub_.remove(*this);
}

bool HubWatch::progress() {
  if (std::exchange(is_awaited_, false)) has_run_.raise();
  return false;
}

bool HubWatch::wait_until(const std::function<bool()>& holds, Clock::time_point deadline) {
  // The condition is always asked once more after the deadline.
  for (bool is_last = false; !is_last;) {
    is_last = deadline == never ? signals_ >= 0 && interruption() != 0 : Clock::now() >= deadline;
    if (sleep_unless(holds, {}, is_last ? Clock::now() : deadline)) return true;
  }
  return false;
}

void HubWatch::wait_for_signal() const {
  for (pollfd signals{signals_, POLLIN, 0}; interruption() == 0; clear_signals())
    poll(&signals, 1, -1);
}

bool HubWatch::sleep_unless(const std::function<bool()>& is_busy, std::span<const pollfd> others,
                            Clock::time_point deadline) {
  {
    const Lock lock(hub_.mutex());
    if (is_busy()) return true;
    is_awaited_ = true;
  }
  const int64_t left =
      std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
  const int timeout =
      deadline == never ? -1 : static_cast<int>(std::clamp<int64_t>(left, 0, INT32_MAX));
  std::vector<pollfd> watched{{has_run_.get(), POLLIN, 0}, {signals_, POLLIN, 0}};
  watched.insert(watched.end(), others.begin(), others.end());
  if (poll(watched.data(), watched.size(), timeout) < 0 && errno != EINTR)
    throw_errno("wait for frames");
  if (watched[0].revents != 0) has_run_.clear();
  if (watched[1].revents != 0) clear_signals();
  return false;
}

}  // namespace softdpu::command
