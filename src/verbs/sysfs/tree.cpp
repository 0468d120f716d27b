// SPDX-License-Identifier: Apache-2.0
// The names and formats are those of Linux's Documentation/ABI/stable/sysfs-class-infiniband.

#include "verbs/sysfs/tree.hpp"

#include <fmt/ranges.h>

#include <bit>
#include <fstream>

#include "verbs/device/context.hpp"

namespace softdpu::verbs::sysfs {
namespace {

class Folder {
 public:
  Folder(Tree& tree, std::string path) : tree_(tree), path_(std::move(path)) {}

  Folder operator/(std::string_view name) const {
    return {tree_, fmt::format("{}/{}", path_, name)};
  }
  template <class Value>
  void put(std::string_view name, const Value& value) const {
    tree_.files[(*this / name).path_] = fmt::format("{}\n", value);
  }
  void link(std::string_view name, const Folder& target) const {
    tree_.links[(*this / name).path_] = target.path_;
  }

 private:
  Tree& tree_;
  std::string path_;
};

/// A GUID or a GID, in groups of two bytes.
template <class Value>
std::string grouped(const Value& value) {
  auto groups = std::bit_cast<std::array<uint16_t, sizeof value / 2>>(value);
  for (uint16_t& group : groups) group = be16toh(group);
  return fmt::format("{:04x}", fmt::join(groups, ":"));
}

/// Every CPU is as near to the device as any other.
std::string all_cpus(const char* field) {
  std::ifstream topology(fmt::format("/sys/devices/system/node/node0/{}", field));
  std::string cpus;
  topology >> cpus;
  return cpus;
}

void describe_function(const Folder& function, const PciAddress& address) {
  // No real vendor's number: UCX would drive a Mellanox function's rings itself.
  for (const char* id : {"vendor", "device", "subsystem_vendor", "subsystem_device"})
    function.put(id, "0x0000");
  function.put("class", "0x020000");  // an Ethernet controller
  function.put("revision", "0x00");
  function.put("uevent", "PCI_CLASS=20000\nPCI_SLOT_NAME=" + address.text());
  function.put("numa_node", -1);
  function.put("local_cpus", all_cpus("cpumap"));
  function.put("local_cpulist", all_cpus("cpulist"));
  for (const std::string kind : {"current", "max"}) {
    function.put(kind + "_link_speed", "32.0 GT/s PCIe");
    function.put(kind + "_link_width", 16);
  }
}

void describe_port(const Folder& port, const DeviceInfo& info) {
  port.put("state", "4: ACTIVE");
  port.put("phys_state", "5: LinkUp");
  port.put("link_layer", "Ethernet");
  port.put("rate", fmt::format("{} Gb/sec ({}X {})", device::port_rate.megabits() / 1000,
                               device::port_rate.lanes(), device::port_rate.generation()));
  port.put("cap_mask", fmt::format("{:#010x}", device::port_capabilities));
  for (const char* name : {"lid", "sm_lid"}) port.put(name, "0x0");
  for (const char* name : {"lid_mask_count", "sm_sl"}) port.put(name, 0);
  port.put("pkeys/0", "0xffff");
  for (uint32_t index = 0; index < device::gid_table_length; ++index) {
    const std::string entry = std::to_string(index);
    const bool is_used = index < DeviceInfo::gid_count;
    port.put("gids/" + entry, grouped(is_used ? info.gid(index) : Gid{}));
    if (!is_used) continue;
    port.put("gid_attrs/types/" + entry, device::is_roce_v2_gid(index) ? "RoCE v2" : "IB/RoCE v1");
    port.put("gid_attrs/ndevs/" + entry, info.interface);
  }
}

void describe_adapter(const Folder& adapter, const device::Device& device) {
  adapter.put("node_type", "1: CA");
  adapter.put("node_desc", fmt::format("softdpu {}", device.name));
  for (const char* name : {"node_guid", "sys_image_guid"})
    adapter.put(name, grouped(device.guid()));
  for (const char* name : {"hca_type", "board_id"}) adapter.put(name, "softdpu");
  adapter.put("fw_ver", device::firmware_version);
  adapter.put("hw_rev", "0x0");
  describe_port(adapter / "ports/1", device.info);
}

void describe_interface(const Folder& interface, const DeviceInfo& info) {
  interface.put("address", fmt::format("{:02x}", fmt::join(info.mac(), ":")));
  interface.put("operstate", "up");
  interface.put("speed", device::port_rate.megabits());
  for (const char* name : {"type", "carrier"}) interface.put(name, 1);
  interface.put("dev_id", "0x0");
  interface.put("dev_port", 0);
}

}  // namespace

Tree describe_devices() {
  Tree tree;
  const Folder sys(tree, "/sys");
  for (const device::Device& device : device::devices()) {
    const DeviceInfo& info = device.info;
    const Folder function = sys / fmt::format("devices/pci{:04x}:{:02x}/{}", info.pci.domain,
                                              info.pci.bus, info.pci.text());
    describe_function(function, info.pci);
    (sys / "bus/pci/devices").link(info.pci.text(), function);

    const Folder parent = info.type == DOCA_PCI_FUNC_TYPE_SF
                              ? function / fmt::format("mlx5_core.sf.{}", info.sf_index)
                              : function;
    const auto add_to_class = [&](std::string_view kind, std::string_view name) {
      Folder member = parent / kind / name;
      member.link("device", parent);
      (sys / "class" / kind).link(name, member);
      return member;
    };
    describe_adapter(add_to_class("infiniband", device.name), device);
    describe_interface(add_to_class("net", info.interface), info);
    const Folder verbs = add_to_class("infiniband_verbs", device.dev_name);
    verbs.put("ibdev", std::string_view(device.name));
    verbs.put("abi_version", 1);
    tree.device_files[fmt::format("/dev/infiniband/{}", device.dev_name)] = "/dev/null";
  }
  sys.put("class/infiniband_verbs/abi_version", 6);
  tree.device_files["/dev/infiniband/rdma_cm"] = "/dev/null";
  return tree;
}

}  // namespace softdpu::verbs::sysfs
