// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <memory>
#include <string>

#include "support/command.hpp"

namespace softdpu::test {

/// A fabric in the scratch folder. The test's own is named "fabric".
std::string fabric_named(const std::string& name);

/// The variables that put a Peer or a Command on that node of that fabric.
Words on_node(int node, const std::string& fabric = "fabric");

/// The key of this test's tunnels.
std::string tunnel_key();

/// A `softdpu tunnel` on loopback. Each of these returns once it is ready, or throws.
class Tunnel : public Command {
 public:
  static std::unique_ptr<Tunnel> listening(const std::string& fabric,
                                           const std::string& where = "127.0.0.1:0");
  std::unique_ptr<Tunnel> called_from(const std::string& fabric) const;

  static Words command(const std::string& role, const std::string& where, const std::string& fabric,
                       const std::string& key = tunnel_key());

  /// Where it listens.
  const std::string& address() const { return address_; }
  [[nodiscard]] bool says(const std::string& text, size_t times = 1) const;

 private:
  using Command::Command;
  std::string address_;
};

}  // namespace softdpu::test
