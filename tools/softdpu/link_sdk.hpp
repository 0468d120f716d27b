#pragma once

#include <string>

namespace softdpu::command {

/// Makes /opt/mellanox/doca lead to `sdk`, and says what it did. It replaces only an empty folder,
/// a broken link or a link to another softdpu; for anything else it throws and changes nothing.
std::string link_sdk(const std::string& sdk);

}  // namespace softdpu::command
