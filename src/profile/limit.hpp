// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

namespace softdpu {

inline constexpr uint64_t gibibyte = uint64_t{1} << 30;

struct LimitSpec {
  std::string_view key;  // in the profile
  uint64_t standard;
  uint64_t largest;           // what the implementation can honour
  uint64_t on_bf3 = largest;  // the most under `--card bf3`
};

using LimitValues = std::map<std::string_view, uint64_t>;

/// Those of every library, whether or not this build has it, so that one profile suits all builds.
std::vector<LimitSpec> all_limits();

/// In this process's profile.
uint64_t value_of(const LimitSpec& limit);

/// A number that capability queries answer, calls enforce and a profile may change. A library
/// declares its own in its profile_limits.hpp, and lists them there in `all`.
template <class Value>
struct Limit : LimitSpec {
  /// A look-up by name: keep the result, rather than ask for each task.
  Value value() const { return static_cast<Value>(value_of(*this)); }
};

}  // namespace softdpu
