// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <atomic>
#include <list>
#include <set>

#include "base/api/settings.hpp"
#include "base/os/mutex.hpp"
#include "base/os/wait.hpp"
#include "doca/dpa/access_check.hpp"
#include "doca/dpa/heap.hpp"
#include "doca/dpa/image.hpp"
#include "doca/dpa/import_windows.hpp"
#include "doca/dpa/output.hpp"
#include "doca/dpa/workers.hpp"

namespace softdpu::dpa {

class Reactor;

/// What a card runs for a started base context, and its extensions share: code, globals, heap and
/// output. It is let go only after its kernels have ended. Thread-safe.
class Process : public std::enable_shared_from_this<Process> {
 public:
  /// While one exists, wake_waiting_kernels() calls `wake`, which must not block.
  class Waiter {
   public:
    Waiter(Process& process, std::function<void()> wake);
    ~Waiter();
    Waiter(const Waiter&) = delete;
    Waiter& operator=(const Waiter&) = delete;

   private:
    Process& process_;
    std::list<std::function<void()>>::iterator place_;
  };

  /// A DPA thread's hold on an execution unit, for one activation. Only --card bf3 counts them.
  class Unit {
   public:
    explicit Unit(Process& process) : process_(process) {
      if (process_.counts_units_) ++process_.units_held_;
    }
    ~Unit() {
      if (!process_.counts_units_) return;
      --process_.units_held_;
      ++process_.units_freed_;
      process_.unit_freed_.notify_all();
    }
    Unit(const Unit&) = delete;
    Unit& operator=(const Unit&) = delete;

   private:
    Process& process_;
  };

  Process(Handle base, const doca_dpa_app& app, OutputSettings output);
  ~Process();

  Handle base() const { return base_; }
  const Image& image() const { return image_; }
  Heap& heap() { return heap_; }
  Windows& windows() { return windows_; }
  ImportWindows& import_windows() { return import_windows_; }
  Output& output() { return output_; }
  Workers& workers() { return workers_; }
  /// Started by the first call.
  const Reactor& reactor();

  /// Heap::hold(), but the device code's globals will do too.
  Result<std::shared_ptr<void>> hold_memory(uint64_t address, uint64_t length);

  /// Enters the fatal state, for good: each kernel ends at its next device call and none starts.
  void fault(std::string cause);
  bool faulted() const { return faulted_.load(std::memory_order_acquire); }
  Status require_no_fault() const;

  void wake_waiting_kernels();

  /// A kernel could not be stopped: faults, and keeps the code and the heap for ever.
  void abandon(const std::string& kernel);
  bool abandoned() const;

  /// Prints a warning, unless its rule has been printed for this process already.
  void warn_once(const char* where, const Status& status);
  bool has_warned(const Rule& rule) const;

  /// For an RPC. Fails if threads have held them all for the stall delay.
  Status await_free_unit() { return counts_units_ ? wait_for_unit() : Status{}; }

  Result<uint32_t> take_thread_id();
  void return_thread_id(uint32_t id);

 private:
  Status wait_for_unit();

  const Handle base_;
  Image image_;
  Heap heap_;
  Windows windows_;
  ImportWindows import_windows_;
  Output output_;
  Workers workers_;
  const bool counts_units_ = settings().card == Card::bf3;
  std::atomic<uint32_t> units_held_{0}, units_freed_{0};
  Wakeup unit_freed_;
  // Release-stored once, under the mutex and after `fault_cause_`; kernels acquire it without.
  std::atomic<bool> faulted_{false};

  mutable Mutex mutex_;  // held around no other lock
  std::string fault_cause_ SOFTDPU_GUARDED_BY(mutex_);
  std::shared_ptr<Process> abandoned_self_ SOFTDPU_GUARDED_BY(mutex_);
  std::unique_ptr<Reactor> reactor_ SOFTDPU_GUARDED_BY(mutex_);
  std::list<std::function<void()>> waiters_ SOFTDPU_GUARDED_BY(mutex_);
  std::set<const Rule*> warned_ SOFTDPU_GUARDED_BY(mutex_);
  uint32_t thread_ids_made_ SOFTDPU_GUARDED_BY(mutex_) = 0;
  std::vector<uint32_t> spare_thread_ids_ SOFTDPU_GUARDED_BY(mutex_);
};

}  // namespace softdpu::dpa
