// SPDX-License-Identifier: Apache-2.0
// Flow's peers that need DPDK. It is the system's own, without softdpu's library.

#include <arpa/inet.h>

#include <fstream>

#include "dpdk/memif.hpp"
#include "dpdk/tables.hpp"
#include "harness/command_line.hpp"

namespace softdpu::bench {
namespace {

template <Table table, uint16_t queues>
void through_outside_forwarder(Run& run) {
  if (run.settings.sockets.empty()) fail("this case needs --sockets");
  Generator generator(run, table);
  MemifEnds ends(run.settings, queues);
  generator.measure(ends);
}

void write_openflow_rules(Run& run) {
  std::ofstream file(run.settings.sockets + "/rules");
  const auto dotted = [](uint32_t address) { return std::string(inet_ntoa({htonl(address)})); };
  const std::vector<TableRule> rules = make_rules(Table::exact, run.settings.entries);
  for (size_t index = 0; index < rules.size(); ++index) {
    const FiveTuple& tuple = rules[index].first;
    file << (tuple.protocol == IPPROTO_TCP ? "tcp" : "udp") << ",nw_src=" << dotted(tuple.source)
         << ",nw_dst=" << dotted(tuple.destination) << ",tp_src=" << tuple.source_port
         << ",tp_dst=" << tuple.destination_port
         << ",actions=mod_nw_src:" << dotted(result_of(index)) << ",output:2\n";
  }
  if (run.settings.sockets.empty() || !file.flush())
    fail("cannot write in the folder of --sockets");
}

template <class Lookups>
void forward_burst(const Lookups& lookups) {
  std::array<rte_mbuf*, Generator::burst> mbufs;
  std::array<const uint8_t*, Generator::burst> frames;
  std::array<uint32_t, Generator::burst> results;
  const uint16_t count = rte_eth_rx_burst(0, 0, mbufs.data(), mbufs.size());
  if (count == 0) return;
  for (size_t index = 0; index < count; ++index)
    frames[index] = rte_pktmbuf_mtod(mbufs[index], const uint8_t*);
  lookups.look_up({frames.data(), count}, results.data());
  for (size_t index = 0; index < count; ++index) {
    const uint32_t next_hop = htonl(results[index]);
    std::memcpy(rte_pktmbuf_mtod_offset(mbufs[index], uint8_t*, Frame::next_hop_at), &next_hop,
                sizeof next_hop);
  }
  if (rte_eth_tx_burst(1, 0, mbufs.data(), count) != count)
    fail("the memif ring is full; use a smaller --window");
}

template <class Lookups>
void through_table(Run& run) {
  if (run.leads()) {
    Generator generator(run, Lookups::table);
    run.meet();
    MemifEnds ends(run.settings);
    generator.measure(ends);
    run.meet();
    run.meet();  // the forwarder has stopped polling, so the ports may go
    return;
  }
  start_dpdk();
  const Lookups lookups(make_rules(Lookups::table, run.settings.entries));
  open_memif_ports(run.settings, MemifRole::server);
  run.meet();
  run.meet([&] { forward_burst(lookups); });
  run.meet();
}

template <class Lookups>
void look_up_alone(Run& run) {
  start_dpdk();
  const std::vector<TableRule> rules = make_rules(Lookups::table, run.settings.entries);
  const Lookups lookups(rules);
  std::vector<Frame> frames;
  for (const Lookup& lookup : make_lookups(Lookups::table, rules))
    frames.push_back(Frame::before(Lookups::table, lookup, frames.size()));

  run.measure_parts(frames.size(), [&] {
    std::array<const uint8_t*, Generator::burst> burst;
    std::array<uint32_t, Generator::burst> results;
    const auto start = Clock::now();
    for (size_t first = 0; first < frames.size(); first += burst.size()) {
      const size_t count = std::min(burst.size(), frames.size() - first);
      for (size_t index = 0; index < count; ++index)
        burst[index] = frames[first + index].bytes.data();
      lookups.look_up({burst.data(), count}, results.data());
      for (size_t index = 0; index < count; ++index) {
        if (htonl(results[index]) != word_at(burst[index] + Frame::result_at))
          fail("a look-up found the wrong rule");
      }
    }
    return Seconds(Clock::now() - start);
  });
  run.figures().verified_bytes = frames.size() * sizeof(uint32_t);
}

constexpr std::array all_cases{
    Case{"memif-forward", 1, through_outside_forwarder<Table::none, 1>,
         "a frame through an outside forwarder"},
    // Open vSwitch has a queue for its polling thread, and one for the rest.
    Case{"memif-exact", 1, through_outside_forwarder<Table::exact, 2>,
         "the same, of one that has the 5-tuple rules"},
    Case{"openflow-rules", 1, write_openflow_rules,
         "nothing: it writes those rules beside the sockets"},
    Case{"memif-rte-lpm", 2, through_table<RteLpm>, "a frame through a forwarder with rte_lpm"},
    Case{"memif-rte-acl", 2, through_table<RteAcl>, "a frame through a forwarder with rte_acl"},
    Case{"bare-rte-lpm", 1, look_up_alone<RteLpm>, "a look-up in rte_lpm, in bursts"},
    Case{"bare-rte-acl", 1, look_up_alone<RteAcl>, "a look-up in rte_acl, in bursts"},
};

}  // namespace
}  // namespace softdpu::bench

int main(int count, char** words) {
  return softdpu::bench::run_command(softdpu::bench::all_cases, {words, words + count});
}
