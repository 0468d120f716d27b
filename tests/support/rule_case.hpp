// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <string_view>

#include "support/broken_rules.hpp"
#include "support/command.hpp"
#include "support/peer.hpp"

/// A small faulty program and its corrected twin, written once:
///
///   RULE_CASE(StartingNoMmap, "handle.null") {
///     const auto mmap = ...;
///     doca_mmap_start(faulty ? nullptr : mmap.get());
///   }
///   RULE_CASE(Name, "rule.id", .environment = {"SOFTDPU_SIDE=dpu"}) { ... }
///   RULE_CASE_F(Fixture, Name, "rule.id") { ... }
///
/// The body runs twice, each time in a new process with a fabric, a scratch folder and a report
/// file of its own. With `faulty` true, that file must name the rule and no other; with it false,
/// it must stay empty. Findings at exit count, and so do those of the Peers and Commands that the
/// body starts. GoogleTest's assertions work in the body, and so does GTEST_SKIP().
#define RULE_CASE(name, ...) RULE_CASE_F(::testing::Test, name, __VA_ARGS__)

#define RULE_CASE_F(fixture, name, ...)                                                  \
  struct RuleCase##name : fixture {                                                      \
    static void play(const ::softdpu::test::Wire&) {                                     \
      RuleCase##name program;                                                            \
      program.SetUp();                                                                   \
      if (!HasFatalFailure() && !IsSkipped()) program.TestBody();                        \
      program.TearDown();                                                                \
    }                                                                                    \
    void TestBody() override { body(::softdpu::test::is_faulty_twin()); }                \
    void body(bool faulty);                                                              \
  };                                                                                     \
  const ::softdpu::test::Role rule_case_##name("RuleCase" #name, RuleCase##name::play);  \
  TEST(Rules, name) { ::softdpu::test::judge(rule_case_##name, {.rule = __VA_ARGS__}); } \
  void RuleCase##name::body(bool faulty)

namespace softdpu::test {

/// What may follow a case's name, in this order.
struct RuleCase {
  std::string rule;
  /// NAME=VALUE entries. SOFTDPU_STRICT=checks turns on the checks that wait for --strict.
  Words environment{};
  /// Rules that the fault cannot help breaking too. They may be reported, and need not be.
  Words also{};
  /// Pieces of text that the faulty twin's stderr must hold.
  Words says{};
  /// How the faulty twin ends: its exit status, or 128 plus the signal.
  int faulty_status = 0;
};

void judge(const Role& program, const RuleCase& expected);

/// These are for a case's body and its peers.
bool in_rule_case();
bool is_faulty_twin();
/// Whether any process of this twin has reported `rule` yet; for eventually().
bool was_reported(std::string_view rule);

/// The exit status of a role that skipped.
inline constexpr int skipped_status = 77;

}  // namespace softdpu::test
