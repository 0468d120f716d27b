// SPDX-License-Identifier: Apache-2.0
#include "nvme/fabrics/address.hpp"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <net/if.h>

#include <charconv>
#include <stdexcept>

#include "nvme/fabrics/capsule.hpp"
#include "nvme/fabrics/text.hpp"

namespace softdpu::nvmf {
namespace {

constexpr size_t nowhere = std::string_view::npos;

uint16_t parse_port(std::string_view text) {
  uint16_t port = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), port);
  if (error != std::errc{} || end != text.end()) {
    throw std::invalid_argument(fmt::format("'{}' is not a port, 0 to 65535", printable(text)));
  }
  return port;
}

/// The host's part, and the port.
std::pair<std::string_view, uint16_t> split_address(std::string_view text) {
  const size_t colon = text.rfind(':');
  if (text.starts_with('[') && text.ends_with(']')) {
    return {text.substr(1, text.size() - 2), Address::default_port};
  }
  if (text.starts_with('[') && colon != nowhere && text[colon - 1] == ']') {
    return {text.substr(1, colon - 2), parse_port(text.substr(colon + 1))};
  }
  if (colon == nowhere || text.find(':') != colon) return {text, Address::default_port};
  return {text.substr(0, colon), parse_port(text.substr(colon + 1))};
}

}  // namespace

Address Address::parse(std::string_view text) {
  const auto [name, port] = split_address(text);
  const std::string host(name == "localhost" ? "127.0.0.1" : name);
  sockaddr_in ipv4{.sin_family = AF_INET, .sin_port = htons(port)};
  if (inet_pton(AF_INET, host.c_str(), &ipv4.sin_addr) == 1) {
    return Address(reinterpret_cast<const sockaddr&>(ipv4));
  }
  sockaddr_in6 ipv6{.sin6_family = AF_INET6, .sin6_port = htons(port)};
  const size_t percent = host.find('%');
  if (inet_pton(AF_INET6, host.substr(0, percent).c_str(), &ipv6.sin6_addr) != 1) {
    throw std::invalid_argument(fmt::format(
        "'{}' is not an IP address with an optional port, as in 127.0.0.1:4420 or [::1]:4420",
        printable(text)));
  }
  if (percent != nowhere) {
    const std::string interface = host.substr(percent + 1);
    ipv6.sin6_scope_id = if_nametoindex(interface.c_str());
    if (ipv6.sin6_scope_id == 0) {
      throw std::invalid_argument(fmt::format("there is no interface '{}'", printable(interface)));
    }
  }
  return Address(reinterpret_cast<const sockaddr&>(ipv6));
}

Address::Address(const sockaddr& address) {
  std::memcpy(&storage_, &address, sizeof(sockaddr_in));
  if (is_ipv6()) std::memcpy(&storage_, &address, sizeof(sockaddr_in6));
  const auto ipv6 = load<sockaddr_in6>(bytes_of(storage_));
  if (is_ipv6() && IN6_IS_ADDR_V4MAPPED(&ipv6.sin6_addr)) {
    const sockaddr_in ipv4{AF_INET, ipv6.sin6_port, {ipv6.sin6_addr.s6_addr32[3]}};
    std::memcpy(&storage_, &ipv4, sizeof ipv4);
  }
}

std::string Address::host() const {
  const auto ipv4 = load<sockaddr_in>(bytes_of(storage_));
  const auto ipv6 = load<sockaddr_in6>(bytes_of(storage_));
  std::array<char, INET6_ADDRSTRLEN> text{};
  return is_ipv6() ? inet_ntop(AF_INET6, &ipv6.sin6_addr, text.data(), text.size())
                   : inet_ntop(AF_INET, &ipv4.sin_addr, text.data(), text.size());
}

// Both families keep the port in the same place.
uint16_t Address::port() const { return ntohs(load<sockaddr_in>(bytes_of(storage_)).sin_port); }

std::string Address::text() const {
  return is_ipv6() ? fmt::format("[{}]:{}", host(), port()) : fmt::format("{}:{}", host(), port());
}

}  // namespace softdpu::nvmf
