#pragma once

#include <string>
#include <vector>

#include "base/status.hpp"
#include "fabric/profile.hpp"

namespace softdpu::urom {

/// The network devices on the line of DOCA_UROM_SERVICE_FILE that has this machine and `device`.
/// None if the variable is not set.
Result<std::vector<std::string>> consult_service_file(fabric::PciAddress device);

}  // namespace softdpu::urom
