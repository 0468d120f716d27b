// SPDX-License-Identifier: Apache-2.0
// The calls of rte_ethdev.h and rte_flow.h that net_null cannot answer for a port of ours.

#include <rte_flow.h>

#include <algorithm>
#include <utility>

#include "dpdk/port_table.hpp"

using namespace softdpu::dpdk;

/// Leaves the call to DPDK, unless its first argument is a port of ours. `body` gets that port,
/// and DPDK's function bound to these arguments.
#define SOFTDPU_FOR_PORT(function, body, ...) \
  for_port(__func__, SOFTDPU_ORIGINAL(function), body, __VA_ARGS__)

namespace {

template <class Body, class... Args>
int for_port(const char* name, int (*original)(uint16_t, Args...), const Body& body, uint16_t id,
             std::type_identity_t<Args>... args) {
  const auto call_original = [&] { return original(id, args...); };
  Port* port = PortTable::get().find(id);
  return port ? attempt_with_errno(name, [&] { return body(*port, call_original); })
              : call_original();
}

/// A body that runs `step` once DPDK has accepted the call.
template <class Step>
auto afterwards(Step step) {
  return [step](Port& port, const auto& original) {
    const int result = original();
    if (result == 0) step(port);
    return result;
  };
}

/// A body that takes the place of DPDK's.
template <class Answer>
auto instead(Answer answer) {
  return [answer](Port& port, const auto&) -> int { return answer(port); };
}

/// Clears the offloads, since net_null has none, and gives what they were.
uint64_t take_offloads(uint64_t& offloads, uint64_t offered, const char* (*name_of)(uint64_t)) {
  if (const uint64_t missing = offloads & ~offered)
    throw Refusal(DOCA_ERROR_INVALID_VALUE,
                  std::string("the port has no offload ") + name_of(missing & -missing));
  return std::exchange(offloads, 0);
}

void require_mtu(uint32_t mtu) {
  if (mtu > Port::largest_mtu)
    throw Refusal(DOCA_ERROR_INVALID_VALUE,
                  "the largest MTU is " + std::to_string(Port::largest_mtu));
}

int add_hairpin_peers(std::set<uint16_t>& peers, const rte_eth_hairpin_conf* conf) {
  if (!conf || conf->peer_count == 0 || conf->peer_count > std::size(conf->peers)) return -EINVAL;
  for (const rte_eth_hairpin_peer& peer : std::span(conf->peers, conf->peer_count))
    peers.insert(peer.port);
  return 0;
}

}  // namespace

SOFTDPU_REPLACES int rte_eth_dev_info_get(uint16_t port_id, rte_eth_dev_info* dev_info) {
  const auto describe = [&](Port& port) { port.describe(*dev_info); };
  return SOFTDPU_FOR_PORT(rte_eth_dev_info_get, afterwards(describe), port_id, dev_info);
}

SOFTDPU_REPLACES int rte_eth_dev_configure(uint16_t port_id, uint16_t nb_rx_queue,
                                           uint16_t nb_tx_queue, const rte_eth_conf* eth_conf) {
  const auto configure = [&](Port& port, const auto& original) {
    if (!eth_conf) return original();
    rte_eth_conf plain = *eth_conf;
    take_offloads(plain.rxmode.offloads, Port::rx_offloads, rte_eth_dev_rx_offload_name);
    take_offloads(plain.txmode.offloads, Port::tx_offloads, rte_eth_dev_tx_offload_name);
    require_mtu(plain.rxmode.mtu);
    const int result =
        SOFTDPU_ORIGINAL(rte_eth_dev_configure)(port_id, nb_rx_queue, nb_tx_queue, &plain);
    if (result == 0) port.configure(*eth_conf);
    return result;
  };
  return SOFTDPU_FOR_PORT(rte_eth_dev_configure, configure, port_id, nb_rx_queue, nb_tx_queue,
                          eth_conf);
}

SOFTDPU_REPLACES int rte_eth_rx_queue_setup(uint16_t port_id, uint16_t rx_queue_id,
                                            uint16_t nb_rx_desc, unsigned socket_id,
                                            const rte_eth_rxconf* rx_conf, rte_mempool* mb_pool) {
  const auto set_up = [&](Port& port) {
    rte_eth_rxconf plain = rx_conf ? *rx_conf : rte_eth_rxconf{};
    const uint64_t offloads =
        take_offloads(plain.offloads, Port::rx_offloads, rte_eth_dev_rx_offload_name);
    const int result = SOFTDPU_ORIGINAL(rte_eth_rx_queue_setup)(port_id, rx_queue_id, nb_rx_desc,
                                                                socket_id, &plain, mb_pool);
    if (result == 0) port.add_receive_queue(rx_queue_id, nb_rx_desc, mb_pool, offloads);
    return result;
  };
  return SOFTDPU_FOR_PORT(rte_eth_rx_queue_setup, instead(set_up), port_id, rx_queue_id, nb_rx_desc,
                          socket_id, rx_conf, mb_pool);
}

SOFTDPU_REPLACES int rte_eth_tx_queue_setup(uint16_t port_id, uint16_t tx_queue_id,
                                            uint16_t nb_tx_desc, unsigned socket_id,
                                            const rte_eth_txconf* tx_conf) {
  const auto set_up = [&](Port& port) {
    rte_eth_txconf plain = tx_conf ? *tx_conf : rte_eth_txconf{};
    take_offloads(plain.offloads, Port::tx_offloads, rte_eth_dev_tx_offload_name);
    const int result = SOFTDPU_ORIGINAL(rte_eth_tx_queue_setup)(port_id, tx_queue_id, nb_tx_desc,
                                                                socket_id, &plain);
    if (result == 0) port.add_send_queue(tx_queue_id);
    return result;
  };
  return SOFTDPU_FOR_PORT(rte_eth_tx_queue_setup, instead(set_up), port_id, tx_queue_id, nb_tx_desc,
                          socket_id, tx_conf);
}

SOFTDPU_REPLACES int rte_eth_dev_start(uint16_t port_id) {
  const auto start = [&](Port& port) {
    try {
      if (!port.is_started()) port.start();
    } catch (...) {
      rte_eth_dev_stop(port_id);  // or net_null would make frames up
      throw;
    }
  };
  return SOFTDPU_FOR_PORT(rte_eth_dev_start, afterwards(start), port_id);
}

SOFTDPU_REPLACES int rte_eth_dev_stop(uint16_t port_id) {
  return SOFTDPU_FOR_PORT(rte_eth_dev_stop, afterwards([](Port& port) { port.stop(); }), port_id);
}

SOFTDPU_REPLACES int rte_eth_dev_close(uint16_t port_id) {
  const auto close = [&](Port&) { PortTable::get().entries.at(port_id).port.reset(); };
  return SOFTDPU_FOR_PORT(rte_eth_dev_close, afterwards(close), port_id);
}

SOFTDPU_REPLACES int rte_eth_dev_set_mtu(uint16_t port_id, uint16_t mtu) {
  const auto set = [&](Port& port, const auto& original) {
    require_mtu(mtu);
    if (port.is_started()) throw Refusal(DOCA_ERROR_IN_USE, "stop the port to change its MTU");
    return original();
  };
  return SOFTDPU_FOR_PORT(rte_eth_dev_set_mtu, set, port_id, mtu);
}

SOFTDPU_REPLACES int rte_eth_link_get(uint16_t port_id, rte_eth_link* link) {
  const auto set_speed = [&](Port& port) { link->link_speed = port.megabits(); };
  return SOFTDPU_FOR_PORT(rte_eth_link_get, afterwards(set_speed), port_id, link);
}

SOFTDPU_REPLACES int rte_eth_link_get_nowait(uint16_t port_id, rte_eth_link* link) {
  const auto set_speed = [&](Port& port) { link->link_speed = port.megabits(); };
  return SOFTDPU_FOR_PORT(rte_eth_link_get_nowait, afterwards(set_speed), port_id, link);
}

SOFTDPU_REPLACES int rte_eth_stats_get(uint16_t port_id, rte_eth_stats* stats) {
  const auto read = [&](Port& port) { *stats = port.statistics(); };
  return SOFTDPU_FOR_PORT(rte_eth_stats_get, afterwards(read), port_id, stats);
}

SOFTDPU_REPLACES int rte_eth_stats_reset(uint16_t port_id) {
  const auto reset = [](Port& port) { port.reset_statistics(); };
  return SOFTDPU_FOR_PORT(rte_eth_stats_reset, afterwards(reset), port_id);
}

SOFTDPU_REPLACES int rte_eth_tx_done_cleanup(uint16_t port_id, uint16_t queue_id,
                                             uint32_t free_cnt) {
  const auto free_sent = [&](Port& port) {
    SendQueue* queue = port.send_queue(queue_id);
    return queue ? static_cast<int>(queue->free_sent(free_cnt == 0 ? SIZE_MAX : free_cnt))
                 : -EINVAL;
  };
  return SOFTDPU_FOR_PORT(rte_eth_tx_done_cleanup, instead(free_sent), port_id, queue_id, free_cnt);
}

// Programs free a pool straight after they have sent its mbufs.
SOFTDPU_REPLACES void rte_mempool_free(rte_mempool* mp) {
  SendQueue::let_go_of(mp);
  SOFTDPU_ORIGINAL(rte_mempool_free)(mp);
}

SOFTDPU_REPLACES int rte_eth_dev_rss_hash_update(uint16_t port_id, rte_eth_rss_conf* rss_conf) {
  const auto set = [&](Port& port) { port.set_rss(*rss_conf); };
  return SOFTDPU_FOR_PORT(rte_eth_dev_rss_hash_update, afterwards(set), port_id, rss_conf);
}

// net_null would accept the table, and nothing would follow it.
SOFTDPU_REPLACES int rte_eth_dev_rss_reta_update(uint16_t port_id,
                                                 rte_eth_rss_reta_entry64* reta_conf,
                                                 uint16_t reta_size) {
  return SOFTDPU_FOR_PORT(rte_eth_dev_rss_reta_update, instead([](Port&) { return -ENOTSUP; }),
                          port_id, reta_conf, reta_size);
}

// Flow forwards between ports with no queues, so a hairpin is only a list of peers.

SOFTDPU_REPLACES int rte_eth_rx_hairpin_queue_setup(uint16_t port_id, uint16_t rx_queue_id,
                                                    uint16_t nb_rx_desc,
                                                    const rte_eth_hairpin_conf* conf) {
  const auto add = [&](Port& port) { return add_hairpin_peers(port.rx_hairpin_peers, conf); };
  return SOFTDPU_FOR_PORT(rte_eth_rx_hairpin_queue_setup, instead(add), port_id, rx_queue_id,
                          nb_rx_desc, conf);
}

SOFTDPU_REPLACES int rte_eth_tx_hairpin_queue_setup(uint16_t port_id, uint16_t tx_queue_id,
                                                    uint16_t nb_tx_desc,
                                                    const rte_eth_hairpin_conf* conf) {
  const auto add = [&](Port& port) { return add_hairpin_peers(port.tx_hairpin_peers, conf); };
  return SOFTDPU_FOR_PORT(rte_eth_tx_hairpin_queue_setup, instead(add), port_id, tx_queue_id,
                          nb_tx_desc, conf);
}

SOFTDPU_REPLACES int rte_eth_hairpin_get_peer_ports(uint16_t port_id, uint16_t* peer_ports,
                                                    size_t len, uint32_t direction) {
  const auto list = [&](Port& port) {
    const std::set<uint16_t>& peers = direction ? port.tx_hairpin_peers : port.rx_hairpin_peers;
    if (!peer_ports || len < peers.size()) return -EINVAL;
    std::ranges::copy(peers, peer_ports);
    return static_cast<int>(peers.size());
  };
  return SOFTDPU_FOR_PORT(rte_eth_hairpin_get_peer_ports, instead(list), port_id, peer_ports, len,
                          direction);
}

SOFTDPU_REPLACES int rte_eth_hairpin_bind(uint16_t tx_port, uint16_t rx_port) {
  const auto check = [](Port& port) { return port.is_started() ? 0 : -EBUSY; };
  return SOFTDPU_FOR_PORT(rte_eth_hairpin_bind, instead(check), tx_port, rx_port);
}

SOFTDPU_REPLACES int rte_eth_hairpin_unbind(uint16_t tx_port, uint16_t rx_port) {
  const auto check = [](Port& port) { return port.is_started() ? 0 : -EBUSY; };
  return SOFTDPU_FOR_PORT(rte_eth_hairpin_unbind, instead(check), tx_port, rx_port);
}

SOFTDPU_REPLACES int rte_flow_isolate(uint16_t port_id, int set, rte_flow_error* error) {
  const auto isolate = [&](Port& port) {
    port.set_isolated(set != 0);
    return 0;
  };
  return SOFTDPU_FOR_PORT(rte_flow_isolate, instead(isolate), port_id, set, error);
}

SOFTDPU_REPLACES int rte_flow_pick_transfer_proxy(uint16_t port_id, uint16_t* proxy_port_id,
                                                  rte_flow_error* error) {
  const auto pick = [&](Port& port) {
    if (!proxy_port_id) return -EINVAL;
    *proxy_port_id = port.parent_id();
    return 0;
  };
  return SOFTDPU_FOR_PORT(rte_flow_pick_transfer_proxy, instead(pick), port_id, proxy_port_id,
                          error);
}

// For overlay/rte_pmd_mlx5.h. A port has no rules of the driver's to turn off.
SOFTDPU_REPLACES void rte_pmd_mlx5_driver_disable_steering() {}
