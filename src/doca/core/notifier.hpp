#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "base/fd.hpp"
#include "base/object.hpp"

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
  void ring();

  /// The same without the fence, for work published under a lock that the context's arm() takes.
  void ring_under_lock() {
    if (armed()) [[unlikely]]
      raise();
  }

  bool armed() const { return armed_.load(std::memory_order_relaxed); }

 private:
  friend class Bell;
  friend class ProgressEngine;

  void raise();

  std::atomic<bool> armed_{false};
  EventFd event_;
  std::shared_ptr<fabric::PollSet> agents_;

  std::mutex roused_mutex_;  // guards these two; the engine reads the flag without it, as a hint
  std::vector<Handle> roused_;
  std::atomic<bool> any_roused_{false};
};

/// The Notifier as one context's helpers use it: it also brings the context back from dozing.
///
/// The context sets `dozing_` and then calls its arm(), which takes the locks that ringers hold.
class Bell {
 public:
  Bell(std::shared_ptr<Notifier> notifier, Handle context)
      : notifier_(std::move(notifier)), context_(context) {}

  void ring_under_lock() {
    if (dozing_.load(std::memory_order_relaxed)) [[unlikely]]
      rouse();
    notifier_->ring_under_lock();
  }

  void set_dozing(bool dozing) { dozing_.store(dozing, std::memory_order_relaxed); }

 private:
  void rouse();

  const std::shared_ptr<Notifier> notifier_;
  const Handle context_;
  std::atomic<bool> dozing_{false};  // the engine sets it; the engine or the first ringer clears it
};

}  // namespace softdpu::core
