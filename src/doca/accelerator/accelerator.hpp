// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "doca/core/device/device.hpp"
#include "doca/core/engine/context.hpp"
#include "doca/core/memory/buffer.hpp"

/// What DMA and the engines share: a task reads one list of buffers and appends to another, and
/// one that the device cannot reach stops the context.
namespace softdpu::accelerator {

/// What a device takes in one task, and the rules that a task past that breaks.
struct Bounds {
  uint64_t most_bytes;
  uint32_t longest_list;
  const Rule &has_buffers, &size_fits, &list_fits;
};

class Context : public core::Context {
 protected:
  Context(const Kind& kind, const core::Device& device, const Bounds& bounds)
      : core::Context(kind), nic_(device.nic()), bounds_(bounds) {}

  Status on_start() override;

  bool halted_ = false;  // by a failed task, so later ones are flushed

 private:
  friend class Task;

  bool stops_before_callbacks() const override { return true; }

  std::shared_ptr<core::Nic> nic_;
  const Bounds bounds_;
};

class Task : public core::Task {
 public:
  void init(core::Buffer* from, core::Buffer* to) {
    source = from;
    destination = to;
  }

  Ref<core::Buffer> source, destination;

 protected:
  using core::Task::Task;

  /// Maps `input` and `output`, within the device's bounds.
  Status map();
  /// Whatever was wrong, the device has one code for it.
  [[gnu::cold, gnu::noinline]] void fail_as_device();
  /// The same, and the context stops.
  [[gnu::cold, gnu::noinline]] void halt();
  /// `needs` completes "... ; buffer #1 has room for 8".
  [[gnu::cold, gnu::noinline]] Status explain_no_room(std::string_view needs) const;

 private:
  Status map(core::Sgl& sgl, const Ref<core::Buffer>& list, core::Use use) const;
};

}  // namespace softdpu::accelerator
