// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_sync_event.h>
#include <optional>

#include "doca/core/engine/task.hpp"
#include "doca/core/sync_event/sync_counter.hpp"

namespace softdpu::core {

struct AskedUpdate;

/// A get, a set or an add. On an import it ends when the exporter has answered.
class SyncAccessTask : public Task {
 protected:
  using Task::Task;
  /// `before` gets the value ahead of the change, unless it is null.
  void access(std::optional<SyncUpdate> change, uint64_t* before);

 private:
  friend class SyncEvent;

  bool try_cancel() override;

  uint64_t* before_ = nullptr;
  std::shared_ptr<const AskedUpdate> asked_;
};

class SyncGetTask final : public SyncAccessTask {
 public:
  static constexpr Kind kind{"sync event get task", &Task::kind};
  using Opaque = doca_sync_event_task_get;

  explicit SyncGetTask(TaskPoolBase& pool) : SyncAccessTask(kind, pool) {}
  void init(uint64_t* destination) { result = destination; }

  uint64_t* result = nullptr;

 private:
  Status post(uint32_t flags) override;
  Status validate() override;
};

class SyncSetTask final : public SyncAccessTask {
 public:
  static constexpr Kind kind{"sync event notify-set task", &Task::kind};
  using Opaque = doca_sync_event_task_notify_set;

  explicit SyncSetTask(TaskPoolBase& pool) : SyncAccessTask(kind, pool) {}
  void init(uint64_t new_value) { value = new_value; }

  uint64_t value = 0;

 private:
  Status post(uint32_t flags) override;
};

class SyncAddTask final : public SyncAccessTask {
 public:
  static constexpr Kind kind{"sync event notify-add task", &Task::kind};
  using Opaque = doca_sync_event_task_notify_add;

  explicit SyncAddTask(TaskPoolBase& pool) : SyncAccessTask(kind, pool) {}
  void init(uint64_t amount, uint64_t* destination) {
    increment = amount;
    fetched = destination;
  }

  uint64_t increment = 0;
  uint64_t* fetched = nullptr;  // may stay null

 private:
  Status post(uint32_t flags) override;
};

class SyncWaitTask : public Task {
 public:
  static constexpr Kind kind{"sync event wait task", &Task::kind};

  void init(uint64_t wanted, uint64_t wanted_mask) {
    value = wanted;
    mask = wanted_mask;
  }

  uint64_t value = 0;
  uint64_t mask = 0;

 protected:
  SyncWaitTask(const Kind& kind, TaskPoolBase& pool, SyncCondition::Test test)
      : Task(kind, pool), test_(test) {}

 private:
  friend class SyncEvent;

  Status post(uint32_t flags) override;
  Status validate() override;
  bool try_cancel() override;

  SyncCondition::Test test_;
  SyncCounter::Waiter waiter_;
};

class SyncWaitEqualTask final : public SyncWaitTask {
 public:
  static constexpr Kind kind{"sync event wait-equal task", &SyncWaitTask::kind};
  using Opaque = doca_sync_event_task_wait_eq;

  explicit SyncWaitEqualTask(TaskPoolBase& pool)
      : SyncWaitTask(kind, pool, SyncCondition::Test::equal) {}
};

class SyncWaitNotEqualTask final : public SyncWaitTask {
 public:
  static constexpr Kind kind{"sync event wait-not-equal task", &SyncWaitTask::kind};
  using Opaque = doca_sync_event_task_wait_neq;

  explicit SyncWaitNotEqualTask(TaskPoolBase& pool)
      : SyncWaitTask(kind, pool, SyncCondition::Test::not_equal) {}
};

}  // namespace softdpu::core
