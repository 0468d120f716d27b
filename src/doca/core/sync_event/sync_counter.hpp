// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <thread>
#include <vector>

#include "base/os/mutex.hpp"
#include "base/os/wait.hpp"

namespace softdpu::core {

class Notifier;

/// What a waiter wants of a sync event's value, once that is ANDed with `mask`.
struct SyncCondition {
  enum class Test : uint8_t { greater, at_least, equal, not_equal } test;
  uint64_t operand;
  uint64_t mask = ~uint64_t{0};

  bool holds(uint64_t value) const {
    value &= mask;
    switch (test) {
      case Test::greater: return value > operand;
      case Test::at_least: return value >= operand;
      case Test::equal: return value == operand;
      case Test::not_equal: return value != operand;
    }
    return false;
  }
};

struct SyncUpdate {
  enum class Kind : uint64_t { set, add } kind;
  uint64_t operand;
};

/// The value of a sync event and those who wait on it. Thread-safe.
///
/// Each update tests every waiter, under `mutex_`, so one that sleeps misses no passing value.
/// The word itself is atomic, as readers take no lock and RDMA peers store to it directly.
class SyncCounter {
 public:
  enum class Outcome : uint8_t { pending, met, abandoned };

  /// Enlisted by its owner, who must delist it unless it has seen an outcome.
  struct Waiter {
    SyncCondition condition{};
    Notifier* notifier = nullptr;  // notified after `outcome` is stored
    bool follows_update = false;   // of an import, whose own value is too old to judge it
    uint64_t id = 0;               // the counter's
    std::atomic<Outcome> outcome{Outcome::pending};  // release-stored under the counter's lock
  };
  using Action = std::function<void(bool met)>;

  SyncCounter() = default;
  ~SyncCounter();
  SyncCounter(const SyncCounter&) = delete;
  SyncCounter& operator=(const SyncCounter&) = delete;

  uint64_t* word() const { return word_.load(std::memory_order_acquire); }
  uint64_t value() const { return std::atomic_ref(*word()).load(std::memory_order_acquire); }

  /// Returns the value before.
  uint64_t apply(SyncUpdate update);

  /// Someone else has stored to the word.
  void notice_store();

  /// Stores that nobody announces may come, so a thread looks for them while anyone waits.
  void poll_for_stores();
  bool polls_for_stores() const { return polls_.load(); }

  /// Keeps the value at `word`, as found there. Null brings the value back to our own word.
  void move_to(uint64_t* word);

  /// No update will come: ends every wait that is not met, now and from now on.
  void abandon();

  void enlist(Waiter& waiter);
  void delist(Waiter& waiter);

  /// For an enlisted waiter, which it leaves delisted. Still pending if `cancelled` ended the wait.
  Outcome await(Waiter& waiter, const std::atomic<bool>* cancelled);
  /// Leaves the waiter enlisted. False if it has no outcome by then.
  bool ends_by(const Waiter& waiter, Clock::time_point deadline);
  void wake_waiters() { wakeup_.notify_all(); }

  /// Returns an id for forget().
  uint64_t watch(SyncCondition condition, Action action);
  void forget(uint64_t id);

  /// For an import, whose exporter sees values that this counter does not. Ids count up, and cover
  /// waiters and watchers alike.
  struct Waits {
    std::map<uint64_t, SyncCondition> by_id;
    uint64_t last_id;
  };
  Waits waits();
  uint64_t last_wait_id() const { return last_id_.load(); }
  void meet(uint64_t id);

 private:
  struct Watcher {
    uint64_t id;
    SyncCondition condition;
    Action action;
  };

  /// Ends the waits that `value` meets, and that of `met_id`. Releases the lock to run their
  /// actions.
  void settle(uint64_t value, Lock<Mutex> lock, uint64_t met_id = 0) SOFTDPU_UNCHECKED_LOCKING;
  void run_poller();

  uint64_t own_word_ = 0;
  std::atomic<uint64_t*> word_{&own_word_};
  Wakeup wakeup_;

  Mutex mutex_;  // the atomics are also read without it
  std::vector<Waiter*> waiters_ SOFTDPU_GUARDED_BY(mutex_);
  std::vector<Watcher> watchers_ SOFTDPU_GUARDED_BY(mutex_);
  std::atomic<uint64_t> last_id_{0};
  std::atomic<bool> polls_{false};
  std::atomic<bool> abandoned_{false};
  std::atomic<bool> awaited_{false};
  Wakeup poller_wakeup_;
  std::thread poller_;
};

/// A pending SyncCounter::watch(). Destroying it cancels. It may outlive the event.
class SyncWatch {
 public:
  SyncWatch() = default;
  SyncWatch(std::shared_ptr<SyncCounter> counter, uint64_t id)
      : counter_(std::move(counter)), id_(id) {}
  SyncWatch(SyncWatch&&) noexcept = default;
  SyncWatch& operator=(SyncWatch other) noexcept {
    std::swap(counter_, other.counter_);
    std::swap(id_, other.id_);
    return *this;
  }
  /// Does not wait for an action that is running.
  ~SyncWatch() {
    if (counter_) counter_->forget(id_);
  }

 private:
  std::shared_ptr<SyncCounter> counter_;
  uint64_t id_ = 0;
};

}  // namespace softdpu::core
