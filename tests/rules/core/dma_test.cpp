// SPDX-License-Identifier: Apache-2.0
// The rules of DMA, and of the memory that a task reaches.

#include "doca/dma/copier.hpp"
#include "doca/rdma/endpoint.hpp"
#include "twins.hpp"

namespace softdpu::test {
namespace {

struct WithCopier : testing::Test, Copier {
  Bytes memory = Bytes(4096);
  Mmap mmap = started_mmap(dev.get(), memory, pci_access | rdma_access);
};

RULE_CASE_F(WithCopier, DestroyingARunningDmaContext, "dma.destroy-when-idle") {
  if (faulty) FAILS_IF_FAULTY(doca_dma_destroy(dma));
  engine.stop(context);
}

RULE_CASE_F(WithCopier, CopyingWithoutADestination, "dma.no-buffer") {
  FAILS_IF_FAULTY(copy(source(mmap, 0, 64), faulty ? Buf() : room(mmap, 64, 64)));
}

RULE_CASE_F(WithCopier, TakingASourceByAddress, "dma.empty-source") {
  const auto take =
      faulty ? doca_buf_inventory_buf_get_by_addr : doca_buf_inventory_buf_get_by_data;
  Buf from;
  ASSERT_OK(take(inventory.get(), mmap.get(), memory.data(), 64, Into(from)));
  FAILS_IF_FAULTY(copy(from, room(mmap, 64, 64)));
}

RULE_CASE_F(WithCopier, CopyingMoreThanTheDeviceCan, "dma.too-big") {
  const uint64_t limit =
      ask(doca_dma_cap_task_memcpy_get_max_buf_size, doca_dev_as_devinfo(dev.get()));
  const size_t size = faulty ? limit + 1 : limit;
  Bytes large(2 * size);
  const Mmap both = started_mmap(dev.get(), large);
  FAILS_IF_FAULTY(copy(source(both, 0, size), room(both, size, size)));
}

RULE_CASE_F(WithCopier, GatheringMoreBuffersThanTheDeviceCan, "dma.list-too-long") {
  const uint32_t limit =
      ask(doca_dma_cap_task_memcpy_get_max_buf_list_len, doca_dev_as_devinfo(dev.get()));
  const Buf list = source(mmap, 0, 1);
  for (size_t at = 1; at < (faulty ? limit + 1 : limit); ++at)
    chain(list.get(), source(mmap, at, 1));
  FAILS_IF_FAULTY(copy(list, room(mmap, 2048, 2048)));
}

RULE_CASE_F(WithCopier, ReusingADestinationWithoutAReset, "buf.no-room") {
  const Buf from = source(mmap, 0, 64), to = room(mmap, 64, 64);
  ASSERT_OK(copy(from, to));
  if (!faulty) doca_buf_reset_data_len(to.get());
  FAILS_IF_FAULTY(copy(from, to));
}

RULE_CASE_F(WithCopier, ReleasingASourceBeforeItsTaskRuns, "buf.released-in-use") {
  Buf from = source(mmap, 0, 64), to = room(mmap, 64, 64);
  doca_task* task = new_task(from, to);
  if (faulty) from.reset();
  ASSERT_OK(doca_task_submit(task));
  ASSERT_TRUE(engine.run_until([&] { return !log.endings.empty(); }));
  FAILS_IF_FAULTY(log.endings[0].status);
}

RULE_CASE_F(WithCopier, CopyingFromAnotherDevicesMmap, "access.not-registered") {
  const Dev other = open_device(1);
  const Mmap from = started_mmap(faulty ? other.get() : dev.get(), memory);
  FAILS_IF_FAULTY(copy(source(from, 0, 64), room(mmap, 64, 64)));
}

RULE_CASE_F(WithCopier, CopyingIntoAReadOnlyMmap, "access.read-only") {
  const Mmap to =
      started_mmap(dev.get(), memory,
                   faulty ? DOCA_ACCESS_FLAG_LOCAL_READ_ONLY : DOCA_ACCESS_FLAG_LOCAL_READ_WRITE);
  FAILS_IF_FAULTY(copy(source(mmap, 0, 64), room(to, 64, 64)));
}

RULE_CASE_F(WithCopier, CopyingFromAnRdmaImport, "access.rdma-import") {
  const auto exporter = faulty ? doca_mmap_export_rdma : doca_mmap_export_pci;
  const Mmap from = import_mmap(dev.get(), export_mmap(exporter, mmap.get(), dev.get()));
  FAILS_IF_FAULTY(copy(source(from, 0, 64), room(mmap, 64, 64)));
}

RULE_CASE_F(WithCopier, CopyingAfterTheExporterHasStopped, "access.import-lost") {
  const Mmap exported = started_mmap(dev.get(), memory, pci_access),
             from = import_mmap(dev.get(), export_pci(exported.get(), dev.get()));
  if (faulty) doca_mmap_stop(exported.get());
  FAILS_IF_FAULTY(copy(source(from, 0, 64), room(mmap, 64, 64)));
}

RULE_CASE_F(EndpointPair, WritingToALocalBufferByRdma, "access.not-rdma-import") {
  connect();
  doca_rdma_task_write* write = nullptr;
  doca_buf* to = faulty ? a.room(64, 64) : a.remote_room(64, 64);
  ASSERT_OK(
      doca_rdma_task_write_allocate_init(a.rdma, a.connection, a.data(0, 64), to, {}, &write));
  doca_task* task = doca_rdma_task_write_as_task(write);
  FAILS_IF_FAULTY(doca_task_try_submit(task));
  if (faulty) return doca_task_free(task);
  EXPECT_OK(a.finish());
}

}  // namespace
}  // namespace softdpu::test
