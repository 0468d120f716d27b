// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <rte_mbuf.h>
#include <softdpu/port.h>

#include <array>
#include <mutex>
#include <span>
#include <vector>

#include "dpdk/counter.hpp"

namespace softdpu::dpdk {

/// Sends mbufs from a port. One lcore at a time.
///
/// A frame is copied at once, but its mbuf is freed in a later burst, as on a card: NVIDIA's
/// samples touch mbufs that they have sent.
class SendQueue {
 public:
  explicit SendQueue(softdpu_port* port);
  ~SendQueue();

  uint16_t send(std::span<rte_mbuf*> mbufs);
  /// Frees the oldest mbufs that were sent, and gives their number.
  size_t free_sent(size_t most = SIZE_MAX);
  /// Frees what each queue has sent, if any of that is from `pool`. Any thread.
  static void let_go_of(const rte_mempool* pool);

  QueueCounters counters;

 private:
  static constexpr size_t batch = 32;

  size_t send_batch(std::span<rte_mbuf*> mbufs);

  softdpu_port* const port_;
  std::recursive_mutex mutex_;  // for `sent_`; only the end of a pool ever contends for it
  std::vector<rte_mbuf*> sent_;
  bool has_met_null_ = false;
  std::array<uint8_t, SOFTDPU_LONGEST_FRAME> joined_{};  // the bytes of one chain
};

}  // namespace softdpu::dpdk
