// What a DOCA program is told when it cannot have the system's RDMA devices.

#include <dlfcn.h>
#include <doca_dev.h>
#include <gmock/gmock.h>

#include "support/broken_rules.hpp"
#include "support/command.hpp"
#include "support/peer.hpp"

namespace softdpu::test {
namespace {

doca_error_t list_devices() {
  doca_devinfo** list = nullptr;
  uint32_t count = 0;
  const doca_error_t result = doca_devinfo_create_list(&list, &count);
  if (result == DOCA_SUCCESS) doca_devinfo_destroy_list(list);
  return result;
}

SOFTDPU_PEER(lacks_rdma_core) {
  EXPECT_REFUSED(list_devices(), DOCA_ERROR_INITIALIZATION, "system-rdma.not-installed");
  EXPECT_THAT(last_report(), testing::HasSubstr("libibverbs.so.1"));
}

TEST(SystemProvider, ALibraryThatCannotBeLoadedIsNamed) {
  write_file(scratch() / "lib/libibverbs.so.1", "not a library");

  const Peer peer(lacks_rdma_core,
                  {"SOFTDPU_RDMA=system", "LD_LIBRARY_PATH=" + (scratch() / "lib").string()});
}

SOFTDPU_PEER(asks_for_system_devices) {
  if (std::filesystem::exists("/dev/infiniband/uverbs0")) {
    EXPECT_OK(list_devices());
  } else {
    EXPECT_REFUSED(list_devices(), DOCA_ERROR_NOT_FOUND, "system-rdma.no-device");
  }
}

TEST(SystemProvider, DevicesAreListedOnlyIfTheMachineHasOne) {
  const Peer peer(asks_for_system_devices, {"SOFTDPU_RDMA=system"});
}

SOFTDPU_PEER(has_our_verbs_library) {
  ASSERT_NE(dlopen(SOFTDPU_SDK_DIR "/lib/libsoftdpu_verbs.so", RTLD_NOW | RTLD_GLOBAL), nullptr);

  EXPECT_REFUSED(list_devices(), DOCA_ERROR_INITIALIZATION, "system-rdma.with-verbs");
}

TEST(SystemProvider, OurVerbsLibraryCannotBeMixedIn) {
  const Peer peer(has_our_verbs_library, {"SOFTDPU_RDMA=system"});
}

TEST(SystemProvider, RdmaCoreIsNotLoadedUnlessAskedFor) {
  unsetenv("SOFTDPU_RDMA");

  EXPECT_OK(list_devices());

  EXPECT_EQ(dlopen("libibverbs.so.1", RTLD_LAZY | RTLD_NOLOAD), nullptr);
}

}  // namespace
}  // namespace softdpu::test
