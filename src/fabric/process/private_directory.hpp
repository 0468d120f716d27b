// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <string>

#include "base/os/fd.hpp"

namespace softdpu::fabric {

/// Opens a fabric's directory, and makes it if need be. Throws Failure unless it is this user's
/// alone to write, and no other user has chosen it for us with a symbolic link.
Fd open_private_directory(const std::string& path);

}  // namespace softdpu::fabric
