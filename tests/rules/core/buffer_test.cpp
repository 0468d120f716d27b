// SPDX-License-Identifier: Apache-2.0
// The rules of buffers, inventories and pools.

#include <doca_buf_pool.h>
#include "twins.hpp"

namespace softdpu::test {
namespace {

struct WithInventory : MemoryTest {
  Buf take(size_t offset = 0) const { return empty_buf(inventory.get(), mmap.get(), offset, 64); }
  doca_error_t try_to_take(size_t offset, size_t length) const {
    Buf buf;
    return doca_buf_inventory_buf_get_by_addr(inventory.get(), mmap.get(),
                                              start_of(mmap.get()) + offset, length, Into(buf));
  }

  Mmap mmap = started_mmap(dev.get(), memory);
  Inventory inventory = started_inventory();
};

RULE_CASE_F(WithInventory, ReleasingABufferTwice, "buf.released") {
  doca_buf* buf = take().release();
  if (faulty) doca_buf_dec_refcount(buf, nullptr);
  FAILS_IF_FAULTY(doca_buf_dec_refcount(buf, nullptr));
}

RULE_CASE_F(WithInventory, ReleasingTheMiddleOfAList, "buf.not-head") {
  const Buf head = take();
  doca_buf* second = chain(head.get(), take(64));
  if (!faulty) doca_buf_unchain_list(head.get(), second);
  FAILS_IF_FAULTY(doca_buf_dec_refcount(second, nullptr));
}

RULE_CASE_F(WithInventory, TakingAReferenceForEachUseAndKeepingIt, "buf.count-overflow") {
  const Buf buf = take();
  int kept = 0;
  for (int use = 0; use < 70'000 && doca_buf_inc_refcount(buf.get(), nullptr) == DOCA_SUCCESS;
       ++use) {
    ++kept;
    if (!faulty && release_buf(buf.get()) == DOCA_SUCCESS) --kept;
  }
  EXPECT_EQ(kept, faulty ? UINT16_MAX - 1 : 0);
  while (kept-- > 0) release_buf(buf.get());
}

RULE_CASE_F(WithInventory, ChainingASharedBuffer, "buf.chained-while-shared") {
  const Buf head = take(), second = take(64);
  if (faulty) doca_buf_inc_refcount(second.get(), nullptr);
  FAILS_IF_FAULTY(doca_buf_chain_list(head.get(), second.get()));
  EXPECT_OK(faulty ? release_buf(second.get()) : doca_buf_unchain_list(head.get(), second.get()));
}

RULE_CASE_F(WithInventory, SwappingTheArgumentsOfUnchain, "buf.bad-list") {
  const Buf head = take(), second = take(64);
  ASSERT_OK(doca_buf_chain_list(head.get(), second.get()));
  if (faulty) FAILS_IF_FAULTY(doca_buf_unchain_list(second.get(), head.get()));
  EXPECT_OK(doca_buf_unchain_list(head.get(), second.get()));
}

RULE_CASE_F(WithInventory, TakingABufferPastTheEndOfItsMmap, "buf.outside-mmap") {
  FAILS_IF_FAULTY(try_to_take(64, faulty ? memory.size() : memory.size() - 64));
}

RULE_CASE_F(WithInventory, SettingMoreDataThanABufferHolds, "buf.data-outside-buffer") {
  FAILS_IF_FAULTY(doca_buf_set_data(take().get(), memory.data(), faulty ? 65 : 64));
}

RULE_CASE_F(WithInventory, TakingABufferFromAStoppedMmap, "buf.mmap-not-started") {
  if (faulty) doca_mmap_stop(mmap.get());
  FAILS_IF_FAULTY(try_to_take(0, 64));
}

RULE_CASE_F(WithInventory, StoppingAnMmapBeforeReleasingItsBuffer, "mmap.buffers-remain") {
  Buf buf = take();
  if (!faulty) buf.reset();
  FAILS_IF_FAULTY(doca_mmap_stop(mmap.get()));
}

RULE_CASE(CreatingAnEmptyInventory, "buffers.bad-size") {
  Inventory inventory;
  FAILS_IF_FAULTY(doca_buf_inventory_create(faulty ? 0 : 16, Into(inventory)));
}

RULE_CASE(SizingAnInventoryInBytes, "buffers.too-many") {
  const size_t bytes = 1 << 30, buffer_size = 1 << 20;
  Inventory inventory;
  FAILS_IF_FAULTY(doca_buf_inventory_create(faulty ? bytes : bytes / buffer_size, Into(inventory)));
}

RULE_CASE_F(WithInventory, TakingFromAnInventoryBeforeStart, "buffers.not-started") {
  ASSERT_OK(doca_buf_inventory_create(16, Into(inventory)));
  if (!faulty) doca_buf_inventory_start(inventory.get());
  FAILS_IF_FAULTY(try_to_take(0, 64));
}

RULE_CASE_F(WithInventory, DestroyingAnInventoryBeforeItsBuffer, "buffers.still-taken") {
  Buf buf = take();
  if (faulty) FAILS_IF_FAULTY(doca_buf_inventory_destroy(inventory.get()));
  buf.reset();
  inventory.reset();
}

/// A pool of 4 elements that take up half of the mmap. It is not started.
struct WithPool : WithInventory {
  WithPool() { EXPECT_OK(doca_buf_pool_create(4, 512, mmap.get(), Into(pool))); }
  Held<doca_buf_pool, doca_buf_pool_destroy> pool;
};

RULE_CASE_F(WithPool, AligningAPoolAfterStart, "buffers.set-before-start") {
  if (faulty) doca_buf_pool_start(pool.get());
  FAILS_IF_FAULTY(doca_buf_pool_set_element_alignment(pool.get(), 64));
}

RULE_CASE_F(WithPool, GivingAMaskAsAnAlignment, "buf-pool.bad-alignment") {
  FAILS_IF_FAULTY(doca_buf_pool_set_element_alignment(pool.get(), faulty ? 63 : 64));
}

RULE_CASE_F(WithPool, LeavingNoRoomForAPoolsAlignment, "buf-pool.mmap-too-small") {
  ASSERT_OK(doca_buf_pool_set_element_alignment(pool.get(), faulty ? 4096 : 512));
  FAILS_IF_FAULTY(doca_buf_pool_start(pool.get()));
}

}  // namespace
}  // namespace softdpu::test
