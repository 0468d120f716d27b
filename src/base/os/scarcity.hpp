// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <functional>
#include <string>
#include <system_error>

/// For a process that has run out of descriptors, memory, threads or room in a file.
namespace softdpu {

/// " (RLIMIT_NOFILE is 1024)": the limits of this process that can cause `error`, if any is set.
std::string limits_behind(int error);

/// What failed and why, with those limits.
std::string with_limits(const std::system_error& failure);

/// Runs `body` on a thread that has a copy of the descriptor table, in which descriptor 0 is free.
/// What it opens is closed when it returns. False if that cannot be arranged.
bool with_a_spare_descriptor(const std::function<void()>& body);

}  // namespace softdpu
