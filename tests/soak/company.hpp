// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <list>

#include "soak/footprint.hpp"
#include "soak/referee.hpp"

namespace softdpu::test::soak {

/// The running processes of a cast. It throws when one of them crashes, complains, hangs or grows.
class Company {
 public:
  struct Member {
    Member(const Program& program, const Words& environment);
    bool has_said(std::string_view text) {
      return process.output().find(text) != std::string::npos;
    }

    const Program& program;
    Process process;
    Footprint baseline{}, latest{};
  };

  /// Starts the survivors.
  explicit Company(const Cast& cast);

  Member& start_victim();
  /// For a victim that has ended. Returns its status.
  int bury_victim();
  std::list<Member>& survivors() { return survivors_; }

  /// Watches all the members meanwhile. `what` completes "waiting for ...".
  void await(const std::string& what, const std::function<bool()>& done);

  void take_baseline();
  /// Returns once all that the last round took has been given back.
  void await_baseline();
  /// Forgets its victim and its output.
  void end_round();
  /// Has the survivors exit, and checks that nothing is left.
  void dismiss();

  /// The threads and the latest output of each member, for a failure's message.
  std::string describe();

 private:
  void watch();
  /// Says what is left over, or nothing.
  std::string leftovers(size_t most_files);

  const Cast& cast_;
  Words environment_;
  std::set<std::string> first_files_;
  size_t baseline_files_ = 0;
  std::list<Member> survivors_;
  std::optional<Member> victim_;
};

}  // namespace softdpu::test::soak
