// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <string>
#include <string_view>

/// Without root, nothing can be put under /sys or /dev. So the devices' entries are ordinary files
/// in the fabric's folder, made at first need, and libsoftdpu_verbs.so sends look-ups there.
namespace softdpu::verbs::sysfs {

/// These hold our devices alone. Each also begins other names, such as infiniband_verbs.
inline constexpr std::string_view rdma_class = "/sys/class/infiniband",
                                  rdma_devices = "/dev/infiniband";
/// These are the machine's. They gain an entry of ours only where the machine has none.
inline constexpr std::string_view interfaces = "/sys/class/net/",
                                  pci_functions = "/sys/bus/pci/devices/";

/// Where to look instead of `path`, which starts with one of those. It may be the same.
std::string redirect(const char* path) noexcept;

/// Whether one of the visible devices has an interface of that name.
bool has_interface(const char* name) noexcept;

}  // namespace softdpu::verbs::sysfs
