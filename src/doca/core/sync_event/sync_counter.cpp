// SPDX-License-Identifier: Apache-2.0
#include "doca/core/sync_event/sync_counter.hpp"

#include "base/os/mutex.hpp"
#include "base/os/thread.hpp"
#include "doca/core/engine/progress_engine.hpp"

namespace softdpu::core {

SyncCounter::~SyncCounter() { abandon(); }

uint64_t SyncCounter::apply(SyncUpdate update) {
  Lock lock(mutex_);
  const std::atomic_ref stored(*word());
  const bool adding = update.kind == SyncUpdate::Kind::add;
  const uint64_t before =
      adding ? stored.fetch_add(update.operand) : stored.exchange(update.operand);
  settle(adding ? before + update.operand : update.operand, std::move(lock));
  return before;
}

void SyncCounter::notice_store() {
  Lock lock(mutex_);
  const uint64_t now = value();
  settle(now, std::move(lock));
}

void SyncCounter::move_to(uint64_t* word) {
  const Lock lock(mutex_);
  if (!word) std::atomic_ref(own_word_).store(value());
  word_.store(word ? word : &own_word_, std::memory_order_release);
}

void SyncCounter::abandon() {
  Lock lock(mutex_);
  abandoned_.store(true);
  std::thread poller = std::move(poller_);
  if (awaited_.load()) {
    const uint64_t last = value();
    settle(last, std::move(lock));
  } else {
    lock.unlock();  // without reading the word: the program may have freed it
  }
  poller_wakeup_.notify_all();
  if (poller.joinable()) poller.join();
}

void SyncCounter::settle(uint64_t value, Lock<Mutex> lock, uint64_t met_id) {
  if (waiters_.empty() && watchers_.empty()) return;
  const bool abandoned = abandoned_.load();
  const auto is_met = [&](const auto& wait) {
    return wait.id == met_id || wait.condition.holds(value);
  };

  const size_t ended = std::erase_if(waiters_, [&](Waiter* waiter) {
    const bool met = waiter->follows_update && !abandoned ? waiter->id == met_id : is_met(*waiter);
    if (!met && !abandoned) return false;
    Notifier* notifier = waiter->notifier;  // the waiter may go as soon as it has its outcome
    waiter->outcome.store(met ? Outcome::met : Outcome::abandoned, std::memory_order_release);
    if (notifier) notifier->notify();
    return true;
  });

  std::vector<Watcher> due;
  std::erase_if(watchers_, [&](Watcher& watcher) {
    if (!is_met(watcher) && !abandoned) return false;
    due.push_back(std::move(watcher));
    return true;
  });
  awaited_.store(!waiters_.empty() || !watchers_.empty());

  lock.unlock();
  if (ended != 0) wakeup_.notify_all();
  for (const Watcher& watcher : due) watcher.action(is_met(watcher));
}

SyncCounter::Waits SyncCounter::waits() {
  const Lock lock(mutex_);
  Waits all{.last_id = last_id_};
  for (const Waiter* waiter : waiters_) all.by_id[waiter->id] = waiter->condition;
  for (const Watcher& watcher : watchers_) all.by_id[watcher.id] = watcher.condition;
  return all;
}

void SyncCounter::meet(uint64_t id) {
  Lock lock(mutex_);
  const uint64_t now = value();
  settle(now, std::move(lock), id);
}

void SyncCounter::enlist(Waiter& waiter) {
  const Lock lock(mutex_);
  if ((!waiter.follows_update || abandoned_.load()) && waiter.condition.holds(value())) {
    waiter.outcome.store(Outcome::met, std::memory_order_release);
  } else if (abandoned_.load()) {
    waiter.outcome.store(Outcome::abandoned, std::memory_order_release);
  } else {
    waiter.outcome.store(Outcome::pending, std::memory_order_relaxed);
    waiter.id = ++last_id_;
    waiters_.push_back(&waiter);
    awaited_.store(true);
    poller_wakeup_.notify_all();
  }
}

void SyncCounter::delist(Waiter& waiter) {
  const Lock lock(mutex_);
  std::erase(waiters_, &waiter);
  awaited_.store(!waiters_.empty() || !watchers_.empty());
}

SyncCounter::Outcome SyncCounter::await(Waiter& waiter, const std::atomic<bool>* cancelled) {
  const auto outcome = [&] { return waiter.outcome.load(std::memory_order_acquire); };
  wakeup_.wait([&] { return outcome() != Outcome::pending || (cancelled && cancelled->load()); });
  if (outcome() == Outcome::pending) delist(waiter);
  return outcome();
}

bool SyncCounter::ends_by(const Waiter& waiter, Clock::time_point deadline) {
  return wakeup_.wait([&] { return waiter.outcome.load() != Outcome::pending; }, deadline);
}

uint64_t SyncCounter::watch(SyncCondition condition, Action action) {
  Lock lock(mutex_);
  const uint64_t id = ++last_id_;
  watchers_.push_back({id, condition, std::move(action)});
  const uint64_t now = value();
  settle(now, std::move(lock));
  poller_wakeup_.notify_all();
  return id;
}

void SyncCounter::forget(uint64_t id) {
  Action forgotten;  // destroyed after the lock is released, as it may own anything
  const Lock lock(mutex_);
  std::erase_if(watchers_, [&](Watcher& watcher) {
    if (watcher.id == id) forgotten = std::move(watcher.action);
    return watcher.id == id;
  });
  awaited_.store(!waiters_.empty() || !watchers_.empty());
}

void SyncCounter::poll_for_stores() {
  const Lock lock(mutex_);
  polls_.store(true);
  if (!poller_.joinable()) poller_ = start_thread("softdpu-event", [this] { run_poller(); });
}

void SyncCounter::run_poller() {
  while (!abandoned_.load()) {
    poller_wakeup_.wait([this] { return awaited_.load() || abandoned_.load(); });
    for (Backoff backoff; awaited_.load() && !abandoned_.load(); backoff.pause()) {
      Lock lock(mutex_);
      if (!awaited_.load()) break;
      const uint64_t now = value();
      settle(now, std::move(lock));
    }
  }
}

}  // namespace softdpu::core
