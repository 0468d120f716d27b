// SPDX-License-Identifier: Apache-2.0
#include "nvme/target/controller.hpp"
#include "nvme/target/pages.hpp"

namespace softdpu::nvmf::target {
namespace {

/// A feature that is one word. Those that a host may change ask nothing of a target like this one.
struct PlainFeature {
  uint8_t id;
  uint32_t initial;
  bool changeable;
};
constexpr std::array<PlainFeature, 7> plain_features{{
    {NVME_FEAT_FID_ARBITRATION, 0x7, false},  // no limit on a burst
    {NVME_FEAT_FID_POWER_MGMT, 0, false},
    {NVME_FEAT_FID_TEMP_THRESH, 0, false},
    {NVME_FEAT_FID_ERR_RECOVERY, 0, false},
    {NVME_FEAT_FID_VOLATILE_WC, 1, false},
    {NVME_FEAT_FID_WRITE_ATOMIC, 0, true},
    {NVME_FEAT_FID_ASYNC_EVENT, 0, true},
}};

}  // namespace

Reply Controller::feature(const Command& command) {
  const bool sets = command.opcode == nvme_admin_set_features;
  const uint8_t id = command.cdw10 & 0xff;
  const uint32_t value = command.cdw11;
  const bool saves = command.cdw10 >> 31, selects = command.cdw10 >> 8 & 7;
  if (sets && saves) return {Status::feature_not_saveable};
  if (!sets && selects) return {Status::invalid_field};

  if (id == NVME_FEAT_FID_KATO) {
    if (sets) keep_alive_ms_ = value;
    return {.result = keep_alive_ms_};
  }
  if (is_discovery() && id != NVME_FEAT_FID_ASYNC_EVENT) return {Status::invalid_field};
  if (id == NVME_FEAT_FID_NUM_QUEUES) {
    if (sets && ((value & 0xffff) == 0xffff || value >> 16 == 0xffff)) {
      return {Status::invalid_field};
    }
    if (sets && !attachments_.empty()) return {Status::sequence_error};
    // Submission and completion queues, each counted from 0. Every host may have them all.
    return {.result = (subsystem_.limits.queues.io_queues - 1U) * 0x1'0001};
  }
  if (id == NVME_FEAT_FID_HOST_ID) {
    if (sets) return {Status::sequence_error};  // Connect has set it
    const bool is_wide = value & 1;
    return is_wide ? Reply{.data = page_of(request_.host_id)} : Reply{Status::invalid_field};
  }

  const auto* plain = std::ranges::find(plain_features, id, &PlainFeature::id);
  if (plain == plain_features.end()) return {Status::invalid_field};
  uint32_t& current = features_.try_emplace(id, plain->initial).first->second;
  if (!sets) return {.result = current};
  if (value != current && !plain->changeable) return {Status::feature_not_changeable};
  current = value;
  return {};
}

}  // namespace softdpu::nvmf::target
