// SPDX-License-Identifier: Apache-2.0
#include "fabric/progress/poll_set.hpp"

namespace softdpu::fabric {

bool PollSet::poll() {
  if (!polled_.load(std::memory_order_relaxed)) polled_.store(true, std::memory_order_relaxed);
  if (in_poll_.test_and_set(std::memory_order_acquire)) return false;
  struct Leave {
    std::atomic_flag& flag;
    ~Leave() { flag.clear(std::memory_order_release); }
  } const leave{in_poll_};

  if (version_.load(std::memory_order_relaxed) != copied_version_) [[unlikely]]
    refresh_copy();
  for (const auto& endpoint : copy_) {
#pragma GCC unroll 4
    for (const auto& watched : endpoint->watched_lines_) {
      __builtin_prefetch(watched.load(std::memory_order_relaxed));
    }
  }
  bool worked = false;
  for (const auto& endpoint : copy_) worked |= endpoint->run_polled();
  return worked;
}

void PollSet::refresh_copy() {
  const Endpoints outdated =
      std::move(copy_);  // an endpoint's destructor must not run under the mutex
  const Lock lock(list_mutex_);
  copy_ = list_;
  copied_version_ = version_.load(std::memory_order_relaxed);
}

void PollSet::rest() {
  resting_.store(true, std::memory_order_relaxed);
  Lock lock(list_mutex_);
  const Endpoints busy = list_;
  lock.unlock();
  for (const auto& endpoint : busy) {
    const Lock locked(endpoint->mutex());
    if (endpoint->arm_and_run()) endpoint->wake();
  }
}

void PollSet::add(const std::shared_ptr<Endpoint>& endpoint) {
  const Lock lock(list_mutex_);
  list_.push_back(endpoint);
  version_.fetch_add(1, std::memory_order_relaxed);
}

void PollSet::remove(const std::shared_ptr<Endpoint>& endpoint) {
  const Lock lock(list_mutex_);
  std::erase(list_, endpoint);
  version_.fetch_add(1, std::memory_order_relaxed);
}

bool PollSet::drop_stale_copy() {
  if (in_poll_.test_and_set(std::memory_order_acquire)) return false;
  const Endpoints outdated = std::move(copy_);
  copy_.clear();
  copied_version_ = version_.load(std::memory_order_relaxed) - 1;
  in_poll_.clear(std::memory_order_release);
  return true;
}

}  // namespace softdpu::fabric
