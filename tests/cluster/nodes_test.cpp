// SPDX-License-Identifier: Apache-2.0
// Several servers on one fabric.

#include <sys/resource.h>

#include <deque>
#include <map>
#include <set>

#include "members.hpp"
#include "support/doca_comch.hpp"
#include "support/rule_case.hpp"

namespace softdpu::test {

SOFTDPU_PEER(sleeping_owner) {
  Endpoint end;
  end.start();
  end.join(parent);
  serve_memory(end, parent);
}

namespace {

SOFTDPU_PEER(tells_its_node_by_comch) {
  ComchServer server;
  server.start();
  parent.signal();
  ASSERT_TRUE(server.await_events(1));
  server.send(getenv("SOFTDPU_NODE"));
  ASSERT_TRUE(server.await_events(2));
}

TEST(Nodes, IdenticalServersEachHaveTheirOwnHost) {
  be_on_node(2);
  Peer first(tells_its_node_by_comch, on_node(1));
  const Peer second(tells_its_node_by_comch, on_node(2));
  first.await();
  second.await();
  ComchClient client;
  client.connect();
  ASSERT_TRUE(client.await_events(1));
  EXPECT_THAT(client.events, ElementsAre("2"));
  first.kill();
}

TEST(Nodes, AClientIsToldWhichOtherNodeHasItsServer) {
  Peer server(tells_its_node_by_comch, on_node(7));
  server.await();
  const ComchClient client;
  EXPECT_NE(doca_ctx_start(client.context), DOCA_ERROR_IN_PROGRESS);
  expect_report("comch.no-server",
                "there is one on node 7, but this is node 0, and PCI reaches no other");
  server.kill();
}

SOFTDPU_PEER(exports_over_pci) {
  const Dev dev = open_device();
  Bytes memory(4096);
  const Mmap mmap = started_mmap(dev.get(), memory, pci_access);
  const std::string blob = export_pci(mmap.get(), dev.get());
  parent.send_bytes(blob.data(), blob.size());
  const OwnedSyncEvent event = new_sync_event();
  EXPECT_OK(doca_sync_event_add_publisher_location_remote_pci(event.get()));
  EXPECT_OK(doca_sync_event_add_subscriber_location_cpu(event.get(), dev.get()));
  EXPECT_OK(doca_sync_event_start(event.get()));
  const uint8_t* bytes = nullptr;
  size_t size = 0;
  EXPECT_OK(doca_sync_event_export_to_remote_pci(event.get(), dev.get(), &bytes, &size));
  parent.send_bytes(bytes, size);
  parent.await();
}

RULE_CASE(ImportingOverPciFromAnotherNode, "node.out-of-reach",
          .environment = {"SOFTDPU_NODE=1", "SOFTDPU_SIDE=dpu"},
          .says = {"the export is from node 2, but this is node 1", ", node 1, side dpu, pid"}) {
  const Peer host(exports_over_pci,
                  {"SOFTDPU_SIDE=host", faulty ? "SOFTDPU_NODE=2" : "SOFTDPU_NODE=1"});
  const Dev dev = open_device();
  const std::string memory = host.receive_bytes(), counter = host.receive_bytes();
  const doca_error_t expected = faulty ? DOCA_ERROR_NOT_FOUND : DOCA_SUCCESS;
  doca_mmap* mmap = nullptr;
  doca_sync_event* event = nullptr;
  EXPECT_EQ(doca_mmap_create_from_export(nullptr, memory.data(), memory.size(), dev.get(), &mmap),
            expected);
  EXPECT_EQ(
      doca_sync_event_create_from_export(
          dev.get(), reinterpret_cast<const uint8_t*>(counter.data()), counter.size(), &event),
      expected);
  Mmap(mmap).reset();
  OwnedSyncEvent(event).reset();
  host.signal();
}

TEST(Nodes, RdmaReachesEveryNode) {
  be_on_node(1);
  for (const int node : {0, 1, 2, 255}) expect_reachable(on_node(node));
}

SOFTDPU_PEER(tells_its_addresses) {
  const Dev dev = open_device();
  std::array<uint8_t, 6> mac{};
  EXPECT_OK(doca_devinfo_get_mac_addr(doca_dev_as_devinfo(dev.get()), mac.data(), mac.size()));
  doca_rdma_gid gid{};
  EXPECT_OK(doca_rdma_cap_get_gid(doca_dev_as_devinfo(dev.get()), 0, 1, &gid));
  const std::string ipv4 = ipv4_text(dev.get());
  parent.send_bytes(ipv4.data(), ipv4.size());
  parent.send(mac);
  parent.send(gid);
}

TEST(Nodes, EachHasAddressesOfItsOwn) {
  Words ipv4;
  std::set<std::string> others;
  for (const Words& place : {on_node(0), on_node(1), on_node(200) + Words{"SOFTDPU_SIDE=dpu"}}) {
    const Peer peer(tells_its_addresses, place);
    ipv4.push_back(peer.receive_bytes());
    others.insert(peer.receive_bytes());
    others.insert(peer.receive_bytes());
  }
  EXPECT_THAT(ipv4, ElementsAre("127.0.0.1", "127.64.1.1", "127.64.200.3"));
  EXPECT_EQ(others.size(), 6);
}

/// `softdpu nvmf serve`, as a server that listens on one port and says which it is.
struct NamedTarget : Command {
  NamedTarget(const std::string& name, const Words& place)
      : Command({launcher, "nvmf", "serve", "--listen", "0.0.0.0", "--nqn",
                 "nqn.2025-01.com.example:" + name, "--namespace",
                 write_file(scratch() / name, std::string(1 << 20, '\0'))},
                place) {
    EXPECT_TRUE(patiently([&] { return output().find('\n') != std::string::npos; }));
    EXPECT_THAT(output(), HasSubstr("listening"));
  }
};

std::string discovered_at(const std::string& address, const Words& place) {
  const Outcome outcome = launch({"nvmf", "identify", "--address", address}, place);
  return outcome.out + outcome.err;
}

TEST(Nodes, APortBelongsToItsNodeAndLocalhostIsThatNode) {
  const NamedTarget zero("zero", on_node(0)), one("one", on_node(1)), two("two", on_node(2));
  EXPECT_THAT(discovered_at("127.0.0.1", on_node(0)), HasSubstr("example:zero"));
  EXPECT_THAT(discovered_at("127.0.0.1", on_node(1)), HasSubstr("example:one"));
  EXPECT_THAT(discovered_at("127.64.2.1", on_node(1)), HasSubstr("example:two"));
  EXPECT_THAT(discovered_at("127.64.1.3", on_node(0)), HasSubstr("example:one"));
  EXPECT_THAT(discovered_at("127.64.0.1", on_node(2)), HasSubstr("example:zero"));
  EXPECT_THAT(discovered_at("127.0.0.99", on_node(0)), HasSubstr("example:zero"));
  for (const char* nobodys : {"127.0.0.99", "127.64.2.99", "10.9.8.7"}) {
    EXPECT_THAT(discovered_at(nobodys, on_node(1)),
                HasSubstr("is no device's address, on any node"));
  }
}

std::string lab_profile(const std::string& addresses) {
  return write_file(scratch() / "lab.yaml",
                    "version: 1\ndevices:\n  - {name: mlx5_0, side: host, pci: b1:00.0}\n  - name: "
                    "mlx5_0\n    side: dpu\n    pci: 03:00.0\n    ipv4: " +
                        addresses + "\n");
}

TEST(Nodes, AProfileGivesEachItsLabsAddress) {
  const Words lab{"SOFTDPU_PROFILE=" + lab_profile("{1: 192.0.2.11, 2: 192.0.2.12}")};
  const NamedTarget one("one", on_node(1) + lab), two("two", on_node(2) + lab);
  EXPECT_THAT(discovered_at("192.0.2.12", on_node(1) + lab), HasSubstr("example:two"));
  EXPECT_THAT(discovered_at("192.0.2.11", on_node(0) + lab), HasSubstr("example:one"));
  EXPECT_THAT(launch({"devices", "--node", "2"}, lab).out,
              AllOf(HasSubstr("of node 2"), HasSubstr("127.64.2.1"), HasSubstr("192.0.2.12")));
}

TEST(Nodes, AMistakeInThoseAddressesHasItsLine) {
  for (const auto& [addresses, cause] : std::map<std::string, std::string>{
           {"10.0.0.1", "must give each node's address"},
           {"{256: 10.0.0.1}", "is no node"},
           {"{1: 10.0.0}", "not an IPv4 address"},
           {"{1: 127.0.0.9}", "loopback"},
           {"{1: 10.0.0.1, 2: 10.0.0.1}", "already given on line 7"}}) {
    EXPECT_THAT(launch({"devices", "--profile", lab_profile(addresses)}).err,
                AllOf(HasSubstr("lab.yaml:7: "), HasSubstr(cause)));
  }
}

TEST(Nodes, RanksOfAnMpiJobAreSpread) {
  const Outcome outcome =
      launch({"run", "--node", "rank/2+1", "--", "mpirun", "--allow-run-as-root", "--oversubscribe",
              "--mca", "oob_tcp_if_include", "lo", "-n", "3", launcher, "devices"});
  EXPECT_EQ(occurrences(outcome.out, "of node 1 "), 2) << outcome.err;
  EXPECT_EQ(occurrences(outcome.out, "of node 2 "), 1);
  EXPECT_THAT(launch({"devices", "--node", "rank"}, {"PMI_RANK=256"}).err,
              HasSubstr("rank 256 beyond node 255"));
  for (const char* wrong : {"256", "-1", "rank/0", "rank+", "1x"})
    EXPECT_EQ(launch({"devices", "--node", wrong}).status, 2) << wrong;
}

TEST(Nodes, TopAndTracesNameThem) {
  const std::string trace = scratch() / "trace.json";
  const NamedTarget target("five", on_node(5) + Words{"SOFTDPU_TRACE=" + trace});
  EXPECT_THAT(launch({"top", "--once", "--json", "--interval", "0.01"}).out,
              HasSubstr("\"node\":5"));
  EXPECT_THAT(launch({"top", "--once", "--interval", "0.01"}).out,
              ContainsRegex("NODE +SIDE.*\n.*softdpu-nvmf +5 +host"));
  EXPECT_TRUE(patiently(
      [&] { return read_file(trace).find("softdpu-nvmf (node 5, host)") != std::string::npos; }));
}

TEST(Nodes, AFaultCutsOneLinkAndNoOther) {
  be_on_node(1);
  setenv("SOFTDPU_FAULT", "link=2-1,nth=3-", 1);
  expect_reachable(on_node(3) + Words{"SOFTDPU_FAULT="});
  const Peer owner(sleeping_owner, on_node(2) + Words{"SOFTDPU_FAULT="});
  Endpoint end;
  end.start();
  end.join(owner);
  expect_round_trip(end, 4);
  end.write(end.data(8, 8), end.remote_room(0, 8));
  EXPECT_EQ(end.finish(), DOCA_ERROR_IO_FAILED);
  EXPECT_EQ(take_broken_rule(), "rdma.peer-gone");
  EXPECT_EQ(memory_of(owner, 0, 60'000), pattern(60'000, 4));
}

TEST(Nodes, NoConnectionIsMadeOverACutLink) {
  const NamedTarget two("two", on_node(2));
  EXPECT_THAT(discovered_at("127.64.2.1", on_node(1) + Words{"SOFTDPU_FAULT=link=2-*"}),
              AllOf(HasSubstr("strikes 1-2"), Not(HasSubstr("example:two"))));
  EXPECT_THAT(
      discovered_at("127.64.2.1", on_node(3) + Words{"SOFTDPU_FAULT=link=1-2;send=rdma,node=1"}),
      HasSubstr("example:two"));
}

TEST(Nodes, AFaultDelaysALink) {
  be_on_node(1);
  setenv("SOFTDPU_FAULT", "link=1-2,delay=3600s", 1);
  const Peer owner(sleeping_owner, on_node(2) + Words{"SOFTDPU_FAULT="});
  Endpoint end;
  end.start();
  end.join(owner);
  end.put(0, pattern(8, 1));
  end.write(end.data(0, 8), end.remote_room(0, 8));
  expect_reachable(on_node(3) + Words{"SOFTDPU_FAULT="});
  end.engine.drain();
  EXPECT_TRUE(end.endings.empty());
  EXPECT_EQ(memory_of(owner, 0, 8), Bytes(8));
}

constexpr int crowd = 64;

/// Connects to all the others, through the test, and writes its number to each.
SOFTDPU_PEER(meets_all_nodes) {
  const int own = parent.receive<int>();
  Endpoint end(crowd);
  EXPECT_OK(doca_rdma_set_max_num_connections(end.rdma, crowd));
  end.start();
  const std::string memory = export_rdma(end.mmap.get(), end.dev.get());
  std::vector<doca_rdma_connection*> connections;
  for (int other = 1; other < crowd; ++other) {
    for (const std::string& blob : {end.export_connection(), memory})
      parent.send_bytes(blob.data(), blob.size());
    connections.push_back(end.connection);
  }
  end.put_word(0, own + 1);
  std::vector<Mmap> imports;
  for (doca_rdma_connection* connection : connections) {
    end.connection = connection;
    end.connect(parent.receive_bytes());
    imports.push_back(import_mmap(end.dev.get(), parent.receive_bytes()));
    end.write(end.data(0, 8), end.keep(empty_buf(end.inventory.get(), imports.back().get(),
                                                 size_t{8} * (own + 1), 8)));
  }
  EXPECT_TRUE(end.engine.sleep_until([&] { return end.endings.size() == connections.size(); }));
  parent.meet();
  for (int other = 0; other < crowd; ++other)
    EXPECT_EQ(end.word(size_t{8} * (other + 1)), other == own ? 0 : other + 1);
  end.buffers.clear();
}

TEST(Nodes, SixtyFourAreAllConnectedWithinTheUsualLimits) {
  const rlimit usual{1024, 1024};
  ASSERT_EQ(setrlimit(RLIMIT_NOFILE, &usual), 0);
  std::deque<Peer> nodes;
  for (int node = 0; node < crowd; ++node)
    nodes.emplace_back(meets_all_nodes, on_node(node + 1)).send(node);
  std::map<std::pair<int, int>, Words> blobs;
  const auto for_each_pair = [](const auto& act) {
    for (int one = 0; one < crowd; ++one) {
      for (int other = 0; other < crowd; ++other) one == other ? void() : act(one, other);
    }
  };
  for_each_pair([&](int from, int to) {
    blobs[{from, to}] = {nodes[from].receive_bytes(), nodes[from].receive_bytes()};
  });
  for_each_pair([&](int to, int from) {
    for (const std::string& blob : blobs[{from, to}])
      nodes[to].send_bytes(blob.data(), blob.size());
  });
  for (const Peer& node : nodes) node.await();
  for (const Peer& node : nodes) node.signal();
}

}  // namespace
}  // namespace softdpu::test
