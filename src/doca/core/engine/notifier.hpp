// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "base/api/object.hpp"
#include "base/os/fd.hpp"
#include "base/os/mutex.hpp"

namespace softdpu::fabric {
class PollSet;
}

namespace softdpu::core {

/// Wakes a program that sleeps on an engine's handle. For any thread; it may outlive the engine.
///
/// The engine sets `armed_`, fences, then asks each context for work (Context::arm). Whoever makes
/// work publishes it, fences, then reads `armed_`. One of them sees the other.
class Notifier {
 public:
  Notifier();

  /// Call after publishing work. No system call unless the program asked to be woken.
  void notify();

  /// The same without the fence, for work published under a lock that the context's arm() takes.
  void notify_under_lock() {
    if (armed()) [[unlikely]]
      raise();
  }

  bool armed() const { return armed_.load(std::memory_order_relaxed); }

 private:
  friend class ContextWaker;
  friend class ProgressEngine;

  void raise();

  std::atomic<bool> armed_{false};
  EventFd event_;
  std::shared_ptr<fabric::PollSet> poll_set_;

  Mutex unparked_mutex_;  // the engine reads the flag without it, as a hint
  std::vector<Handle> unparked_ SOFTDPU_GUARDED_BY(unparked_mutex_);
  std::atomic<bool> any_unparked_{false};
};

/// Wakes the engine for one context, and unparks that context.
///
/// The context sets `parked_` and then calls its arm(), which takes the locks that notifiers hold.
class ContextWaker {
 public:
  ContextWaker(std::shared_ptr<Notifier> notifier, Handle context)
      : notifier_(std::move(notifier)), context_(context) {}

  void notify_under_lock() {
    if (parked_.load(std::memory_order_relaxed)) [[unlikely]]
      unpark();
    notifier_->notify_under_lock();
  }

  void set_parked(bool parked) { parked_.store(parked, std::memory_order_relaxed); }

 private:
  void unpark();

  const std::shared_ptr<Notifier> notifier_;
  const Handle context_;
  std::atomic<bool> parked_{
      false};  // the engine sets it; the engine or the first notifier clears it
};

}  // namespace softdpu::core
