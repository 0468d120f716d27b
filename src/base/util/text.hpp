// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <string>
#include <string_view>

/// Keeps users' text as text, whatever bytes it holds.
namespace softdpu {

/// For a terminal: control characters, and bytes that are not UTF-8, become \xNN.
std::string printable(std::string_view text);

/// A JSON string, with its quotes. A byte that is not UTF-8 becomes the four characters \xNN.
std::string json_string(std::string_view text);

}  // namespace softdpu
