// SPDX-License-Identifier: Apache-2.0
// `softdpu wire tap`.

#include "program.hpp"

namespace softdpu::test {
namespace {

class TapTest : public testing::Test {
 protected:
  void SetUp() override {
    if (run({"unshare", "-Urn", "sh", "-c", ": <>/dev/net/tun"}).status != 0)
      GTEST_SKIP() << "there are no user namespaces here, or no /dev/net/tun";
  }

  static Words on_p0(const Words& command) {
    return Words{"wire",      "tap",        "p0",    "--address",         "192.0.2.1/24",
                 "--address", "fd00::1/64", "--mac", "02:00:00:00:00:a1", "--"} +
           command;
  }
  static Words on_p1(const Words& command) {
    return Words{"tap",          "p1",         "--address",
                 "192.0.2.3/24", "--address",  "192.0.2.2/24",
                 "--address",    "fd00::2/64", "--"} +
           command;
  }
  static bool prints(const Command& command, const char* text) {
    return patiently([&] { return command.output().find(text) != std::string::npos; });
  }
};

TEST_F(TapTest, PingCrossesAForwardingProgramAndTcpdumpSeesIt) {
  const Forwarder forwarder;
  Attached far(on_p1({"tcpdump", "-lne", "--immediate-mode", "-i", "tap0", "icmp"}), "attached");
  ASSERT_TRUE(prints(far, "listening on tap0"));

  const Outcome ping =
      launch(on_p0({"ping", "-n", "-c", "3", "-A", "-w", "60", "-s", "3000", "192.0.2.2"}));
  EXPECT_THAT(ping.out, HasSubstr("3008 bytes from 192.0.2.2: icmp_seq=1 ")) << ping.err;
  EXPECT_THAT(ping, Succeeded());
  EXPECT_TRUE(prints(far, "02:00:00:00:00:a1 > "));
  EXPECT_THAT(far.stop(), Succeeded());
}

TEST_F(TapTest, PingCrossesOverIpv6) {
  if (!std::filesystem::exists("/proc/sys/net/ipv6")) GTEST_SKIP() << "this kernel has no IPv6";
  const Forwarder forwarder;
  const Attached far(on_p1({"sleep", "infinity"}), "attached");
  EXPECT_THAT(launch(on_p0({"ping", "-n", "-c", "1", "-w", "60", "fd00::2"})), Succeeded());
}

TEST_F(TapTest, Iperf3CrossesAForwardingProgram) {
  const Forwarder forwarder;
  Attached server(on_p1({"iperf3", "--server", "--one-off", "--forceflush"}), "attached");
  ASSERT_TRUE(prints(server, "Server listening"));
  EXPECT_THAT(launch(on_p0({"iperf3", "--client", "192.0.2.2", "--bytes", "20M"})), Succeeded());
  EXPECT_THAT(server.wait(), Succeeded());
}

TEST_F(TapTest, TheCommandHasItsOwnNetworkAndGivesTheStatus) {
  const std::string interfaces = launch(on_p0({"ip", "-brief", "address", "show", "up"})).out;
  EXPECT_THAT(interfaces, testing::MatchesRegex("lo [^\n]*\ntap0 [^\n]* 192.0.2.1/24 [^\n]*\n"));
  EXPECT_EQ(launch(on_p0({"sh", "-c", "exit 7", "--help"})).status, 7);
  EXPECT_EQ(launch(on_p0({"no-such-command"})).status, 127);
  EXPECT_EQ(launch(on_p0({"printf", "<%s>", "", "[a,b]", "--", "a b"})).out, "<><[a,b]><--><a b>");
  EXPECT_EQ(Attached(on_p1({"sleep", "infinity"}), "attached").stop(SIGTERM).status, 128 + SIGTERM);
}

TEST(Tap, RefusesBadAddresses) {
  for (const char* address : {"192.0.2.1", "192.0.2.1/33", "192.0.2/24", "fd00::1/129"})
    EXPECT_THAT(launch({"wire", "tap", "p0", "--address", address, "--", "true"}),
                FailedWith("is not an address with a prefix length"));
  for (const char* mac : {"02:00:00:00:00", "02:00:00:00:00:0g", "01:00:00:00:00:01"})
    EXPECT_THAT(launch({"wire", "tap", "p0", "--mac", mac, "--", "true"}),
                FailedWith("is not a unicast address"));
  EXPECT_EQ(launch({"wire", "tap", "p0"}).status, 2);
}

}  // namespace
}  // namespace softdpu::test
