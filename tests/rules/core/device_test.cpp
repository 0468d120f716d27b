// SPDX-License-Identifier: Apache-2.0
// The rules of devices, clocks, user memory and the verbs bridge.

#include <doca_clock.h>
#include <doca_rdma_bridge.h>
#include <doca_umem.h>
#include <sys/fsuid.h>
#include <sys/resource.h>
#include "twins.hpp"
#include "verbs_library.hpp"

namespace softdpu::test {
namespace {

RULE_CASE_F(MemoryTest, LookingForTheDpusAddressOnTheHost, "device.no-such-address",
            .says = {"03:00.0", "b1:00.0"}) {
  uint8_t equal = 0;
  EXPECT_OK(doca_devinfo_is_equal_pci_addr(doca_dev_as_devinfo(dev.get()),
                                           faulty ? "03:00.0" : "b1:00.0", &equal));
  EXPECT_EQ(equal, !faulty);
}

RULE_CASE_F(MemoryTest, GivingADeviceNameAsAPciAddress, "device.bad-pci-address") {
  uint8_t equal = 0;
  FAILS_IF_FAULTY(doca_devinfo_is_equal_pci_addr(doca_dev_as_devinfo(dev.get()),
                                                 faulty ? "mlx5_0" : "b1:00.0", &equal));
}

RULE_CASE(DestroyingADeviceListTwice, "device.unknown-list") {
  doca_devinfo** list = nullptr;
  uint32_t count = 0;
  ASSERT_OK(doca_devinfo_create_list(&list, &count));
  if (faulty) doca_devinfo_destroy_list(list);
  FAILS_IF_FAULTY(doca_devinfo_destroy_list(list));
}

RULE_CASE_F(MemoryTest, GivingTooLittleRoomForAName, "device.answer-too-long") {
  std::vector<char> name(faulty ? 8 : DOCA_DEVINFO_IBDEV_NAME_SIZE);
  FAILS_IF_FAULTY(
      doca_devinfo_get_ibdev_name(doca_dev_as_devinfo(dev.get()), name.data(), name.size()));
}

using RepresentorList = Held<doca_devinfo_rep*, doca_devinfo_rep_destroy_list>;

RULE_CASE(ListingRepresentorsOnTheHost, "device.no-representors") {
  setenv("SOFTDPU_SIDE", faulty ? "host" : "dpu", 1);
  const Dev dev = open_device();
  RepresentorList list;
  uint32_t count = 0;
  FAILS_IF_FAULTY(
      doca_devinfo_rep_create_list(dev.get(), DOCA_DEVINFO_REP_FILTER_NET, Into(list), &count));
}

RULE_CASE_F(MemoryTest, FilteringRepresentorsWithAllBits, "device.bad-filter",
            .environment = {"SOFTDPU_SIDE=dpu"}) {
  RepresentorList list;
  uint32_t count = 0;
  const int filter = faulty ? ~0 : DOCA_DEVINFO_REP_FILTER_ALL;
  FAILS_IF_FAULTY(doca_devinfo_rep_create_list(dev.get(), filter, Into(list), &count));
}

RULE_CASE_F(MemoryTest, ReadingTwoClocksAtOnce, "clock.bad-id") {
  Held<doca_clock, doca_clock_destroy> clock;
  ASSERT_OK(doca_clock_create(dev.get(), Into(clock)));
  const uint64_t id = DOCA_CLOCK_NIC_REAL_TIME | (faulty ? DOCA_CLOCK_HOST_REAL_TIME : 0);
  doca_clock_timespec_t now{};
  FAILS_IF_FAULTY(doca_clock_get_timestamp(clock.get(), id, &now));
}

RULE_CASE_F(MemoryTest, AskingTheSizeOfAHugeUmem, "umem.too-big") {
  const Pages pages(size_t{faulty ? 4U : 3U} << 30, PROT_READ);
  Held<doca_umem, doca_umem_destroy> umem;
  ASSERT_OK(doca_umem_create(dev.get(), pages.start, pages.size, DOCA_ACCESS_FLAG_LOCAL_READ_ONLY,
                             Into(umem)));
  uint32_t size = 0;
  FAILS_IF_FAULTY(doca_umem_get_size(umem.get(), &size));
}

RULE_CASE_F(MemoryTest, ExportingThroughABridgedDevice, "bridge.device-is-limited",
            .also = {"mmap.bridged-device"}) {
  const OwnDomain domain(our_verbs);
  Dev bridged;
  ASSERT_OK(doca_rdma_bridge_open_dev_from_pd(domain.get(), Into(bridged)));
  doca_dev* chosen = faulty ? bridged.get() : dev.get();
  const Mmap mmap = started_mmap(chosen, memory, rdma_access);
  Export made;
  FAILS_IF_FAULTY(doca_mmap_export_rdma(mmap.get(), chosen, &made.bytes, &made.size));
}

RULE_CASE_F(MemoryTest, BridgingDocasOwnDomain, "bridge.pd-in-use") {
  const OwnDomain domain(our_verbs);
  ibv_pd* pd = faulty ? ask(doca_rdma_bridge_get_dev_pd, dev) : domain.get();
  Dev bridged;
  FAILS_IF_FAULTY(doca_rdma_bridge_open_dev_from_pd(pd, Into(bridged)));
}

RULE_CASE(BridgingADomainOfTheSystemsVerbs, "bridge.foreign-pd") {
  const OwnDomain domain(faulty ? mock_nic_verbs : our_verbs);
  Dev bridged;
  FAILS_IF_FAULTY(doca_rdma_bridge_open_dev_from_pd(domain.get(), Into(bridged)));
}

RULE_CASE(ClosingADeviceBeforeItsMmap, "device.closed-in-use", .says = {"mmap #1, made"}) {
  Dev dev = open_device();
  std::vector<uint8_t> memory(64);
  Mmap mmap = started_mmap(dev.get(), memory);
  if (!faulty) mmap.reset();
  dev.reset();
}

RULE_CASE_F(MemoryTest, AddingABridgedDeviceToAnMmap, "mmap.bridged-device") {
  const OwnDomain domain(our_verbs);
  Dev bridged;
  ASSERT_OK(doca_rdma_bridge_open_dev_from_pd(domain.get(), Into(bridged)));
  started_mmap(faulty ? bridged.get() : dev.get(), memory);
}

/// Registers 40 KiB twice under a limit of 64 KiB, which is a fault while the first one lasts.
template <class Register>
void register_twice(bool keeps_first, Register register_pages) {
  const Dev dev = open_device();
  const rlimit limit{64 << 10, 64 << 10};
  ASSERT_EQ(setrlimit(RLIMIT_MEMLOCK, &limit), 0);
  const Pages pages(40 << 10, PROT_READ | PROT_WRITE);
  auto first = register_pages(dev.get(), pages);
  if (!keeps_first) first.reset();
  const uid_t user = geteuid();
  if (user == 0) {
    ASSERT_EQ(seteuid(65534), 0);
    setfsuid(user);  // for the report file
  }
  register_pages(dev.get(), pages);
  ASSERT_EQ(seteuid(user), 0);
}

RULE_CASE(RegisteringPastTheLockLimit, "memory.lock-limit", .environment = {"SOFTDPU_ALLOW="},
          .says = {"doca_mmap_start", "RLIMIT_MEMLOCK is 64 KiB"}) {
  register_twice(faulty, [](doca_dev* dev, const Pages& pages) {
    return started_mmap(dev, pages.start, pages.size);
  });
}

RULE_CASE(MakingAUmemPastTheLockLimit, "memory.lock-limit", .environment = {"SOFTDPU_ALLOW="},
          .says = {"doca_umem_create"}) {
  register_twice(faulty, [](doca_dev* dev, const Pages& pages) {
    doca_umem* umem = nullptr;
    EXPECT_OK(doca_umem_create(dev, pages.start, pages.size, local_access, &umem));
    return Held<doca_umem, doca_umem_destroy>(umem);
  });
}

RULE_CASE(ImportingOnTheOtherPortsDevice, "mmap.unrelated-device",
          .environment = {"SOFTDPU_SIDE=both"}) {
  const Dev host = open_device(0), dpu = open_device(faulty ? 3 : 2);
  std::vector<uint8_t> memory(64);
  const Mmap exported = started_mmap(host.get(), memory, pci_access);
  import_mmap(dpu.get(), export_pci(exported.get(), host.get()));
}

RULE_CASE(CrashingUnderStrict, "process.crashed", .environment = {"SOFTDPU_STRICT=checks"},
          .faulty_status = 128 + SIGABRT) {
  open_device();
  if (faulty) std::abort();
}

}  // namespace
}  // namespace softdpu::test
