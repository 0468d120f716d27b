// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <netinet/in.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "base/api/node.hpp"

namespace softdpu::verbs::rdmacm {

/// An IPv4 or IPv6 address and a port. Plain data, so that a request can carry it.
struct IpAddress {
  using Bytes = std::array<uint8_t, 16>;

  Bytes bytes{};  // as in a GID: IPv4 is mapped into IPv6
  uint16_t port = 0;
  sa_family_t family = AF_INET;  // how the program wrote it
  uint32_t scope = 0;

  /// Empty for a family other than AF_INET and AF_INET6.
  static std::optional<IpAddress> from(const sockaddr& address);
  static IpAddress ipv4(const std::array<uint8_t, 4>& bytes);
  void store(sockaddr_storage& storage) const;

  bool is_ipv4() const;
  /// Which of a device's GIDs is of its kind.
  uint8_t gid_index() const { return is_ipv4() ? 3 : 1; }
  bool is_wildcard() const;
  bool is_loopback() const;
  bool is_localhost() const;
  bool is_multicast() const;

  /// Where it leads from this process. Besides the devices' addresses, each node has localhost,
  /// and node 0 has the rest of loopback and this machine's interfaces.
  std::optional<NodeNumber> node() const;
  bool is_local() const;
  /// The address itself, or the device's own if this is another name for one.
  IpAddress canonical() const;

  /// The index of the visible device that has this address, or else of the first.
  size_t device_index() const;

  /// Without the port.
  std::string text() const;
};

}  // namespace softdpu::verbs::rdmacm
