// SPDX-License-Identifier: Apache-2.0
#include <array>
#include <cstdlib>
#include <span>
#include <thread>

#include "doca/memory/fixture.hpp"

namespace softdpu::test {
namespace {

/// Settings are read at the first call, and each test has a process of its own.
void be_the_dpu() { setenv("SOFTDPU_SIDE", "dpu", 1); }

struct DeviceList {
  DeviceList() { EXPECT_OK(doca_devinfo_create_list(&entries, &count)); }
  ~DeviceList() { EXPECT_OK(doca_devinfo_destroy_list(entries)); }
  doca_devinfo** entries = nullptr;
  uint32_t count = 0;
};

template <class Info>
std::string text_of(doca_error_t (*getter)(const Info*, char*, uint32_t), const Info* info) {
  std::array<char, 256> text{};
  text.fill('?');
  EXPECT_OK(getter(info, text.data(), text.size()));
  return text.data();
}

template <class Info>
std::string text_of(doca_error_t (*getter)(const Info*, char*), const Info* info) {
  std::vector<char> text(DOCA_DEVINFO_PCI_ADDR_SIZE, '?');
  EXPECT_OK(getter(info, text.data()));
  return text.data();
}

std::vector<std::string> listed_devices() {
  const DeviceList list;
  std::vector<std::string> lines;
  for (const doca_devinfo* device : std::span(list.entries, list.count)) {
    lines.push_back(text_of(doca_devinfo_get_ibdev_name, device) + " " +
                    text_of(doca_devinfo_get_pci_addr_str, device) + " " +
                    text_of(doca_devinfo_get_iface_name, device));
  }
  return lines;
}

bool is_at(const doca_devinfo* device, const char* address) {
  uint8_t equal = 2;
  EXPECT_OK(doca_devinfo_is_equal_pci_addr(device, address, &equal));
  return equal == 1;
}

TEST(Devices, TheHostListsItsTwoFunctions) {
  EXPECT_THAT(listed_devices(), testing::ElementsAre("mlx5_0 0000:b1:00.0 ens1f0np0",
                                                     "mlx5_1 0000:b1:00.1 ens1f1np1"));
}

TEST(Devices, TheDpuListsItsFunctionsAndSubFunctions) {
  be_the_dpu();
  const DeviceList list;
  ASSERT_EQ(list.count, 6U);
  EXPECT_TRUE(is_at(list.entries[0], "03:00.0"));
  EXPECT_EQ(ask(doca_devinfo_get_pci_func_type, list.entries[0]), DOCA_PCI_FUNC_TYPE_PF);
  EXPECT_EQ(ask(doca_devinfo_get_pci_func_type, list.entries[2]), DOCA_PCI_FUNC_TYPE_SF);
  EXPECT_EQ(ask(doca_devinfo_get_sf_index, list.entries[2]), 2U);
  uint32_t index = 0;
  EXPECT_EQ(doca_devinfo_get_sf_index(list.entries[0], &index), DOCA_ERROR_NOT_SUPPORTED);
  EXPECT_NE(ask(doca_devinfo_get_vhca_id, list.entries[0]),
            ask(doca_devinfo_get_vhca_id, list.entries[2]));
}

TEST(Devices, PciAddressesMatchInEitherFormAndCase) {
  const DeviceList list;
  EXPECT_TRUE(is_at(list.entries[0], "b1:00.0"));
  EXPECT_TRUE(is_at(list.entries[0], "0000:B1:00.0"));
  EXPECT_FALSE(is_at(list.entries[0], "b1:00.1"));
  uint8_t equal = 0;
  EXPECT_REFUSED(doca_devinfo_is_equal_pci_addr(list.entries[0], "b1-00.0", &equal),
                 DOCA_ERROR_INVALID_VALUE, "device.bad-pci-address");
}

TEST(Devices, LookingForAnAddressThatNothingHasListsBothSidesOnce) {
  const DeviceList list;
  EXPECT_FALSE(is_at(list.entries[0], "03:00.0"));
  EXPECT_FALSE(is_at(list.entries[1], "03:00.0"));

  EXPECT_EQ(take_broken_rule(), "device.no-such-address");
  EXPECT_THAT(last_report(), HasSubstr("(side host) has mlx5_0 at 0000:b1:00.0"));
  EXPECT_THAT(last_report(), HasSubstr("side dpu has mlx5_0 at 0000:03:00.0"));
  EXPECT_EQ(take_broken_rule(), "");
}

TEST(Devices, APortLooksLikeRoce) {
  const DeviceList list;
  const doca_devinfo* device = list.entries[1];
  std::array<uint8_t, DOCA_DEVINFO_IPV4_ADDR_SIZE> ipv4{};
  std::array<uint8_t, DOCA_DEVINFO_IPV6_ADDR_SIZE> ipv6{};
  std::array<uint8_t, DOCA_DEVINFO_MAC_ADDR_SIZE> mac{};
  ASSERT_OK(doca_devinfo_get_ipv4_addr(device, ipv4.data(), ipv4.size()));
  ASSERT_OK(doca_devinfo_get_ipv6_addr(device, ipv6.data(), ipv6.size()));
  ASSERT_OK(doca_devinfo_get_mac_addr(device, mac.data(), mac.size()));
  EXPECT_THAT(ipv4, testing::ElementsAre(127, 0, 0, 2));
  EXPECT_EQ(ipv6[0], 0xfe);
  EXPECT_EQ(ipv6.back(), mac.back());
  EXPECT_GE(ask(doca_devinfo_get_active_rate, device), 10'000'000'000U);
  uint16_t lid = 0;
  EXPECT_EQ(doca_devinfo_get_lid(device, &lid), DOCA_ERROR_NOT_SUPPORTED);
}

TEST(Devices, GettersNeedTheDocumentedRoom) {
  const DeviceList list;
  std::array<char, DOCA_DEVINFO_IBDEV_NAME_SIZE - 1> name{};
  std::array<uint8_t, DOCA_DEVINFO_MAC_ADDR_SIZE - 1> mac{};
  EXPECT_REFUSED(doca_devinfo_get_ibdev_name(list.entries[0], name.data(), name.size()),
                 DOCA_ERROR_INVALID_VALUE, "device.answer-too-long");
  EXPECT_REFUSED(doca_devinfo_get_mac_addr(list.entries[0], mac.data(), mac.size()),
                 DOCA_ERROR_INVALID_VALUE, "device.answer-too-long");
  EXPECT_REFUSED(doca_devinfo_get_pci_addr_str(list.entries[0], nullptr), DOCA_ERROR_INVALID_VALUE,
                 "argument.null");
}

TEST(Devices, ADevinfoEndsWithItsListButAnOpenDeviceDoesNot) {
  doca_devinfo** list = nullptr;
  uint32_t count = 0;
  doca_dev* opened = nullptr;
  ASSERT_OK(doca_devinfo_create_list(&list, &count));
  doca_devinfo* first = list[0];
  ASSERT_OK(doca_dev_open(first, &opened));
  const Dev dev(opened);

  ASSERT_OK(doca_devinfo_destroy_list(list));

  EXPECT_REFUSED(doca_dev_open(first, &opened), DOCA_ERROR_INVALID_VALUE, "handle.destroyed");
  EXPECT_REFUSED(doca_devinfo_destroy_list(list), DOCA_ERROR_INVALID_VALUE, "device.unknown-list");
  EXPECT_TRUE(is_at(doca_dev_as_devinfo(dev.get()), "b1:00.0"));
}

TEST(Devices, OnlyTheLastCloseEndsADevice) {
  doca_dev* dev = open_device().release();
  EXPECT_EQ(open_device().get(), dev);
  EXPECT_NE(doca_dev_as_devinfo(dev), nullptr);

  EXPECT_OK(doca_dev_close(dev));

  EXPECT_REFUSED(doca_dev_close(dev), DOCA_ERROR_INVALID_VALUE, "handle.destroyed");
  EXPECT_OK(doca_dev_close(nullptr));
}

TEST(Devices, ThreadsMayOpenAndCloseOneDeviceAtOnce) {
  std::array<std::jthread, 3> threads;
  for (std::jthread& thread : threads) {
    thread = std::jthread([] {
      for (int round = 0; round < 200; ++round) {
        EXPECT_TRUE(is_at(doca_dev_as_devinfo(open_device().get()), "b1:00.0"));
      }
    });
  }
}

TEST(Devices, CapabilitiesAgreeWithWhatIsRefused) {
  be_the_dpu();
  const Dev dev = open_device();
  const doca_devinfo* info = doca_dev_as_devinfo(dev.get());
  doca_devinfo_rep** list = nullptr;
  uint32_t count = 0;

  EXPECT_FALSE(ask(doca_devinfo_cap_is_accelerate_resource_reclaim_supported, info));
  EXPECT_REFUSED(doca_dev_accelerate_resource_reclaim(dev.get()), DOCA_ERROR_NOT_SUPPORTED,
                 "hardware.not-modelled");
  EXPECT_FALSE(ask(doca_devinfo_rep_cap_is_filter_emulated_supported, info));
  EXPECT_REFUSED(
      doca_devinfo_rep_create_list(dev.get(), DOCA_DEVINFO_REP_FILTER_EMULATED, &list, &count),
      DOCA_ERROR_NOT_SUPPORTED, "hardware.not-modelled");
  EXPECT_REFUSED(doca_devinfo_rep_create_list(dev.get(), 1, &list, &count),
                 DOCA_ERROR_INVALID_VALUE, "device.bad-filter");
  EXPECT_FALSE(ask(doca_devinfo_cap_is_hotplug_manager_supported, info));
  EXPECT_FALSE(ask(doca_devinfo_cap_is_notification_moderation_supported, info));
  EXPECT_TRUE(ask(doca_devinfo_rep_cap_is_filter_all_supported, info));
  EXPECT_TRUE(ask(doca_devinfo_rep_cap_is_filter_net_supported, info));
}

TEST(Representors, TheHostHasNoneAndSaysHowToBeTheDpu) {
  const Dev dev = open_device();
  doca_devinfo_rep** list = nullptr;
  uint32_t count = 0;
  EXPECT_FALSE(ask(doca_devinfo_rep_cap_is_filter_net_supported, doca_dev_as_devinfo(dev.get())));
  EXPECT_REFUSED(
      doca_devinfo_rep_create_list(dev.get(), DOCA_DEVINFO_REP_FILTER_ALL, &list, &count),
      DOCA_ERROR_NOT_SUPPORTED, "device.no-representors");
  EXPECT_THAT(last_report(), HasSubstr("--side dpu"));
}

TEST(Representors, OneDescribesTheHostsFunctionAndOutlivesItsListAndDevice) {
  be_the_dpu();
  const DevRep rep = open_representor(open_device(1).get());
  const doca_devinfo_rep* info = doca_dev_rep_as_devinfo(rep.get());

  EXPECT_EQ(text_of(doca_devinfo_rep_get_pci_addr_str, info), "0000:b1:00.1");
  EXPECT_EQ(text_of(doca_devinfo_rep_get_iface_name, info), "pf1hpf");
  EXPECT_EQ(text_of(doca_devinfo_rep_get_vuid, info), "SOFTDPU00002");
  EXPECT_EQ(ask(doca_devinfo_rep_get_vhca_id, info), 2);
  EXPECT_EQ(ask(doca_devinfo_rep_get_pci_func_type, info), DOCA_PCI_FUNC_TYPE_PF);
  EXPECT_FALSE(ask(doca_devinfo_rep_get_is_hotplug, info));
}

TEST(Representors, OnlyThoseOfSubFunctionsHaveAnIndex) {
  be_the_dpu();
  const Dev dev = open_device();
  doca_devinfo_rep** list = nullptr;
  uint32_t count = 0;
  ASSERT_OK(doca_devinfo_rep_create_list(dev.get(), DOCA_DEVINFO_REP_FILTER_NET, &list, &count));
  std::vector<std::string> seen;
  for (uint32_t place = 0, index = 0; place < count; ++place) {
    seen.push_back(text_of(doca_devinfo_rep_get_iface_name, list[place]));
    if (doca_devinfo_rep_get_sf_index(list[place], &index) == DOCA_SUCCESS)
      seen.back() += " " + std::to_string(index);
  }
  EXPECT_THAT(seen, testing::ElementsAre("pf0hpf", "pf0sf0 0", "pf0sf1 1", "pf0sf2 2", "pf0sf3 3",
                                         "pf0vf0", "pf0vf1"));
  EXPECT_OK(doca_devinfo_rep_destroy_list(list));
}

TEST(Representors, OnlyAnAddressThatNoneHasBringsAWarning) {
  be_the_dpu();
  const DevRep rep = open_representor(open_device().get());
  const auto represents = [&](const char* address) {
    uint8_t equal = 2;
    EXPECT_OK(
        doca_devinfo_rep_is_equal_pci_addr(doca_dev_rep_as_devinfo(rep.get()), address, &equal));
    return equal == 1;
  };

  EXPECT_TRUE(represents("b1:00.0"));
  EXPECT_FALSE(represents("b1:00.1"));
  EXPECT_EQ(take_broken_rule(), "");
  EXPECT_FALSE(represents("3b:00.0"));
  EXPECT_EQ(take_broken_rule(), "device.no-such-address");
  EXPECT_THAT(last_report(), HasSubstr("0000:03:00.0 represents 0000:b1:00.0"));
}

}  // namespace
}  // namespace softdpu::test
