// SPDX-License-Identifier: Apache-2.0
#include "verbs/device/port.hpp"

#include <arpa/inet.h>

#include <array>

#include "verbs/device/rules.hpp"

namespace softdpu::verbs::device {

void check_path(const ibv_ah_attr& path) {
  if (!path.is_global) {
    refuse(EINVAL, rules::verbs_transition_valid,
           "the port is RoCE, so ah_attr needs is_global and a GID (index 0 or 1)");
  }
  require_within("ah_attr.port_num", path.port_num, only_port, only_port);
  require_within("the GID index", path.grh.sgid_index, 0, DeviceInfo::gid_count - 1);
}

bool is_gid_of(const DeviceInfo& device, const Gid& gid) {
  for (uint32_t index = 0; index < DeviceInfo::gid_count; ++index) {
    if (device.gid(index) == gid) return true;
  }
  const std::optional<DeviceInfo> owner = profile().owner_of(gid);  // by another of its addresses
  return owner && owner->id == device.id && owner->node == device.node;
}

std::string gid_text(const Gid& gid) {
  std::array<char, INET6_ADDRSTRLEN> text{};
  return inet_ntop(AF_INET6, gid.data(), text.data(), text.size());
}

}  // namespace softdpu::verbs::device
