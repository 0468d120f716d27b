// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <atomic>
#include <cstdint>

namespace softdpu {

/// A number that one thread at a time changes, at the cost of a plain one, and any thread may read.
/// It orders nothing.
class Counter {
 public:
  operator uint64_t() const { return value_.load(std::memory_order_relaxed); }
  void operator=(uint64_t value) {
    value_.store(value, std::memory_order_relaxed);
  }  // NOLINT(misc-unconventional-assign-operator)
  void operator+=(uint64_t more) { value_.store(*this + more, std::memory_order_relaxed); }
  void operator++() { *this += 1; }
  void operator--() { value_.store(*this - 1, std::memory_order_relaxed); }

 private:
  std::atomic<uint64_t> value_{0};
};

}  // namespace softdpu
