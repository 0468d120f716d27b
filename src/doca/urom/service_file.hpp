// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <string>
#include <vector>

#include "base/api/status.hpp"
#include "profile/profile.hpp"

namespace softdpu::urom {

/// The network devices on the line of DOCA_UROM_SERVICE_FILE that has this machine and `device`.
/// None if the variable is not set.
Result<std::vector<std::string>> consult_service_file(PciAddress device);

}  // namespace softdpu::urom
