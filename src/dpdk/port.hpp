// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <rte_ethdev.h>

#include <map>
#include <optional>
#include <set>

#include "dpdk/receive_queue.hpp"
#include "dpdk/send_queue.hpp"

namespace softdpu::dpdk {

/// What a driver would keep for a port. DPDK's side of it is a net_null device, which gives it an
/// id and checks the arguments of each call. As in DPDK, one thread at a time sets a port up.
class Port {
 public:
  static constexpr uint64_t rx_offloads = RTE_ETH_RX_OFFLOAD_CHECKSUM | RTE_ETH_RX_OFFLOAD_SCATTER |
                                          RTE_ETH_RX_OFFLOAD_RSS_HASH |
                                          RTE_ETH_RX_OFFLOAD_TIMESTAMP;
  static constexpr uint64_t tx_offloads =
      RTE_ETH_TX_OFFLOAD_IPV4_CKSUM | RTE_ETH_TX_OFFLOAD_UDP_CKSUM | RTE_ETH_TX_OFFLOAD_TCP_CKSUM |
      RTE_ETH_TX_OFFLOAD_MULTI_SEGS | RTE_ETH_TX_OFFLOAD_MBUF_FAST_FREE;
  static constexpr size_t rss_key_size = 40;
  /// An Ethernet header and two VLAN tags.
  static constexpr uint32_t frame_overhead = RTE_ETHER_HDR_LEN + 2 * RTE_VLAN_HLEN;
  static constexpr uint16_t largest_mtu = SOFTDPU_LONGEST_FRAME - frame_overhead;

  using Opened = Owned<softdpu_port, softdpu_port_close>;

  /// `parent_id` is its own id, unless it is a representor.
  Port(Opened opened, uint16_t id, uint16_t parent_id, uint32_t megabits);

  uint16_t parent_id() const { return parent_id_; }
  uint32_t megabits() const { return megabits_; }
  bool is_started() const { return is_started_; }
  /// Corrects what net_null has said.
  void describe(rte_eth_dev_info& info);

  void configure(const rte_eth_conf& conf);
  void set_rss(const rte_eth_rss_conf& conf);
  /// An isolated port receives only what Flow sends it.
  void set_isolated(bool is_isolated);
  void add_receive_queue(uint16_t id, uint16_t depth, rte_mempool* pool, uint64_t offloads);
  void add_send_queue(uint16_t id);
  /// Null if it has not been set up.
  SendQueue* send_queue(uint16_t id);

  /// Follows net_null's start, and puts our burst functions in the place of its own.
  void start();
  void stop();

  rte_eth_stats statistics() const;
  void reset_statistics();

  std::set<uint16_t> rx_hairpin_peers, tx_hairpin_peers;

 private:
  softdpu_port_facts facts() const;
  void apply_rss();

  const Opened port_;
  const uint16_t id_, parent_id_;
  const uint32_t megabits_;
  uint32_t flags_ = 0;
  bool is_started_ = false, is_isolated_ = false;
  uint64_t receive_offloads_ = 0;
  bool spreads_ = false, hashes_ports_ = false;
  std::optional<std::array<uint8_t, rss_key_size>> rss_key_;
  uint64_t missed_at_reset_ = 0;
  std::map<uint16_t, ReceiveQueue> receive_queues_;
  std::map<uint16_t, SendQueue> send_queues_;
  // What DPDK's inline burst functions index.
  std::array<void*, RTE_MAX_QUEUES_PER_PORT> receive_table_{}, send_table_{};
};

}  // namespace softdpu::dpdk
