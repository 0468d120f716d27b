// SPDX-License-Identifier: Apache-2.0
#include "doca/sta/back_end.hpp"

#include <algorithm>
#include <cstring>

#include "doca/sta/subsystem.hpp"

namespace softdpu::sta {
namespace {

constexpr uint32_t most_entries_used = 4096;

}  // namespace

BackEndQueue* BackEnd::choose_queue() const {
  BackEndQueue* best = nullptr;
  for (BackEndQueue* queue : queues) {
    if (queue->has_room() && (!best || queue->outstanding() < best->outstanding())) best = queue;
  }
  return best;
}

bool BackEnd::has_open_queue() const {
  return std::any_of(queues.begin(), queues.end(),
                     [](const auto* queue) { return !queue->closing; });
}

bool BackEnd::could_undo(const Command& write) const {
  return std::ranges::any_of(queues, [&](const BackEndQueue* queue) {
    return queue->could_undo(BackEndQueue::Written::by(write));
  });
}

BackEndQueue::Written BackEndQueue::Written::by(const Command& command) {
  const nvme::Submission& entry = command.capsule.command;
  if (entry.opcode != nvme_cmd_write) return {};
  return {command.space->drive_nsid, entry.blocks(), entry.lba};
}

bool BackEndQueue::Written::overlaps(const Written& other) const {
  return nsid == other.nsid && count != 0 && other.count != 0 &&
         (first - other.first < other.count || other.first - first < count);
}

bool BackEndQueue::could_undo(const Written& later) const {
  return abandoned_writes_ != 0 && std::ranges::any_of(entries_, [&](const Entry& entry) {
           return entry.busy && entry.written.overlaps(later);
         });
}

// With fewer commands out than the rings have entries, neither can overflow.
BackEndQueue::BackEndQueue(BackEnd& back_end, QueueMemory memory, DirectDrive::Claim direct,
                           bool null_drive)
    : Object(kind),
      back_end(back_end),
      memory_(std::move(memory)),
      direct_(std::move(direct)),
      is_null_drive_(null_drive && !direct_),
      entries_(std::min(memory_.rings.depth - 1, most_entries_used)) {
  for (size_t id = entries_.size(); id > 0; --id) vacant_.push_back(id - 1);
  mapping[MappingFact::depth] = memory_.rings.depth;
  mapping[MappingFact::direct] = direct_ ? 1 : 0;
}

bool BackEndQueue::confirms(const Namespace& space) const {
  return !direct_ || direct_->block_size(space.drive_nsid) == space.block_size;
}

void BackEndQueue::submit(Command& command, const Staging& staging, Clock::time_point now) {
  const uint16_t id = vacant_.back();
  vacant_.pop_back();
  entries_[id] = {.busy = true, .command = &command, .space = command.space, .since = now};
  ++command.space->at_drive;
  command.stage = Command::Stage::at_drive;
  command.queue = this;
  command.drive_id = id;

  nvme::Submission entry = command.capsule.command;
  const uint32_t length = command.capsule.data.length;
  if (is_null_drive_) [[unlikely]] {
    std::memset(staging.data(command.block), 0, length);
    memory_.rings.put(sq_tail_++, nvme::Completion{.command_id = id});
    return;
  }
  entry.flags &= ~nvme::Submission::sgl_flags;
  entry.command_id = id;
  entry.nsid = command.space->drive_nsid;
  entry.metadata = 0;  // a host must not choose an address for the drive
  staging.describe(command.block, length, direct_ ? Addressing::pointers : Addressing::bus, entry);
  memory_.rings.put(sq_tail_++, entry);
}

void BackEndQueue::notify_drive() {
  if (std::exchange(rung_tail_, sq_tail_) != sq_tail_)
    memory_.rings.ring(*memory_.rings.sq_doorbell, sq_tail_);
  if (direct_) direct_->process();
}

bool BackEndQueue::take(nvme::Completion& completion) {
  if (!memory_.rings.take(cq_head_, completion)) return false;
  ++cq_head_;
  return true;
}

void BackEndQueue::acknowledge() { memory_.rings.ring(*memory_.rings.cq_doorbell, cq_head_); }

void BackEndQueue::abandon(Entry& entry, Block block) {
  if (!direct_) entry.written = Written::by(*entry.command);
  abandoned_writes_ += entry.written.count != 0;
  entry.command = nullptr;
  entry.abandoned = block;
  abandoned_bytes_ += block.size();
}

void BackEndQueue::mark_overdue(Entry& entry) {
  entry.overdue = true;
  ++overdue_;
  overdue_bytes_ += entry.abandoned.size();
  --std::exchange(entry.space, nullptr)->at_drive;
}

Block BackEndQueue::reclaim(Entry& entry) {
  abandoned_bytes_ -= entry.abandoned.size();
  if (entry.overdue) overdue_bytes_ -= entry.abandoned.size();
  return std::exchange(entry.abandoned, {});
}

void BackEndQueue::vacate(Entry& entry) {
  if (entry.overdue) {
    --overdue_;
  } else {
    --entry.space->at_drive;
  }
  abandoned_writes_ -= entry.written.count != 0;
  entry.busy = false;
  vacant_.push_back(&entry - entries_.data());
}

}  // namespace softdpu::sta
