// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <optional>
#include <vector>

#include "wire/counters.hpp"
#include "wire/packet.hpp"

/// The actions that add or remove headers. Each takes a parsed frame.
namespace softdpu::flow {

/// Why a frame cannot go on, if it cannot.
using Fate = std::optional<wire::Drop>;

/// Headers to put in front of a frame. They start with Ethernet.
struct NewHeaders {
  std::vector<uint8_t> bytes;
  bool keeps_ethernet = false;  // the frame's own, which is otherwise removed
  // Offsets of what depends on the frame; 0 for none.
  uint8_t ipv4 = 0, ipv6 = 0, udp = 0, gtp = 0;
  uint8_t ether_type = 0, ip_protocol = 0;  // these name the inner packet
};

Fate encapsulate(wire::Packet& packet, const NewHeaders& headers);
Fate decapsulate(wire::Packet& packet, const NewHeaders& ethernet);
Fate push_vlan(wire::Packet& packet, uint16_t type, uint16_t tci);
void pop_vlan(wire::Packet& packet);
/// With the prefix 64:ff9b::/96. Leaves any other frame as it is.
Fate translate_to_ipv6(wire::Packet& packet);
void translate_to_ipv4(wire::Packet& packet);

}  // namespace softdpu::flow
