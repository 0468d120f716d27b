// SPDX-License-Identifier: Apache-2.0
#include "fabric/progress/stall_watch.hpp"

#include "base/check/check_settings.hpp"

namespace softdpu::fabric {

/// The watch writes `due_`, then release-stores `pending_`; the service thread acquires it, and
/// release-stores false when it has read `due_` for the last time.
class StallWatch::Ticker final : public Endpoint {
 public:
  explicit Ticker(std::weak_ptr<Endpoint> watcher) : watcher_(std::move(watcher)) {}

  bool pending() const { return pending_.load(std::memory_order_acquire); }

  void request(Clock::duration interval) {
    due_ = Clock::now() + interval;
    const Clock::time_point due = due_;
    pending_.store(true, std::memory_order_release);
    wake_at(due);
  }

 private:
  bool progress() override {
    if (!pending() || Clock::now() < due_) return false;
    pending_.store(false, std::memory_order_release);
    if (const std::shared_ptr<Endpoint> watcher = watcher_.lock()) watcher->wake();
    return false;
  }

  const std::weak_ptr<Endpoint> watcher_;
  Clock::time_point due_;
  std::atomic<bool> pending_{false};
};

bool StallWatch::ticked() {
  const bool fresh = !std::exchange(begun_, true);
  if (fresh) ticks_ = 0;
  if (ticker_ && ticker_->pending()) return false;
  const std::chrono::nanoseconds delay = check_settings().stall_after;
  if (delay.count() == 0) return false;
  if (!ticker_) ticker_ = std::make_shared<Ticker>(endpoint_.weak_from_this());
  ticker_->request(delay / ticks_in_delay);
  if (!fresh) ++ticks_;
  return !fresh;
}

std::string StallWatch::delay_text() {
  return fmt::format("{:g} s", std::chrono::duration<double>(check_settings().stall_after).count());
}

}  // namespace softdpu::fabric
