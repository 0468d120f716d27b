// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <atomic>
#include <condition_variable>
#include <thread>
#include <vector>

#include "base/os/mutex.hpp"

namespace softdpu::doca_verbs {

class SendQueue;

/// Ends a context's wait requests. A program that polls does that itself, but it need not poll. And
/// a completion queue's events are the program's, so a thread of ours looks at least once a
/// millisecond for as long as anything is held back. Thread-safe.
class WaitWatcher {
 public:
  ~WaitWatcher();

  /// Watches the queue until it holds nothing back.
  void add(SendQueue& queue);
  /// Once this returns, the queue is not being looked at.
  void remove(SendQueue& queue);

  /// For pollers, which hold no lock.
  void advance() {
    if (has_queues_.load(std::memory_order_relaxed)) [[unlikely]]
      try_to_release();
  }

 private:
  void try_to_release();
  void release() SOFTDPU_REQUIRES(mutex_);
  void watch();

  Mutex mutex_;  // before a SendQueue's
  std::condition_variable changed_;
  std::vector<SendQueue*> queues_ SOFTDPU_GUARDED_BY(mutex_);
  bool has_news_ SOFTDPU_GUARDED_BY(mutex_) = false, closing_ SOFTDPU_GUARDED_BY(mutex_) = false;
  std::atomic<bool> has_queues_{false};  // a hint, written under the mutex
  std::thread thread_;                   // from the first add()
};

}  // namespace softdpu::doca_verbs
