// SPDX-License-Identifier: Apache-2.0
#include "base/os/interfaces.hpp"

#include <ifaddrs.h>
#include <netinet/in.h>

#include <cstddef>
#include <cstring>
#include <memory>

#include "base/api/status.hpp"

namespace softdpu {

bool an_interface_has(int family, const void* address) {
  ifaddrs* first = nullptr;
  if (getifaddrs(&first) != 0) throw_errno("list this machine's addresses");
  const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> list(first, freeifaddrs);
  for (const ifaddrs* each = first; each; each = each->ifa_next) {
    if (!each->ifa_addr || each->ifa_addr->sa_family != family) continue;
    const auto* own = reinterpret_cast<const char*>(each->ifa_addr);
    const int order =
        family == AF_INET
            ? std::memcmp(own + offsetof(sockaddr_in, sin_addr), address, sizeof(in_addr))
            : std::memcmp(own + offsetof(sockaddr_in6, sin6_addr), address, sizeof(in6_addr));
    if (order == 0) return true;
  }
  return false;
}

}  // namespace softdpu
