// SPDX-License-Identifier: Apache-2.0
#include "doca/core/engine/inflight_buffer_check.hpp"

#include "base/check/report.hpp"
#include "doca/core/engine/task.hpp"
#include "doca/core/memory/buffer.hpp"
#include "fabric/memory/page_protection.hpp"
#include "fabric/memory/region.hpp"

namespace softdpu::core {
namespace {

/// `buffer` is null if its inventory or pool has gone too.
void report_release(const Task& task, const Buffer* buffer) {
  const Status found =
      misuse(rules::buffer_is_kept_in_flight, "{} was released while {} was in flight",
             buffer ? buffer->name() : "a buffer", task.name());
  const CodeAddress release = buffer ? buffer->released_at() : CodeAddress::none;
  if (release == CodeAddress::none) return (void)task.report_flight(found);
  report_at(release, "doca_buf_dec_refcount", task.noting_submission(found));
}

/// The device itself changes a source that another task has for its destination, and in its turn.
bool is_a_destination(AddressRange bytes, const Task& besides, const TaskQueue& queue) {
  return queue.any_task([&](const Task& other) {
    const Buffer* list = &other != &besides ? other.output.list() : nullptr;
    if (!list) return false;
    bool overlaps = false;
    for (const Buffer& member : list->list()) overlaps |= member.tail().overlaps(bytes);
    return overlaps;
  });
}

}  // namespace

void InflightBufferCheck::take_snapshots(const Task& task) {
  add_snapshots(task.input, Use::read);
  add_snapshots(task.output, Use::write);
}

void InflightBufferCheck::add_snapshots(const Sgl& sgl, Use use) {
  const Buffer* list = sgl.list();
  if (!list) return;
  for (const Buffer& member : list->list()) {
    const Mmap* mmap = member.mmap();
    if (!mmap || mmap->memory().place != Memory::Place::program || mmap->memory().keeper) continue;
    const AddressRange bytes = use == Use::read ? member.data() : member.extent();
    if (bytes.length == 0) continue;
    snapshots_.push_back({member.name(), bytes, HeapBlock(mmap->range()),
                          use == Use::read ? fingerprint(bytes) : std::nullopt});
  }
}

void InflightBufferCheck::end(const Task& task) {
  if (!snapshots_.empty() || task.input.was_released() || task.output.was_released()) [[unlikely]]
    report_worst(task);
}

void InflightBufferCheck::report_worst(const Task& task) {
  // Any other code comes with a finding of its own.
  if (task.status() == DOCA_SUCCESS || task.status() == DOCA_ERROR_IO_FAILED) {
    if (task.input.was_released()) {
      report_release(task, task.input.buffer());
    } else if (task.output.was_released()) {
      report_release(task, task.output.buffer());
    } else {
      task.report_flight(compare_snapshots(task));
    }
  }
  drop_snapshots();
}

Status InflightBufferCheck::compare_snapshots(const Task& task) const {
  const auto found = [&](const Rule& rule, const Snapshot& snapshot, const char* fate) {
    return misuse(rule, "the {} bytes at {:#x} of {} were {} while {} was in flight",
                  snapshot.bytes.length, snapshot.bytes.start, snapshot.buffer, fate, task.name());
  };
  for (const Snapshot& snapshot : snapshots_) {
    const Rule& kept = rules::memory_is_kept_in_flight;
    if (!fabric::is_mapped(snapshot.bytes)) return found(kept, snapshot, "unmapped");
    if (snapshot.block.freed()) return found(kept, snapshot, "freed");
  }
  for (const Snapshot& snapshot : snapshots_) {
    if (!snapshot.fingerprint) continue;
    const std::optional<uint64_t> now = fingerprint(snapshot.bytes);
    if (now && now != snapshot.fingerprint &&
        !is_a_destination(snapshot.bytes, task, *task.queue_)) {
      return found(rules::source_is_left_alone, snapshot, "changed");
    }
  }
  return {};
}

}  // namespace softdpu::core
