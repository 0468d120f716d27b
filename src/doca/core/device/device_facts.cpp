// SPDX-License-Identifier: Apache-2.0
#include "doca/core/device/device_facts.hpp"

#include <fcntl.h>
#include <ifaddrs.h>
#include <netinet/in.h>
#include <netpacket/packet.h>
#include <unistd.h>

#include <atomic>
#include <climits>
#include <cstring>

#include "base/os/fd.hpp"
#include "base/util/immortal.hpp"
#include "doca/core/device/device.hpp"
#include "doca/core/memory/memory_rules.hpp"
#include "verbs/link_rate.hpp"
#include "verbs/provider.hpp"

namespace softdpu::core {
namespace {

/// Empty if there is no such attribute.
std::string sysfs_line(const std::string& path) {
  const Fd file = Fd::try_open([&] { return open(path.c_str(), O_RDONLY | O_CLOEXEC); });
  std::array<char, 256> text{};
  if (!file || read(file.get(), text.data(), text.size() - 1) <= 0) return {};
  return {text.data(), std::strcspn(text.data(), "\n")};
}

std::optional<PciAddress> sysfs_pci_address(const std::string& device_path) {
  std::array<char, PATH_MAX> target{};
  if (readlink((device_path + "/device").c_str(), target.data(), target.size() - 1) <= 0) return {};
  const std::string_view path = target.data();
  return PciAddress::parse(path.substr(path.rfind('/') + 1));
}

/// The machine's nth RDMA device plays the part of the side's nth, so that the sides still pair up
/// over PCI. It keeps its own name and interface, and its own address if it is on a bus.
std::vector<DeviceInfo> system_devices() {
  const std::vector<DeviceInfo>& parts = visible_devices();
  const VerbsDevices found;
  std::vector<DeviceInfo> devices;
  for (ibv_device* device : found.all()) {
    const auto index = static_cast<uint8_t>(devices.size());
    const DeviceInfo extra{.side = settings().side == Side::dpu ? Side::dpu : Side::host,
                           .pci = {.domain = 0xffff, .bus = index},
                           .id = static_cast<uint16_t>(0x8000 + index)};
    DeviceInfo& info = devices.emplace_back(index < parts.size() ? parts[index] : extra);
    const std::string path = device->ibdev_path;
    info.name = verbs::verbs().get_device_name(device);
    info.interface = sysfs_line(path + "/ports/1/gid_attrs/ndevs/0");
    info.pci = sysfs_pci_address(path).value_or(info.pci);
  }
  if (devices.empty()) {
    throw Failure(misuse(rules::devices_can_be_listed, "this machine has no RDMA device"));
  }
  return devices;
}

/// The first address of one family on a system device's interface; `offset` is its place in the
/// family's sockaddr.
template <size_t size>
Result<std::array<uint8_t, size>> interface_address(const DeviceInfo& device, int family,
                                                    size_t offset, doca_error_t if_none) {
  ifaddrs* first = nullptr;
  if (getifaddrs(&first) != 0) throw_errno("list the network interfaces");
  const std::unique_ptr<ifaddrs, decltype(&freeifaddrs)> list(first, freeifaddrs);
  for (const ifaddrs* entry = first; entry; entry = entry->ifa_next) {
    const sockaddr* address = entry->ifa_addr;
    if (!address || address->sa_family != family || device.interface != entry->ifa_name) continue;
    std::array<uint8_t, size> bytes{};
    std::memcpy(bytes.data(), reinterpret_cast<const uint8_t*>(address) + offset, size);
    return bytes;
  }
  return if_none;
}

ibv_port_attr port_attributes(const DeviceInfo& device) {
  ibv_port_attr port{};
  if (const int error = verbs::verbs().query_port(Nic::of(device)->context(), 1, &port)) {
    throw Failure(
        misuse(rules::device_opens, "cannot query {}: {}", device.name, std::strerror(error)));
  }
  return port;
}

void add_to_listing(std::string& listing, const std::string& item) {
  listing += (listing.empty() ? "" : ", ") + item;
}

std::string device_listing(const std::vector<DeviceInfo>& devices) {
  std::string listing;
  for (const DeviceInfo& device : devices) {
    add_to_listing(listing, fmt::format("{} at {}", device.name, device.pci.text()));
  }
  return listing.empty() ? "none" : listing;
}

}  // namespace

VerbsDevices::VerbsDevices() {
  int count = 0;
  ibv_device** list = verbs::verbs().get_device_list(&count);
  if (!list) {
    throw Failure(misuse(rules::devices_can_be_listed, "cannot list the RDMA devices: {}",
                         std::strerror(errno)));
  }
  list_.reset(list, verbs::verbs().free_device_list);
  all_.assign(list, list + count);
}

ibv_device* VerbsDevices::named(std::string_view name) const {
  for (ibv_device* device : all_) {
    if (name == verbs::verbs().get_device_name(device)) return device;
  }
  return nullptr;
}

const std::vector<DeviceInfo>& listed_devices() {
  if (!settings().system_rdma) return visible_devices();
  static Immortal<std::vector<DeviceInfo>> devices(system_devices());
  return *devices;
}

Result<std::array<uint8_t, 4>> ipv4_address(const DeviceInfo& device) {
  if (!settings().system_rdma) return device.ipv4();
  return interface_address<4>(device, AF_INET, offsetof(sockaddr_in, sin_addr),
                              DOCA_ERROR_NOT_FOUND);
}

Result<std::array<uint8_t, 16>> ipv6_address(const DeviceInfo& device) {
  if (!settings().system_rdma) return device.gid(0);
  return interface_address<16>(device, AF_INET6, offsetof(sockaddr_in6, sin6_addr),
                               DOCA_ERROR_NOT_FOUND);
}

Result<std::array<uint8_t, 6>> mac_address(const DeviceInfo& device) {
  if (!settings().system_rdma) return device.mac();
  return interface_address<6>(device, AF_PACKET, offsetof(sockaddr_ll, sll_addr),
                              DOCA_ERROR_NOT_SUPPORTED);
}

Result<uint16_t> port_lid(const DeviceInfo& device) {
  const ibv_port_attr port = port_attributes(device);
  if (port.link_layer == IBV_LINK_LAYER_ETHERNET) return DOCA_ERROR_NOT_SUPPORTED;
  return port.lid;
}

Result<uint64_t> port_bits_per_second(const DeviceInfo& device) {
  const ibv_port_attr port = port_attributes(device);
  return verbs::LinkRate{port.active_width, port.active_speed}.megabits() * 1'000'000;
}

bool share_pci_link(const DeviceInfo& one, const DeviceInfo& other) {
  // By the profile's addresses: a system device has an address of its own, or no place in it.
  const DeviceInfo *a = profile().find(one.id), *b = profile().find(other.id);
  if (!a || !b) return true;
  const auto is_at = [](const DeviceInfo* device, const DeviceInfo* place) {
    return device->side == place->side && device->pci == place->pci;
  };
  for (const DeviceInfo& manager : profile().devices) {
    for (const DeviceInfo* function : represented_by(manager)) {
      if ((is_at(&manager, a) && is_at(function, b)) || (is_at(&manager, b) && is_at(function, a)))
        return true;
    }
  }
  return is_at(a, b);
}

bool manages_representors(const DeviceInfo& device) {
  return !device.represents.empty() ||
         (device.side == Side::dpu && device.type == DOCA_PCI_FUNC_TYPE_PF);
}

std::vector<const DeviceInfo*> represented_by(const DeviceInfo& manager) {
  std::vector<const DeviceInfo*> functions;
  if (settings().card == Card::bf3 && manages_representors(manager))
    functions.push_back(&manager);  // its uplink
  for (const uint16_t id : manager.represents) {
    if (const DeviceInfo* function = profile().find(id)) functions.push_back(function);
  }
  return functions;
}

std::string representor_interface(const DeviceInfo& manager, const DeviceInfo& function) {
  if (function.id == manager.id) return manager.interface;
  const unsigned port = manager.pci.function;
  if (function.type == DOCA_PCI_FUNC_TYPE_PF) return fmt::format("pf{}hpf", port);
  if (function.type == DOCA_PCI_FUNC_TYPE_SF)
    return fmt::format("pf{}sf{}", port, function.sf_index);
  unsigned earlier = 0;
  for (const DeviceInfo* sibling : represented_by(manager)) {
    if (sibling == &function) break;
    earlier += sibling->type == DOCA_PCI_FUNC_TYPE_VF;
  }
  return fmt::format("pf{}vf{}", port, earlier);
}

Status warn_if_no_device_at(PciAddress address) {
  for (const DeviceInfo& device : listed_devices()) {
    if (device.pci == address) return {};
  }
  static std::atomic_flag warned;
  if (warned.test_and_set()) return {};
  const Side side = settings().side;
  std::string seen = fmt::format("this process (side {}) has {}", side_name(side),
                                 device_listing(listed_devices()));
  if (side != Side::both && !settings().system_rdma) {
    const Side other = side == Side::host ? Side::dpu : Side::host;
    seen += fmt::format("; side {} has {}", side_name(other),
                        device_listing(profile().seen_from(other)));
  }
  return misuse(rules::device_exists, "no device is at {}: {}", address.text(), seen);
}

Status warn_if_no_representor_at(PciAddress address) {
  std::string listing;
  for (const DeviceInfo& manager : listed_devices()) {
    for (const DeviceInfo* function : represented_by(manager)) {
      if (function->pci == address) return {};
      add_to_listing(listing,
                     fmt::format("{} represents {}", manager.pci.text(), function->pci.text()));
    }
  }
  static std::atomic_flag warned;
  if (warned.test_and_set()) return {};
  return misuse(rules::device_exists, "no representor is at {}: {}", address.text(), listing);
}

}  // namespace softdpu::core
