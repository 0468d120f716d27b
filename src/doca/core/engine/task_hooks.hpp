// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <unordered_map>

#include "base/inject/chaos.hpp"
#include "base/inject/fault_rule.hpp"
#include "base/os/fd.hpp"
#include "doca/core/engine/task.hpp"

namespace softdpu::core {

/// What --fault, --chaos and --trace do with the tasks of one context. It exists only if one of
/// them is on, so that they otherwise cost a test of a pointer. For the engine's thread.
class TaskHooks {
 public:
  static std::unique_ptr<TaskHooks> if_wanted(Context& context);
  explicit TaskHooks(Context& context);

  /// Stands in for Task::post().
  Status post(Task& task, uint32_t flags);
  /// Stands in for Task::try_cancel().
  bool try_cancel(Task& task);

  /// Posts the tasks that were submitted without FLUSH.
  void flush();
  /// The context is stopping, so those are never posted.
  void drop_held();
  /// Reports them if they have waited too long.
  void look_for_stall();

  /// Records the tasks that have finished since the last call, and gives the queue's
  /// position after them.
  [[gnu::noinline]] uint64_t record_finished();
  /// Whether the completed task's callback may run yet.
  [[gnu::noinline]] bool is_due(const Task& task);
  /// The task is about to be delivered, or was freed in flight.
  void ended(Task& task, const char* how);

  /// Has the engine's handle become readable when `next` is due, or with none, at a stall.
  void arm(const Task* next);

 private:
  struct Flight {
    uint64_t serial = 0;
    FaultEffect fault;
    Clock::time_point due;
    uint32_t flags = 0;
    bool doomed = false;  // never posted: it fails once it is the oldest of its type
  };

  /// The tasks of one type, under --fault.
  struct Line {
    std::map<uint64_t, Task*> incomplete;  // by serial
    std::optional<FaultEffect> unspent;    // left by a submission that was refused, as with AGAIN
  };

  FaultEffect next_fault(const Task& task);
  Status start(Task& task, Flight& flight);
  Task* leave_line(const Task& task, uint64_t serial);
  Task* fail_in_turn(Line& line);
  void set_alarm(Clock::time_point when);

  Context& context_;
  const bool traced_, faulted_;
  Chaos chaos_{Chaos::Purpose::completions};

  std::unordered_map<const Task*, Flight> flights_;
  uint64_t submitted_ = 0;
  std::unordered_map<const TaskPoolBase*, Line> lines_;
  uint64_t recorded_ = 0;  // a position in the context's queue

  std::deque<Task*> held_;  // submitted without FLUSH, and not posted
  Clock::time_point stall_at_ = Clock::time_point::max();

  Fd alarm_;
};

}  // namespace softdpu::core
