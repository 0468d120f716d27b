// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <memory>

#include "base/api/call.hpp"
#include "base/api/status.hpp"
#include "base/os/mutex.hpp"
#include "base/util/address_range.hpp"

namespace softdpu::dpa {

/// A context's DPA memory. Each allocation is a block of the C library's, so AddressSanitizer and
/// Valgrind see a kernel overrun one or use it after it is freed. Thread-safe.
class Heap {
 public:
  /// A `checked` heap, for kernels built with --check, leaves a margin round each allocation and is
  /// slow to reuse freed ones, so that a stray address can be traced to its block.
  Heap(uint64_t capacity, bool checked) : capacity_(capacity), checked_(checked) {}

  Result<uint64_t> allocate(uint64_t size, CodeAddress caller);
  Status free(uint64_t address, CodeAddress caller);

  /// Fails unless the bytes lie in one allocation, which stays in place while the result is held.
  Result<std::shared_ptr<void>> hold(uint64_t address, uint64_t length) const;

  /// From now on freed blocks stay in place, for a kernel that could not be stopped.
  void keep_freed_blocks();

  struct Allocation {
    AddressRange range;
    CodeAddress allocated_at = CodeAddress::none, freed_at = CodeAddress::none;
    bool is_freed = false;
  };
  /// The allocation that has `address` in it or in its margins.
  std::optional<Allocation> block_around(uint64_t address) const;

  /// Counts up with each free().
  uint64_t frees() const { return frees_.load(std::memory_order_relaxed); }

 private:
  struct Block : Allocation {
    std::shared_ptr<void> memory;
    AddressRange with_margins;
  };

  const Block* find(uint64_t address) const SOFTDPU_REQUIRES(mutex_);
  void release_freed_blocks() SOFTDPU_REQUIRES(mutex_);

  const uint64_t capacity_;
  const bool checked_;
  // Written under the mutex. Relaxed: only a kernel that races with the free can miss a step.
  std::atomic<uint64_t> frees_{0};

  mutable Mutex mutex_;
  // by their end, margin included; some may be freed
  std::map<uint64_t, Block> blocks_ SOFTDPU_GUARDED_BY(mutex_);
  std::deque<uint64_t> freed_ SOFTDPU_GUARDED_BY(mutex_);  // their keys, oldest first
  uint64_t used_ SOFTDPU_GUARDED_BY(mutex_) = 0, freed_bytes_ SOFTDPU_GUARDED_BY(mutex_) = 0;
  bool keeps_freed_ SOFTDPU_GUARDED_BY(mutex_) = false;
};

}  // namespace softdpu::dpa
