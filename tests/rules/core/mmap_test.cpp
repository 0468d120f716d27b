// SPDX-License-Identifier: Apache-2.0
// The rules of setting up an mmap, and of the memory behind it.

#include <fcntl.h>
#include <unistd.h>
#include "twins.hpp"

namespace softdpu::test {
namespace {

/// An mmap that has its device and nothing else.
struct WithNewMmap : MemoryTest {
  WithNewMmap() { EXPECT_OK(doca_mmap_add_dev(mmap, dev.get())); }
  void set_range() { EXPECT_OK(doca_mmap_set_memrange(mmap, memory.data(), memory.size())); }

  Dev second_dev = open_device(1);
  Mmap owned = new_mmap();
  doca_mmap* mmap = owned.get();
};

RULE_CASE_F(WithNewMmap, SettingPermissionsAfterStart, "mmap.set-before-start") {
  set_range();
  if (faulty) doca_mmap_start(mmap);
  FAILS_IF_FAULTY(doca_mmap_set_permissions(mmap, pci_access));
}

RULE_CASE_F(WithNewMmap, AddingADeviceAfterStart, "mmap.devices-before-start") {
  set_range();
  if (faulty) doca_mmap_start(mmap);
  FAILS_IF_FAULTY(doca_mmap_add_dev(mmap, second_dev.get()));
}

RULE_CASE_F(WithNewMmap, EnablingThreadSafetyAfterStart, "mmap.thread-safety-first") {
  set_range();
  if (faulty) doca_mmap_start(mmap);
  FAILS_IF_FAULTY(doca_mmap_enable_thread_safety(mmap));
}

RULE_CASE_F(WithNewMmap, GivingAnMmapASecondRange, "mmap.range-set-once") {
  const Mmap another = new_mmap();
  ASSERT_OK(doca_mmap_set_memrange(mmap, &memory[0], 2048));
  FAILS_IF_FAULTY(doca_mmap_set_memrange(faulty ? mmap : another.get(), &memory[2048], 2048));
}

RULE_CASE_F(WithNewMmap, StartingAnMmapWithoutARange, "mmap.no-range") {
  if (!faulty) set_range();
  FAILS_IF_FAULTY(doca_mmap_start(mmap));
}

RULE_CASE_F(WithNewMmap, AddingADeviceTwice, "mmap.device-added-twice") {
  FAILS_IF_FAULTY(doca_mmap_add_dev(mmap, faulty ? dev.get() : second_dev.get()));
}

RULE_CASE_F(WithNewMmap, AddingMoreDevicesThanTheLimit, "mmap.too-many-devices") {
  ASSERT_OK(doca_mmap_set_max_num_devices(mmap, faulty ? 1 : 2));
  FAILS_IF_FAULTY(doca_mmap_add_dev(mmap, second_dev.get()));
}

RULE_CASE_F(WithNewMmap, TakingZeroForNoDeviceLimit, "mmap.bad-device-limit") {
  FAILS_IF_FAULTY(doca_mmap_set_max_num_devices(mmap, faulty ? 0 : 16));
}

RULE_CASE_F(WithNewMmap, ExportingBeforeStart, "mmap.not-started") {
  set_range();
  ASSERT_OK(doca_mmap_set_permissions(mmap, pci_access));
  if (!faulty) doca_mmap_start(mmap);
  Export made;
  FAILS_IF_FAULTY(doca_mmap_export_pci(mmap, dev.get(), &made.bytes, &made.size));
}

RULE_CASE_F(MemoryTest, ExportingThroughAnotherDevice, "mmap.device-not-added") {
  const Dev other = open_device(1);
  const Mmap mmap = started_mmap(dev.get(), memory, pci_access);
  Export made;
  FAILS_IF_FAULTY(
      doca_mmap_export_pci(mmap.get(), faulty ? other.get() : dev.get(), &made.bytes, &made.size));
}

RULE_CASE_F(MemoryTest, ExportingOverPciWithRdmaPermissions, "mmap.export-not-permitted") {
  const Mmap mmap = started_mmap(dev.get(), memory, faulty ? rdma_access : pci_access);
  Export made;
  FAILS_IF_FAULTY(doca_mmap_export_pci(mmap.get(), dev.get(), &made.bytes, &made.size));
}

RULE_CASE_F(WithNewMmap, GivingBothPciPermissions, "memory.bad-permissions") {
  const uint32_t extra = faulty ? DOCA_ACCESS_FLAG_PCI_READ_ONLY : 0;
  FAILS_IF_FAULTY(doca_mmap_set_permissions(mmap, DOCA_ACCESS_FLAG_PCI_READ_WRITE | extra));
}

RULE_CASE_F(WithNewMmap, RegisteringAVectorThatIsOnlyReserved, "memory.bad-range") {
  std::vector<uint8_t> bytes;
  faulty ? bytes.reserve(4096) : bytes.resize(4096);
  FAILS_IF_FAULTY(doca_mmap_set_memrange(mmap, bytes.data(), bytes.size()));
}

RULE_CASE_F(WithNewMmap, RegisteringUnmappedMemory, "memory.not-mapped") {
  const size_t size = 64 << 10;
  void* pages = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  ASSERT_OK(doca_mmap_set_memrange(mmap, pages, size));
  if (faulty) munmap(pages, size);
  FAILS_IF_FAULTY(doca_mmap_start(mmap));
}

RULE_CASE_F(WithNewMmap, RegisteringAConstantForWriting, "memory.protected") {
  static constexpr char greeting[] = "hello";
  ASSERT_OK(doca_mmap_set_memrange(mmap, const_cast<char*>(greeting), sizeof greeting));
  if (!faulty) doca_mmap_set_permissions(mmap, DOCA_ACCESS_FLAG_LOCAL_READ_ONLY);
  FAILS_IF_FAULTY(doca_mmap_start(mmap));
}

/// Any file that can be mapped stands in for a dma-buf.
int open_dmabuf(size_t size, int mode) {
  return open(write_file(scratch() / "dma-buf", std::string(size, '\0')).c_str(), mode);
}

RULE_CASE_F(WithNewMmap, ReachingPastTheEndOfADmabuf, "memory.bad-dmabuf") {
  const int dmabuf = open_dmabuf(4096, O_RDWR);
  FAILS_IF_FAULTY(
      doca_mmap_set_dmabuf_memrange(mmap, dmabuf, memory.data(), 1024, faulty ? 4096 : 3072));
  close(dmabuf);
}

RULE_CASE_F(WithNewMmap, GivingAReadOnlyDmabuf, "memory.dmabuf-not-mappable") {
  const int dmabuf = open_dmabuf(4096, faulty ? O_RDONLY : O_RDWR);
  FAILS_IF_FAULTY(doca_mmap_set_dmabuf_memrange(mmap, dmabuf, memory.data(), 0, 4096));
  close(dmabuf);
}

}  // namespace
}  // namespace softdpu::test
