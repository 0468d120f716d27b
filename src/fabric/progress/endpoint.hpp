// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <optional>
#include <vector>

#include "base/os/light_mutex.hpp"
#include "base/os/wait.hpp"

namespace softdpu::fabric {

struct StatsEntry;
class Channel;
class PollSet;
class Scheduler;

/// Something that owns channels and must react to them whether or not the program calls us: a
/// queue pair, a Comch connection. While the program polls one of its PollSets, the polling thread
/// runs it. Otherwise its peers ring, and the process's service thread runs it.
///
/// Make endpoints with std::make_shared. The service thread may hold one a little longer than its
/// owner does, so an owner that is done with it drops its channels, under the lock, first.
class Endpoint : public std::enable_shared_from_this<Endpoint> {
 public:
  virtual ~Endpoint();
  Endpoint(const Endpoint&) = delete;
  Endpoint& operator=(const Endpoint&) = delete;

  /// Guards the endpoint and every call on its channels. Never hold two endpoints' locks at once,
  /// unless the second is a sync event's export, which takes no other.
  LightMutex& mutex() const SOFTDPU_LOCKING(lock_returned(mutex_)) { return mutex_; }

  /// Takes the lock and runs progress() on this thread, until there is no more to do.
  bool run();

  /// Has the service thread run progress() soon, or at `when`. Any thread; any locks held.
  void wake();
  void wake_at(Clock::time_point when);

  /// Whether it is `when` yet; if not, the endpoint runs then. Lock held.
  bool has_reached(Clock::time_point when) SOFTDPU_REQUIRES(mutex_);

  /// Takes the lock. Empty if there is nothing to show.
  std::optional<StatsEntry> stats();

 protected:
  Endpoint();

  /// Does a bounded amount of what can be done now, and says whether there was any. Runs with the
  /// lock held, after a message arrived, the peer consumed ours or changed a register, or a channel
  /// was accepted or ended. It must not block or call the program.
  virtual bool progress() SOFTDPU_REQUIRES(mutex_) = 0;

  /// Improves on what the channels alone say, with the lock held. False hides the endpoint.
  virtual bool describe(StatsEntry&) SOFTDPU_REQUIRES(mutex_) { return true; }
  virtual bool has_stats_without_channels() const { return false; }

  /// Lets the pollers of `set` run this endpoint. Lock held, or in the constructor.
  void join(std::shared_ptr<PollSet> set) SOFTDPU_REQUIRES(mutex_);
  /// Undoes one join(). Lock held.
  void leave(const std::shared_ptr<PollSet>& set) SOFTDPU_REQUIRES(mutex_);

  mutable LightMutex mutex_;

 private:
  friend class Channel;
  friend class PollSet;
  friend class Scheduler;

  bool run_locked() SOFTDPU_REQUIRES(mutex_);
  bool run_polled();
  bool arm_and_run() SOFTDPU_REQUIRES(mutex_);
  void catch_up() SOFTDPU_REQUIRES(mutex_);
  void adopt(Channel& channel) SOFTDPU_REQUIRES(mutex_);

  std::vector<Channel*> channels_ SOFTDPU_GUARDED_BY(mutex_);
  std::vector<std::shared_ptr<PollSet>> sets_ SOFTDPU_GUARDED_BY(mutex_);
  // how often each of those has been joined
  std::vector<uint32_t> joins_ SOFTDPU_GUARDED_BY(mutex_);
  bool worked_ SOFTDPU_GUARDED_BY(mutex_) = false;  // since the scheduler last looked
  // what has_reached() last set an alarm for
  Clock::time_point awaited_ SOFTDPU_GUARDED_BY(mutex_);
  // The shared lines that its next run will read. Pollers write these under the lock and prefetch
  // them without it, so that the misses overlap; a stale address does no harm.
  std::array<std::atomic<const void*>, 4> watched_lines_;
  Scheduler& scheduler_;
  // what peers ring; given with the first channel
  uint32_t doorbell_ SOFTDPU_GUARDED_BY(mutex_) = 0;

  // The service thread's alone.
  enum class ProgressMode { armed, async, polled } mode_ = ProgressMode::armed;
  Clock::time_point last_work_, last_heard_;
  bool trim_due_ = false;
};

}  // namespace softdpu::fabric
