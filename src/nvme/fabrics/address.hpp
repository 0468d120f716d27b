// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <sys/socket.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace softdpu::nvmf {

/// An IPv4 or IPv6 address with a port.
class Address {
 public:
  static constexpr uint16_t default_port = 4420;

  /// Takes 192.0.2.1, 192.0.2.1:4420, ::1, [::1]:4420 or [fe80::1%eth0]:4420; `localhost` is
  /// 127.0.0.1. No other name is looked up. Throws std::invalid_argument.
  static Address parse(std::string_view text);
  /// An IPv4 address that is written as IPv6 becomes IPv4.
  explicit Address(const sockaddr& address);

  bool is_ipv6() const { return storage_.ss_family == AF_INET6; }
  std::string host() const;
  uint16_t port() const;
  /// What parse() takes.
  std::string text() const;
  /// rdma_cm's functions want a pointer to what they may change, though they do not.
  sockaddr* get() { return reinterpret_cast<sockaddr*>(&storage_); }

 private:
  sockaddr_storage storage_{};
};

}  // namespace softdpu::nvmf
