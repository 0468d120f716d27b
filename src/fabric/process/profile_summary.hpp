// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>

#include "base/api/status.hpp"

/// What processes tell each other of their profiles when they meet. One that has listed no device,
/// such as `softdpu top`, says nothing and agrees with everyone.
namespace softdpu::fabric {

/// A line for the devices, one for each limit, an empty one, and where the profile came from.
std::string summarize_profile();

Status require_same_profile(std::string_view summary, pid_t of_process);

}  // namespace softdpu::fabric
