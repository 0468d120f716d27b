// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "environment.hpp"

namespace softdpu::command {

/// Tries what programs and builds need, with these options, and prints what to do about each thing
/// that is amiss. False if softdpu cannot work here; what is only slow or optional does not count.
bool examine_machine(const EnvironmentOptions& options);

}  // namespace softdpu::command
