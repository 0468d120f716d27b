// SPDX-License-Identifier: Apache-2.0
// examples/flow_load_balancer, as docs/libraries/flow.md runs it.

#include <csignal>
#include <nlohmann/json.hpp>

#include "fixture.hpp"

namespace softdpu::test {
namespace {

class LoadBalancer : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(run({launcher, "wait", "flow:p0"}).status, 0) << balancer.output();
  }

  static std::string output_of(const Words& words) {
    const Outcome outcome = run(Words{launcher} + words);
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
    return outcome.out;
  }
  static bool says(const Command& command, const std::string& text) {
    return patiently([&] { return command.output().find(text) != std::string::npos; });
  }

  Command balancer{{launcher, "run", "--strict", "--side", "dpu", "--", LOAD_BALANCER}};
};

TEST_F(LoadBalancer, SpreadsAFileAndExplainsItself) {
  const std::string captured = scratch() / "out.pcap";
  Command capture({launcher, "wire", "capture", "p1", captured, "--count", "8"});
  ASSERT_TRUE(says(capture, "capturing"));
  EXPECT_THAT(
      output_of({"flow", "trace", "p0", requests}),
      AllOf(HasSubstr("pipe SERVICE: entry outer.ipv4.dst_ip=10.0.0.100 matches"),
            HasSubstr("set outer.ipv4.dst_ip=10.0.0.11"),
            HasSubstr("pipe SERVICE: miss, as outer.ipv4.dst_ip is 10.0.0.99, not 10.0.0.100"),
            HasSubstr("sent to p1")));
  output_of({"wire", "send", "p0", requests});
  ASSERT_EQ(capture.wait().status, 0);

  const std::string seen = run({"sh", "-c", "tcpdump -vvnr - <\"$0\"", captured}).out;
  const size_t first = occurrences(seen, "> 10.0.0.11.7:"),
               second = occurrences(seen, "> 10.0.0.12.7:");
  EXPECT_TRUE(first != 0 && second != 0 && first + second == 7 && occurrences(seen, "sum ok") == 8)
      << seen;
  const auto pipes =
      nlohmann::json::parse(output_of({"flow", "show", "--json"}))["ports"][0]["pipes"];
  EXPECT_EQ(pipes[0]["name"], "CHOOSE");
  EXPECT_EQ(pipes[0]["entries"][0]["frames"], first);  // so the trace has counted nothing
  EXPECT_THAT(output_of({"flow", "show"}), HasSubstr("port 0 (p0): 8 in"));
  EXPECT_THAT(output_of({"flow", "show", "--dot"}), HasSubstr("-> \"to port 1\" [label=7]"));
  output_of({"wire", "send", "p1", requests});
  EXPECT_THAT(output_of({"wire", "list"}), HasSubstr("nothing-attached=8"));

  kill(balancer.pid(), SIGTERM);
  const Outcome outcome = balancer.wait();
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("10.0.0.12 got " + std::to_string(second) + " frames"));
}

TEST_F(LoadBalancer, CarriesPingAndIperf) {
  // Only the servers' own addresses take TCP, so a frame that was not changed would be refused.
  const Command server({launcher, "wire", "tap", "p1", "--address", "10.0.0.100/24", "--address",
                        "10.0.0.11/24", "--address", "10.0.0.12/24", "--", "sh", "-c",
                        "$0 10.0.0.11 & $0 10.0.0.12",
                        "setpriv --pdeathsig KILL iperf3 --server --forceflush --bind"});
  ASSERT_TRUE(patiently([&] { return occurrences(server.output(), "listening") >= 2; }))
      << server.output();
  const Words client{"wire", "tap", "p0", "--address", "10.0.0.1/24", "--mac", "02:00:00:00:00:01",
                     "--"};
  // With a deadline, ping goes on sending until it has three answers, and may then have more.
  EXPECT_THAT(
      output_of(client + Words{"ping", "-c", "3", "-A", "-w", "30", "10.0.0.100"}),
      AllOf(HasSubstr("icmp_seq=1 ttl"), HasSubstr("icmp_seq=2 ttl"), HasSubstr("icmp_seq=3 ttl")));
  EXPECT_THAT(output_of(client + Words{"iperf3", "--client", "10.0.0.100", "--bytes", "8M"}),
              HasSubstr("receiver"));
}

}  // namespace
}  // namespace softdpu::test
