// SPDX-License-Identifier: Apache-2.0
#include <doca_rdma_bridge.h>
#include <doca_uar.h>
#include <doca_umem.h>

#include "doca/memory/fixture.hpp"
#include "support/eventually.hpp"
#include "support/pattern.hpp"
#include "support/peer.hpp"

namespace softdpu::test {
namespace {

template <auto release>
struct ReleaseVerbs {
  template <class Object>
  void operator()(Object* object) const {
    EXPECT_EQ(release(object), 0);
  }
};
template <class Object, auto release>
using HeldVerbs = std::unique_ptr<Object, ReleaseVerbs<release>>;

void connect_queue_pair(ibv_qp* qp, const ibv_qp* peer) {
  ibv_qp_attr link{.path_mtu = IBV_MTU_1024,
                   .dest_qp_num = peer->qp_num,
                   .qp_access_flags = IBV_ACCESS_REMOTE_WRITE,
                   .ah_attr = {.is_global = 1, .port_num = 1},
                   .port_num = 1,
                   .timeout = 14,
                   .retry_cnt = 7};
  EXPECT_EQ(ibv_query_gid(peer->context, 1, 0, &link.ah_attr.grh.dgid), 0);
  const auto move_to = [&](ibv_qp_state state, int fields) {
    link.qp_state = state;
    EXPECT_EQ(ibv_modify_qp(qp, &link, IBV_QP_STATE | fields), 0);
  };
  move_to(IBV_QPS_INIT, IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS);
  move_to(IBV_QPS_RTR, IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
                           IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER);
  move_to(IBV_QPS_RTS, IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_SQ_PSN |
                           IBV_QP_MAX_QP_RD_ATOMIC);
}

/// An RDMA write between two queue pairs of the test's own.
ibv_wc_status write_with_verbs(ibv_pd* pd, ibv_sge from, void* to, uint32_t rkey) {
  const HeldVerbs<ibv_cq, ibv_destroy_cq> cq(ibv_create_cq(pd->context, 1, nullptr, nullptr, 0));
  ibv_qp_init_attr wanted{.send_cq = cq.get(),
                          .recv_cq = cq.get(),
                          .cap = {1, 1, 1, 1, 0},
                          .qp_type = IBV_QPT_RC,
                          .sq_sig_all = 1};
  const HeldVerbs<ibv_qp, ibv_destroy_qp> qp(ibv_create_qp(pd, &wanted)),
      target(ibv_create_qp(pd, &wanted));
  connect_queue_pair(target.get(), qp.get());
  connect_queue_pair(qp.get(), target.get());

  ibv_send_wr write{.sg_list = &from, .num_sge = 1, .opcode = IBV_WR_RDMA_WRITE};
  write.wr.rdma = {reinterpret_cast<uintptr_t>(to), rkey};
  ibv_send_wr* refused = nullptr;
  EXPECT_EQ(ibv_post_send(qp.get(), &write, &refused), 0);
  ibv_wc completion{.status = IBV_WC_GENERAL_ERR};
  EXPECT_TRUE(eventually([&] { return ibv_poll_cq(cq.get(), 1, &completion) != 0; }));
  return completion.status;
}

struct RawAccessTest : MemoryTest {
  ibv_sge source_with(uint32_t lkey) {
    return {reinterpret_cast<uintptr_t>(source.data()), 4096, lkey};
  }
  std::vector<uint8_t> source = pattern(4096, 1);
  ibv_pd* pd = ask(doca_rdma_bridge_get_dev_pd, dev);
};

TEST_F(RawAccessTest, TheKeysOfBuffersWorkInTheDevicesDomain) {
  const Mmap from = started_mmap(dev.get(), source),
             to = started_mmap(dev.get(), memory, rdma_access);
  const Mmap remote = import_mmap(dev.get(), export_rdma(to.get(), dev.get()));
  const Inventory inventory = started_inventory();
  const Buf local_buf = full_buf(inventory.get(), from.get(), 0, 8),
            remote_buf = empty_buf(inventory.get(), remote.get(), 0, 8);
  uint32_t lkey = 0, rkey = 0, same = 0;
  ASSERT_OK(doca_rdma_bridge_get_buf_mkey(local_buf.get(), dev.get(), &lkey));
  ASSERT_OK(doca_rdma_bridge_get_buf_mkey(remote_buf.get(), dev.get(), &rkey));

  EXPECT_EQ(write_with_verbs(pd, source_with(lkey), memory.data(), rkey), IBV_WC_SUCCESS);

  EXPECT_EQ(memory, source);
  ASSERT_OK(doca_mmap_get_mkey(from.get(), dev.get(), &same));
  EXPECT_EQ(same, lkey);
  EXPECT_REFUSED(doca_rdma_bridge_get_buf_mkey(local_buf.get(), open_device(1).get(), &same),
                 DOCA_ERROR_INVALID_VALUE, "access.not-registered");
}

TEST_F(RawAccessTest, ADeviceFromTheProgramsDomainRegistersMmapsInIt) {
  const HeldVerbs<ibv_pd, ibv_dealloc_pd> own(ibv_alloc_pd(pd->context));
  const Dev bridged(ask(doca_rdma_bridge_open_dev_from_pd, own));
  EXPECT_EQ(ask(doca_rdma_bridge_get_dev_pd, bridged), own.get());
  const Mmap from = started_mmap(bridged.get(), source),
             to = started_mmap(bridged.get(), memory, rdma_access);
  expect_report("mmap.bridged-device");
  expect_report("mmap.bridged-device");
  uint32_t lkey = 0, rkey = 0;
  ASSERT_OK(doca_rdma_bridge_get_mmap_mkey_from_pd(from.get(), own.get(), &lkey));
  ASSERT_OK(doca_rdma_bridge_get_mmap_mkey_from_pd(to.get(), own.get(), &rkey));

  EXPECT_EQ(write_with_verbs(own.get(), source_with(lkey), memory.data(), rkey), IBV_WC_SUCCESS);

  EXPECT_EQ(memory, source);
  EXPECT_REFUSED(doca_rdma_bridge_get_mmap_mkey_from_pd(to.get(), pd, &rkey), DOCA_ERROR_NOT_FOUND,
                 "mmap.device-not-added");
  const void* blob = nullptr;
  size_t size = 0;
  doca_dev* none = nullptr;
  EXPECT_REFUSED(doca_mmap_export_rdma(to.get(), bridged.get(), &blob, &size),
                 DOCA_ERROR_NOT_SUPPORTED, "bridge.device-is-limited");
  EXPECT_REFUSED(doca_dev_open(doca_dev_as_devinfo(bridged.get()), &none), DOCA_ERROR_NOT_SUPPORTED,
                 "bridge.device-is-limited");
  EXPECT_REFUSED(doca_rdma_bridge_open_dev_from_pd(own.get(), &none), DOCA_ERROR_INVALID_VALUE,
                 "bridge.pd-in-use");
}

TEST_F(RawAccessTest, OnlyAnUnusedDomainOfOurProviderMakesADevice) {
  doca_dev* none = nullptr;
  EXPECT_REFUSED(doca_rdma_bridge_open_dev_from_pd(pd, &none), DOCA_ERROR_INVALID_VALUE,
                 "bridge.pd-in-use");
  ibv_device other_device{};
  ibv_context other_context{.device = &other_device};
  ibv_pd foreign{.context = &other_context};
  EXPECT_REFUSED(doca_rdma_bridge_open_dev_from_pd(&foreign, &none), DOCA_ERROR_INVALID_VALUE,
                 "bridge.foreign-pd");
}

SOFTDPU_PEER(owner_of_two_patterns) {
  const Dev dev = open_device();
  std::vector<uint8_t> read_only = pattern(4096, 2), writable = pattern(4096, 3);
  const Mmap first =
      started_mmap(dev.get(), read_only, rdma_access | DOCA_ACCESS_FLAG_PCI_READ_ONLY);
  const Mmap second = started_mmap(dev.get(), writable, rdma_access | pci_access);
  for (doca_mmap* mmap : {first.get(), second.get()}) {
    const std::string blob = export_pci(mmap, dev.get());
    parent.send_bytes(blob.data(), blob.size());
  }
  parent.await();
  EXPECT_EQ(read_only, pattern(4096, 2));
  EXPECT_EQ(writable, pattern(4096, 2));
}

TEST_F(RawAccessTest, APciImportServesRdmaWithNoMoreThanItsPciPermission) {
  const Peer owner(owner_of_two_patterns);
  const Mmap read_only = import_mmap(dev.get(), owner.receive_bytes());
  const Mmap writable = import_mmap(dev.get(), owner.receive_bytes());
  const auto whole = [&](const Mmap& mmap) {
    ibv_sge all{reinterpret_cast<uintptr_t>(start_of(mmap.get())), 4096};
    EXPECT_OK(doca_mmap_get_mkey(mmap.get(), dev.get(), &all.lkey));
    return all;
  };
  const auto write = [&](const Mmap& from, const Mmap& to) {
    const Mmap remote = import_mmap(dev.get(), export_rdma(to.get(), dev.get()));
    return write_with_verbs(pd, whole(from), start_of(remote.get()), whole(remote).lkey);
  };

  EXPECT_EQ(write(writable, read_only), IBV_WC_REM_ACCESS_ERR);
  EXPECT_EQ(take_broken_rule(), "verbs.remote-access");
  EXPECT_EQ(write(read_only, writable), IBV_WC_SUCCESS);

  owner.signal();
}

TEST_F(RawAccessTest, AUmemsIdIsItsKey) {
  using Umem = Held<doca_umem, doca_umem_destroy>;
  const auto registered = [&](std::vector<uint8_t>& bytes, uint32_t access) {
    doca_umem* umem = nullptr;
    EXPECT_OK(doca_umem_create(dev.get(), bytes.data(), bytes.size(), access, &umem));
    return Umem(umem);
  };
  const Umem from = registered(source, 0), to = registered(memory, rdma_access);
  EXPECT_EQ(ask(doca_umem_get_address, to), memory.data());
  EXPECT_EQ(ask(doca_umem_get_size, to), memory.size());

  EXPECT_EQ(write_with_verbs(pd, source_with(ask(doca_umem_get_id, from)), memory.data(),
                             ask(doca_umem_get_id, to)),
            IBV_WC_SUCCESS);

  EXPECT_EQ(memory, source);
}

TEST_F(RawAccessTest, AUarIsATokenWithNoPageAndThereIsNoGpu) {
  std::array<Held<doca_uar, doca_uar_destroy>, 2> uars;
  for (auto& held : uars) {
    doca_uar* uar = nullptr;
    ASSERT_OK(doca_uar_create(dev.get(), DOCA_UAR_ALLOCATION_TYPE_NONCACHE, &uar));
    held.reset(uar);
  }
  EXPECT_NE(ask(doca_uar_id_get, uars[0]), ask(doca_uar_id_get, uars[1]));
  doca_umem* umem = nullptr;
  void* page = nullptr;
  for (const doca_error_t result :
       {doca_uar_page_get(uars[0].get(), &page), doca_uar_reg_addr_get(uars[0].get(), &page),
        doca_umem_gpu_create(nullptr, dev.get(), memory.data(), 8, 0, &umem)}) {
    EXPECT_REFUSED(result, DOCA_ERROR_NOT_SUPPORTED, "hardware.not-modelled");
  }
}

TEST_F(RawAccessTest, AnMmapsDpaHandleIsItsKey) {
  const Mmap from = started_mmap(dev.get(), source),
             to = started_mmap(dev.get(), memory, rdma_access);
  uint32_t lkey = 0, rkey = 0;
  ASSERT_OK(doca_mmap_dev_get_dpa_handle(from.get(), dev.get(), &lkey));
  ASSERT_OK(doca_mmap_dev_get_dpa_handle(to.get(), dev.get(), &rkey));

  EXPECT_EQ(write_with_verbs(pd, source_with(lkey), memory.data(), rkey), IBV_WC_SUCCESS);

  EXPECT_EQ(memory, source);
}

}  // namespace
}  // namespace softdpu::test
