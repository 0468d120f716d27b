#include "doca/core/sync_event_tasks.hpp"

#include <bit>

#include "base/rules.hpp"
#include "doca/core/sync_event.hpp"
#include "doca/core/sync_event_rules.hpp"

namespace softdpu::core {

Status SyncGetTask::validate() const {
  if (result) return {};
  return misuse(rules::argument_not_null, "{} has nowhere to store the value", name());
}

Status SyncGetTask::launch(uint32_t) {
  SOFTDPU_TRY(validate());
  *result = owner<SyncEvent>().value();
  context().complete(*this);
  return {};
}

Status SyncSetTask::launch(uint32_t) {
  context().complete_with(*this, owner<SyncEvent>().set(value).status());
  return {};
}

Status SyncAddTask::launch(uint32_t) {
  const Result<uint64_t> before = owner<SyncEvent>().add(increment);
  if (before.ok() && fetched) *fetched = *before;
  context().complete_with(*this, before.status());
  return {};
}

Status SyncWaitTask::validate() const {
  if (mask == 0) return {};
  const int shift = std::countr_zero(mask), width = std::countr_one(mask >> shift);
  const bool adjacent = width == std::popcount(mask);
  if (adjacent && shift % 8 == 0 && width >= 8 && std::has_single_bit(unsigned(width))) return {};
  return misuse(rules::sync_event_mask_is_valid, "the mask of {} is {:#x}", name(), mask);
}

Status SyncWaitTask::launch(uint32_t) {
  SOFTDPU_TRY(validate());
  waiter_.condition = {test_, value, mask};
  owner<SyncEvent>().enlist(*this);
  return {};
}

bool SyncWaitTask::withdraw() {
  owner<SyncEvent>().delist(*this);
  return true;
}

}  // namespace softdpu::core
