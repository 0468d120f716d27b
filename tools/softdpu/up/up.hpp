// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "plan.hpp"

namespace softdpu::command::up {

/// Runs the plan with a scratch folder and, unless `has_fabric`, a fabric of its own. Leaves no
/// process and neither folder behind, even if this process is killed. Returns the exit status.
int run_plan(const Plan& plan, bool has_fabric);

}  // namespace softdpu::command::up
