// SPDX-License-Identifier: Apache-2.0
#include "dpdk/port.hpp"

#include <algorithm>

namespace softdpu::dpdk {
namespace {

uint16_t receive_burst(void* queue, rte_mbuf** mbufs, uint16_t count) noexcept {
  return queue ? static_cast<ReceiveQueue*>(queue)->receive({mbufs, count}) : 0;
}

uint16_t send_burst(void* queue, rte_mbuf** mbufs, uint16_t count) noexcept {
  return queue ? static_cast<SendQueue*>(queue)->send({mbufs, count}) : 0;
}

}  // namespace

Port::Port(Opened opened, uint16_t id, uint16_t parent_id, uint32_t megabits)
    : port_(std::move(opened)), id_(id), parent_id_(parent_id), megabits_(megabits) {
  rte_ether_addr address{};
  std::ranges::copy(facts().mac, address.addr_bytes);
  rte_eth_dev_default_mac_addr_set(id_, &address);
}

void Port::describe(rte_eth_dev_info& info) {
  flags_ = *info.dev_flags | (id_ == parent_id_ ? 0 : RTE_ETH_DEV_REPRESENTOR);
  info.dev_flags = &flags_;
  info.driver_name = "mlx5_pci";  // programs test for it
  info.switch_info = {.name = info.driver_name, .domain_id = parent_id_, .port_id = id_};
  info.rx_offload_capa = info.rx_queue_offload_capa = rx_offloads;
  info.tx_offload_capa = info.tx_queue_offload_capa = tx_offloads;
  info.hash_key_size = rss_key_size;
  info.max_mtu = largest_mtu;
  info.max_rx_pktlen = SOFTDPU_LONGEST_FRAME;
}

void Port::configure(const rte_eth_conf& conf) {
  require(softdpu_port_set_loopback(port_.get(), conf.lpbk_mode != 0), "set the loopback");
  receive_offloads_ = conf.rxmode.offloads;
  spreads_ = conf.rxmode.mq_mode & RTE_ETH_MQ_RX_RSS_FLAG;
  set_rss(conf.rx_adv_conf.rss_conf);
  // As in DPDK, the queues that the port still has keep their setup.
  rte_eth_dev_info info{};
  if (rte_eth_dev_info_get(id_, &info) != 0) return;
  receive_queues_.erase(receive_queues_.lower_bound(info.nb_rx_queues), receive_queues_.end());
  send_queues_.erase(send_queues_.lower_bound(info.nb_tx_queues), send_queues_.end());
}

void Port::set_rss(const rte_eth_rss_conf& conf) {
  if (conf.rss_key) {
    if (conf.rss_key_len != rss_key_size)
      throw Refusal(DOCA_ERROR_INVALID_VALUE, "the RSS key must have 40 bytes");
    std::copy_n(conf.rss_key, rss_key_size, rss_key_.emplace().begin());
  }
  hashes_ports_ = conf.rss_hf & (RTE_ETH_RSS_UDP | RTE_ETH_RSS_TCP);
  apply_rss();
}

void Port::set_isolated(bool is_isolated) {
  is_isolated_ = is_isolated;
  apply_rss();
}

void Port::apply_rss() {
  size_t count = is_started_ && !is_isolated_ ? receive_queues_.size() : 0;
  if (!spreads_) count = std::min<size_t>(count, 1);
  require(softdpu_port_set_rss(port_.get(), count, rss_key_ ? rss_key_->data() : nullptr,
                               hashes_ports_),
          "set RSS");
}

void Port::add_receive_queue(uint16_t id, uint16_t depth, rte_mempool* pool, uint64_t offloads) {
  offloads |= receive_offloads_;
  receive_queues_.erase(id);
  receive_queues_.try_emplace(
      id,
      ReceiveQueue::Setup{.port_id = id_,
                          .id = id,
                          .depth = depth != 0 ? depth : uint16_t{RTE_ETH_DEV_FALLBACK_RX_RINGSIZE},
                          .pool = pool,
                          .scatters = (offloads & RTE_ETH_RX_OFFLOAD_SCATTER) != 0,
                          .stamps = (offloads & RTE_ETH_RX_OFFLOAD_TIMESTAMP) != 0});
}

void Port::add_send_queue(uint16_t id) { send_queues_.try_emplace(id, port_.get()); }

SendQueue* Port::send_queue(uint16_t id) {
  const auto found = send_queues_.find(id);
  return found == send_queues_.end() ? nullptr : &found->second;
}

void Port::start() {
  uint16_t mtu = 0;
  rte_eth_dev_get_mtu(id_, &mtu);
  receive_table_ = send_table_ = {};
  for (auto& [id, queue] : receive_queues_) {
    queue.start(port_.get(), mtu + frame_overhead);
    receive_table_.at(id) = &queue;
  }
  for (auto& [id, queue] : send_queues_) send_table_.at(id) = &queue;
  is_started_ = true;
  apply_rss();

  auto& operations = rte_eth_fp_ops[id_];
  operations.rx_pkt_burst = receive_burst;
  operations.rxq.data = receive_table_.data();
  operations.tx_pkt_burst = send_burst;
  operations.txq.data = send_table_.data();
}

void Port::stop() {
  is_started_ = false;
  apply_rss();
  for (auto& [id, queue] : receive_queues_) queue.stop();
  for (auto& [id, queue] : send_queues_) queue.free_sent();
}

softdpu_port_facts Port::facts() const {
  softdpu_port_facts facts{};
  require(softdpu_port_get_facts(port_.get(), &facts), "read the port's counters");
  return facts;
}

rte_eth_stats Port::statistics() const {
  rte_eth_stats stats{.imissed = facts().missed - missed_at_reset_};
  for (const auto& [id, queue] : receive_queues_) {
    const uint64_t packets = queue.counters.packets.value(), bytes = queue.counters.bytes.value();
    stats.ipackets += packets;
    stats.ibytes += bytes;
    stats.rx_nombuf += queue.counters.failures.value();
    if (id >= RTE_ETHDEV_QUEUE_STAT_CNTRS) continue;
    stats.q_ipackets[id] = packets;
    stats.q_ibytes[id] = bytes;
  }
  for (const auto& [id, queue] : send_queues_) {
    const uint64_t packets = queue.counters.packets.value(), bytes = queue.counters.bytes.value();
    stats.opackets += packets;
    stats.obytes += bytes;
    stats.oerrors += queue.counters.failures.value();
    if (id >= RTE_ETHDEV_QUEUE_STAT_CNTRS) continue;
    stats.q_opackets[id] = packets;
    stats.q_obytes[id] = bytes;
  }
  return stats;
}

void Port::reset_statistics() {
  missed_at_reset_ = facts().missed;
  for (auto& [id, queue] : receive_queues_) queue.counters.reset();
  for (auto& [id, queue] : send_queues_) queue.counters.reset();
}

}  // namespace softdpu::dpdk
