// SPDX-License-Identifier: Apache-2.0
// Memory windows, and regions that are registered again.

#include "verbs/device/endpoint.hpp"

namespace softdpu::test {
namespace {

constexpr int bindable = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_MW_BIND;

Held<ibv_mw> new_window(const Card& card, ibv_mw_type type) {
  return hold(ibv_alloc_mw(card.pd.get(), type), ibv_dealloc_mw);
}

/// Bytes 32 to 64, for writing.
ibv_mw_bind_info middle_of(const Memory& memory) {
  return {memory.mr.get(), memory.remote().address + 32, 32, IBV_ACCESS_REMOTE_WRITE};
}

ibv_send_wr binding(const Held<ibv_mw>& window, const ibv_mw_bind_info& to) {
  ibv_send_wr request = Endpoint::request(IBV_WR_BIND_MW);
  request.bind_mw = {window.get(), ibv_inc_rkey(window->rkey), to};
  return request;
}

ibv_send_wr invalidation(ibv_wr_opcode opcode, uint32_t key) {
  ibv_send_wr request = Endpoint::request(opcode);
  request.invalidate_rkey = key;
  return request;
}

class Keys : public testing::Test {
 protected:
  Keys() { connect(owner, user); }

  RemoteRange bind(const ibv_mw_bind_info& to) {
    window = new_window(card, IBV_MW_TYPE_2);
    const ibv_send_wr request = binding(window, to);
    EXPECT_EQ(owner.perform(request, {}), IBV_WC_SUCCESS);
    return {to.addr, request.bind_mw.rkey};
  }

  ibv_wc_status write(RemoteRange to) const {
    const ibv_wc_status status =
        user.perform(Endpoint::request(IBV_WR_RDMA_WRITE, to), {source.whole()});
    if (status == IBV_WC_REM_ACCESS_ERR) expect_rule_on_our_device(card, "verbs.remote-access");
    return status;
  }

  const Card card;
  const Memory source{card, pattern(32, 1)}, target{card, 96, bindable};
  const Endpoint owner{card}, user{card};
  Held<ibv_mw> window{nullptr, nullptr};
};

using SoftwareDeviceKeys = Keys;

TEST_F(Keys, AWindowGivesRightsThatItsRegionLacks) {
  EXPECT_EQ(write(bind(middle_of(target))), IBV_WC_SUCCESS);

  EXPECT_EQ(target.part(32, 32), source.bytes);
}

// Linux 6.1's Soft-RoCE checks only the region's bounds.
TEST_F(SoftwareDeviceKeys, AWindowEndsBeforeItsRegionDoes) {
  EXPECT_EQ(write(bind(middle_of(target)) + 1), IBV_WC_REM_ACCESS_ERR);

  EXPECT_EQ(target.bytes, std::vector<uint8_t>(96));
}

TEST_F(Keys, AWindowDoesNotAnswerToItsEarlierKey) {
  const RemoteRange middle = bind(middle_of(target));

  EXPECT_EQ(write({middle.address, window->rkey}), IBV_WC_REM_ACCESS_ERR);
}

TEST_F(Keys, AType1WindowIsUnboundByAnEmptyBinding) {
  window = new_window(card, IBV_MW_TYPE_1);
  const auto bind_to = [&](const ibv_mw_bind_info& to) {
    ibv_mw_bind request{.send_flags = IBV_SEND_SIGNALED, .bind_info = to};
    EXPECT_EQ(ibv_bind_mw(owner.qp(), window.get(), &request), 0);
    EXPECT_EQ(owner.next().opcode, IBV_WC_BIND_MW);
    return write({middle_of(target).addr, window->rkey});
  };

  EXPECT_EQ(bind_to(middle_of(target)), IBV_WC_SUCCESS);
  EXPECT_EQ(bind_to({target.mr.get(), target.remote().address}), IBV_WC_REM_ACCESS_ERR);
}

TEST_F(Keys, ItsOwnerMayInvalidateAWindow) {
  const RemoteRange middle = bind(middle_of(target));

  EXPECT_EQ(owner.perform(invalidation(IBV_WR_LOCAL_INV, middle.key), {}), IBV_WC_SUCCESS);

  EXPECT_EQ(write(middle), IBV_WC_REM_ACCESS_ERR);
}

// Linux 6.1's Soft-RoCE leaves the key out of the receiver's completion.
TEST_F(SoftwareDeviceKeys, ASendMayInvalidateAWindow) {
  const RemoteRange middle = bind(middle_of(target));
  owner.post_receive({target.sge(0, 32)});

  EXPECT_EQ(user.perform(invalidation(IBV_WR_SEND_WITH_INV, middle.key), {source.whole()}),
            IBV_WC_SUCCESS);

  const ibv_wc receipt = owner.next();
  EXPECT_TRUE(receipt.wc_flags & IBV_WC_WITH_INV);
  EXPECT_EQ(receipt.invalidated_rkey, middle.key);
  EXPECT_EQ(write(middle), IBV_WC_REM_ACCESS_ERR);
}

TEST_F(Keys, AType2WindowServesOnlyTheQueuePairThatBoundIt) {
  const RemoteRange middle = bind(middle_of(target));

  EXPECT_EQ(owner.perform(Endpoint::request(IBV_WR_RDMA_WRITE, middle), {source.whole()}),
            IBV_WC_REM_ACCESS_ERR);
  expect_rule_on_our_device(card, "verbs.remote-access");
}

TEST_F(Keys, AWindowOutsideItsRegionIsNotBound) {
  window = new_window(card, IBV_MW_TYPE_2);
  ibv_mw_bind_info too_long = middle_of(target);
  too_long.length = 65;

  EXPECT_EQ(owner.perform(binding(window, too_long), {}), IBV_WC_MW_BIND_ERR);
  expect_rule_on_our_device(card, "verbs.bad-window");
}

TEST_F(SoftwareDeviceKeys, AZeroBasedWindowCountsFromItsStartAndKeepsItsRegion) {
  ibv_mw_bind_info to = middle_of(target);
  to.mw_access_flags |= IBV_ACCESS_ZERO_BASED;

  EXPECT_EQ(write({0, bind(to).key}), IBV_WC_SUCCESS);

  EXPECT_EQ(target.part(32, 32), source.bytes);
  EXPECT_EQ(ibv_dereg_mr(target.mr.get()), EBUSY);
  EXPECT_EQ(take_broken_rule(), "verbs.in-use");
}

TEST_F(Keys, ARegionAnswersToTheAddressThatItWasGiven) {
  std::vector<uint8_t> bytes(64);
  // A kernel's device needs the two addresses at the same place in their pages.
  const uint64_t iova = 0x70'0000 + reinterpret_cast<uintptr_t>(bytes.data()) % getpagesize();
  const auto region = hold(
      (ibv_reg_mr_iova)(card.pd.get(), bytes.data(), bytes.size(), iova, all_access), ibv_dereg_mr);

  EXPECT_EQ(write({iova + 32, region->rkey}), IBV_WC_SUCCESS);

  EXPECT_EQ(std::vector(bytes.begin() + 32, bytes.end()), source.bytes);
  EXPECT_EQ(write({reinterpret_cast<uintptr_t>(bytes.data()), region->rkey}),
            IBV_WC_REM_ACCESS_ERR);
}

// Soft-RoCE cannot register again.
TEST_F(SoftwareDeviceKeys, ARegionKeepsItsKeyThroughNewRightsMemoryAndDomain) {
  ibv_mr* const mr = target.mr.get();
  const uint32_t key = mr->rkey;
  std::vector<uint8_t> moved(32);
  const auto other_pd = hold(ibv_alloc_pd(card.context.get()), ibv_dealloc_pd);

  ASSERT_EQ(ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_ACCESS, nullptr, nullptr, 0, all_access), 0);
  EXPECT_EQ(write({target.remote().address, key}), IBV_WC_SUCCESS);
  EXPECT_EQ(target.part(0, 32), source.bytes);

  ASSERT_EQ(ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_TRANSLATION, nullptr, moved.data(), 32, 0), 0);
  const RemoteRange there{reinterpret_cast<uintptr_t>(moved.data()), key};
  EXPECT_EQ(ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_TRANSLATION, nullptr, moved.data(), 0, 0),
            IBV_REREG_MR_ERR_INPUT);
  EXPECT_EQ(take_broken_rule(), "verbs.bad-value");
  EXPECT_EQ(write(there), IBV_WC_SUCCESS);
  EXPECT_EQ(moved, source.bytes);

  ASSERT_EQ(ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_PD, other_pd.get(), nullptr, 0, 0), 0);
  EXPECT_EQ(write(there), IBV_WC_REM_ACCESS_ERR);
  ASSERT_EQ(ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_PD, card.pd.get(), nullptr, 0, 0), 0);
}

SOFTDPU_PEER(window_owner) {
  const Card card;
  const Memory target(card, 96, bindable);
  const Endpoint endpoint(card);
  auto window = new_window(card, IBV_MW_TYPE_2);
  endpoint.connect_over(parent);
  const ibv_send_wr request = binding(window, middle_of(target));
  EXPECT_EQ(endpoint.perform(request, {}), IBV_WC_SUCCESS);
  parent.send(RemoteRange{middle_of(target).addr, request.bind_mw.rkey});
  parent.await();
  window.reset();
  parent.meet();
  EXPECT_EQ(target.part(32, 32), pattern(32, 1));
}

TEST(TwoProcessKeys, AWindowWorksUntilItIsFreed) {
  const Card card;
  const Memory first(card, pattern(32, 1)), second(card, pattern(32, 2));
  const Endpoint endpoint(card);
  const Peer peer(window_owner);
  endpoint.connect_over(peer);
  const auto write = Endpoint::request(IBV_WR_RDMA_WRITE, peer.receive<RemoteRange>());

  EXPECT_EQ(endpoint.perform(write, {first.whole()}), IBV_WC_SUCCESS);
  peer.signal();
  peer.await();
  EXPECT_EQ(endpoint.perform(write, {second.whole()}), IBV_WC_REM_ACCESS_ERR);
  expect_rule_on_our_device(card, "verbs.remote-access");
  peer.signal();
}

}  // namespace
}  // namespace softdpu::test
