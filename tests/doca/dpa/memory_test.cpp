// SPDX-License-Identifier: Apache-2.0
#include "fixture.hpp"

namespace softdpu::test {
namespace {

using DpaHeap = DpaTest;

TEST_F(DpaHeap, TheHostAndKernelsSeeTheSameAlignedBytes) {
  const DpaMemory memory(dpa, 100'001);
  std::vector<uint8_t> expected = pattern(memory.size(), 1);
  memory.write(expected);

  rpc(dpa, invert_bytes, memory.address(), memory.size());
  EXPECT_OK(doca_dpa_memset(dpa, memory.address() + 10, 0x1a5, 3));

  for (uint8_t& byte : expected) byte ^= 0xff;
  std::fill_n(expected.begin() + 10, 3, 0xa5);
  EXPECT_EQ(memory.bytes(), expected);
  EXPECT_EQ(memory.address() % 64, 0);
}

TEST_F(DpaHeap, CopiesStayInsideOneAllocationOfTheirContext) {
  const DpaMemory memory(dpa, 16);
  const Dpa other = started_dpa(dev.get(), dpa_test_app);
  std::vector<uint8_t> host(32, 7);
  const auto refused = [](doca_error_t code) {
    EXPECT_REFUSED(code, DOCA_ERROR_INVALID_VALUE, "dpa.range-in-heap");
  };

  refused(doca_dpa_h2d_memcpy(dpa, memory.address() + 8, host.data(), 9));
  EXPECT_THAT(last_report(), HasSubstr("9 bytes at offset 8 overrun the allocation of 16 bytes"));
  refused(doca_dpa_d2h_memcpy(dpa, host.data(), memory.address() - 1, 2));
  refused(doca_dpa_memset(dpa, memory.address(), 1, SIZE_MAX));
  refused(doca_dpa_memset(dpa, reinterpret_cast<uintptr_t>(host.data()), 1, 1));
  refused(doca_dpa_memset(other.get(), memory.address(), 1, 1));
  EXPECT_EQ(memory.bytes(), std::vector<uint8_t>(16, 0));
  EXPECT_EQ(host, std::vector<uint8_t>(32, 7));
}

TEST_F(DpaHeap, TheHostMayCopyToADeviceGlobal) {
  uint64_t value = 41;
  EXPECT_OK(doca_dpa_h2d_memcpy(dpa, rpc(dpa, counter_address), &value, sizeof value));
  EXPECT_EQ(rpc(dpa, next_count), 42);
}

TEST_F(DpaHeap, OnlyAnAllocationIsFreedAndOnlyOnce) {
  uint64_t address = 0;
  ASSERT_OK(doca_dpa_mem_alloc(dpa, 128, &address));
  EXPECT_REFUSED(doca_dpa_mem_free(dpa, address + 64), DOCA_ERROR_INVALID_VALUE,
                 "dpa.free-allocation");
  EXPECT_OK(doca_dpa_mem_free(dpa, address));
  EXPECT_REFUSED(doca_dpa_mem_free(dpa, address), DOCA_ERROR_INVALID_VALUE, "dpa.free-allocation");
  EXPECT_REFUSED(doca_dpa_mem_alloc(dpa, 0, &address), DOCA_ERROR_INVALID_VALUE,
                 "dpa.value-in-range");
}

SOFTDPU_PEER(small_heap) {
  const Bench bench;
  uint64_t first = 0, second = 1;
  EXPECT_OK(doca_dpa_mem_alloc(bench.dpa, 40'000, &first));
  for (const size_t size : {size_t{30'000}, SIZE_MAX}) {
    EXPECT_REFUSED(doca_dpa_mem_alloc(bench.dpa, size, &second), DOCA_ERROR_NO_MEMORY,
                   "dpa.heap-full");
    EXPECT_EQ(second, 0);
  }
  EXPECT_OK(doca_dpa_mem_free(bench.dpa, first));
  EXPECT_OK(doca_dpa_mem_alloc(bench.dpa, 65'536, &second));
}

TEST(DpaHeapLimit, IsTheProfiles) {
  EXPECT_EQ(Peer(small_heap, {profile_with("dpa_heap_size: 65536")}).join(), 0);
}

#ifdef __SANITIZE_ADDRESS__
void overrun_the_heap() {
  const Bench bench;
  const DpaMemory memory(bench.dpa, 10), neighbour(bench.dpa, 10);
  rpc(bench.dpa, invert_bytes, memory.address(), uint64_t{11});
}

TEST(DpaHeapDeathTest, AddressSanitizerNamesTheLineOfAnOverrun) {
  EXPECT_DEATH(overrun_the_heap(), "heap-buffer-overflow.*invert_bytes [^ ]*call_kernels.c:[0-9]+");
}
#endif

TEST_F(DpaHeap, BufferCopiesStartAtTheBuffersData) {
  std::vector<uint8_t> host = pattern(96, 2);
  const std::vector<uint8_t> original = host;
  const DpaMemory memory(dpa, 32);
  const Mmap mmap = started_mmap(dev.get(), host);
  const Inventory inventory = started_inventory();
  const Buf source = full_buf(inventory.get(), mmap.get(), 8, 32);
  const Buf destination = empty_buf(inventory.get(), mmap.get(), 64, 24);

  EXPECT_OK(doca_dpa_h2d_buf_memcpy(dpa, memory.address(), source.get(), 32));
  EXPECT_REFUSED(doca_dpa_d2h_buf_memcpy(dpa, destination.get(), memory.address(), 25),
                 DOCA_ERROR_INVALID_VALUE, "dpa.range-in-buffer");
  EXPECT_EQ(host, original);
  EXPECT_OK(doca_dpa_d2h_buf_memcpy(dpa, destination.get(), memory.address(), 24));

  std::vector<uint8_t> expected = original;
  std::copy_n(original.begin() + 8, 24, expected.begin() + 64);
  EXPECT_EQ(memory.bytes(), std::vector(original.begin() + 8, original.begin() + 40));
  EXPECT_EQ(host, expected);
}

TEST_F(DpaHeap, AnExternalPointerReachesTheHostWithinItsMmap) {
  AlignedVector<uint64_t> host(16, 5);
  const Mmap mmap = started_mmap(dev.get(), host);
  const uint32_t handle = dpa_handle(mmap.get(), dev.get());

  EXPECT_EQ(rpc(dpa, swap_external, handle, &host[8], uint64_t{6}), 5);
  EXPECT_EQ(host[8], 6);
  EXPECT_FAULT("access.out-of-range", dpa, swap_external, handle, host.data() + 16, uint64_t{6});
}

TEST_F(DpaHeap, AnImportHasNoExternalPointer) {
  AlignedVector<uint64_t> host(16);
  const Mmap exported = started_mmap(dev.get(), host, rdma_access);
  const Mmap imported = import_mmap(dev.get(), export_rdma(exported.get(), dev.get()));
  EXPECT_FAULT("dpa.external-is-local", dpa, swap_external, dpa_handle(imported.get(), dev.get()),
               host.data(), uint64_t{6});
}

TEST_F(DpaHeap, AHashTableHoldsItsSizeRoundedUpAndNoMore) {
  doca_dpa_hash_table* table = nullptr;
  EXPECT_REFUSED(doca_dpa_hash_table_create(dpa, 0, &table), DOCA_ERROR_INVALID_VALUE,
                 "dpa.value-in-range");
  ASSERT_OK(doca_dpa_hash_table_create(dpa, 3, &table));
  const uint64_t handle = fetch_dpa_handle(doca_dpa_hash_table_get_dpa_handle, table);

  for (const uint32_t key : {0U, 4U, 8U, UINT32_MAX})
    rpc(dpa, table_add, handle, key, ~uint64_t{key});
  rpc(dpa, table_add, handle, 4U, uint64_t{44});
  rpc(dpa, table_remove, handle, 8U);
  rpc(dpa, table_remove, handle, 9U);
  rpc(dpa, table_add, handle, 12U, uint64_t{1212});

  EXPECT_EQ(rpc(dpa, table_find, handle, 0U), UINT64_MAX);
  EXPECT_EQ(rpc(dpa, table_find, handle, 4U), 44);
  EXPECT_EQ(rpc(dpa, table_find, handle, 8U), 0);
  EXPECT_EQ(rpc(dpa, table_find, handle, 12U), 1212);
  EXPECT_EQ(rpc(dpa, table_find, handle, UINT32_MAX), 0xffffffff00000000);
  EXPECT_FAULT("dpa.hash-table-full", dpa, table_add, handle, 13U, uint64_t{1});
  EXPECT_OK(doca_dpa_hash_table_destroy(table));
}

TEST_F(DpaHeap, AHashTableIsDestroyedOnlyWhileItsContextIsStarted) {
  const Dpa other = started_dpa(dev.get(), dpa_test_app);
  doca_dpa_hash_table* table = nullptr;
  ASSERT_OK(doca_dpa_hash_table_create(other.get(), 1, &table));
  EXPECT_OK(doca_dpa_stop(other.get()));
  EXPECT_REFUSED(doca_dpa_hash_table_destroy(table), DOCA_ERROR_BAD_STATE, "dpa.must-be-started");
  EXPECT_OK(doca_dpa_start(other.get()));
  EXPECT_OK(doca_dpa_hash_table_destroy(table));
}

}  // namespace
}  // namespace softdpu::test
