// SPDX-License-Identifier: Apache-2.0
#include "nvme/controller/lost_blocks.hpp"

#include <algorithm>

namespace softdpu::nvme {

/// Empty if the size cannot be had for now. A descriptor that is no longer ours has lost it all.
std::optional<uint64_t> LostBlocks::measure() const {
  if (const std::optional<uint64_t> size = file_.checked_size()) return std::min(*size, size_);
  return file_ ? std::nullopt : std::optional<uint64_t>(0);
}

void LostBlocks::look() {
  if (!any() && measure() == size_) return;
  const Lock lock(mutex_);
  const uint64_t size = measure().value_or(size_seen_);
  if (size >= std::exchange(size_seen_, size)) return;
  // A write that is under way may have grown the file since the cut, which could then be anywhere.
  uint64_t start = order_.is_idle() ? size : 0;
  const auto merged = start_by_end_.lower_bound(start);
  if (merged != start_by_end_.end()) start = std::min(start, merged->second);
  start_by_end_.erase(merged, start_by_end_.end());
  start_by_end_[size_] = start;
  any_.store(true);
}

void LostBlocks::record_rewritten(Extent extent) {
  if (!any()) return;
  const Lock lock(mutex_);
  extent.end = std::min(extent.end, size_seen_);  // a cut may have come after the write
  if (extent.start >= extent.end) return;
  auto next = start_by_end_.upper_bound(extent.start);
  while (next != start_by_end_.end() && next->second < extent.end) {
    const Extent lost{next->second, next->first};
    next = start_by_end_.erase(next);
    if (lost.start < extent.start) start_by_end_[extent.start] = lost.start;
    if (lost.end > extent.end) start_by_end_[lost.end] = extent.end;
  }
}

bool LostBlocks::overlap(Extent extent) {
  if (!order_.is_idle()) look();  // that write may have hidden a cut, and not have looked yet
  if (!any()) return false;
  const Lock lock(mutex_);
  const auto next = start_by_end_.upper_bound(extent.start);
  return next != start_by_end_.end() && next->second < extent.end;
}

}  // namespace softdpu::nvme
