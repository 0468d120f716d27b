// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <map>
#include <memory>
#include <set>
#include <unordered_map>
#include <vector>

#include "base/os/fd.hpp"
#include "base/os/mutex.hpp"
#include "fabric/progress/endpoint.hpp"

namespace softdpu::fabric {

bool on_service_thread();

/// Decides who runs each endpoint. Only the service thread moves one between these modes:
///
///   armed   nobody looks at it; its channels ask for a doorbell
///   async   the service thread runs it, until it has been idle for a moment
///   polled  the program's polling threads run it; the service thread checks each tick that they do
///
/// An endpoint is armed by asking for the doorbell, fencing, and then finding nothing to do.
class Scheduler {
 public:
  // For any thread.
  uint32_t enrol(std::weak_ptr<Endpoint> endpoint);
  void forget(uint32_t bell);
  void wake(std::weak_ptr<Endpoint> endpoint, Clock::time_point when);
  void notify(uint32_t bell);
  void notify_all();
  /// Those that have had a channel.
  std::vector<std::shared_ptr<Endpoint>> endpoints();
  /// Those that are not armed, or have been asked to run. Idle endpoints add nothing to the cost.
  std::vector<std::shared_ptr<Endpoint>> busy_endpoints();
  /// Makes the service thread call step() soon.
  void interrupt() const { interruption_.raise(); }

  // For the service thread.
  const EventFd& interruption() const { return interruption_; }
  void adopt_this_thread();
  /// As notify(), for a peer's doorbell. That counts as traffic, even if nothing is found in a
  /// channel.
  void hear(uint32_t bell);
  /// Does what is due, and says when to call again.
  Clock::time_point step();

 private:
  using EndpointPointer = std::shared_ptr<Endpoint>;
  using ProgressMode = Endpoint::ProgressMode;

  void notify_unless_own_thread(bool already_due) const;
  void take_requests();
  void record_idle(const std::weak_ptr<Endpoint>& endpoint);
  void start_async(const EndpointPointer& endpoint);
  void run_async(const EndpointPointer& endpoint);
  bool start_polled(const EndpointPointer& endpoint) SOFTDPU_REQUIRES(endpoint->mutex_);
  void stop_polled(const EndpointPointer& endpoint) SOFTDPU_REQUIRES(endpoint->mutex_);
  void check_polled();
  void trim_idle_rings();
  Clock::duration quiet_time(const Endpoint& endpoint) const {
    return now_ - std::max(endpoint.last_work_, endpoint.last_heard_);
  }
  enum class LastLook { recent, unknown };
  void record_polls(const Endpoint& endpoint, LastLook last_look) const
      SOFTDPU_REQUIRES(endpoint.mutex_);
  Clock::duration since_polled(const Endpoint& endpoint, LastLook last_look) const
      SOFTDPU_REQUIRES(endpoint.mutex_);

  EventFd interruption_;

  Mutex mutex_;  // nothing else is locked or destroyed under it
  std::unordered_map<uint32_t, std::weak_ptr<Endpoint>> doorbells_ SOFTDPU_GUARDED_BY(mutex_);
  uint32_t last_doorbell_ SOFTDPU_GUARDED_BY(mutex_) = 0;
  std::vector<uint32_t> notified_ SOFTDPU_GUARDED_BY(mutex_);
  // from their request until armed
  std::set<std::weak_ptr<Endpoint>, std::owner_less<>> busy_ SOFTDPU_GUARDED_BY(mutex_);
  std::multimap<Clock::time_point, std::weak_ptr<Endpoint>> alarms_ SOFTDPU_GUARDED_BY(mutex_);

  // The service thread's alone.
  Clock::time_point now_, next_tick_, next_trim_;
  std::vector<std::pair<std::weak_ptr<Endpoint>, bool>> requests_;  // and whether by a doorbell
  std::vector<EndpointPointer> async_, polled_;
  std::vector<std::weak_ptr<Endpoint>> untrimmed_;
  std::vector<std::shared_ptr<PollSet>> stale_sets_;
};

}  // namespace softdpu::fabric
