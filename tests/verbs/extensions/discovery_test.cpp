// SPDX-License-Identifier: Apache-2.0
// How programs find the device: through /sys and /dev, and with dlopen().

#include <dlfcn.h>
#include <gmock/gmock.h>
#include <net/if.h>

#include <filesystem>

#include "support/command.hpp"
#include "verbs/device/endpoint.hpp"

namespace softdpu::test {
namespace {

namespace fs = std::filesystem;

TEST(Sysfs, AgreesWithTheQueries) {
  const Card card;
  const ibv_device& device = *card.context->device;
  const fs::path port = fs::path(device.ibdev_path) / "ports/1";
  ibv_gid_entry entry{};
  ASSERT_EQ(ibv_query_gid_ex(card.context.get(), 1, 1, &entry, 0), 0);
  std::string digits = read_file(port / "gids/1"),
              interface = read_file(port / "gid_attrs/ndevs/1");
  std::erase(digits, ':');
  interface.pop_back();

  for (size_t index = 0; index < sizeof entry.gid; ++index)
    EXPECT_EQ(std::stoi(digits.substr(2 * index, 2), nullptr, 16), entry.gid.raw[index]);
  EXPECT_EQ(read_file(port / "gid_attrs/types/1"), "RoCE v2\n");
  EXPECT_EQ(read_file(port / "state"), "4: ACTIVE\n");
  EXPECT_EQ(if_nametoindex(interface.c_str()), entry.ndev_ifindex);
  EXPECT_EQ(read_file(fs::path("/sys/class/net") / interface / "operstate"), "up\n");
  EXPECT_EQ(read_file(fs::path(device.dev_path) / "ibdev"), device.name + std::string("\n"));
  EXPECT_TRUE(fs::is_character_file(fs::path("/dev/infiniband") / device.dev_name));
}

TEST(SoftwareDeviceSysfs, ADeviceLeadsToItsPciFunctionAndOtherPathsAreTheMachines) {
  const fs::path function = fs::canonical("/sys/class/infiniband/mlx5_1/device");

  EXPECT_EQ(function.filename(), "0000:b1:00.1");
  EXPECT_TRUE(fs::exists(function / "net/ens1f1np1"));
  EXPECT_TRUE(fs::exists("/sys/bus/pci/devices/0000:b1:00.1/vendor"));
  EXPECT_FALSE(fs::exists("/sys/class/infiniband/mlx5_2"));
  EXPECT_THAT(fs::canonical("/sys/class/net/lo").string(), testing::StartsWith("/sys/"));
  EXPECT_EQ(if_nametoindex("ens1f1np7"), 0);
}

TEST(SoftwareDeviceSysfs, ComesBackAfterTheFabricIsEmptied) {
  const std::string before = read_file("/sys/class/infiniband/mlx5_0/node_guid");

  fs::remove_all(getenv("SOFTDPU_FABRIC"));

  EXPECT_EQ(before, "005d:90ff:fe00:0001\n");
  EXPECT_EQ(read_file("/sys/class/infiniband/mlx5_0/node_guid"), before);
}

TEST(Dlopen, FindsTheFunctionsThatALinkedProgramCalls) {
  void* const verbs = dlopen("libibverbs.so.1", RTLD_NOW);
  void* const manager = dlopen("librdmacm.so.1", RTLD_LAZY | RTLD_GLOBAL);
  ASSERT_TRUE(verbs && manager) << dlerror();
  const auto address = [](auto* function) { return reinterpret_cast<void*>(function); };

  EXPECT_EQ(dlsym(verbs, "ibv_get_device_list"), address(ibv_get_device_list));
  EXPECT_EQ(dlvsym(verbs, "ibv_open_device", "IBVERBS_1.1"), address(ibv_open_device));
  EXPECT_EQ(dlvsym(verbs, "ibv_wc_status_str", "IBVERBS_1.1"), address(ibv_wc_status_str));
  EXPECT_EQ(dlvsym(verbs, "ibv_open_device", "IBVERBS_0.1"), nullptr);
  EXPECT_EQ(dlsym(manager, "rdma_create_id"), dlsym(RTLD_DEFAULT, "rdma_create_id"));
  EXPECT_EQ(dlopen("/nowhere/libibverbs.so.1", RTLD_NOW), nullptr);
  EXPECT_EQ(dlclose(verbs), 0);
}

}  // namespace
}  // namespace softdpu::test
