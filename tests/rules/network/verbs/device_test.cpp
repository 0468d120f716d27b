// SPDX-License-Identifier: Apache-2.0
// The rules of the software RDMA device.

#include <infiniband/mlx5dv.h>
#include <sys/mman.h>

#include "rules/network/twins.hpp"
#include "rules/network/verbs/late_acknowledgement.hpp"
#include "verbs/device/endpoint.hpp"

namespace softdpu::test {
namespace {

/// The errno of a call that gave `made`, which is released; 0 if it succeeded.
template <class Object>
int error_making(Object* made, int (*release)(Object*)) {
  return made ? release(made) : errno;
}

struct OpenCard : testing::Test, Card {
  Held<ibv_cq> new_cq() const {
    return hold(ibv_create_cq(context.get(), 8, nullptr, nullptr, 0), ibv_destroy_cq);
  }
};

RULE_CASE_F(OpenCard, AskingForTooLargeACompletionQueue, "verbs.bad-value") {
  ibv_device_attr limits{};
  ASSERT_EQ(ibv_query_device(context.get(), &limits), 0);
  const int entries = faulty ? limits.max_cqe + 1 : 1024;
  EXPECT_EQ(
      error_making(ibv_create_cq(context.get(), entries, nullptr, nullptr, 0), ibv_destroy_cq),
      if_faulty(EINVAL));
}

RULE_CASE_F(OpenCard, AskingForRawPacketsAndGivingUp, "verbs.not-offered") {
  const Held<ibv_cq> cq = new_cq();
  ibv_qp_init_attr init{.send_cq = cq.get(),
                        .recv_cq = cq.get(),
                        .cap = {4, 4, 1, 1, 0},
                        .qp_type = IBV_QPT_RAW_PACKET};
  EXPECT_EQ(error_making(ibv_create_qp(pd.get(), &init), ibv_destroy_qp), EOPNOTSUPP);
  if (!faulty) const Endpoint instead(*this);
}

// A search by halves, as libfabric's, may well end on a refusal.
RULE_CASE_F(OpenCard, AskingOnceForTooMuchInlineData, "verbs.bad-value", .says = {"1024"}) {
  const Held<ibv_cq> cq = new_cq();
  for (const uint32_t size : faulty ? std::vector{1024U} : std::vector{512U, 1024U, 768U, 513U}) {
    ibv_qp_init_attr init{
        .send_cq = cq.get(), .recv_cq = cq.get(), .cap = {4, 4, 1, 1, size}, .qp_type = IBV_QPT_RC};
    EXPECT_EQ(error_making(ibv_create_qp(pd.get(), &init), ibv_destroy_qp),
              size > 512 ? EINVAL : 0);
  }
}

RULE_CASE(OpeningOnlyWithLibmlx5, "verbs.vendor-call", .says = {"mlx5dv_open_device"}) {
  const std::unique_ptr<ibv_device*, void (*)(ibv_device**)> list(ibv_get_device_list(nullptr),
                                                                  ibv_free_device_list);
  EXPECT_EQ(mlx5dv_open_device(*list, nullptr), nullptr);
  if (!faulty) const Card instead;
  EXPECT_EQ(mlx5dv_open_device(*list, nullptr), nullptr);
}

RULE_CASE_F(OpenCard, CallingLibmlx5WithoutAsking, "verbs.vendor-call",
            .says = {"mlx5dv_create_cq"}) {
  ibv_cq_init_attr_ex init{.cqe = 8};
  if (faulty || mlx5dv_is_supported(context->device)) {
    EXPECT_EQ(mlx5dv_create_cq(context.get(), &init, nullptr), nullptr);
    EXPECT_EQ(errno, EOPNOTSUPP);
  }
}

RULE_CASE_F(OpenCard, DestroyingACompletionQueueBeforeItsQueuePair, "verbs.in-use") {
  const Endpoint end(*this);  // which destroys its queue pair first
  if (faulty) {
    EXPECT_EQ(ibv_destroy_cq(end.cq()), EBUSY);
  }
}

RULE_CASE_F(OpenCard, RegisteringAPointerThatWasNeverSet, "verbs.memory-not-mapped") {
  std::vector<char> memory;
  if (!faulty) memory.resize(4096);
  EXPECT_EQ(error_making(ibv_reg_mr(pd.get(), memory.data(), 4096, all_access), ibv_dereg_mr),
            if_faulty(EFAULT));
}

RULE_CASE_F(OpenCard, RegisteringAReadOnlyMappingForWriting, "verbs.memory-read-only") {
  void* page = mmap(nullptr, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const int access = faulty ? all_access : IBV_ACCESS_REMOTE_READ;
  EXPECT_EQ(error_making(ibv_reg_mr(pd.get(), page, 4096, access), ibv_dereg_mr),
            if_faulty(EFAULT));
}

RULE_CASE_F(OpenCard, LeavingThePortOutOfInit, "verbs.bad-transition", .says = {"IBV_QP_PORT"}) {
  const Endpoint end(*this);
  end.modify({.qp_state = IBV_QPS_RESET});
  ibv_qp_attr init{.qp_state = IBV_QPS_INIT, .port_num = 1};
  int mask = IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_ACCESS_FLAGS;
  if (!faulty) mask |= IBV_QP_PORT;
  EXPECT_EQ(ibv_modify_qp(end.qp(), &init, mask), if_faulty(EINVAL));
}

/// Two queue pairs that are not connected, and a write for `sender` to post.
struct TwoQueuePairs : OpenCard {
  const Memory source{*this, 128}, target{*this, 128, all_access | IBV_ACCESS_MW_BIND};
  const Endpoint sender{*this, {.depth = 2}}, receiver{*this};
  ibv_send_wr write = Endpoint::request(IBV_WR_RDMA_WRITE, target.remote());
};

RULE_CASE_F(TwoQueuePairs, PostingBeforeRts, "verbs.post-too-early", .says = {"in state INIT"}) {
  if (!faulty) connect(sender, receiver);
  EXPECT_EQ(sender.try_post(write, {source.whole()}), if_faulty(EINVAL));
}

RULE_CASE_F(TwoQueuePairs, InliningMoreThanTheQueueTakes, "verbs.request-too-big",
            .says = {"128 bytes are to go inline"}) {
  connect(sender, receiver);
  if (faulty) write.send_flags |= IBV_SEND_INLINE;
  EXPECT_EQ(sender.try_post(write, {source.whole()}), if_faulty(EINVAL));
}

RULE_CASE_F(TwoQueuePairs, NeverSignalling, "verbs.never-signalled") {
  connect(sender, receiver);
  write.send_flags = 0;
  sender.post(write, {source.whole()});
  write.send_flags = faulty ? 0 : IBV_SEND_SIGNALED;
  sender.post(write, {source.whole()});
  if (!faulty) {
    ASSERT_EQ(sender.next().status, IBV_WC_SUCCESS);
  }
  EXPECT_EQ(sender.try_post(write, {source.whole()}), if_faulty(ENOMEM));
}

RULE_CASE_F(TwoQueuePairs, BindingAWindowPastItsRegion, "verbs.bad-window") {
  connect(sender, receiver);
  const Held<ibv_mw> window = hold(ibv_alloc_mw(pd.get(), IBV_MW_TYPE_2), ibv_dealloc_mw);
  const uint64_t offset = 32, length = target.bytes.size() - (faulty ? 0 : offset);
  ibv_send_wr bind = Endpoint::request(IBV_WR_BIND_MW);
  bind.bind_mw = {
      window.get(),
      ibv_inc_rkey(window->rkey),
      {target.mr.get(), target.remote().address + offset, length, IBV_ACCESS_REMOTE_WRITE}};
  EXPECT_EQ(sender.perform(bind, {}), if_faulty(IBV_WC_MW_BIND_ERR));
}

RULE_CASE_F(TwoQueuePairs, GivingFewerEntriesThanReceives, "verbs.cq-overrun") {
  ASSERT_EQ(ibv_resize_cq(receiver.cq(), faulty ? 2 : 4), 0);
  connect(sender, receiver);
  for (int count = 0; count < 4; ++count) receiver.post_receive({target.whole()});
  receiver.modify({.qp_state = IBV_QPS_ERR});  // which completes them all
}

RULE_CASE_F(OpenCard, SettingDataBeforeItsRequest, "verbs.data-before-request") {
  const Memory source(*this, 8);
  const Held<ibv_cq> cq = new_cq();
  ibv_qp_init_attr_ex init{.send_cq = cq.get(),
                           .recv_cq = cq.get(),
                           .cap = {4, 4, 1, 1, 0},
                           .qp_type = IBV_QPT_RC,
                           .comp_mask = IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_SEND_OPS_FLAGS,
                           .pd = pd.get(),
                           .send_ops_flags = IBV_QP_EX_WITH_SEND};
  const Held<ibv_qp> plain = hold(ibv_create_qp_ex(context.get(), &init), ibv_destroy_qp);
  ibv_qp_attr flushing{.qp_state = IBV_QPS_ERR};  // the one state that takes sends with no peer
  ASSERT_EQ(ibv_modify_qp(plain.get(), &flushing, IBV_QP_STATE), 0);
  ibv_qp_ex* qp = ibv_qp_to_qp_ex(plain.get());
  const ibv_sge data = source.whole();

  ibv_wr_start(qp);
  if (!faulty) ibv_wr_send(qp);
  ibv_wr_set_sge(qp, data.lkey, data.addr, data.length);
  if (faulty) ibv_wr_send(qp);
  EXPECT_EQ(ibv_wr_complete(qp), if_faulty(EINVAL));
}

RULE_CASE_F(OpenCard, DestroyingAQueueWhoseEventIsHeld, "verbs.event-not-acked",
            .environment = {"SOFTDPU_STALL_AFTER=0.1"}) {
  const auto channel = hold(ibv_create_comp_channel(context.get()), ibv_destroy_comp_channel);
  std::jthread rescuer;
  const Endpoint end(*this, {.channel = channel.get()});
  ASSERT_EQ(ibv_req_notify_cq(end.cq(), 0), 0);
  end.post_receive({});
  end.modify({.qp_state = IBV_QPS_ERR});
  ibv_cq* cq = nullptr;
  void* owner = nullptr;
  ASSERT_EQ(ibv_get_cq_event(channel.get(), &cq, &owner), 0);

  const auto acknowledge = [cq] { ibv_ack_cq_events(cq, 1); };
  if (faulty) {
    rescuer = acknowledge_once_reported("verbs.event-not-acked", acknowledge);
  } else {
    acknowledge();
  }
}

/// Connects the two as connect() does, after `change` has had its way with each end's attributes.
template <class Change>
void connect_with(const Endpoint& sender, const Endpoint& receiver, Change change) {
  ibv_qp_attr senders = sender.path_to(receiver.address());
  ibv_qp_attr receivers = receiver.path_to(sender.address());
  change(senders, receivers);
  sender.connect_by(senders);
  receiver.connect_by(receivers);
}

RULE_CASE_F(TwoQueuePairs, StartingAtAnotherPsn, "verbs.ends-disagree",
            .says = {"sq_psn is 5000, and the peer's rq_psn is 0"}) {
  connect_with(sender, receiver, [&](ibv_qp_attr& ours, ibv_qp_attr& theirs) {
    ours.sq_psn = 5000;
    theirs.rq_psn = faulty ? 0 : 5000;
  });
  EXPECT_EQ(sender.perform(write, {source.whole()}), if_faulty(IBV_WC_RETRY_EXC_ERR));
}

RULE_CASE_F(TwoQueuePairs, SendingSeveralPacketsUnderAnotherMtu, "verbs.ends-disagree",
            .says = {"path_mtu is 256 bytes, and the peer's is 1024"}) {
  connect_with(sender, receiver, [&](ibv_qp_attr& ours, ibv_qp_attr&) {
    if (faulty) ours.path_mtu = IBV_MTU_256;
  });
  const Memory from(*this, 257), to(*this, 257);
  EXPECT_EQ(sender.perform(write, {source.whole()}), IBV_WC_SUCCESS);
  EXPECT_EQ(sender.perform(Endpoint::request(IBV_WR_RDMA_WRITE, to.remote()), {from.whole()}),
            if_faulty(IBV_WC_REM_INV_REQ_ERR));
}

RULE_CASE_F(TwoQueuePairs, AddressingAGidThatThePeerLacks, "verbs.ends-disagree",
            .says = {"is no GID of the peer's device"}) {
  connect_with(sender, receiver, [&](ibv_qp_attr& ours, ibv_qp_attr&) {
    if (faulty) ours.ah_attr.grh.dgid.raw[15] ^= 0x40;
  });
  EXPECT_EQ(sender.perform(write, {source.whole()}), if_faulty(IBV_WC_RETRY_EXC_ERR));
}

RULE_CASE_F(TwoQueuePairs, ReadingFromAPeerWithNoResources, "verbs.no-responder-resources") {
  connect_with(sender, receiver,
               [&](ibv_qp_attr&, ibv_qp_attr& theirs) { theirs.max_dest_rd_atomic = !faulty; });
  EXPECT_EQ(sender.perform(Endpoint::request(IBV_WR_RDMA_READ, target.remote()), {source.whole()}),
            if_faulty(IBV_WC_REM_INV_REQ_ERR));
}

RULE_CASE_F(TwoQueuePairs, ReadingWithNoInitiatorDepth, "verbs.no-initiator-depth") {
  connect_with(sender, receiver,
               [&](ibv_qp_attr& ours, ibv_qp_attr&) { ours.max_rd_atomic = !faulty; });
  EXPECT_EQ(sender.perform(Endpoint::request(IBV_WR_RDMA_READ, target.remote()), {source.whole()}),
            IBV_WC_SUCCESS);
}

}  // namespace
}  // namespace softdpu::test
