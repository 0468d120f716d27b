#pragma once

#include <string>
#include <utility>
#include <vector>

#include "base/status.hpp"
#include "fabric/profile.hpp"

namespace softdpu::rules {

inline constexpr Rule profile_is_valid{"profile.invalid", DOCA_ERROR_INITIALIZATION,
                                       "docs/profile.md describes the format"};

}  // namespace softdpu::rules

namespace softdpu::fabric {

/// The profile in a YAML file, or the standard one if `path` is empty.
/// Throws Failure with the file, the line and the cause.
Profile load_profile(const std::string& path);

/// Each limit, with its key in the file.
std::vector<std::pair<const char*, uint64_t>> limit_values(const Limits& limits);

}  // namespace softdpu::fabric
