// SPDX-License-Identifier: Apache-2.0
#include "verbs/network/ip_address.hpp"

#include <arpa/inet.h>

#include <algorithm>
#include <cstring>

#include "base/os/interfaces.hpp"
#include "profile/profile.hpp"
#include "verbs/network/datagram_protocol.hpp"

namespace softdpu::verbs::rdmacm {
namespace {

constexpr size_t ipv4_offset = 12;

bool device_has(const DeviceInfo& device, const IpAddress& address) {
  return device.gid(address.gid_index()) == address.bytes;
}

}  // namespace

std::optional<IpAddress> IpAddress::from(const sockaddr& address) {
  IpAddress result{.family = address.sa_family};
  if (address.sa_family == AF_INET) {
    const auto& in = reinterpret_cast<const sockaddr_in&>(address);
    result = ipv4({});
    std::memcpy(&result.bytes[ipv4_offset], &in.sin_addr, sizeof in.sin_addr);
    result.port = ntohs(in.sin_port);
  } else if (address.sa_family == AF_INET6) {
    const auto& in6 = reinterpret_cast<const sockaddr_in6&>(address);
    std::memcpy(result.bytes.data(), &in6.sin6_addr, sizeof in6.sin6_addr);
    result.port = ntohs(in6.sin6_port);
    result.scope = in6.sin6_scope_id;
  } else {
    return std::nullopt;
  }
  return result;
}

IpAddress IpAddress::ipv4(const std::array<uint8_t, 4>& bytes) {
  return {{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff, bytes[0], bytes[1], bytes[2], bytes[3]}};
}

void IpAddress::store(sockaddr_storage& storage) const {
  storage = {};
  if (family == AF_INET) {
    sockaddr_in in{.sin_family = AF_INET, .sin_port = htons(port)};
    std::memcpy(&in.sin_addr, &bytes[ipv4_offset], sizeof in.sin_addr);
    std::memcpy(&storage, &in, sizeof in);
  } else {
    sockaddr_in6 in6{.sin6_family = AF_INET6, .sin6_port = htons(port), .sin6_scope_id = scope};
    std::memcpy(&in6.sin6_addr, bytes.data(), bytes.size());
    std::memcpy(&storage, &in6, sizeof in6);
  }
}

bool IpAddress::is_ipv4() const { return device::protocol::is_mapped_ipv4(bytes); }

bool IpAddress::is_wildcard() const { return bytes == Bytes{} || bytes == ipv4({}).bytes; }

bool IpAddress::is_loopback() const {
  if (is_ipv4()) return bytes[ipv4_offset] == IN_LOOPBACKNET;
  return std::memcmp(bytes.data(), &in6addr_loopback, bytes.size()) == 0;
}

bool IpAddress::is_localhost() const {
  return is_ipv4() ? bytes == ipv4({127, 0, 0, 1}).bytes : is_loopback();
}

bool IpAddress::is_multicast() const { return device::protocol::is_multicast(bytes); }

std::optional<NodeNumber> IpAddress::node() const {
  const NodeNumber own = settings().node;
  if (is_localhost()) return own;
  if (const auto device = profile().owner_of(bytes)) return device->node;
  if (own != NodeNumber{0}) return std::nullopt;
  const bool is_machines =
      is_loopback() || (is_ipv4() ? an_interface_has(AF_INET, &bytes[ipv4_offset])
                                  : an_interface_has(AF_INET6, bytes.data()));
  return is_machines ? std::optional(own) : std::nullopt;
}

bool IpAddress::is_local() const { return node() == settings().node; }

IpAddress IpAddress::canonical() const {
  IpAddress own = *this;
  if (const auto device = is_localhost() ? std::nullopt : profile().owner_of(bytes))
    own.bytes = device->gid(gid_index());
  return own;
}

size_t IpAddress::device_index() const {
  const auto& devices = visible_devices();
  for (size_t index = 0; index < devices.size(); ++index) {
    if (device_has(devices[index], canonical())) return index;
  }
  return 0;
}

std::string IpAddress::text() const {
  std::array<char, INET6_ADDRSTRLEN> buffer{};
  return is_ipv4() ? inet_ntop(AF_INET, &bytes[ipv4_offset], buffer.data(), buffer.size())
                   : inet_ntop(AF_INET6, bytes.data(), buffer.data(), buffer.size());
}

}  // namespace softdpu::verbs::rdmacm
