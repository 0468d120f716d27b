// SPDX-License-Identifier: Apache-2.0
#include "device_table.hpp"

#include <fmt/format.h>

#include <fmt/ranges.h>
#include <algorithm>

#include "table.hpp"

namespace softdpu::command {
namespace {

std::string function_type(const DeviceInfo& device) {
  if (device.type == DOCA_PCI_FUNC_TYPE_SF) return fmt::format("SF {}", device.sf_index);
  return device.type == DOCA_PCI_FUNC_TYPE_PF ? "PF" : "VF";
}

std::string pairing(const Profile& profile, const DeviceInfo& device) {
  std::string text;
  const auto add = [&](const char* relation, const DeviceInfo& other) {
    const std::string where =
        other.type == DOCA_PCI_FUNC_TYPE_SF ? other.interface : other.pci.text();
    text +=
        fmt::format("{}{} {} {}", text.empty() ? "" : ", ", relation, side_name(other.side), where);
  };
  for (const uint16_t id : device.represents) {
    if (profile.find(id)->is_listed) add("represents", *profile.find(id));
  }
  for (const DeviceInfo& other : profile.devices) {
    if (std::ranges::count(other.represents, device.id) != 0) add("represented on", other);
  }
  return text.empty() ? "-" : text;
}

std::string table_of(const Profile& profile, Side side) {
  std::vector<TableRow> rows{{"NAME", "SIDE", "PCI", "TYPE", "INTERFACE", "IPV4", "PAIRING"}};
  for (const DeviceInfo& device : profile.seen_from(side)) {
    rows.push_back({device.name, side_name(device.side), device.pci.text(), function_type(device),
                    device.interface, fmt::format("{}", fmt::join(device.ipv4(), ".")),
                    pairing(profile, device)});
  }
  return rows.size() == 1 ? "  none\n" : aligned_table(rows, "  ");
}

}  // namespace

std::string device_table(const Profile& profile, Side side) {
  const NodeNumber node = settings().node;
  std::string text = fmt::format("This side ({}){} sees:\n{}", side_name(side),
                                 node == NodeNumber{0} ? "" : fmt::format(" of node {}", node),
                                 table_of(profile, side));
  if (side == Side::both) return text;
  const Side other = side == Side::host ? Side::dpu : Side::host;
  return text + fmt::format("\nThe other side (--side {}) sees:\n{}", side_name(other),
                            table_of(profile, other));
}

}  // namespace softdpu::command
