// SPDX-License-Identifier: Apache-2.0
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

#include "doca/memory/fixture.hpp"
#include "support/peer.hpp"

namespace softdpu::test {
namespace {

struct MmapTest : MemoryTest {
  doca_error_t try_export(decltype(&doca_mmap_export_pci) exporter, const Mmap& mmap) {
    const void* blob = nullptr;
    size_t size = 0;
    return exporter(mmap.get(), dev.get(), &blob, &size);
  }
  doca_error_t try_import(const std::string& blob) {
    doca_mmap* mmap = nullptr;
    const doca_error_t result =
        doca_mmap_create_from_export(nullptr, blob.data(), blob.size(), dev.get(), &mmap);
    const Mmap imported(mmap);
    return result;
  }
};

TEST_F(MmapTest, SettersAfterTheStartAreRefusedAndChangeNothing) {
  const Mmap mmap = started_mmap(dev.get(), memory);
  const Dev other = open_device(1);
  const auto set_first = DOCA_ERROR_BAD_STATE, not_permitted = DOCA_ERROR_NOT_PERMITTED;

  EXPECT_REFUSED(doca_mmap_set_memrange(mmap.get(), &memory[1], 8), set_first,
                 "mmap.set-before-start");
  EXPECT_REFUSED(doca_mmap_set_permissions(mmap.get(), pci_access), set_first,
                 "mmap.set-before-start");
  EXPECT_REFUSED(doca_mmap_set_user_data(mmap.get(), {.u64 = 1}), set_first,
                 "mmap.set-before-start");
  EXPECT_REFUSED(doca_mmap_set_free_cb(mmap.get(), nullptr, nullptr), set_first,
                 "mmap.set-before-start");
  EXPECT_REFUSED(doca_mmap_add_dev(mmap.get(), other.get()), not_permitted,
                 "mmap.devices-before-start");
  EXPECT_REFUSED(doca_mmap_rm_dev(mmap.get(), dev.get()), not_permitted,
                 "mmap.devices-before-start");
  EXPECT_REFUSED(doca_mmap_set_max_num_devices(mmap.get(), 4), not_permitted,
                 "mmap.devices-before-start");
  EXPECT_REFUSED(doca_mmap_enable_thread_safety(mmap.get()), not_permitted,
                 "mmap.thread-safety-first");

  EXPECT_EQ(start_of(mmap.get()), memory.data());
  EXPECT_EQ(ask(doca_mmap_get_user_data, mmap).u64, 0U);
}

TEST_F(MmapTest, TheRangeIsNeededValidAndSetOnce) {
  const Mmap mmap = new_mmap();
  void* address = nullptr;
  size_t length = 0;
  EXPECT_REFUSED(doca_mmap_get_memrange(mmap.get(), &address, &length), DOCA_ERROR_BAD_STATE,
                 "mmap.no-range");
  EXPECT_REFUSED(doca_mmap_start(mmap.get()), DOCA_ERROR_BAD_STATE, "mmap.no-range");
  EXPECT_REFUSED(doca_mmap_set_memrange(mmap.get(), nullptr, 8), DOCA_ERROR_INVALID_VALUE,
                 "memory.bad-range");
  for (const size_t bad : {size_t{0}, SIZE_MAX}) {
    EXPECT_REFUSED(doca_mmap_set_memrange(mmap.get(), memory.data(), bad), DOCA_ERROR_INVALID_VALUE,
                   "memory.bad-range");
  }

  ASSERT_OK(doca_mmap_set_memrange(mmap.get(), &memory[3], 5));

  EXPECT_REFUSED(doca_mmap_set_memrange(mmap.get(), memory.data(), 8), DOCA_ERROR_NOT_PERMITTED,
                 "mmap.range-set-once");
  ASSERT_OK(doca_mmap_get_memrange(mmap.get(), &address, &length));
  EXPECT_EQ(address, &memory[3]);
  EXPECT_EQ(length, 5U);
}

TEST_F(MmapTest, ARangeWithAHoleCannotStart) {
  const size_t page = getpagesize();
  auto* pages = static_cast<char*>(
      ::mmap(nullptr, 3 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  const Mmap mmap = new_mmap();
  ASSERT_OK(doca_mmap_set_memrange(mmap.get(), pages, 3 * page));
  ASSERT_EQ(munmap(pages + page, page), 0);
  EXPECT_REFUSED(doca_mmap_start(mmap.get()), DOCA_ERROR_DRIVER, "memory.not-mapped");
}

TEST_F(MmapTest, ItsPagesMustAllowItsPermissions) {
  const size_t page = getpagesize();
  auto* pages = static_cast<char*>(
      ::mmap(nullptr, 3 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  ASSERT_EQ(mprotect(pages + page, page, PROT_READ), 0);
  EXPECT_OK(doca_mmap_stop(started_mmap(dev.get(), pages, page).get()));
  EXPECT_OK(doca_mmap_stop(started_mmap(dev.get(), pages + 2 * page, page).get()));
  const Mmap mmap = new_mmap();
  ASSERT_OK(doca_mmap_set_memrange(mmap.get(), pages, page + 1));

  EXPECT_REFUSED(doca_mmap_start(mmap.get()), DOCA_ERROR_DRIVER, "memory.protected");
  ASSERT_OK(doca_mmap_set_permissions(mmap.get(), DOCA_ACCESS_FLAG_PCI_READ_ONLY));
  EXPECT_OK(doca_mmap_start(mmap.get()));

  ASSERT_OK(doca_mmap_stop(mmap.get()));
  ASSERT_EQ(mprotect(pages + page, page, PROT_NONE), 0);
  EXPECT_REFUSED(doca_mmap_start(mmap.get()), DOCA_ERROR_DRIVER, "memory.protected");
}

TEST_F(MmapTest, RegisteringFourGibibytesTouchesNoneOfThem) {
  constexpr size_t size = size_t{4} << 30;
  void* huge = ::mmap(nullptr, size, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  ASSERT_NE(huge, MAP_FAILED);
  const Mmap mmap = started_mmap(dev.get(), huge, size, pci_access | rdma_access);
  EXPECT_OK(try_import(export_pci(mmap.get(), dev.get())));
  EXPECT_OK(try_import(export_rdma(mmap.get(), dev.get())));

  std::vector<unsigned char> resident(size / getpagesize());
  ASSERT_EQ(mincore(huge, size, resident.data()), 0);
  EXPECT_EQ(std::ranges::count_if(resident, [](unsigned char page) { return page & 1; }), 0);
}

TEST_F(MmapTest, PermissionsMustMakeSense) {
  const Mmap mmap = new_mmap();
  for (const uint32_t bad :
       {0x80, DOCA_ACCESS_FLAG_PCI_READ_ONLY | DOCA_ACCESS_FLAG_PCI_READ_WRITE}) {
    EXPECT_REFUSED(doca_mmap_set_permissions(mmap.get(), bad), DOCA_ERROR_INVALID_VALUE,
                   "memory.bad-permissions");
  }
  EXPECT_OK(
      doca_mmap_set_permissions(mmap.get(), pci_access | DOCA_ACCESS_FLAG_PCI_RELAXED_ORDERING));
}

TEST_F(MmapTest, DevicesAreAddedOnceAndUpToTheLimit) {
  const Dev other = open_device(1);
  const Mmap mmap = new_mmap();
  EXPECT_REFUSED(doca_mmap_set_max_num_devices(mmap.get(), 0), DOCA_ERROR_INVALID_VALUE,
                 "mmap.bad-device-limit");
  ASSERT_OK(doca_mmap_set_max_num_devices(mmap.get(), 1));
  EXPECT_EQ(ask(doca_mmap_get_max_num_devices, mmap), 1U);
  ASSERT_OK(doca_mmap_add_dev(mmap.get(), dev.get()));

  EXPECT_REFUSED(doca_mmap_add_dev(mmap.get(), dev.get()), DOCA_ERROR_ALREADY_EXIST,
                 "mmap.device-added-twice");
  EXPECT_REFUSED(doca_mmap_add_dev(mmap.get(), other.get()), DOCA_ERROR_NO_MEMORY,
                 "mmap.too-many-devices");
  EXPECT_REFUSED(doca_mmap_rm_dev(mmap.get(), other.get()), DOCA_ERROR_NOT_FOUND,
                 "mmap.device-not-added");
  EXPECT_OK(doca_mmap_rm_dev(mmap.get(), dev.get()));
  EXPECT_OK(doca_mmap_add_dev(mmap.get(), other.get()));
}

TEST_F(MmapTest, ItKeepsADeviceThatTheProgramCloses) {
  const Mmap mmap = started_mmap(dev.get(), memory, rdma_access);
  const std::string before = export_rdma(mmap.get(), dev.get());

  dev.reset();
  expect_report("device.closed-in-use");
  dev = open_device();

  EXPECT_EQ(export_rdma(mmap.get(), dev.get()), before);
}

TEST_F(MmapTest, ItCannotStopWhileBuffersPointIntoIt) {
  const Mmap mmap = started_mmap(dev.get(), memory);
  const Inventory inventory = started_inventory();
  Buf buf = empty_buf(inventory.get(), mmap.get(), 0, 8);
  EXPECT_EQ(ask(doca_mmap_get_num_bufs, mmap), 1U);
  EXPECT_REFUSED(doca_mmap_stop(mmap.get()), DOCA_ERROR_NOT_PERMITTED, "mmap.buffers-remain");
  EXPECT_REFUSED(doca_mmap_destroy(mmap.get()), DOCA_ERROR_NOT_PERMITTED, "mmap.buffers-remain");

  buf.reset();

  EXPECT_EQ(ask(doca_mmap_get_num_bufs, mmap), 0U);
  EXPECT_OK(doca_mmap_stop(mmap.get()));
}

TEST_F(MmapTest, AThreadSafeOneServesManyThreadsAndMayGoBeforeItsBuffers) {
  Mmap mmap = new_mmap();
  ASSERT_OK(doca_mmap_set_memrange(mmap.get(), memory.data(), memory.size()));
  ASSERT_OK(doca_mmap_enable_thread_safety(mmap.get()));
  ASSERT_OK(doca_mmap_start(mmap.get()));
  const auto take_buffers = [&] {
    const Inventory own = started_inventory(1);
    for (size_t size = 1; size < 500; ++size) {
      EXPECT_EQ(data_length(full_buf(own.get(), mmap.get(), 0, size).get()), size);
    }
  };
  {
    const std::jthread other(take_buffers);
    take_buffers();
  }
  const Inventory inventory = started_inventory();
  const Buf buf = empty_buf(inventory.get(), mmap.get(), 0, 8);
  EXPECT_EQ(ask(doca_mmap_get_num_bufs, mmap), 0U);

  mmap.reset();

  EXPECT_REFUSED(doca_buf_inventory_buf_reuse_by_addr(buf.get(), memory.data(), 8),
                 DOCA_ERROR_INVALID_VALUE, "buf.released-in-use");
}

TEST_F(MmapTest, TheFreeCallbackRunsAtDestructionOnlyAfterAStart) {
  using Freed = std::vector<std::pair<void*, size_t>>;
  Freed freed;
  const auto record = [](void* address, size_t length, void* log) {
    static_cast<Freed*>(log)->emplace_back(address, length);
  };
  for (const bool start : {false, true}) {
    const Mmap mmap = new_mmap();
    ASSERT_OK(doca_mmap_set_memrange(mmap.get(), memory.data(), 100));
    ASSERT_OK(doca_mmap_set_free_cb(mmap.get(), record, &freed));
    if (start) {
      ASSERT_OK(doca_mmap_start(mmap.get()));
    }
    ASSERT_OK(doca_mmap_stop(mmap.get()));
    EXPECT_TRUE(freed.empty());
  }
  EXPECT_EQ(freed, (Freed{{memory.data(), 100}}));
}

TEST_F(MmapTest, AnExportNeedsAStartItsPermissionAndItsDevice) {
  const Mmap local = started_mmap(dev.get(), memory);
  const Dev other = open_device(1);
  const Mmap elsewhere = started_mmap(other.get(), memory, pci_access | rdma_access);
  const Mmap stopped = started_mmap(dev.get(), memory, pci_access | rdma_access);
  ASSERT_OK(doca_mmap_stop(stopped.get()));
  for (const auto exporter : {doca_mmap_export_pci, doca_mmap_export_rdma}) {
    EXPECT_REFUSED(try_export(exporter, local), DOCA_ERROR_NOT_PERMITTED,
                   "mmap.export-not-permitted");
    EXPECT_REFUSED(try_export(exporter, elsewhere), DOCA_ERROR_NOT_FOUND, "mmap.device-not-added");
    EXPECT_REFUSED(try_export(exporter, stopped), DOCA_ERROR_NOT_PERMITTED, "mmap.not-started");
  }
  EXPECT_FALSE(ask(doca_mmap_get_exported, local));
}

TEST_F(MmapTest, AnExportedOneStopsAndStartsAgainUnderNewKeys) {
  const Mmap mmap = started_mmap(dev.get(), memory, pci_access);
  const std::string first = export_pci(mmap.get(), dev.get());
  EXPECT_TRUE(ask(doca_mmap_get_exported, mmap));
  EXPECT_LE(first.size(), 512U);
  EXPECT_REFUSED(doca_mmap_start(mmap.get()), DOCA_ERROR_NOT_PERMITTED, "mmap.already-exported");

  ASSERT_OK(doca_mmap_stop(mmap.get()));
  EXPECT_FALSE(ask(doca_mmap_get_exported, mmap));
  ASSERT_OK(doca_mmap_start(mmap.get()));

  const std::string second = export_pci(mmap.get(), dev.get());
  EXPECT_NE(second, first);
  EXPECT_EQ(second.size(), first.size());
}

TEST_F(MmapTest, AnImportIsReadyAndCannotBeChanged) {
  const doca_devinfo* info = doca_dev_as_devinfo(dev.get());
  EXPECT_TRUE(ask(doca_mmap_cap_is_export_pci_supported, info));
  EXPECT_TRUE(ask(doca_mmap_cap_is_create_from_export_pci_supported, info));
  const Mmap owner = started_mmap(dev.get(), memory, pci_access);
  const std::string blob = export_pci(owner.get(), dev.get());
  const doca_data mine{.u64 = 77};
  doca_mmap* made = nullptr;
  ASSERT_OK(doca_mmap_create_from_export(&mine, blob.data(), blob.size(), dev.get(), &made));
  const Mmap imported(made);

  EXPECT_TRUE(ask(doca_mmap_get_from_export, imported));
  EXPECT_FALSE(ask(doca_mmap_get_from_export, owner));
  EXPECT_EQ(ask(doca_mmap_get_user_data, imported).u64, 77U);
  EXPECT_EQ(start_of(made), memory.data());
  const auto fixed = DOCA_ERROR_NOT_PERMITTED;
  EXPECT_REFUSED(doca_mmap_set_permissions(made, rdma_access), fixed, "mmap.import-is-fixed");
  EXPECT_REFUSED(doca_mmap_add_dev(made, dev.get()), fixed, "mmap.import-is-fixed");
  EXPECT_OK(doca_mmap_start(made));
  EXPECT_REFUSED(try_export(doca_mmap_export_pci, imported), fixed, "mmap.import-is-fixed");
  EXPECT_REFUSED(try_export(doca_mmap_export_rdma, imported), fixed, "mmap.export-not-permitted");
  EXPECT_OK(doca_mmap_enable_thread_safety(made));
  EXPECT_OK(doca_mmap_stop(made));
}

TEST_F(MmapTest, ADescriptorThatIsCutOrChangedIsExplained) {
  const Mmap mmap = started_mmap(dev.get(), memory, rdma_access);
  const std::string blob = export_rdma(mmap.get(), dev.get());
  for (size_t length = 0; length < blob.size(); ++length) {
    EXPECT_REFUSED(try_import(blob.substr(0, length)), DOCA_ERROR_INVALID_VALUE,
                   "descriptor.cut-short");
  }
  for (size_t at = 0; at < blob.size(); ++at) {
    std::string changed = blob;
    changed[at] ^= 0x04;
    const char* rule = at < 4   ? "descriptor.unknown"
                       : at < 6 ? "descriptor.wrong-kind"
                       : at < 8 ? "descriptor.wrong-version"
                                : "descriptor.damaged";
    EXPECT_NE(try_import(changed), DOCA_SUCCESS);
    EXPECT_EQ(take_broken_rule(), rule) << "byte " << at;
  }
  EXPECT_OK(try_import(blob + "the rest of a receive buffer"));
}

SOFTDPU_PEER(exporter_that_leaves) {
  const Dev dev = open_device();
  std::vector<uint8_t> memory(64);
  const Mmap mmap = started_mmap(dev.get(), memory, pci_access);
  const std::string blob = export_pci(mmap.get(), dev.get());
  parent.send_bytes(blob.data(), blob.size());
}

TEST_F(MmapTest, TheDescriptorOfAnEarlierRunIsRefused) {
  Peer exporter(exporter_that_leaves);
  const std::string blob = exporter.receive_bytes();
  ASSERT_EQ(exporter.join(), 0);
  EXPECT_REFUSED(try_import(blob), DOCA_ERROR_DRIVER, "mmap.exporter-not-found");
}

TEST_F(MmapTest, ItsDpaHandleLastsUntilItStopsAndIsNotReused) {
  const Mmap mmap = started_mmap(dev.get(), memory);
  doca_dpa_dev_mmap_t first = 0, again = 0;
  ASSERT_OK(doca_mmap_dev_get_dpa_handle(mmap.get(), dev.get(), &first));
  ASSERT_OK(doca_mmap_dev_get_dpa_handle(mmap.get(), dev.get(), &again));
  EXPECT_NE(first, 0U);
  EXPECT_EQ(again, first);
  EXPECT_REFUSED(doca_mmap_dev_get_dpa_handle(mmap.get(), open_device(1).get(), &again),
                 DOCA_ERROR_NOT_FOUND, "mmap.device-not-added");

  ASSERT_OK(doca_mmap_stop(mmap.get()));
  EXPECT_REFUSED(doca_mmap_dev_get_dpa_handle(mmap.get(), dev.get(), &again),
                 DOCA_ERROR_NOT_PERMITTED, "mmap.not-started");
  ASSERT_OK(doca_mmap_start(mmap.get()));
  ASSERT_OK(doca_mmap_dev_get_dpa_handle(mmap.get(), dev.get(), &again));
  EXPECT_NE(again, first);
}

TEST_F(MmapTest, ADmabufMustBeOpenAndHoldTheRange) {
  const Mmap mmap = new_mmap();
  const int file = memfd_create("dmabuf", MFD_CLOEXEC);
  ASSERT_EQ(ftruncate(file, 4096), 0);
  EXPECT_REFUSED(doca_mmap_set_dmabuf_memrange(mmap.get(), file, nullptr, 1, 4096),
                 DOCA_ERROR_INVALID_VALUE, "memory.bad-dmabuf");
  close(file);
  EXPECT_REFUSED(doca_mmap_set_dmabuf_memrange(mmap.get(), -1, nullptr, 0, 8),
                 DOCA_ERROR_INVALID_VALUE, "memory.bad-dmabuf");
}

}  // namespace
}  // namespace softdpu::test
