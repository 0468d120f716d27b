// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <vector>

#include "wire/packet.hpp"

namespace softdpu::wire {

using RssKey = std::array<uint8_t, 40>;

/// That of DPDK's mlx5 driver.
inline constexpr RssKey default_rss_key{0x2c, 0xc6, 0x81, 0xd1, 0x5b, 0xdb, 0xf4, 0xf7, 0xfc, 0xa2,
                                        0x83, 0x19, 0xdb, 0x1a, 0x3e, 0x94, 0x6b, 0x9e, 0x38, 0xd9,
                                        0x2c, 0x9c, 0x03, 0xd1, 0xad, 0x99, 0x44, 0xa7, 0xd9, 0x56,
                                        0x3d, 0x59, 0x06, 0x3c, 0x25, 0xf3, 0xfc, 0x1f, 0xdc, 0x2a};

/// Receive-side scaling: spreads frames over queues by a Toeplitz hash.
struct Rss {
  /// Which of a header's two addresses or ports count.
  enum Ends : uint8_t { neither, source, destination, both };

  /// Of a parsed frame.
  uint32_t hash_of(const Packet& packet) const;
  bool operator==(const Rss&) const = default;

  std::vector<uint16_t> queues;
  Layer layer = Layer::outer;  // for a frame in no tunnel, always the outer one
  Ends ipv4{}, ipv6{}, udp{}, tcp{};
  bool esp = false, is_symmetric = false;
  RssKey key = default_rss_key;
};

}  // namespace softdpu::wire
