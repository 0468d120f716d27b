// SPDX-License-Identifier: Apache-2.0
#include "doca/comch/data/receive_task.hpp"

#include "doca/comch/data/consumer.hpp"
#include "doca/core/memory/memory_rules.hpp"

namespace softdpu::comch {

Status ReceiveTask::init(core::Buffer* destination) {
  buffer = destination;
  producer_id = 0;
  immediate.clear();
  return owner<Consumer>().require_own(destination);
}

Status ReceiveTask::validate() {
  const auto& consumer = owner<Consumer>();
  SOFTDPU_TRY(consumer.buffers.map(output, buffer, core::Use::write));
  for (const core::Sge& entry : output.entries()) {
    if (!entry.local || !consumer.takes(*entry.memory)) [[unlikely]]
      return explain_foreign_buffer();
  }
  return {};
}

Status ReceiveTask::explain_foreign_buffer() const {
  for (const core::Sge& entry : output.entries()) {
    if (!entry.local)
      return misuse(rules::comch_mmap_is_local, "{} is in an imported mmap", buffer.get()->name());
  }
  return owner<Consumer>().require_own(buffer.get());
}

[[gnu::flatten]] Status ReceiveTask::post(uint32_t) {
  SOFTDPU_TRY(validate());
  owner<Consumer>().rx().post(*this);
  return {};
}

bool ReceiveTask::try_cancel() { return owner<Consumer>().rx().try_cancel(*this); }

[[gnu::flatten]] void ReceiveTask::conclude() {
  if (outcome().ok()) [[likely]] {
    if (length == 0 || cancelled()) return;
    core::Buffer* list = output.list();
    if (list && list->tail_room() >= length) [[likely]]
      return list->grow(length);
    fail(misuse(rules::buffer_outlives_task,
                "its buffer was released or changed while it was posted"));
  }
  producer_id = 0;
  immediate.clear();
}

}  // namespace softdpu::comch
