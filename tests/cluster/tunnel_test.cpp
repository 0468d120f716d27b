// SPDX-License-Identifier: Apache-2.0
// Fabrics that tunnels join. The two-process tests of verbs and DOCA RDMA also run through one.

#include <netinet/in.h>
#include <openssl/hmac.h>
#include <sys/socket.h>

#include <sys/wait.h>
#include <csignal>

#include "members.hpp"
#include "support/rule_case.hpp"

namespace softdpu::test {
namespace {

/// This process is node 1, with the calling end of a tunnel to the fabric "far".
struct Tunnels : testing::Test {
  Tunnels() { be_on_node(1); }
  std::unique_ptr<Tunnel> far = Tunnel::listening("far");
  std::unique_ptr<Tunnel> near = far->called_from("fabric");
};

TEST_F(Tunnels, AThirdFabricIsReachedThroughTheSecond) {
  const auto third = far->called_from("third");
  expect_reachable(on_node(2, "far"));
  expect_reachable(on_node(3, "third"));
  expect_reachable(on_node(0, "third"));
}

TEST_F(Tunnels, ARingSurvivesTheLossOfOneLink) {
  const auto third = Tunnel::listening("third");
  const auto onward = third->called_from("far");
  auto direct = third->called_from("fabric");
  expect_reachable(on_node(3, "third"));
  direct.reset();
  expect_reachable(on_node(4, "third"));
}

TEST_F(Tunnels, ANodeMayMoveOnceItsProcessesHaveEnded) {
  expect_reachable(on_node(2, "far"));
  expect_reachable(on_node(2));
  expect_reachable(on_node(2, "far"));
}

struct Outage {
  bool of_near_end;
  int signal;
};
struct TunnelsFailing : Tunnels, testing::WithParamInterface<Outage> {};
INSTANTIATE_TEST_SUITE_P(Each, TunnelsFailing,
                         testing::Values(Outage{true, SIGKILL}, Outage{false, SIGKILL},
                                         Outage{true, SIGSTOP}, Outage{false, SIGSTOP}),
                         [](const auto& info) {
                           return std::string(info.param.of_near_end ? "Near" : "Far") +
                                  sigabbrev_np(info.param.signal);
                         });

TEST_P(TunnelsFailing, WorkFailsAndANewTunnelServes) {
  const Peer owner(sleeping_owner, on_node(2, "far"));
  Endpoint end;
  end.start();
  end.join(owner);
  expect_round_trip(end, 1);

  const pid_t victim = (GetParam().of_near_end ? near : far)->pid();
  kill(victim, GetParam().signal);
  siginfo_t change{};
  waitid(P_PID, victim, &change, WEXITED | WSTOPPED | WNOWAIT);
  end.write(end.data(8, 8), end.remote_room(0, 8));
  EXPECT_TRUE(end.engine.sleep_until([&] { return end.endings.size() == 3; }));
  EXPECT_EQ(end.finish(), DOCA_ERROR_IO_FAILED);
  EXPECT_EQ(take_broken_rule(), "rdma.peer-gone");
  EXPECT_TRUE((GetParam().of_near_end ? far : near)->says("has ended"));
  EXPECT_EQ(memory_of(owner, 0, 60'000), pattern(60'000, 1));

  const auto listener = Tunnel::listening("far");
  const auto caller = listener->called_from("fabric");
  expect_reachable(on_node(2, "far"));
}

TEST_F(Tunnels, AnOrderlyEndIsASuccessAtBothEnds) {
  kill(far->pid(), SIGTERM);
  EXPECT_EQ(far->wait().status, 0);
  const Outcome caller = near->wait();
  EXPECT_EQ(caller.status, 0);
  EXPECT_EQ(caller.err, "");
}

TEST_F(Tunnels, NothingListensButTheAddressThatWasGiven) {
  const std::string listeners =
      run({"ss", "--no-header", "--listening", "--tcp", "--numeric", "--processes"}).out;
  EXPECT_THAT(listeners, HasSubstr(far->address()));
  EXPECT_EQ(occurrences(listeners, "pid=" + std::to_string(far->pid()) + ","), 1);
  EXPECT_EQ(occurrences(listeners, "pid=" + std::to_string(near->pid()) + ","), 0);
}

TEST_F(Tunnels, NeitherComchNorTheUromDaemonIsReached) {
  const Command server({launcher, "run", "--side", "dpu", "--", COMCH_STREAM, "receive"},
                       on_node(0, "far"));
  const Command daemon({sdk + "/bin/doca_urom_daemon"}, on_node(0, "far"));
  for (const char* service : {"comch:comch_stream", "urom"}) {
    EXPECT_EQ(launch({"wait", service}, on_node(0, "far")).status, 0);
    EXPECT_EQ(launch({"wait", service, "--timeout", "300ms"}, on_node(0)).status, 1);
  }
}

TEST_F(Tunnels, AnNvmeTargetOnTheFarSideGivesBackWhatWasWritten) {
  const Bytes bytes = pattern(3 << 20, 5);
  const std::string text(bytes.begin(), bytes.end()), copy = scratch() / "copy";
  const Words target{"--address", "127.64.2.1"};
  const Command server(
      {launcher, "nvmf", "serve", "--listen", "127.64.2.1", "--nqn", "nqn.2025-01.com.example:far",
       "--namespace", write_file(scratch() / "disk", std::string(text.size(), '\0'))},
      on_node(2, "far"));
  ASSERT_EQ(launch({"wait", "rdma:127.64.2.1:4420"}).status, 0);
  EXPECT_EQ(launch(Words{"nvmf", "write", "--input", write_file(scratch() / "data", text)} + target)
                .status,
            0);
  EXPECT_EQ(launch(Words{"nvmf", "read", "--output", copy} + target).status, 0);
  EXPECT_TRUE(read_file(copy) == text && read_file(scratch() / "disk") == text);
}

SOFTDPU_PEER(takes_up_its_node) {
  const Endpoint end;
  parent.meet();
}

TEST(TunnelsOverIpv6, TwoMeetOnLoopbackAndAHangUpEndsThemInOrder) {
  const auto listener = Tunnel::listening("far", "[::1]:0");
  const auto caller = listener->called_from("fabric");

  kill(listener->pid(), SIGHUP);

  EXPECT_EQ(listener->wait().status, 0);
  EXPECT_EQ(caller->wait().status, 0);
}

TEST(TunnelsRefusing, NodesThatClashAreNamed) {
  const Peer here(takes_up_its_node, on_node(6)), there(takes_up_its_node, on_node(6, "far"));
  here.await();
  there.await();
  const auto far = Tunnel::listening("far");
  const Outcome outcome = run(Tunnel::command("--connect", far->address(), "fabric"));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("both sides have node 6"));
  EXPECT_TRUE(far->says("both sides have node 6"));
  EXPECT_THAT(run(Tunnel::command("--connect", far->address(), "far")).err,
              HasSubstr("the same fabric"));
  here.signal();
  there.signal();
}

RULE_CASE(StartingOnANodeThatTheFarSideHas, "node.taken") {
  const Peer there(takes_up_its_node, on_node(6, "far"));
  there.await();
  const auto far = Tunnel::listening("far");
  const auto near = far->called_from("fabric");
  EXPECT_EQ(
      launch({"run", "--verbs", "--node", faulty ? "6" : "7", "--", "ibv_devinfo", "-d", "mlx5_0"})
              .status != 0,
      faulty);
  there.signal();
}

TEST(TunnelsRefusing, AnotherKeyButNotAnotherLineEnd) {
  const auto far = Tunnel::listening("far");
  const Outcome outcome =
      run(Tunnel::command("--connect", far->address(), "fabric",
                          write_file(scratch() / "other", "some other sixteen bytes")));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("refused our key"));
  EXPECT_TRUE(far->says("has a different key"));
  write_file(tunnel_key(), read_file(tunnel_key()) + "\r\n");
  EXPECT_TRUE(far->called_from("fabric"));
}

TEST(TunnelsRefusing, BadOptionsHaveTheirCause) {
  const auto complaint = [](const std::string& where, const std::string& key) {
    return run(Tunnel::command("--listen", where, "far", key)).err;
  };
  EXPECT_THAT(complaint("127.0.0.1:0", write_file(scratch() / "short", "fifteen bytes..")),
              HasSubstr("has 15 bytes, and needs at least 16"));
  EXPECT_THAT(complaint("127.0.0.1:0", "/dev/zero"), HasSubstr("more than 1 MiB"));
  EXPECT_THAT(complaint("127.0.0.1:0", scratch() / "absent"), HasSubstr("No such file"));
  for (const char* where : {"127.0.0.1", ":7400", "127.0.0.1:65536"})
    EXPECT_THAT(complaint(where, tunnel_key()), HasSubstr("is not an address and a port"));
  EXPECT_EQ(launch({"tunnel", "--key", tunnel_key()}).status, 2);
}

/// The calling end of the meeting, written from its description.
class Caller {
 public:
  explicit Caller(const Tunnel& listener) {
    const std::string& where = listener.address();
    const sockaddr_in to{.sin_family = AF_INET,
                         .sin_port = htons(std::stoi(where.substr(where.find(':') + 1))),
                         .sin_addr = {htonl(INADDR_LOOPBACK)}};
    EXPECT_EQ(connect(socket_, reinterpret_cast<const sockaddr*>(&to), sizeof to), 0);
    opening = receive(48);
  }
  ~Caller() { close(socket_); }

  void send(const std::string& bytes) const {
    ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
  }
  std::string receive(size_t size) const {
    std::string bytes(size, '\0');
    bytes.resize(std::max<ssize_t>(recv(socket_, bytes.data(), size, MSG_WAITALL), 0));
    return bytes;
  }
  std::string signature(const std::string& text) {
    const std::string key = read_file(tunnel_key()), all = opening.substr(16) + challenge +
                                                           "caller " + std::to_string(said_++) +
                                                           ' ' + text;
    std::string digest(32, '\0');
    HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()),
         reinterpret_cast<const uint8_t*>(all.data()), all.size(),
         reinterpret_cast<uint8_t*>(digest.data()), nullptr);
    return digest;
  }
  std::string greeting() { return opening.substr(0, 16) + challenge + signature(""); }
  std::string message(const std::string& text) {
    return std::string{static_cast<char>(text.size()), 0, 0, 0} + text + signature(text);
  }

  std::string opening;
  const std::string challenge = std::string(32, 'c');

 private:
  const int socket_ = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  int said_ = 0;
};

TEST(TunnelsRefusing, AnotherVersionIsNamedAndTheKeyNeverCrosses) {
  const auto far = Tunnel::listening("far");
  Caller caller(*far);
  caller.send(caller.greeting());
  caller.send(caller.message("9.9.9"));
  caller.send(caller.message("77.1"));
  EXPECT_TRUE(far->says(
      "the versions differ: the far side is softdpu 9.9.9 (protocol 77.1), and this is softdpu"));
  EXPECT_THAT(caller.opening + caller.receive(4096), Not(HasSubstr(read_file(tunnel_key()))));
}

TEST_F(Tunnels, StrangersLearnNothingAndDisturbNoLink) {
  const Caller silent(*far), junk(*far), replaying(*far);
  Caller recorded(*far), altered(*far);
  junk.send(std::string(1000, 'x'));
  EXPECT_EQ(junk.receive(1), "");
  replaying.send(recorded.greeting());
  EXPECT_EQ(replaying.receive(1), "");
  altered.send(altered.greeting());
  altered.send(altered.message("1.0").replace(4, 1, "2"));
  for (const char* cause :
       {"is not a softdpu tunnel", "has a different key", "was changed on its way"})
    EXPECT_TRUE(far->says(cause)) << cause;
  expect_reachable(on_node(2, "far"));
}

}  // namespace
}  // namespace softdpu::test
