// SPDX-License-Identifier: Apache-2.0
// Queue pairs that kernels drive.

#include "doca/verbs/fixture.hpp"

namespace softdpu::test::doca_verbs {
namespace {

using DocaVerbsKernel = KernelPair;

TEST_F(DocaVerbsKernel, EachOperationMovesItsBytesAndCompletesUnderItsPlace) {
  const uint32_t number = doca_verbs_qp_get_qpn(qp.get());
  EXPECT_EQ(rpc(kernels.dpa.get(), verbs_identify, kernels.handle(qp)),
            uint64_t{user_index} << 32 | number);

  EXPECT_EQ(kernels.post(send_order({source.sge(0, 96), source.sge(96, 4000)})), 0U);
  const verbs_entry written = expect_entry(DOCA_DPA_DEV_COMP_SEND, 0);
  EXPECT_EQ(written.user_data, user_index);
  EXPECT_EQ(written.qpn, number);
  EXPECT_EQ(target.bytes, source.bytes);

  Region copy(adapter, Bytes(4096));
  EXPECT_EQ(kernels.post(send_order({copy.whole()}, DOCA_DPA_DEV_VERBS_SEND_WR_OPCODE_READ)), 1U);
  expect_entry(DOCA_DPA_DEV_COMP_SEND, 1);
  EXPECT_EQ(copy.bytes, source.bytes);

  verbs_order add =
      send_order({copy.sge(8, 8)}, DOCA_DPA_DEV_VERBS_SEND_WR_OPCODE_ATOMIC_FETCH_ADD);
  add.value = 9;
  kernels.post(add);
  expect_entry(DOCA_DPA_DEV_COMP_SEND, 2);
  EXPECT_EQ(target.first_word(), source.first_word() + 9);
  EXPECT_EQ(copy.part(8, 8), source.part(0, 8));

  uint64_t place = 3;
  for (const auto& [opcode, arrives_as] :
       {std::pair(DOCA_DPA_DEV_VERBS_SEND_WR_OPCODE_SEND_WITH_IMM, IBV_WC_RECV),
        std::pair(DOCA_DPA_DEV_VERBS_SEND_WR_OPCODE_WRITE_WITH_IMM, IBV_WC_RECV_RDMA_WITH_IMM)}) {
    ASSERT_EQ(post_receive(far_qp, target.whole()), 0);
    verbs_order order = send_order({source.sge(place, 50)}, opcode);
    order.value = place;
    kernels.post(order);
    const ibv_wc received = expect_next(far_cq, 0);
    EXPECT_EQ(received.opcode, arrives_as);
    EXPECT_EQ(received.imm_data, place);
    EXPECT_EQ(target.part(0, 50), source.part(place, 50));
    expect_entry(DOCA_DPA_DEV_COMP_SEND, place++);
  }
}

TEST_F(DocaVerbsKernel, ARequestsGettersReturnWhatWasSet) {
  EXPECT_EQ(rpc(kernels.dpa.get(), verbs_read_requests_back), 0U);
}

TEST_F(DocaVerbsKernel, APostWaitsForItsCommitAndOnlyASignalledOneCompletes) {
  verbs_order quiet = send_order({source.sge(0, 8)});
  quiet.flags = 0;
  quiet.omits_commit = 1;
  kernels.post(quiet);
  // A round trip on the same connection, which the write would have had time for.
  Region copy(adapter, Bytes(8, 1));
  ASSERT_EQ(post(far_qp, request(IBV_WR_RDMA_READ, 1, target.whole()), {copy.whole()}), 0);
  expect_next(far_cq, 1);
  EXPECT_EQ(copy.first_word(), 0U);

  verbs_order signalled =
      send_order({source.sge(8, 8), {0, 99, DOCA_DPA_DEV_VERBS_SGE_TERMINATING_LKEY}});
  signalled.remote += 8;
  kernels.post(signalled);

  expect_entry(DOCA_DPA_DEV_COMP_SEND, 1);
  EXPECT_EQ(target.part(0, 16), source.part(0, 16));
  EXPECT_EQ(target.part(16, 99), Bytes(99));
}

TEST_F(DocaVerbsKernel, ReceivesOfASharedQueueCompleteInAContextOfTheirOwn) {
  const DpaCompletion receives = started_completion(kernels.dpa.get(), 4);
  const Srq srq = adapter.new_srq();
  const QpInit init = adapter.qp_init(kernels.completion);
  ASSERT_OK(doca_verbs_qp_init_attr_set_receive_dpa_completion(init.get(), receives.get()));
  ASSERT_OK(doca_verbs_qp_init_attr_set_srq(init.get(), srq.get()));
  const Qp receiver = adapter.new_qp(init), sender = adapter.new_qp(adapter.qp_init(far_cq));
  adapter.connect(sender, receiver);
  const uint64_t shared =
      fetch_dpa_handle(doca_verbs_srq_get_dpa_handle, srq.get(), kernels.dpa.get());

  for (uint32_t round = 0; round < 10; ++round) {  // more than the queue holds
    verbs_order receive = kernels.order(SRQ_RECEIVES, shared, {target.whole()});
    receive.commits_lightweight = round % 2;
    kernels.post(receive);
    ibv_send_wr send = request(IBV_WR_SEND_WITH_IMM, round);
    send.imm_data = round + 100;
    ASSERT_EQ(post(sender, send, {source.sge(round, 200 + round)}), 0);

    const verbs_entry entry = kernels.expect_next(receives, DOCA_DPA_DEV_COMP_RECV_SEND_IMM, round);
    EXPECT_EQ(entry.immediate, round + 100);
    EXPECT_EQ(entry.srqn, doca_verbs_srq_get_srqn(srq.get()));
    EXPECT_EQ(target.part(0, entry.bytes), source.part(round, 200 + round));
    expect_next(far_cq, round);
  }
  EXPECT_FALSE(kernels.took_entry(kernels.completion));
}

TEST_F(DocaVerbsKernel, AFailureCompletesThoughItIsNotSignalledAndAResetStartsTheCountAgain) {
  verbs_order beyond = send_order({source.whole()});
  beyond.remote += 1;
  beyond.flags = 0;
  kernels.post(kernels.order(QP_RECEIVES, kernels.handle(qp), {target.whole()}));
  kernels.post(beyond);

  constexpr uint32_t remote_access = 0x13, flushed = 0x05;
  EXPECT_EQ(expect_entry(DOCA_DPA_DEV_COMP_SEND_ERR, 0).syndrome, remote_access);
  EXPECT_EQ(expect_entry(DOCA_DPA_DEV_COMP_RECV_ERR, 0).syndrome, flushed);
  while (!take_broken_rule().empty()) continue;  // only our device says why

  ASSERT_OK(Adapter::move(qp, DOCA_VERBS_QP_STATE_RST));
  ASSERT_OK(Adapter::move(far_qp, DOCA_VERBS_QP_STATE_RST));
  adapter.connect(qp, far_qp);
  EXPECT_EQ(kernels.post(send_order({source.whole()})), 0U);
  expect_entry(DOCA_DPA_DEV_COMP_SEND, 0);
  EXPECT_EQ(target.bytes, source.bytes);
}

TEST_F(DocaVerbsKernel, PostingMoreThanTheQueueHoldsEndsTheKernel) {
  const verbs_order receive = kernels.order(QP_RECEIVES, kernels.handle(qp), {target.whole()});
  for (int count = 0; count < 8; ++count) kernels.post(receive);
  EXPECT_FAULT("dpa.queue-full", kernels.dpa.get(), verbs_post, receive);
}

TEST_F(DocaVerbsKernel, AQueueOfOneTakesRequestAfterRequestThoughNoneIsSignalled) {
  qp = adapter.new_qp(adapter.qp_init(kernels.completion, 1));
  ASSERT_OK(Adapter::move(far_qp, DOCA_VERBS_QP_STATE_RST));
  adapter.connect(qp, far_qp);
  for (size_t round = 0; round < 50; ++round) {
    ASSERT_EQ(post_receive(far_qp, target.sge(round * 8, 8), round), 0);
    verbs_order send =
        send_order({source.sge(round * 8, 8)}, DOCA_DPA_DEV_VERBS_SEND_WR_OPCODE_SEND);
    send.flags = 0;
    kernels.post(send);
    expect_next(far_cq, round);  // its acknowledgement may not have been sent yet
  }
  EXPECT_EQ(target.part(0, 400), source.part(0, 400));
}

TEST_F(DocaVerbsKernel, AskingForTheDoorbellEndsTheKernel) {
  EXPECT_FAULT("hardware.not-modelled", kernels.dpa.get(), verbs_find_doorbell, kernels.handle(qp));
}

TEST_F(DocaVerbsKernel, TheDpaContextStaysWhileItHasAQueuePair) {
  const Dpa other = started_dpa(adapter.dev.get(), doca_verbs_test_app);
  DpaCompletion completion = started_completion(other.get(), 4);
  const Qp user = adapter.new_qp(adapter.qp_init(completion));
  uint64_t handle = 0;
  EXPECT_REFUSED(doca_verbs_qp_get_dpa_handle(user.get(), kernels.dpa.get(), &handle),
                 DOCA_ERROR_INVALID_VALUE, "dpa.same-base-context");
  completion.reset();

  EXPECT_EQ(doca_dpa_destroy(other.get()), DOCA_ERROR_IN_USE);
  EXPECT_NE(take_broken_rule(), "");
}

TEST_F(DocaVerbsKernel, TheHandleEndsWithItsQueuePair) {
  const verbs_order order = send_order({source.whole()});
  qp.reset();
  EXPECT_FAULT("handle.destroyed", kernels.dpa.get(), verbs_post, order);
}

}  // namespace
}  // namespace softdpu::test::doca_verbs
