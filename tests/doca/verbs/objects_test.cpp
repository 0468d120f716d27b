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

doca_error_t try_to_create(const Adapter& adapter, const QpInit& init) {
  doca_verbs_qp* made = nullptr;
  const doca_error_t result = doca_verbs_qp_create(adapter.context.get(), init.get(), &made);
  const Qp owned(made);
  return result;
}

TEST_F(DocaVerbsObjects, TheLimitsAreThoseThatVerbsReports) {
  using Limits = Held<doca_verbs_device_attr, doca_verbs_device_attr_free>;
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
  EXPECT_OK(doca_verbs_device_attr_get_is_qp_type_supported(limits, DOCA_VERBS_QP_TYPE_RC));
  EXPECT_EQ(doca_verbs_device_attr_get_is_qp_type_supported(limits, 1), DOCA_ERROR_NOT_SUPPORTED);
  EXPECT_EQ(doca_verbs_device_attr_get_is_cqe_inline_supported(limits), DOCA_ERROR_NOT_SUPPORTED);

  EXPECT_REFUSED(try_to_create(adapter, adapter.qp_init(cq, real.max_qp_wr + 1)),
                 DOCA_ERROR_INVALID_VALUE, "doca-verbs.bad-attribute");
}

TEST_F(DocaVerbsObjects, AQueryGivesWhatWasSetAndTheRoundedSizes) {
  const Qp odd = adapter.new_qp(adapter.qp_init(cq, 5));
  adapter.connect(odd, adapter.address_of(far_qp));
  const auto attr = make<QpAttr>(doca_verbs_qp_attr_create);
  const auto init = make<QpInit>(doca_verbs_qp_init_attr_create);

  ASSERT_OK(doca_verbs_qp_query(odd.get(), attr.get(), init.get()));

  EXPECT_EQ(doca_verbs_qp_attr_get_current_state(attr.get()), DOCA_VERBS_QP_STATE_RTS);
  EXPECT_EQ(doca_verbs_qp_attr_get_dest_qp_num(attr.get()), doca_verbs_qp_get_qpn(far_qp.get()));
  EXPECT_EQ(doca_verbs_qp_attr_get_path_mtu(attr.get()), DOCA_MTU_SIZE_1K_BYTES);
  EXPECT_EQ(doca_verbs_qp_attr_get_ack_timeout(attr.get()), 16);
  EXPECT_EQ(doca_verbs_qp_attr_get_retry_cnt(attr.get()), 6);
  EXPECT_EQ(doca_verbs_qp_init_attr_get_sq_wr(init.get()), 8U);
  EXPECT_EQ(doca_verbs_qp_init_attr_get_pd(init.get()), adapter.pd.get());
  EXPECT_EQ(doca_verbs_qp_init_attr_get_send_cq(init.get()), cq.get());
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
  auto umem = make<Held<doca_umem, doca_umem_destroy>>(doca_umem_create, adapter.dev.get(),
                                                       ring.data(), ring.size(), local_access);
  auto uar = make<Held<doca_uar, doca_uar_destroy>>(doca_uar_create, adapter.dev.get(),
                                                    DOCA_UAR_ALLOCATION_TYPE_NONCACHE);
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
  const Qp made = adapter.new_qp(init);
  umem.reset();
  uar.reset();
  adapter.connect(made, adapter.address_of(made));
  ASSERT_EQ(post(made, request(IBV_WR_RDMA_WRITE, 1, target.whole()), {source.whole()}), 0);
  expect_next(cq, 1);
}

TEST_F(DocaVerbsObjects, WhatNeedsACardsRingsIsRefused) {
  for (const auto set :
       {doca_verbs_qp_init_attr_set_external_datapath_en, doca_verbs_qp_init_attr_set_cqe_inline}) {
    const QpInit init = adapter.qp_init(cq);
    ASSERT_OK(set(init.get(), 1));
    EXPECT_REFUSED(try_to_create(adapter, init), DOCA_ERROR_NOT_SUPPORTED, "hardware.not-modelled");
  }
  EXPECT_EQ(doca_verbs_qp_get_dbr_addr(qp.get()), nullptr);
  expect_report("hardware.not-modelled", "doca_verbs_qp_get_dbr_addr");
}

}  // namespace
}  // namespace softdpu::test::doca_verbs
