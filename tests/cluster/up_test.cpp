// SPDX-License-Identifier: Apache-2.0
// `softdpu wait` and `softdpu up`.

#include <csignal>
#include <map>
#include <sstream>

#include "members.hpp"

namespace softdpu::test {
namespace {

std::string cluster_file(const std::string& text) {
  return write_file(scratch() / "cluster.yaml", text);
}

Outcome up(const std::string& processes, const Words& options = {}) {
  return launch(Words{"up"} + options + Words{cluster_file("processes:\n" + processes)},
                {"STREAM=" COMCH_STREAM});
}

TEST(Wait, ReturnsOnceAComchServerOfItsNodeIsThere) {
  Command waiter({launcher, "wait", "comch:comch_stream", "--node", "4"});
  const Command server(
      {launcher, "run", "--node", "4", "--side", "dpu", "--", COMCH_STREAM, "receive"});
  EXPECT_EQ(waiter.wait().status, 0);
  const Outcome elsewhere = launch({"wait", "comch:comch_stream", "--timeout", "50ms"});
  EXPECT_EQ(elsewhere.status, 1);
  EXPECT_THAT(elsewhere.err, HasSubstr("it is served on node 4"));
  EXPECT_EQ(launch({"wait", "comch:stream", "--node", "4", "--timeout", "0.05"}).status, 1);
}

TEST(Wait, AnRdmaServerHearsNothingOfIt) {
  Command server({launcher, "run", "--verbs", "--node", "2", "--", "rping", "-s", "-a", "0.0.0.0",
                  "-p", "7001", "-C", "1"});
  EXPECT_EQ(launch({"wait", "rdma:127.64.2.1:7001"}).status, 0);
  EXPECT_EQ(launch({"wait", "rdma:127.0.0.1:7001", "--node", "2"}).status, 0);
  EXPECT_EQ(launch({"wait", "rdma:127.0.0.1:7001", "--timeout", "50ms"}).status, 1);
  EXPECT_EQ(
      launch({"run", "--verbs", "--", "rping", "-c", "-a", "127.64.2.1", "-p", "7001", "-C", "1"})
          .status,
      0);
  EXPECT_EQ(server.wait().status, 0);
}

TEST(Wait, RefusesWhatCanNeverBeServed) {
  for (const char* wrong :
       {"comch:", "rdma:127.0.0.1", "rdma:name:1", "rdma:127.0.0.1:70000", "tcp:1"})
    EXPECT_EQ(launch({"wait", wrong}).status, 2) << wrong;
  EXPECT_EQ(launch({"wait", "urom", "--timeout", "soon"}).status, 2);
  EXPECT_THAT(launch({"wait", "rdma:192.0.2.1:1"}).err, HasSubstr("is no device's address"));
}

TEST(Up, TheExampleLosesNoAcknowledgedValue) {
  const Outcome outcome = launch({"up", "--strict", KV_CLUSTER "/cluster.yaml"});
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr("dpu3 is killed"));
  EXPECT_EQ(occurrences(outcome.out, "acknowledged values are here"), 2);
}

TEST(Up, StartsInOrderAndStopsServersInReverse) {
  const Outcome outcome = up(R"(
  - {name: a, server: true, command: "trap 'echo stopped; exit' TERM; echo ready; sleep 100 & wait"}
  - {name: bb, server: true, wait: 'output:a:ready', command: "trap 'echo stopped; exit' TERM; echo ready; sleep 100 & wait"}
  - name: c
    wait: output:bb:ready
    node: 3
    side: dpu
    environment: {WORD: two words}
    command: [sh, -c, 'printf "%s %s %s" "$WORD" $SOFTDPU_NODE $SOFTDPU_SIDE; echo oops >&2']
)");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.out,
            "a  | ready\nbb | ready\nc  | two words 3 dpu\nbb | stopped\na  | stopped\n");
  EXPECT_EQ(outcome.err, "c  | oops\n");
}

TEST(Up, GivesTheFirstFailuresStatusAndCause) {
  const Outcome crash = up(R"(
  - {name: server, server: true, command: [sh, -c, 'kill -USR1 $$']}
  - {name: client, command: sleep 100}
)");
  EXPECT_EQ(crash.status, 128 + SIGUSR1);
  EXPECT_THAT(crash.err, HasSubstr("softdpu: server was killed by signal 10"));

  const Outcome early = up(
      "  - {name: one, command: exit 7}\n  - {name: two, wait: 'exit:one', command: echo started}");
  EXPECT_EQ(early.status, 7);
  EXPECT_EQ(early.out + early.err, "softdpu: one exited with status 7\n");
  EXPECT_EQ(up("  - {name: one, command: [no-such-program]}").status, 127);
}

TEST(Up, AServerThatFailsAsItStopsFailsTheRunThoughAShellStartedIt) {
  write_file(scratch() / "server", "trap 'exit 9' TERM; echo ready; sleep 100 & wait");
  const Outcome outcome =
      up("  - {name: s, server: true, command: 'sh server; true'}\n  - {name: c, wait: "
         "'output:s:ready', command: 'true'}");
  EXPECT_EQ(outcome.status, 9) << outcome.err;
}

TEST(Up, AHelperThatIsKilledWithItsServerIsNoFailure) {
  write_file(scratch() / "helper", "trap '' TERM; echo ready; exec sleep 100");
  const Outcome outcome = up(R"(
  - {name: s, server: true, command: setpriv --pdeathsig KILL sh helper & wait}
  - {name: c, wait: 'output:s:ready', command: 'true'})");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
}

TEST(Up, DoesNotWaitForWhatCannotCome) {
  const Outcome outcome =
      up("  - {name: s, server: true, command: 'true'}\n  - {name: c, wait: 'comch:x', command: "
         "'true'}");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("c was waiting for comch:x, but all the others have ended"));
}

TEST(Up, TheTimeoutSaysWhatWasAwaited) {
  const Outcome outcome = up(
      "  - {name: s, server: true, command: sleep 100}\n  - {name: c, wait: urom, command: 'true'}",
      {"--timeout", "500ms"});
  EXPECT_EQ(outcome.status, 124);
  EXPECT_THAT(outcome.err, HasSubstr("the timeout of 0.5 s has passed; c was waiting for urom"));
}

const char* const streaming_pair = R"(
  - {name: dpu, side: dpu, server: true, command: $STREAM receive}
  - {name: host, wait: 'comch:comch_stream', command: $STREAM send cluster.yaml}
)";

TEST(Up, HasAFabricOfItsOwnAndPassesOptionsToAll) {
  const Command outsider({launcher, "run", "--side", "dpu", "--", COMCH_STREAM, "receive"});
  ASSERT_EQ(launch({"wait", "comch:comch_stream"}).status, 0);
  const std::string trace = scratch() / "trace.json";
  const Outcome outcome = up(streaming_pair, {"--chaos", "1", "--trace", trace});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(read_file(trace), HasSubstr("comch_stream (host)"));
  EXPECT_THAT(outsider.output(), Not(HasSubstr("Received")));
}

TEST(Up, StrictFailsForAnyProcesssFinding) {
  const std::string lonely = "  - {name: host, command: $STREAM send cluster.yaml || true}";
  EXPECT_EQ(up(lonely).status, 0);
  EXPECT_EQ(up(lonely, {"--strict"}).status, 3);
}

TEST(Up, LeavesTheShellsOwnChildrenAloneAndStopsForAStalledReader) {
  cluster_file("processes:\n  - {name: a, command: seq 30000}");
  EXPECT_EQ(
      shell("mkfifo pipe; { sleep 0.2; wc -l; } <pipe >count & exec \"$0\" up cluster.yaml >pipe")
          .status,
      0);
  EXPECT_TRUE(patiently([] { return read_file(scratch() / "count") == "30000\n"; }));
  EXPECT_EQ(shell("exec \"$0\" up --timeout 200ms cluster.yaml 1<>pipe").status, 124);
}

TEST(Up, AServerMayBeStoppedAsItStarts) {
  EXPECT_EQ(up("  - {name: c, command: 'true'}\n  - {name: s, server: true, wait: 'exit:c', "
               "command: [sleep, '100']}")
                .status,
            0);
}

TEST(Up, RunsMoreProcessesThanItHasDescriptorsAtFirst) {
  std::string file = "processes:\n";
  for (int index = 0; index < 40; ++index)
    file += "  - {name: p" + std::to_string(index) + ", command: ulimit -n}\n";
  cluster_file(file);
  EXPECT_EQ(occurrences(shell("ulimit -Sn 32; \"$0\" up cluster.yaml").out, "| 32\n"), 40);
}

TEST(Up, WaitsWhereAProcesssOptionsPutIt) {
  const Outcome outcome = up(R"(
  - {name: dpu, side: dpu, server: true, options: [--node, 3, --fabric, own], command: $STREAM receive}
  - {name: host, options: [--node=3, --fabric, own], wait: 'comch:comch_stream', command: $STREAM send cluster.yaml}
)");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
}

class UpKilled : public testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(By, UpKilled, testing::Values(SIGINT, SIGKILL, 0));

TEST_P(UpKilled, LeavesNoProcessAndNoFolder) {
  Command command({launcher, "up", cluster_file(R"(processes:
  - name: s
    server: true
    command: setsid sleep 100 & echo $! $$ $PPID $SOFTDPU_SCRATCH; exec sleep 100
)")});
  ASSERT_TRUE(patiently([&] { return command.output().ends_with('\n'); }));
  std::string name, bar, folder;
  pid_t daemon = 0, server = 0, supervisor = 0;
  std::istringstream(command.output()) >> name >> bar >> daemon >> server >> supervisor >> folder;
  ASSERT_TRUE(std::filesystem::exists(folder));
  GetParam() == 0 ? kill(supervisor, SIGKILL) : kill(command.pid(), GetParam());
  EXPECT_EQ(command.wait().status, 128 + (GetParam() == 0 ? SIGKILL : GetParam()));
  EXPECT_TRUE(patiently([&] {
    return kill(daemon, 0) != 0 && kill(server, 0) != 0 && !std::filesystem::exists(folder);
  }));
}

TEST(Up, ReadsAFileAsAnEditorSavesIt) {
  const Outcome outcome = launch(
      {"up", cluster_file("\xef\xbb\xbf# a test\r\nprocesses:\r\n  - name: gr\xc3\xbc\xc3\x9f  # "
                          "one\r\n    command: |\r\n      echo a\r\n      echo b\r\n")});
  EXPECT_EQ(outcome.out + outcome.err, "gr\xc3\xbc\xc3\x9f | a\ngr\xc3\xbc\xc3\x9f | b\n");
}

TEST(Up, AMistakeHasItsLineAndCauseAndStartsNothing) {
  const std::map<std::string, std::string> mistakes{
      {"{name: b}", "has no command"},
      {"{command: x}", "has no name"},
      {"{name: a, command: x}", "the process on line 2 has this name too"},
      {"{name: b, command: x, nod: 1}", "unknown key 'nod'"},
      {"{name: b, command: x, node: 256}", "must be from 0 to 255"},
      {"{name: b, command: x, side: card}", "host, dpu or both"},
      {"{name: b, command: x, server: maybe}", "true or false"},
      {"{name: b, command: []}", "the command is empty"},
      {"{name: b, command: x, wait: 'exit:b'}", "no process before this one is named 'b'"},
      {"{name: b, command: x, wait: {comch: x}}", "no space after its colon"},
      {"{name: b, command: x, wait: tcp}", "is none of comch:NAME"},
      {"{name: b, command: x, options: [--stricter]}", "--stricter"},
      {"{name: b, command: x, environment: [A=1]}", "`key: value` lines"},
      {"{name: b, command: x]", "not valid YAML"},
  };
  for (const auto& [process, cause] : mistakes) {
    const Outcome outcome = up("  - {name: a, command: echo started}\n  - " + process + "\n");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("cluster.yaml:3: "), HasSubstr(cause)));
  }
}

}  // namespace
}  // namespace softdpu::test
