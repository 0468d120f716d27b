// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <rte_mbuf.h>
#include <softdpu/port.h>

#include <array>
#include <span>

#include "dpdk/boundary.hpp"
#include "dpdk/counter.hpp"

namespace softdpu::dpdk {

/// Copies the frames of a port's queue into mbufs. One lcore at a time.
class ReceiveQueue {
 public:
  struct Setup {
    uint16_t port_id, id, depth;
    rte_mempool* pool;
    bool scatters, stamps;
  };

  explicit ReceiveQueue(const Setup& setup) : setup_(setup) {}

  void start(softdpu_port* port, uint32_t longest_frame);
  void stop();
  uint16_t receive(std::span<rte_mbuf*> mbufs);

  QueueCounters counters;

 private:
  rte_mbuf* copy_to_chain(const softdpu_frame& frame) const;

  const Setup setup_;
  Owned<softdpu_port_queue, softdpu_port_queue_destroy> queue_;
  int timestamp_offset_ = 0;
  uint64_t timestamp_flag_ = 0;
  std::array<softdpu_frame, 64> frames_{};
  std::span<softdpu_frame> waiting_;  // those of `frames_` that have no mbuf yet
};

}  // namespace softdpu::dpdk
