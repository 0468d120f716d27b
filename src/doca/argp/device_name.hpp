// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_types.h>

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "profile/profile.hpp"

/// How a flag's value names devices.
namespace softdpu::argp {

/// "pf0", "pf0vf3" or "c1pf0sf[0-2,5]". The device already says which controller and PF.
struct RepresentorName {
  doca_pci_func_type type = DOCA_PCI_FUNC_TYPE_PF;
  std::vector<std::pair<uint32_t, uint32_t>> ranges{{0, 0}};  // first and last
};

/// "pci/ADDRESS" or "aux/SF-INDEX", then perhaps ",REPRESENTOR", then perhaps ",DEVARGS".
struct DeviceName {
  std::optional<PciAddress> pci;
  uint32_t sf_index = 0;
  RepresentorName representor;
  std::string devargs;

  static std::optional<DeviceName> parse(std::string_view written, bool with_representor);
};

}  // namespace softdpu::argp
