// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_mmap_advise.h>

#include "doca/core/device/device.hpp"
#include "doca/core/engine/context.hpp"
#include "doca/core/memory/buffer.hpp"

namespace softdpu::core {

/// There is no cache between a device and memory here, so the task has only its checks to make.
class InvalidateTask final : public Task {
 public:
  static constexpr Kind kind{"cache invalidation task", &Task::kind};
  static constexpr uint64_t max_size = uint64_t{1} << 30;
  using Opaque = doca_mmap_advise_task_invalidate_cache;

  explicit InvalidateTask(TaskPoolBase& pool) : Task(kind, pool) {}
  void init(Buffer* target) { buffer = target; }

  Ref<Buffer> buffer;

 private:
  Status post(uint32_t flags) override;
  Status validate() override;
};

class MmapAdvise final : public Context {
 public:
  static constexpr Kind kind{"mmap advise context", &Context::kind};

  explicit MmapAdvise(const Device& device) : Context(kind), nic_(device.nic()) {}

  const Nic& nic() const { return *nic_; }

  TaskPool<InvalidateTask> invalidations{*this, TaskPoolBase::unlimited,
                                         rules::ctx_is_idle_to_configure};

 private:
  Status on_start() override { return {}; }

  std::shared_ptr<Nic> nic_;
};

}  // namespace softdpu::core
