// SPDX-License-Identifier: Apache-2.0
// --system-rdma and its rules. Each corrected twin leaves the option out, so needs no device.

#include <dlfcn.h>
#include <doca_dev.h>

#include "rules/network/twins.hpp"

namespace softdpu::test {
namespace {

doca_error_t list_devices() {
  doca_devinfo** list = nullptr;
  uint32_t count = 0;
  const doca_error_t listed = doca_devinfo_create_list(&list, &count);
  return listed == DOCA_SUCCESS ? doca_devinfo_destroy_list(list) : listed;
}

SOFTDPU_PEER(without_rdma_core) { EXPECT_EQ(list_devices(), if_faulty(DOCA_ERROR_INITIALIZATION)); }

RULE_CASE(AskingForSystemRdmaWithoutRdmaCore, "system-rdma.not-installed",
          .says = {"libibverbs.so.1"}) {
  write_file(scratch() / "lib/libibverbs.so.1", "not a library");
  if (faulty) setenv("SOFTDPU_RDMA", "system", 1);
  const Peer program(without_rdma_core, {"LD_LIBRARY_PATH=" + (scratch() / "lib").string()});
}

RULE_CASE(AskingForSystemRdmaWithoutADevice, "system-rdma.no-device") {
  if (std::filesystem::exists("/dev/infiniband/uverbs0")) GTEST_SKIP() << "there is an RDMA device";
  if (faulty) setenv("SOFTDPU_RDMA", "system", 1);
  EXPECT_EQ(list_devices(), if_faulty(DOCA_ERROR_NOT_FOUND));
}

RULE_CASE(AskingForSystemRdmaAndOurVerbs, "system-rdma.with-verbs") {
  ASSERT_NE(dlopen(SOFTDPU_SDK_DIR "/lib/libsoftdpu_verbs.so", RTLD_NOW | RTLD_GLOBAL), nullptr);
  if (faulty) setenv("SOFTDPU_RDMA", "system", 1);
  EXPECT_EQ(list_devices(), if_faulty(DOCA_ERROR_INITIALIZATION));
}

TEST(SystemRdma, DevicesAreListedOnlyIfTheMachineHasOne) {
  setenv("SOFTDPU_RDMA", "system", 1);
  if (std::filesystem::exists("/dev/infiniband/uverbs0")) {
    EXPECT_OK(list_devices());
  } else {
    EXPECT_REFUSED(list_devices(), DOCA_ERROR_NOT_FOUND, "system-rdma.no-device");
  }
}

TEST(SystemRdma, RdmaCoreIsNotLoadedUnlessAskedFor) {
  unsetenv("SOFTDPU_RDMA");
  EXPECT_OK(list_devices());
  EXPECT_EQ(dlopen("libibverbs.so.1", RTLD_LAZY | RTLD_NOLOAD), nullptr);
}

}  // namespace
}  // namespace softdpu::test
