// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <atomic>
#include <functional>
#include <vector>

#include "base/api/status.hpp"
#include "base/os/light_mutex.hpp"
#include "base/util/counter.hpp"

namespace softdpu::core {

class Task;

/// The tasks of a context, each in a slot from its submission until its callback. Positions only
/// count up:
///
///   delivered() <= finished() <= submitted()
///
/// The owner, usually the engine's thread, pushes and pops. Whoever ends a task's work finishes it,
/// on any thread, which moves finished() on by one. A task that ends out of turn first swaps slots
/// with the oldest unfinished one, so callbacks run in the order of finishing.
///
/// Ordering: a task reaches its finisher through a library's lock. Finishers hold `mutex_` and
/// release-store `finished_`, which the owner acquires; the slots below that are the owner's alone.
/// `mutex_` is taken last of all locks, but for those of `wake`.
class TaskQueue {
 public:
  /// Finishes a run of tasks with one lock and one wake-up. They may be in different queues.
  class Finisher {
   public:
    Finisher() = default;
    ~Finisher() { leave(); }
    Finisher(const Finisher&) = delete;
    Finisher& operator=(const Finisher&) = delete;

    /// The owner may have the task back as soon as the next call, or the destructor, begins.
    void finish(Task& task) SOFTDPU_UNCHECKED_LOCKING;

   private:
    void leave() SOFTDPU_UNCHECKED_LOCKING;

    TaskQueue* queue_ = nullptr;
    uint64_t finished_ = 0;  // what leave() will store in that queue
  };

  static void finish(Task& task, Status outcome = {});

  TaskQueue() = default;
  /// Waits for a finisher that has yet to leave.
  ~TaskQueue() { const auto held = lock(); }

  /// Call before another thread can finish a task; until then the queue takes no lock. `wake` runs
  /// after each run of tasks, under the lock that has_finished() takes.
  void share(std::function<void()> wake) { wake_ = std::move(wake); }
  bool is_shared() const { return static_cast<bool>(wake_); }
  /// For an event that is not a task.
  void wake() const { wake_(); }

  // The rest is for the owner. Any thread may read the counts.

  uint64_t submitted() const { return submitted_; }
  uint64_t finished() const { return finished_.load(std::memory_order_acquire); }
  uint64_t delivered() const { return delivered_; }
  /// How many of those slots were tombstones.
  uint64_t skipped() const { return skipped_; }
  bool has_finished() const;
  bool is_finished(const Task& task) const;
  /// Whether `holds` for a task that has not been delivered. It runs under the lock.
  bool any_task(const std::function<bool(const Task&)>& holds) const;

  void push(Task& task);
  /// Takes back the last push, of a task that no finisher has seen.
  void unpush() { --submitted_; }

  /// A finished task; null for one that was erased.
  Task* at(uint64_t position) const { return slots_[position & mask_]; }
  void pop() { ++delivered_; }
  void skip_tombstones();
  /// Pops the oldest finished task. Null if there is none.
  Task* take();
  /// These are for finished tasks. A tombstone keeps an erased task's slot until its turn.
  void erase(const Task& task);
  void move_up(Task& task, uint64_t position);

 private:
  // The lock is taken only if the queue is shared, which clang's analysis cannot follow.
  std::unique_lock<LightMutex> lock() const {
    return wake_ ? std::unique_lock(mutex_) : std::unique_lock<LightMutex>();
  }
  Task*& slot(uint64_t position) { return slots_[position & mask_]; }
  void place(Task& task, uint64_t position);
  [[gnu::cold, gnu::noinline]] void grow();

  std::vector<Task*> slots_{nullptr};  // a power of two; the owner replaces it under the lock
  uint64_t mask_ = 0;
  Counter submitted_, delivered_, skipped_;
  std::atomic<uint64_t> finished_{0};
  mutable LightMutex mutex_;
  std::function<void()> wake_;
};

}  // namespace softdpu::core
