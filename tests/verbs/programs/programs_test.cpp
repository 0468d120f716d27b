// SPDX-License-Identifier: Apache-2.0
// Debian's RDMA programs, unmodified, under `softdpu run --verbs`.

#include <gmock/gmock.h>
#include <net/if.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <iterator>
#include <sstream>

#include "support/command.hpp"
#include "support/eventually.hpp"

namespace softdpu::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

Words words(const std::string& line) {
  std::istringstream stream(line);
  return {std::istream_iterator<std::string>(stream), {}};
}

Words under_softdpu(const std::string& line, const std::string& options = "") {
  return Words{SOFTDPU_SDK_DIR "/bin/softdpu"} + words("run --verbs " + options + " -- " + line);
}

bool enter_private_network() {
  const std::string user = std::to_string(geteuid()), group = std::to_string(getegid());
  if (unshare(CLONE_NEWNET) != 0) {
    if (unshare(CLONE_NEWUSER | CLONE_NEWNET) != 0) return false;
    write_file("/proc/self/setgroups", "deny");
    write_file("/proc/self/uid_map", user + " " + user + " 1");
    write_file("/proc/self/gid_map", group + " " + group + " 1");
  }
  ifreq loopback{};
  std::strcpy(loopback.ifr_name, "lo");
  loopback.ifr_flags = IFF_UP;
  const int control = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  const bool up = ioctl(control, SIOCSIFFLAGS, &loopback) == 0;
  close(control);
  return up;
}

// Several servers listen on every interface and cannot be told otherwise. So the tests have a
// network of their own, with only loopback in it, where every port is free too. This runs before
// main(), since a process that has threads cannot make a user namespace.
const bool has_private_network = enter_private_network();

bool something_listens() {
  for (const char* table : {"/proc/self/net/tcp", "/proc/self/net/tcp6"}) {
    if (read_file(table).find(":0000 0A ") != std::string::npos) return true;
  }
  std::error_code gone;
  for (const auto& entry : std::filesystem::directory_iterator(getenv("SOFTDPU_FABRIC"), gone)) {
    const std::string published = read_symlink(entry, gone);
    for (const char* kind : {"cm-listening-", "multicast/"}) {
      if (published.find(kind) != std::string::npos) return true;
    }
  }
  return false;
}

bool has_ended(const Command& command) {
  siginfo_t info{};
  waitid(P_PID, command.pid(), &info, WEXITED | WNOHANG | WNOWAIT);
  return info.si_pid != 0;
}

class VerbsProgram : public testing::Test {
 protected:
  struct Outputs {
    std::string server, client;
  };

  void SetUp() override {
    if (!has_private_network) GTEST_SKIP() << "needs root or user namespaces";
  }

  /// Both must succeed, and break no rule but `only_rule`.
  Outputs run_pair(const std::string& server_line, const std::string& client_line,
                   const std::string& only_rule = "") const {
    Command server(under_softdpu(server_line, servers_place));
    EXPECT_TRUE(eventually([&] { return something_listens() || has_ended(server); }));
    Command client(under_softdpu(client_line, clients_place));
    const bool ended = patiently([&] { return has_ended(client) && has_ended(server); });
    Outputs outputs{server.output(), client.output()};
    SCOPED_TRACE("server:\n" + outputs.server + "client:\n" + outputs.client);
    EXPECT_TRUE(ended);
    if (ended) {
      EXPECT_EQ(client.wait().status, 0);
      EXPECT_EQ(server.wait().status, 0);
    }
    const Words said = words(outputs.server + outputs.client);
    for (size_t next = 1; next < said.size(); ++next) {
      EXPECT_TRUE(said[next - 1] != "rule" || said[next] == only_rule + ":") << said[next];
    }
    return outputs;
  }

  /// For programs whose client is the server's command with an address after it.
  template <class Matcher>
  void expect_both_print(const std::string& line, const Matcher& matcher) const {
    const Outputs outputs = run_pair(line, line + " 127.0.0.1");
    EXPECT_THAT(outputs.server, matcher);
    EXPECT_THAT(outputs.client, matcher);
  }

  void expect_pings(const std::string& options) const {
    const std::string common = " -V -v -C 20 -S 5000 " + options;
    const Outputs outputs = run_pair("rping -s" + common, "rping -c" + common);
    EXPECT_THAT(outputs.server, HasSubstr("server ping data: rdma-ping-19: "));
    EXPECT_THAT(outputs.client, AllOf(HasSubstr("rdma-ping-19: "), Not(HasSubstr("mismatch"))));
  }

  std::string servers_place = "--side dpu", clients_place;
};

TEST_F(VerbsProgram, IbvDevicesListsTheSidesDevices) {
  const Outcome host = run(under_softdpu("ibv_devices"));
  const Outcome dpu = run(under_softdpu("ibv_devices", "--side dpu"));

  EXPECT_THAT(host.out, AllOf(HasSubstr("mlx5_1"), Not(HasSubstr("mlx5_2"))));
  EXPECT_THAT(dpu.out, HasSubstr("mlx5_3"));
}

TEST_F(VerbsProgram, IbvDevinfoShowsAnActiveRoceV2Port) {
  const Outcome outcome = run(under_softdpu("ibv_devinfo -v -d mlx5_1"));

  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("PORT_ACTIVE"), HasSubstr("Ethernet"),
                                 HasSubstr("::ffff:127.0.0.2, RoCE v2")));
}

const auto exchanged_200 = AllOf(HasSubstr("200 iters in"), Not(HasSubstr("invalid data")));

TEST_F(VerbsProgram, RcPingpongPolls) {
  expect_both_print("ibv_rc_pingpong -g 1 -n 200 -c", exchanged_200);
}

TEST_F(VerbsProgram, RcPingpongSleepsOnEvents) {
  expect_both_print("ibv_rc_pingpong -g 1 -n 200 -c -e -s 300000", exchanged_200);
}

TEST_F(VerbsProgram, RcPingpongUsesTheExtendedQueuePair) {
  expect_both_print("ibv_rc_pingpong -g 0 -n 200 -c -N", exchanged_200);
}

TEST_F(VerbsProgram, SrqPingpong) {
  expect_both_print("ibv_srq_pingpong -g 1 -n 200 -c", exchanged_200);
}

TEST_F(VerbsProgram, LibfabricFindsTheLimitsByTrial) {
  const Outcome outcome = run(under_softdpu("fi_info -p verbs", "--strict"));

  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("domain: mlx5_0\n"), HasSubstr("mlx5_0-dgram")));
}

TEST_F(VerbsProgram, ShellToolsFindTheDevicesButIpTakesNoInterfaceForLoopback) {
  EXPECT_EQ(run(under_softdpu("ls /sys/class/infiniband")).out, "mlx5_0\nmlx5_1\n");
  EXPECT_EQ(run(under_softdpu("cat /sys/class/infiniband/mlx5_1/ports/1/gids/3", "--node 2")).out,
            "0000:0000:0000:0000:0000:ffff:7f40:0202\n");
  EXPECT_THAT(run(under_softdpu("realpath /sys/class/infiniband/mlx5_2/device", "--side dpu")).out,
              testing::EndsWith("/0000:03:00.0/mlx5_core.sf.2\n"));
  EXPECT_NE(run(under_softdpu("ip address show ens1f0np0")).status, 0);
}

TEST_F(VerbsProgram, TheLoaderStillWorksAsItsCallerExpects) {
  const Outcome outcome = run(under_softdpu(PLUGIN_HOST " libhosted_plugin.so"));

  EXPECT_THAT(outcome.out, HasSubstr("2 devices"));
  EXPECT_EQ(outcome.status, 0) << outcome.err;
}

class BetweenNodes : public VerbsProgram {
 protected:
  BetweenNodes() {
    servers_place = "--node 1";
    clients_place = "--node 2";
  }
};

TEST_F(BetweenNodes, UdPingpong) {
  expect_both_print("ibv_ud_pingpong -g 3 -n 200 -c", exchanged_200);
}

TEST_F(BetweenNodes, UcPingpong) {
  expect_both_print("ibv_uc_pingpong -g 1 -n 200 -c -e -s 300000", exchanged_200);
}

const auto transferred = AllOf(HasSubstr("data transfers complete"), HasSubstr("return status 0"));

TEST_F(BetweenNodes, Udaddy) {
  const Outputs outputs = run_pair("udaddy -c 4", "udaddy -c 4 -s 127.64.1.1");

  EXPECT_THAT(outputs.server, transferred);
  EXPECT_THAT(outputs.client, transferred);
}

TEST_F(BetweenNodes, Mckey) {
  const Outputs outputs =
      run_pair("mckey -m 239.1.2.3 -b 127.64.1.1", "mckey -m 239.1.2.3 -b 127.64.2.1 -s");

  EXPECT_THAT(outputs.server, transferred);
  EXPECT_THAT(outputs.client, transferred);
}

TEST_F(BetweenNodes, UcxPerftestOnEachVerbsTransport) {
  for (const std::string test : {"-t am_lat -x rc_verbs -d mlx5_0:1", "-t tag_bw -s 100000",
                                 "-t am_bw -x ud_verbs -d mlx5_0:1"}) {
    const std::string line = "env UCX_TLS=rc_verbs,ud_verbs ucx_perftest -n 200 -w 20 ";

    const Outputs outputs = run_pair(line, line + test + " 127.0.0.1");

    EXPECT_THAT(outputs.client, ContainsRegex("Final: +200 ")) << test;
  }
}

TEST_F(BetweenNodes, AnOpenMpiAllreduceOverUcx) {
  for (const std::string transports : {"rc_verbs,ud_verbs", "ud_verbs"}) {
    const Outcome outcome = run(under_softdpu(
        "mpirun --allow-run-as-root --oversubscribe --mca oob_tcp_if_include lo --mca pml ucx "
        "--mca pml_ucx_tls any --mca pml_ucx_devices any --mca btl self --mca osc ucx -n 2 "
        "-x UCX_TLS=self," +
            transports + " " MPI_ALLREDUCE,
        "--strict --node rank+1"));

    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(occurrences(outcome.out, "every sum is right"), 2) << transports;
  }
}

TEST_F(VerbsProgram, Rping) { expect_pings("-a 127.0.0.1"); }
TEST_F(VerbsProgram, RpingOverIpv6) { expect_pings("-a ::1"); }
TEST_F(VerbsProgram, RpingWithItsOwnQueuePair) { expect_pings("-a 127.0.0.1 -q"); }

TEST_F(VerbsProgram, UcmatoseMigratesManyConnections) {
  const std::string common = "ucmatose -c 8 -C 10 -m ";

  const Outputs outputs = run_pair(common + "-b 127.0.0.1", common + "-s 127.0.0.1");

  EXPECT_THAT(outputs.server, transferred);
  EXPECT_THAT(outputs.client, transferred);
}

TEST_F(VerbsProgram, RdmaServerAndClient) {
  const Outputs outputs = run_pair("rdma_server -s 127.0.0.1", "rdma_client -s 127.0.0.1");

  EXPECT_THAT(outputs.server, HasSubstr("rdma_server: end 0"));
  EXPECT_THAT(outputs.client, HasSubstr("rdma_client: end 0"));
}

class Perftest
    : public VerbsProgram,
      public testing::WithParamInterface<std::tuple<std::string, std::string, std::string>> {};

TEST_P(Perftest, ReportsEveryIteration) {
  const auto& [verb, measure, set_up] = GetParam();
  const std::string line =
      "ib_" + verb + "_" + measure + " -F -n 200" + (set_up == "cm" ? " -R" : "");

  const Outputs outputs = run_pair(line, line + " 127.0.0.1");

  EXPECT_THAT(outputs.client, ContainsRegex("\n *(2|8|65536) +200 +[0-9]+\\.[0-9]+"));
}

INSTANTIATE_TEST_SUITE_P(, Perftest,
                         testing::Combine(testing::Values("send", "write", "read", "atomic"),
                                          testing::Values("lat", "bw"),
                                          testing::Values("sockets", "cm")),
                         [](const auto& tested) {
                           return std::get<0>(tested.param) + "_" + std::get<1>(tested.param) +
                                  "_" + std::get<2>(tested.param);
                         });

class Fio : public VerbsProgram, public testing::WithParamInterface<std::string> {};

TEST_P(Fio, MovesAllItsData) {
  const std::string job =
      "fio --name=job --ioengine=rdma --hostname=127.0.0.1 --port=8998 --bs=64k --size=4m ";

  // It destroys its completion queue before its queue pair, which a card refuses too.
  const Outputs outputs =
      run_pair(job + "--rw=read --iodepth=16", job + "--rw=write --iodepth=4 --verb=" + GetParam(),
               "verbs.in-use");

  EXPECT_THAT(outputs.server, HasSubstr("err= 0"));
  EXPECT_THAT(outputs.client, AllOf(HasSubstr("err= 0"), HasSubstr("io=4096KiB")));
}

INSTANTIATE_TEST_SUITE_P(, Fio, testing::Values("send", "write", "read"),
                         [](const auto& tested) { return tested.param; });

}  // namespace
}  // namespace softdpu::test
