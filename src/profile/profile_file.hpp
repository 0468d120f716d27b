// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <string>

#include "base/api/status.hpp"
#include "profile/profile.hpp"

namespace softdpu::rules {

inline constexpr Rule profile_is_valid{"profile.invalid", DOCA_ERROR_INITIALIZATION,
                                       "docs/reference/profile.md describes the format"};

}  // namespace softdpu::rules

namespace softdpu {

/// The profile in a YAML file, or the standard one if `path` is empty.
/// Throws Failure with the file, the line and the cause.
Profile load_profile(const std::string& path);

}  // namespace softdpu
