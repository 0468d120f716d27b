// SPDX-License-Identifier: Apache-2.0
// Making, changing and ending DOCA Verbs objects.

#include <doca_rdma_bridge.h>
#include <doca_uar.h>
#include <doca_umem.h>

#include <functional>

#include "doca/verbs/fixture.hpp"

namespace softdpu::test::doca_verbs {
namespace {

using DocaVerbsObjects = Pair;
using SoftwareDeviceVerbsObjects = Pair;
using Umem = Held<doca_umem, doca_umem_destroy>;
using Uar = Held<doca_uar, doca_uar_destroy>;

doca_error_t try_to_create(const Adapter& adapter, const QpInit& init) {
  doca_verbs_qp* made = nullptr;
  const doca_error_t result = doca_verbs_qp_create(adapter.context.get(), init.get(), &made);
  const Qp owned(made);
  return result;
}

TEST_F(DocaVerbsObjects, TheLimitsAreThoseThatVerbsReports) {
  const auto held = make<Limits>(doca_verbs_query_device, adapter.context.get());
  const doca_verbs_device_attr* const limits = held.get();
  ibv_device_attr real{};
  ASSERT_EQ(
      ibv_query_device(doca_verbs_bridge_verbs_pd_get_ibv_pd(adapter.pd.get())->context, &real), 0);

  EXPECT_EQ(doca_verbs_device_attr_get_max_qp_wr(limits), real.max_qp_wr);
  EXPECT_EQ(doca_verbs_device_attr_get_max_sge(limits), real.max_sge);
  EXPECT_EQ(doca_verbs_device_attr_get_max_cqe(limits), real.max_cqe);
  EXPECT_EQ(doca_verbs_device_attr_get_max_srq_wr(limits), real.max_srq_wr);
  EXPECT_EQ(doca_verbs_device_attr_get_max_qp_rd_atom(limits), real.max_qp_rd_atom);
  EXPECT_EQ(doca_verbs_device_attr_get_max_qp_init_rd_atom(limits), real.max_qp_init_rd_atom);
  EXPECT_EQ(doca_verbs_device_attr_get_max_qp(limits), real.max_qp);
  EXPECT_EQ(doca_verbs_device_attr_get_max_cq(limits), real.max_cq);
  EXPECT_EQ(doca_verbs_device_attr_get_max_mr(limits), real.max_mr);
  EXPECT_EQ(doca_verbs_device_attr_get_max_pd(limits), real.max_pd);
  EXPECT_EQ(doca_verbs_device_attr_get_max_ah(limits), real.max_ah);
  EXPECT_EQ(doca_verbs_device_attr_get_max_srq(limits), real.max_srq);
  EXPECT_EQ(doca_verbs_device_attr_get_max_srq_sge(limits), real.max_srq_sge);
  EXPECT_EQ(doca_verbs_device_attr_get_max_pkeys(limits), real.max_pkeys);
  EXPECT_EQ(doca_verbs_device_attr_get_ts_free_running_clock_frequency(limits), 1'000'000U);
  EXPECT_OK(doca_verbs_device_attr_get_is_send_dbr_mode_supported(
      limits, DOCA_VERBS_QP_SEND_DBR_MODE_DBR_VALID));
  EXPECT_EQ(doca_verbs_device_attr_get_is_send_dbr_mode_supported(
                limits, DOCA_VERBS_QP_SEND_DBR_MODE_NO_DBR_EXT),
            DOCA_ERROR_NOT_SUPPORTED);
  EXPECT_OK(doca_verbs_device_attr_get_is_qp_type_supported(limits, DOCA_VERBS_QP_TYPE_RC));
  EXPECT_EQ(doca_verbs_device_attr_get_is_qp_type_supported(limits, 1), DOCA_ERROR_NOT_SUPPORTED);
  EXPECT_EQ(doca_verbs_device_attr_get_is_cqe_inline_supported(limits), DOCA_ERROR_NOT_SUPPORTED);

  EXPECT_REFUSED(try_to_create(adapter, adapter.qp_init(cq, real.max_qp_wr + 1)),
                 DOCA_ERROR_INVALID_VALUE, "doca-verbs.bad-attribute");
}

TEST_F(DocaVerbsObjects, AQueryGivesWhatWasSetAndTheRoundedSizes) {
  const QpInit asked = adapter.qp_init(cq, 5);
  ASSERT_OK(doca_verbs_qp_init_attr_set_receive_cq(asked.get(), far_cq.get()));
  ASSERT_OK(doca_verbs_qp_init_attr_set_qp_context(asked.get(), &source));
  const Qp odd = adapter.new_qp(asked);
  adapter.connect(odd, adapter.address_of(far_qp));
  const auto attr = make<QpAttr>(doca_verbs_qp_attr_create);
  const auto init = make<QpInit>(doca_verbs_qp_init_attr_create);

  ASSERT_OK(doca_verbs_qp_query(odd.get(), attr.get(), init.get()));

  EXPECT_EQ(doca_verbs_qp_attr_get_current_state(attr.get()), DOCA_VERBS_QP_STATE_RTS);
  EXPECT_EQ(doca_verbs_qp_attr_get_next_state(attr.get()), DOCA_VERBS_QP_STATE_RTS);
  EXPECT_EQ(doca_verbs_qp_attr_get_dest_qp_num(attr.get()), doca_verbs_qp_get_qpn(far_qp.get()));
  EXPECT_EQ(doca_verbs_qp_attr_get_path_mtu(attr.get()), DOCA_MTU_SIZE_1K_BYTES);
  EXPECT_EQ(doca_verbs_qp_attr_get_ack_timeout(attr.get()), 16);
  EXPECT_EQ(doca_verbs_qp_attr_get_retry_cnt(attr.get()), 6);
  EXPECT_EQ(doca_verbs_qp_init_attr_get_sq_wr(init.get()), 8U);
  EXPECT_EQ(doca_verbs_qp_init_attr_get_pd(init.get()), adapter.pd.get());
  EXPECT_EQ(doca_verbs_qp_init_attr_get_send_cq(init.get()), cq.get());
  EXPECT_EQ(doca_verbs_qp_init_attr_get_receive_cq(init.get()), far_cq.get());
  EXPECT_EQ(doca_verbs_qp_init_attr_get_qp_context(init.get()), &source);
  EXPECT_EQ(doca_verbs_qp_init_attr_get_srq(init.get()), nullptr);
}

/// Sets all, and only then gets each, so that two which shared a field would show.
template <class Attr>
struct RoundTrip {
  template <class Value>
  void add(doca_error_t (*set)(Attr*, Value), Value (*get)(const Attr*)) {
    const auto value = static_cast<Value>(checks.size() + 2);
    EXPECT_OK(set(attr, value));
    checks.emplace_back([=, this] { EXPECT_EQ(get(attr), value); });
  }
  ~RoundTrip() {
    for (const auto& check : checks) check();
  }

  Attr* attr;
  std::vector<std::function<void()>> checks;
};

TEST(DocaVerbsAttributes, EachNumberComesBackFromItsGetter) {
  const auto settings = make<QpAttr>(doca_verbs_qp_attr_create);
  const auto init = make<QpInit>(doca_verbs_qp_init_attr_create);
  const auto shared = make<SrqAttr>(doca_verbs_srq_init_attr_create);
  RoundTrip<doca_verbs_qp_attr> qp_attr{settings.get()};
  RoundTrip<doca_verbs_qp_init_attr> qp_init_attr{init.get()};
  RoundTrip<doca_verbs_srq_init_attr> srq_init_attr{shared.get()};
#define ADD(attr, name) attr.add(doca_verbs_##attr##_set_##name, doca_verbs_##attr##_get_##name)
  ADD(qp_attr, pkey_index);
  ADD(qp_attr, port_num);
  ADD(qp_attr, allow_remote_write);
  ADD(qp_attr, allow_remote_read);
  ADD(qp_attr, dest_qp_num);
  ADD(qp_attr, rq_psn);
  ADD(qp_attr, sq_psn);
  ADD(qp_attr, min_rnr_timer);
  ADD(qp_attr, ack_timeout);
  ADD(qp_attr, retry_cnt);
  ADD(qp_attr, rnr_retry);
  ADD(qp_init_attr, qp_type);
  ADD(qp_init_attr, sq_wr);
  ADD(qp_init_attr, rq_wr);
  ADD(qp_init_attr, send_max_sges);
  ADD(qp_init_attr, receive_max_sges);
  ADD(qp_init_attr, max_inline_data);
  ADD(qp_init_attr, sq_sig_all);
  ADD(qp_init_attr, user_index);
  ADD(qp_init_attr, core_direct_master);
  ADD(srq_init_attr, srq_wr);
  ADD(srq_init_attr, receive_max_sges);
#undef ADD
}

TEST_F(DocaVerbsObjects, AStepThatIsRefusedChangesNothing) {
  const Qp fresh = adapter.new_qp(adapter.qp_init(cq));
  const QpAttr attr = adapter.settings_for(adapter.address_of(fresh));
  for (const auto& [state, mask] :
       {std::pair(DOCA_VERBS_QP_STATE_RTR, to_rtr),
        std::pair(DOCA_VERBS_QP_STATE_INIT, to_init & ~DOCA_VERBS_QP_ATTR_PORT_NUM),
        std::pair(DOCA_VERBS_QP_STATE_INIT, to_init | DOCA_VERBS_QP_ATTR_SQ_PSN)}) {
    EXPECT_REFUSED(Adapter::move(fresh, state, mask, attr), DOCA_ERROR_INVALID_VALUE,
                   "doca-verbs.bad-transition");
  }

  adapter.connect(fresh, adapter.address_of(fresh));
  ASSERT_EQ(post(fresh, request(IBV_WR_RDMA_WRITE, 1, target.whole()), {source.whole()}), 0);
  expect_next(cq, 1);
  EXPECT_EQ(target.bytes, source.bytes);
}

TEST_F(DocaVerbsObjects, AStepMaySayWhichStateItStartsFrom) {
  const auto attr = make<QpAttr>(doca_verbs_qp_attr_create);
  const auto stop_from = [&](doca_verbs_qp_state state) {
    EXPECT_OK(doca_verbs_qp_attr_set_current_state(attr.get(), state));
    return Adapter::move(qp, DOCA_VERBS_QP_STATE_ERR,
                         DOCA_VERBS_QP_ATTR_NEXT_STATE | DOCA_VERBS_QP_ATTR_CURRENT_STATE, attr);
  };
  EXPECT_REFUSED(stop_from(DOCA_VERBS_QP_STATE_RTR), DOCA_ERROR_INVALID_VALUE,
                 "doca-verbs.bad-transition");
  EXPECT_OK(stop_from(DOCA_VERBS_QP_STATE_RTS));
}

TEST_F(SoftwareDeviceVerbsObjects, APathNeedsAGidAndIgnoresWhatIsForInfiniBand) {
  const Qp fresh = adapter.new_qp(adapter.qp_init(cq));
  const QpAttr attr = adapter.settings_for(adapter.address_of(fresh));
  doca_verbs_ah_attr* const path = doca_verbs_qp_attr_get_ah_attr(attr.get());
  ASSERT_EQ(path, adapter.path.get());
  ASSERT_OK(Adapter::move(fresh, DOCA_VERBS_QP_STATE_INIT, to_init, attr));

  ASSERT_OK(doca_verbs_ah_attr_set_dlid(path, 0x10000));
  EXPECT_REFUSED(Adapter::move(fresh, DOCA_VERBS_QP_STATE_RTR, to_rtr, attr),
                 DOCA_ERROR_INVALID_VALUE, "doca-verbs.bad-attribute");
  ASSERT_OK(doca_verbs_ah_attr_set_dlid(path, 0xffff));
  ASSERT_OK(doca_verbs_ah_attr_set_addr_type(path, DOCA_VERBS_ADDR_TYPE_IB_NO_GRH));
  EXPECT_REFUSED(Adapter::move(fresh, DOCA_VERBS_QP_STATE_RTR, to_rtr, attr),
                 DOCA_ERROR_INVALID_VALUE, "verbs.bad-transition");

  ASSERT_OK(doca_verbs_ah_attr_set_addr_type(path, DOCA_VERBS_ADDR_TYPE_IPv6));
  ASSERT_OK(doca_verbs_ah_attr_set_sl(path, 3));
  ASSERT_OK(doca_verbs_ah_attr_set_static_rate(path, IBV_RATE_10_GBPS));
  ASSERT_OK(doca_verbs_ah_attr_set_traffic_class(path, 106));
  adapter.connect(fresh, adapter.address_of(fresh));
  ASSERT_EQ(post(fresh, request(IBV_WR_RDMA_WRITE, 1, target.whole()), {source.whole()}), 0);
  expect_next(cq, 1);
  EXPECT_EQ(target.bytes, source.bytes);
}

TEST_F(SoftwareDeviceVerbsObjects, TheLimitsOnReadsReachTheDevice) {
  const Qp fresh = adapter.new_qp(adapter.qp_init(cq));
  const QpAttr attr = adapter.settings_for(adapter.address_of(fresh));
  constexpr int with_limits =
      to_rtr | DOCA_VERBS_QP_ATTR_MAX_DEST_RD_ATOMIC | DOCA_VERBS_QP_ATTR_MAX_QP_RD_ATOMIC;
  ASSERT_OK(Adapter::move(fresh, DOCA_VERBS_QP_STATE_INIT, to_init, attr));

  ASSERT_OK(doca_verbs_qp_attr_set_max_dest_rd_atomic(attr.get(), UINT8_MAX));
  EXPECT_EQ(Adapter::move(fresh, DOCA_VERBS_QP_STATE_RTR, with_limits, attr),
            DOCA_ERROR_INVALID_VALUE);
  expect_report("verbs.bad-value", "max_dest_rd_atomic");

  ASSERT_OK(doca_verbs_qp_attr_set_max_dest_rd_atomic(attr.get(), 1));
  ASSERT_OK(doca_verbs_qp_attr_set_max_rd_atomic(attr.get(), UINT8_MAX));
  ASSERT_OK(Adapter::move(fresh, DOCA_VERBS_QP_STATE_RTR, with_limits, attr));
  EXPECT_EQ(Adapter::move(fresh, DOCA_VERBS_QP_STATE_RTS, to_rts, attr), DOCA_ERROR_INVALID_VALUE);
  expect_report("verbs.bad-value", "max_rd_atomic");
}

TEST_F(DocaVerbsObjects, AnAtomicModeMustBeOneThatHasAName) {
  const auto attr = make<QpAttr>(doca_verbs_qp_attr_create);
  const auto change_to = [&](doca_verbs_qp_atomic_mode mode) {
    EXPECT_OK(doca_verbs_qp_attr_set_atomic_mode(attr.get(), mode));
    return doca_verbs_qp_modify(qp.get(), attr.get(), DOCA_VERBS_QP_ATTR_ATOMIC_MODE);
  };
  EXPECT_REFUSED(change_to(static_cast<doca_verbs_qp_atomic_mode>(2)), DOCA_ERROR_INVALID_VALUE,
                 "doca-verbs.bad-attribute");
  EXPECT_OK(change_to(DOCA_VERBS_QP_ATOMIC_MODE_UP_TO_8BYTES));
}

TEST_F(DocaVerbsObjects, WhatIsInUseStays) {
  for (const doca_error_t result :
       {doca_verbs_cq_destroy(cq.get()), doca_verbs_pd_destroy(adapter.pd.get()),
        doca_verbs_context_destroy(adapter.context.get())})
    EXPECT_REFUSED(result, DOCA_ERROR_IN_USE, "doca-verbs.in-use");

  const Adapter with_only_a_device;
  EXPECT_REFUSED(doca_verbs_pd_destroy(with_only_a_device.pd.get()), DOCA_ERROR_IN_USE,
                 "doca-verbs.in-use");
}

TEST_F(DocaVerbsObjects, ADevicesOwnDomainCanBeBorrowedAndOutlivesTheImport) {
  ibv_pd* domain = nullptr;
  ASSERT_OK(doca_rdma_bridge_get_dev_pd(adapter.dev.get(), &domain));
  EXPECT_EQ(domain, doca_verbs_bridge_verbs_pd_get_ibv_pd(adapter.pd.get()));
  {
    const auto pd = make<Pd>(doca_verbs_bridge_verbs_pd_import, domain);
    const auto context = make<Context>(doca_verbs_bridge_verbs_context_import, domain->context, 0U);
    const QpInit init = adapter.qp_init(cq);
    ASSERT_OK(doca_verbs_qp_init_attr_set_pd(init.get(), pd.get()));
    const auto borrower = make<Qp>(doca_verbs_qp_create, context.get(), init.get());
    adapter.connect(borrower, adapter.address_of(borrower));
    ASSERT_EQ(post(borrower, request(IBV_WR_RDMA_WRITE, 1, target.whole()), {source.sge(0, 9)}), 0);
    expect_next(cq, 1);
    EXPECT_EQ(target.part(0, 9), source.part(0, 9));

    const auto other =
        make<Context>(doca_verbs_bridge_verbs_context_create, domain->context->device, 0U);
    doca_verbs_qp* none = nullptr;
    EXPECT_REFUSED(doca_verbs_qp_create(other.get(), init.get(), &none), DOCA_ERROR_INVALID_VALUE,
                   "doca-verbs.bad-attribute");
  }
  ASSERT_EQ(post(qp, request(IBV_WR_RDMA_WRITE, 2, target.whole()), {source.whole()}), 0);
  expect_next(cq, 2);
}

TEST_F(DocaVerbsObjects, ExternalMemoryMustBeLargeEnoughAndMayGoFirst) {
  Bytes ring(1024);  // 8 sends of 64 bytes, and 8 receives of four 16-byte SGEs
  auto umem =
      make<Umem>(doca_umem_create, adapter.dev.get(), ring.data(), ring.size(), local_access);
  auto uar = make<Uar>(doca_uar_create, adapter.dev.get(), DOCA_UAR_ALLOCATION_TYPE_NONCACHE);
  const QpInit init = adapter.qp_init(cq);
  ASSERT_OK(doca_verbs_qp_init_attr_set_external_uar(init.get(), uar.get()));
  ASSERT_OK(doca_verbs_qp_init_attr_set_external_umem(init.get(), umem.get(), 64));
  doca_umem* kept = nullptr;
  uint64_t offset = 0;
  ASSERT_OK(doca_verbs_qp_init_attr_get_external_umem(init.get(), &kept, &offset));
  EXPECT_EQ(std::pair(kept, offset), std::pair(umem.get(), uint64_t{64}));
  EXPECT_REFUSED(try_to_create(adapter, init), DOCA_ERROR_INVALID_VALUE,
                 "doca-verbs.bad-attribute");

  ASSERT_OK(doca_verbs_qp_init_attr_set_external_umem(init.get(), umem.get(), 0));
  ASSERT_OK(doca_verbs_qp_init_attr_set_external_dbr_umem(init.get(), umem.get(), 1017));
  EXPECT_REFUSED(try_to_create(adapter, init), DOCA_ERROR_INVALID_VALUE,
                 "doca-verbs.bad-attribute");

  ASSERT_OK(doca_verbs_qp_init_attr_set_external_dbr_umem(init.get(), umem.get(), 1016));
  doca_uar* page = nullptr;
  ASSERT_OK(doca_verbs_qp_init_attr_get_external_uar(init.get(), &page));
  EXPECT_EQ(page, uar.get());
  const Qp made = adapter.new_qp(init);
  umem.reset();
  uar.reset();
  adapter.connect(made, adapter.address_of(made));
  ASSERT_EQ(post(made, request(IBV_WR_RDMA_WRITE, 1, target.whole()), {source.whole()}), 0);
  expect_next(cq, 1);
}

TEST_F(DocaVerbsObjects, OtherQueuesWorkWithExternalMemoryAndWriteNothingThere) {
  Bytes ring(4096);
  const auto umem =
      make<Umem>(doca_umem_create, adapter.dev.get(), ring.data(), ring.size(), local_access);
  const auto uar = make<Uar>(doca_uar_create, adapter.dev.get(), DOCA_UAR_ALLOCATION_TYPE_NONCACHE);
  const auto of_cq = make<CqAttr>(doca_verbs_cq_attr_create);
  ASSERT_OK(doca_verbs_cq_attr_set_cq_size(of_cq.get(), 8));
  ASSERT_OK(doca_verbs_cq_attr_set_entry_size(of_cq.get(), DOCA_VERBS_CQ_ENTRY_SIZE_128));
  ASSERT_OK(doca_verbs_cq_attr_set_external_umem(of_cq.get(), umem.get(), 0));
  ASSERT_OK(doca_verbs_cq_attr_set_external_dbr_umem(of_cq.get(), umem.get(), 1024));
  ASSERT_OK(doca_verbs_cq_attr_set_external_uar(of_cq.get(), uar.get()));
  const auto receives = make<Cq>(doca_verbs_cq_create, adapter.context.get(), of_cq.get());
  EXPECT_NE(doca_verbs_cq_get_cqn(receives.get()), doca_verbs_cq_get_cqn(cq.get()));

  const auto of_srq = make<SrqAttr>(doca_verbs_srq_init_attr_create);
  ASSERT_OK(doca_verbs_srq_init_attr_set_pd(of_srq.get(), adapter.pd.get()));
  ASSERT_OK(doca_verbs_srq_init_attr_set_srq_wr(of_srq.get(), 4));
  ASSERT_OK(doca_verbs_srq_init_attr_set_type(of_srq.get(), DOCA_VERBS_SRQ_TYPE_CONTIGUOUS));
  ASSERT_OK(doca_verbs_srq_init_attr_set_external_umem(of_srq.get(), umem.get(), 2048));
  doca_umem* kept = nullptr;
  uint64_t offset = 0;
  ASSERT_OK(doca_verbs_srq_init_attr_get_external_umem(of_srq.get(), &kept, &offset));
  EXPECT_EQ(std::pair(kept, offset), std::pair(umem.get(), uint64_t{2048}));
  EXPECT_EQ(doca_verbs_srq_init_attr_get_pd(of_srq.get()), adapter.pd.get());
  EXPECT_EQ(doca_verbs_srq_init_attr_get_type(of_srq.get()), DOCA_VERBS_SRQ_TYPE_CONTIGUOUS);
  const auto srq = make<Srq>(doca_verbs_srq_create, adapter.context.get(), of_srq.get());

  const QpInit init = adapter.qp_init(receives);
  ASSERT_OK(doca_verbs_qp_init_attr_set_srq(init.get(), srq.get()));
  const Qp receiver = adapter.new_qp(init), sender = adapter.new_qp(adapter.qp_init(cq));
  adapter.connect(sender, receiver);
  ibv_sge room = target.whole();
  ibv_recv_wr receive{1, nullptr, &room, 1}, *refused = nullptr;
  ASSERT_EQ(doca_verbs_bridge_post_srq_recv(srq.get(), &receive, &refused), 0);
  ASSERT_EQ(post(sender, request(IBV_WR_SEND, 2), {source.whole()}), 0);
  expect_next(receives, 1);
  expect_next(cq, 2);
  EXPECT_EQ(target.bytes, source.bytes);
  EXPECT_EQ(ring, Bytes(4096));
}

TEST_F(DocaVerbsObjects, ACompletionQueueThatNeedsACardsRingIsRefused) {
  using Setter = doca_error_t (*)(doca_verbs_cq_attr*, uint8_t);
  const Setter set_overrun = [](doca_verbs_cq_attr* attr, uint8_t) {
    return doca_verbs_cq_attr_set_cq_overrun(attr, DOCA_VERBS_CQ_ENABLE_OVERRUN);
  };
  for (const Setter set : {doca_verbs_cq_attr_set_external_datapath_en,
                           doca_verbs_cq_attr_set_cq_collapsed, set_overrun}) {
    const auto attr = make<CqAttr>(doca_verbs_cq_attr_create);
    ASSERT_OK(doca_verbs_cq_attr_set_cq_size(attr.get(), 8));
    ASSERT_OK(set(attr.get(), 1));
    doca_verbs_cq* none = nullptr;
    EXPECT_REFUSED(doca_verbs_cq_create(adapter.context.get(), attr.get(), &none),
                   DOCA_ERROR_NOT_SUPPORTED, "hardware.not-modelled");
  }
}

TEST_F(DocaVerbsObjects, WhatNeedsACardsRingsIsRefused) {
  for (const auto set :
       {doca_verbs_qp_init_attr_set_external_datapath_en, doca_verbs_qp_init_attr_set_cqe_inline}) {
    const QpInit init = adapter.qp_init(cq);
    ASSERT_OK(set(init.get(), 1));
    EXPECT_REFUSED(try_to_create(adapter, init), DOCA_ERROR_NOT_SUPPORTED, "hardware.not-modelled");
  }
  const QpInit init = adapter.qp_init(cq);
  ASSERT_OK(doca_verbs_qp_init_attr_set_send_dbr_mode(init.get(),
                                                      DOCA_VERBS_QP_SEND_DBR_MODE_NO_DBR_EXT));
  EXPECT_EQ(doca_verbs_qp_init_attr_get_send_dbr_mode(init.get()),
            DOCA_VERBS_QP_SEND_DBR_MODE_NO_DBR_EXT);
  EXPECT_REFUSED(try_to_create(adapter, init), DOCA_ERROR_NOT_SUPPORTED, "hardware.not-modelled");
  EXPECT_EQ(doca_verbs_qp_get_dbr_addr(qp.get()), nullptr);
  expect_report("hardware.not-modelled", "doca_verbs_qp_get_dbr_addr");
}

}  // namespace
}  // namespace softdpu::test::doca_verbs
