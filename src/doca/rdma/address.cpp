// SPDX-License-Identifier: Apache-2.0
#include "doca/rdma/address.hpp"

#include <arpa/inet.h>
#include <net/if.h>

#include <array>
#include <cstring>

#include "doca/rdma/rules.hpp"

namespace softdpu::rdma {
namespace {

template <class Socket>
sockaddr_storage to_storage(const Socket& socket) {
  sockaddr_storage storage{};
  std::memcpy(&storage, &socket, sizeof socket);
  return storage;
}

template <class Socket>
Socket from_storage(const sockaddr_storage& storage) {
  Socket socket{};
  std::memcpy(&socket, &storage, sizeof socket);
  return socket;
}

std::optional<sockaddr_storage> parse_ipv4(const std::string& text, uint16_t port) {
  sockaddr_in socket{.sin_family = AF_INET, .sin_port = htons(port)};
  if (inet_pton(AF_INET, text.c_str(), &socket.sin_addr) != 1) return std::nullopt;
  return to_storage(socket);
}

/// Also takes a RoCE GID, which is an IPv6 address or a mapped IPv4 one, and a "%interface" suffix.
std::optional<sockaddr_storage> parse_ipv6(const std::string& text, uint16_t port) {
  sockaddr_in6 socket{.sin6_family = AF_INET6, .sin6_port = htons(port)};
  const size_t zone = text.find('%');
  if (inet_pton(AF_INET6, text.substr(0, zone).c_str(), &socket.sin6_addr) != 1) {
    return std::nullopt;
  }
  if (zone != std::string::npos) {
    socket.sin6_scope_id = if_nametoindex(text.c_str() + zone + 1);
    if (socket.sin6_scope_id == 0) return std::nullopt;
  }
  if (!IN6_IS_ADDR_V4MAPPED(&socket.sin6_addr)) return to_storage(socket);
  sockaddr_in mapped{.sin_family = AF_INET, .sin_port = htons(port)};
  std::memcpy(&mapped.sin_addr, &socket.sin6_addr.s6_addr[12], sizeof mapped.sin_addr);
  return to_storage(mapped);
}

}  // namespace

Result<std::unique_ptr<Address>> Address::parse(doca_rdma_addr_type type, std::string_view text,
                                                uint16_t port) {
  static constexpr std::array type_names{"an IPv4 address", "an IPv6 address", "a GID"};
  const auto type_number = static_cast<unsigned>(type);
  if (type_number >= type_names.size()) {
    return misuse(rules::rdma_address_is_valid, "{} is no address type", type_number);
  }
  std::string copy(text);
  const auto socket =
      type == DOCA_RDMA_ADDR_TYPE_IPv4 ? parse_ipv4(copy, port) : parse_ipv6(copy, port);
  if (!socket) {
    return misuse(rules::rdma_address_is_valid, "\"{}\" is not {}", text, type_names[type_number]);
  }
  return std::make_unique<Address>(type, std::move(copy), port, *socket);
}

Address::Address(const sockaddr_storage& socket)
    : Object(kind), socket_(socket), connection_owns_it_(true) {
  std::array<char, INET6_ADDRSTRLEN> text{};
  if (socket.ss_family == AF_INET) {
    const auto ipv4 = from_storage<sockaddr_in>(socket);
    type_ = DOCA_RDMA_ADDR_TYPE_IPv4;
    port_ = ntohs(ipv4.sin_port);
    inet_ntop(AF_INET, &ipv4.sin_addr, text.data(), text.size());
  } else {
    const auto ipv6 = from_storage<sockaddr_in6>(socket);
    type_ = DOCA_RDMA_ADDR_TYPE_IPv6;
    port_ = ntohs(ipv6.sin6_port);
    inet_ntop(AF_INET6, &ipv6.sin6_addr, text.data(), text.size());
  }
  text_ = text.data();
}

std::string Address::describe() const { return fmt::format("{} port {}", text_, port_); }

Status Address::prepare_destroy() const {
  if (connection_owns_it_) {
    return misuse(rules::rdma_address_is_unused, "{} ({}) belongs to its connection", name(),
                  describe());
  }
  if (uses_.use_count() > 1) {
    return misuse(rules::rdma_address_is_unused, "{} ({}) is used by {} connection(s)", name(),
                  describe(), uses_.use_count() - 1);
  }
  return {};
}

}  // namespace softdpu::rdma
