// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "base/os/mutex.hpp"
#include "fabric/progress/endpoint.hpp"

namespace softdpu::fabric {

/// The endpoints behind something that a program polls: a completion queue, a progress engine. Only
/// those with recent traffic are looked at, so idle connections cost a poller nothing.
class PollSet {
 public:
  /// Runs the busy endpoints on this thread. A poller may stop at any moment: the service thread
  /// takes over within 2 ms.
  bool poll();

  /// The poller is about to sleep: hands the endpoints to the service thread now, until resume().
  /// Hold no endpoint's lock.
  void rest();

  /// What the poller slept for has happened. Any thread; any locks held.
  void resume() { resting_.store(false, std::memory_order_relaxed); }

 private:
  friend class Endpoint;
  friend class Scheduler;
  using Endpoints = std::vector<std::shared_ptr<Endpoint>>;

  [[gnu::noinline]] void refresh_copy();
  void add(const std::shared_ptr<Endpoint>& endpoint);
  void remove(const std::shared_ptr<Endpoint>& endpoint);
  /// An endpoint holds its sets, so a copy that no poller refreshes would keep both alive for ever.
  /// False if a poller has it just now.
  bool drop_stale_copy();

  // Whoever changes the list then changes the version; a poller that sees a new version
  // copies the list, so that it never makes the service thread wait for a whole pass.
  Mutex list_mutex_;
  Endpoints list_ SOFTDPU_GUARDED_BY(list_mutex_);
  std::atomic<uint32_t> version_{0};

  std::atomic_flag in_poll_;  // guards the next two
  Endpoints copy_;
  uint32_t copied_version_ = 0;

  // Hints, so relaxed: a stale one costs a tick, never a message.
  std::atomic<bool> polled_{false};  // set by pollers, cleared by the service thread
  std::atomic<bool> resting_{false};

  // The service thread's alone.
  Clock::time_point last_polled_;
  Clock::time_point last_look_;
};

}  // namespace softdpu::fabric
