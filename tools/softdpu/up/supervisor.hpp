// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "plan.hpp"

namespace softdpu::command::up {

/// Runs the plan's processes, stops its servers, and says what failed first. Returns the exit
/// status for that. Processes that those have started may be left.
int supervise(const Plan& plan);

}  // namespace softdpu::command::up
