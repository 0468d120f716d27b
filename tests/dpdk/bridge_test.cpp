// SPDX-License-Identifier: Apache-2.0
#include "fixture.hpp"

namespace softdpu::test {
namespace {

using DpdkBridge = DpdkTest;

bool is_representor(uint16_t port) {
  rte_eth_dev_info info{};
  EXPECT_EQ(rte_eth_dev_info_get(port, &info), 0);
  return *info.dev_flags & RTE_ETH_DEV_REPRESENTOR;
}

/// As in "sf2", or "pf".
std::string represented_at(uint16_t port, doca_dev* parent) {
  doca_dev_rep* opened = nullptr;
  EXPECT_OK(doca_dpdk_open_dev_rep_by_port_id(port, parent, &opened));
  const DevRep rep(opened);
  const doca_devinfo_rep* info = doca_dev_rep_as_devinfo(opened);
  uint16_t number = 0;
  if (doca_dpdk_get_rep_sf_num(info, &number) == DOCA_SUCCESS) return "sf" + std::to_string(number);
  if (doca_dpdk_get_rep_vf_index(info, &number) == DOCA_SUCCESS)
    return "vf" + std::to_string(number);
  return "pf";
}

TEST_F(DpdkBridge, EachDeviceIsFollowedByItsRepresentors) {
  ASSERT_GE(start_eal({"-a", "00:00.0"}), 0);
  const Dev first = open_device(0), second = open_device(1);
  const DevRep rep = representor_of(first.get(), sub_function_2);
  doca_dev_rep* reps[] = {rep.get()};
  ASSERT_OK(doca_dpdk_port_probe_with_representors(
      first.get(), "dv_flow_en=2,representor=pf0vf[1,0],x=1", reps, 1));
  ASSERT_OK(doca_dpdk_port_probe(second.get(), "representor=pf1"));

  ASSERT_EQ(rte_eth_dev_count_avail(), 6);
  EXPECT_FALSE(is_representor(0));
  EXPECT_TRUE(is_representor(1));
  EXPECT_EQ(represented_at(1, first.get()), "vf1");
  EXPECT_EQ(represented_at(2, first.get()), "vf0");
  EXPECT_EQ(represented_at(3, first.get()), "sf2");
  EXPECT_EQ(represented_at(5, second.get()), "pf");
  uint16_t port = 0;
  EXPECT_OK(doca_dpdk_get_first_port_id(second.get(), &port));
  EXPECT_EQ(port, 4);
  EXPECT_EQ(rte_flow_pick_transfer_proxy(3, &port, nullptr), 0);
  EXPECT_EQ(port, 0);
  doca_dev_rep* none = nullptr;
  EXPECT_EQ(doca_dpdk_open_dev_rep_by_port_id(0, first.get(), &none), DOCA_ERROR_NOT_FOUND);
  EXPECT_EQ(doca_dpdk_open_dev_rep_by_port_id(5, first.get(), &none), DOCA_ERROR_NOT_FOUND);

  clean_up();
  doca_dev* lent = nullptr;
  EXPECT_OK(doca_dpdk_port_as_dev(4, &lent));
  EXPECT_EQ(lent, second.get());
  EXPECT_EQ(doca_dpdk_port_as_dev(6, &lent), DOCA_ERROR_NOT_FOUND);
  EXPECT_EQ(doca_dpdk_port_as_dev(UINT16_MAX, &lent), DOCA_ERROR_NOT_FOUND);
}

TEST_F(DpdkBridge, TheDeviceOfAPortThatEalMadeIsOpenedOnRequest) {
  ASSERT_GE(start_eal({"-a", "auxiliary:mlx5_core.sf.3"}), 0);
  doca_dev* opened = nullptr;
  ASSERT_OK(doca_dpdk_port_as_dev(0, &opened));
  const Dev dev(opened);
  uint32_t index = 0;
  EXPECT_OK(doca_devinfo_get_sf_index(doca_dev_as_devinfo(opened), &index));
  EXPECT_EQ(index, 3U);
  uint8_t has_representors = 1;
  EXPECT_OK(doca_dpdk_cap_is_rep_port_supported(doca_dev_as_devinfo(opened), &has_representors));
  EXPECT_EQ(has_representors, 0);
}

TEST_F(DpdkBridge, AProbeThatFailsAddsNoPort) {
  const Dev dev = open_device();
  EXPECT_EQ(doca_dpdk_port_probe(dev.get(), ""), DOCA_ERROR_BAD_STATE);
  ASSERT_GE(start_eal({"-a", "00:00.0"}), 0);
  for (const char* devargs :
       {"representor=", "representor=sf[1-0]", "representor=vf[0", "representor=sf1x"})
    EXPECT_EQ(doca_dpdk_port_probe(dev.get(), devargs), DOCA_ERROR_INVALID_VALUE) << devargs;
  EXPECT_EQ(doca_dpdk_port_probe(dev.get(), "representor=sf[0-9]"), DOCA_ERROR_NOT_FOUND);
  doca_dev_rep* reps[] = {nullptr};
  EXPECT_REFUSED(doca_dpdk_port_probe_with_representors(dev.get(), "", reps, 1),
                 DOCA_ERROR_INVALID_VALUE, "handle.null");
  const DevRep anothers = open_representor(open_device(1).get());
  reps[0] = anothers.get();
  EXPECT_EQ(doca_dpdk_port_probe_with_representors(dev.get(), "", reps, 1), DOCA_ERROR_NOT_FOUND);
  EXPECT_EQ(rte_eth_dev_count_avail(), 0);

  EXPECT_OK(doca_dpdk_port_probe(dev.get(), nullptr));
  EXPECT_EQ(doca_dpdk_port_probe(dev.get(), nullptr), DOCA_ERROR_DRIVER);
  EXPECT_EQ(rte_eth_dev_count_avail(), 1);
}

}  // namespace
}  // namespace softdpu::test
