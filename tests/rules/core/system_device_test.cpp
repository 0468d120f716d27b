// SPDX-License-Identifier: Apache-2.0
// The rules that only a system's RDMA device breaks. mock_nic.c plays the machine.

#include <doca_rdma.h>
#include <doca_rdma_bridge.h>
#include "doca/dma/copier.hpp"
#include "twins.hpp"

namespace softdpu::test {
namespace {

const Words on_mock_nic{"SOFTDPU_RDMA=system", "LD_LIBRARY_PATH=" MOCK_NIC_DIR};
constexpr uint32_t working_nic = 0, nic_without_atomics = 1, forbidden_nic = 2;

RULE_CASE(UsingADeviceWithoutPermission, "device.cannot-open", .environment = on_mock_nic,
          .says = {"mock_2: Permission denied"}) {
  const Dev dev = open_device(faulty ? forbidden_nic : working_nic);
  ibv_pd* pd = nullptr;
  FAILS_IF_FAULTY(doca_rdma_bridge_get_dev_pd(dev.get(), &pd));
}

RULE_CASE_F(MemoryTest, UnloadingTheDriverUnderAProgram, "device.cannot-list",
            .environment = on_mock_nic) {
  if (faulty) setenv("MOCK_NIC_UNLOADED", "1", 1);
  ibv_pd* pd = nullptr;
  FAILS_IF_FAULTY(doca_rdma_bridge_get_dev_pd(dev.get(), &pd));
}

RULE_CASE_F(MemoryTest, RegisteringMoreThanMayBeLocked, "memory.cannot-register",
            .environment = on_mock_nic) {
  memory.resize(faulty ? 2 << 20 : 1 << 20);
  const Mmap mmap = started_mmap(dev.get(), memory, rdma_access);
  Export made;
  FAILS_IF_FAULTY(doca_mmap_export_rdma(mmap.get(), dev.get(), &made.bytes, &made.size));
}

RULE_CASE(ConnectingFromALinkLocalGid, "rdma.no-path", .environment = on_mock_nic) {
  const Dev dev = open_device(working_nic);
  const Engine engine;
  doca_rdma* rdma = nullptr;
  ASSERT_OK(doca_rdma_create(dev.get(), &rdma));
  engine.connect(doca_rdma_as_ctx(rdma));
  EXPECT_OK(doca_rdma_set_gid_index(rdma, faulty ? 0 : 1));
  EXPECT_OK(doca_ctx_start(doca_rdma_as_ctx(rdma)));
  Export own;
  doca_rdma_connection* connection = nullptr;
  EXPECT_OK(doca_rdma_export(rdma, &own.bytes, &own.size, &connection));
  FAILS_IF_FAULTY(doca_rdma_connect(rdma, own.bytes, own.size, connection));
  engine.stop(doca_rdma_as_ctx(rdma));
  EXPECT_OK(doca_rdma_destroy(rdma));
}

RULE_CASE_F(MemoryTest, OfferingAPciImportToASystemDevice, "memory.pci-import-on-system-rdma",
            .environment = on_mock_nic) {
  Bytes staging(memory.size());
  const Mmap exported = started_mmap(dev.get(), memory, pci_access | rdma_access),
             imported = import_mmap(dev.get(), export_pci(exported.get(), dev.get())),
             local = started_mmap(dev.get(), staging, rdma_access);
  if (!faulty) {
    Copier dma;
    EXPECT_OK(dma.copy(dma.source(imported, 0, 4096), dma.room(local, 0, 4096)));
  }
  Export made;
  FAILS_IF_FAULTY(doca_mmap_export_rdma(faulty ? imported.get() : local.get(), dev.get(),
                                        &made.bytes, &made.size));
}

RULE_CASE(ExportingAnEventOnADeviceWithoutAtomics, "sync-event.cannot-register",
          .environment = on_mock_nic) {
  const Dev dev = open_device(faulty ? nic_without_atomics : working_nic);
  const OwnedSyncEvent event = started_sync_event(dev.get());
  const uint8_t* bytes = nullptr;
  size_t size = 0;
  FAILS_IF_FAULTY(doca_sync_event_export_to_remote_net(event.get(), &bytes, &size));
}

}  // namespace
}  // namespace softdpu::test
