// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <infiniband/verbs.h>

#include <functional>
#include <list>
#include <thread>

#include "base/os/fd.hpp"
#include "base/os/mutex.hpp"

namespace softdpu::core {

/// Reads the asynchronous events of a system RDMA device that we have opened, on a thread of its
/// own, and passes each to every subscriber. Thread-safe.
class AsyncEvents {
 public:
  /// Runs on that thread, while the event's object is sure to exist.
  using Handler = std::function<void(const ibv_async_event&)>;

  /// Its destruction waits for a running handler.
  class Subscription {
   public:
    Subscription(AsyncEvents& events, Handler handler);
    ~Subscription();
    Subscription(const Subscription&) = delete;
    Subscription& operator=(const Subscription&) = delete;

    /// False once the events are left to the program.
    bool is_served() const { return !events_.stopped_.load(); }

   private:
    AsyncEvents& events_;
    std::list<Handler>::iterator place_;
  };

  explicit AsyncEvents(ibv_context* device);
  ~AsyncEvents();

  /// The program has been given the device, and would miss each event that we took.
  void stop();

 private:
  void serve();

  ibv_context* const device_;
  EventFd stopping_;
  std::atomic<bool> stopped_{false};
  Mutex mutex_;  // held while they run
  std::list<Handler> handlers_ SOFTDPU_GUARDED_BY(mutex_);
  std::thread thread_;
};

/// Whether `event` says that the device has failed, or a queue whose context pointer is `owner`.
bool is_fatal_for(const ibv_async_event& event, const void* owner);

}  // namespace softdpu::core
