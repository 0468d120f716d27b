// SPDX-License-Identifier: Apache-2.0
// The rules of the mmaps, buffer arrays and contexts that are meant for the DPA.

#include <doca_buf_array.h>
#include <doca_dma.h>
#include <doca_rdma.h>
#include "support/doca_dpa.hpp"
#include "twins.hpp"

extern "C" {
extern doca_dpa_app* core_rules_app;
doca_dpa_func_t mark_host_byte;
}

namespace softdpu::test {
namespace {

struct WithDpa : MemoryTest {
  /// Runs the kernel, and tells how the context fared.
  doca_error_t mark_byte(doca_dpa_dev_mmap_t mmap, const uint8_t* byte) const {
    const OwnedSyncEvent done = dpa_sync_event(dev.get(), dpa.get());
    EXPECT_OK(doca_dpa_kernel_launch_update_set(dpa.get(), nullptr, 0, done.get(), 1, 1,
                                                mark_host_byte, mmap,
                                                reinterpret_cast<uint64_t>(byte)));
    EXPECT_TRUE(eventually([&] {
      return value_of(done.get()) == 1 || doca_dpa_peek_at_last_error(dpa.get()) != DOCA_SUCCESS;
    }));
    return doca_dpa_peek_at_last_error(dpa.get());
  }

  Dpa dpa = started_dpa(dev.get(), core_rules_app);
};

RULE_CASE_F(WithDpa, GivingHostMemoryAsDpaHeap, "memory.not-dpa-heap") {
  const DpaMemory heap(dpa.get(), 4096);
  const uint64_t address = faulty ? reinterpret_cast<uint64_t>(memory.data()) : heap.address();
  FAILS_IF_FAULTY(doca_mmap_set_dpa_memrange(new_mmap().get(), dpa.get(), address, 4096));
}

RULE_CASE_F(WithDpa, AddingADeviceToAnMmapOfDpaHeap, "mmap.dpa-range-has-device") {
  const DpaMemory heap(dpa.get(), 4096);
  const Mmap mmap = new_mmap();
  if (faulty) doca_mmap_add_dev(mmap.get(), dev.get());
  FAILS_IF_FAULTY(doca_mmap_set_dpa_memrange(mmap.get(), dpa.get(), heap.address(), 4096));
}

RULE_CASE_F(WithDpa, KeepingAnMmapHandleAcrossARestart, "mmap.unknown-dpa-handle") {
  AlignedVector<uint8_t> bytes(64);
  const Mmap mmap = started_mmap(dev.get(), bytes);
  doca_dpa_dev_mmap_t handle = dpa_handle(mmap.get(), dev.get());
  ASSERT_OK(doca_mmap_stop(mmap.get()));
  ASSERT_OK(doca_mmap_start(mmap.get()));
  if (!faulty) handle = dpa_handle(mmap.get(), dev.get());
  FAILS_IF_FAULTY(mark_byte(handle, bytes.data()));
}

RULE_CASE_F(WithDpa, ReachingOneBytePastAnMmap, "access.out-of-range") {
  AlignedVector<uint8_t> bytes(faulty ? 64 : 65);
  const Mmap mmap = started_mmap(dev.get(), bytes);
  FAILS_IF_FAULTY(mark_byte(dpa_handle(mmap.get(), dev.get()), bytes.data() + 64));
}

RULE_CASE_F(MemoryTest, ImportingAnewForEveryRequest, "mmap.too-many-dpa-handles") {
  const Mmap exported = started_mmap(dev.get(), memory, rdma_access);
  const std::string descriptor = export_rdma(exported.get(), dev.get());
  std::vector<Mmap> imports;
  doca_error_t outcome = DOCA_SUCCESS;
  for (int request = 0; request < 66'000 && outcome == DOCA_SUCCESS; ++request) {
    if (faulty || imports.empty()) imports.push_back(import_mmap(dev.get(), descriptor));
    doca_dpa_dev_mmap_t handle = 0;
    outcome = doca_mmap_dev_get_dpa_handle(imports.back().get(), dev.get(), &handle);
  }
  FAILS_IF_FAULTY(outcome);
}

struct WithBufferArray : WithDpa {
  WithBufferArray() { EXPECT_OK(doca_buf_arr_create(4, Into(array))); }
  Mmap mmap = started_mmap(dev.get(), memory);
  Held<doca_buf_arr, doca_buf_arr_destroy> array;
};

RULE_CASE_F(WithBufferArray, StartingAnArrayWithoutATarget, "buf-arr.not-configured") {
  ASSERT_OK(doca_buf_arr_set_params(array.get(), mmap.get(), 1024, 0));
  if (!faulty) doca_buf_arr_set_target_dpa(array.get(), dpa.get());
  FAILS_IF_FAULTY(doca_buf_arr_start(array.get()));
}

RULE_CASE_F(WithBufferArray, GivingTheWholeSizeAsAnElements, "buf-arr.mmap-too-small") {
  const size_t element_size = faulty ? memory.size() : memory.size() / 4;
  ASSERT_OK(doca_buf_arr_set_params(array.get(), mmap.get(), element_size, 0));
  ASSERT_OK(doca_buf_arr_set_target_dpa(array.get(), dpa.get()));
  FAILS_IF_FAULTY(doca_buf_arr_start(array.get()));
}

RULE_CASE_F(WithDpa, PuttingDmaOnTheDpa, "ctx.dpa-data-path") {
  const Engine engine;
  Held<doca_dma, doca_dma_destroy> dma;
  ASSERT_OK(doca_dma_create(dev.get(), Into(dma)));
  doca_ctx* context = doca_dma_as_ctx(dma.get());
  FAILS_IF_FAULTY(faulty ? doca_ctx_set_datapath_on_dpa(context, dpa.get())
                         : doca_pe_connect_ctx(engine.get(), context));
}

RULE_CASE_F(WithDpa, AllocatingATaskOfAContextOnTheDpa, "task.cpu-data-path") {
  const Engine engine;
  Held<doca_rdma, doca_rdma_destroy> rdma;
  ASSERT_OK(doca_rdma_create(dev.get(), Into(rdma)));
  doca_ctx* context = doca_rdma_as_ctx(rdma.get());
  ASSERT_OK(
      doca_rdma_task_receive_set_conf(rdma.get(), CallbackLog::succeeded, CallbackLog::failed, 1));
  ASSERT_OK(faulty ? doca_ctx_set_datapath_on_dpa(context, dpa.get())
                   : doca_pe_connect_ctx(engine.get(), context));
  ASSERT_OK(doca_ctx_start(context));
  doca_rdma_task_receive* task = nullptr;
  FAILS_IF_FAULTY(doca_rdma_task_receive_allocate_init(rdma.get(), nullptr, {}, &task));
  if (task) doca_task_free(doca_rdma_task_receive_as_task(task));
  engine.stop(context);
}

}  // namespace
}  // namespace softdpu::test
