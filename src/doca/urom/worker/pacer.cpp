// SPDX-License-Identifier: Apache-2.0
#include "doca/urom/worker/pacer.hpp"

#include <poll.h>

#include <algorithm>

#include "base/os/clocks.hpp"
#include "base/os/environment.hpp"
#include "fabric/progress/poll_set.hpp"

namespace softdpu::urom {
namespace {

using std::chrono::milliseconds;

constexpr uint64_t passes_before_clock = 64;  // a busy worker never reads it
constexpr Clock::duration spin = milliseconds(1), awaited_spin = milliseconds(50);
constexpr Clock::duration usual_nap = milliseconds(1), longest_nap = milliseconds(200);
constexpr int nap_to_work = 40;  // 2.5% of a core, however costly the plugins are to poll

}  // namespace

Pacer::Pacer() {
  const std::string_view mode = environment_variable("SOFTDPU_UROM_POLL");
  naps_ = mode != "busy";
  if (naps_ && !mode.empty() && mode != "adaptive") {
    throw std::runtime_error(
        fmt::format("SOFTDPU_UROM_POLL is '{}', but must be adaptive or busy", mode));
  }
}

std::function<void()> Pacer::on_mail() const {
  return [alarm = alarm_, poll_set = std::weak_ptr(poll_set_)] {
    if (!alarm->napping.load(std::memory_order_relaxed) || !alarm->napping.exchange(false)) return;
    if (const auto set = poll_set.lock()) set->resume();
    alarm->event.raise();
  };
}

void Pacer::after_nothing(const Exchange& exchange, bool awaited) {
  if (++quiet_passes_ < passes_before_clock || !naps_) return record_poll(false);
  if (quiet_passes_ == passes_before_clock) {
    quiet_since_ = Clock::now();
    last_nap_.reset();
    idle_cost_ = longest_nap;
  }
  const Clock::duration quiet = Clock::now() - quiet_since_;
  if (quiet < (awaited ? awaited_spin : spin)) return record_poll(false);

  const Clock::duration used = time_on(CLOCK_THREAD_CPUTIME_ID);
  if (const auto before = std::exchange(last_nap_, used)) {
    // Rises slowly: a few costly rounds are more likely a plugin at work than its idle cost.
    idle_cost_ = std::min(used - *before, idle_cost_ + idle_cost_ / 64);
  }
  const Clock::duration thrifty = std::clamp(idle_cost_ * nap_to_work, usual_nap, longest_nap);
  nap(exchange, std::min(quiet / 8, thrifty));
}

void Pacer::nap(const Exchange& exchange, Clock::duration length) {
  poll_set_->rest();
  alarm_->napping.store(true, std::memory_order_relaxed);
  if (!exchange.has_mail()) {
    pollfd watched{alarm_->event.get(), POLLIN, 0};
    const timespec timeout{0, std::chrono::nanoseconds(length).count()};
    if (ppoll(&watched, 1, &timeout, nullptr) > 0) alarm_->event.clear();
  }
  alarm_->napping.store(false, std::memory_order_relaxed);
  poll_set_->resume();
}

}  // namespace softdpu::urom
