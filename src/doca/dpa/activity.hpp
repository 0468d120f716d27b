// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <atomic>
#include <string>

#include "base/os/mutex.hpp"
#include "fabric/process/stats.hpp"

namespace softdpu::dpa {

/// What a DPA thread, a launch or a context's RPCs are doing, for `softdpu top` and for the host's
/// waits. Thread-safe; the counts publish nothing.
class Activity {
 public:
  /// `ranks` of it wait for a sync event, for as long as this exists.
  class Wait {
   public:
    /// A `shared` event is one that another process may set.
    Wait(Activity& activity, std::string what, bool shared, uint32_t ranks = 1);
    ~Wait();
    Wait(const Wait&) = delete;
    Wait& operator=(const Wait&) = delete;

   private:
    Activity& activity_;
    const uint32_t ranks_;
    const bool shared_;
  };

  /// `when_idle` is its state while nothing of it runs.
  Activity(std::string name, const char* when_idle)
      : when_idle_(when_idle), name_(std::move(name)) {}

  void rename(std::string name);
  void set_idle_state(const char* state) { when_idle_.store(state, std::memory_order_relaxed); }
  void begin(uint32_t ranks = 1) { begun_.fetch_add(ranks, std::memory_order_relaxed); }
  void end(uint32_t ranks = 1) { ended_.fetch_add(ranks, std::memory_order_relaxed); }

  /// The completion contexts that may activate it.
  std::atomic<uint32_t> completions{0};

 private:
  void describe(fabric::StatsEntry& entry) const;

  std::atomic<const char*> when_idle_;
  std::atomic<uint64_t> begun_{0}, ended_{0};

  mutable Mutex mutex_;  // taken under the list of StatsSources, and held around no other lock
  std::string name_ SOFTDPU_GUARDED_BY(mutex_);
  std::string waits_for_ SOFTDPU_GUARDED_BY(mutex_);  // the latest wait's
  uint64_t waits_ SOFTDPU_GUARDED_BY(mutex_) = 0;
  uint32_t waiting_ SOFTDPU_GUARDED_BY(mutex_) = 0;
  uint32_t waiting_for_peers_ SOFTDPU_GUARDED_BY(mutex_) = 0;

  fabric::StatsSource stats_{[this](fabric::StatsEntry& entry) { describe(entry); }};
};

}  // namespace softdpu::dpa
