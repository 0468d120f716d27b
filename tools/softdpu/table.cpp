// SPDX-License-Identifier: Apache-2.0
#include "table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/util/text.hpp"

namespace softdpu::command {

std::string aligned_table(const std::vector<TableRow>& rows, const std::string& indent) {
  std::vector<size_t> widths(rows.front().size() - 1);
  for (const TableRow& row : rows) {
    for (size_t i = 0; i < widths.size(); ++i) {
      widths[i] = std::max(widths[i], printable(row[i]).size());
    }
  }
  std::string text;
  for (const TableRow& row : rows) {
    text += indent;
    for (size_t i = 0; i < widths.size(); ++i) {
      text += fmt::format("{:{}}  ", printable(row[i]), widths[i]);
    }
    text += printable(row.back()) + '\n';
  }
  return text;
}

}  // namespace softdpu::command
