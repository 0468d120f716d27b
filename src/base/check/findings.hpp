// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/api/status.hpp"
#include "base/check/symbols/stack.hpp"

/// The process's findings so far. The rest of softdpu comes here through report.hpp.
namespace softdpu::findings {

/// Writes a finding out, or only counts it if its rule was broken at that place before. `stack` is
/// null for the calling thread's. `outcome` is null for the name of the rule's code.
void add(Call where, const Stack* stack, const char* outcome, const Status::Breach& breach);

/// Gives other threads a moment to finish the findings that they have begun.
void wait_for_writers();

bool any();
/// Says how often each repeated finding was made.
void summarize();

}  // namespace softdpu::findings
