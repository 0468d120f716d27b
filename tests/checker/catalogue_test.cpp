// SPDX-License-Identifier: Apache-2.0
// That every rule is documented and tested.

#include "rules/catalogue.hpp"

#include <gmock/gmock.h>

#include <set>

#include "support/command.hpp"

namespace softdpu::test {
namespace {

const std::filesystem::path project = SOFTDPU_SOURCE_DIR;

/// The first string after each RULE_CASE or RULE_CASE_F that begins a line.
std::set<std::string> rules_with_cases() {
  std::set<std::string> ids;
  for (const auto& file : std::filesystem::recursive_directory_iterator(project / "tests")) {
    if (file.path().extension() != ".cpp") continue;
    const std::string text = read_file(file.path());
    for (size_t at = 0; (at = text.find("\nRULE_CASE", at)) != std::string::npos;) {
      at = text.find('"', at) + 1;
      ids.insert(text.substr(at, text.find('"', at) - at));
    }
  }
  return ids;
}

TEST(Catalogue, IdsAreUniqueAndWellFormed) {
  std::set<std::string_view> seen;
  for (const catalogue::Entry& rule : catalogue::all_rules()) {
    EXPECT_TRUE(seen.insert(rule.id).second) << rule.id << " is declared twice";
    EXPECT_THAT(std::string(rule.id), testing::MatchesRegex("[a-z0-9-]+\\.[a-z0-9-]+"));
  }
  EXPECT_TRUE(seen.contains("handle.null") && seen.contains("profile.invalid"));
}

TEST(Catalogue, FlowControlIsNoRule) {
  for (const catalogue::Entry& rule : catalogue::all_rules()) {
    EXPECT_THAT(rule.code, testing::Not(testing::AnyOf("DOCA_ERROR_AGAIN", "DOCA_ERROR_IN_PROGRESS",
                                                       "DOCA_ERROR_EMPTY")))
        << rule.id;
  }
}

TEST(Catalogue, TheRulesPageIsCurrent) {
  EXPECT_TRUE(read_file(project / "docs/reference/rules.md") == catalogue::rules_page())
      << "run `ninja -C build/PRESET rules_doc`";
}

TEST(Catalogue, EveryRuleHasACase) {
  std::set<std::string> unclaimed = rules_with_cases();
  std::string missing;
  for (const catalogue::Entry& rule : catalogue::all_rules()) {
    if (unclaimed.erase(std::string(rule.id)) != 0) continue;
    missing.append(rule.header).append(": ").append(rule.id).append("\n");
  }
  EXPECT_TRUE(missing.empty()) << "these rules have no RULE_CASE:\n" << missing;
  EXPECT_THAT(unclaimed, testing::IsEmpty()) << "cases name these, but they are no rules";
}

}  // namespace
}  // namespace softdpu::test
