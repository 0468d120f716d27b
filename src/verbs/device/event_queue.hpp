// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <infiniband/verbs.h>

#include <condition_variable>
#include <deque>
#include <optional>
#include <unordered_map>

#include "base/os/fd.hpp"
#include "base/os/mutex.hpp"

namespace softdpu::verbs::device {

/// Events behind a descriptor that behaves like the kernel's: it can be polled, and reading blocks
/// unless the program has set O_NONBLOCK. The descriptor counts the events that wait.
class EventQueue {
 public:
  struct Event {
    void* object;
    ibv_event_type type{};  // for asynchronous events
  };

  EventQueue();
  int fd() const { return fd_.get(); }

  void push(Event event);

  /// Empty with errno set if the read failed. A cancellation point that holds no lock.
  std::optional<Event> pop();

  void acknowledge(void* object, unsigned count);

  /// Drops the object's waiting events, and waits until those that were read are acknowledged.
  void forget(void* object, const char* function);

 private:
  Fd fd_;
  Mutex mutex_;
  std::condition_variable acknowledged_;
  std::deque<Event> waiting_ SOFTDPU_GUARDED_BY(mutex_);
  std::unordered_map<void*, int64_t> unacknowledged_ SOFTDPU_GUARDED_BY(mutex_);
};

}  // namespace softdpu::verbs::device
