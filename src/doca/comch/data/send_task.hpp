// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_comch_producer.h>

#include "base/os/wait.hpp"
#include "doca/comch/data/immediate.hpp"
#include "doca/core/engine/context.hpp"

namespace softdpu::comch {

class TxChannel;

class SendTask final : public core::Task {
 public:
  static constexpr Kind kind{"Comch producer send task", &Task::kind};
  using Opaque = doca_comch_producer_task_send;

  static constexpr uint64_t unpublished = UINT64_MAX;

  explicit SendTask(core::TaskPoolBase& pool);
  Status init(const core::Buffer* data, const uint8_t* immediate_data, uint32_t immediate_length,
              uint32_t consumer);
  Status set_immediate(const uint8_t* data, uint32_t length);

  /// Refuses immediate data that the consumer has no room for.
  Status require_immediate_within(uint32_t accepted) const;

  Ref<const core::Buffer> buffer;
  Immediate immediate;
  uint32_t consumer_id = 0;
  bool waits = false;  // for a receive, as a kernel's sends do; a program's get AGAIN

  const uint32_t producer_id;

  // Its TxChannel writes these, under the TxChannel's lock.
  TxChannel* tx = nullptr;
  uint64_t last_fragment = unpublished;
  // Under --chaos.
  Clock::time_point not_before{};
  bool awaits_flush = false;

 private:
  Status post(uint32_t flags) override;
  Status validate() override;
  bool try_cancel() override;
  bool may_give_again() const override { return true; }
  void release_held() override;
};

}  // namespace softdpu::comch
