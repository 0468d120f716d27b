// SPDX-License-Identifier: Apache-2.0
#include <doca_buf_pool.h>

#include "doca/memory/fixture.hpp"

namespace softdpu::test {
namespace {

using Pool = Held<doca_buf_pool, doca_buf_pool_destroy>;

struct BufferTest : MemoryTest {
  Buf empty(size_t offset, size_t length) {
    return empty_buf(inventory.get(), mmap.get(), offset, length);
  }
  Buf full(size_t offset, size_t length) {
    return full_buf(inventory.get(), mmap.get(), offset, length);
  }
  doca_error_t try_take(uint8_t* head, size_t length, uint8_t* data, size_t data_length) {
    doca_buf* buf = nullptr;
    const doca_error_t result = doca_buf_inventory_buf_get_by_args(
        inventory.get(), mmap.get(), head, length, data, data_length, &buf);
    const Buf taken(buf);
    return result;
  }
  uint32_t available() { return ask(doca_buf_inventory_get_num_free_elements, inventory); }

  /// Head, length, data and data length, with addresses as offsets into the memory.
  using Layout = std::array<size_t, 4>;
  Layout layout(const doca_buf* buf) {
    const auto offset = [&](void* address) -> size_t {
      return static_cast<uint8_t*>(address) - memory.data();
    };
    return {offset(ask(doca_buf_get_head, buf)), ask(doca_buf_get_len, buf),
            offset(ask(doca_buf_get_data, buf)), data_length(buf)};
  }

  Pool new_pool(size_t count, size_t size, const Mmap& over) {
    doca_buf_pool* pool = nullptr;
    EXPECT_OK(doca_buf_pool_create(count, size, over.get(), &pool));
    return Pool(pool);
  }
  Buf take_from(const Pool& pool) { return Buf(ask(doca_buf_pool_buf_alloc, pool)); }

  Mmap mmap = started_mmap(dev.get(), memory);
  Inventory inventory = started_inventory(4);
};

TEST_F(BufferTest, EachOfAHundredThousandHandlesNamesItsOwnBuffer) {
  constexpr size_t count = 100'000;
  inventory = started_inventory(count);
  std::vector<Buf> taken;
  for (size_t index = 0; index < count; ++index) taken.push_back(full(index % 4001, 1));
  for (size_t index = 0; index < count; ++index) {
    ASSERT_EQ(layout(taken[index].get())[0], index % 4001);
  }

  const std::array stale{taken.front().get(), taken.back().get()};
  taken.clear();
  inventory.reset();
  for (doca_buf* buf : stale) {
    EXPECT_REFUSED(doca_buf_reset_data_len(buf), DOCA_ERROR_INVALID_VALUE, "handle.destroyed");
  }
}

TEST_F(BufferTest, TheDataSectionMovesOnlyWithinTheBuffer) {
  EXPECT_EQ(layout(full(10, 100).get()), (Layout{10, 100, 10, 100}));
  const Buf buf = empty(10, 100);
  EXPECT_EQ(layout(buf.get()), (Layout{10, 100, 10, 0}));

  ASSERT_OK(doca_buf_set_data(buf.get(), &memory[30], 5));
  ASSERT_OK(doca_buf_set_data_len(buf.get(), 80));
  EXPECT_REFUSED(doca_buf_set_data_len(buf.get(), 81), DOCA_ERROR_INVALID_VALUE,
                 "buf.data-outside-buffer");
  EXPECT_REFUSED(doca_buf_set_data(buf.get(), &memory[9], 1), DOCA_ERROR_INVALID_VALUE,
                 "buf.data-outside-buffer");
  EXPECT_EQ(layout(buf.get()), (Layout{10, 100, 30, 80}));

  ASSERT_OK(doca_buf_reset_data_len(buf.get()));
  EXPECT_EQ(layout(buf.get()), (Layout{10, 100, 30, 0}));
}

TEST_F(BufferTest, OneMustLieInsideAStartedMmap) {
  uint8_t* last = &memory.back();
  EXPECT_OK(try_take(last, 1, last, 1));
  EXPECT_REFUSED(try_take(last, 2, last, 0), DOCA_ERROR_INVALID_VALUE, "buf.outside-mmap");
  EXPECT_REFUSED(try_take(last, SIZE_MAX, last, 0), DOCA_ERROR_INVALID_VALUE, "buf.outside-mmap");
  EXPECT_REFUSED(try_take(memory.data(), 8, last, 1), DOCA_ERROR_INVALID_VALUE,
                 "buf.data-outside-buffer");
  ASSERT_OK(doca_mmap_stop(mmap.get()));
  EXPECT_REFUSED(try_take(last, 1, last, 1), DOCA_ERROR_BAD_STATE, "buf.mmap-not-started");
  EXPECT_EQ(available(), 4U);
}

TEST_F(BufferTest, ReuseAimsItElsewhereInItsMmap) {
  const Buf buf = empty(0, 8);
  ASSERT_OK(doca_buf_inventory_buf_reuse_by_data(buf.get(), &memory[100], 50));
  EXPECT_EQ(layout(buf.get()), (Layout{100, 50, 100, 50}));
  ASSERT_OK(doca_buf_inventory_buf_reuse_by_addr(buf.get(), &memory[200], 60));
  EXPECT_REFUSED(doca_buf_inventory_buf_reuse_by_addr(buf.get(), &memory[4000], 97),
                 DOCA_ERROR_INVALID_VALUE, "buf.outside-mmap");
  EXPECT_EQ(layout(buf.get()), (Layout{200, 60, 200, 0}));
}

TEST_F(BufferTest, ReuseMayPutTheDataAnywhereWithinTheNewRange) {
  const Buf buf = empty(0, 8);

  ASSERT_OK(doca_buf_inventory_buf_reuse_by_args(buf.get(), &memory[100], 50, &memory[110], 40));
  EXPECT_REFUSED(
      doca_buf_inventory_buf_reuse_by_args(buf.get(), &memory[200], 50, &memory[210], 41),
      DOCA_ERROR_INVALID_VALUE, "buf.data-outside-buffer");

  EXPECT_EQ(layout(buf.get()), (Layout{100, 50, 110, 40}));
}

TEST_F(BufferTest, ItGoesBackWithItsLastReference) {
  doca_buf* buf = empty(0, 8).release();
  uint16_t before = 0;
  ASSERT_OK(doca_buf_inc_refcount(buf, &before));
  EXPECT_EQ(before, 1);
  ASSERT_OK(doca_buf_dec_refcount(buf, &before));
  EXPECT_EQ(before, 2);
  EXPECT_EQ(available(), 3U);

  ASSERT_OK(doca_buf_dec_refcount(buf, nullptr));

  EXPECT_EQ(available(), 4U);
  EXPECT_EQ(ask(doca_buf_get_refcount, buf), 0);
  EXPECT_REFUSED(doca_buf_dec_refcount(buf, nullptr), DOCA_ERROR_BAD_STATE, "buf.released");
  EXPECT_REFUSED(doca_buf_inc_refcount(buf, nullptr), DOCA_ERROR_BAD_STATE, "buf.released");
  EXPECT_EQ(available(), 4U);
}

TEST_F(BufferTest, TheCountStopsAtItsLargestValue) {
  const Buf buf = empty(0, 8);
  for (int count = 1; count < UINT16_MAX; ++count) doca_buf_inc_refcount(buf.get(), nullptr);
  EXPECT_REFUSED(doca_buf_inc_refcount(buf.get(), nullptr), DOCA_ERROR_TOO_BIG,
                 "buf.count-overflow");
  EXPECT_EQ(ask(doca_buf_get_refcount, buf), UINT16_MAX);
  for (int count = 1; count < UINT16_MAX; ++count) doca_buf_dec_refcount(buf.get(), nullptr);
}

TEST_F(BufferTest, AListIsWalkedAndReleasedFromItsHead) {
  Buf head = empty(0, 8);
  EXPECT_FALSE(ask(doca_buf_is_in_list, head));
  doca_buf* middle = chain(head.get(), empty(8, 8));
  doca_buf* tail = empty(16, 8).release();
  ASSERT_OK(doca_buf_chain_list_tail(head.get(), middle, tail));

  EXPECT_EQ(ask(doca_buf_get_list_len, head), 3U);
  EXPECT_EQ(ask(doca_buf_get_next_in_list, head), middle);
  EXPECT_EQ(ask(doca_buf_get_next_in_list, tail), nullptr);
  EXPECT_EQ(ask(doca_buf_get_last_in_list, head), tail);
  EXPECT_TRUE(ask(doca_buf_is_first_in_list, head) && ask(doca_buf_is_in_list, head));
  EXPECT_TRUE(ask(doca_buf_is_last_in_list, tail) && ask(doca_buf_is_in_list, tail));
  EXPECT_FALSE(ask(doca_buf_is_first_in_list, middle) || ask(doca_buf_is_last_in_list, middle));
  uint32_t length = 0;
  EXPECT_REFUSED(doca_buf_get_list_len(middle, &length), DOCA_ERROR_NOT_PERMITTED, "buf.not-head");
  EXPECT_REFUSED(doca_buf_inc_refcount(middle, nullptr), DOCA_ERROR_NOT_PERMITTED, "buf.not-head");
  EXPECT_REFUSED(doca_buf_dec_refcount(tail, nullptr), DOCA_ERROR_NOT_PERMITTED, "buf.not-head");

  head.reset();
  EXPECT_EQ(available(), 4U);
  EXPECT_EQ(ask(doca_mmap_get_num_bufs, mmap), 0U);
}

TEST_F(BufferTest, ChainingRefusesSharedBuffersAndLoops) {
  const Buf head = empty(0, 8), other = empty(8, 8);
  doca_buf* tail = chain(head.get(), empty(16, 8));
  const auto invalid = DOCA_ERROR_INVALID_VALUE;

  EXPECT_REFUSED(doca_buf_chain_list(head.get(), head.get()), invalid, "buf.bad-list");
  EXPECT_REFUSED(doca_buf_chain_list(other.get(), tail), DOCA_ERROR_NOT_PERMITTED, "buf.not-head");
  EXPECT_REFUSED(doca_buf_chain_list_tail(head.get(), head.get(), other.get()), invalid,
                 "buf.bad-list");
  EXPECT_REFUSED(doca_buf_chain_list_tail(other.get(), tail, head.get()), invalid, "buf.bad-list");
  ASSERT_OK(doca_buf_inc_refcount(other.get(), nullptr));
  const Buf second_reference(other.get());
  EXPECT_REFUSED(doca_buf_chain_list(head.get(), other.get()), DOCA_ERROR_NOT_PERMITTED,
                 "buf.chained-while-shared");
  EXPECT_EQ(ask(doca_buf_get_list_len, head), 2U);
}

TEST_F(BufferTest, UnchainingMakesTwoLists) {
  const Buf head = empty(0, 8), stranger = empty(24, 8);
  doca_buf* middle = chain(head.get(), empty(8, 8));
  chain(head.get(), empty(16, 8));
  for (doca_buf* outsider : {stranger.get(), head.get()}) {
    EXPECT_REFUSED(doca_buf_unchain_list(head.get(), outsider), DOCA_ERROR_INVALID_VALUE,
                   "buf.bad-list");
  }

  ASSERT_OK(doca_buf_unchain_list(head.get(), middle));

  const Buf rest(middle);
  EXPECT_EQ(ask(doca_buf_get_list_len, head), 1U);
  EXPECT_EQ(ask(doca_buf_get_list_len, rest), 2U);
  EXPECT_EQ(ask(doca_buf_get_refcount, rest), 1);
}

TEST_F(BufferTest, ADuplicateIsAWholeListOrNothing) {
  const Buf original = full(0, 8);
  doca_buf* second = chain(original.get(), empty(100, 50));
  doca_buf* made = nullptr;
  EXPECT_REFUSED(doca_buf_inventory_buf_dup(inventory.get(), second, &made),
                 DOCA_ERROR_NOT_PERMITTED, "buf.not-head");
  const Inventory small = started_inventory(1);
  EXPECT_EQ(doca_buf_inventory_buf_dup(small.get(), original.get(), &made), DOCA_ERROR_NO_MEMORY);

  ASSERT_OK(doca_buf_inventory_buf_dup(inventory.get(), original.get(), &made));

  const Buf copy(made);
  ASSERT_OK(doca_buf_reset_data_len(original.get()));
  EXPECT_EQ(layout(made), (Layout{0, 8, 0, 8}));
  EXPECT_EQ(layout(ask(doca_buf_get_next_in_list, made)), (Layout{100, 50, 100, 0}));
  EXPECT_EQ(ask(doca_mmap_get_num_bufs, mmap), 4U);
}

TEST_F(BufferTest, AnEmptyInventoryCanBeExpanded) {
  const std::array all{empty(0, 1), empty(1, 1), empty(2, 1), empty(3, 1)};
  EXPECT_EQ(try_take(memory.data(), 1, memory.data(), 0), DOCA_ERROR_NO_MEMORY);
  EXPECT_REFUSED(doca_buf_inventory_destroy(inventory.get()), DOCA_ERROR_IN_USE,
                 "buffers.still-taken");

  ASSERT_OK(doca_buf_inventory_expand(inventory.get(), 2));

  EXPECT_OK(try_take(memory.data(), 1, memory.data(), 0));
  EXPECT_EQ(ask(doca_buf_inventory_get_num_elements, inventory), 6U);
  EXPECT_EQ(layout(all[3].get()), (Layout{3, 1, 3, 0}));
}

TEST_F(BufferTest, AStoppedInventoryOnlyTakesBuffersBack) {
  Buf buf = empty(0, 8);
  ASSERT_OK(doca_buf_inventory_stop(inventory.get()));
  EXPECT_REFUSED(try_take(memory.data(), 1, memory.data(), 0), DOCA_ERROR_BAD_STATE,
                 "buffers.not-started");
  EXPECT_REFUSED(doca_buf_inventory_expand(inventory.get(), 1), DOCA_ERROR_BAD_STATE,
                 "buffers.not-started");
  buf.reset();
  EXPECT_EQ(available(), 4U);
  ASSERT_OK(doca_buf_inventory_set_user_data(inventory.get(), {.u64 = 5}));
  EXPECT_EQ(ask(doca_buf_inventory_get_user_data, inventory).u64, 5U);
}

TEST_F(BufferTest, AHandleEndsWithItsInventory) {
  doca_buf* stale = empty(0, 8).release();
  ASSERT_OK(release_buf(stale));
  inventory.reset();
  EXPECT_REFUSED(release_buf(stale), DOCA_ERROR_INVALID_VALUE, "handle.destroyed");
}

TEST_F(BufferTest, SizesMustBeAboveZeroAndWithinReason) {
  doca_buf_inventory* no_inventory = nullptr;
  doca_buf_pool* no_pool = nullptr;
  EXPECT_REFUSED(doca_buf_inventory_create(0, &no_inventory), DOCA_ERROR_INVALID_VALUE,
                 "buffers.bad-size");
  EXPECT_REFUSED(doca_buf_inventory_create(SIZE_MAX, &no_inventory), DOCA_ERROR_NO_MEMORY,
                 "buffers.too-many");
  EXPECT_REFUSED(doca_buf_pool_create(1, 0, mmap.get(), &no_pool), DOCA_ERROR_INVALID_VALUE,
                 "buffers.bad-size");
}

TEST_F(BufferTest, APoolHandsOutAlignedElementsUntilItIsEmpty) {
  const size_t aligned = 64 - reinterpret_cast<uintptr_t>(memory.data()) % 64 + 64;
  const Mmap exact = started_mmap(dev.get(), &memory[aligned - 3], 3 + 128 + 100);
  const Pool pool = new_pool(2, 100, exact);
  EXPECT_EQ(ask(doca_buf_pool_get_element_alignment, pool), 1U);
  ASSERT_OK(doca_buf_pool_set_element_alignment(pool.get(), 64));
  ASSERT_OK(doca_buf_pool_start(pool.get()));

  Buf first = take_from(pool);
  const Buf second = take_from(pool);

  EXPECT_EQ(layout(first.get()), (Layout{aligned, 100, aligned, 0}));
  EXPECT_EQ(layout(second.get()), (Layout{aligned + 128, 100, aligned + 128, 0}));
  doca_buf* none = nullptr;
  EXPECT_EQ(doca_buf_pool_buf_alloc(pool.get(), &none), DOCA_ERROR_EMPTY);
  EXPECT_EQ(ask(doca_buf_pool_get_num_elements, pool), 2U);
  EXPECT_EQ(ask(doca_buf_pool_get_num_free_elements, pool), 0U);
  EXPECT_REFUSED(doca_buf_pool_stop(pool.get()), DOCA_ERROR_IN_USE, "buffers.still-taken");
  EXPECT_REFUSED(doca_buf_pool_destroy(pool.get()), DOCA_ERROR_IN_USE, "buffers.still-taken");

  ASSERT_OK(doca_buf_inventory_buf_reuse_by_data(first.get(), &memory[aligned + 7], 9));
  first.reset();
  EXPECT_EQ(layout(take_from(pool).get()), (Layout{aligned, 100, aligned, 0}));
}

TEST_F(BufferTest, APoolMustFitAStartedMmap) {
  for (const size_t size : {size_t{2049}, SIZE_MAX}) {
    EXPECT_REFUSED(doca_buf_pool_start(new_pool(2, size, mmap).get()), DOCA_ERROR_INITIALIZATION,
                   "buf-pool.mmap-too-small");
  }
  const Pool pool = new_pool(2, 2048, mmap);
  ASSERT_OK(doca_buf_pool_start(pool.get()));
  mmap.reset();
  doca_buf* none = nullptr;
  EXPECT_REFUSED(doca_buf_pool_buf_alloc(pool.get(), &none), DOCA_ERROR_BAD_STATE,
                 "buf.mmap-not-started");
  EXPECT_REFUSED(doca_buf_pool_start(new_pool(1, 1, new_mmap()).get()), DOCA_ERROR_BAD_STATE,
                 "buf.mmap-not-started");
}

TEST_F(BufferTest, APoolIsConfiguredWhileItIsStopped) {
  const Pool pool = new_pool(2, 8, mmap);
  doca_buf* none = nullptr;
  EXPECT_REFUSED(doca_buf_pool_buf_alloc(pool.get(), &none), DOCA_ERROR_BAD_STATE,
                 "buffers.not-started");
  EXPECT_REFUSED(doca_buf_pool_set_element_alignment(pool.get(), 24), DOCA_ERROR_INVALID_VALUE,
                 "buf-pool.bad-alignment");
  ASSERT_OK(doca_buf_pool_start(pool.get()));
  EXPECT_REFUSED(doca_buf_pool_set_element_alignment(pool.get(), 8), DOCA_ERROR_BAD_STATE,
                 "buffers.set-before-start");
  EXPECT_REFUSED(doca_buf_pool_set_user_data(pool.get(), {.u64 = 9}), DOCA_ERROR_BAD_STATE,
                 "buffers.set-before-start");
  ASSERT_OK(doca_buf_pool_stop(pool.get()));
  ASSERT_OK(doca_buf_pool_set_user_data(pool.get(), {.u64 = 9}));
  EXPECT_EQ(ask(doca_buf_pool_get_user_data, pool).u64, 9U);
}

}  // namespace
}  // namespace softdpu::test
