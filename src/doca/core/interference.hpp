#pragma once

#include <deque>
#include <memory>
#include <unordered_map>

#include "base/chaos.hpp"
#include "base/fault_rule.hpp"
#include "base/fd.hpp"
#include "doca/core/task.hpp"

namespace softdpu::core {

/// What --fault, --chaos and --trace do with the tasks of one context. It exists only if one of
/// them is on, so that they otherwise cost a test of a pointer. For the engine's thread.
class Interference {
 public:
  static std::unique_ptr<Interference> if_wanted(Context& context);
  explicit Interference(Context& context);

  /// Stands in for Task::launch().
  Status launch(Task& task, uint32_t flags);
  /// Stands in for Task::withdraw().
  bool withdraw(Task& task);

  /// Launches the tasks that were submitted without FLUSH.
  void flush();
  /// The context is stopping, so those are never launched.
  void drop_held();
  /// Comes before Context::poll().
  void poll();

  void completed(Task& task);
  /// Whether the completed task's callback may run yet.
  bool is_due(const Task& task);
  /// The task is about to be delivered, or was freed in flight.
  void ended(Task& task, const char* how);

  /// Whether poll() has work now. `next` is the completion that is waiting for its time, if any;
  /// the engine's handle becomes readable at that time.
  bool arm(const Task* next);

 private:
  struct Flight {
    uint64_t serial = 0;
    FaultEffect fault;
    Clock::time_point due;
    uint32_t flags = 0;
    bool complete = false;
  };

  FaultEffect next_fault(const Task& task);
  Status start(Task& task, Flight& flight);
  void launch_flushed();
  void fail_in_turn();
  bool is_behind_another(const Task& task) const;
  void set_alarm(Clock::time_point when);

  Context& context_;
  const bool traced_, faulted_;
  Chaos chaos_{Chaos::Purpose::completions};

  std::unordered_map<const Task*, Flight> flights_;
  uint64_t submitted_ = 0;
  /// A submission that was refused, as with AGAIN, leaves its fault to the next of its type.
  std::unordered_map<const TaskPoolBase*, FaultEffect> unspent_;

  // These have not been launched.
  std::deque<Task*> held_;     // submitted without FLUSH
  std::deque<Task*> flushed_;  // but the context answers AGAIN
  std::deque<Task*> failing_;  // each fails once the earlier tasks of its type have completed
  Clock::time_point stall_at_ = Clock::time_point::max();

  Fd alarm_;
};

}  // namespace softdpu::core
