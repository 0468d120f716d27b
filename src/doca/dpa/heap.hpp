#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "base/address_range.hpp"
#include "base/status.hpp"

namespace softdpu::dpa {

/// A context's DPA memory. Each allocation is a block of the C library's, so AddressSanitizer and
/// Valgrind see a kernel overrun one or use it after it is freed. Thread-safe.
class Heap {
 public:
  explicit Heap(uint64_t capacity) : capacity_(capacity) {}

  Result<uint64_t> allocate(uint64_t size);
  Status free(uint64_t address);

  /// Fails unless the bytes lie in one allocation, which stays in place while the result is held.
  Result<std::shared_ptr<void>> hold(uint64_t address, uint64_t length) const;

  /// From now on freed blocks stay in place, for a kernel that could not be stopped.
  void keep_freed_blocks();

 private:
  struct Block {
    std::shared_ptr<void> memory;
    uint64_t size;
  };

  const uint64_t capacity_;
  mutable std::mutex mutex_;
  std::map<uint64_t, Block> blocks_, kept_;
  uint64_t used_ = 0;
  bool keeping_ = false;
};

}  // namespace softdpu::dpa
