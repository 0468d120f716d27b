// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "dpdk/devices.hpp"
#include "dpdk/port.hpp"

namespace softdpu::dpdk {

/// What a DPDK port id stands for. It outlasts the port: programs ask for the device after
/// rte_eal_cleanup().
struct PortEntry {
  std::unique_ptr<Port> port;  // null once it is closed
  std::optional<FunctionId> device, representor;
  doca_dev* handle = nullptr;  // the program's
};

/// The ports of this process. As in DPDK, nothing may use a port while it is probed or closed.
struct PortTable {
  static PortTable& get();

  /// Null unless it is an open port of ours.
  Port* find(uint16_t id) { return id < entries.size() ? entries[id].port.get() : nullptr; }
  /// The open port of that device, or of that representor of it.
  std::optional<uint16_t> id_for(FunctionId device, std::optional<FunctionId> representor) const;

  /// Adds the ports that are missing of a device, the representors that `devargs` names, and
  /// `others`. Gives their ids. If one fails, none is added.
  std::vector<uint16_t> probe(doca_dev* device, std::string_view devargs,
                              std::span<doca_dev_rep* const> others);

  std::array<PortEntry, RTE_MAX_ETHPORTS> entries;
  bool is_eal_running = false;

 private:
  uint16_t add(doca_dev* device, doca_dev_rep* representor);

  unsigned null_devices_ = 0;
};

}  // namespace softdpu::dpdk
