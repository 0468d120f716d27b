// SPDX-License-Identifier: Apache-2.0
#include "tap_interface.hpp"

#include <arpa/inet.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <net/if.h>
#include <net/if_arp.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

// These come second, to leave out what the C library has declared.
#include <linux/capability.h>
#include <linux/if_tun.h>
#include <linux/ipv6.h>

#include <charconv>
#include <cstring>

#include "base/util/parse.hpp"

namespace softdpu::command {
namespace {

constexpr std::string_view tap_name = "tap0";

bool try_write(const std::string& path, const std::string& text) {
  const Fd file = Fd::try_open([&] { return open(path.c_str(), O_WRONLY | O_CLOEXEC); });
  return file && write(file.get(), text.data(), text.size()) == std::ssize(text);
}

void keep_network_capabilities() {
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> sets{};
  if (syscall(SYS_capget, &header, sets.data()) != 0) throw_errno("read the capabilities");
  for (const int capability : {CAP_NET_ADMIN, CAP_NET_RAW, CAP_NET_BIND_SERVICE}) {
    sets[0].inheritable |= CAP_TO_MASK(capability);
    if (syscall(SYS_capset, &header, sets.data()) != 0 ||
        prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, capability, 0, 0) != 0)
      throw_errno("let the command manage its network");
  }
}

ifreq request_for(std::string_view interface) {
  ifreq request{};
  interface.copy(request.ifr_name, IFNAMSIZ - 1);
  return request;
}

void configure(int family, unsigned long operation, void* request, const std::string& doing) {
  const Fd control = Fd::open(doing, [&] { return socket(family, SOCK_DGRAM | SOCK_CLOEXEC, 0); });
  if (ioctl(control.get(), operation, request) != 0) throw_errno(doing);
}

void bring_up(std::string_view interface) {
  const std::string doing = fmt::format("bring {} up", interface);
  ifreq request = request_for(interface);
  configure(AF_INET, SIOCGIFFLAGS, &request, doing);
  request.ifr_flags |= IFF_UP;
  configure(AF_INET, SIOCSIFFLAGS, &request, doing);
}

void set_mac(const MacAddress& mac) {
  ifreq request = request_for(tap_name);
  request.ifr_hwaddr.sa_family = ARPHRD_ETHER;
  std::memcpy(request.ifr_hwaddr.sa_data, mac.data(), mac.size());
  configure(AF_INET, SIOCSIFHWADDR, &request, "set the interface's MAC address");
}

/// Each label has one address.
void add_ipv4(const InterfaceAddress& address, size_t index) {
  ifreq request =
      request_for(index == 0 ? std::string(tap_name) : fmt::format("{}:{}", tap_name, index));
  const auto set = [&](unsigned long operation, const void* value) {
    sockaddr_in field{.sin_family = AF_INET};
    std::memcpy(&field.sin_addr, value, sizeof field.sin_addr);
    std::memcpy(&request.ifr_addr, &field, sizeof field);
    configure(AF_INET, operation, &request, "give the interface the address " + address.text);
  };
  const uint32_t mask = htonl(static_cast<uint32_t>(UINT64_MAX << (32 - address.prefix_length)));
  set(SIOCSIFADDR, address.bytes.data());
  set(SIOCSIFNETMASK, &mask);
}

void add_ipv6(const InterfaceAddress& address) {
  in6_ifreq request{
      .ifr6_prefixlen = address.prefix_length,
      .ifr6_ifindex = static_cast<int>(if_nametoindex(std::string(tap_name).c_str()))};
  std::memcpy(&request.ifr6_addr, address.bytes.data(), address.bytes.size());
  configure(AF_INET6, SIOCSIFADDR, &request, "give the interface the address " + address.text);
}

}  // namespace

InterfaceAddress InterfaceAddress::parse(const std::string& text) {
  const size_t slash = text.find('/');
  InterfaceAddress address{.text = text, .is_ipv6 = text.find(':') != std::string::npos};
  const auto length =
      slash == std::string::npos ? std::nullopt : parse_number(text.substr(slash + 1));
  if (!length || *length > (address.is_ipv6 ? 128 : 32) ||
      inet_pton(address.is_ipv6 ? AF_INET6 : AF_INET, text.substr(0, slash).c_str(),
                address.bytes.data()) != 1)
    throw std::runtime_error("--address: '" + text +
                             "' is not an address with a prefix length, such as 10.0.0.1/24");
  address.prefix_length = static_cast<uint32_t>(*length);
  return address;
}

MacAddress parse_mac(const std::string& text) {
  MacAddress mac{};
  bool is_valid = text.size() == 3 * mac.size() - 1;
  for (size_t index = 0; is_valid && index < mac.size(); ++index) {
    const char* digits = &text[3 * index];
    is_valid = std::from_chars(digits, digits + 2, mac[index], 16).ptr == digits + 2 &&
               (index == 0 || digits[-1] == ':');
  }
  if (!is_valid || (mac[0] & 1) != 0 || mac == MacAddress{})
    throw std::runtime_error("--mac: '" + text +
                             "' is not a unicast address such as 02:00:00:00:00:01");
  return mac;
}

void enter_private_network() {
  const uid_t user = geteuid();
  const gid_t group = getegid();
  if (unshare(CLONE_NEWUSER | CLONE_NEWNET) != 0)
    throw_errno(
        "make a user and network namespace, which `wire tap` needs and `wire socket` does not");
  // As root, tcpdump would change to a user that this namespace lacks.
  constexpr uid_t in_place_of_root = 1000;
  if (!try_write("/proc/self/setgroups", "deny") ||
      !try_write("/proc/self/gid_map", fmt::format("{0} {0} 1", group)) ||
      !try_write("/proc/self/uid_map",
                 fmt::format("{} {} 1", user == 0 ? in_place_of_root : user, user)))
    throw_errno("map this user into the new namespace");
  keep_network_capabilities();
}

Fd make_tap_interface(const std::vector<InterfaceAddress>& addresses,
                      const std::optional<MacAddress>& mac) {
  Fd tap = Fd::open("open /dev/net/tun, which `wire tap` needs and `wire socket` does not",
                    [] { return open("/dev/net/tun", O_RDWR | O_CLOEXEC | O_NONBLOCK); });
  ifreq request = request_for(tap_name);
  request.ifr_flags = IFF_TAP | IFF_NO_PI;
  if (ioctl(tap.get(), TUNSETIFF, &request) != 0) throw_errno("make a TAP interface");
  if (mac) set_mac(*mac);
  // Or an IPv6 address is of no use for its first second. This fails where there is no IPv6.
  try_write(fmt::format("/proc/sys/net/ipv6/conf/{}/accept_dad", tap_name), "0");
  bring_up("lo");
  bring_up(tap_name);
  size_t ipv4_count = 0;
  for (const InterfaceAddress& address : addresses)
    address.is_ipv6 ? add_ipv6(address) : add_ipv4(address, ipv4_count++);
  return tap;
}

}  // namespace softdpu::command
