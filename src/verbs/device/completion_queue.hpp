// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <span>

#include "base/os/mutex.hpp"
#include "base/util/counter.hpp"
#include "fabric/progress/poll_set.hpp"
#include "verbs/device/context.hpp"
#include "verbs/device/extendable.hpp"
#include "verbs/device/work_queue.hpp"

namespace softdpu::verbs::device {

struct CompletionChannel : ibv_comp_channel {
  explicit CompletionChannel(ibv_context* context) : ibv_comp_channel{context, -1, 0} {
    fd = events.fd();
  }

  EventQueue events;
  Users users;
  const forks::Birth birth;
};

/// A send queue's slots stay taken until a completion of theirs, or of a later request, is polled.
/// That is what keeps a program that posts until ENOMEM from overrunning its completion queue.
struct SendSlots {
  Counter* freed = nullptr;  // a poller adds, under the queue's mutex; the requester reads
  uint32_t count = 0;
};

class Cq : public Extendable<ibv_cq, ibv_cq_ex> {
 public:
  Cq(ibv_context* context, int entries, void* cq_context, ibv_comp_channel* channel, int vector);

  /// Also does the work of the queue pairs that complete here, while there is traffic on them.
  int poll(std::span<ibv_wc> out);
  void request_notification(bool solicited_only);
  void resize(int entries);
  /// Refuses while a queue pair uses it; then waits for its events to be acknowledged.
  void prepare_destroy();

  /// For queue pairs, which hold their own lock.
  void push(ibv_wc completion, bool solicited = false, SendSlots freed = {});
  /// Drops the completions of a queue pair that is being reset or destroyed, as a ConnectX does.
  void purge(uint32_t qp_number);
  bool is_empty() const { return size_.load(std::memory_order_relaxed) == 0; }

  const std::shared_ptr<fabric::PollSet>& poll_set() const { return poll_set_; }

  Users users;
  const forks::Birth birth;

  /// Where the extended calls have got to.
  struct Cursor {
    Mutex batch;  // held from ibv_start_poll() to ibv_end_poll()
    ibv_wc current{};
  } cursor;

 private:
  enum class Armed { no, for_solicited, for_any };
  struct Entry {
    ibv_wc completion;
    SendSlots freed;
  };

  [[gnu::noinline]] void notify();
  [[gnu::cold, gnu::noinline]] void overrun(uint32_t qp_number) SOFTDPU_REQUIRES(mutex_);
  EventQueue& completion_events() const { return static_cast<CompletionChannel*>(channel)->events; }

  Users::Use uses_channel_;
  std::shared_ptr<EventQueue> async_events_;
  std::shared_ptr<fabric::PollSet> poll_set_;

  LightMutex mutex_;  // taken after a queue pair's lock
  WorkQueue<Entry> entries_ SOFTDPU_GUARDED_BY(mutex_);
  std::atomic<uint32_t> size_{0};  // entries_.size(), for an empty poll to read without the mutex
  Armed armed_ SOFTDPU_GUARDED_BY(mutex_) = Armed::no;
  bool overrun_ SOFTDPU_GUARDED_BY(mutex_) = false;
};

}  // namespace softdpu::verbs::device
