// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <pthread.h>

#include <atomic>
#include <memory>
#include <vector>

#include "base/os/mutex.hpp"
#include "base/os/thread.hpp"
#include "base/os/uncancellable.hpp"
#include "base/util/immortal.hpp"

namespace softdpu {

/// The one `Service` of this process, with a thread that runs its serve() for ever. A forked child
/// has neither, until it starts its own.
template <class Service>
class PerProcess {
 public:
  /// Null until start().
  static Service* current() { return current_.load(std::memory_order_acquire); }

  /// Makes it from `argument`, unless another thread just has.
  template <class Argument>
  static Service& start(const char* thread_name, const Argument& argument) {
    static Immortal<Started> started;
    [[maybe_unused]] static const int fork_handler = pthread_atfork(nullptr, nullptr, [] {
      current_.store(nullptr, std::memory_order_relaxed);
      std::construct_at(&started->mutex);  // its holder, if any, did not come along
    });

    const Uncancellable uncancellable;
    const Lock lock(started->mutex);
    if (Service* running = current()) return *running;
    started->all.reserve(started->all.size() + 1);
    auto fresh = std::make_unique<Service>(argument);
    Service* service = fresh.get();
    start_thread(thread_name, [service] { service->serve(); }).detach();
    started->all.push_back(std::move(fresh));
    current_.store(service, std::memory_order_release);
    return *service;
  }

 private:
  struct Started {
    Mutex mutex;
    // this process's, after its ancestors'
    std::vector<std::unique_ptr<Service>> all SOFTDPU_GUARDED_BY(mutex);
  };

  static inline std::atomic<Service*> current_{nullptr};  // released by start(), under the mutex
};

}  // namespace softdpu
