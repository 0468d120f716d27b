// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <string_view>

/// The fabric's ports that UROM listens on.
namespace softdpu::urom {

inline constexpr std::string_view daemon_port = "urom-daemon";
inline constexpr std::string_view worker_port = "urom-worker";

}  // namespace softdpu::urom
