// SPDX-License-Identifier: Apache-2.0
#include "profile/profile.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <charconv>

#include "base/api/settings.hpp"
#include "base/util/immortal.hpp"
#include "profile/profile_file.hpp"

namespace softdpu {
namespace {

std::atomic<bool> devices_listed{false};

Profile within_card(Profile profile) {
  if (settings().card != Card::bf3) return profile;
  for (const LimitSpec& limit : all_limits())
    profile.limits[limit.key] = std::min(profile.limits[limit.key], limit.on_bf3);
  return profile;
}

Profile on_own_node(Profile profile) {
  for (DeviceInfo& device : profile.devices) device.node = settings().node;
  return profile;
}

Gid mapped(const Ipv4& ipv4) {
  return {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff, ipv4[0], ipv4[1], ipv4[2], ipv4[3]};
}

std::optional<unsigned> hex_field(std::string_view digits, unsigned largest) {
  unsigned value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, 16);
  if (error != std::errc{} || end != digits.end() || value > largest) return std::nullopt;
  return value;
}

}  // namespace

std::optional<PciAddress> PciAddress::parse(std::string_view text) {
  std::optional<unsigned> domain = 0;
  if (text.size() == 12 && text[4] == ':') {
    domain = hex_field(text.substr(0, 4), 0xffff);
    text.remove_prefix(5);
  }
  if (text.size() != 7 || text[2] != ':' || text[5] != '.') return std::nullopt;
  const auto bus = hex_field(text.substr(0, 2), 0xff);
  const auto device = hex_field(text.substr(3, 2), 0x1f);
  const auto function = hex_field(text.substr(6), 7);
  if (!domain || !bus || !device || !function) return std::nullopt;
  return PciAddress{static_cast<uint16_t>(*domain), static_cast<uint8_t>(*bus),
                    static_cast<uint8_t>(*device), static_cast<uint8_t>(*function)};
}

std::string PciAddress::text() const {
  return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", domain, bus, device, function);
}

DeviceInfo DeviceInfo::on_node(NodeNumber other) const {
  DeviceInfo twin = *this;
  twin.node = other;
  return twin;
}

Ipv4 DeviceInfo::ipv4() const {
  if (const auto given = lab_addresses.find(node); given != lab_addresses.end())
    return given->second;
  return node == NodeNumber{0} ? Ipv4{127, 0, 0, static_cast<uint8_t>(id)} : cluster_address();
}

Ipv4 DeviceInfo::cluster_address() const {
  return {127, 64, static_cast<uint8_t>(node), static_cast<uint8_t>(id)};
}

std::array<uint8_t, 6> DeviceInfo::mac() const {
  return {0x02,
          0x5d,
          0x90,
          static_cast<uint8_t>(node),
          static_cast<uint8_t>(id >> 8),
          static_cast<uint8_t>(id)};
}

Gid DeviceInfo::gid(uint32_t index) const {
  if (index >= 2) return mapped(ipv4());
  const auto m = mac();
  const auto first = static_cast<uint8_t>(m[0] ^ 2);  // EUI-64 flips the local bit
  return {0xfe, 0x80, 0, 0, 0, 0, 0, 0, first, m[1], m[2], 0xff, 0xfe, m[3], m[4], m[5]};
}

Profile Profile::standard() {
  constexpr auto pf = DOCA_PCI_FUNC_TYPE_PF, sf = DOCA_PCI_FUNC_TYPE_SF;
  Profile profile{
      .devices = {
          {"mlx5_0", "ens1f0np0", Side::host, {0, 0xb1, 0, 0}, pf, 0, 1, {}},
          {"mlx5_1", "ens1f1np1", Side::host, {0, 0xb1, 0, 1}, pf, 0, 2, {}},
          {"mlx5_0", "p0", Side::dpu, {0, 3, 0, 0}, pf, 0, 3, {1, 9, 10, 5, 11, 12, 13}},
          {"mlx5_1", "p1", Side::dpu, {0, 3, 0, 1}, pf, 0, 4, {2, 14, 15, 6, 22, 23}},
          {"mlx5_2", "enp3s0f0s0", Side::dpu, {0, 3, 0, 0}, sf, 2, 5, {}},
          {"mlx5_3", "enp3s0f1s0", Side::dpu, {0, 3, 0, 1}, sf, 3, 6, {}},
          {"mlx5_4", "p2", Side::dpu, {0, 8, 0, 0}, pf, 0, 7, {16, 17, 18, 19}},
          {"mlx5_5", "p3", Side::dpu, {0, 8, 0, 1}, pf, 0, 8, {20, 21, 24, 25}},
      }};
  const auto add_guests = [&](Side side, PciAddress pci, doca_pci_func_type type,
                              std::string_view stem, std::initializer_list<uint8_t> numbers) {
    for (const uint8_t number : numbers) {
      const auto id = static_cast<uint16_t>(profile.devices.size() + 1);
      DeviceInfo& device = profile.devices.emplace_back(
          DeviceInfo{fmt::format("guest_{}", id), fmt::format("{}{}", stem, number), side, pci,
                     type, type == sf ? number : 0U, id});
      if (type != sf) device.pci.function += number;
      device.is_listed = false;
    }
  };
  add_guests(Side::dpu, {0, 3, 0, 0}, sf, "p0sf", {0, 1, 3});
  add_guests(Side::host, {0, 0xb1, 0, 2}, DOCA_PCI_FUNC_TYPE_VF, "p0vf", {0, 1});
  add_guests(Side::dpu, {0, 3, 0, 1}, sf, "p1sf", {0, 1});
  add_guests(Side::dpu, {0, 8, 0, 0}, sf, "p2sf", {0, 1});
  add_guests(Side::host, {0, 0xb2, 0, 2}, DOCA_PCI_FUNC_TYPE_VF, "p2vf", {0, 1});
  add_guests(Side::dpu, {0, 8, 0, 1}, sf, "p3sf", {0, 1});
  add_guests(Side::host, {0, 0xb1, 1, 2}, DOCA_PCI_FUNC_TYPE_VF, "p1vf", {0, 1});
  add_guests(Side::host, {0, 0xb2, 1, 2}, DOCA_PCI_FUNC_TYPE_VF, "p3vf", {0, 1});
  for (const LimitSpec& limit : all_limits()) profile.limits[limit.key] = limit.standard;
  return profile;
}

const DeviceInfo* Profile::find(uint16_t id) const {
  const auto found = std::ranges::find(devices, id, &DeviceInfo::id);
  return found == devices.end() ? nullptr : &*found;
}

std::optional<DeviceInfo> Profile::owner_of(const Gid& address) const {
  for (const DeviceInfo& device : devices) {
    for (const auto& [node, ipv4] : device.lab_addresses) {
      if (mapped(ipv4) == address) return device.on_node(node);
    }
  }
  // Each other address ends in the device's id, and has the node in one of two places.
  const DeviceInfo* device = find(address[15]);
  if (!device || !device->is_listed) return std::nullopt;
  for (const uint8_t node : {address[14], address[13]}) {
    DeviceInfo twin = device->on_node(NodeNumber{node});
    if (address == twin.gid(0) || address == mapped(twin.ipv4()) ||
        address == mapped(twin.cluster_address()))
      return twin;
  }
  return std::nullopt;
}

std::vector<DeviceInfo> Profile::seen_from(Side side) const {
  std::vector<DeviceInfo> seen;
  const auto taken = [&](const std::string& name) {
    return std::ranges::find(seen, name, &DeviceInfo::name) != seen.end();
  };
  for (const Side listed : {Side::host, Side::dpu}) {
    if (side != listed && side != Side::both) continue;
    for (DeviceInfo device : devices) {
      if (device.side != listed || !device.is_listed) continue;
      for (int number = 0; taken(device.name); ++number) {
        device.name = fmt::format("mlx5_{}", number);
      }
      seen.push_back(std::move(device));
    }
  }
  return seen;
}

const Profile& profile() {
  static Immortal<Profile> loaded(on_own_node(within_card(load_profile(settings().profile))));
  return *loaded;
}

uint64_t value_of(const LimitSpec& limit) { return profile().limits.at(limit.key); }

const std::vector<DeviceInfo>& visible_devices() {
  static Immortal<std::vector<DeviceInfo>> seen(profile().seen_from(settings().side));
  devices_listed.store(true, std::memory_order_relaxed);
  return *seen;
}

bool has_listed_devices() { return devices_listed.load(std::memory_order_relaxed); }

}  // namespace softdpu
