// The rules for --system-rdma. Each corrected twin leaves the option out, and so needs no device.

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

}  // namespace
}  // namespace softdpu::test
