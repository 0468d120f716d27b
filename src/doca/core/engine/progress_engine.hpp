// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_pe.h>

#include <atomic>
#include <memory>
#include <vector>

#include "base/api/object.hpp"
#include "base/os/fd.hpp"
#include "doca/core/engine/notifier.hpp"

namespace softdpu::core {

class Context;

/// Takes its contexts in turn and lets each deliver one thing. One thread uses it at a time.
/// A context that allows it is parked once it has been quiet for a while, and then costs nothing.
class ProgressEngine : public Object {
 public:
  static constexpr Kind kind{"progress engine"};

  /// Marks an engine as in use by this thread for the length of a call, and reports a call that
  /// finds another thread's mark. Plain loads and stores will do: two threads that the program has
  /// ordered never see each other's mark, and two that race soon do.
  class OwnerCheck {
   public:
    /// `engine` may be null. The call must not be able to destroy it.
    OwnerCheck(ProgressEngine* engine, Call call) {
      if (!engine) return;
      if (engine->owner_.load(std::memory_order_relaxed)) {
        engine->admits(call);
        return;
      }
      engine->mark(call);
      marked_ = engine;
    }
    ~OwnerCheck() {
      if (marked_) marked_->unmark();
    }
    OwnerCheck(const OwnerCheck&) = delete;
    OwnerCheck& operator=(const OwnerCheck&) = delete;

   private:
    ProgressEngine* marked_ = nullptr;
  };

  ProgressEngine();

  /// As an OwnerCheck that leaves no mark. False if another thread is inside.
  bool admits(Call call) const {
    const void* owner = owner_.load(std::memory_order_relaxed);
    if (!owner || owner == __builtin_thread_pointer()) [[likely]]
      return true;
    report_second_thread(call);
    return false;
  }

  const std::shared_ptr<Notifier>& notifier() const { return notifier_; }

  /// For Endpoint::join(): the engine polls these, and hands them to the service thread to sleep.
  const std::shared_ptr<fabric::PollSet>& poll_set();

  /// Makes the handle readable whenever `descriptor` is. Unwatch it before closing it.
  void watch(int descriptor);
  void unwatch(int descriptor);

  Status connect(Context& context);
  bool progress(Call call);
  size_t tasks_in_flight() const;

  int notification_handle() const { return handle_.get(); }
  void request_notification();
  void clear_notification();
  Status set_event_mode(uint32_t mode);

  Status prepare_destroy() const;

 private:
  friend class Context;

  void mark(Call call) {
    owner_.store(__builtin_thread_pointer(), std::memory_order_relaxed);
    owned_from_.store(call.caller, std::memory_order_relaxed);
  }
  void unmark() { owner_.store(nullptr, std::memory_order_relaxed); }
  [[gnu::noinline]] bool look_for_work();
  void disconnect(Context& context);
  [[gnu::noinline]] void wake(Context& context);
  void unlink(Context& context);
  [[gnu::cold, gnu::noinline]] void take_unparked();
  [[gnu::cold, gnu::noinline]] Status reentered() const;
  [[gnu::cold, gnu::noinline]] void refuse_progress(Call call) const;
  [[gnu::cold, gnu::noinline]] void report_second_thread(Call call) const;

  std::shared_ptr<Notifier> notifier_;
  Fd handle_;  // an epoll descriptor
  std::vector<Context*> contexts_;
  Context* next_ = nullptr;  // whose turn it is, in the ring of those that are awake
  size_t awake_ = 0;
  bool has_poll_set_ = false;
  bool in_progress_ = false;
  std::atomic<const void*> owner_{nullptr};  // see OwnerCheck
  std::atomic<CodeAddress> owned_from_{CodeAddress::none};
  doca_pe_event_mode mode_ = DOCA_PE_EVENT_MODE_PROGRESS_SELECTIVE;
};

}  // namespace softdpu::core
