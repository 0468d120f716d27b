// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_sync_event.h>

#include <span>

#include "base/api/api.hpp"
#include "doca/core/engine/context.hpp"
#include "doca/core/sync_event/sync_counter.hpp"
#include "doca/core/sync_event/sync_event_tasks.hpp"

namespace softdpu::core {

class Buffer;
class Device;
class Nic;
class SyncEventExport;
class SyncEventImport;

/// A 64-bit counter to update and wait on. Its DPA handle is its own handle, so a device function
/// takes a `SyncEvent&` through api::call(), which pins it.
class SyncEvent final : public Context {
 public:
  static constexpr Kind kind{"sync event", &Context::kind};
  static constexpr bool pinned_in_calls = true;

  SyncEvent();
  ~SyncEvent() override;

  // For any thread that has the event pinned. An update releases; a read or a met wait acquires.

  bool started() const { return started_.load(std::memory_order_acquire); }
  Status require_started() const;

  uint64_t value();

  /// Returns the value before. It fails only on a PCI import whose exporter has gone.
  Result<uint64_t> update(SyncUpdate update);
  Result<uint64_t> set(uint64_t value) { return update({SyncUpdate::Kind::set, value}); }
  Result<uint64_t> add(uint64_t value) { return update({SyncUpdate::Kind::add, value}); }

  /// Sleeps until `condition` holds. Fails, naming a rule, if the event is destroyed or its
  /// exporter goes. To cancel it with a bare SHUTDOWN, set `*cancelled` and call wake_waiters().
  /// Without `cancelled` the waiter is one of the program's threads, and a deadlock is reported.
  Status wait(SyncCondition condition, const std::atomic<bool>* cancelled = nullptr);
  void wake_waiters() { counter_->wake_waiters(); }
  /// "sync event #1 to exceed 3", for messages.
  std::string describe_wait(SyncCondition condition) const;
  /// Whether another process, or a plain store, may change the value.
  bool is_shared() const { return import_ || shared_.load(std::memory_order_relaxed); }
  /// Orders this thread after the updates so far, for ThreadSanitizer.
  void acquire_updates() const;

  /// Runs `action(true)` once, when `condition` holds, or `action(false)` if it never can. That is
  /// on whichever thread finds out: this one, before returning, if it holds already. The action
  /// must own what it touches, and must not block or call a sync event; it may drop its SyncWatch.
  [[nodiscard]] SyncWatch watch(SyncCondition condition, SyncCounter::Action action);

  // For the thread that sets the event up.

  enum class Role : uint8_t { publisher, subscriber };
  enum class Location : uint8_t { cpu = 1, dpa = 2, remote_pci = 4, remote_net = 8 };
  using Blob = std::span<const uint8_t>;

  static Result<std::unique_ptr<SyncEvent>> import(Device& device, Blob blob);

  /// `nic` is null for a remote location.
  Status add_location(Role role, Location location, std::shared_ptr<Nic> nic);
  Status set_address(api::Required<uint64_t*> word);
  Status set_buffer(Buffer& buffer);
  Status start_alone();
  Status stop_alone();
  Result<Blob> export_to_pci();
  Result<Blob> export_to_net();

  TaskPool<SyncGetTask> gets;
  TaskPool<SyncSetTask> sets;
  TaskPool<SyncAddTask> adds;
  TaskPool<SyncWaitEqualTask> equal_waits;
  TaskPool<SyncWaitNotEqualTask> not_equal_waits;

 private:
  friend class SyncAccessTask;
  friend class SyncWaitTask;
  struct Setup;

  Status on_start() override;
  void on_stop() override;
  void on_idle() override;
  void poll() override;
  bool arm() override;
  void wake_pinned_callers() override;

  Status require_configurable() const;
  Status require_exportable() const;
  Status abandoned() const;
  void withdraw_exports();
  void enlist(SyncWaitTask& task);
  void delist(SyncWaitTask& task);
  void access(SyncAccessTask& task, std::optional<SyncUpdate> change);
  void record_new_wait();
  void look_for_deadlock(const SyncCounter::Waiter& waiter);

  std::shared_ptr<SyncCounter> counter_;
  std::shared_ptr<SyncEventImport> import_;        // set at creation, or never
  std::atomic<SyncEventExport*> export_{nullptr};  // set once; `setup_` owns it
  std::unique_ptr<Setup> setup_;
  std::atomic<bool> started_{false};
  std::atomic<bool> shared_{false};  // a hint
  TaskList<SyncWaitTask> waiting_;
  TaskList<SyncAccessTask> asking_;  // an import's, oldest first
};

/// Where an RDMA peer's sync event is: 8 aligned bytes to read, write or add to. Its DPA handle is
/// its own handle.
class RemoteSyncEvent final : public Object {
 public:
  static constexpr Kind kind{"remote sync event"};
  static constexpr bool pinned_in_calls = true;

  static Result<std::unique_ptr<RemoteSyncEvent>> import(Device& device, SyncEvent::Blob blob);

  RemoteSyncEvent(uint64_t address, uint32_t rkey) : Object(kind), address_(address), rkey_(rkey) {}

  uint64_t address() const { return address_; }
  uint32_t rkey() const { return rkey_; }

 private:
  uint64_t address_;
  uint32_t rkey_;
};

}  // namespace softdpu::core
