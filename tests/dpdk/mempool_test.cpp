// SPDX-License-Identifier: Apache-2.0
#include <cstring>

#include "doca/dma/copier.hpp"
#include "fixture.hpp"

namespace softdpu::test {
namespace {

class DpdkMempool : public DpdkTest {
 protected:
  static constexpr unsigned pool_size = 63;

  void SetUp() override {
    DpdkTest::SetUp();
    ASSERT_GE(start_eal({"-l0", "--no-pci"}), 0);
    pool = new_pool("pool");
    ASSERT_OK(doca_dpdk_mempool_create(pool, &bridge));
    copier.emplace();
  }
  void TearDown() override {
    EXPECT_EQ(rte_mempool_in_use_count(pool), 0U);
    EXPECT_OK(doca_dpdk_mempool_destroy(bridge));
    copier.reset();
    DpdkTest::TearDown();
  }

  static rte_mempool* new_pool(const char* name) {
    return rte_pktmbuf_pool_create(name, pool_size, 0, 0, RTE_MBUF_DEFAULT_BUF_SIZE, SOCKET_ID_ANY);
  }
  void start() const {
    ASSERT_OK(doca_dpdk_mempool_dev_add(bridge, copier->dev.get()));
    ASSERT_OK(doca_dpdk_mempool_start(bridge));
  }

  /// A chain, with an mbuf for each 100 bytes.
  Mbuf mbuf_of(const Bytes& bytes) const {
    Mbuf head(rte_pktmbuf_alloc(pool), rte_pktmbuf_free);
    for (size_t offset = 0; offset < bytes.size(); offset += 100) {
      if (offset != 0) rte_pktmbuf_chain(head.get(), rte_pktmbuf_alloc(pool));
      std::memcpy(rte_pktmbuf_append(head.get(), 100), &bytes[offset], 100);
    }
    return head;
  }
  Buf buf_of(const Mbuf& mbuf) const {
    doca_buf* buf = nullptr;
    EXPECT_OK(doca_dpdk_mempool_mbuf_to_buf(bridge, copier->inventory.get(), mbuf.get(), &buf));
    return Buf(buf);
  }
  unsigned mbufs_in_use() const { return rte_mempool_in_use_count(pool); }

  rte_mempool* pool = nullptr;
  doca_dpdk_mempool* bridge = nullptr;
  std::optional<Copier> copier;
};

TEST_F(DpdkMempool, DmaGathersAFreedChainIntoAnotherMbuf) {
  start();
  const Bytes bytes = pattern(300, 1);
  const Mbuf target = mbuf_of({});
  const Buf from = buf_of(mbuf_of(bytes)), to = buf_of(target);
  ASSERT_EQ(mbufs_in_use(), 4U);

  ASSERT_OK(doca_task_submit(copier->new_task(from, to)));
  ASSERT_TRUE(copier->engine.sleep_until([&] { return !copier->log.endings.empty(); }));

  const auto* const data = rte_pktmbuf_mtod(target, const uint8_t*);
  EXPECT_EQ(Bytes(data, data + data_length(to.get())), bytes);
  EXPECT_EQ(target->data_len, 0);
  void* head = nullptr;
  size_t length = 0;
  EXPECT_OK(doca_buf_get_head(to.get(), &head));
  EXPECT_OK(doca_buf_get_len(to.get(), &length));
  EXPECT_EQ(head, target->buf_addr);
  EXPECT_EQ(length, target->buf_len);
}

TEST_F(DpdkMempool, EachBufferAndDuplicateHoldsItsMbuf) {
  start();
  Buf original = buf_of(mbuf_of(pattern(200, 1)));
  doca_buf *copy = nullptr, *second = nullptr;
  ASSERT_OK(doca_buf_inventory_buf_dup(copier->inventory.get(), original.get(), &copy));
  original.reset();
  EXPECT_EQ(mbufs_in_use(), 2U);

  ASSERT_OK(doca_buf_get_next_in_list(copy, &second));
  ASSERT_OK(doca_buf_unchain_list(copy, second));
  EXPECT_OK(release_buf(copy));
  EXPECT_EQ(mbufs_in_use(), 1U);
  EXPECT_EQ(doca_dpdk_mempool_destroy(bridge), DOCA_ERROR_IN_USE);
  EXPECT_OK(release_buf(second));
}

TEST_F(DpdkMempool, AnIndirectMbufGivesItsOwnDataAndHoldsTheDirectOne) {
  start();
  const Bytes bytes = pattern(100, 1);
  rte_mempool* const clones = new_pool("clones");
  Mbuf clone(rte_pktmbuf_clone(mbuf_of(bytes).get(), clones), rte_pktmbuf_free);
  rte_pktmbuf_adj(clone.get(), 40);

  const Buf buf = buf_of(clone);
  clone.reset();

  EXPECT_EQ(rte_mempool_in_use_count(clones), 0U);
  EXPECT_EQ(mbufs_in_use(), 1U);
  void* data = nullptr;
  ASSERT_OK(doca_buf_get_data(buf.get(), &data));
  EXPECT_EQ(
      Bytes(static_cast<uint8_t*>(data), static_cast<uint8_t*>(data) + data_length(buf.get())),
      slice(bytes, 40, 60));
}

TEST_F(DpdkMempool, AFailedConversionKeepsNothing) {
  start();
  const Inventory two = started_inventory(2);
  const Mbuf three = mbuf_of(pattern(300, 1)), mixed = mbuf_of(pattern(100, 1));
  rte_pktmbuf_chain(mixed.get(), rte_pktmbuf_alloc(new_pool("other")));
  doca_buf* buf = nullptr;

  EXPECT_EQ(doca_dpdk_mempool_mbuf_to_buf(bridge, two.get(), three.get(), &buf),
            DOCA_ERROR_NO_MEMORY);
  EXPECT_EQ(doca_dpdk_mempool_mbuf_to_buf(bridge, two.get(), mixed.get(), &buf),
            DOCA_ERROR_INVALID_VALUE);
  EXPECT_EQ(doca_dpdk_mempool_mbuf_to_buf(bridge, two.get(), nullptr, &buf),
            DOCA_ERROR_INVALID_VALUE);

  EXPECT_EQ(buf, nullptr);
  EXPECT_EQ(rte_mbuf_refcnt_read(three.get()), 1);
  EXPECT_EQ(rte_mbuf_refcnt_read(mixed.get()), 1);
}

TEST_F(DpdkMempool, ItNeedsADeviceAndKeepsToItsPermissions) {
  EXPECT_EQ(doca_dpdk_mempool_start(bridge), DOCA_ERROR_INVALID_VALUE);
  EXPECT_EQ(doca_dpdk_mempool_set_permissions(bridge, pci_access), DOCA_ERROR_INVALID_VALUE);
  ASSERT_OK(doca_dpdk_mempool_set_permissions(bridge, DOCA_ACCESS_FLAG_LOCAL_READ_ONLY));
  start();
  const Buf from = buf_of(mbuf_of(pattern(100, 1))), to = buf_of(mbuf_of({}));
  doca_task* const task = copier->new_task(from, to);

  EXPECT_EQ(doca_task_try_submit(task), DOCA_ERROR_INVALID_VALUE);

  EXPECT_EQ(take_broken_rule(), "access.read-only");
  doca_task_free(task);
}

}  // namespace
}  // namespace softdpu::test
