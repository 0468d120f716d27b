// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <atomic>
#include <map>
#include <optional>

#include "base/os/fd.hpp"
#include "base/os/mutex.hpp"
#include "nvme/controller/extent.hpp"
#include "nvme/controller/write_order.hpp"

namespace softdpu::nvme {

/// The parts of a file that someone has cut off, and that have not been written since. A write
/// further on makes the file long again, and the kernel would then give zeros for them. Any thread
/// may use it.
class LostBlocks {
 public:
  /// `size` is 0 for a block device, which cannot be cut.
  LostBlocks(const Fd& file, uint64_t size, const WriteOrder& order)
      : file_(file), size_(size), order_(order), size_seen_(size) {}

  /// Looks at the file's size, and checks that its descriptor is still ours. Call it before a write
  /// joins the order, and before it leaves.
  void look();
  void record_rewritten(Extent extent);
  bool any() const { return any_.load(); }
  bool overlap(Extent extent);

 private:
  std::optional<uint64_t> measure() const;

  const Fd& file_;
  const uint64_t size_;
  const WriteOrder& order_;
  Mutex mutex_;  // `any_` may be read without it
  std::map<uint64_t, uint64_t> start_by_end_ SOFTDPU_GUARDED_BY(mutex_);
  uint64_t size_seen_ SOFTDPU_GUARDED_BY(mutex_);
  std::atomic<bool> any_{false};
};

}  // namespace softdpu::nvme
