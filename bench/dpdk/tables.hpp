// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <rte_acl.h>
#include <rte_lpm.h>

#include <memory>
#include <span>

#include "flow/generator.hpp"

/// DPDK's tables, with a workload's rules. Each looks up a burst of frames at once, and gives each
/// frame's result, or 0 for a miss.
namespace softdpu::bench {

class RteLpm {
 public:
  static constexpr Table table = Table::lpm;
  explicit RteLpm(const std::vector<TableRule>& rules);
  void look_up(std::span<const uint8_t*> frames, uint32_t* results) const;

 private:
  std::unique_ptr<rte_lpm, decltype(&rte_lpm_free)> lpm_{nullptr, rte_lpm_free};
};

class RteAcl {
 public:
  static constexpr Table table = Table::acl;
  explicit RteAcl(const std::vector<TableRule>& rules);
  void look_up(std::span<const uint8_t*> frames, uint32_t* results) const;

 private:
  std::unique_ptr<rte_acl_ctx, decltype(&rte_acl_free)> acl_{nullptr, rte_acl_free};
};

}  // namespace softdpu::bench
