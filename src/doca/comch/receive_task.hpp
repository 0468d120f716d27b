#pragma once

#include <doca_comch_consumer.h>

#include "doca/comch/immediate.hpp"
#include "doca/comch/scatter.hpp"
#include "doca/core/context.hpp"

namespace softdpu::comch {

class ReceiveTask final : public core::Task {
 public:
  static constexpr Kind kind{"Comch consumer receive task", &Task::kind};
  using Opaque = doca_comch_consumer_task_post_recv;

  explicit ReceiveTask(core::TaskPoolBase& pool) : Task(kind, pool) {}
  Status init(core::Buffer* destination);

  Ref<core::Buffer> buffer;

  // While it is launched, these belong to whatever fills it. Consumer::finish() takes them back.
  Scatter room;
  Immediate immediate;
  uint32_t producer_id = 0;
  uint32_t length = 0;
  Status outcome;
  bool ended = false;

 private:
  Status launch(uint32_t flags) override;
  Status validate() const override;
  bool withdraw() override;
  Status aim(Scatter& scatter, const core::Buffer* list) const;
};

}  // namespace softdpu::comch
