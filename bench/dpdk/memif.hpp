// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <rte_ethdev.h>

#include "flow/generator.hpp"

namespace softdpu::bench {

/// Starts DPDK on this thread's core, with no huge pages, devices or files.
void start_dpdk();

/// Ports 0 and 1, on the sockets of those names. The forwarder is the server.
enum class MemifRole { server, client };
void open_memif_ports(const Settings& settings, MemifRole role, uint16_t receive_queues = 1);

class MemifEnds final : public Ends {
 public:
  /// Returns once the forwarder has connected both ports. It may send on any of `queues`.
  explicit MemifEnds(const Settings& settings, uint16_t queues = 1);
  void carry(Generator& generator) override;

 private:
  const uint16_t queues_;
  rte_mempool* outgoing_ = nullptr;  // its mbufs only point at the generator's frames
};

}  // namespace softdpu::bench
