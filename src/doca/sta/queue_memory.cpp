// SPDX-License-Identifier: Apache-2.0
#include "doca/sta/queue_memory.hpp"

#include "doca/core/memory/mmap.hpp"
#include "doca/sta/rules.hpp"

namespace softdpu::sta {
namespace {

constexpr uint32_t deepest_queue = 65536;

Status check_reachable(const core::Mmap& mmap, const char* role) {
  const std::byte* start = mmap.memory().local;
  const char* problem = !mmap.started() ? "is not started"
                        : !start        ? "is another process's memory"
                        : reinterpret_cast<uintptr_t>(start) % sizeof(uint32_t) != 0
                            ? "is not aligned to 4 bytes"
                            : nullptr;
  if (!problem) return {};
  return misuse(rules::sta_queue_is_well_formed, "{}, given for the {}, {}", mmap.name(), role,
                problem);
}

Result<uint32_t*> find_doorbell(QueueMemory::Doorbell doorbell, const char* role) {
  SOFTDPU_TRY(check_reachable(doorbell.mmap, role));
  const core::Memory& memory = doorbell.mmap.memory();
  if (doorbell.offset % sizeof(uint32_t) != 0 ||
      doorbell.offset + sizeof(uint32_t) > memory.range.length) {
    return misuse(rules::sta_queue_is_well_formed, "the {} is at offset {} of {} bytes", role,
                  doorbell.offset, memory.range.length);
  }
  return reinterpret_cast<uint32_t*>(memory.local + doorbell.offset);
}

}  // namespace

Result<QueueMemory> QueueMemory::checked(const core::Mmap& sq, Doorbell sq_doorbell,
                                         const core::Mmap& cq, Doorbell cq_doorbell) {
  SOFTDPU_TRY(check_reachable(sq, "SQ"));
  SOFTDPU_TRY(check_reachable(cq, "CQ"));
  const size_t depth = sq.range().length / sizeof(nvme::Submission);
  if (depth < 2 || depth > deepest_queue || !std::has_single_bit(sq.range().length) ||
      cq.range().length != depth * sizeof(nvme::Completion)) {
    return misuse(rules::sta_queue_is_well_formed, "the SQ has {} bytes and the CQ {}",
                  sq.range().length, cq.range().length);
  }
  const Result<uint32_t*> tail = find_doorbell(sq_doorbell, "SQ doorbell");
  SOFTDPU_TRY(tail);
  const Result<uint32_t*> head = find_doorbell(cq_doorbell, "CQ doorbell");
  SOFTDPU_TRY(head);
  if (*tail == *head) return misuse(rules::sta_queue_is_well_formed, "both doorbells are one word");
  return QueueMemory{
      {sq.memory().local, cq.memory().local, *tail, *head, static_cast<uint32_t>(depth)},
      {sq.memory().keeper, cq.memory().keeper, sq_doorbell.mmap.memory().keeper,
       cq_doorbell.mmap.memory().keeper}};
}

}  // namespace softdpu::sta
