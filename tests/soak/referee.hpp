// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "soak/turn.hpp"
#include "support/command.hpp"

namespace softdpu::test::soak {

struct Program {
  /// This program, in a role whose body is act_as().
  static Program actor(const Role& role, Words environment = {}) {
    return {{"/proc/self/exe", std::string("--role=") + role.name}, std::move(environment)};
  }

  bool is_tool() const { return !serves_once_it_says.empty(); }

  Words command;
  Words environment;
  std::string serves_once_it_says;  // for one of softdpu's tools, which ends on SIGTERM
};

/// Who takes part in a case.
struct Cast {
  /// Started anew for each round. Without one, the victim is a child of the first survivor's, whose
  /// process id follows `victim_is_announced_by` in that one's output.
  std::optional<Program> victim;
  std::string victim_is_announced_by;

  /// These last for all the rounds. One at most is an actor.
  std::vector<Program> survivors;
  bool survivor_is_confined = false;
  /// For a victim whose long silence counts as its death.
  microseconds longest_pause = microseconds::max();

  /// The rules that a death or a sudden departure may break. Any other finding is a failure.
  std::string expected_findings;
  /// Runs after each round, and throws if something is wrong.
  std::function<void(Board&)> audit;
};

/// Plays SOAK_ROUNDS rounds from SOAK_SEED, and fails the test at the first fault.
void soak(const Cast& cast);

}  // namespace softdpu::test::soak
