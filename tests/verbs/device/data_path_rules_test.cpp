// SPDX-License-Identifier: Apache-2.0
// The rules of the data path in docs/contributing/architecture.md.

#include <fcntl.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <set>
#include <thread>

#include "endpoint.hpp"
#include "support/command.hpp"
#include "support/confinement.hpp"
#include "support/other_threads.hpp"

namespace softdpu::test {
namespace {

std::set<std::string> entries_of(const std::filesystem::path& folder) {
  std::set<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    names.insert(entry.path().filename());
  }
  return names;
}

/// How many entries of a fabric's directory are not its tunnel's.
size_t programs_entries(const std::filesystem::path& folder) {
  size_t count = 0;
  for (const std::string& name : entries_of(folder)) {
    std::error_code no_link;
    const std::string published = read_symlink(folder / name, no_link);
    count += published.find(" tunnel/") == std::string::npos &&
             published.find(" route/") == std::string::npos;
  }
  return count - is_tunnelled();
}

/// The peer's fabric, and how many entries it has without the peer.
std::pair<std::filesystem::path, size_t> peers_fabric() {
  return is_tunnelled() ? std::pair(scratch() / "far", 1) : std::pair(scratch() / "fabric", 2);
}

/// A line of the service thread's /proc status.
std::string service_thread_status(const std::string& field) {
  for (const std::string& thread : entries_of("/proc/self/task")) {
    const std::string status = read_file("/proc/self/task/" + thread + "/status");
    if (!status.starts_with("Name:\tsoftdpu\n")) continue;
    const size_t value = status.find("\n" + field + ":\t") + field.size() + 3;
    return status.substr(value, status.find('\n', value) - value);
  }
  throw std::runtime_error("there is no service thread");
}

// Spins on the last word of its memory, checks the rest, and ends without another call.
SOFTDPU_PEER(exits_on_seeing_it) {
  const auto size = parent.receive<size_t>();
  const Card card;
  const Endpoint endpoint(card);
  Memory memory(card, size);
  const std::vector<uint8_t> expected = pattern(size, 7);
  endpoint.connect_over(parent);
  parent.send(memory.remote());
  if (!eventually([&] { return memory.watch(size / 8 - 1) != 0; })) _exit(2);
  _exit(std::memcmp(memory.bytes.data(), expected.data(), size) == 0 ? 0 : 1);
}

TEST(SoftwareDeviceTwoProcess, AWritesLastBytesLandLastAndItSucceedsThoughTheOwnerExitsOnThem) {
  const Card card;
  for (const size_t size : {8, 64, 32776, 1 << 20}) {
    const Peer peer(exits_on_seeing_it);
    peer.send(size);
    const Endpoint endpoint(card);
    const Memory source(card, pattern(size, 7));
    endpoint.connect_over(peer);
    const auto request = Endpoint::request(IBV_WR_RDMA_WRITE, peer.receive<RemoteRange>());
    EXPECT_EQ(endpoint.perform(request, {source.whole()}), IBV_WC_SUCCESS) << size;
  }
}

TEST(SoftwareDeviceTwoProcess, AnAtomicSucceedsThoughTheOwnerExitsOnSeeingIt) {
  const Card card;
  for (int round = 0; round < 5; ++round) {
    const Peer peer(exits_on_seeing_it);
    peer.send(size_t{8});
    const Endpoint endpoint(card);
    Memory old(card, pattern(8, 7));
    endpoint.connect_over(peer);
    const auto request =
        Endpoint::atomic(IBV_WR_ATOMIC_FETCH_AND_ADD, peer.receive<RemoteRange>(), old.word(0));
    EXPECT_EQ(endpoint.perform(request, {old.whole()}), IBV_WC_SUCCESS);
    EXPECT_EQ(old.word(0), 0U);
  }
}

// Writes as fast as it can until a write fails.
SOFTDPU_PEER(hammers) {
  const Card card;
  const Endpoint endpoint(card);
  const Memory source(card, std::vector<uint8_t>(256 << 10, 0xff));
  endpoint.connect_over(parent);
  const auto request = Endpoint::request(IBV_WR_RDMA_WRITE, parent.receive<RemoteRange>());
  ibv_wc_status status = IBV_WC_SUCCESS;
  while (status == IBV_WC_SUCCESS) status = endpoint.perform(request, {source.whole()});
  if (status == IBV_WC_REM_ACCESS_ERR) expect_rule_on_our_device(card, "verbs.remote-access");
  parent.send(status);
}

enum class Fence { deregistration, destroying_the_queue_pair };

void fence_under_fire(Fence fence, bool stop_the_writer) {
  const Card card;
  for (int round = 0; round < 4; ++round) {
    Peer peer(hammers);
    Endpoint endpoint(card);
    Memory memory(card, 256 << 10);
    endpoint.connect_over(peer);
    peer.send(memory.remote());
    for (int write = 0; write < 3; ++write) {
      ASSERT_TRUE(
          eventually([&] { return __atomic_exchange_n(&memory.word(99), 0, __ATOMIC_SEQ_CST); }));
    }
    if (stop_the_writer) peer.stop();

    fence == Fence::deregistration ? memory.mr.reset() : endpoint.destroy_qp();
    std::memset(memory.bytes.data(), 0, memory.bytes.size());

    if (stop_the_writer) peer.resume();
    EXPECT_EQ(peer.receive<ibv_wc_status>(),
              fence == Fence::deregistration ? IBV_WC_REM_ACCESS_ERR : IBV_WC_RETRY_EXC_ERR);
    ASSERT_EQ(peer.join(), 0);
    ASSERT_TRUE(memory.bytes == std::vector<uint8_t>(memory.bytes.size()));
  }
}

TEST(SoftwareDeviceTwoProcess, NoWriteLandsOnceDeregistrationHasReturned) {
  fence_under_fire(Fence::deregistration, false);
}

TEST(SoftwareDeviceTwoProcess, DeregistrationDoesNotWaitForAStoppedWriter) {
  fence_under_fire(Fence::deregistration, true);
}

TEST(SoftwareDeviceTwoProcess, NoWriteLandsOnceTheQueuePairIsDestroyed) {
  fence_under_fire(Fence::destroying_the_queue_pair, false);
  fence_under_fire(Fence::destroying_the_queue_pair, true);
}

TEST(SoftwareDeviceThreads, NoMessageLandsOnceAnotherThreadsDeregistrationHasReturned) {
  const Card card;
  const Memory message(card, std::vector<uint8_t>(16 << 10, 0xff));
  for (int round = 0; round < 30; ++round) {
    const Endpoint sender(card), receiver(card);
    connect(sender, receiver);
    Memory memory(card, message.bytes.size());
    std::atomic<int> received{0};
    std::thread traffic([&, room = memory.whole()] {
      for (ibv_wc_status status = IBV_WC_SUCCESS; status == IBV_WC_SUCCESS; ++received) {
        receiver.post_receive({room});
        sender.perform(Endpoint::request(IBV_WR_SEND), {message.whole()});
        status = receiver.next().status;
      }
    });
    EXPECT_TRUE(eventually([&] { return received.load(std::memory_order_relaxed) > 40; }));

    memory.mr.reset();
    std::memset(memory.bytes.data(), 0, memory.bytes.size());

    traffic.join();
    ASSERT_TRUE(memory.bytes == std::vector<uint8_t>(memory.bytes.size()));
  }
}

// Polls while the parent sends `count` messages, then stops polling, with one receive still posted.
SOFTDPU_PEER(polls_then_blocks) {
  const auto count = parent.receive<int>();
  const Card card;
  const Endpoint endpoint(card);
  const Memory memory(card, 1 << 20);
  endpoint.post_receive({memory.whole()});
  endpoint.connect_over(parent);
  for (int n = 0; n < count; ++n) {
    ASSERT_EQ(endpoint.next().status, IBV_WC_SUCCESS);
    endpoint.post_receive({memory.whole()});
  }
  parent.await();
  EXPECT_EQ(endpoint.next().status, IBV_WC_SUCCESS);
  EXPECT_TRUE(memory.bytes == pattern(1 << 20, 3));
}

struct SoftwareDeviceTwoProcessPeer : testing::Test {
  void start(int warm_up_messages) {
    peer.send(warm_up_messages);
    endpoint.connect_over(peer);
    for (int n = 0; n < warm_up_messages; ++n)
      ASSERT_EQ(endpoint.perform(send, {}), IBV_WC_SUCCESS);
  }

  Peer peer{polls_then_blocks};
  Card card;
  Endpoint endpoint{card};
  Memory message{card, pattern(1 << 20, 3)};
  ibv_send_wr send = Endpoint::request(IBV_WR_SEND);
};

TEST_F(SoftwareDeviceTwoProcessPeer, AMessageArrivesAfterTheReceiverHasStoppedPolling) {
  start(500);
  EXPECT_EQ(endpoint.perform(send, {message.whole()}), IBV_WC_SUCCESS);
  peer.signal();
}

TEST_F(SoftwareDeviceTwoProcessPeer, AStoppedPeerIsWaitedFor) {
  start(1);
  peer.stop();
  endpoint.post(send, {message.whole()});
  for (int polls = 0; polls < 2000; ++polls) ASSERT_FALSE(endpoint.has_completion());

  peer.resume();

  EXPECT_EQ(endpoint.next().status, IBV_WC_SUCCESS);
  peer.signal();
}

TEST_F(SoftwareDeviceTwoProcessPeer, AKilledPeerFailsWhatWaitsOnItAndLeavesNothingBehind) {
  start(1);
  peer.stop();
  endpoint.post(send, {message.whole()});
  endpoint.post(send, {});
  const auto fabric = peers_fabric();
  ASSERT_EQ(programs_entries(fabric.first), fabric.second + 1) << "the peer's socket";

  peer.kill();

  EXPECT_EQ(endpoint.next().status, IBV_WC_RETRY_EXC_ERR);
  EXPECT_EQ(endpoint.next().status, IBV_WC_WR_FLUSH_ERR);
  EXPECT_TRUE(eventually([&] { return programs_entries(fabric.first) == fabric.second; }));
  EXPECT_TRUE(eventually(
      [] { return read_file("/proc/self/maps").find("softdpu-channel") == std::string::npos; }));
}

TEST_F(SoftwareDeviceTwoProcessPeer, AnIdleProcessComesToRest) {
  start(500);
  ASSERT_EQ(endpoint.perform(send, {message.whole()}), IBV_WC_SUCCESS);

  // Once its last timers have run, the service thread is asleep, and is not woken again.
  EXPECT_TRUE(come_to_rest(std::chrono::milliseconds(300), "softdpu\n"));
  peer.signal();
}

// Posts a message far larger than the channel, and never calls again.
SOFTDPU_PEER(posts_then_blocks) {
  const Card card;
  const Endpoint endpoint(card);
  const Memory message(card, pattern(3 << 20, 4));
  endpoint.connect_over(parent);
  endpoint.post(Endpoint::request(IBV_WR_SEND), {message.whole()});
  parent.meet();
}

TEST(SoftwareDeviceTwoProcess, ALargeSendFinishesThoughTheSenderNeverCallsAgain) {
  const Peer peer(posts_then_blocks);
  const Card card;
  const Endpoint endpoint(card);
  const Memory memory(card, 3 << 20);
  endpoint.connect_over(peer);
  peer.await();

  endpoint.post_receive({memory.whole()});

  EXPECT_EQ(endpoint.next().status, IBV_WC_SUCCESS);
  EXPECT_TRUE(memory.bytes == pattern(3 << 20, 4));
  peer.signal();
}

// Spins with no help from the test: only the library may give the core away.
void bounce_on_one_core(const Wire& wire, int core, bool serves) {
  keep_to_one_core(core);
  const Card card;
  const Endpoint endpoint(card, {.depth = 256});
  Memory memory(card, 16);
  endpoint.post_receive({memory.sge(0, 8)});
  endpoint.connect_over(wire);
  ibv_send_wr send = Endpoint::request(IBV_WR_SEND);
  send.send_flags = IBV_SEND_INLINE;
  for (uint64_t ball = serves ? 0 : 1; ball < 400; ball += 2) {
    if (ball > 0) {
      for (ibv_wc completion{}; ibv_poll_cq(endpoint.cq(), 1, &completion) == 0;) continue;
      ASSERT_EQ(memory.word(0), ball);
      endpoint.post_receive({memory.sge(0, 8)});
    }
    memory.word(1) = ball + 1;
    endpoint.post(send, {memory.sge(8, 8)});
  }
  wire.meet();
}

SOFTDPU_PEER(bounces) { bounce_on_one_core(parent, parent.receive<int>(), false); }

TEST(SoftwareDeviceTwoProcess, TwoPollersShareOneCore) {
  const Peer peer(bounces);
  const int core = sched_getcpu();
  peer.send(core);
  std::thread([&] { bounce_on_one_core(peer, core, true); }).join();
}

SOFTDPU_PEER(exits_with_everything_alive) {
  const Card card;
  const Endpoint endpoint(card);
  Memory memory(card, 256 << 10);
  endpoint.connect_over(parent);
  parent.send(memory.remote());
  std::exit(eventually([&] { return memory.watch(0) != 0; }) ? 0 : 1);
}

TEST(SoftwareDeviceTwoProcess, ExitingUnderTrafficWithObjectsAliveIsSafeAndTidy) {
  Peer peer(exits_with_everything_alive);
  const Card card;
  const Endpoint endpoint(card);
  const Memory source(card, pattern(256 << 10, 5));
  endpoint.connect_over(peer);
  const auto request = Endpoint::request(IBV_WR_RDMA_WRITE, peer.receive<RemoteRange>());

  ibv_wc_status status = IBV_WC_SUCCESS;
  while (status == IBV_WC_SUCCESS) status = endpoint.perform(request, {source.whole()});

  EXPECT_EQ(status, IBV_WC_RETRY_EXC_ERR);
  EXPECT_EQ(peer.join(), 0);
  EXPECT_EQ(programs_entries(peers_fabric().first), peers_fabric().second);
}

TEST(SoftwareDeviceAsGuest, ItsThreadBlocksTheProgramsSignalsButNotFaults) {
  const Card card;
  const Endpoint endpoint(card);

  // A thread starts with everything blocked, until the C library has set it up.
  const auto blocks = [](int signal) {
    return (std::stoull(service_thread_status("SigBlk"), nullptr, 16) >> (signal - 1) & 1) != 0;
  };
  EXPECT_TRUE(eventually([&] { return !blocks(SIGSEGV); }));
  for (const int signal : {SIGINT, SIGTERM, SIGALRM, SIGCHLD, SIGUSR1, SIGPIPE}) {
    EXPECT_TRUE(blocks(signal)) << signal;
  }
}

SOFTDPU_PEER(forks_and_carries_on) {
  const auto open_descriptors = [] {
    int count = 0;
    for (int fd = 0; fd < 256; ++fd) count += fcntl(fd, F_GETFD) >= 0;
    return count;
  };
  const int before = open_descriptors();
  const Card card;
  const Endpoint sender(card), receiver(card);
  Memory source(card, pattern(64, 1)), target(card, 64);
  connect(sender, receiver);
  const auto write = Endpoint::request(IBV_WR_RDMA_WRITE, target.remote());
  ASSERT_EQ(sender.perform(write, {}), IBV_WC_SUCCESS);
  ASSERT_GT(open_descriptors(), before);

  const pid_t child = fork();
  if (child == 0) {
    target.mr.reset();  // must not revoke the parent's key
    _exit(open_descriptors() == before ? 0 : 1);
  }

  EXPECT_EQ(wait_for(child), 0);
  EXPECT_EQ(sender.perform(write, {source.whole()}), IBV_WC_SUCCESS);
  EXPECT_EQ(target.bytes, source.bytes);
}

TEST(SoftwareDeviceAsGuest, AForkedChildHoldsNoDescriptorAndCannotDisturbItsParent) {
  const Peer peer(forks_and_carries_on);
}

SOFTDPU_PEER(cannot_join) {
  const Card card;
  uint64_t word = 0;
  EXPECT_EQ(ibv_reg_mr(card.pd.get(), &word, sizeof word, 0), nullptr);
  EXPECT_EQ(take_broken_rule(), "fabric.not-private");
}

TEST(SoftwareDeviceFabric, ADirectoryThatOthersCanWriteToIsRefused) {
  const std::filesystem::path open = scratch() / "open";
  std::filesystem::create_directory(open);
  std::filesystem::permissions(open, std::filesystem::perms::all);
  const Peer peer(cannot_join, {"SOFTDPU_FABRIC=" + open.string()});
}

SOFTDPU_PEER(sends_in_vain) {
  const Card card;
  const Endpoint endpoint(card);
  endpoint.connect_over(parent);
  EXPECT_EQ(endpoint.perform(Endpoint::request(IBV_WR_SEND), {}), IBV_WC_RETRY_EXC_ERR);
}

TEST(SoftwareDeviceFabric, ProcessesOnDifferentFabricsCannotReachEachOther) {
  const std::filesystem::path deep = scratch() / std::string(150, 'x') / "fabric";
  Peer peer(sends_in_vain, {"SOFTDPU_FABRIC=" + deep.string()});
  const Card card;
  const Endpoint endpoint(card);
  endpoint.post_receive({});
  endpoint.connect_over(peer);

  EXPECT_EQ(peer.join(), 0);
  EXPECT_FALSE(endpoint.has_completion());
}

}  // namespace
}  // namespace softdpu::test
