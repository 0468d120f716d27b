// SPDX-License-Identifier: Apache-2.0
#include "dpdk/memif.hpp"

#include <rte_dev.h>
#include <rte_eal.h>
#include <rte_errno.h>
#include <sched.h>

#include <cstdlib>
#include <thread>

namespace softdpu::bench {
namespace {

void require(int result, const std::string& action) {
  if (result < 0)
    fail("cannot " + action + ": " + rte_strerror(result == -1 ? rte_errno : -result));
}

rte_mempool* make_pool(const char* name, uint16_t room) {
  rte_mempool* const pool = rte_pktmbuf_pool_create(name, 4095, 256, 0, room, SOCKET_ID_ANY);
  require(pool ? 0 : -1, "make a pool of mbufs");
  return pool;
}

bool is_connected(uint16_t port) {
  rte_eth_link link{};
  require(rte_eth_link_get_nowait(port, &link), "read a port's link");
  return link.link_status == RTE_ETH_LINK_UP;
}

}  // namespace

void start_dpdk() {
  // The log would go to the standard output, which is for the figures.
  rte_openlog_stream(stderr);
  // The supervisor removes the fabric, and so DPDK's own folder too.
  setenv("RUNTIME_DIRECTORY", std::getenv("SOFTDPU_FABRIC"), 1);
  std::vector<std::string> words{
      "softdpu-bench-dpdk", "--no-huge",        "-m", "1024", "--no-pci", "--no-shconf",
      "--no-telemetry",     "--log-level=error"};
  words.push_back("--lcores=0@" + std::to_string(sched_getcpu()));
  std::vector<char*> pointers(words.size());
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  require(rte_eal_init(static_cast<int>(pointers.size()), pointers.data()), "start DPDK");
}

void open_memif_ports(const Settings& settings, MemifRole role, uint16_t receive_queues) {
  const std::string folder =
      settings.sockets.empty() ? std::getenv("SOFTDPU_FABRIC") : settings.sockets;
  rte_mempool* const pool = make_pool("incoming", RTE_MBUF_DEFAULT_BUF_SIZE);
  for (const uint16_t port : {0, 1}) {
    std::string device = "net_memif" + std::to_string(port);
    device += role == MemifRole::server ? ",role=server" : ",role=client";
    device += ",socket-abstract=no,socket=" + folder + "/" + std::to_string(port);
    require(rte_dev_probe(device.c_str()), "make " + device);
    const rte_eth_conf plain{};
    require(rte_eth_dev_configure(port, receive_queues, 1, &plain), "configure " + device);
    for (uint16_t queue = 0; queue < receive_queues; ++queue)
      require(rte_eth_rx_queue_setup(port, queue, 0, SOCKET_ID_ANY, nullptr, pool),
              "set up a queue");
    require(rte_eth_tx_queue_setup(port, 0, 0, SOCKET_ID_ANY, nullptr), "set up a queue");
    require(rte_eth_dev_start(port), "start " + device);
  }
}

MemifEnds::MemifEnds(const Settings& settings, uint16_t queues) : queues_(queues) {
  start_dpdk();
  open_memif_ports(settings, MemifRole::client, queues);
  outgoing_ = make_pool("outgoing", 0);
  const auto give_up = Clock::now() + std::chrono::seconds(20);
  while (!is_connected(0) || !is_connected(1)) {
    if (Clock::now() > give_up) fail("the forwarder did not connect");
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  // A client's first receive gives the server the buffers that it sends into.
  std::array<rte_mbuf*, Generator::burst> none{};
  for (uint16_t queue = 0; queue < queues_; ++queue) {
    if (rte_eth_rx_burst(1, queue, none.data(), none.size()) != 0)
      fail("a frame came when none was due");
  }
}

void MemifEnds::carry(Generator& generator) {
  std::array<rte_mbuf*, Generator::burst> mbufs{};
  while (!generator.is_done()) {
    if (const std::span<const Frame> frames = generator.due(); !frames.empty()) {
      require(rte_pktmbuf_alloc_bulk(outgoing_, mbufs.data(), frames.size()), "allocate mbufs");
      for (size_t index = 0; index < frames.size(); ++index) {
        mbufs[index]->buf_addr = const_cast<uint8_t*>(frames[index].bytes.data());
        mbufs[index]->pkt_len = mbufs[index]->data_len = Frame::size;
      }
      const uint16_t sent = rte_eth_tx_burst(0, 0, mbufs.data(), frames.size());
      rte_pktmbuf_free_bulk(mbufs.data() + sent, frames.size() - sent);
      generator.count_sent(sent);
    }
    for (uint16_t queue = 0; queue < queues_; ++queue) {
      const uint16_t received = rte_eth_rx_burst(1, queue, mbufs.data(), mbufs.size());
      for (const rte_mbuf* mbuf : std::span(mbufs.data(), received))
        generator.take({rte_pktmbuf_mtod(mbuf, const uint8_t*), mbuf->data_len});
      rte_pktmbuf_free_bulk(mbufs.data(), received);
    }
  }
}

}  // namespace softdpu::bench
