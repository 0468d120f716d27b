// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <string>

namespace softdpu {

/// Reads a small file that a person wrote, as UTF-8 with no byte-order mark and with "\n" line
/// ends, whichever way their editor saved it. Throws std::runtime_error with the path and the
/// cause.
std::string read_text_file(const std::string& path);

}  // namespace softdpu
