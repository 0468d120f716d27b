// SPDX-License-Identifier: Apache-2.0
// Many small writes to a sleeping peer.

#include <gmock/gmock.h>

#include "endpoint.hpp"

namespace softdpu::test {
namespace {

constexpr size_t streamed_size = 4096;

enum class OwnersOrder { show, deregister, leave };

SOFTDPU_PEER(shows_its_memory) {
  const Card card;
  const Endpoint endpoint(card);
  Memory memory(card, streamed_size);
  endpoint.connect_over(parent);
  parent.send(memory.remote());
  for (OwnersOrder order{}; (order = parent.receive<OwnersOrder>()) != OwnersOrder::leave;) {
    if (order == OwnersOrder::deregister) memory.mr.reset();
    parent.send_bytes(memory.bytes.data(), memory.bytes.size());
  }
}

struct WriteStreamTwoProcess : testing::Test {
  WriteStreamTwoProcess() {
    endpoint.connect_over(owner);
    remote = owner.receive<RemoteRange>();
    write_words(40);
    EXPECT_EQ(successes(), 40U);
  }
  ~WriteStreamTwoProcess() override { owner.send(OwnersOrder::leave); }

  void write(size_t from, size_t to, size_t length, unsigned flags = 0) {
    ibv_send_wr request = Endpoint::request(IBV_WR_RDMA_WRITE, remote + to, posted++);
    request.send_flags |= flags;
    endpoint.post(request, {source.sge(from, length)});
    std::copy_n(&source.bytes[from], length, &expected[to]);
  }
  void write_words(size_t count) {
    for (; count > 0; --count) write(8 * posted, 8 * posted, 8);
  }

  /// Collects every completion. Any failures must come last.
  size_t successes() {
    size_t count = 0;
    for (const uint64_t first = completed; completed < posted; ++completed) {
      const ibv_wc completion = endpoint.next();
      EXPECT_EQ(completion.wr_id, completed);
      if (completion.status != IBV_WC_SUCCESS) continue;
      EXPECT_EQ(first + count++, completed);
    }
    return count;
  }

  std::vector<uint8_t> owners_memory(OwnersOrder order = OwnersOrder::show) const {
    owner.send(order);
    const std::string bytes = owner.receive_bytes();
    return {bytes.begin(), bytes.end()};
  }

  Peer owner{shows_its_memory};
  Card card;
  Endpoint endpoint{card};
  Memory source{card, pattern(streamed_size, 5)};
  std::vector<uint8_t> expected = std::vector<uint8_t>(streamed_size);
  RemoteRange remote{};
  uint64_t posted = 0, completed = 0;
};
using SoftwareDeviceWriteStreamTwoProcess = WriteStreamTwoProcess;

TEST_F(WriteStreamTwoProcess, OverlappingWritesOfAnySizeLandInOrder) {
  for (size_t round = 0; round < 40; ++round) {
    for (size_t n = round * 48; n < (round + 1) * 48; ++n) {
      const size_t length = 1 + n * n % (round % 2 ? 300 : 20);
      write(n, n * 37 % 200, length, length <= 64 && n % 3 == 0 ? IBV_SEND_INLINE : 0);
    }
    EXPECT_EQ(successes(), 48U);
    ASSERT_TRUE(owners_memory() == expected) << "in round " << round;
  }
}

TEST_F(WriteStreamTwoProcess, AReadSeesTheWritesBeforeIt) {
  const Memory copy(card, streamed_size);
  write_words(10);
  endpoint.post(Endpoint::request(IBV_WR_RDMA_READ, remote, posted++), {copy.whole()});

  EXPECT_EQ(successes(), 11U);
  EXPECT_TRUE(copy.bytes == expected);
}

TEST_F(WriteStreamTwoProcess, TheyLandThoughTheProgramStopsPolling) {
  for (int round = 0; round < 300; ++round) {  // so that the poller has the queue pair
    for (int n = 0; n < 24; ++n) write(0, 0, 8);
    ASSERT_EQ(successes(), 24U);
  }
  for (size_t n = 0; n < 24; ++n) write(8 * n, 1000 + 8 * n, 8);

  EXPECT_TRUE(eventually([&] { return owners_memory() == expected; }));
  EXPECT_EQ(successes(), 24U);
}

TEST_F(SoftwareDeviceWriteStreamTwoProcess, EachSourceIsReadWhenItIsPosted) {
  for (size_t round = 0; round < 200; ++round) {
    for (size_t n = 0; n < 24; ++n) {
      ++source.word(0);
      write(0, 8 * n, 8);
    }
    ASSERT_EQ(successes(), 24U);
    ASSERT_TRUE(round % 10 != 0 || owners_memory() == expected) << "in round " << round;
  }
}

TEST_F(SoftwareDeviceWriteStreamTwoProcess, ExactlyThoseThatLandedSucceedAtADeregistration) {
  write_words(10);
  const std::vector<uint8_t> at_the_end = owners_memory(OwnersOrder::deregister);
  write_words(10);

  const size_t landed = successes();

  EXPECT_EQ(take_broken_rule(), "verbs.remote-access");
  EXPECT_LE(landed, 10U);
  std::fill(expected.begin() + 8 * (40 + landed), expected.end(), 0);
  EXPECT_TRUE(at_the_end == expected);
  EXPECT_TRUE(owners_memory() == expected);
}

SOFTDPU_PEER(posts_and_exits) {
  const Card card;
  const Endpoint endpoint(card);
  const Memory source(card, pattern(8 * 48, 6));
  endpoint.connect_over(parent);
  const auto remote = parent.receive<RemoteRange>();
  const auto write = [&](size_t word) {
    endpoint.post(Endpoint::request(IBV_WR_RDMA_WRITE, remote + 8 * word),
                  {source.sge(8 * word, 8)});
  };
  for (int round = 0; round < 300; ++round) {  // so that the poller has the queue pair
    for (size_t word = 0; word < 24; ++word) write(word);
    for (size_t word = 0; word < 24; ++word) ASSERT_EQ(endpoint.next().status, IBV_WC_SUCCESS);
  }
  for (size_t word = 24; word < 48; ++word) write(word);
  _exit(EXIT_SUCCESS);
}

TEST(SoftwareDeviceTwoProcess, WritesThatWerePostedBeforeAnExitLand) {
  Peer writer(posts_and_exits);
  const Card card;
  const Endpoint endpoint(card);
  Memory memory(card, 8 * 48);
  endpoint.connect_over(writer);

  writer.send(memory.remote());

  EXPECT_EQ(writer.join(), 0);
  EXPECT_TRUE(eventually([&] { return memory.watch(47) != 0; }));
  EXPECT_EQ(memory.bytes, pattern(8 * 48, 6));
}

}  // namespace
}  // namespace softdpu::test
