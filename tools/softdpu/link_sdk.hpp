// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <string>

namespace softdpu::command {

/// What is at /opt/mellanox/doca.
enum class Occupant { this_install, nothing, broken_link, other_softdpu, something_else };
Occupant occupant_of_usual_place();

/// The command that makes the link, for advice.
std::string link_sdk_command();

/// Makes /opt/mellanox/doca lead to this install, and says what it did. It replaces only an empty
/// folder, a broken link or a link to another softdpu; otherwise it throws and changes nothing.
/// With `samples`, a checkout of doca-samples, it leads to a folder of links that shows both.
std::string link_sdk(const std::string& samples);

}  // namespace softdpu::command
