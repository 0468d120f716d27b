// SPDX-License-Identifier: Apache-2.0
#include "doca/core/sync_event/sync_event_tasks.hpp"

#include <bit>

#include "base/api/rules.hpp"
#include "doca/core/sync_event/sync_event.hpp"
#include "doca/core/sync_event/sync_event_rules.hpp"

namespace softdpu::core {

void SyncAccessTask::access(std::optional<SyncUpdate> change, uint64_t* before) {
  before_ = before;
  owner<SyncEvent>().access(*this, change);
}

bool SyncAccessTask::try_cancel() {
  owner<SyncEvent>().asking_.remove(*this);
  return true;
}

Status SyncGetTask::validate() {
  if (result) return {};
  return misuse(rules::argument_not_null, "{} has nowhere to store the value", name());
}

Status SyncGetTask::post(uint32_t) {
  SOFTDPU_TRY(validate());
  access(std::nullopt, result);
  return {};
}

Status SyncSetTask::post(uint32_t) {
  access(SyncUpdate{SyncUpdate::Kind::set, value}, nullptr);
  return {};
}

Status SyncAddTask::post(uint32_t) {
  access(SyncUpdate{SyncUpdate::Kind::add, increment}, fetched);
  return {};
}

Status SyncWaitTask::validate() {
  if (mask == 0) return {};
  const int shift = std::countr_zero(mask), width = std::countr_one(mask >> shift);
  const bool adjacent = width == std::popcount(mask);
  if (adjacent && shift % 8 == 0 && width >= 8 && std::has_single_bit(unsigned(width))) return {};
  return misuse(rules::sync_event_mask_is_valid, "the mask of {} is {:#x}", name(), mask);
}

Status SyncWaitTask::post(uint32_t) {
  SOFTDPU_TRY(validate());
  waiter_.condition = {test_, value, mask};
  owner<SyncEvent>().enlist(*this);
  return {};
}

bool SyncWaitTask::try_cancel() {
  owner<SyncEvent>().delist(*this);
  return true;
}

}  // namespace softdpu::core
