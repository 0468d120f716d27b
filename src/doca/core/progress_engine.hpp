#pragma once

#include <doca_pe.h>

#include <atomic>
#include <memory>
#include <vector>

#include "base/fd.hpp"
#include "base/object.hpp"

namespace softdpu::fabric {
class PollSet;
}

namespace softdpu::core {

class Context;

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
  friend class ProgressEngine;

  void raise();

  std::atomic<bool> armed_{false};
  EventFd event_;
  std::shared_ptr<fabric::PollSet> agents_;
};

/// Takes its contexts in turn and lets each deliver one thing. One thread uses it at a time.
class ProgressEngine : public Object {
 public:
  static constexpr Kind kind{"progress engine"};

  ProgressEngine();

  const std::shared_ptr<Notifier>& notifier() const { return notifier_; }

  /// For Agent::join(): the engine polls these, and hands them to the service thread to sleep.
  const std::shared_ptr<fabric::PollSet>& agents();

  /// Makes the handle readable whenever `descriptor` is. Unwatch it before closing it.
  void watch(int descriptor);
  void unwatch(int descriptor);

  Status connect(Context& context);
  Result<bool> progress();
  size_t tasks_in_flight() const;

  int notification_handle() const { return handle_.get(); }
  void request_notification();
  void clear_notification();
  Status set_event_mode(uint32_t mode);

  Status prepare_destroy() const;

 private:
  friend class Context;

  void disconnect(Context& context);
  [[gnu::cold]] Status reentered() const;

  std::shared_ptr<Notifier> notifier_;
  Fd handle_;  // an epoll descriptor
  std::vector<Context*> contexts_;
  size_t next_ = 0;  // whose turn it is
  bool has_agents_ = false;
  bool in_progress_ = false;
  doca_pe_event_mode mode_ = DOCA_PE_EVENT_MODE_PROGRESS_SELECTIVE;
};

}  // namespace softdpu::core
