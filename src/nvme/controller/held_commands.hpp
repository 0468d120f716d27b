// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <condition_variable>
#include <functional>
#include <list>
#include <memory>
#include <thread>

#include "base/inject/chaos.hpp"
#include "base/os/fd.hpp"
#include "base/os/mutex.hpp"
#include "nvme/controller/drive_faults.hpp"
#include "nvme/controller/operation.hpp"

namespace softdpu::nvme {

/// A queue's commands that `--fault` or `--chaos` keeps from starting. A write keeps its turn
/// meanwhile, so writes to the same blocks still land in order. For the queue's thread.
class HeldCommands {
 public:
  /// Null without either option.
  static std::unique_ptr<HeldCommands> if_needed();
  ~HeldCommands();

  void add(Operation& operation, const Submission& command);

  /// Hands over those whose time has come, which may be done(). Has `wake`, unless it is null,
  /// raised when more are due.
  void release(const std::shared_ptr<EventFd>& wake, const std::function<void(Operation&)>& begin);

  /// Has the next release() fail them all.
  void abort();

 private:
  struct Held {
    Operation* operation;
    DriveFault fault;
    Clock::time_point due;
  };

  void ring_when_due(const EventFd& wake);

  Chaos chaos_{Chaos::Purpose::drive_commands};
  std::list<Held> held_;

  std::thread alarm_thread_;
  Mutex mutex_;
  std::condition_variable alarm_changed_;
  Clock::time_point alarm_ SOFTDPU_GUARDED_BY(mutex_) = Clock::time_point::max();
  bool quitting_ SOFTDPU_GUARDED_BY(mutex_) = false;
};

}  // namespace softdpu::nvme
