// SPDX-License-Identifier: Apache-2.0
#include "rules/catalogue.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace softdpu::catalogue {
namespace {

constexpr std::string_view introduction = R"(# Rules

Each finding names one of these rules; [the checker's page](../debugging/checker.md) says how to read a finding, and how
to silence a rule. Ids are stable. An error is shown with the code that the call or task fails with,
without its `DOCA_ERROR_`. A few give another where the API demands it: a failed DMA task always has
`IO_FAILED`. Verbs calls fail with an errno or a completion status.

This page is generated from the rules' declarations: `ninja -C build/PRESET rules_doc` rewrites it.

| Rule | Is | What to do |
| --- | --- | --- |
)";

size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t column = 1; column < row.size(); ++column) {
      const size_t replaced = diagonal + (letter == to[column - 1] ? 0 : 1);
      diagonal = row[column];
      row[column] = std::min({replaced, row[column] + 1, row[column - 1] + 1});
    }
  }
  return row.back();
}

std::string severity_of(const Entry& rule) {
  constexpr std::string_view prefix = "DOCA_ERROR_";
  if (!rule.code.starts_with(prefix)) return "warning";
  if (rule.header.starts_with("src/verbs/device/")) return "error";
  return "error `" + std::string(rule.code.substr(prefix.size())) + "`";
}

std::string as_cell(std::string_view advice) {
  std::string cell;
  bool in_code = false;
  for (size_t at = 0; at < advice.size(); ++at) {
    const char letter = advice[at];
    in_code ^= letter == '`';
    const bool is_markup = letter == '*' || letter == '<' || advice.substr(at).starts_with("__") ||
                           (letter == '_' && at > 0 && advice[at - 1] == '_');
    if (letter == '|' || (is_markup && !in_code)) cell += '\\';
    cell += letter;
  }
  return cell;
}

}  // namespace

const std::vector<Entry>& all_rules() {
  static const std::vector<Entry> sorted = [] {
    std::vector<Entry> rules{
#include "rule_entries.inc"
    };
    std::ranges::stable_sort(rules, {}, &Entry::id);
    return rules;
  }();
  return sorted;
}

std::string_view nearest_id(std::string_view text) {
  const auto remoteness = [text](const Entry& rule) {
    return std::pair(rule.id.find(text) == std::string_view::npos, edit_distance(text, rule.id));
  };
  return std::ranges::min(all_rules(), {}, remoteness).id;
}

std::string rules_page() {
  std::string page(introduction);
  for (const Entry& rule : all_rules()) {
    page += "| `" + std::string(rule.id) + "` | " + severity_of(rule) + " | " +
            as_cell(rule.advice) + " |\n";
  }
  return page;
}

}  // namespace softdpu::catalogue
