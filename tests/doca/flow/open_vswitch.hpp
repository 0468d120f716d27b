// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <optional>

#include "support/command.hpp"

namespace softdpu::test {

/// A private Open vSwitch, with two ports on its dummy data path. It needs no privilege, and
/// touches no interface of the machine.
class OpenVswitch {
 public:
  /// Throws if it cannot start.
  OpenVswitch();

  /// What comes out of port 2 for frames that go into port 1. `rules` are as ovs-ofctl reads them.
  Words through(const std::string& rules, const Words& frames);

 private:
  void call(const Words& command) const;
  Words frames_out() const;

  const std::filesystem::path folder_;
  Words environment_;
  std::optional<Command> database_, switch_;
};

}  // namespace softdpu::test
