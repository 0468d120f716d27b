// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_types.h>

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/api/settings.hpp"
#include "profile/limit.hpp"

namespace softdpu {

struct PciAddress {
  uint16_t domain = 0;
  uint8_t bus = 0, device = 0, function = 0;

  /// Takes "b1:00.0" or "0000:b1:00.0", in either case.
  static std::optional<PciAddress> parse(std::string_view text);
  /// The long form.
  std::string text() const;
  bool operator==(const PciAddress&) const = default;
};

using Ipv4 = std::array<uint8_t, 4>;
using Gid = std::array<uint8_t, 16>;

/// One PCI function, which programs see as a device.
struct DeviceInfo {
  std::string name;  // the RDMA device's: "mlx5_0"
  std::string interface;
  Side side = Side::host;  // host or dpu
  PciAddress pci;
  doca_pci_func_type type = DOCA_PCI_FUNC_TYPE_PF;
  uint32_t sf_index = 0;
  uint16_t id = 0;                   // from 1, unique in the profile; also its vHCA id
  std::vector<uint16_t> represents;  // the ids of the functions that it has representors for

  NodeNumber node{};
  std::map<NodeNumber, Ipv4> lab_addresses;
  bool is_listed = true;  // or else it is a guest's, and programs see only its representor

  DeviceInfo on_node(NodeNumber other) const;
  /// Its lab's, if it has one on this node.
  Ipv4 ipv4() const;
  /// 127.64.node.id, which leads here from every node.
  Ipv4 cluster_address() const;
  std::array<uint8_t, 6> mac() const;
  /// As on a card: the link-local address twice, for RoCE v1 and v2, then the mapped IPv4 one
  /// twice.
  Gid gid(uint32_t index) const;
  static constexpr uint32_t gid_count = 4;
};

struct Profile {
  std::vector<DeviceInfo> devices;  // of both sides
  LimitValues limits;

  static Profile standard();

  const DeviceInfo* find(uint16_t id) const;
  /// The device, of any node, that has this GID or mapped IPv4 address.
  std::optional<DeviceInfo> owner_of(const Gid& address) const;

  /// What a process on `side` lists. For Side::both the host's come first, and a DPU device whose
  /// name is taken gets the next free number.
  std::vector<DeviceInfo> seen_from(Side side) const;
};

/// This process's profile, on its node, and the devices that its side sees. Both live until it
/// ends.
const Profile& profile();
const std::vector<DeviceInfo>& visible_devices();

/// Whether this process has asked for those devices, and so acts on its profile.
bool has_listed_devices();

}  // namespace softdpu
