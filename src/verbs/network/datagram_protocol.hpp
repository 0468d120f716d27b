// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <infiniband/verbs.h>

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "profile/profile.hpp"

/// What a UD queue pair sends. It opens a channel to each queue pair that it sends to, as a
/// requester does, and nothing comes back.
namespace softdpu::verbs::device::protocol {

/// Heads a message whose payload is the GRH and then the program's bytes.
struct Datagram {
  uint8_t has_immediate;
  uint8_t solicited;
  uint8_t packet_type;  // what a ConnectX gives as the completion's `sl`
  uint32_t immediate;
  uint32_t qkey;
};

inline constexpr size_t grh_size = sizeof(ibv_grh), longest_datagram = 4096;

/// The queue pair that datagrams for a group are addressed to.
inline constexpr uint32_t multicast_qp = 0xffffff;

/// Where a tunnel takes a group's datagrams from the far side, to copy them to one node's members.
inline constexpr std::string_view multicast_port = "verbs/multicast";

inline bool is_mapped_ipv4(const Gid& gid) {
  constexpr Gid prefix{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};
  return std::equal(prefix.begin(), prefix.begin() + 12, gid.begin());
}

inline bool is_multicast(const Gid& gid) {
  return gid[0] == 0xff || (is_mapped_ipv4(gid) && gid[12] >> 4 == 0xe);
}

}  // namespace softdpu::verbs::device::protocol
