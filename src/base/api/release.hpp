// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <softdpu/release.h>

#include <array>
#include <cstdint>

namespace softdpu {

/// A release of DOCA 3, by its minor number.
enum class Release : uint8_t { v3_0, v3_1, v3_2, v3_3, latest = v3_3 };

inline constexpr std::array release_names{"3.0", "3.1", "3.2", "3.3"};

/// As in DOCA_VERSION_STRING.
constexpr const char* version_of(Release release) {
  constexpr std::array versions{SOFTDPU_DOCA_3_0, SOFTDPU_DOCA_3_1, SOFTDPU_DOCA_3_2,
                                SOFTDPU_DOCA_3_3};
  return versions[static_cast<size_t>(release)];
}

/// What SOFTDPU_DOCA_VERSION says. Throws Failure if that is no release.
Release release_from_environment();

}  // namespace softdpu
