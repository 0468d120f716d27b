// SPDX-License-Identifier: Apache-2.0
#include "dpdk/port_table.hpp"

#include <rte_bus_vdev.h>

namespace softdpu::dpdk {

PortTable& PortTable::get() {
  static auto* const table = new PortTable;  // lcores may still poll while the process exits
  return *table;
}

std::optional<uint16_t> PortTable::id_for(FunctionId device,
                                          std::optional<FunctionId> representor) const {
  for (size_t id = 0; id < entries.size(); ++id) {
    const PortEntry& entry = entries[id];
    if (entry.port && entry.device == device && entry.representor == representor) return id;
  }
  return std::nullopt;
}

std::vector<uint16_t> PortTable::probe(doca_dev* device, std::string_view devargs,
                                       std::span<doca_dev_rep* const> others) {
  const FunctionId device_id = id_of(device);
  if (!is_eal_running) {
    throw Refusal(DOCA_ERROR_BAD_STATE,
                  "call rte_eal_init() first, and link softdpu's libdpdk module, not the system's");
  }
  const std::vector<Representor> named = open_representors(device, devargs);
  std::vector<uint16_t> added;
  const auto add_if_missing = [&](doca_dev_rep* representor) {
    if (!id_for(device_id, id_of(representor))) added.push_back(add(device, representor));
  };
  try {
    if (!id_for(device_id, std::nullopt)) added.push_back(add(device, nullptr));
    for (const Representor& representor : named) add_if_missing(representor.get());
    // Opening it again shows that it is this device's.
    for (doca_dev_rep* other : others) add_if_missing(open_representor(device, id_of(other)).get());
  } catch (...) {
    for (const uint16_t id : added) {
      rte_eth_dev_close(id);
      entries.at(id) = {};
    }
    throw;
  }
  return added;
}

uint16_t PortTable::add(doca_dev* device, doca_dev_rep* representor) {
  uint64_t bits_per_second = 0;
  require(doca_devinfo_get_active_rate(doca_dev_as_devinfo(device), &bits_per_second),
          "read the link's rate");
  softdpu_port* handle = nullptr;
  require(softdpu_port_open(device, representor, &handle), "open the port");
  Port::Opened opened(handle);

  const std::string name = "net_null_softdpu" + std::to_string(null_devices_++);
  uint16_t id = 0;
  if (rte_vdev_init(name.c_str(), "") != 0 || rte_eth_dev_get_port_by_name(name.c_str(), &id) != 0)
    throw Refusal(DOCA_ERROR_DRIVER, "DPDK has no free port id, or no net_null driver");

  require(softdpu_port_set_dpdk_id(handle, id), "number the port");
  const uint16_t parent_id = id_for(id_of(device), std::nullopt).value_or(id);
  entries.at(id) = {
      .port = std::make_unique<Port>(std::move(opened), id, parent_id, bits_per_second / 1'000'000),
      .device = id_of(device),
      .representor = representor ? std::optional(id_of(representor)) : std::nullopt};
  return id;
}

}  // namespace softdpu::dpdk
