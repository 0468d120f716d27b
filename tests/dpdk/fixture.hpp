// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_dpdk.h>
#include <gmock/gmock.h>
#include <rte_ethdev.h>
#include <rte_flow.h>
#include <softdpu/port.h>

#include <span>

#include "support/command.hpp"
#include "support/doca_memory.hpp"
#include "support/eventually.hpp"
#include "support/pattern.hpp"

namespace softdpu::test {

using Bytes = std::vector<uint8_t>;
using Mbuf = std::unique_ptr<rte_mbuf, decltype(&rte_pktmbuf_free)>;

/// Runs on the DPU. A process starts EAL once, and each case has a process of its own.
class DpdkTest : public testing::Test {
 protected:
  void SetUp() override { setenv("SOFTDPU_SIDE", "dpu", 1); }
  void TearDown() override { clean_up(); }

  int start_eal(const Words& options) {
    words_ = Words{"program"} + options;
    argv.clear();
    for (std::string& word : words_) argv.push_back(word.data());
    const int parsed = rte_eal_init(static_cast<int>(argv.size()), argv.data());
    is_running_ = parsed >= 0;
    return parsed;
  }

  void clean_up() {
    if (!std::exchange(is_running_, false)) return;
    EXPECT_EQ(rte_eal_cleanup(), 0);
  }

  std::vector<char*> argv;

 private:
  Words words_;
  bool is_running_ = false;
};

/// The representor, on `dev`, of the function with this vHCA id.
inline DevRep representor_of(doca_dev* dev, uint16_t id) {
  doca_devinfo_rep** list = nullptr;
  uint32_t count = 0;
  doca_dev_rep* rep = nullptr;
  EXPECT_OK(doca_devinfo_rep_create_list(dev, DOCA_DEVINFO_REP_FILTER_NET, &list, &count));
  for (doca_devinfo_rep* info : std::span(list, count)) {
    uint16_t listed = 0;
    EXPECT_OK(doca_devinfo_rep_get_vhca_id(info, &listed));
    if (listed != id) continue;
    EXPECT_OK(doca_dev_rep_open(info, &rep));
  }
  EXPECT_OK(doca_devinfo_rep_destroy_list(list));
  return DevRep(rep);
}

inline constexpr uint16_t sub_function_2 = 5;  // its vHCA id

}  // namespace softdpu::test
