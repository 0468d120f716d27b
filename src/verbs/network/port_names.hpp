// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

#include "verbs/network/ip_address.hpp"

/// What the connection manager's ports are published as.
namespace softdpu::verbs::rdmacm::port_names {

// A port is published under the first from its binding on, and under the second while it listens.
inline constexpr const char *bound_prefix = "cm-bound-", *listening_prefix = "cm-listening-";
// Its name ends in its address, or in one of these.
inline constexpr std::string_view any_ipv4 = "any4", any_ipv6 = "any6", any_family = "any";

/// `space` is an rdma_port_space.
inline std::string port_prefix(uint16_t space, uint16_t number) {
  return fmt::format("{:x}-{}-", space, number);
}

inline std::string_view family_wildcard(const IpAddress& address) {
  return address.is_ipv4() ? any_ipv4 : any_ipv6;
}

}  // namespace softdpu::verbs::rdmacm::port_names
