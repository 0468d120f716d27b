// SPDX-License-Identifier: Apache-2.0
#include <poll.h>

#include <random>

#include "endpoint.hpp"

namespace softdpu::test {
namespace {

// Either side of each size at which the device changes its ways.
constexpr std::array<size_t, 13> sizes{1,    7,    8,     9,     32,    33,     1023,
                                       1024, 4099, 32768, 32771, 65544, 700'001};
constexpr size_t largest = sizes.back();

SOFTDPU_PEER(checks_each_size) {
  const Card card;
  const Endpoint endpoint(card);
  endpoint.connect_over(parent);
  for (const size_t size : sizes) {
    const Memory memory(card, size + 2);
    const size_t first = size / 3;
    endpoint.post_receive({memory.sge(1, first + 1), memory.sge(first + 2, size - first)}, size);
    const ibv_wc completion = endpoint.next();
    ASSERT_EQ(completion.status, IBV_WC_SUCCESS);
    EXPECT_EQ(completion.opcode, IBV_WC_RECV);
    EXPECT_EQ(completion.wr_id, size);
    EXPECT_EQ(completion.byte_len, size);
    EXPECT_EQ(completion.qp_num, endpoint.qp()->qp_num);
    EXPECT_TRUE(completion.wc_flags & IBV_WC_WITH_IMM);
    EXPECT_EQ(completion.imm_data, size ^ 0xabcd0000);
    EXPECT_TRUE(memory.part(1, size) == pattern(size, size)) << size;
    EXPECT_EQ(memory.bytes.front() | memory.bytes.back(), 0);
  }
  parent.await();
}

TEST(TwoProcessTransfers, SendsOfEachSizeArriveWholeAcrossDifferentlySplitLists) {
  const Peer peer(checks_each_size);
  const Card card;
  const Endpoint endpoint(card);
  endpoint.connect_over(peer);
  for (const size_t size : sizes) {
    const Memory memory(card, pattern(size, size), 0);
    ibv_send_wr request = Endpoint::request(IBV_WR_SEND_WITH_IMM);
    request.imm_data = size ^ 0xabcd0000;
    std::vector list{memory.sge(0, (size + 1) / 2)};
    if (size > 1) list.push_back(memory.sge((size + 1) / 2, size / 2));
    ASSERT_EQ(endpoint.perform(request, list), IBV_WC_SUCCESS) << size;
  }
  peer.signal();
}

// Makes no verbs call while its memory is in use; at the end it sends the bytes over the wire.
SOFTDPU_PEER(sleeping_owner) {
  const Card card;
  const Endpoint endpoint(card);
  const Memory memory(card, pattern(largest + 15, 1));
  endpoint.connect_over(parent);
  parent.send(memory.remote());
  parent.await();
  parent.send_bytes(memory.bytes.data(), memory.bytes.size());
}

// As sleeping_owner, but it polls its completion queue all the while.
SOFTDPU_PEER(polling_owner) {
  const Card card;
  const Endpoint endpoint(card);
  const Memory memory(card, pattern(largest + 15, 1));
  endpoint.post_receive({});
  endpoint.connect_over(parent);
  parent.send(memory.remote());
  EXPECT_EQ(endpoint.next().opcode, IBV_WC_RECV_RDMA_WITH_IMM);
  parent.await();
  parent.send_bytes(memory.bytes.data(), memory.bytes.size());
}

void write_and_read_each_size(const Role& role) {
  const Peer peer(role);
  const Card card;
  const Endpoint endpoint(card);
  endpoint.connect_over(peer);
  const auto remote = peer.receive<RemoteRange>();
  std::vector<uint8_t> expected = pattern(largest + 15, 1);
  for (const size_t size : sizes) {
    const Memory source(card, pattern(size, size)), copy(card, size + 6);
    std::memcpy(&expected[3], source.bytes.data(), size);
    // The read is posted behind the write, and must see it.
    endpoint.post(Endpoint::request(IBV_WR_RDMA_WRITE, remote + 3), {source.whole()});
    endpoint.post(Endpoint::request(IBV_WR_RDMA_READ, remote),
                  {copy.sge(0, 2), copy.sge(2, size + 4)});
    for (const ibv_wc_opcode opcode : {IBV_WC_RDMA_WRITE, IBV_WC_RDMA_READ}) {
      const ibv_wc completion = endpoint.next();
      ASSERT_EQ(completion.status, IBV_WC_SUCCESS) << size;
      EXPECT_EQ(completion.opcode, opcode);
    }
    EXPECT_EQ(std::memcmp(copy.bytes.data(), expected.data(), size + 6), 0) << size;
  }
  if (&role == &polling_owner) {
    EXPECT_EQ(endpoint.perform(Endpoint::request(IBV_WR_RDMA_WRITE_WITH_IMM, remote), {}),
              IBV_WC_SUCCESS);
  }
  peer.signal();
  EXPECT_TRUE(peer.receive_bytes() == std::string(expected.begin(), expected.end()));
}

TEST(TwoProcessTransfers, WritesAndReadsReachAnOwnerThatSleeps) {
  write_and_read_each_size(sleeping_owner);
}

TEST(TwoProcessTransfers, WritesAndReadsReachAnOwnerThatPolls) {
  write_and_read_each_size(polling_owner);
}

TEST(TwoProcessTransfers, AtomicsReturnTheOldValue) {
  const Peer peer(sleeping_owner);
  const Card card;
  const Endpoint endpoint(card);
  endpoint.connect_over(peer);
  const RemoteRange word = peer.receive<RemoteRange>() + 16;
  Memory old(card, 8);
  const auto result = [&](const ibv_send_wr& request) {
    EXPECT_EQ(endpoint.perform(request, {old.whole()}), IBV_WC_SUCCESS);
    return old.word(0);
  };
  uint64_t start = 0;
  std::memcpy(&start, &pattern(24, 1)[16], 8);

  EXPECT_EQ(result(Endpoint::atomic(IBV_WR_ATOMIC_FETCH_AND_ADD, word, 5)), start);
  EXPECT_EQ(result(Endpoint::atomic(IBV_WR_ATOMIC_CMP_AND_SWP, word, start, 1)), start + 5);
  EXPECT_EQ(result(Endpoint::atomic(IBV_WR_ATOMIC_CMP_AND_SWP, word, start + 5, 42)), start + 5);

  peer.signal();
  uint64_t last = 0;
  peer.receive_bytes().copy(reinterpret_cast<char*>(&last), 8, 16);
  EXPECT_EQ(last, 42U);
}

// Each side sends seeded messages and checks the other's, sleeping whenever it has nothing to do.
void exchange_while_sleeping_on_events(const Wire& wire, uint64_t own_seed, uint64_t other_seed) {
  constexpr uint32_t messages = 600, window = 8, slot = 40'000;
  const auto size_of = [](uint64_t seed, uint64_t n) {
    std::minstd_rand random(seed * messages + n);
    random.discard(2);
    return 1 + random() % (n % 50 == 0 ? slot : 200);
  };
  const Card card;
  const auto channel = hold(ibv_create_comp_channel(card.context.get()), ibv_destroy_comp_channel);
  const Endpoint endpoint(card, {.channel = channel.get()});
  Memory outgoing(card, window * slot), incoming(card, window * slot);
  for (uint32_t n = 0; n < window; ++n) endpoint.post_receive({incoming.sge(n * slot, slot)}, n);
  endpoint.connect_over(wire);

  uint32_t posted = 0, sent = 0, received = 0;
  for (bool armed = false; sent < messages || received < messages;) {
    for (; posted < messages && posted - sent < window; ++posted) {
      const auto bytes = pattern(size_of(own_seed, posted), own_seed + posted);
      std::memcpy(&outgoing.bytes[posted % window * slot], bytes.data(), bytes.size());
      endpoint.post(Endpoint::request(IBV_WR_SEND, {}, posted),
                    {outgoing.sge(posted % window * slot, bytes.size())});
    }
    ibv_wc completion{};
    if (ibv_poll_cq(endpoint.cq(), 1, &completion) == 0) {
      if (!armed) {
        ASSERT_EQ(ibv_req_notify_cq(endpoint.cq(), 0), 0);
      } else {
        ibv_cq* cq = nullptr;
        void* context = nullptr;
        ASSERT_EQ(ibv_get_cq_event(channel.get(), &cq, &context), 0);
        ASSERT_EQ(context, &endpoint);
        ibv_ack_cq_events(cq, 1);
      }
      armed = !armed;
      continue;
    }
    ASSERT_EQ(completion.status, IBV_WC_SUCCESS);
    if (completion.opcode == IBV_WC_SEND) {
      ASSERT_EQ(completion.wr_id, sent++);
      continue;
    }
    const size_t offset = completion.wr_id * slot;
    ASSERT_TRUE(incoming.part(offset, completion.byte_len) ==
                pattern(size_of(other_seed, received), other_seed + received))
        << received;
    ++received;
    endpoint.post_receive({incoming.sge(offset, slot)}, completion.wr_id);
  }
  wire.meet();
}

SOFTDPU_PEER(event_driven) { exchange_while_sleeping_on_events(parent, 2000, 1000); }

TEST(TwoProcessTransfers, NoWakeUpIsLostWhenBothSidesSleepOnTheirChannels) {
  exchange_while_sleeping_on_events(Peer(event_driven), 1000, 2000);
}

struct Loopback : testing::Test {
  Card card;
  Endpoint sender{card}, receiver{card};
  Memory source{card, pattern(256, 1)}, target{card, 256};
};

TEST_F(Loopback, AWriteWithImmediateTakesAReceiveAndLeavesItsBufferAlone) {
  connect(sender, receiver);
  const Memory untouched(card, 16);
  receiver.post_receive({untouched.whole()}, 9);
  ibv_send_wr request = Endpoint::request(IBV_WR_RDMA_WRITE_WITH_IMM, target.remote());
  request.imm_data = 0x01020304;

  ASSERT_EQ(sender.perform(request, {source.whole()}), IBV_WC_SUCCESS);

  const ibv_wc completion = receiver.next();
  EXPECT_EQ(completion.opcode, IBV_WC_RECV_RDMA_WITH_IMM);
  EXPECT_EQ(completion.imm_data, 0x01020304U);
  EXPECT_EQ(completion.byte_len, 256U);
  EXPECT_EQ(target.bytes, source.bytes);
  EXPECT_EQ(untouched.bytes, std::vector<uint8_t>(16));
}

TEST_F(Loopback, SendsWaitInOrderForReceivesAndInlineDataIsTakenAtPost) {
  connect(sender, receiver);
  for (uint64_t value = 1; value <= 3; ++value) {
    ibv_send_wr request = Endpoint::request(IBV_WR_SEND, {}, value);
    request.send_flags = IBV_SEND_INLINE | (value == 3 ? IBV_SEND_SIGNALED : 0);
    sender.post(request, {{reinterpret_cast<uintptr_t>(&value), sizeof value, 0}});
  }
  EXPECT_FALSE(sender.has_completion());

  for (size_t n = 0; n < 3; ++n) {
    receiver.post_receive({target.sge(8 * n, 8)});
    ASSERT_EQ(receiver.next().status, IBV_WC_SUCCESS);
    EXPECT_EQ(target.word(n), n + 1);
  }
  EXPECT_EQ(sender.next().wr_id, 3U) << "only the last one was signalled";
}

TEST_F(Loopback, AWriteDoesNotOvertakeASendThatWaits) {
  connect(sender, receiver);
  sender.post(Endpoint::request(IBV_WR_SEND), {source.sge(0, 8)});
  sender.post(Endpoint::request(IBV_WR_RDMA_WRITE, target.remote()), {source.sge(8, 8)});
  receiver.post_receive({target.sge(0, 8)});

  ASSERT_EQ(sender.next().opcode, IBV_WC_SEND);
  ASSERT_EQ(sender.next().opcode, IBV_WC_RDMA_WRITE);
  EXPECT_EQ(target.word(0), source.word(1));
}

TEST_F(Loopback, AFencedSendCarriesWhatTheReadBeforeItFetched) {
  connect(sender, receiver);
  const Memory fetched(card, 256);
  receiver.post_receive({});
  receiver.post_receive({target.whole()});
  ibv_send_wr fenced = Endpoint::request(IBV_WR_SEND);
  fenced.send_flags |= IBV_SEND_FENCE;

  sender.post(Endpoint::request(IBV_WR_SEND), {});
  sender.post(Endpoint::request(IBV_WR_RDMA_READ, source.remote()), {fetched.whole()});
  sender.post(fenced, {fetched.whole()});

  EXPECT_EQ(receiver.next().byte_len, 0U);
  EXPECT_EQ(receiver.next().byte_len, 256U);
  EXPECT_EQ(target.bytes, source.bytes);
}

TEST_F(Loopback, ASharedReceiveQueueServesEveryQueuePair) {
  ibv_srq_init_attr init{.attr = {.max_wr = 4, .max_sge = 1}};
  const auto srq = hold(ibv_create_srq(card.pd.get(), &init), ibv_destroy_srq);
  const Endpoint first(card, {.srq = srq.get()}), second(card, {.srq = srq.get()});
  connect(sender, first);
  connect(receiver, second);
  sender.post(Endpoint::request(IBV_WR_SEND), {source.sge(0, 8)});
  receiver.post(Endpoint::request(IBV_WR_SEND), {source.sge(8, 8)});

  first.post_receive({target.sge(0, 8)}, 0);
  first.post_receive({target.sge(8, 8)}, 1);

  EXPECT_EQ(target.word(first.next().wr_id), source.word(0));
  EXPECT_EQ(target.word(second.next().wr_id), source.word(1));
}

TEST_F(Loopback, AQueueArmedForSolicitedCompletionsIgnoresOthers) {
  const auto channel = hold(ibv_create_comp_channel(card.context.get()), ibv_destroy_comp_channel);
  const Endpoint sleeper(card, {.channel = channel.get()});
  connect(sender, sleeper);
  sleeper.post_receive({});
  sleeper.post_receive({});
  ASSERT_EQ(ibv_req_notify_cq(sleeper.cq(), 1), 0);
  pollfd readable{channel->fd, POLLIN, 0};
  ibv_send_wr request = Endpoint::request(IBV_WR_SEND);

  ASSERT_EQ(sender.perform(request, {}), IBV_WC_SUCCESS);
  EXPECT_EQ(poll(&readable, 1, 0), 0);

  request.send_flags |= IBV_SEND_SOLICITED;
  ASSERT_EQ(sender.perform(request, {}), IBV_WC_SUCCESS);
  EXPECT_EQ(poll(&readable, 1, 60'000), 1);
}

TEST_F(Loopback, QueuePairsWorkAgainAfterAReset) {
  for (int round = 0; round < 3; ++round) {
    connect(sender, receiver);
    receiver.post_receive({target.sge(0, 8)});
    ASSERT_EQ(sender.perform(Endpoint::request(IBV_WR_SEND), {source.sge(8 * round, 8)}),
              IBV_WC_SUCCESS);
    ASSERT_EQ(receiver.next().status, IBV_WC_SUCCESS);
    EXPECT_EQ(target.word(0), source.word(round));
    for (const Endpoint* end : {&sender, &receiver}) {
      end->modify({.qp_state = IBV_QPS_RESET});
      end->initialise();
    }
  }
}

}  // namespace
}  // namespace softdpu::test
