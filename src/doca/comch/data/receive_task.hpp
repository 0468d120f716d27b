// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_comch_consumer.h>

#include "doca/comch/data/immediate.hpp"
#include "doca/core/engine/context.hpp"

namespace softdpu::comch {

class ReceiveTask final : public core::Task {
 public:
  static constexpr Kind kind{"Comch consumer receive task", &Task::kind};
  using Opaque = doca_comch_consumer_task_post_recv;

  explicit ReceiveTask(core::TaskPoolBase& pool) : Task(kind, pool) {}
  Status init(core::Buffer* destination);

  Ref<core::Buffer> buffer;

  // Until the task is finished, its RxChannel writes these, under the RxChannel's lock.
  Immediate immediate;
  uint32_t producer_id = 0;
  uint32_t length = 0;

 private:
  Status post(uint32_t flags) override;
  Status validate() override;
  bool try_cancel() override;
  void conclude() override;
  [[gnu::cold, gnu::noinline]] Status explain_foreign_buffer() const;
};

}  // namespace softdpu::comch
