// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>

#include "nvme/fabrics/capsule.hpp"

namespace softdpu::nvmf::host {

/// Hashes of the blocks that a target has acknowledged and not yet flushed. A target that restarts
/// keeps those after a crash and loses them in a power cut, and only reading them tells which.
/// Any thread.
class UnflushedBlocks {
 public:
  /// With more than this many, flush.
  static constexpr size_t capacity = 1 << 19;

  explicit UnflushedBlocks(uint32_t block_size) : block_size_(block_size) {}

  void add(uint64_t first, Bytes data);
  void add_zeroes(uint64_t first, uint64_t count);
  /// Call these before a change is sent. If it fails, its blocks may hold either data.
  void expect(uint64_t first, Bytes data);
  void expect_zeroes(uint64_t first, uint64_t count);
  /// For blocks that are durable, or discarded.
  void forget(uint64_t first, uint64_t count);
  bool is_full() const;

  /// Take a mark before a flush, and give it back once that has succeeded.
  uint64_t mark() const;
  void forget_up_to(uint64_t mark);

  /// Reads them all, in runs of at most `longest_run` bytes, and forgets and counts those that have
  /// changed. `read` gives false for a run that cannot be read, which counts as changed.
  size_t count_lost(size_t longest_run,
                    const std::function<bool(uint64_t first, std::span<std::byte>)>& read);

 private:
  struct Block {
    size_t hash;
    uint64_t serial;
    size_t expected_hash = hash;
  };

  const uint32_t block_size_;
  mutable std::mutex mutex_;  // guards the rest
  std::map<uint64_t, Block> blocks_;
  uint64_t serial_ = 0;
};

}  // namespace softdpu::nvmf::host
