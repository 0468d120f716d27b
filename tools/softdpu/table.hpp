// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <string>
#include <vector>

namespace softdpu::command {

using TableRow = std::vector<std::string>;

/// Lines up rows of one length in columns, each line after `indent`.
std::string aligned_table(const std::vector<TableRow>& rows, const std::string& indent = "");

}  // namespace softdpu::command
