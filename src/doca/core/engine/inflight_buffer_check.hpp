// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "doca/core/memory/memory_probe.hpp"
#include "doca/core/memory/sgl.hpp"

namespace softdpu::core {

class Task;

/// Notices what the program does to a task's buffers between its submission and its callback.
/// Every flight is checked for a released buffer. Those with snapshots also look at the memory.
class InflightBufferCheck {
 public:
  /// Call once the task is posted, and so has done any copying of its own.
  [[gnu::cold, gnu::noinline]] void take_snapshots(const Task& task);
  void drop_snapshots() { snapshots_.clear(); }
  /// Reports the worst that happened, if anything did.
  void end(const Task& task);

 private:
  struct Snapshot {
    std::string buffer;  // its name
    AddressRange bytes;
    HeapBlock block;
    std::optional<uint64_t> fingerprint;  // of a source
  };

  void add_snapshots(const Sgl& sgl, Use use);
  [[gnu::cold, gnu::noinline]] void report_worst(const Task& task);
  Status compare_snapshots(const Task& task) const;

  std::vector<Snapshot> snapshots_;
};

}  // namespace softdpu::core
