// SPDX-License-Identifier: Apache-2.0
// UD queue pairs, and multicast.

#include <gmock/gmock.h>

#include <deque>
#include <map>

#include "verbs/device/datagram_endpoint.hpp"

namespace softdpu::test {
namespace {

using testing::ElementsAreArray;

// It is never told who sends, and finds the way back in each datagram's GRH.
SOFTDPU_PEER(echoes_datagrams) {
  const Card card;
  const DatagramEndpoint endpoint(card);
  Memory room(card, grh_size + 1024);
  endpoint.post_receive({room.whole()});
  parent.send(endpoint.address(parent.receive<int>()));
  for (bool is_last = false; !is_last;) {
    ibv_wc arrival = endpoint.next();
    ASSERT_EQ(arrival.status, IBV_WC_SUCCESS);
    is_last = arrival.wc_flags & IBV_WC_WITH_IMM;
    const Memory copy(card, room.bytes);
    const Held<ibv_ah> back =
        hold(ibv_create_ah_from_wc(card.pd.get(), &arrival,
                                   reinterpret_cast<ibv_grh*>(room.bytes.data()), 1),
             ibv_destroy_ah);
    endpoint.post_receive({room.whole()});
    EXPECT_EQ(endpoint.perform(DatagramEndpoint::datagram(back, arrival.src_qp),
                               {copy.sge(grh_size, arrival.byte_len - grh_size)}),
              IBV_WC_SUCCESS);
    parent.meet();
  }
}

void exchange_datagrams(int gid_index) {
  const Peer peer(echoes_datagrams);
  const Card card;
  const DatagramEndpoint endpoint(card);
  peer.send(gid_index);
  const auto theirs = peer.receive<QpAddress>();
  const Held<ibv_ah> handle = endpoint.handle_for(theirs, gid_index);
  for (const size_t size : {0, 1, 61, 1024}) {
    const Memory data(card, pattern(size + 1, size)), room(card, grh_size + size);
    endpoint.post_receive({room.sge(0, grh_size), room.sge(grh_size, size)}, size);
    ibv_send_wr send = DatagramEndpoint::datagram(handle, theirs.number);
    send.send_flags = 0;
    if (size == 1024) send.opcode = IBV_WR_SEND_WITH_IMM;

    endpoint.post(send, {data.sge(0, size / 2), data.sge(size / 2, size - size / 2)});

    const ibv_wc echo = endpoint.next();
    ASSERT_EQ(echo.status, IBV_WC_SUCCESS);
    EXPECT_EQ(echo.wr_id, size);
    EXPECT_EQ(echo.byte_len, grh_size + size);
    EXPECT_EQ(echo.src_qp, theirs.number);
    EXPECT_TRUE(echo.wc_flags & IBV_WC_GRH);
    EXPECT_EQ(room.part(grh_size, size), data.part(0, size));
    if (theirs.gid.raw[0] == 0) {  // an IPv4 header fills the second half
      EXPECT_EQ(room.bytes[20], 0x45);
      EXPECT_THAT(room.part(32, 4), ElementsAreArray(&theirs.gid.raw[12], 4));
    } else {
      EXPECT_THAT(room.part(8, 16), ElementsAreArray(theirs.gid.raw));
    }
    peer.meet();
  }
}

TEST(TwoProcessDatagrams, AnAnswerFindsItsWayByTheGrh) { exchange_datagrams(1); }
TEST(SoftwareDeviceTwoProcessDatagrams, AlsoOverIpv4) { exchange_datagrams(3); }

struct Datagrams : testing::Test {
  Card card;
  const DatagramEndpoint sender{card}, receiver{card};
  const Memory first{card, pattern(100, 1)}, second{card, pattern(200, 2)};
  const Memory room{card, grh_size + 200};
};
using SoftwareDeviceDatagrams = Datagrams;

TEST_F(Datagrams, OneWithAnotherQkeyIsDroppedAndTakesNoReceive) {
  receiver.post_receive({room.whole()});

  sender.send(receiver.address(), first, usual_qkey + 1);
  sender.send(receiver.address(), second);

  EXPECT_EQ(receiver.next_in(room), second.bytes);
  expect_rule_on_our_device(card, "verbs.message-dropped");
}

TEST_F(Datagrams, OneForAQueuePairThatHasGoneIsSentAllTheSame) {
  const QpAddress gone = DatagramEndpoint(card).address();
  receiver.post_receive({room.whole()});

  sender.send(gone, first);
  sender.send(receiver.address(), second);

  EXPECT_EQ(receiver.next_in(room), second.bytes);
}

TEST_F(Datagrams, ManySendersShareOneReceiveQueueAndEachKeepsItsOrder) {
  constexpr size_t senders = 3, each = 20, slot = grh_size + 8;
  ibv_srq_init_attr shape{.attr = {.max_wr = senders * each, .max_sge = 1}};
  const auto srq = hold(ibv_create_srq(card.pd.get(), &shape), ibv_destroy_srq);
  const DatagramEndpoint shared(card, srq.get());
  const Memory slots(card, senders * each * slot);
  for (size_t index = 0; index < senders * each; ++index)
    shared.post_receive({slots.sge(index * slot, slot)}, index * slot);

  std::deque<DatagramEndpoint> all;
  for (size_t count = 0; count < senders; ++count) all.emplace_back(card);
  for (size_t round = 0; round < each; ++round) {
    for (const DatagramEndpoint& one : all)
      one.send(shared.address(), Memory(card, pattern(8, one.qp()->qp_num + round)));
  }

  std::map<uint32_t, size_t> heard;
  for (size_t count = 0; count < senders * each; ++count) {
    const ibv_wc arrival = shared.next();
    EXPECT_EQ(slots.part(arrival.wr_id + grh_size, 8),
              pattern(8, arrival.src_qp + heard[arrival.src_qp]++));
  }
}

TEST_F(SoftwareDeviceDatagrams, SendersTakeTurnsAtAReceiverThatHasFallenBehind) {
  const DatagramEndpoint other(card);
  for (int count = 0; count < 2; ++count) receiver.post_receive({room.whole()});
  other.send(receiver.address(), second);
  sender.send(receiver.address(), first);
  receiver.modify({.qp_state = IBV_QPS_RTS});  // takes those in, and their completions stay
  for (const DatagramEndpoint* one : {&sender, &other}) {
    for (int count = 0; count < 10; ++count) one->send(receiver.address(), first);
  }

  receiver.modify({.qp_state = IBV_QPS_RTS});
  for (int count = 0; count < 4; ++count) {
    receiver.post_receive({room.whole()});
    receiver.modify({.qp_state = IBV_QPS_RTS});
  }

  // If this thread was held up for long, those that still waited have been dropped.
  std::array<ibv_wc, 6> heard{};
  const int arrived = ibv_poll_cq(receiver.cq(), heard.size(), heard.data());
  EXPECT_GE(arrived, 2);
  for (int index = 3; index < arrived; ++index)
    EXPECT_NE(heard[index].src_qp, heard[index - 1].src_qp) << index;
}

TEST_F(SoftwareDeviceDatagrams, OneThatHasBeenSentMeetsTheStateThatTheReceiverThenHad) {
  receiver.post_receive({room.whole()});
  ASSERT_EQ(ibv_attach_mcast(receiver.qp(), &some_group.gid, 0), 0);
  sender.send(some_group, first);
  ASSERT_EQ(ibv_detach_mcast(receiver.qp(), &some_group.gid, 0), 0);
  EXPECT_EQ(receiver.next_in(room), first.bytes);

  receiver.post_receive({room.whole()});
  sender.send(receiver.address(), second);
  receiver.modify({.qp_state = IBV_QPS_ERR});
  EXPECT_EQ(receiver.next_in(room), second.bytes);
}

TEST_F(SoftwareDeviceDatagrams, OneLongerThanTheMtuFails) {
  const Memory large(card, 4097);
  const Held<ibv_ah> handle = sender.handle_for(receiver.address());

  EXPECT_EQ(sender.perform(DatagramEndpoint::datagram(handle, 2), {large.whole()}),
            IBV_WC_LOC_LEN_ERR);
}

TEST_F(SoftwareDeviceDatagrams, AnAttachedQueuePairCannotBeDestroyed) {
  ASSERT_EQ(ibv_attach_mcast(receiver.qp(), &some_group.gid, 0), 0);

  EXPECT_EQ(ibv_destroy_qp(receiver.qp()), EBUSY);

  EXPECT_EQ(take_broken_rule(), "verbs.in-use");
  EXPECT_EQ(ibv_detach_mcast(receiver.qp(), &some_group.gid, 0), 0);
}

SOFTDPU_PEER(idle_datagram_receiver) {
  const Card card;
  const DatagramEndpoint endpoint(card);
  parent.send(endpoint.address());
  parent.await();
}

TEST_F(SoftwareDeviceDatagrams, AStoppedReceiverDoesNotHoldUpTheOthers) {
  Peer peer(idle_datagram_receiver);
  const auto theirs = peer.receive<QpAddress>();
  peer.stop();
  receiver.post_receive({room.whole()});

  for (int count = 0; count < 3000; ++count) sender.send(theirs, first);
  sender.send(receiver.address(), second);

  EXPECT_EQ(receiver.next_in(room), second.bytes);
  peer.kill();
}

SOFTDPU_PEER(two_group_members) {
  const Card card;
  const DatagramEndpoint stays(card), leaves(card);
  const Memory room(card, grh_size + 8), other_room(card, grh_size + 8);
  const auto expect_next = [](const DatagramEndpoint& member, const Memory& in, uint64_t seed) {
    EXPECT_EQ(member.next_in(in), pattern(8, seed));
    member.post_receive({in.whole()});
  };
  stays.post_receive({room.whole()});
  leaves.post_receive({other_room.whole()});
  for (ibv_qp* member : {stays.qp(), leaves.qp(), leaves.qp()})
    ASSERT_EQ(ibv_attach_mcast(member, &some_group.gid, 0), 0);
  parent.send(leaves.address());
  expect_next(leaves, other_room, 0);
  parent.signal();
  expect_next(stays, room, 1);
  expect_next(leaves, other_room, 1);

  ASSERT_EQ(ibv_detach_mcast(leaves.qp(), &some_group.gid, 0), 0);
  parent.signal();
  expect_next(stays, room, 2);
  parent.signal();
  expect_next(leaves, other_room, 3);
  EXPECT_EQ(ibv_detach_mcast(stays.qp(), &some_group.gid, 0), 0);
}

TEST(SoftwareDeviceTwoProcessMulticast, EachMemberGetsOneCopyWhileItIsAttached) {
  const Peer peer(two_group_members);
  const Card card;
  const DatagramEndpoint sender(card), neighbour(card);
  const Memory room(card, grh_size + 8);
  neighbour.post_receive({room.whole()});
  ASSERT_EQ(ibv_attach_mcast(neighbour.qp(), &some_group.gid, 0), 0);
  const auto leaver = peer.receive<QpAddress>();
  // Beyond a tunnel, a group reaches only the nodes that are known. This one waits for the news.
  sender.send(leaver, Memory(card, pattern(8, 0)));
  peer.await();

  sender.send(some_group, Memory(card, pattern(8, 1)));
  peer.await();
  sender.send(some_group, Memory(card, pattern(8, 2)));
  peer.await();
  sender.send(leaver, Memory(card, pattern(8, 3)));

  EXPECT_EQ(neighbour.next_in(room), pattern(8, 1));
  EXPECT_THAT(room.part(24, 16), ElementsAreArray(some_group.gid.raw));
  EXPECT_EQ(ibv_detach_mcast(neighbour.qp(), &some_group.gid, 0), 0);
}

}  // namespace
}  // namespace softdpu::test
