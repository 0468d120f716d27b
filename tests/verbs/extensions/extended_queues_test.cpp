// SPDX-License-Identifier: Apache-2.0
#include "verbs/device/endpoint.hpp"

namespace softdpu::test {
namespace {

/// A queue pair for the ibv_wr_* calls, connected to an ordinary one.
class ExtendedQueues : public testing::Test {
 protected:
  static constexpr uint32_t depth = 4;

  ExtendedQueues() {
    ibv_qp_attr attributes{};
    ibv_qp_init_attr initial{};
    other.connect_to({plain->qp_num, other.address().gid});
    EXPECT_EQ(ibv_query_qp(other.qp(), &attributes, IBV_QP_AV, &initial), 0);
    attributes.dest_qp_num = other.qp()->qp_num;
    const auto move_to = [&](ibv_qp_state state, int mask) {
      attributes.qp_state = state;
      EXPECT_EQ(ibv_modify_qp(plain.get(), &attributes, IBV_QP_STATE | mask), 0);
    };
    move_to(IBV_QPS_INIT, IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS);
    move_to(IBV_QPS_RTR, IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
                             IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER);
    move_to(IBV_QPS_RTS, IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_SQ_PSN |
                             IBV_QP_MAX_QP_RD_ATOMIC);
    qp->wr_flags = IBV_SEND_SIGNALED;
  }

  ibv_qp* create_qp(uint64_t operations) {
    ibv_qp_init_attr_ex init{.send_cq = plain_cq.get(),
                             .recv_cq = plain_cq.get(),
                             .cap = {depth, depth, 2, 2, 64},
                             .qp_type = IBV_QPT_RC,
                             .comp_mask = IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_SEND_OPS_FLAGS,
                             .pd = card.pd.get(),
                             .send_ops_flags = operations};
    return ibv_create_qp_ex(card.context.get(), &init);
  }

  /// Leaves the batch open, for the ibv_wc_read_* calls.
  void await_completion() {
    ibv_poll_cq_attr none{};
    ASSERT_TRUE(eventually([&] { return ibv_start_poll(cq, &none) == 0; }));
    EXPECT_EQ(cq->status, IBV_WC_SUCCESS);
  }

  void expect_completion(uint64_t id, ibv_wc_opcode opcode) {
    await_completion();
    EXPECT_EQ(cq->wr_id, id);
    EXPECT_EQ(ibv_wc_read_opcode(cq), opcode);
    ibv_end_poll(cq);
  }

  void set(const ibv_sge& sge) { ibv_wr_set_sge(qp, sge.lkey, sge.addr, sge.length); }

  const Card card;
  const Endpoint other{card};
  ibv_cq_init_attr_ex cq_init{.cqe = 16, .wc_flags = IBV_WC_STANDARD_FLAGS};
  ibv_cq_ex* const cq = ibv_create_cq_ex(card.context.get(), &cq_init);
  const Held<ibv_cq> plain_cq = hold(ibv_cq_ex_to_cq(cq), ibv_destroy_cq);
  const Held<ibv_qp> plain = hold(create_qp(IBV_QP_EX_WITH_LOCAL_INV - 1), ibv_destroy_qp);
  ibv_qp_ex* const qp = ibv_qp_to_qp_ex(plain.get());
};

using SoftwareDeviceExtendedQueues = ExtendedQueues;

TEST_F(ExtendedQueues, OnlyAQueuePairMadeForThemTakesTheCalls) {
  EXPECT_EQ(&qp->qp_base, plain.get());
  EXPECT_EQ(ibv_qp_to_qp_ex(other.qp()), nullptr);
}

TEST_F(ExtendedQueues, ABatchRunsInOrder) {
  const Memory source(card, pattern(64, 1)), copy(card, 64), old_values(card, 16);
  Memory target(card, 72);
  const RemoteRange there = target.remote();
  const ibv_sge halves[] = {source.sge(0, 32), source.sge(32, 32)};

  ibv_wr_start(qp);
  qp->wr_id = 1;
  ibv_wr_rdma_write(qp, there.key, there.address);
  ibv_wr_set_sge_list(qp, 2, halves);
  qp->wr_id = 2;
  ibv_wr_rdma_read(qp, there.key, there.address);
  set(copy.whole());
  qp->wr_id = 3;
  ibv_wr_atomic_fetch_add(qp, there.key, there.address + 64, 5);
  set(old_values.sge(0, 8));
  qp->wr_id = 4;
  ibv_wr_atomic_cmp_swp(qp, there.key, there.address + 64, 5, 9);
  set(old_values.sge(8, 8));
  ASSERT_EQ(ibv_wr_complete(qp), 0);

  expect_completion(1, IBV_WC_RDMA_WRITE);
  expect_completion(2, IBV_WC_RDMA_READ);
  expect_completion(3, IBV_WC_FETCH_ADD);
  expect_completion(4, IBV_WC_COMP_SWAP);
  EXPECT_EQ(copy.bytes, source.bytes);
  EXPECT_EQ(target.word(8), 9U);
  EXPECT_EQ(old_values.bytes[8], 5);
}

// Soft-RoCE sends inline data only if the flag is set as well, and gets a list's length wrong.
TEST_F(SoftwareDeviceExtendedQueues, InlineDataIsCopiedWhenItIsSet) {
  const Memory first(card, 40), second(card, 40);
  other.post_receive({first.whole()});
  other.post_receive({second.whole()});
  std::vector<uint8_t> bytes = pattern(40, 2);
  const ibv_data_buf pieces[] = {{bytes.data(), 15}, {&bytes[15], 25}};

  ibv_wr_start(qp);
  ibv_wr_send(qp);
  ibv_wr_set_inline_data(qp, bytes.data(), bytes.size());
  std::ranges::copy(pattern(40, 3), bytes.begin());
  ibv_wr_send_imm(qp, 77);
  ibv_wr_set_inline_data_list(qp, 2, pieces);
  std::ranges::fill(bytes, 0);
  ASSERT_EQ(ibv_wr_complete(qp), 0);

  EXPECT_EQ(other.next().byte_len, 40U);
  EXPECT_EQ(other.next().imm_data, 77U);
  EXPECT_EQ(first.bytes, pattern(40, 2));
  EXPECT_EQ(second.bytes, pattern(40, 3));
}

TEST_F(ExtendedQueues, AReceivesDetailsCanBeRead) {
  const Memory source(card, pattern(24, 4)), target(card, 24);
  ibv_sge room = target.whole();
  ibv_recv_wr receive{7, nullptr, &room, 1}, *refused = nullptr;
  ASSERT_EQ(ibv_post_recv(plain.get(), &receive, &refused), 0);
  ibv_poll_cq_attr none{};
  EXPECT_EQ(ibv_start_poll(cq, &none), ENOENT);
  ibv_send_wr send = Endpoint::request(IBV_WR_SEND_WITH_IMM);
  send.imm_data = 99;

  EXPECT_EQ(other.perform(send, {source.whole()}), IBV_WC_SUCCESS);

  await_completion();
  EXPECT_EQ(cq->wr_id, 7U);
  EXPECT_EQ(ibv_wc_read_byte_len(cq), 24U);
  EXPECT_EQ(ibv_wc_read_imm_data(cq), 99U);
  EXPECT_EQ(ibv_wc_read_qp_num(cq), plain->qp_num);
  EXPECT_TRUE(ibv_wc_read_wc_flags(cq) & IBV_WC_WITH_IMM);
  EXPECT_EQ(ibv_next_poll(cq), ENOENT);
  ibv_end_poll(cq);
  EXPECT_EQ(target.bytes, source.bytes);
}

TEST_F(SoftwareDeviceExtendedQueues, ABatchThatFailsOrIsAbortedPostsNothing) {
  const Memory source(card, pattern(100, 5)), target(card, 100);
  const auto begin_with_writes = [&](uint32_t count) {
    ibv_wr_start(qp);
    while (count-- > 0) {
      ibv_wr_rdma_write(qp, target.remote().key, target.remote().address);
      set(source.whole());
    }
  };

  begin_with_writes(1);
  ibv_wr_abort(qp);

  begin_with_writes(depth + 1);
  EXPECT_EQ(ibv_wr_complete(qp), ENOMEM);

  begin_with_writes(1);
  ibv_wr_send(qp);
  ibv_wr_set_inline_data(qp, const_cast<uint8_t*>(source.bytes.data()), 65);
  EXPECT_EQ(ibv_wr_complete(qp), EINVAL);
  EXPECT_EQ(take_broken_rule(), "verbs.request-too-big");

  begin_with_writes(1);
  set(source.whole());
  EXPECT_EQ(ibv_wr_complete(qp), EINVAL);
  EXPECT_EQ(take_broken_rule(), "verbs.data-before-request");

  qp->wr_id = 1;
  ibv_wr_start(qp);
  ibv_wr_rdma_write(qp, 0, 0);
  ASSERT_EQ(ibv_wr_complete(qp), 0);
  expect_completion(1, IBV_WC_RDMA_WRITE);
  EXPECT_EQ(target.bytes, std::vector<uint8_t>(100));
}

// Each is a trial, and no finding, since the program goes on to make one that the device has.
TEST_F(ExtendedQueues, WhatTheDeviceLacksIsRefusedAtCreation) {
  EXPECT_EQ(create_qp(IBV_QP_EX_WITH_TSO), nullptr);
  EXPECT_EQ(errno, EOPNOTSUPP);
  hold(create_qp(IBV_QP_EX_WITH_SEND), ibv_destroy_qp);

  cq_init.wc_flags = IBV_WC_EX_WITH_TM_INFO;
  EXPECT_EQ(ibv_create_cq_ex(card.context.get(), &cq_init), nullptr);
  hold(ibv_create_cq(card.context.get(), 1, nullptr, nullptr, 0), ibv_destroy_cq);
}

}  // namespace
}  // namespace softdpu::test
