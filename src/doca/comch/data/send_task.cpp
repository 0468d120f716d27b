// SPDX-License-Identifier: Apache-2.0
#include "doca/comch/data/send_task.hpp"

#include "doca/comch/data/producer.hpp"

namespace softdpu::comch {

SendTask::SendTask(core::TaskPoolBase& pool)
    : Task(kind, pool), producer_id(owner<Producer>().id()) {}

Status SendTask::init(const core::Buffer* data, const uint8_t* immediate_data,
                      uint32_t immediate_length, uint32_t consumer) {
  buffer = data;
  consumer_id = consumer;
  return immediate.assign_checked(immediate_data, immediate_length);
}

Status SendTask::set_immediate(const uint8_t* data, uint32_t length) {
  SOFTDPU_TRY(require_unsubmitted());
  return immediate.assign_checked(data, length);
}

Status SendTask::require_immediate_within(uint32_t accepted) const {
  if (immediate.size() <= accepted) return {};
  return misuse(rules::comch_immediate_fits,
                "the immediate data has {} bytes; consumer {} accepts {}", immediate.size(),
                consumer_id, accepted);
}

Status SendTask::validate() {
  return owner<Producer>().buffers.map(input, buffer, core::Use::read);
}

[[gnu::flatten]] Status SendTask::post(uint32_t flags) {
  SOFTDPU_TRY(validate());
  return owner<Producer>().send(*this, flags & DOCA_TASK_SUBMIT_FLAG_FLUSH);
}

void SendTask::release_held() {
  if (!is_finished()) tx->release_held();
}

bool SendTask::try_cancel() { return tx->try_cancel(*this); }

}  // namespace softdpu::comch
