// SPDX-License-Identifier: Apache-2.0
// UC queue pairs.

#include "verbs/device/endpoint.hpp"

namespace softdpu::test {
namespace {

constexpr EndpointOptions unreliable{.access = IBV_ACCESS_REMOTE_WRITE, .type = IBV_QPT_UC};
constexpr size_t several_fragments = 70'000;

SOFTDPU_PEER(unreliable_receiver) {
  const Card card;
  const Endpoint endpoint(card, unreliable);
  const Memory received(card, several_fragments), written(card, several_fragments);
  endpoint.post_receive({received.whole()});
  endpoint.post_receive({});
  endpoint.connect_over(parent);
  parent.send(written.remote());

  EXPECT_EQ(endpoint.next().byte_len, several_fragments);
  EXPECT_EQ(endpoint.next().opcode, IBV_WC_RECV_RDMA_WITH_IMM);
  EXPECT_TRUE(received.bytes == pattern(several_fragments, 1));
  EXPECT_TRUE(written.bytes == received.bytes);
  parent.signal();
}

TEST(TwoProcessUnreliableConnection, SendsAndWritesArrive) {
  const Peer peer(unreliable_receiver);
  const Card card;
  const Endpoint endpoint(card, unreliable);
  const Memory data(card, pattern(several_fragments, 1));
  endpoint.connect_over(peer);
  const auto remote = peer.receive<RemoteRange>();

  for (const ibv_wr_opcode opcode : {IBV_WR_SEND, IBV_WR_RDMA_WRITE_WITH_IMM})
    EXPECT_EQ(endpoint.perform(Endpoint::request(opcode, remote), {data.whole()}), IBV_WC_SUCCESS);
  peer.await();
}

struct UnreliableConnection : testing::Test {
  UnreliableConnection() { connect(sender, receiver); }

  void expect_sent(ibv_wr_opcode opcode, const Memory& data, RemoteRange remote = {}) const {
    EXPECT_EQ(sender.perform(Endpoint::request(opcode, remote), {data.whole()}), IBV_WC_SUCCESS);
  }
  void expect_still_connected() const {
    receiver.post_receive({room.whole()});
    expect_sent(IBV_WR_SEND, second);
    EXPECT_EQ(receiver.next().byte_len, second.bytes.size());
    EXPECT_EQ(room.part(0, second.bytes.size()), second.bytes);
  }

  const Card card;
  Endpoint sender{card, unreliable}, receiver{card, unreliable};
  const Memory first{card, pattern(several_fragments, 1)}, second{card, pattern(200, 2)};
  const Memory room{card, several_fragments};
};
using SoftwareDeviceUnreliableConnection = UnreliableConnection;

TEST_F(UnreliableConnection, AWriteWithAWrongKeyIsDroppedAndBothEndsGoOn) {
  const Memory target(card, several_fragments, IBV_ACCESS_LOCAL_WRITE);

  expect_sent(IBV_WR_RDMA_WRITE, first, target.remote());

  expect_still_connected();
  EXPECT_TRUE(target.bytes == std::vector<uint8_t>(several_fragments));
  expect_rule_on_our_device(card, "verbs.message-dropped");
}

TEST_F(SoftwareDeviceUnreliableConnection, ASendThatFindsNoReceiveIsDroppedWhole) {
  expect_sent(IBV_WR_SEND, first);

  expect_still_connected();
  expect_report("verbs.message-dropped", "no receive");
}

TEST_F(UnreliableConnection, SendsToAPeerThatHasGoneSucceed) {
  receiver.destroy_qp();

  expect_sent(IBV_WR_SEND, first);
  expect_sent(IBV_WR_SEND, second);

  EXPECT_EQ(sender.state(), IBV_QPS_RTS);
}

}  // namespace
}  // namespace softdpu::test
