// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <algorithm>
#include <atomic>
#include <memory>
#include <vector>

#include "base/os/mutex.hpp"
#include "doca/core/engine/notifier.hpp"

namespace softdpu::core {

/// Events for a context's callbacks, in order. Any thread posts, and the engine's thread takes.
/// Entries are reused with whatever memory they own, so a steady stream allocates nothing.
template <class Event>
class Mailbox {
 public:
  /// Before anything is posted.
  void connect(std::shared_ptr<ContextWaker> waker) { waker_ = std::move(waker); }
  /// For an event that the context's arm() finds by itself, under a lock that the caller holds.
  void wake() const { waker_->notify_under_lock(); }

  /// `fill` is given an entry that may hold an earlier event.
  template <class Fill>
  void emplace(Fill fill) {
    const Lock lock(mutex_);
    const size_t count = size();
    if (count == ring_.size()) {
      const auto oldest = static_cast<ptrdiff_t>(std::exchange(first_, 0));
      std::rotate(ring_.begin(), ring_.begin() + oldest, ring_.end());
      ring_.resize(count * 2 + 4);
    }
    fill(ring_[(first_ + count) % ring_.size()]);
    count_.store(count + 1, std::memory_order_relaxed);
    wake();
  }
  void post(const Event& event) {
    emplace([&event](Event& entry) { entry = event; });
  }

  /// Swaps the oldest event with `event`. False if there is none.
  bool take(Event& event) {
    if (size() == 0) return false;
    const Lock lock(mutex_);
    std::swap(event, ring_[first_]);
    first_ = (first_ + 1) % ring_.size();
    count_.store(size() - 1, std::memory_order_relaxed);
    return true;
  }
  void clear() {
    for (Event event; take(event);) {
    }
  }

  /// A hint, which takes no lock.
  size_t size() const { return count_.load(std::memory_order_relaxed); }
  /// For the context's arm().
  bool has_events() const {
    const Lock lock(mutex_);
    return size() != 0;
  }

 private:
  std::shared_ptr<ContextWaker> waker_;

  mutable Mutex mutex_;
  std::vector<Event> ring_ SOFTDPU_GUARDED_BY(mutex_);
  size_t first_ SOFTDPU_GUARDED_BY(mutex_) = 0;
  std::atomic<size_t> count_{0};
};

}  // namespace softdpu::core
