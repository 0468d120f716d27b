// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <memory>
#include <string>

#include "tunnel/carrier.hpp"
#include "tunnel/conversation.hpp"
#include "tunnel/routing.hpp"

namespace softdpu::tunnel {

/// Two tunnels that have agreed to be linked.
struct Meeting {
  Socket socket;  // nothing more is said on it; it ends with the far side's process
  std::string far_address;
  bool has_listened;
  std::unique_ptr<Carrier> carrier;
  Adverts adverts;  // the far side's
};

/// What both ends must say alike: the versions of the protocols.
std::string protocol_versions();

/// Proves the key, compares versions and nodes, and only then starts UCX. It waits for the far
/// side. Throws with the cause if there can be no link.
Meeting meet(Socket socket, const Key& key, bool has_listened);

}  // namespace softdpu::tunnel
