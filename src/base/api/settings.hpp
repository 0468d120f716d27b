// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/api/node.hpp"
#include "base/api/release.hpp"
#include "base/inject/fault_rule.hpp"

namespace softdpu {

/// Whose devices a process sees.
enum class Side { host, dpu, both };

/// Which card's limits hold. `any` offers whatever either has.
enum class Card { any, bf2, bf3 };

/// What the SOFTDPU_* variables say.
struct Settings {
  Side side = Side::host;
  NodeNumber node{};
  Card card = Card::any;
  std::string fabric;  // the fabric's directory
  bool system_rdma = false;
  std::string profile;  // a profile's path, or empty for the default devices
  std::vector<FaultRule> faults;
  std::optional<uint64_t> chaos_seed;
  std::string trace;  // the trace's path, or empty

  /// Throws Failure for a value that makes no sense.
  static Settings from_environment();
};

/// The settings as they were at the process's first call.
const Settings& settings();

/// Where fabrics are made.
std::string shared_memory_folder();

const char* side_name(Side side);
const char* card_name(Card card);

}  // namespace softdpu
