// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_rdma.h>
#include <doca_verbs_bridge.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <vector>

#include "doca/verbs/kernels.h"
#include "support/doca_dpa.hpp"
#include "support/eventually.hpp"
#include "support/pattern.hpp"

extern "C" {
extern doca_dpa_app* doca_verbs_test_app;
doca_dpa_func_t verbs_post, verbs_take, verbs_identify, verbs_read_requests_back,
    verbs_find_doorbell, verbs_echo;
}

/// These tests also run on a system's RDMA device. What holds only on ours is in the suites named
/// SoftwareDevice*. Nothing here calls rdma-core.
namespace softdpu::test::doca_verbs {

using Bytes = std::vector<uint8_t>;
using Sges = std::vector<ibv_sge>;
using Context = Held<doca_verbs_context, doca_verbs_context_destroy>;
using Limits = Held<doca_verbs_device_attr, doca_verbs_device_attr_free>;
using Pd = Held<doca_verbs_pd, doca_verbs_pd_destroy>;
using Cq = Held<doca_verbs_cq, doca_verbs_cq_destroy>;
using Srq = Held<doca_verbs_srq, doca_verbs_srq_destroy>;
using Qp = Held<doca_verbs_qp, doca_verbs_qp_destroy>;
using CqAttr = Held<doca_verbs_cq_attr, doca_verbs_cq_attr_destroy>;
using SrqAttr = Held<doca_verbs_srq_init_attr, doca_verbs_srq_init_attr_destroy>;
using QpInit = Held<doca_verbs_qp_init_attr, doca_verbs_qp_init_attr_destroy>;
using QpAttr = Held<doca_verbs_qp_attr, doca_verbs_qp_attr_destroy>;
using AhAttr = Held<doca_verbs_ah_attr, doca_verbs_ah_attr_destroy>;
using EthSqAttr = Held<doca_verbs_eth_sq_init_attr, doca_verbs_eth_sq_init_attr_destroy>;
using EthSq = Held<doca_verbs_eth_sq, doca_verbs_eth_sq_destroy>;
using EthRq = Held<doca_verbs_eth_rq, doca_verbs_eth_rq_destroy>;

/// Calls a function whose last parameter takes a new object.
template <class Owner, class Create, class... Arguments>
Owner make(Create create, Arguments... arguments) {
  typename Owner::pointer object = nullptr;
  EXPECT_OK(create(arguments..., &object));
  return Owner(object);
}

inline constexpr int to_init = DOCA_VERBS_QP_ATTR_NEXT_STATE | DOCA_VERBS_QP_ATTR_PKEY_INDEX |
                               DOCA_VERBS_QP_ATTR_PORT_NUM | DOCA_VERBS_QP_ATTR_ALLOW_REMOTE_READ |
                               DOCA_VERBS_QP_ATTR_ALLOW_REMOTE_WRITE;
inline constexpr int to_rtr = DOCA_VERBS_QP_ATTR_NEXT_STATE | DOCA_VERBS_QP_ATTR_RQ_PSN |
                              DOCA_VERBS_QP_ATTR_DEST_QP_NUM | DOCA_VERBS_QP_ATTR_PATH_MTU |
                              DOCA_VERBS_QP_ATTR_AH_ATTR | DOCA_VERBS_QP_ATTR_MIN_RNR_TIMER |
                              DOCA_VERBS_QP_ATTR_ATOMIC_MODE;
inline constexpr int to_rts = DOCA_VERBS_QP_ATTR_NEXT_STATE | DOCA_VERBS_QP_ATTR_SQ_PSN |
                              DOCA_VERBS_QP_ATTR_ACK_TIMEOUT | DOCA_VERBS_QP_ATTR_RETRY_CNT |
                              DOCA_VERBS_QP_ATTR_RNR_RETRY;

/// Laid out as the plain verbs tests' QpAddress.
struct Address {
  uint32_t number;
  ibv_gid gid;
};

/// A context and a protection domain on one of this side's devices.
struct Adapter {
  explicit Adapter(uint32_t index = 0) : listed(open_device(index)) {}

  Cq new_cq(uint32_t size = 64, doca_verbs_comp_channel* channel = nullptr) const {
    const auto attr = make<CqAttr>(doca_verbs_cq_attr_create);
    EXPECT_OK(doca_verbs_cq_attr_set_cq_size(attr.get(), size));
    EXPECT_OK(doca_verbs_cq_attr_set_comp_channel(attr.get(), channel));
    EXPECT_OK(doca_verbs_cq_attr_set_cq_context(attr.get(), pd.get()));
    return make<Cq>(doca_verbs_cq_create, context.get(), attr.get());
  }

  Srq new_srq() const {
    const auto attr = make<SrqAttr>(doca_verbs_srq_init_attr_create);
    EXPECT_OK(doca_verbs_srq_init_attr_set_pd(attr.get(), pd.get()));
    EXPECT_OK(doca_verbs_srq_init_attr_set_srq_wr(attr.get(), 4));
    return make<Srq>(doca_verbs_srq_create, context.get(), attr.get());
  }

  /// Has nowhere to complete yet.
  QpInit qp_init(uint32_t depth = 8) const {
    auto init = make<QpInit>(doca_verbs_qp_init_attr_create);
    EXPECT_OK(doca_verbs_qp_init_attr_set_pd(init.get(), pd.get()));
    EXPECT_OK(doca_verbs_qp_init_attr_set_sq_wr(init.get(), depth));
    EXPECT_OK(doca_verbs_qp_init_attr_set_rq_wr(init.get(), depth));
    EXPECT_OK(doca_verbs_qp_init_attr_set_send_max_sges(init.get(), 3));
    EXPECT_OK(doca_verbs_qp_init_attr_set_receive_max_sges(init.get(), 3));
    EXPECT_OK(doca_verbs_qp_init_attr_set_max_inline_data(init.get(), 32));
    return init;
  }
  QpInit qp_init(const Cq& cq, uint32_t depth = 8) const {
    QpInit init = qp_init(depth);
    EXPECT_OK(doca_verbs_qp_init_attr_set_send_cq(init.get(), cq.get()));
    EXPECT_OK(doca_verbs_qp_init_attr_set_receive_cq(init.get(), cq.get()));
    return init;
  }
  QpInit qp_init(const DpaCompletion& completion, uint32_t depth = 8) const {
    QpInit init = qp_init(depth);
    EXPECT_OK(doca_verbs_qp_init_attr_set_send_dpa_completion(init.get(), completion.get()));
    EXPECT_OK(doca_verbs_qp_init_attr_set_receive_dpa_completion(init.get(), completion.get()));
    return init;
  }
  Qp new_qp(const QpInit& init) const {
    return make<Qp>(doca_verbs_qp_create, context.get(), init.get());
  }

  Address address_of(const Qp& qp) const {
    doca_rdma_gid gid{};
    EXPECT_OK(doca_rdma_cap_get_gid(doca_dev_as_devinfo(listed.get()), 1, 1, &gid));
    Address address{doca_verbs_qp_get_qpn(qp.get()), {}};
    std::ranges::copy(gid.raw, address.gid.raw);
    return address;
  }

  /// All that the three steps to RTS need. As in NVIDIA's samples, that leaves out the read limits.
  QpAttr settings_for(const Address& peer) const {
    doca_verbs_gid gid{};
    std::ranges::copy(peer.gid.raw, gid.raw);
    auto attr = make<QpAttr>(doca_verbs_qp_attr_create);
    EXPECT_OK(doca_verbs_qp_attr_set_ah_attr(attr.get(), path.get()));
    EXPECT_OK(doca_verbs_ah_attr_set_gid(path.get(), gid));
    EXPECT_OK(doca_verbs_ah_attr_set_sgid_index(path.get(), 1));
    EXPECT_OK(doca_verbs_ah_attr_set_hop_limit(path.get(), 1));
    EXPECT_OK(doca_verbs_qp_attr_set_port_num(attr.get(), 1));
    EXPECT_OK(doca_verbs_qp_attr_set_allow_remote_read(attr.get(), 1));
    EXPECT_OK(doca_verbs_qp_attr_set_allow_remote_write(attr.get(), 1));
    EXPECT_OK(doca_verbs_qp_attr_set_atomic_mode(attr.get(), DOCA_VERBS_QP_ATOMIC_MODE_IB_SPEC));
    EXPECT_OK(doca_verbs_qp_attr_set_path_mtu(attr.get(), DOCA_MTU_SIZE_1K_BYTES));
    EXPECT_OK(doca_verbs_qp_attr_set_dest_qp_num(attr.get(), peer.number));
    EXPECT_OK(doca_verbs_qp_attr_set_min_rnr_timer(attr.get(), 14));
    EXPECT_OK(doca_verbs_qp_attr_set_ack_timeout(attr.get(), 16));
    EXPECT_OK(doca_verbs_qp_attr_set_retry_cnt(attr.get(), 6));
    EXPECT_OK(doca_verbs_qp_attr_set_rnr_retry(attr.get(), 7));
    return attr;
  }

  static doca_error_t move(const Qp& qp, doca_verbs_qp_state state,
                           int mask = DOCA_VERBS_QP_ATTR_NEXT_STATE,
                           const QpAttr& attr = make<QpAttr>(doca_verbs_qp_attr_create)) {
    EXPECT_OK(doca_verbs_qp_attr_set_next_state(attr.get(), state));
    return doca_verbs_qp_modify(qp.get(), attr.get(), mask);
  }

  void connect(const Qp& qp, const Address& peer) const {
    const QpAttr attr = settings_for(peer);
    EXPECT_OK(move(qp, DOCA_VERBS_QP_STATE_INIT, to_init, attr));
    EXPECT_OK(move(qp, DOCA_VERBS_QP_STATE_RTR, to_rtr, attr));
    EXPECT_OK(move(qp, DOCA_VERBS_QP_STATE_RTS, to_rts, attr));
  }
  void connect(const Qp& one, const Qp& other) const {
    connect(one, address_of(other));
    connect(other, address_of(one));
  }

  const Dev listed;
  const Context context =
      make<Context>(doca_verbs_context_create, doca_dev_as_devinfo(listed.get()), 0U);
  const Pd pd = make<Pd>(doca_verbs_pd_create, context.get());
  const Dev dev = make<Dev>(doca_verbs_pd_as_doca_dev, pd.get());
  const AhAttr path = make<AhAttr>(doca_verbs_ah_attr_create, context.get());
};

/// Bytes in an mmap, whose DPA handle serves as both keys.
struct Region {
  Region(const Adapter& adapter, Bytes contents)
      : bytes(std::move(contents)),
        mmap(started_mmap(adapter.dev.get(), bytes, rdma_access)),
        key(dpa_handle(mmap.get(), adapter.dev.get())) {}

  uint64_t address() const { return reinterpret_cast<uintptr_t>(bytes.data()); }
  ibv_sge sge(size_t offset, size_t length) const {
    return {address() + offset, static_cast<uint32_t>(length), key};
  }
  ibv_sge whole() const { return sge(0, bytes.size()); }
  Bytes part(size_t offset, size_t length) const {
    return {bytes.begin() + offset, bytes.begin() + offset + length};
  }
  uint64_t first_word() const {
    return __atomic_load_n(reinterpret_cast<const uint64_t*>(bytes.data()), __ATOMIC_ACQUIRE);
  }

  Bytes bytes;
  const Mmap mmap;
  const uint32_t key;
};

inline ibv_send_wr request(ibv_wr_opcode opcode, uint64_t id = 0, ibv_sge remote = {}) {
  ibv_send_wr made{.wr_id = id, .opcode = opcode, .send_flags = IBV_SEND_SIGNALED};
  made.wr.rdma = {remote.addr, remote.lkey};
  return made;
}

inline int post(const Qp& qp, ibv_send_wr one, Sges list = {}) {
  one.sg_list = list.data();
  one.num_sge = static_cast<int>(list.size());
  ibv_send_wr* refused = nullptr;
  const int error = doca_verbs_bridge_post_send(qp.get(), &one, &refused);
  EXPECT_EQ(refused, error ? &one : nullptr);
  return error;
}

inline int post_receive(const Qp& qp, ibv_sge room, uint64_t id = 0) {
  ibv_recv_wr one{id, nullptr, &room, 1}, *refused = nullptr;
  return doca_verbs_bridge_post_recv(qp.get(), &one, &refused);
}

inline ibv_wc next(const Cq& cq) {
  ibv_wc entry{};
  if (!eventually([&] { return doca_verbs_bridge_poll_cq(cq.get(), 1, &entry) == 1; }))
    throw std::runtime_error("no completion came");
  return entry;
}

/// The next completion is this request's, with this status.
inline ibv_wc expect_next(const Cq& cq, uint64_t id, ibv_wc_status status = IBV_WC_SUCCESS) {
  const ibv_wc entry = next(cq);
  EXPECT_EQ(entry.wr_id, id);
  EXPECT_EQ(entry.status, status) << "request " << id;
  return entry;
}

/// Posts and polls through a DPA context's kernels.
struct Kernels {
  explicit Kernels(Dpa context) : dpa(std::move(context)) {}
  explicit Kernels(const Adapter& adapter)
      : dpa(started_dpa(adapter.dev.get(), doca_verbs_test_app)) {}

  uint64_t handle(const Qp& qp) const {
    return fetch_dpa_handle(doca_verbs_qp_get_dpa_handle, qp.get(), dpa.get());
  }

  /// A signalled SEND, or a receive.
  verbs_order order(verbs_queue kind, uint64_t queue, const Sges& list) const {
    verbs_order made{.kind = kind,
                     .opcode = DOCA_DPA_DEV_VERBS_SEND_WR_OPCODE_SEND,
                     .flags = DOCA_DPA_DEV_VERBS_SEND_WR_FLAGS_SIGNALED,
                     .dpa = dpa_handle(dpa.get()),
                     .queue = queue};
    for (const ibv_sge& sge : list) made.list[made.sge_count++] = {sge.addr, sge.length, sge.lkey};
    return made;
  }
  uint64_t post(const verbs_order& one) const { return rpc(dpa.get(), verbs_post, one); }

  bool took_entry(const DpaCompletion& from) const {
    return rpc(dpa.get(), verbs_take, dpa_handle(dpa.get()), dpa_handle(from.get()),
               entry.address()) == 1;
  }
  verbs_entry expect_next(const DpaCompletion& from, uint32_t type, uint64_t counter) const {
    if (!eventually([&] { return took_entry(from); })) throw std::runtime_error("no entry came");
    const auto taken = entry.load<verbs_entry>();
    EXPECT_EQ(taken.type, type) << "syndrome " << taken.syndrome;
    EXPECT_EQ(taken.counter, counter);
    return taken;
  }

  EthSqAttr eth_sq_attr(const Adapter& adapter) const {
    auto attr = make<EthSqAttr>(doca_verbs_eth_sq_init_attr_create);
    EXPECT_OK(doca_verbs_eth_sq_init_attr_set_pd(attr.get(), adapter.pd.get()));
    EXPECT_OK(doca_verbs_eth_sq_init_attr_set_wr_num(attr.get(), 4));
    EXPECT_OK(doca_verbs_eth_sq_init_attr_set_max_sges(attr.get(), 2));
    EXPECT_OK(doca_verbs_eth_sq_init_attr_set_dpa(attr.get(), dpa.get()));
    EXPECT_OK(doca_verbs_eth_sq_init_attr_set_dpa_completion(attr.get(), completion.get()));
    return attr;
  }
  EthSq new_eth_sq(const Adapter& adapter) const {
    return make<EthSq>(doca_verbs_eth_sq_create, adapter.context.get(), eth_sq_attr(adapter).get());
  }
  uint64_t handle(const EthSq& queue) const {
    return fetch_dpa_handle(doca_verbs_eth_sq_get_dpa_handle, queue.get(), dpa.get());
  }

  const Dpa dpa;
  const DpaCompletion completion = started_completion(dpa.get(), 16);
  const DpaMemory entry{dpa.get(), sizeof(verbs_entry)};
};

/// Two connected queue pairs of the CPU's, with a page of bytes to send and a page of room.
struct Pair : testing::Test {
  Pair() { adapter.connect(qp, far_qp); }

  const Adapter adapter;
  Region source{adapter, pattern(4096, 1)}, target{adapter, Bytes(4096)};
  const Cq cq = adapter.new_cq(), far_cq = adapter.new_cq();
  const Qp qp = adapter.new_qp(adapter.qp_init(cq)),
           far_qp = adapter.new_qp(adapter.qp_init(far_cq));
};

/// A queue pair of the DPA's, connected to one of the CPU's.
struct KernelPair : testing::Test {
  KernelPair() { adapter.connect(qp, far_qp); }

  QpInit numbered(QpInit init) const {
    EXPECT_OK(doca_verbs_qp_init_attr_set_user_index(init.get(), user_index));
    return init;
  }
  verbs_order send_order(const Sges& list,
                         uint32_t opcode = DOCA_DPA_DEV_VERBS_SEND_WR_OPCODE_WRITE) const {
    verbs_order order = kernels.order(QP_SENDS, kernels.handle(qp), list);
    order.opcode = opcode;
    order.remote = target.address();
    order.rkey = target.key;
    return order;
  }
  verbs_entry expect_entry(uint32_t type, uint64_t counter) const {
    return kernels.expect_next(kernels.completion, type, counter);
  }

  static constexpr uint32_t user_index = 77;
  const Adapter adapter;
  const Kernels kernels{adapter};
  Region source{adapter, pattern(4096, 2)}, target{adapter, Bytes(4096)};
  const Cq far_cq = adapter.new_cq();
  const Qp far_qp = adapter.new_qp(adapter.qp_init(far_cq));
  Qp qp = adapter.new_qp(numbered(adapter.qp_init(kernels.completion)));
};

}  // namespace softdpu::test::doca_verbs
