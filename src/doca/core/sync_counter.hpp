#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "base/wait.hpp"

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
    Notifier* notifier = nullptr;                    // rung after `outcome` is stored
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

  /// Keeps the value at `word`, as found there. Null brings the value back to our own word.
  void move_to(uint64_t* word);

  /// No update will come: ends every wait that is not met, now and from now on.
  void abandon();

  void enlist(Waiter& waiter);
  void delist(Waiter& waiter);

  /// Still pending if `cancelled` ended the wait.
  Outcome wait(SyncCondition condition, const std::atomic<bool>* cancelled);
  void wake_waiters() { wakeup_.notify_all(); }

  /// Returns an id for forget().
  uint64_t watch(SyncCondition condition, Action action);
  void forget(uint64_t id);

 private:
  struct Watcher {
    uint64_t id;
    SyncCondition condition;
    Action action;
  };

  /// Ends the waits that `value` meets, and releases the lock to run their actions.
  void settle(uint64_t value, std::unique_lock<std::mutex> lock);
  void run_poller();

  uint64_t own_word_ = 0;
  std::atomic<uint64_t*> word_{&own_word_};
  Wakeup wakeup_;

  std::mutex mutex_;  // guards the rest; the atomics are also read without it
  std::vector<Waiter*> waiters_;
  std::vector<Watcher> watchers_;
  uint64_t last_id_ = 0;
  std::atomic<bool> abandoned_{false};
  std::atomic<bool> awaited_{false};
  Wakeup poller_wakeup_;
  std::thread poller_;
};

}  // namespace softdpu::core
