// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/api/status.hpp"
#include "profile/profile.hpp"

struct ibv_device;

/// What can be learnt about a device, from the profile or, with --system-rdma, from the machine.
namespace softdpu::core {

/// A snapshot of the devices that verbs lists.
class VerbsDevices {
 public:
  VerbsDevices();
  const std::vector<ibv_device*>& all() const { return all_; }
  ibv_device* named(std::string_view name) const;

 private:
  std::shared_ptr<ibv_device*> list_;
  std::vector<ibv_device*> all_;
};

Result<std::array<uint8_t, 4>> ipv4_address(const DeviceInfo& device);
Result<std::array<uint8_t, 16>> ipv6_address(const DeviceInfo& device);
Result<std::array<uint8_t, 6>> mac_address(const DeviceInfo& device);
Result<uint16_t> port_lid(const DeviceInfo& device);
Result<uint64_t> port_bits_per_second(const DeviceInfo& device);

/// Whether they are of one PCI function, or either's represents the other's.
bool share_pci_link(const DeviceInfo& one, const DeviceInfo& other);
bool manages_representors(const DeviceInfo& device);
std::vector<const DeviceInfo*> represented_by(const DeviceInfo& manager);
std::string representor_interface(const DeviceInfo& manager, const DeviceInfo& function);

/// A program that looks for an address that nothing has is about to give up, and will not say
/// what there is. These return a warning that does, once in a process; otherwise success.
Status warn_if_no_device_at(PciAddress address);
Status warn_if_no_representor_at(PciAddress address);

}  // namespace softdpu::core
