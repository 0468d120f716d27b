// SPDX-License-Identifier: Apache-2.0
// What programs that exchange RDMA messages between DPA threads take for granted.

#include <doca_dpa_dev.h>
#include <doca_rdma.h>

#include <numeric>

#include "fixture.hpp"

namespace softdpu::test {
namespace {

constexpr uint32_t quietly =
    DOCA_DPA_DEV_SUBMIT_FLAG_FLUSH | DOCA_DPA_DEV_SUBMIT_FLAG_OPTIMIZE_REPORTS;

/// An RDMA context with a receive queue of one, and a thread if it is given a function. The thread
/// is let run before its argument is filled in, as programs do.
class End {
 public:
  End(doca_dev* dev, doca_dpa* dpa, exchange setup, doca_dpa_func_t* function = nullptr,
      unsigned queue_size = 2)
      : dpa_(dpa), memory_(dpa, sizeof setup), mmap_(memory_.started_mmap()) {
    if (function) thread_ = started_dpa_thread(dpa, function, address());
    completion_ = started_completion(dpa, queue_size, thread_.get());
    EXPECT_OK(doca_rdma_create(dev, &rdma_));
    EXPECT_OK(doca_rdma_set_max_num_connections(rdma_, 2));
    EXPECT_OK(doca_ctx_set_datapath_on_dpa(doca_rdma_as_ctx(rdma_), dpa));
    EXPECT_OK(doca_rdma_set_recv_queue_size(rdma_, 1));
    EXPECT_OK(doca_rdma_dpa_completion_attach(rdma_, completion_.get()));
    EXPECT_OK(doca_ctx_start(doca_rdma_as_ctx(rdma_)));
    if (function) {
      EXPECT_OK(doca_dpa_thread_run(thread_.get()));
    }
    setup.rdma = fetch_dpa_handle(doca_rdma_get_dpa_handle, rdma_);
    setup.completion = dpa_handle(completion_.get());
    setup.mmap = dpa_handle(mmap_.get(), dev);
    memory_.store(setup);
  }

  ~End() {
    EXPECT_OK(doca_ctx_stop(doca_rdma_as_ctx(rdma_)));
    EXPECT_OK(doca_rdma_destroy(rdma_));
  }

  void connect(const End& other) const {
    const void *mine = nullptr, *theirs = nullptr;
    size_t my_size = 0, their_size = 0;
    doca_rdma_connection *here = nullptr, *there = nullptr;
    EXPECT_OK(doca_rdma_export(rdma_, &mine, &my_size, &here));
    EXPECT_OK(doca_rdma_export(other.rdma_, &theirs, &their_size, &there));
    EXPECT_OK(doca_rdma_connect(rdma_, theirs, their_size, here));
    EXPECT_OK(doca_rdma_connect(other.rdma_, mine, my_size, there));
  }

  uint64_t address() const { return memory_.address(); }
  doca_dpa_completion* completion() const { return completion_.get(); }
  exchange notes() const { return memory_.load<exchange>(); }
  void post_receive() const { rpc(dpa_, post_inbox, address()); }

 private:
  doca_dpa* dpa_;
  DpaMemory memory_;
  Mmap mmap_;
  DpaCompletion completion_;
  DpaThread thread_;
  doca_rdma* rdma_ = nullptr;
};

struct DpaExchange : DpaTest {
  /// Sends the start of `host`.
  void send(const End& from, uint32_t connection, uint32_t immediate, size_t length = 8,
            uint32_t flags = quietly) {
    rpc(dpa, send_bytes, from.address(), connection, dpa_handle(host_mmap.get(), dev.get()),
        host.data(), length, immediate, flags);
  }

  /// Alternates between two connections, changing the one variable after each post.
  void send_one_to_four(const End& from) {
    for (host[0] = 1; host[0] <= 4; ++host[0]) send(from, host[0] % 2, 100 + host[0]);
  }

  static void expect_one_to_four(const exchange& notes) {
    std::array<std::vector<uint64_t>, 2> by_connection;
    for (uint64_t i = 0; i < notes.received; ++i) {
      by_connection.at(notes.connections[i]).push_back(notes.values[i]);
      EXPECT_EQ(notes.immediates[i], 100 + notes.values[i]);
    }
    EXPECT_THAT(by_connection, ElementsAre(ElementsAre(2, 4), ElementsAre(1, 3)));
    EXPECT_EQ(notes.activations, 4);
    EXPECT_EQ(notes.empty_activations, 0);
    EXPECT_EQ(notes.other_types, 0);
  }

  std::vector<uint64_t> host = std::vector<uint64_t>(32);
  Mmap host_mmap = started_mmap(dev.get(), host);
  End sender{dev.get(), dpa, {}};
};

TEST_F(DpaExchange, AThreadWakesOnlyOnceThePayloadHasLanded) {
  const End target(dev.get(), dpa, {.done = name(done)}, trusting_thread);
  sender.connect(target);
  target.post_receive();
  EXPECT_EQ(settled_count(), 0);

  host[0] = 10;
  send(sender, 0, 0);

  await_value(done.get(), 1);
  EXPECT_EQ(settled_count(), 10);
  EXPECT_EQ(target.notes().activations, 1);
}

TEST_F(DpaExchange, SendsThatFindNoReceiveKeepTheirPayloadAndOrderAndEachActivatesOnce) {
  const ScriptedThread reporter(dpa, {.done = name(done)});
  const End target(dev.get(), dpa,
                   {.notification = dpa_handle(reporter.notification.get()), .rounds = 4},
                   one_by_one_thread);
  reporter.run();
  sender.connect(target);
  sender.connect(target);

  send_one_to_four(sender);
  EXPECT_EQ(settled_count(), 0);
  target.post_receive();  // each later message is waiting, so it completes before the arming

  await_value(done.get(), 1);
  EXPECT_EQ(settled_count(), 1);
  expect_one_to_four(target.notes());
  EXPECT_FALSE(read(sender.completion()));
}

TEST_F(DpaExchange, SendsThatRaceTheRepostsEachActivateOnce) {
  const ScriptedThread reporter(dpa, {.done = name(done)});
  reporter.run();
  for (uint64_t round = 1; round <= 30; ++round) {
    const End target(dev.get(), dpa,
                     {.notification = dpa_handle(reporter.notification.get()), .rounds = 4},
                     one_by_one_thread);
    const End initiator(dev.get(), dpa, {});
    initiator.connect(target);
    initiator.connect(target);
    target.post_receive();
    send_one_to_four(initiator);
    await_value(done.get(), round);
    expect_one_to_four(target.notes());
  }
}

TEST_F(DpaExchange, ASleepingThreadIsWokenForEachMessage) {
  const ScriptedThread reporter(dpa, {.done = name(done)});
  const End target(dev.get(), dpa,
                   {.notification = dpa_handle(reporter.notification.get()), .rounds = 4},
                   one_by_one_thread);
  reporter.run();
  sender.connect(target);
  sender.connect(target);
  target.post_receive();

  for (host[0] = 1; host[0] <= 4; ++host[0]) {
    settle();
    send(sender, host[0] % 2, 100 + host[0]);
  }

  await_value(done.get(), 1);
  expect_one_to_four(target.notes());
}

TEST_F(DpaExchange, APayloadOf256BytesIsCapturedAtPostAndItsEntriesDescribeIt) {
  const End target(dev.get(), dpa, {});
  const DpaMemory room(dpa, 512);
  const Mmap room_mmap = room.started_mmap();
  sender.connect(target);
  std::iota(host.begin(), host.end(), 1000);

  send(sender, 0, 0xc0ffee, 256, DOCA_DPA_DEV_SUBMIT_FLAG_FLUSH);
  std::fill(host.begin(), host.end(), 0);
  rpc(dpa, post_room, target.address(), dpa_handle(room_mmap.get(), dev.get()), room.address(),
      room.size());

  const entry received = await_entry(target.completion()), sent = await_entry(sender.completion());
  for (size_t word = 0; word < 32; ++word) EXPECT_EQ(room.load<uint64_t>(word * 8), 1000 + word);
  EXPECT_EQ(received.type, DOCA_DPA_DEV_COMP_RECV_SEND_IMM);
  EXPECT_EQ(received.immediate, 0xc0ffee);
  EXPECT_EQ(received.received_bytes, 256);
  EXPECT_EQ(sent.type, DOCA_DPA_DEV_COMP_SEND);
  EXPECT_EQ(sent.opcode, 0xb);
  EXPECT_NE(sent.qpn, received.qpn);
  EXPECT_NE(received.srqn, 0);
  EXPECT_EQ(sent.syndrome + sent.vendor_syndrome, 0);
}

/// Both ends poll within one activation. The server sends a 101st message to a finished thread.
void play_rally(const Bench& bench, doca_dev* dev, doca_dpa* dpa) {
  const exchange common{.context = dpa_handle(dpa), .done = bench.name(bench.done), .rounds = 100};
  exchange serving = common;
  serving.serves = 1;
  const End ping(dev, dpa, serving, rally_thread), pong(dev, dpa, common, rally_thread);
  ping.connect(pong);
  ping.post_receive();
  pong.post_receive();
  const uint64_t ended_before = value_of(bench.done.get());

  rpc(bench.dpa, serve, ping.address());  // the reply may wake ping while this is in the post

  await_value(bench.done.get(), ended_before + 2);
  const DpaMemory last(dpa, sizeof(entry));
  EXPECT_TRUE(eventually(
      [&] { return rpc(dpa, read_entry, dpa_handle(pong.completion()), last.address()); }));
  EXPECT_EQ(bench.settled_count(), ended_before + 2);
  std::vector<uint64_t> expected(100);
  std::iota(expected.begin(), expected.end(), 0);
  for (const exchange& notes : {ping.notes(), pong.notes()}) {
    EXPECT_EQ(std::vector(notes.values, notes.values + notes.received), expected);
    EXPECT_EQ(notes.activations, 1);
    EXPECT_EQ(notes.other_types, 0);
  }
  EXPECT_EQ(pong.notes().inbox, 100);
}

TEST_F(DpaExchange, TwoPollingThreadsPlayAHundredRounds) {
  for (int rally = 0; rally < 5; ++rally) play_rally(*this, dev.get(), dpa);
}

SOFTDPU_PEER(rally_on_one_core) {
  keep_to_one_core();
  const Bench bench;
  const Dev sub_function = open_device(2);
  const Dpa extended = extended_dpa(bench.dpa, sub_function.get());
  play_rally(bench, sub_function.get(), extended.get());
}

TEST(DpaOnOneCore, TwoPollingThreadsPlayAHundredRoundsOnAnExtendedContext) {
  EXPECT_EQ(Peer(rally_on_one_core, {"SOFTDPU_SIDE=dpu"}).join(), 0);
}

TEST_F(DpaExchange, AQueueOfTwoHoldsTwoUnacknowledgedMessages) {
  const End target(dev.get(), dpa, {});
  sender.connect(target);
  for (uint32_t message = 1; message <= 2; ++message) {
    target.post_receive();
    send(sender, 0, message);
    EXPECT_EQ(await_entry(target.completion()).immediate, message);
  }
}

TEST_F(DpaExchange, AMessageSentBeforeItsMmapIsDestroyedLandsThoughNobodyPolls) {
  const End target(dev.get(), dpa, {});
  const DpaMemory room(dpa, 8);
  sender.connect(target);
  for (host[0] = 1; host[0] <= 20; ++host[0]) {
    Mmap mmap = room.started_mmap();
    rpc(dpa, post_room, target.address(), dpa_handle(mmap.get(), dev.get()), room.address(),
        room.size());
    send(sender, 0, 0);
    if (host[0] > 1) mmap.reset();  // the first message also has to open the connection

    ASSERT_EQ(await_entry(target.completion()).type, DOCA_DPA_DEV_COMP_RECV_SEND_IMM);
    EXPECT_EQ(room.load<uint64_t>(), host[0]);
    rpc(dpa, acknowledge, dpa_handle(target.completion()), uint64_t{1});
  }
}

TEST(DpaExample, ShowsAndVerifiesSixMessages) {
  for (const char* side : {"SOFTDPU_SIDE=host", "SOFTDPU_SIDE=dpu"}) {
    const Outcome outcome = run({DPA_EXAMPLE}, {side});
    EXPECT_EQ(outcome.status, 0);
    EXPECT_EQ(outcome.err, "");
    EXPECT_THAT(outcome.out, HasSubstr("thread 2: notified after 6 messages"));
    EXPECT_THAT(outcome.out,
                testing::ContainsRegex(" 1 +35  0x[0-9a-f]+  \"This came over the other"));
    EXPECT_THAT(outcome.out, testing::EndsWith("6 of 6 messages arrived intact\n"));
  }
}

}  // namespace
}  // namespace softdpu::test
