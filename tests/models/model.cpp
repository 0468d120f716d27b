// SPDX-License-Identifier: Apache-2.0
#include "models/model.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cstdlib>
#include <stdexcept>

#include "support/broken_rules.hpp"

namespace softdpu::test {
namespace {

/// A step as one number, which RapidCheck makes and shrinks at far less cost in compile time than
/// a structure. Its top decimal digits are the operation, and each die has four.
Step step_of(uint64_t number) {
  Step step{};
  for (uint32_t& die : step.dice) die = std::exchange(number, number / 10'000) % 10'000;
  step.operation = number;
  return step;
}
constexpr uint64_t numbers_per_operation = 10'000'000'000'000'000;

}  // namespace

void check_sequences(const std::vector<const char*>& operation_names,
                     const std::function<void(const std::vector<Step>&)>& play) {
  const char* chosen = std::getenv("RC_PARAMS");
  const std::string defaults = "seed=1 max_success=500 max_size=150 ";
  setenv("RC_PARAMS", (defaults + (chosen ? chosen : "")).c_str(), 1);
  setenv("SOFTDPU_REPEATS", "count", 1);  // models make mistakes on purpose, by the thousand

  const auto any_step = rc::gen::resize(
      rc::kNominalSize,
      rc::gen::inRange<uint64_t>(0, operation_names.size() * numbers_per_operation));
  const bool holds = rc::check([&] {
    std::vector<Step> steps;
    for (const uint64_t number : *rc::gen::container<std::vector<uint64_t>>(any_step)) {
      const auto& [operation, dice] = steps.emplace_back(step_of(number));
      RC_LOG() << fmt::format("{}({}, {}, {}, {})\n", operation_names[operation], dice[0], dice[1],
                              dice[2], dice[3]);
    }
    play(steps);
  });
  EXPECT_TRUE(holds);
  while (!take_broken_rule().empty()) continue;
}

void agree(uint64_t real, uint64_t modelled, const char* what, int line) {
  if (real == modelled) return;
  throw std::logic_error(
      fmt::format("line {}: {} is {}, and the model has {}", line, what, real, modelled));
}

}  // namespace softdpu::test
