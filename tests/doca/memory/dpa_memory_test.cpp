// SPDX-License-Identifier: Apache-2.0
#include <doca_buf_array.h>
#include <doca_umem.h>

#include <array>

#include "doca/memory/fixture.hpp"
#include "support/doca_dpa.hpp"

extern "C" {
extern doca_dpa_app* memory_test_app;
doca_dpa_func_t fill_array_element;
}

namespace softdpu::test {
namespace {

using BufArray = Held<doca_buf_arr, doca_buf_arr_destroy>;

struct DpaMemoryTest : MemoryTest {
  BufArray new_array(size_t count, const Mmap& mmap, size_t size, uint64_t offset) {
    doca_buf_arr* array = nullptr;
    EXPECT_OK(doca_buf_arr_create(count, &array));
    EXPECT_OK(doca_buf_arr_set_params(array, mmap.get(), size, offset));
    EXPECT_OK(doca_buf_arr_set_target_dpa(array, dpa.get()));
    return BufArray(array);
  }

  Dpa dpa = started_dpa(dev.get(), memory_test_app);
};

TEST_F(DpaMemoryTest, AKernelReachesEachElementOfAnArray) {
  alignas(64) std::array<uint8_t, 64 + 3 * 128> bytes{};
  const Mmap mmap = started_mmap(dev.get(), bytes.data(), bytes.size());
  const BufArray array = new_array(3, mmap, 128, 64);
  ASSERT_OK(doca_buf_arr_start(array.get()));
  doca_dpa_dev_mmap_t mmap_handle = 0;
  ASSERT_OK(doca_mmap_dev_get_dpa_handle(mmap.get(), dev.get(), &mmap_handle));

  for (const uint64_t index : {0, 2}) {
    EXPECT_EQ(rpc(dpa.get(), fill_array_element, ask(doca_buf_arr_get_dpa_handle, array), index,
                  index + 1),
              mmap_handle);
  }

  decltype(bytes) expected{};
  std::fill_n(&expected[64], 128, 1);
  std::fill_n(&expected[64 + 256], 128, 3);
  EXPECT_EQ(bytes, expected);
}

TEST_F(DpaMemoryTest, AnArrayNeedsATargetAndAStartedMmapThatHoldsIt) {
  const Mmap mmap = started_mmap(dev.get(), memory);
  doca_buf_arr* made = nullptr;
  EXPECT_REFUSED(doca_buf_arr_create(0, &made), DOCA_ERROR_INVALID_VALUE, "buffers.bad-size");
  ASSERT_OK(doca_buf_arr_create(1, &made));
  const BufArray aimless(made);
  ASSERT_OK(doca_buf_arr_set_params(made, mmap.get(), 8, 0));
  EXPECT_REFUSED(doca_buf_arr_start(made), DOCA_ERROR_BAD_STATE, "buf-arr.not-configured");

  for (const uint64_t offset : {uint64_t{1}, UINT64_MAX}) {
    EXPECT_REFUSED(doca_buf_arr_start(new_array(2, mmap, 2048, offset).get()), DOCA_ERROR_NO_MEMORY,
                   "buf-arr.mmap-too-small");
  }
  EXPECT_REFUSED(doca_buf_arr_start(new_array(1, new_mmap(), 8, 0).get()), DOCA_ERROR_BAD_STATE,
                 "buf.mmap-not-started");
  const Dev other = open_device(1);
  const Mmap elsewhere = started_mmap(other.get(), memory);
  EXPECT_REFUSED(doca_buf_arr_start(new_array(1, elsewhere, 8, 0).get()), DOCA_ERROR_NOT_FOUND,
                 "mmap.device-not-added");
}

TEST_F(DpaMemoryTest, AnArrayHasAHandleFromStartToStop) {
  const Mmap mmap = started_mmap(dev.get(), memory);
  const BufArray array = new_array(2, mmap, 8, 0);
  ASSERT_OK(doca_buf_arr_start(array.get()));
  EXPECT_REFUSED(doca_buf_arr_start(array.get()), DOCA_ERROR_BAD_STATE, "buffers.set-before-start");
  EXPECT_REFUSED(doca_buf_arr_set_params(array.get(), mmap.get(), 4, 0), DOCA_ERROR_BAD_STATE,
                 "buffers.set-before-start");
  EXPECT_EQ(ask(doca_buf_arr_get_dpa_handle, array) % 64, 0U);

  ASSERT_OK(doca_buf_arr_stop(array.get()));

  doca_dpa_dev_buf_arr_t handle = 0;
  doca_gpu_buf_arr* gpu = nullptr;
  EXPECT_REFUSED(doca_buf_arr_get_dpa_handle(array.get(), &handle), DOCA_ERROR_BAD_STATE,
                 "buffers.not-started");
  EXPECT_REFUSED(doca_buf_arr_set_target_gpu(array.get(), nullptr), DOCA_ERROR_NOT_SUPPORTED,
                 "hardware.not-modelled");
  EXPECT_REFUSED(doca_buf_arr_get_gpu_handle(array.get(), &gpu), DOCA_ERROR_NOT_SUPPORTED,
                 "hardware.not-modelled");
}

TEST_F(DpaMemoryTest, AnMmapOfTheHeapHasItsContextsDeviceAndNoOther) {
  const DpaMemory heap(dpa.get(), 256);
  const Mmap mmap = new_mmap();
  EXPECT_REFUSED(doca_mmap_set_dpa_memrange(mmap.get(), dpa.get(),
                                            reinterpret_cast<uintptr_t>(memory.data()), 8),
                 DOCA_ERROR_INVALID_VALUE, "memory.not-dpa-heap");
  ASSERT_OK(doca_mmap_set_dpa_memrange(mmap.get(), dpa.get(), heap.address(), heap.size()));
  EXPECT_REFUSED(doca_mmap_add_dev(mmap.get(), dev.get()), DOCA_ERROR_NOT_PERMITTED,
                 "mmap.dpa-range-has-device");
  ASSERT_OK(doca_mmap_set_permissions(mmap.get(), rdma_access));
  ASSERT_OK(doca_mmap_start(mmap.get()));

  const Mmap imported = import_mmap(dev.get(), export_rdma(mmap.get(), dev.get()));

  EXPECT_EQ(reinterpret_cast<uintptr_t>(start_of(imported.get())), heap.address());
}

TEST_F(DpaMemoryTest, AUmemMayLieInTheHeap) {
  const DpaMemory heap(dpa.get(), 256);
  doca_umem* made = nullptr;
  EXPECT_REFUSED(doca_umem_dpa_create(dpa.get(), reinterpret_cast<uintptr_t>(memory.data()), 8,
                                      local_access, &made),
                 DOCA_ERROR_INVALID_VALUE, "memory.not-dpa-heap");
  ASSERT_OK(doca_umem_dpa_create(dpa.get(), heap.address(), heap.size(), local_access, &made));
  const Held<doca_umem, doca_umem_destroy> umem(made);
  EXPECT_EQ(reinterpret_cast<uintptr_t>(ask(doca_umem_get_address, umem)), heap.address());
}

}  // namespace
}  // namespace softdpu::test
