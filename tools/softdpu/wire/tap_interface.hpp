// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "base/os/fd.hpp"

namespace softdpu::command {

struct InterfaceAddress {
  /// Takes "10.0.0.1/24" or "fd00::1/64"; throws otherwise.
  static InterfaceAddress parse(const std::string& text);

  std::string text;
  bool is_ipv6 = false;
  std::array<uint8_t, 16> bytes{};
  uint32_t prefix_length = 0;
};

using MacAddress = std::array<uint8_t, 6>;

/// Throws unless an interface could have it.
MacAddress parse_mac(const std::string& text);

/// Moves this process, which must have one thread, to a new user and network namespace. What it
/// executes from then on may manage that network.
void enter_private_network();

/// Makes the interface tap0 and brings it up, with the loopback. Gives its far side, which does not
/// block.
Fd make_tap_interface(const std::vector<InterfaceAddress>& addresses,
                      const std::optional<MacAddress>& mac);

}  // namespace softdpu::command
