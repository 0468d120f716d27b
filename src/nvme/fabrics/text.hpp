// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace softdpu::nvmf {

/// Text that is safe on a terminal, on one line of a log and in JSON: control characters, broken
/// UTF-8 and the backslash become \xNN. All that a peer sends goes through this before it is shown.
std::string printable(std::string_view text);

/// The text of a fixed-size field, without its padding of NULs or spaces.
std::string_view text_of(std::span<const char> field);
/// Fills a fixed-size field, cutting the text if it must.
void set_text(std::span<char> field, std::string_view text, char padding);

}  // namespace softdpu::nvmf
