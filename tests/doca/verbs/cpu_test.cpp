// SPDX-License-Identifier: Apache-2.0
// The CPU's data path, through the bridge.

#include <fcntl.h>
#include <poll.h>

#include <array>

#include "doca/verbs/fixture.hpp"

namespace softdpu::test::doca_verbs {
namespace {

struct DocaVerbsCpu : Pair {
  /// Posts a wait for `count` entries in the far side's queue.
  int post_wait(uint32_t count, uint64_t id) const {
    ibv_send_wr wait{};
    EXPECT_EQ(doca_verbs_bridge_set_wait_cq_pi_wr(far_cq.get(), count, &wait), 0);
    wait.wr_id = id;
    wait.send_flags = IBV_SEND_SIGNALED;
    return post(qp, wait);
  }
  /// Has a new queue pair give the far side's queue an entry.
  void add_far_entry(uint64_t id) {
    // Kept until the end, since a queue pair's entries go with it.
    const Qp& loop = loops.emplace_back(adapter.new_qp(adapter.qp_init(far_cq)));
    adapter.connect(loop, adapter.address_of(loop));
    EXPECT_EQ(post(loop, request(IBV_WR_RDMA_WRITE, id)), 0);
  }
  std::vector<Qp> loops;
};

TEST_F(DocaVerbsCpu, ASendIsGatheredIntoAReceive) {
  ibv_send_wr send = request(IBV_WR_SEND_WITH_IMM, 1);
  send.imm_data = 0x1234;
  ASSERT_EQ(post_receive(far_qp, target.whole(), 2), 0);
  ASSERT_EQ(post(qp, send, {source.sge(0, 100), source.sge(100, 3000)}), 0);

  const ibv_wc received = expect_next(far_cq, 2);
  EXPECT_EQ(received.byte_len, 3100U);
  EXPECT_EQ(received.imm_data, 0x1234U);
  EXPECT_EQ(target.part(0, 3100), source.part(0, 3100));
  EXPECT_EQ(expect_next(cq, 1).opcode, IBV_WC_SEND);
  EXPECT_EQ(doca_verbs_bridge_get_current_cq_ci(cq.get()), 1U);
}

TEST_F(DocaVerbsCpu, ReadsAndAtomicsWorkThoughNoLimitWasSetForThem) {
  const uint64_t before = source.first_word();
  ASSERT_EQ(post(qp, request(IBV_WR_RDMA_READ, 1, source.whole()), {target.whole()}), 0);
  expect_next(cq, 1);
  EXPECT_EQ(target.bytes, source.bytes);

  ibv_send_wr add = request(IBV_WR_ATOMIC_FETCH_AND_ADD, 2);
  add.wr.atomic = {source.address(), 5, 0, source.key};
  ASSERT_EQ(post(qp, add, {target.sge(8, 8)}), 0);
  expect_next(cq, 2);
  EXPECT_EQ(source.first_word(), before + 5);
  EXPECT_EQ(target.part(8, 8), target.part(0, 8));
}

TEST_F(DocaVerbsCpu, ARightThatIsTakenAwayFailsTheWriteAndAResetMendsThePair) {
  ASSERT_OK(Adapter::move(far_qp, DOCA_VERBS_QP_STATE_RTS, DOCA_VERBS_QP_ATTR_ALLOW_REMOTE_WRITE));
  ASSERT_EQ(post(qp, request(IBV_WR_RDMA_WRITE, 1, target.whole()), {source.whole()}), 0);
  EXPECT_NE(next(cq).status, IBV_WC_SUCCESS);
  while (!take_broken_rule().empty()) continue;  // only our device says why
  EXPECT_EQ(target.bytes, Bytes(4096));

  ASSERT_OK(Adapter::move(qp, DOCA_VERBS_QP_STATE_RST));
  ASSERT_OK(Adapter::move(far_qp, DOCA_VERBS_QP_STATE_RST));
  adapter.connect(qp, far_qp);
  ASSERT_EQ(post(qp, request(IBV_WR_RDMA_WRITE, 2, target.whole()), {source.whole()}), 0);
  expect_next(cq, 2);
  EXPECT_EQ(target.bytes, source.bytes);
}

TEST_F(DocaVerbsCpu, ASharedQueueServesAQueuePairThatOnlyReceivesAndItsChannelTells) {
  using Channel = Held<doca_verbs_comp_channel, doca_verbs_comp_channel_destroy>;
  const auto channel = make<Channel>(doca_verbs_comp_channel_create, adapter.context.get());
  const Cq watched = adapter.new_cq(1, channel.get());
  const Srq srq = adapter.new_srq();
  const QpInit init = adapter.qp_init(0);
  ASSERT_OK(doca_verbs_qp_init_attr_set_receive_cq(init.get(), watched.get()));
  ASSERT_OK(doca_verbs_qp_init_attr_set_srq(init.get(), srq.get()));
  const Qp receiver = adapter.new_qp(init), sender = adapter.new_qp(adapter.qp_init(cq));
  adapter.connect(sender, receiver);
  ibv_sge room = target.whole();
  ibv_recv_wr receive{7, nullptr, &room, 1};
  ASSERT_EQ(doca_verbs_bridge_post_srq_recv(srq.get(), &receive, nullptr), 0);

  pollfd events{doca_verbs_comp_channel_get_handle(channel.get()), POLLIN, 0};
  ASSERT_EQ(fcntl(events.fd, F_SETFL, O_NONBLOCK), 0);
  doca_verbs_cq* told = nullptr;
  void* cq_context = nullptr;
  ASSERT_OK(doca_verbs_req_notify_cq(watched.get(), 0));
  EXPECT_EQ(doca_verbs_get_cq_event(channel.get(), &told, &cq_context), DOCA_ERROR_AGAIN);
  ASSERT_EQ(post(sender, request(IBV_WR_SEND, 1), {source.whole()}), 0);

  ASSERT_EQ(poll(&events, 1, 60'000), 1);
  ASSERT_OK(doca_verbs_get_cq_event(channel.get(), &told, &cq_context));
  doca_verbs_ack_cq_events(told, 1);
  EXPECT_EQ(told, watched.get());
  EXPECT_EQ(cq_context, adapter.pd.get());
  expect_next(watched, 7);
  expect_next(cq, 1);
  EXPECT_EQ(target.bytes, source.bytes);
}

TEST_F(DocaVerbsCpu, AWaitHoldsBackWhatFollowsUntilTheQueueHasHadEnoughThoughNobodyPolls) {
  Bytes unregistered = pattern(8, 3);
  const Bytes sent = unregistered;
  ibv_send_wr write = request(IBV_WR_RDMA_WRITE, 2, target.whole());
  write.send_flags |= IBV_SEND_INLINE;
  ASSERT_EQ(post_wait(3, 1), 0);
  ASSERT_EQ(post(qp, write, {{reinterpret_cast<uintptr_t>(unregistered.data()), 8, 0}}), 0);
  unregistered.assign(8, 0);

  add_far_entry(10);
  expect_next(far_cq, 10);  // an entry that was polled counts too
  add_far_entry(11);
  ibv_wc none{};
  EXPECT_EQ(doca_verbs_bridge_poll_cq(cq.get(), 1, &none), 0);
  EXPECT_EQ(target.first_word(), 0U);

  add_far_entry(12);
  ASSERT_TRUE(eventually([&] { return target.first_word() != 0; }));
  EXPECT_EQ(expect_next(cq, 1).opcode, IBV_WC_DRIVER1);
  expect_next(cq, 2);
  EXPECT_EQ(target.part(0, 8), sent);
  EXPECT_EQ(doca_verbs_bridge_get_current_cq_ci(far_cq.get()), 1U);
  EXPECT_EQ(next(far_cq).wr_id + next(far_cq).wr_id, 11U + 12U);
}

TEST_F(DocaVerbsCpu, AListRunsUpToItsWaitAndTheRestIsFlushedWithTheQueuePair) {
  ibv_sge first = source.sge(0, 64), second = source.sge(64, 64);
  std::array list{request(IBV_WR_RDMA_WRITE, 1, target.sge(0, 64)), request(IBV_WR_SEND, 2),
                  request(IBV_WR_RDMA_WRITE, 3, target.sge(64, 64))};
  ASSERT_EQ(doca_verbs_bridge_set_wait_cq_pi_wr(far_cq.get(), 1, &list[1]), 0);
  list[0].next = &list[1];
  list[1].next = &list[2];
  list[0].sg_list = &first;
  list[2].sg_list = &second;
  list[0].num_sge = list[2].num_sge = 1;
  ASSERT_EQ(doca_verbs_bridge_post_send(qp.get(), list.data(), nullptr), 0);
  EXPECT_EQ(list[0].next, &list[1]);
  expect_next(cq, 1);

  ASSERT_OK(Adapter::move(qp, DOCA_VERBS_QP_STATE_ERR));

  expect_next(cq, 2, IBV_WC_WR_FLUSH_ERR);
  expect_next(cq, 3, IBV_WC_WR_FLUSH_ERR);
  EXPECT_EQ(target.part(0, 64), source.part(0, 64));
  EXPECT_EQ(target.part(64, 64), Bytes(64));
}

using SoftwareDeviceDocaVerbsCpu = DocaVerbsCpu;

TEST_F(SoftwareDeviceDocaVerbsCpu, ARequestThatFailsFlushesTheWaitBehindIt) {
  ibv_sge beyond = target.whole();
  beyond.addr += beyond.length;
  ASSERT_EQ(post(qp, request(IBV_WR_RDMA_WRITE, 1, beyond), {source.sge(0, 8)}), 0);
  ASSERT_EQ(post_wait(1, 2), 0);
  ASSERT_EQ(post(qp, request(IBV_WR_RDMA_WRITE, 3, target.whole()), {source.sge(0, 8)}), 0);

  expect_next(cq, 1, IBV_WC_REM_ACCESS_ERR);
  expect_next(cq, 2, IBV_WC_WR_FLUSH_ERR);
  expect_next(cq, 3, IBV_WC_WR_FLUSH_ERR);
  EXPECT_EQ(target.first_word(), 0U);
  expect_report("verbs.remote-access");
}

TEST_F(DocaVerbsCpu, AWaitFailsWhenItsCompletionQueueIsDestroyed) {
  Cq awaited = adapter.new_cq();
  ibv_send_wr wait = request(IBV_WR_SEND, 1);
  ASSERT_EQ(doca_verbs_bridge_set_wait_cq_pi_wr(awaited.get(), 1, &wait), 0);
  ASSERT_EQ(post(qp, wait), 0);
  ASSERT_EQ(post(qp, request(IBV_WR_RDMA_WRITE, 2, target.whole()), {source.sge(0, 8)}), 0);

  awaited.reset();

  expect_next(cq, 1, IBV_WC_WR_FLUSH_ERR);
  expect_next(cq, 2, IBV_WC_WR_FLUSH_ERR);
  EXPECT_EQ(target.first_word(), 0U);
  expect_report("doca-verbs.bad-request", "has been destroyed");
}

TEST_F(DocaVerbsCpu, HeldRequestsFillTheQueueAndAResetDropsThem) {
  for (uint64_t id = 0; id < 8; ++id) ASSERT_EQ(post_wait(1, id), 0);
  EXPECT_EQ(post(qp, request(IBV_WR_SEND)), ENOMEM);

  ASSERT_OK(Adapter::move(qp, DOCA_VERBS_QP_STATE_RST));
  adapter.connect(qp, adapter.address_of(far_qp));
  ASSERT_EQ(post_wait(0, 20), 0);
  expect_next(cq, 20);
}

}  // namespace
}  // namespace softdpu::test::doca_verbs
