// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_dma.h>

#include "base/api/settings.hpp"
#include "doca/accelerator/accelerator.hpp"
#include "doca/dma/backlog.hpp"

namespace softdpu::dma {

class CopyTask final : public accelerator::Task {
 public:
  static constexpr Kind kind{"DMA copy task", &core::Task::kind};
  using Opaque = doca_dma_task_memcpy;

  explicit CopyTask(core::TaskPoolBase& pool) : Task(kind, pool) {}

 private:
  Status post(uint32_t flags) override;
  Status validate() override;
  void conclude() override;
  bool works_when_posted() const override { return true; }

  template <class Copy>
  Status for_each_move(Copy copy) const;
  /// A bare AGAIN if it needs the owner of an import.
  Status copy() const;
  [[gnu::noinline]] void join_backlog(Status refusal);
};

/// A doca_dma. As on a card, the bytes move once a task is submitted, whether or not the program
/// polls; all else that it can see, a failure or a longer destination, waits for the completion.
class Context final : public accelerator::Context {
 public:
  static constexpr Kind kind{"DMA context", &core::Context::kind};

  explicit Context(const core::Device& device);
  Status prepare_destroy() const;

  /// Completions are always in order; this only records what the program asked for.
  Status set_ordered(uint8_t ordered);
  bool ordered() const { return ordered_; }

  core::TaskPool<CopyTask> copies;

 private:
  friend class CopyTask;

  void on_idle() override;
  void poll() override;
  bool arm() override;
  std::shared_ptr<Backlog> backlog_;  // made at first need
  bool ordered_ = false;
  const bool copies_late_ = settings().chaos_seed.has_value();
};

}  // namespace softdpu::dma
