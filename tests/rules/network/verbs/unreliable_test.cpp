// SPDX-License-Identifier: Apache-2.0
// The rules of UD and UC queue pairs.

#include "rules/network/twins.hpp"
#include "verbs/device/datagram_endpoint.hpp"

namespace softdpu::test {
namespace {

struct TwoDatagramEnds : testing::Test, Card {
  Memory data{*this, pattern(64, 1)}, room{*this, grh_size + 64};
  const DatagramEndpoint sender{*this}, receiver{*this};
  const Held<ibv_ah> handle = sender.handle_for(receiver.address());
  ibv_send_wr send = DatagramEndpoint::datagram(handle, receiver.qp()->qp_num);
};

RULE_CASE_F(TwoDatagramEnds, WritingWithDatagrams, "verbs.wrong-opcode", .says = {"is UD"}) {
  receiver.post_receive({room.whole()});
  if (faulty) send.opcode = IBV_WR_RDMA_WRITE;
  EXPECT_EQ(sender.try_post(send, {data.whole()}), if_faulty(EINVAL));
}

RULE_CASE_F(TwoDatagramEnds, LeavingOutTheAddressHandle, "verbs.no-destination") {
  receiver.post_receive({room.whole()});
  if (faulty) send.wr.ud.ah = nullptr;
  EXPECT_EQ(sender.try_post(send, {data.whole()}), if_faulty(EINVAL));
}

RULE_CASE_F(TwoDatagramEnds, LeavingNoRoomForTheGrh, "verbs.no-room-for-grh",
            .says = {"needs 40 + 64 bytes"}) {
  receiver.post_receive({faulty ? room.sge(0, 64) : room.whole()});
  sender.send(receiver.address(), data);
  EXPECT_EQ(receiver.next().status, if_faulty(IBV_WC_LOC_LEN_ERR));
}

RULE_CASE_F(TwoDatagramEnds, TakingTheDataForTheGrh, "verbs.not-a-grh") {
  receiver.post_receive({room.whole()});
  sender.send(receiver.address(), data);
  ibv_wc arrival = receiver.next();
  auto* grh = reinterpret_cast<ibv_grh*>(&room.bytes[faulty ? grh_size : 0]);
  ibv_ah_attr back{};
  EXPECT_EQ(ibv_init_ah_from_wc(context.get(), 1, &arrival, grh, &back), if_faulty(-1));
}

RULE_CASE_F(TwoDatagramEnds, AttachingToADevicesGid, "verbs.bad-group") {
  const ibv_gid group = faulty ? sender.address().gid : some_group.gid;
  EXPECT_EQ(ibv_attach_mcast(receiver.qp(), &group, 0), if_faulty(EINVAL));
  EXPECT_EQ(ibv_detach_mcast(receiver.qp(), &group, 0), if_faulty(EINVAL));
}

RULE_CASE_F(TwoDatagramEnds, SendingToAGidThatNoDeviceHas, "verbs.message-dropped",
            .says = {"no device has its dgid"}) {
  receiver.post_receive({room.whole()});
  QpAddress to = receiver.address();
  if (faulty) to.gid.raw[15] ^= 0x40;
  sender.send(to, data);
}

}  // namespace
}  // namespace softdpu::test
