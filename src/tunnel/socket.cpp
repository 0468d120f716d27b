// SPDX-License-Identifier: Apache-2.0
#include "tunnel/socket.hpp"

#include <fmt/format.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <memory>

#include "base/util/parse.hpp"

namespace softdpu::tunnel {
namespace {

using Addresses = std::unique_ptr<addrinfo, void (*)(addrinfo*)>;

Addresses resolve(const std::string& where) {
  const size_t colon = where.rfind(':');
  std::string host = where.substr(0, colon);
  const std::string port = colon == std::string::npos ? "" : where.substr(colon + 1);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  if (host.empty() || parse_number(port).value_or(UINT64_MAX) > UINT16_MAX) {
    throw std::runtime_error(
        fmt::format("'{}' is not an address and a port, such as 10.0.0.1:7400", where));
  }
  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(host.c_str(), port.c_str(), &hints, &found)) {
    throw std::runtime_error(
        fmt::format("cannot find the address of '{}': {}", host, gai_strerror(error)));
  }
  return {found, freeaddrinfo};
}

/// A Socket has deadlines of its own, so it never blocks.
Fd open_socket(int family) {
  return Fd::open("create a socket",
                  [&] { return socket(family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0); });
}

void turn_on(int fd, int level, int option) {
  const int on = 1;
  setsockopt(fd, level, option, &on, sizeof on);
}

/// An IPv4 address is given as such, even if it came through an IPv6 socket.
std::string host_text(const sockaddr* address) {
  std::array<char, NI_MAXHOST> host{};
  getnameinfo(address, sizeof(sockaddr_in6), host.data(), host.size(), nullptr, 0, NI_NUMERICHOST);
  const std::string text = host.data();
  return text.starts_with("::ffff:") ? text.substr(7) : text;
}

std::pair<std::string, uint16_t> end_of(int fd, decltype(getsockname)& ask) {
  sockaddr_in6 address{};  // its port lies where an IPv4 address's does
  socklen_t size = sizeof address;
  ask(fd, reinterpret_cast<sockaddr*>(&address), &size);
  return {host_text(reinterpret_cast<sockaddr*>(&address)), ntohs(address.sin6_port)};
}

std::string end_text(const std::pair<std::string, uint16_t>& end) {
  const auto& [host, port] = end;
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port)
                                             : fmt::format("[{}]:{}", host, port);
}

}  // namespace

Socket Socket::listen(const std::string& where) {
  const Addresses address = resolve(where);
  Fd fd = open_socket(address->ai_family);
  turn_on(fd.get(), SOL_SOCKET, SO_REUSEADDR);
  turn_on(fd.get(), IPPROTO_TCP, TCP_NODELAY);
  if (bind(fd.get(), address->ai_addr, address->ai_addrlen) != 0 ||
      ::listen(fd.get(), SOMAXCONN) != 0)
    throw_errno("listen on " + where);
  return Socket(std::move(fd));
}

Socket Socket::connect(const std::string& where) {
  const Addresses all = resolve(where);
  int error = 0;
  for (const addrinfo* address = all.get(); address; address = address->ai_next) {
    Socket socket(open_socket(address->ai_family));
    turn_on(socket.fd(), IPPROTO_TCP, TCP_NODELAY);
    error = ::connect(socket.fd(), address->ai_addr, address->ai_addrlen) == 0 ? 0 : errno;
    if (socklen_t size = sizeof error; error == EINPROGRESS) {
      socket.await(POLLOUT);
      getsockopt(socket.fd(), SOL_SOCKET, SO_ERROR, &error, &size);
    }
    if (error == 0) return socket;
  }
  throw std::runtime_error(std::strerror(error));
}

Socket Socket::accept() const {
  return Socket(Fd::try_open(
      [this] { return accept4(fd(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK); }));
}

std::string Socket::own_address() const { return end_text(end_of(fd(), getsockname)); }

std::string Socket::far_address() const { return end_text(end_of(fd(), getpeername)); }

Socket::Interface Socket::interface() const {
  const std::string own = end_of(fd(), getsockname).first;
  ifaddrs* first = nullptr;
  if (getifaddrs(&first) != 0) throw_errno("list this machine's addresses");
  const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> list(first, freeifaddrs);
  for (const ifaddrs* each = first; each; each = each->ifa_next) {
    // UCX does not use ::1, but both ends then share loopback's IPv4 address too.
    if ((each->ifa_flags & IFF_LOOPBACK) && (own.starts_with("127.") || own == "::1"))
      return {each->ifa_name, false};
    if (each->ifa_addr && host_text(each->ifa_addr) == own)
      return {each->ifa_name, own.find(':') != std::string::npos};
  }
  throw std::runtime_error("no interface has the address " + own);
}

void Socket::require_time_left() const {
  if (Clock::now() > deadline_)
    throw std::runtime_error(fmt::format("no answer came within {} s", meeting_limit.count()));
}

void Socket::await(short event) const {
  for (pollfd wanted{fd(), event, 0}; poll(&wanted, 1, 100) <= 0;) require_time_left();
}

void Socket::send(ConstBytes bytes) const {
  while (!bytes.empty()) {
    await(POLLOUT);
    const ssize_t count = ::send(fd(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EAGAIN) throw HungUp();
    bytes = bytes.subspan(std::max<ssize_t>(count, 0));
  }
}

void Socket::receive(Bytes bytes) const {
  while (!bytes.empty()) {
    require_time_left();
    await(POLLIN);
    const ssize_t count = recv(fd(), bytes.data(), bytes.size(), 0);
    if (count == 0 || (count < 0 && errno != EAGAIN)) throw HungUp();
    bytes = bytes.subspan(std::max<ssize_t>(count, 0));
  }
}

bool Socket::is_readable() const {
  pollfd wanted{fd(), POLLIN, 0};
  return poll(&wanted, 1, 0) > 0;
}

}  // namespace softdpu::tunnel
