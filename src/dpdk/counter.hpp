// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <atomic>
#include <cstdint>

namespace softdpu::dpdk {

/// A statistic that one lcore adds to, while another may read or reset it.
class Counter {
 public:
  void add(uint64_t amount) { value_.fetch_add(amount, std::memory_order_relaxed); }
  uint64_t value() const { return value_.load(std::memory_order_relaxed); }
  void reset() { value_.store(0, std::memory_order_relaxed); }

 private:
  std::atomic<uint64_t> value_{0};
};

struct QueueCounters {
  void reset() {
    for (Counter* counter : {&packets, &bytes, &failures}) counter->reset();
  }

  Counter packets, bytes;
  Counter failures;  // mbufs that could not be had, or frames that could not be sent
};

}  // namespace softdpu::dpdk
