// SPDX-License-Identifier: Apache-2.0
#include <sys/mman.h>

#include "endpoint.hpp"

namespace softdpu::test {
namespace {

enum class Trespass {
  wrong_key,
  revoked_key,
  other_domain,
  past_the_end,
  before_the_start,
  no_right
};

SOFTDPU_PEER(guarded_owner) {
  const auto trespass = parent.receive<Trespass>();
  const Card card, other;
  const Endpoint endpoint(card);
  std::vector<uint8_t> bytes = pattern(96, 1);
  auto mr =
      hold(ibv_reg_mr((trespass == Trespass::other_domain ? other : card).pd.get(), &bytes[32], 32,
                      trespass == Trespass::no_right ? IBV_ACCESS_LOCAL_WRITE : all_access),
           ibv_dereg_mr);
  RemoteRange remote{reinterpret_cast<uintptr_t>(mr->addr), mr->rkey};
  if (trespass == Trespass::wrong_key) remote.key ^= 1;
  if (trespass == Trespass::revoked_key) mr.reset();
  if (trespass == Trespass::past_the_end) remote.address += 32;
  if (trespass == Trespass::before_the_start) remote.address -= 8;
  endpoint.connect_over(parent);
  parent.send(remote);
  parent.await();
  EXPECT_EQ(bytes, pattern(96, 1));
}

void expect_each_trespass_refused(ibv_wr_opcode opcode) {
  const Card card;
  for (const Trespass trespass :
       {Trespass::wrong_key, Trespass::revoked_key, Trespass::other_domain, Trespass::past_the_end,
        Trespass::before_the_start, Trespass::no_right}) {
    SCOPED_TRACE(static_cast<int>(trespass));
    const Peer peer(guarded_owner);
    peer.send(trespass);
    const Endpoint endpoint(card);
    const Memory local(card, pattern(8, 2));
    endpoint.connect_over(peer);
    const auto remote = peer.receive<RemoteRange>();

    endpoint.post(opcode == IBV_WR_ATOMIC_FETCH_AND_ADD ? Endpoint::atomic(opcode, remote, 1)
                                                        : Endpoint::request(opcode, remote),
                  {local.whole()});
    endpoint.post(Endpoint::request(IBV_WR_SEND), {});

    EXPECT_EQ(endpoint.next().status, IBV_WC_REM_ACCESS_ERR);
    expect_rule_on_our_device(card, "verbs.remote-access");
    EXPECT_EQ(endpoint.next().status, IBV_WC_WR_FLUSH_ERR);
    EXPECT_EQ(endpoint.state(), IBV_QPS_ERR);
    EXPECT_EQ(local.bytes, pattern(8, 2));
    peer.signal();
  }
}

TEST(TwoProcessKeys, GuardWrites) { expect_each_trespass_refused(IBV_WR_RDMA_WRITE); }
TEST(TwoProcessKeys, GuardReads) { expect_each_trespass_refused(IBV_WR_RDMA_READ); }
TEST(TwoProcessKeys, GuardAtomics) { expect_each_trespass_refused(IBV_WR_ATOMIC_FETCH_AND_ADD); }

struct Errors : testing::Test {
  Card card;
  Endpoint sender{card}, receiver{card};
  Memory source{card, pattern(64, 1)}, target{card, 64};
};

TEST_F(Errors, AMessageLongerThanItsReceiveFailsOnBothSides) {
  connect(sender, receiver);
  receiver.post_receive({target.sge(0, 63)});

  EXPECT_NE(sender.perform(Endpoint::request(IBV_WR_SEND), {source.whole()}), IBV_WC_SUCCESS);

  EXPECT_NE(receiver.next().status, IBV_WC_SUCCESS);
  EXPECT_EQ(target.bytes[63], 0);
}

TEST_F(Errors, ABadLocalKeyFailsTheRequest) {
  connect(sender, receiver);
  receiver.post_receive({target.whole()});
  ASSERT_EQ(sender.perform(Endpoint::request(IBV_WR_SEND), {source.whole()}), IBV_WC_SUCCESS);
  ibv_sge bad = source.whole();
  bad.lkey ^= 1;

  // Linux 6.1's Soft-RoCE gives the second. SoftwareDeviceErrors holds ours to a card's answer.
  const ibv_wc_status status = sender.perform(Endpoint::request(IBV_WR_SEND), {bad});
  EXPECT_TRUE(status == IBV_WC_LOC_PROT_ERR || status == IBV_WC_LOC_QP_OP_ERR) << status;
  EXPECT_EQ(target.bytes, source.bytes);
}

TEST_F(Errors, AQueuePairWithoutWriteAccessRefusesWrites) {
  const Endpoint closed(card, {.access = IBV_ACCESS_REMOTE_READ});
  connect(sender, closed);

  EXPECT_EQ(sender.perform(Endpoint::request(IBV_WR_RDMA_WRITE, target.remote()), {source.whole()}),
            IBV_WC_REM_INV_REQ_ERR);
  expect_rule_on_our_device(card, "verbs.remote-access");
  EXPECT_EQ(target.bytes, std::vector<uint8_t>(64));
}

TEST_F(Errors, ASendGivesUpOnAMissingReceiveWhenItsRetriesAreLimited) {
  const Endpoint impatient(card, {.rnr_retry = 1});
  connect(impatient, receiver);

  EXPECT_EQ(impatient.perform(Endpoint::request(IBV_WR_SEND), {}), IBV_WC_RNR_RETRY_EXC_ERR);
  EXPECT_EQ(receiver.state(), IBV_QPS_RTS);
}

TEST_F(Errors, ASendToADestroyedQueuePairIsRetriedBeforeItFails) {
  connect(sender, receiver);
  receiver.destroy_qp();
  const auto posted = std::chrono::steady_clock::now();

  EXPECT_EQ(sender.perform(Endpoint::request(IBV_WR_SEND), {}), IBV_WC_RETRY_EXC_ERR);
  EXPECT_GT(std::chrono::steady_clock::now() - posted, std::chrono::milliseconds(100));
}

TEST_F(Errors, TheErrorStateFlushesReceivesInOrder) {
  connect(sender, receiver);
  for (uint64_t id = 1; id <= 3; ++id) receiver.post_receive({target.whole()}, id);

  receiver.modify({.qp_state = IBV_QPS_ERR});

  for (uint64_t id = 1; id <= 3; ++id) {
    const ibv_wc completion = receiver.next();
    EXPECT_EQ(completion.status, IBV_WC_WR_FLUSH_ERR);
    EXPECT_EQ(completion.wr_id, id);
  }
}

TEST_F(Errors, AStepThatSkipsAStateOrAnAttributeIsRefused) {
  for (const ibv_qp_state state : {IBV_QPS_RTR, IBV_QPS_RTS}) {
    ibv_qp_attr attributes{.qp_state = state};
    EXPECT_EQ(ibv_modify_qp(sender.qp(), &attributes, IBV_QP_STATE), EINVAL);
    expect_rule_on_our_device(card, "verbs.bad-transition");
  }
  EXPECT_EQ(sender.state(), IBV_QPS_INIT);
}

TEST_F(Errors, ARequestLargerThanTheQueueWasMadeForIsRefused) {
  connect(sender, receiver);
  const Memory large(card, 4096);
  ibv_send_wr request = Endpoint::request(IBV_WR_SEND);
  request.send_flags |= IBV_SEND_INLINE;

  EXPECT_EQ(sender.try_post(request, {large.whole()}), EINVAL);
  expect_rule_on_our_device(card, "verbs.request-too-big");
}

TEST_F(Errors, ObjectsInUseCannotBeDestroyed) {
  EXPECT_EQ(ibv_destroy_cq(sender.cq()), EBUSY);
  expect_rule_on_our_device(card, "verbs.in-use");
  EXPECT_EQ(ibv_dealloc_pd(card.pd.get()), EBUSY);
  expect_rule_on_our_device(card, "verbs.in-use");
}

TEST_F(Errors, UnmappedMemoryCannotBeRegistered) {
  EXPECT_EQ(ibv_reg_mr(card.pd.get(), reinterpret_cast<void*>(4096), 4096, all_access), nullptr);
  EXPECT_EQ(errno, EFAULT);
  expect_rule_on_our_device(card, "verbs.memory-not-mapped");
}

TEST_F(Errors, ReadOnlyMemoryCannotBeRegisteredForWriting) {
  void* page = mmap(nullptr, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

  EXPECT_EQ(ibv_reg_mr(card.pd.get(), page, 4096, all_access), nullptr);
  EXPECT_EQ(errno, EFAULT);
  expect_rule_on_our_device(card, "verbs.memory-read-only");

  EXPECT_EQ(ibv_dereg_mr(ibv_reg_mr(card.pd.get(), page, 4096, int{IBV_ACCESS_REMOTE_READ})), 0);
  munmap(page, 4096);
}

TEST_F(Errors, ASharedReceiveQueueSaysWhenItRunsLow) {
  ibv_srq_init_attr init{.attr = {.max_wr = 4, .max_sge = 1}};
  const auto srq = hold(ibv_create_srq(card.pd.get(), &init), ibv_destroy_srq);
  const Endpoint taker(card, {.srq = srq.get()});
  connect(sender, taker);
  taker.post_receive({target.whole()});
  taker.post_receive({target.whole()});
  ibv_srq_attr limit{.srq_limit = 2};
  ASSERT_EQ(ibv_modify_srq(srq.get(), &limit, IBV_SRQ_LIMIT), 0);

  ASSERT_EQ(sender.perform(Endpoint::request(IBV_WR_SEND), {}), IBV_WC_SUCCESS);

  ibv_async_event event{};
  ASSERT_EQ(ibv_get_async_event(card.context.get(), &event), 0);
  EXPECT_EQ(event.event_type, IBV_EVENT_SRQ_LIMIT_REACHED);
  EXPECT_EQ(event.element.srq, srq.get());
  ibv_ack_async_event(&event);
}

using SoftwareDeviceErrors = Errors;

TEST_F(SoftwareDeviceErrors, ABadLocalKeyIsAProtectionError) {
  connect(sender, receiver);
  ibv_sge bad = source.whole();
  bad.lkey ^= 1;

  EXPECT_EQ(sender.perform(Endpoint::request(IBV_WR_SEND), {bad}), IBV_WC_LOC_PROT_ERR);
}

/// After a few dozen messages, the device takes short cuts.
struct SoftwareDeviceErrorsWhenBusy : Errors {
  SoftwareDeviceErrorsWhenBusy() {
    connect(sender, receiver);
    for (size_t length = 1; length <= source.bytes.size(); ++length) {
      std::ranges::fill(target.bytes, 0);
      receiver.post_receive({target.whole()});
      EXPECT_EQ(send(source.sge(0, length)), IBV_WC_SUCCESS);
      EXPECT_EQ(receiver.next().byte_len, length);
      std::vector<uint8_t> expected = source.part(0, length);
      expected.resize(target.bytes.size());
      EXPECT_EQ(target.bytes, expected);
    }
    std::ranges::fill(target.bytes, 0);
  }
  ~SoftwareDeviceErrorsWhenBusy() override { EXPECT_EQ(target.bytes, std::vector<uint8_t>(64)); }

  ibv_wc_status send(ibv_sge piece) const {
    return sender.perform(Endpoint::request(IBV_WR_SEND), {piece});
  }
};

TEST_F(SoftwareDeviceErrorsWhenBusy, ASendFromBeyondItsRegionFails) {
  receiver.post_receive({target.whole()});
  EXPECT_EQ(send(source.sge(57, 8)), IBV_WC_LOC_PROT_ERR);
}

TEST_F(SoftwareDeviceErrorsWhenBusy, AReceiveThatIsTooShortFails) {
  receiver.post_receive({target.sge(0, 7)});
  EXPECT_EQ(send(source.sge(0, 8)), IBV_WC_REM_INV_REQ_ERR);
  EXPECT_EQ(receiver.next().status, IBV_WC_LOC_LEN_ERR);
}

TEST_F(SoftwareDeviceErrorsWhenBusy, AReceiveWhoseRegionHasGoneFails) {
  receiver.post_receive({target.whole()});
  target.mr.reset();
  EXPECT_EQ(send(source.sge(0, 8)), IBV_WC_REM_OP_ERR);
  EXPECT_EQ(receiver.next().status, IBV_WC_LOC_PROT_ERR);
}

TEST_F(SoftwareDeviceErrors, AQueuePairConnectedToItselfLearnsWhyItFailed) {
  sender.connect_to(sender.address());

  EXPECT_EQ(
      sender.perform(Endpoint::request(IBV_WR_RDMA_WRITE, target.remote() + 1), {source.whole()}),
      IBV_WC_REM_ACCESS_ERR);
  expect_rule_on_our_device(card, "verbs.remote-access");
}

TEST_F(SoftwareDeviceErrors, AFullSendQueueRefusesMoreAndLosesNothing) {
  const Endpoint shallow(card, {.depth = 2});
  connect(shallow, receiver);
  for (uint64_t id = 0; id < 2; ++id) shallow.post(Endpoint::request(IBV_WR_SEND, {}, id), {});

  EXPECT_EQ(shallow.try_post(Endpoint::request(IBV_WR_SEND), {}), ENOMEM);

  for (uint64_t id = 0; id < 2; ++id) {
    receiver.post_receive({});
    EXPECT_EQ(shallow.next().wr_id, id);
  }
}

TEST_F(SoftwareDeviceErrors, ASendQueueStaysFullUntilItsCompletionsArePolled) {
  const Endpoint shallow(card, {.depth = 2});
  connect(shallow, receiver);
  const ibv_send_wr write = Endpoint::request(IBV_WR_RDMA_WRITE, target.remote());
  shallow.post(write, {source.sge(0, 8)});
  shallow.post(write, {source.sge(8, 8)});
  ASSERT_TRUE(eventually([&] { return target.watch(0) == source.word(1); }));

  EXPECT_EQ(shallow.try_post(write, {}), ENOMEM);

  EXPECT_EQ(shallow.next().status, IBV_WC_SUCCESS);
  EXPECT_EQ(shallow.try_post(write, {}), 0);
}

TEST_F(SoftwareDeviceErrors, AProgramThatNeverSignalsJamsAsOnACardAndIsToldWhy) {
  const Endpoint shallow(card, {.depth = 2});
  connect(shallow, receiver);
  ibv_send_wr write = Endpoint::request(IBV_WR_RDMA_WRITE, target.remote());
  write.send_flags = 0;
  shallow.post(write, {source.whole()});
  shallow.post(write, {source.whole()});

  EXPECT_EQ(shallow.try_post(write, {}), ENOMEM);
  EXPECT_EQ(take_broken_rule(), "verbs.never-signalled");
}

TEST_F(SoftwareDeviceErrors, ADestroyedQueuePairLeavesNoCompletionsBehind) {
  receiver.post_receive({target.whole()});
  receiver.modify({.qp_state = IBV_QPS_ERR});

  receiver.destroy_qp();

  EXPECT_FALSE(receiver.has_completion());
}

TEST_F(SoftwareDeviceErrors, AnOverrunCompletionQueueIsReported) {
  const Endpoint shallow(card, {.depth = 1});
  connect(shallow, receiver);
  shallow.modify({.qp_state = IBV_QPS_ERR});

  for (int n = 0; n < 3; ++n) shallow.post_receive({});

  EXPECT_EQ(take_broken_rule(), "verbs.cq-overrun");
  ibv_async_event event{};
  ASSERT_EQ(ibv_get_async_event(card.context.get(), &event), 0);
  EXPECT_EQ(event.event_type, IBV_EVENT_CQ_ERR);
  ibv_ack_async_event(&event);
}

TEST_F(SoftwareDeviceErrors, ASendWaitsForAPeerThatHasNotConnectedYet) {
  sender.connect_to(receiver.address());
  sender.post(Endpoint::request(IBV_WR_SEND), {source.whole()});
  receiver.post_receive({target.whole()});
  EXPECT_FALSE(receiver.has_completion());

  receiver.connect_to(sender.address());

  EXPECT_EQ(sender.next().status, IBV_WC_SUCCESS);
  EXPECT_EQ(target.bytes, source.bytes);
}

TEST_F(SoftwareDeviceErrors, AQueuePairHearsOnlyThePeerThatItNamed) {
  connect(sender, receiver);
  receiver.post_receive({target.whole()});
  const Endpoint stranger(card);
  stranger.connect_to(receiver.address());

  EXPECT_EQ(stranger.perform(Endpoint::request(IBV_WR_SEND), {source.whole()}),
            IBV_WC_RETRY_EXC_ERR);
  EXPECT_FALSE(receiver.has_completion());
}

}  // namespace
}  // namespace softdpu::test
