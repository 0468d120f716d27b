// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "nvme/host/controller.hpp"

namespace softdpu::nvmf::host {

/// The subsystems that the target offers this host by RDMA, on the port that it was asked at.
/// The destination's own subsystem is ignored. Throws if there are none.
std::vector<std::string> discover(Destination destination);

/// Fills in the subsystem, if it is not named and the target has just one.
Destination with_subsystem(Destination destination);

}  // namespace softdpu::nvmf::host
