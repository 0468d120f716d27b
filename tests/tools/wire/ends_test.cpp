// SPDX-License-Identifier: Apache-2.0
// `wire list`, `wire cable`, `wait flow:END` and the naming of ends.

#include <nlohmann/json.hpp>

#include "program.hpp"
#include "support/peer.hpp"

namespace softdpu::test {
namespace {

nlohmann::json holders_of(const std::string& name) {
  const nlohmann::json list = nlohmann::json::parse(launch({"wire", "list", "--json"}).out);
  for (const nlohmann::json& end : list.at("ends")) {
    if (end.at("name") == name) return end.at("holders");
  }
  return nullptr;
}

TEST(Ends, AnUnknownOneIsRefusedWithThoseThatThereAre) {
  for (const Words& command : std::vector<Words>{{"wire", "send", "eth9", "in"},
                                                 {"wire", "capture", "eth9", in_scratch("out")},
                                                 {"wire", "socket", "eth9", in_scratch("out")},
                                                 {"wire", "tap", "eth9", "--", "true"},
                                                 {"wire", "cable", "p0", "3/eth9"},
                                                 {"flow", "show", "eth9"},
                                                 {"flow", "trace", "eth9", "in"},
                                                 {"wait", "flow:eth9"}})
    EXPECT_THAT(launch(command),
                AllOf(FailedWith("no end 'eth9'"), FailedWith("p0, p1"), FailedWith("p0vf0")));
  EXPECT_THAT(launch({"wire", "cable", "p0", "256/p0"}), FailedWith("from 0 to 255"));
  EXPECT_THAT(launch({"wire", "cable", "p0", "0/p0"}), FailedWith("both of these are p0"));
}

TEST(List, ShowsWhoHoldsEachEndWithCountersAndDrops) {
  TestPort port(TestPort::p1);
  port.send({noise(60), noise(100), noise(5)});

  EXPECT_EQ(holders_of("p0sf0"), nlohmann::json::array());
  const nlohmann::json holder = holders_of("p1").at(0);
  EXPECT_EQ(holder.at("pid"), getpid());
  EXPECT_EQ(holder.at("sent_bytes"), 160);
  EXPECT_EQ(holder.at("drops"), (nlohmann::json{{"too-short", 1}, {"nothing-attached", 2}}));
  EXPECT_THAT(
      launch({"wire", "list"}).out,
      ContainsRegex(
          "\np1 +device +wire_command_test +[0-9]+ +0 +2 +0 +too-short=1 nothing-attached=2\n"));
  EXPECT_THAT(launch({"wire", "list", "--node", "1"}).out, Not(HasSubstr("device")));
}

SOFTDPU_PEER(port_holder) {
  const TestPort port(TestPort::p0);
  parent.meet();
  parent.await();
}

TEST(List, DoesNotHangOnAStoppedProgram) {
  const Peer holder(port_holder);
  holder.meet();
  holder.stop();
  EXPECT_THAT(launch({"wire", "list"}).out, ContainsRegex("\np0 +device +.no answer."));
  holder.resume();
  holder.signal();
}

TEST(List, ShowsBothHoldersOfARepresentedFunction) {
  setenv("SOFTDPU_SIDE", "dpu", 1);
  const Dev uplink = open_device(0), function = open_device(2);
  doca_devinfo_rep** list = nullptr;
  uint32_t count = 0;
  ASSERT_EQ(doca_devinfo_rep_create_list(uplink.get(), DOCA_DEVINFO_REP_FILTER_NET, &list, &count),
            DOCA_SUCCESS);
  std::vector<DevRep> representors;
  std::vector<Held<softdpu_port, softdpu_port_close>> ports;
  softdpu_port* port = nullptr;
  for (doca_devinfo_rep* info : std::span(list, count)) {
    doca_dev_rep* representor = nullptr;
    EXPECT_OK(doca_dev_rep_open(info, &representor));
    representors.emplace_back(representor);
    EXPECT_OK(softdpu_port_open(nullptr, representor, &port));
    ports.emplace_back(port);
  }
  EXPECT_OK(doca_devinfo_rep_destroy_list(list));
  EXPECT_OK(softdpu_port_open(function.get(), nullptr, &port));
  ports.emplace_back(port);
  const std::string bytes = noise(60);
  const softdpu_frame frame{.data = bytes.data(), .length = 60};
  ASSERT_EQ(softdpu_port_send(port, &frame, 1), 1U);

  ASSERT_TRUE(eventually([] { return holders_of("enp3s0f0s0").at(1).at("received") == 1; }));
  const nlohmann::json holders = holders_of("enp3s0f0s0");
  EXPECT_EQ(holders.at(0).at("role"), "device");
  EXPECT_EQ(holders.at(0).at("sent"), 1);
  EXPECT_EQ(holders.at(1).at("role"), "representor");
  EXPECT_EQ(holders.at(1).at("sent"), 0);
}

TEST(Wait, ReturnsOnceThePortIsReadyAndNotBefore) {
  const Words briefly{"wait", "flow:ens1f0np0", "--timeout", "50ms"};
  Command waiter({launcher, "wait", "flow:ens1f0np0"});
  EXPECT_THAT(launch(briefly), FailedWith("no program has ens1f0np0"));
  TestPort port(TestPort::p0, TestPort::Of::representor);
  EXPECT_THAT(launch(briefly), FailedWith("is not ready for frames"));
  port.poll();
  EXPECT_THAT(waiter.wait(), Succeeded());
}

TEST(Wait, UpStartsAProcessOnceThePortIsReady) {
  const std::string fabric = in_scratch("fabric");
  setenv("SOFTDPU_FABRIC", fabric.c_str(), 1);
  const std::string file =
      write_file(scratch() / "cluster.yaml",
                 "processes:\n  - {name: a, wait: 'flow:p0', command: softdpu wire list}\n");
  Command cluster({launcher, "up", "--fabric", fabric, file});
  TestPort port(TestPort::p0);
  port.poll();
  EXPECT_THAT(cluster.wait().out, ContainsRegex("p0 +device"));
}

TEST(Show, SaysSoIfNoPortHasFlow) {
  const TestPort port(TestPort::p0);
  EXPECT_THAT(launch({"flow", "show"}), FailedWith("no program has started a Flow port"));
  EXPECT_THAT(launch({"flow", "show", "p0", "--json"}), FailedWith("a Flow port at p0"));
}

TEST(Cable, CarriesFramesBothWays) {
  TestPort p0(TestPort::p0);
  Attached cable({"cable", "p0", "p1"}, "connected");
  TestPort p1(TestPort::p1);
  p1.send(varied_frames(900));
  EXPECT_TRUE(p0.receive(900) == varied_frames(900));
  p0.send(varied_frames(5));
  EXPECT_EQ(p1.receive(5), varied_frames(5));
  EXPECT_THAT(cable.stop(), Succeeded());
}

TEST(Cable, ReachesAnotherNode) {
  setenv("SOFTDPU_NODE", "2", 1);
  TestPort p0(TestPort::p0), p1(TestPort::p1);
  const Attached cable({"cable", "--node", "1", "2/p0", "2/p1"}, "connected 2/p0 and 2/p1");
  p0.send(varied_frames(5));
  EXPECT_EQ(p1.receive(5), varied_frames(5));
}

}  // namespace
}  // namespace softdpu::test
