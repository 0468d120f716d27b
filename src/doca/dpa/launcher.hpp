// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_dpa.h>

#include <map>
#include <memory>

#include "base/os/mutex.hpp"
#include "doca/core/sync_event/sync_event.hpp"
#include "doca/dpa/activity.hpp"
#include "doca/dpa/gate.hpp"

namespace softdpu::dpa {

class Process;

/// Runs the RPCs and kernel launches of one started context. Thread-safe.
///
/// Workers and watches may hold this after close(), but by then none touches the process.
class Launcher : public std::enable_shared_from_this<Launcher> {
 public:
  struct Order {
    core::SyncEvent* wait_event;  // either may be null
    uint64_t threshold;
    core::SyncEvent* completion_event;
    core::SyncUpdate completion;
    uint32_t thread_count;
    doca_dpa_func_t* function;
  };

  Launcher(Process& process, const Object& context)
      : process_(process),
        context_(context.handle()),
        context_name_(context.name()),
        rpcs_(context_name_, "started") {}

  /// Runs the function on this thread: no hand-off is as fast, and a backtrace shows the caller.
  Result<uint64_t> rpc(doca_dpa_func_t* function, va_list arguments);

  Status launch(const Order& order, va_list arguments);

  /// Waits for what runs, then drops the launches that still wait for their event.
  void close();

 private:
  struct Launch;
  struct Waiting {
    std::shared_ptr<Launch> launch;
    core::SyncWatch watch;
  };

  Status require_open() const;
  void release(uint64_t number, bool met);
  void begin(const std::shared_ptr<Launch>& launch);
  void refuse(Launch& launch, const std::exception_ptr& cause);
  void run_rank(Launch& launch, uint32_t rank);
  void leave(Launch& launch, uint32_t ranks);

  Process& process_;
  const Handle context_;
  const std::string context_name_;
  Gate gate_;
  Activity rpcs_;
  std::atomic<bool> closed_{false};  // written under the mutex

  Mutex mutex_;  // never held around a call to a sync event
  std::map<uint64_t, Waiting> waiting_ SOFTDPU_GUARDED_BY(mutex_);
  uint64_t launches_ SOFTDPU_GUARDED_BY(mutex_) = 0;
};

}  // namespace softdpu::dpa
