// SPDX-License-Identifier: Apache-2.0
#include <thread>

#include "cm_fixtures.hpp"

namespace softdpu::test {
namespace {

using CmConnections = CmTest;
using SoftwareDeviceCmConnections = CmTest;

constexpr int no_listener = 8, by_program = 28;  // InfiniBand's reasons for a rejection

/// A queue pair that the program moves itself.
struct OwnQp {
  explicit OwnQp(ibv_pd* pd) : cq(own(ibv_create_cq(pd->context, 16, nullptr, nullptr, 0))) {
    ibv_qp_init_attr attributes = small_qp();
    attributes.send_cq = attributes.recv_cq = cq.get();
    qp = own(ibv_create_qp(pd, &attributes));
  }

  void make_ready(const Own<rdma_cm_id>& id) const {
    for (const ibv_qp_state state : {IBV_QPS_INIT, IBV_QPS_RTR, IBV_QPS_RTS}) {
      ibv_qp_attr attributes{.qp_state = state};
      int mask = 0;
      MUST(rdma_init_qp_attr(id.get(), &attributes, &mask));
      MUST(ibv_modify_qp(qp.get(), &attributes, mask));
    }
  }

  rdma_conn_param parameters() const {
    rdma_conn_param result = terms();
    result.qp_num = qp->qp_num;
    return result;
  }

  void expect_message_reaches(const Own<rdma_cm_id>& to) const {
    Registered out(qp->pd, pattern(100, 5)), in(to->pd, Bytes(100));
    in.receive_on(to);
    ibv_sge piece{reinterpret_cast<uintptr_t>(out.bytes.data()), 100, out.mr->lkey};
    ibv_send_wr request{.sg_list = &piece, .num_sge = 1, .opcode = IBV_WR_SEND}, *bad = nullptr;
    MUST(ibv_post_send(qp.get(), &request, &bad));
    EXPECT_EQ(received(to), IBV_WC_SUCCESS);
    EXPECT_EQ(in.bytes, out.bytes);
  }

  Own<ibv_cq> cq;
  Own<ibv_qp> qp;
};

TEST_F(CmConnections, BothEndsAreReadyOnceEstablished) {
  const Ends ends = connected(door);

  EXPECT_EQ(query(ends.active->qp).qp_state, IBV_QPS_RTS);
  EXPECT_EQ(ends.active->send_cq->cq_context, ends.active.get());
  expect_message_passes(ends.active, ends.passive);
  expect_message_passes(ends.passive, ends.active);
}

TEST_F(CmConnections, ARequestShowsTheCallersTermsFromTheListenersSide) {
  const Bytes data = pattern(10, 1);
  rdma_conn_param asked = terms(data);
  asked.responder_resources = 2;
  asked.initiator_depth = 3;
  asked.retry_count = 4;
  asked.rnr_retry_count = 5;
  const auto active = client.calling(door, asked);

  const Seen request = server.expect(RDMA_CM_EVENT_CONNECT_REQUEST);

  const auto passive = own(request.id);
  EXPECT_EQ(request.listen_id, listener.get());
  EXPECT_EQ(passive->context, &server);
  EXPECT_EQ(passive->channel, server.channel());
  EXPECT_EQ(request.data, padded(data, 56));
  EXPECT_EQ(request.param.conn.responder_resources, 3);
  EXPECT_EQ(request.param.conn.initiator_depth, 2);
  EXPECT_EQ(request.param.conn.retry_count, 4);
  EXPECT_EQ(request.param.conn.rnr_retry_count, 5);
  EXPECT_EQ(request.param.conn.qp_num, active->qp->qp_num);
}

TEST_F(CmConnections, TheReplysDataReachesTheCallerPadded) {
  const Bytes data = pattern(150, 2);
  const auto active = client.calling(door), passive = server.accepting(terms(data));

  const Seen reply = client.expect(RDMA_CM_EVENT_ESTABLISHED);

  EXPECT_EQ(reply.data, padded(data, 196));
  EXPECT_EQ(reply.param.conn.qp_num, passive->qp->qp_num);
  EXPECT_EQ(server.expect(RDMA_CM_EVENT_ESTABLISHED).data, Bytes{});
}

TEST_F(CmConnections, TooMuchPrivateDataIsRefused) {
  const Bytes data = pattern(197, 3);
  rdma_conn_param parameters = terms(data);
  const auto wordy = client.routed(door);
  give_qp(wordy);
  parameters.private_data_len = 57;
  EXPECT_ERRNO(rdma_connect(wordy.get(), &parameters), EINVAL);

  parameters.private_data_len = 56;
  const auto active = client.calling(door, parameters), passive = server.requested();
  give_qp(passive);
  parameters.private_data_len = 197;
  EXPECT_ERRNO(rdma_accept(passive.get(), &parameters), EINVAL);
}

TEST_F(CmConnections, MoreReadsThanTheDeviceAllowsAreRefused) {
  const auto id = client.routed(door);
  give_qp(id);
  rdma_conn_param parameters = terms();
  parameters.initiator_depth = 254;

  EXPECT_ERRNO(rdma_connect(id.get(), &parameters), EINVAL);
}

TEST_F(CmConnections, ARejectionCarriesItsDataAndFailsTheQueuePair) {
  const Bytes data = pattern(149, 4);
  const auto active = client.calling(door), passive = server.requested();

  EXPECT_ERRNO(rdma_reject(passive.get(), data.data(), 149), EINVAL);
  MUST(rdma_reject(passive.get(), data.data(), 4));

  const Seen rejection = client.expect(RDMA_CM_EVENT_REJECTED);
  EXPECT_EQ(rejection.status, by_program);
  EXPECT_EQ(rejection.data, padded(padded(data, 4), 148));
  EXPECT_EQ(query(active->qp).qp_state, IBV_QPS_ERR);
}

TEST_F(CmConnections, APortThatDoesNotListenRejects) {
  const auto only_bound = server.bound({host});
  const auto first = client.calling({host, port_of(only_bound)});
  EXPECT_EQ(client.expect(RDMA_CM_EVENT_REJECTED).status, no_listener);

  listener.reset();
  const auto second = client.calling(door);
  EXPECT_EQ(client.expect(RDMA_CM_EVENT_REJECTED).status, no_listener);
}

TEST_F(CmConnections, DestroyingAListenerRejectsWaitingRequestsAndKeepsConnections) {
  const Ends ends = connected(door);
  const auto late = client.calling(door);
  ASSERT_TRUE(server.readable(60'000));

  listener.reset();

  EXPECT_EQ(client.expect(RDMA_CM_EVENT_REJECTED).status, by_program);
  EXPECT_FALSE(server.readable());
  expect_message_passes(ends.active, ends.passive);
}

TEST_F(CmConnections, ACallerThatLeavesAfterTheReplyRejectsIt) {
  auto active = client.calling(door);
  const auto passive = server.accepting();
  ASSERT_TRUE(client.readable(60'000));

  active.reset();

  EXPECT_EQ(server.expect(RDMA_CM_EVENT_REJECTED).id, passive.get());
}

TEST_F(CmConnections, DisconnectingFlushesReceivesAndEndsInTimewaitOnBothSides) {
  const Ends ends = connected(door);
  Registered unused(ends.passive->pd, Bytes(8));
  unused.receive_on(ends.passive);

  MUST(rdma_disconnect(ends.active.get()));
  server.expect(RDMA_CM_EVENT_DISCONNECTED);
  EXPECT_EQ(query(ends.active->qp).qp_state, IBV_QPS_ERR);
  EXPECT_EQ(query(ends.passive->qp).qp_state, IBV_QPS_RTS);
  MUST(rdma_disconnect(ends.passive.get()));

  EXPECT_EQ(received(ends.passive), IBV_WC_WR_FLUSH_ERR);
  client.expect(RDMA_CM_EVENT_DISCONNECTED);
  client.expect(RDMA_CM_EVENT_TIMEWAIT_EXIT);
  server.expect(RDMA_CM_EVENT_TIMEWAIT_EXIT);
  EXPECT_EQ(rdma_disconnect(ends.active.get()), 0);
}

TEST_F(CmConnections, DestroyingAnEndDisconnectsTheOther) {
  Ends ends = connected(door);

  ends.passive.reset();

  EXPECT_EQ(client.expect(RDMA_CM_EVENT_DISCONNECTED).id, ends.active.get());
}

TEST_F(CmConnections, AnIdOutlivesAQueuePairThatVerbsDestroyed) {
  Ends ends = connected(door);
  rdma_cm_id* const id = ends.active.release();
  const rdma_cm_id made = *id;

  MUST(ibv_destroy_qp(id->qp));
  EXPECT_EQ(rdma_destroy_id(id), 0);

  server.expect(RDMA_CM_EVENT_DISCONNECTED);
  EXPECT_EQ(ibv_destroy_cq(made.send_cq) + ibv_destroy_cq(made.recv_cq), 0);
  EXPECT_EQ(ibv_destroy_comp_channel(made.send_cq_channel), 0);
  EXPECT_EQ(ibv_destroy_comp_channel(made.recv_cq_channel), 0);
}

TEST_F(CmConnections, TheAckTimeoutOptionReachesTheQueuePair) {
  const auto active = client.routed(door);
  uint8_t timeout = 21;
  MUST(rdma_set_option(active.get(), RDMA_OPTION_ID, RDMA_OPTION_ID_ACK_TIMEOUT, &timeout, 1));
  give_qp(active);
  MUST(rdma_connect(active.get(), nullptr));
  const auto passive = server.accepting();

  client.expect(RDMA_CM_EVENT_ESTABLISHED);

  EXPECT_EQ(query(active->qp).timeout, 21);
}

TEST_F(CmConnections, ACallerWithItsOwnQueuePairEstablishesTheConnectionItself) {
  const auto active = client.routed(door);
  const OwnQp own_qp(active->pd);
  rdma_conn_param parameters = own_qp.parameters();
  MUST(rdma_connect(active.get(), &parameters));
  const auto passive = server.accepting();

  client.expect(RDMA_CM_EVENT_CONNECT_RESPONSE);
  EXPECT_FALSE(server.readable());
  own_qp.make_ready(active);
  MUST(rdma_establish(active.get()));

  server.expect(RDMA_CM_EVENT_ESTABLISHED);
  own_qp.expect_message_reaches(passive);
}

TEST_F(CmConnections, AListenerMayAcceptWithItsOwnQueuePair) {
  const auto active = client.calling(door), passive = server.requested();
  const OwnQp own_qp(passive->pd);
  own_qp.make_ready(passive);
  rdma_conn_param parameters = own_qp.parameters();

  MUST(rdma_accept(passive.get(), &parameters));

  client.expect(RDMA_CM_EVENT_ESTABLISHED);
  server.expect(RDMA_CM_EVENT_ESTABLISHED);
  own_qp.expect_message_reaches(active);
}

TEST_F(CmConnections, NotifyingEstablishesThePassiveEndEarly) {
  const auto active = client.calling(door), passive = server.accepting();

  MUST(rdma_notify(passive.get(), IBV_EVENT_COMM_EST));

  server.expect(RDMA_CM_EVENT_ESTABLISHED);
  EXPECT_ERRNO(rdma_notify(passive.get(), IBV_EVENT_COMM_EST), EISCONN);
}

TEST_F(CmConnections, VendorOptionsReachThePeer) {
  const auto active = client.routed(door);
  const OwnQp own_qp(active->pd);
  ibv_ece offered{.vendor_id = 0x15b3}, seen{};
  MUST(rdma_set_local_ece(active.get(), &offered));
  rdma_conn_param parameters = own_qp.parameters();
  MUST(rdma_connect(active.get(), &parameters));
  const auto passive = server.requested();

  MUST(rdma_get_remote_ece(passive.get(), &seen));
  MUST(rdma_reject_ece(passive.get(), nullptr, 0));

  EXPECT_EQ(seen.vendor_id, offered.vendor_id);
  EXPECT_EQ(client.expect(RDMA_CM_EVENT_REJECTED).status, 35);
}

TEST_F(CmConnections, AnIdsSharedReceiveQueueServesItsQueuePair) {
  const auto active = client.calling(door), passive = server.requested();
  ibv_srq_init_attr shared{.attr = {.max_wr = 8, .max_sge = 1}};
  MUST(rdma_create_srq(passive.get(), nullptr, &shared));
  give_qp(passive);
  MUST(rdma_accept(passive.get(), nullptr));

  EXPECT_EQ(client.expect(RDMA_CM_EVENT_ESTABLISHED).param.conn.srq, 1);

  EXPECT_EQ(passive->qp->srq, passive->srq);
  expect_message_passes(active, passive);
}

TEST_F(CmConnections, TheExtendedFormsMakeAnIdsQueuesToo) {
  const auto active = client.calling(door), passive = server.requested();
  ibv_srq_init_attr_ex shared{.attr = {.max_wr = 8, .max_sge = 1}};
  ibv_qp_init_attr_ex queues{.cap = small_qp().cap, .qp_type = IBV_QPT_RC, .sq_sig_all = 1};
  EXPECT_ERRNO(rdma_create_srq_ex(passive.get(), &shared), EINVAL);
  shared.comp_mask = IBV_SRQ_INIT_ATTR_TYPE;
  shared.srq_type = IBV_SRQT_BASIC;
  MUST(rdma_create_srq_ex(passive.get(), &shared));
  MUST(rdma_create_qp_ex(passive.get(), &queues));
  MUST(rdma_accept(passive.get(), nullptr));
  client.expect(RDMA_CM_EVENT_ESTABLISHED);

  EXPECT_EQ(passive->qp->srq, passive->srq);
  expect_message_passes(active, passive);

  rdma_destroy_qp(passive.get());
  rdma_destroy_srq(passive.get());
  EXPECT_EQ(passive->srq, nullptr);
}

TEST_F(CmConnections, EndpointsConnectWithNoEventChannel) {
  listener.reset();
  const auto endpoint = [&](int flags) {
    const rdma_addrinfo hints{.ai_flags = flags, .ai_port_space = RDMA_PS_TCP};
    rdma_addrinfo* where = nullptr;
    MUST(rdma_getaddrinfo(host.c_str(), std::to_string(door.port).c_str(), &hints, &where));
    ibv_qp_init_attr attributes = small_qp();
    rdma_cm_id* id = nullptr;
    MUST(rdma_create_ep(&id, own(where).get(), nullptr, &attributes));
    return own(id);
  };
  const auto gate = endpoint(RAI_PASSIVE), active = endpoint(0);
  MUST(rdma_listen(gate.get(), 0));
  const Bytes data = pattern(8, 6);
  rdma_conn_param parameters = terms(data);
  std::jthread caller([&] { EXPECT_EQ(rdma_connect(active.get(), &parameters), 0); });

  rdma_cm_id* request = nullptr;
  MUST(rdma_get_request(gate.get(), &request));
  const auto passive = own(request);
  EXPECT_EQ(std::memcmp(passive->event->param.conn.private_data, data.data(), data.size()), 0);
  MUST(rdma_accept(passive.get(), nullptr));
  caller.join();

  expect_message_passes(active, passive);
}

TEST_F(SoftwareDeviceCmConnections, AQueuePairOfAnyDeviceGoesWithAnyId) {
  const auto on_other_device = server.bound({device_host(1)});
  const auto active = client.routed(door);
  const OwnQp own_qp(on_other_device->pd);
  rdma_conn_param parameters = own_qp.parameters();
  MUST(rdma_connect(active.get(), &parameters));
  const auto passive = server.requested();
  give_qp(passive, on_other_device->pd);
  MUST(rdma_accept(passive.get(), nullptr));

  client.expect(RDMA_CM_EVENT_CONNECT_RESPONSE);
  own_qp.make_ready(active);
  MUST(rdma_establish(active.get()));

  own_qp.expect_message_reaches(passive);
}

TEST_F(SoftwareDeviceCmConnections, ARequestWaitsBrieflyForItsListener) {
  listener.reset();
  const auto late = server.bound(door);
  const auto active = client.calling(door);

  MUST(rdma_listen(late.get(), 1));

  const auto passive = server.accepting();
  client.expect(RDMA_CM_EVENT_ESTABLISHED);
}

// Linux does the same, but takes over a minute.
TEST_F(SoftwareDeviceCmConnections, ADisconnectThatThePeerIgnoresTimesOut) {
  const Ends ends = connected(door);

  MUST(rdma_disconnect(ends.active.get()));

  EXPECT_EQ(client.expect(RDMA_CM_EVENT_DISCONNECTED).status, -ETIMEDOUT);
}

}  // namespace
}  // namespace softdpu::test
