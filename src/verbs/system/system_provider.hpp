// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "verbs/cm_provider.hpp"
#include "verbs/provider.hpp"

/// The machine's own rdma-core. It is loaded only when asked for, so it need not be installed.
namespace softdpu::verbs {

/// Each throws Failure if its library is missing or the machine has no RDMA device.
const Verbs& system_verbs();
const Cm& system_cm();

}  // namespace softdpu::verbs
