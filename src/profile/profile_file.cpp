// SPDX-License-Identifier: Apache-2.0
#include "profile/profile_file.hpp"

#include <yaml-cpp/yaml.h>

#include <arpa/inet.h>
#include <algorithm>
#include <map>

#include "base/os/text_file.hpp"
#include "profile/yaml_entry.hpp"

namespace softdpu {
namespace {

constexpr uint64_t profile_version = 1;
constexpr size_t most_devices = 254;  // each takes one address of 127.0.0.0/24

using yaml::Entry;
using yaml::reject;

/// A device as read, before its representors are resolved.
struct DeviceEntry {
  DeviceInfo info;
  std::optional<Entry> representors;
};

/// The lines on which addresses have been given.
using TakenAddresses = std::map<Ipv4, int>;

std::map<NodeNumber, Ipv4> read_addresses(const Entry& entry, TakenAddresses& taken) {
  if (!entry.value.IsMap())
    reject(entry.where, "ipv4 must give each node's address, as in {1: 10.0.0.1, 2: 10.0.0.2}");
  std::map<NodeNumber, Ipv4> addresses;
  for (const Entry& pair : entry.pairs()) {
    const std::optional<NodeNumber> node = parse_node(pair.key);
    if (!node) reject(pair.where, fmt::format("'{}' is no node; they are from 0 to 255", pair.key));
    Ipv4 address{};
    if (inet_pton(AF_INET, pair.text().c_str(), address.data()) != 1)
      reject(pair.where, fmt::format("'{}' is not an IPv4 address such as 10.0.0.1", pair.text()));
    if (address[0] == 0 || address[0] == 127 || address[0] >= 224)
      reject(pair.where, pair.text() + " is a loopback, multicast or reserved address");
    if (const auto [earlier, is_new] = taken.emplace(address, pair.where.line + 1); !is_new)
      reject(pair.where,
             fmt::format("{} is already given on line {}", pair.text(), earlier->second));
    if (!addresses.emplace(*node, address).second)
      reject(pair.where, fmt::format("node {} is given twice", *node));
  }
  return addresses;
}

DeviceEntry read_device(const Entry& entry, uint8_t id, TakenAddresses& taken) {
  const auto fields = entry.fields(
      {"name", "side", "pci", "interface", "type", "sf_index", "representors", "ipv4"});
  const auto optional = [&](const char* key) {
    return fields.contains(key) ? &fields.at(key) : nullptr;
  };
  const auto required = [&](const char* key) -> const Entry& {
    if (!optional(key)) reject(entry.where, fmt::format("this device has no {}", key));
    return fields.at(key);
  };

  DeviceInfo device{.name = required("name").identifier(63), .id = id};
  if (const Entry* addresses = optional("ipv4"))
    device.lab_addresses = read_addresses(*addresses, taken);
  device.side =
      required("side").choice({"host", "dpu"}, "host or dpu") == 0 ? Side::host : Side::dpu;
  const Entry& pci = required("pci");
  const std::optional<PciAddress> address = PciAddress::parse(pci.text());
  if (!address) {
    reject(pci.where,
           fmt::format("'{}' is not a PCI address such as b1:00.0 or 0000:b1:00.0", pci.text()));
  }
  device.pci = *address;
  device.interface =
      optional("interface") ? required("interface").identifier(15) : fmt::format("softdpu{}", id);
  if (const Entry* type = optional("type")) {
    device.type = static_cast<doca_pci_func_type>(type->choice({"pf", "vf", "sf"}, "pf, vf or sf"));
  }
  if (device.type == DOCA_PCI_FUNC_TYPE_SF) {
    device.sf_index = required("sf_index").number(0, UINT32_MAX);
  } else if (const Entry* index = optional("sf_index")) {
    reject(index->where, "only a device of type sf has an sf_index");
  }
  const Entry* representors = optional("representors");
  if (!representors) return {device, std::nullopt};
  if (device.side != Side::dpu) reject(representors->where, "only DPU devices have representors");
  return {device, *representors};
}

/// What makes two devices of one side impossible to tell apart, or null.
const char* shared_identity(const DeviceInfo& a, const DeviceInfo& b) {
  if (a.side != b.side) return nullptr;
  if (a.name == b.name) return "name";
  if (a.interface == b.interface) return "interface";
  const int sub_functions = (a.type == DOCA_PCI_FUNC_TYPE_SF) + (b.type == DOCA_PCI_FUNC_TYPE_SF);
  if (sub_functions == 0 && a.pci == b.pci) return "PCI address";
  return sub_functions == 2 && a.sf_index == b.sf_index ? "sf_index" : nullptr;
}

uint16_t represented_function(const Entry& item, const std::vector<DeviceInfo>& devices) {
  const std::string text = item.text();
  const std::optional<PciAddress> address = PciAddress::parse(text);
  for (const DeviceInfo& device : devices) {
    const bool has_address = address == device.pci && device.type != DOCA_PCI_FUNC_TYPE_SF;
    if (device.side == Side::host && (has_address || device.interface == text)) return device.id;
  }
  for (const DeviceInfo& device : devices) {
    if (device.type == DOCA_PCI_FUNC_TYPE_SF && device.interface == text) return device.id;
  }
  reject(item.where, fmt::format("'{}' is not the PCI address or interface of a host device, nor "
                                 "the interface of a sub-function",
                                 text));
}

void resolve_representors(const std::vector<DeviceEntry>& entries,
                          std::vector<DeviceInfo>& devices) {
  std::map<uint16_t, std::string> represented_by;
  for (size_t i = 0; i < entries.size(); ++i) {
    const std::optional<Entry>& listed = entries[i].representors;
    if (!listed) continue;
    for (const Entry& item : listed->items()) {
      const uint16_t id = represented_function(item, devices);
      if (id == devices[i].id) reject(item.where, "a device cannot represent itself");
      const auto [earlier, is_new] = represented_by.emplace(id, devices[i].name);
      if (!is_new) {
        reject(item.where,
               fmt::format("{} already has a representor on {}", item.text(), earlier->second));
      }
      devices[i].represents.push_back(id);
    }
  }
  // The DPU's other physical functions pair with the host's other ones, in order.
  for (size_t i = 0; i < entries.size(); ++i) {
    DeviceInfo& device = devices[i];
    if (entries[i].representors || device.side != Side::dpu || device.type != DOCA_PCI_FUNC_TYPE_PF)
      continue;
    const auto partner = std::ranges::find_if(devices, [&](const DeviceInfo& other) {
      return other.side == Side::host && other.type == DOCA_PCI_FUNC_TYPE_PF &&
             !represented_by.contains(other.id);
    });
    if (partner == devices.end()) return;
    represented_by.emplace(partner->id, device.name);
    device.represents.push_back(partner->id);
  }
}

std::vector<DeviceInfo> read_devices(const Entry& list) {
  const std::vector<Entry> items = list.items();
  if (items.empty() || items.size() > most_devices) {
    reject(list.where, fmt::format("there must be from 1 to {} devices", most_devices));
  }
  std::vector<DeviceEntry> entries;
  TakenAddresses taken;
  std::vector<DeviceInfo> devices;
  for (const Entry& item : items) {
    const DeviceInfo& device =
        entries.emplace_back(read_device(item, devices.size() + 1, taken)).info;
    for (const DeviceInfo& earlier : devices) {
      if (const char* shared = shared_identity(earlier, device)) {
        reject(item.where, fmt::format("this device has the same {} as the one on line {}", shared,
                                       items[earlier.id - 1].where.line + 1));
      }
    }
    devices.push_back(device);
  }
  resolve_representors(entries, devices);
  return devices;
}

void read_limits(const Entry& entry, LimitValues& values) {
  if (entry.value.IsNull()) return;  // all its lines are commented out
  std::vector<std::string> keys;
  for (const auto& [key, value] : values) keys.emplace_back(key);
  const auto given = entry.fields(keys);
  for (const LimitSpec& limit : all_limits()) {
    const auto found = given.find(std::string(limit.key));
    if (found != given.end()) values[limit.key] = found->second.number(1, limit.largest);
  }
}

Profile read_profile(const std::string& text) {
  const Entry top = yaml::read_top(text, "profile", profile_version, "`version: 1`");
  const auto fields = top.fields({"version", "devices", "limits"});
  if (!fields.contains("version")) reject(top.where, "the profile needs the line `version: 1`");
  Profile profile = Profile::standard();
  if (fields.contains("devices")) profile.devices = read_devices(fields.at("devices"));
  if (fields.contains("limits")) read_limits(fields.at("limits"), profile.limits);
  return profile;
}

}  // namespace

[[gnu::noinline]] Profile load_profile(const std::string& path) try {
  return path.empty() ? Profile::standard() : read_profile(read_text_file(path));
} catch (const YAML::Exception& error) {
  throw Failure(misuse(rules::profile_is_valid, "{}", yaml::explain(path, error)));
} catch (const std::runtime_error& error) {
  throw Failure(misuse(rules::profile_is_valid, "{}", error.what()));
}

}  // namespace softdpu
