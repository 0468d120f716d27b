// SPDX-License-Identifier: Apache-2.0
// The start and the end of a DPDK program.

#include <rte_eal.h>
#include <rte_errno.h>

#include <algorithm>

#include "dpdk/eal_options.hpp"
#include "dpdk/port_table.hpp"

using namespace softdpu::dpdk;

namespace {

struct DeviceToProbe {
  FunctionId id;
  std::string devargs;
};

std::vector<DeviceToProbe> devices_to_probe(const EalOptions& options) {
  std::vector<DeviceToProbe> devices;
  for (const std::string& devargs : options.allowed) {
    if (const auto id = device_named(devargs)) devices.push_back({*id, devargs});
  }
  if (!options.allowed.empty() || !options.probes_devices) return devices;
  std::vector<FunctionId> ids = listed_devices();
  for (const std::string& devargs : options.blocked) std::erase(ids, device_named(devargs));
  for (const FunctionId id : ids) devices.push_back({id, ""});
  return devices;
}

int start_eal(std::span<char*> given) {
  // EAL keeps pointers into the words.
  static auto* const kept = new std::deque<EalOptions>;
  EalOptions& options = kept->emplace_back(given);
  const std::vector<DeviceToProbe> devices = devices_to_probe(options);
  const auto count = static_cast<int>(options.words.size());
  options.words.push_back(nullptr);
  const int parsed = SOFTDPU_ORIGINAL(rte_eal_init)(count, options.words.data());
  if (parsed < 0) return rte_errno != 0 ? -rte_errno : -EINVAL;

  PortTable::get().is_eal_running = true;
  for (const auto& [id, devargs] : devices)
    PortTable::get().probe(open_device(id).get(), devargs, {});

  // EAL leaves the program's name, then the words that are not its own, at the end.
  const int left = count - parsed;
  std::copy_n(options.words.begin() + parsed, left, given.end() - left);
  return static_cast<int>(given.size()) - left;
}

}  // namespace

SOFTDPU_REPLACES int rte_eal_init(int argc, char** argv) {
  const int result = attempt_with_errno(__func__, [&] {
    return argc > 0 && argv ? start_eal({argv, static_cast<size_t>(argc)}) : -EINVAL;
  });
  if (result >= 0) return result;
  rte_errno = -result;
  return -1;
}

SOFTDPU_REPLACES int rte_eal_cleanup() {
  PortTable& table = PortTable::get();
  table.is_eal_running = false;
  // EAL ends the lcores' threads, so it goes first.
  const int result = SOFTDPU_ORIGINAL(rte_eal_cleanup)();
  for (PortEntry& entry : table.entries) entry.port.reset();
  return result;
}
