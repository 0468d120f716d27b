// SPDX-License-Identifier: Apache-2.0
// Keeps docs/reference/coverage.md in step with the library.

#include <gmock/gmock.h>

#include <map>

#include "support/broken_rules.hpp"
#include "surface.hpp"

namespace softdpu::test {
namespace {

Words names_in_backticks(const std::string& cell) {
  const Words pieces = split(cell, "`");
  Words names;
  for (size_t i = 1; i < pieces.size(); i += 2) names.push_back(pieces[i]);
  return names;
}

/// The cells of each row of the table under a heading, without the table's own heading.
std::vector<Words> coverage_table(const std::string& heading) {
  const std::string page = read_file(SOFTDPU_SOURCE_DIR "/docs/reference/coverage.md");
  const size_t start = page.find("\n## " + heading + "\n");
  std::vector<Words> rows;
  for (const std::string& line :
       split(page.substr(start, page.find("\n## ", start + 1) - start), "\n")) {
    if (line.starts_with("| ") && line.find('`') != std::string::npos)
      rows.push_back(split(line.substr(1), "|"));
  }
  return rows;
}

/// The functions that answer through api::not_supported, whatever handles they are given.
std::set<std::string> refused_functions() {
  std::set<std::string> refused;
  std::vector<Declaration> candidates = host_functions_with_handles();
  // Those that kernels are refused give the same answer outside one.
  for (const Declaration& function : declared_functions()) {
    if (function.header == "doca_dpa_dev_verbs.h") candidates.push_back(function);
  }
  for (const Declaration& function : candidates) {
    call_blindly(function, [](size_t) { return nullptr; });
    for (std::string rule; !(rule = take_broken_rule()).empty();) {
      if (rule == "hardware.not-modelled") refused.insert(function.name);
    }
  }
  return refused;
}

TEST(Coverage, ListsEachRefusedFunctionWithAReason) {
  std::set<std::string> listed;
  for (const Words& row : coverage_table("Refused functions")) {
    for (const std::string& name : names_in_backticks(row.at(0))) listed.insert(name);
    EXPECT_NE(row.at(1).find_first_not_of(' '), std::string::npos) << row[0];
  }
  EXPECT_THAT(listed, testing::ContainerEq(refused_functions()));
}

TEST(Coverage, CountsEveryExportedFunctionUnderItsLibrary) {
  const std::set<std::string> exported = exported_symbols(), refused = refused_functions();
  std::map<std::string, Words> by_header;
  for (const Declaration& function : declared_functions()) {
    if (exported.contains(function.name) && !function.name.starts_with("softdpu_")) {
      by_header[function.header].push_back(function.name);
    }
  }
  for (const Words& row : coverage_table("Libraries")) {
    if (is_left_out(names_in_backticks(row.at(1)).at(0))) continue;
    int working = 0, refusing = 0;
    for (const std::string& header : names_in_backticks(row.at(1))) {
      for (const std::string& name : by_header[header])
        ++(refused.contains(name) ? refusing : working);
      by_header.erase(header);
    }
    EXPECT_EQ(std::stoi(row.at(2)), working) << "working functions of" << row[0];
    EXPECT_EQ(std::stoi(row.at(3)), refusing) << "refused functions of" << row[0];
  }
  for (const auto& [header, functions] : by_header) {
    ADD_FAILURE() << header << ", with " << functions.size() << " functions, is in no row";
  }
}

}  // namespace
}  // namespace softdpu::test
