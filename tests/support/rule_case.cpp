// SPDX-License-Identifier: Apache-2.0
#include "support/rule_case.hpp"

#include <cstdlib>
#include <set>

namespace softdpu::test {
namespace {

constexpr const char* twin_variable = "SOFTDPU_TEST_TWIN";

/// A quote inside a JSON string is escaped, so only a key can match.
std::set<std::string> rules_in(const std::filesystem::path& report) {
  constexpr std::string_view key = R"("rule":")";
  const std::string text = read_file(report);
  std::set<std::string> rules;
  for (size_t at = text.find(key); at != std::string::npos; at = text.find(key, at)) {
    at += key.size();
    rules.insert(text.substr(at, text.find('"', at) - at));
  }
  return rules;
}

struct Twin {
  Outcome outcome;
  std::set<std::string> rules;
};

Twin run_twin(const Role& program, const std::string& twin, const Words& additions) {
  const std::string folder = scratch() / (std::string(program.name) + "-" + twin);
  const std::string report = write_file(folder + "/report.jsonl", "");
  Words environment{std::string(twin_variable) + "=" + twin, "SOFTDPU_TEST_SCRATCH=" + folder,
                    "SOFTDPU_FABRIC=" + folder + "/fabric", "SOFTDPU_REPORT=" + report,
                    "SOFTDPU_REPEATS="};
  environment.insert(environment.end(), additions.begin(), additions.end());
  Outcome outcome = run({"/proc/self/exe", std::string("--role=") + program.name}, environment);
  return {std::move(outcome), rules_in(report)};
}

}  // namespace

bool in_rule_case() { return std::getenv(twin_variable) != nullptr; }

bool is_faulty_twin() {
  const char* twin = std::getenv(twin_variable);
  return twin && std::string_view(twin) == "faulty";
}

bool was_reported(std::string_view rule) {
  return rules_in(scratch() / "report.jsonl").contains(std::string(rule));
}

void judge(const Role& program, const RuleCase& expected) {
  Twin faulty = run_twin(program, "faulty", expected.environment);
  if (faulty.outcome.status == skipped_status) GTEST_SKIP() << faulty.outcome.out;
  {
    SCOPED_TRACE("the faulty twin wrote:\n" + faulty.outcome.out + faulty.outcome.err);
    for (const std::string& consequence : expected.also) faulty.rules.erase(consequence);
    EXPECT_EQ(faulty.rules, std::set{expected.rule});
    EXPECT_EQ(faulty.outcome.status, expected.faulty_status);
    for (const std::string& words : expected.says) {
      EXPECT_NE(faulty.outcome.err.find(words), std::string::npos) << "it did not say: " << words;
    }
  }
  const Twin corrected = run_twin(program, "corrected", expected.environment);
  SCOPED_TRACE("the corrected twin wrote:\n" + corrected.outcome.out + corrected.outcome.err);
  EXPECT_EQ(corrected.rules, std::set<std::string>{});
  EXPECT_EQ(corrected.outcome.status, 0);
}

}  // namespace softdpu::test
