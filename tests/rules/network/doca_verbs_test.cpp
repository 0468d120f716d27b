// SPDX-License-Identifier: Apache-2.0
// The rules of DOCA Verbs.

#include "doca/verbs/fixture.hpp"
#include "rules/network/twins.hpp"

namespace softdpu::test::doca_verbs {
namespace {

RULE_CASE(CallingRdmaCoreBesideDocaVerbs, "doca-verbs.no-verbs") {
  EXPECT_EQ(run({faulty ? OWN_VERBS_ON_RDMA_CORE : OWN_VERBS_ON_SOFTDPU}).status, 0);
}

RULE_CASE(MakingAVerbsQueuePairWithNowhereToComplete, "doca-verbs.bad-attribute",
          .says = {"send_cq has not been set"}) {
  const Adapter adapter;
  const Cq cq = adapter.new_cq();
  const QpInit init = faulty ? adapter.qp_init() : adapter.qp_init(cq);
  doca_verbs_qp* qp = nullptr;
  EXPECT_EQ(doca_verbs_qp_create(adapter.context.get(), init.get(), &qp),
            if_faulty(DOCA_ERROR_INVALID_VALUE));
  const Qp owned(qp);
}

RULE_CASE(DestroyingAVerbsCqBeforeItsQueuePair, "doca-verbs.in-use", .says = {"verbs queue pair"}) {
  const Adapter adapter;
  const Cq cq = adapter.new_cq();
  const Qp qp = adapter.new_qp(adapter.qp_init(cq));
  if (faulty) {
    EXPECT_EQ(doca_verbs_cq_destroy(cq.get()), DOCA_ERROR_IN_USE);
  }
}

RULE_CASE(LeavingThePortOutOfTheMask, "doca-verbs.bad-transition",
          .says = {"also needs DOCA_VERBS_QP_ATTR_PORT_NUM"}) {
  const Adapter adapter;
  const Cq cq = adapter.new_cq();
  const Qp qp = adapter.new_qp(adapter.qp_init(cq));
  EXPECT_EQ(Adapter::move(qp, DOCA_VERBS_QP_STATE_INIT,
                          faulty ? to_init & ~DOCA_VERBS_QP_ATTR_PORT_NUM : to_init,
                          adapter.settings_for({})),
            if_faulty(DOCA_ERROR_INVALID_VALUE));
}

RULE_CASE_F(KernelPair, PostingFromTheCpuToAKernelsQueuePair, "doca-verbs.wrong-data-path") {
  EXPECT_EQ(post_receive(faulty ? qp : far_qp, target.whole()), if_faulty(EINVAL));
}

RULE_CASE_F(KernelPair, PostingAnOpcodeThatWasNeverSet, "doca-verbs.bad-request",
            .also = {"dpa.rpc-ended-early"}) {
  verbs_order order = send_order({source.whole()});
  if (faulty) order.opcode = 0;
  EXPECT_EQ(failing_rpc(kernels.dpa.get(), verbs_post, order), if_faulty(DOCA_ERROR_DRIVER));
  if (!faulty) expect_entry(DOCA_DPA_DEV_COMP_SEND, 0);
}

RULE_CASE_F(KernelPair, WaitingForAPostThatWasNeverCommitted, "doca-verbs.never-committed",
            .environment = {"SOFTDPU_STALL_AFTER=0.02"}) {
  verbs_order order = send_order({source.whole()});
  order.omits_commit = faulty;
  kernels.post(order);
  EXPECT_TRUE(eventually([&] {
    return kernels.took_entry(kernels.completion) || was_reported("doca-verbs.never-committed");
  }));
}

RULE_CASE(SendingAFrameWithNoHeader, "doca-verbs.frame-failed") {
  const Adapter adapter;
  const Kernels kernels(adapter);
  const Region frame(adapter, pattern(faulty ? 10 : 60, 1));
  const EthSq queue = kernels.new_eth_sq(adapter);
  kernels.post(kernels.order(ETH_SENDS, kernels.handle(queue), {frame.whole()}));
  kernels.expect_next(kernels.completion, if_faulty(DOCA_DPA_DEV_COMP_SEND_ERR), 0);
}

}  // namespace
}  // namespace softdpu::test::doca_verbs
