#pragma once

#include <doca_dma.h>

#include "base/api/settings.hpp"
#include "doca/core/device/device.hpp"
#include "doca/core/engine/context.hpp"
#include "doca/core/memory/buffer.hpp"
#include "doca/dma/backlog.hpp"
#include "doca/dma/profile_limits.hpp"

namespace softdpu::dma {

class CopyTask final : public core::Task {
 public:
  static constexpr Kind kind{"DMA copy task", &Task::kind};
  using Opaque = doca_dma_task_memcpy;

  explicit CopyTask(core::TaskPoolBase& pool) : Task(kind, pool) {}
  void init(core::Buffer* from, core::Buffer* to) {
    source = from;
    destination = to;
  }

  Ref<core::Buffer> source, destination;

 private:
  Status post(uint32_t flags) override;
  Status validate() override;
  void conclude() override;
  bool works_when_posted() const override { return true; }

  Status map(core::Sgl& sgl, const Ref<core::Buffer>& list, core::Use use) const;
  template <class Copy>
  Status for_each_move(Copy copy) const;
  /// A bare AGAIN if it needs the owner of an import.
  Status copy() const;
  [[gnu::noinline]] void join_backlog(Status refusal);
  [[gnu::cold, gnu::noinline]] void halt();
};

/// A doca_dma. As on a card, the bytes move once a task is submitted, whether or not the program
/// polls; all else that it can see, a failure or a longer destination, waits for the completion.
class Context final : public core::Context {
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

  Status on_start() override;
  void on_idle() override;
  void poll() override;
  bool arm() override;
  bool stops_before_callbacks() const override { return true; }

  std::shared_ptr<core::Nic> nic_;
  const uint64_t most_bytes_ = limits::max_buffer_size.value();
  const uint32_t longest_list_ = limits::max_list_length.value();
  std::shared_ptr<Backlog> backlog_;  // made at first need
  bool halted_ = false;               // a copy has failed, so later ones are flushed
  bool ordered_ = false;
  const bool copies_late_ = settings().chaos_seed.has_value();
};

}  // namespace softdpu::dma
