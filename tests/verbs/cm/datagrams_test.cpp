// SPDX-License-Identifier: Apache-2.0
// The UDP port space, and multicast through the connection manager.

#include "cm_fixtures.hpp"
#include "support/confinement.hpp"
#include "support/peer.hpp"

namespace softdpu::test {
namespace {

constexpr size_t grh_size = sizeof(ibv_grh);

struct CmDatagrams : testing::Test {
  const Side server{RDMA_PS_UDP}, client{RDMA_PS_UDP};
  const std::string host = device_host();
  const Own<rdma_cm_id> listener = server.listening({host});
  Where door{host, port_of(listener)};
};
using DatagramCmProcesses = CmDatagrams;
using SoftwareDeviceCmDatagrams = CmDatagrams;

void send_datagram(const Own<rdma_cm_id>& id, rdma_ud_param to, const Bytes& bytes) {
  Registered out(id->pd, bytes);
  const auto path = own(ibv_create_ah(id->pd, &to.ah_attr));
  MUST(rdma_post_ud_send(id.get(), nullptr, out.bytes.data(), out.bytes.size(), out.mr.get(), 0,
                         path.get(), to.qp_num));
  EXPECT_EQ(sent(id), IBV_WC_SUCCESS);
}

Bytes data_in(const Registered& room) { return {room.bytes.begin() + grh_size, room.bytes.end()}; }

SOFTDPU_PEER(looks_up_and_sends) {
  const Side side(RDMA_PS_UDP);
  const Bytes question = pattern(180, 1);
  const auto id =
      side.calling({other_end(device_host()), parent.receive<uint16_t>()}, terms(question));

  const Seen answer = side.expect(RDMA_CM_EVENT_ESTABLISHED);

  EXPECT_EQ(answer.data, padded(pattern(30, 2), 136));
  EXPECT_EQ(answer.param.ud.qkey, RDMA_UDP_QKEY);
  send_datagram(id, answer.param.ud, pattern(500, 3));
  parent.await();
}

TEST_F(DatagramCmProcesses, ALookUpGivesTheServersQueuePair) {
  const Peer peer(looks_up_and_sends);
  peer.send(door.port);
  const Seen request = server.expect(RDMA_CM_EVENT_CONNECT_REQUEST);
  const auto id = own(request.id);
  EXPECT_EQ(request.data, pattern(180, 1));
  give_qp(id);
  Registered room(id->pd, Bytes(grh_size + 500));
  room.receive_on(id);

  const Bytes answer = pattern(30, 2);
  rdma_conn_param parameters = terms(answer);
  MUST(rdma_accept(id.get(), &parameters));

  EXPECT_EQ(received(id), IBV_WC_SUCCESS);
  EXPECT_EQ(data_in(room), pattern(500, 3));
  peer.signal();
}

TEST_F(CmDatagrams, ARejectedLookUpIsUnreachable) {
  const auto id = client.calling(door);

  MUST(rdma_reject(server.requested().get(), nullptr, 0));

  EXPECT_EQ(client.expect(RDMA_CM_EVENT_UNREACHABLE).status, 2);
}

TEST_F(CmDatagrams, ItsPortsAreApartFromThoseOfConnections) {
  const Side other;
  const auto unused = server.bound({host});
  const auto for_connections = other.listening({host, port_of(unused)});

  const auto id = client.calling({host, port_of(unused)});

  EXPECT_EQ(client.expect(RDMA_CM_EVENT_UNREACHABLE).status, 1);
}

TEST_F(SoftwareDeviceCmDatagrams, AFullMemberHearsAGroupAndOneThatOnlySendsDoesNot) {
  Where group{"239.1.2.3"};
  const auto member = server.bound({host}), speaker = client.bound({host});
  give_qp(member);
  give_qp(speaker);
  Registered heard(member->pd, Bytes(grh_size + 64)), unheard(speaker->pd, Bytes(grh_size + 64));
  heard.receive_on(member);
  unheard.receive_on(speaker);
  rdma_cm_join_mc_attr_ex send_only{RDMA_CM_JOIN_MC_ATTR_ADDRESS | RDMA_CM_JOIN_MC_ATTR_JOIN_FLAGS,
                                    RDMA_MC_JOIN_FLAG_SENDONLY_FULLMEMBER, group.raw()};
  MUST(rdma_join_multicast_ex(speaker.get(), &send_only, nullptr));
  MUST(rdma_join_multicast(member.get(), group.raw(), &group));
  EXPECT_EQ(server.expect(RDMA_CM_EVENT_MULTICAST_JOIN).param.ud.private_data, &group);
  rdma_ud_param to = client.expect(RDMA_CM_EVENT_MULTICAST_JOIN).param.ud;

  send_datagram(speaker, to, pattern(64, 1));

  EXPECT_EQ(received(member), IBV_WC_SUCCESS);
  EXPECT_EQ(data_in(heard), pattern(64, 1));
  to.qp_num = speaker->qp->qp_num;
  MUST(ibv_query_gid(speaker->verbs, 1, 3, &to.ah_attr.grh.dgid));
  send_datagram(member, to, pattern(64, 2));
  EXPECT_EQ(received(speaker), IBV_WC_SUCCESS);
  EXPECT_EQ(data_in(unheard), pattern(64, 2));
  MUST(rdma_leave_multicast(member.get(), group.raw()));
  EXPECT_ERRNO(rdma_leave_multicast(member.get(), group.raw()), EADDRNOTAVAIL);
  EXPECT_ERRNO(rdma_join_multicast(member.get(), door.raw(), nullptr), EINVAL);
}

}  // namespace
}  // namespace softdpu::test
