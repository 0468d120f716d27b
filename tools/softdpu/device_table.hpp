// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <string>

#include "profile/profile.hpp"

namespace softdpu::command {

/// What a program on `side` sees and how it pairs with the other side, then what that side sees.
std::string device_table(const Profile& profile, Side side);

}  // namespace softdpu::command
