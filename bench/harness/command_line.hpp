// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "harness/supervisor.hpp"

namespace softdpu::bench {

/// Runs the case that a command line names, and returns the exit status.
int run_command(std::span<const Case> cases, std::span<char*> words);

}  // namespace softdpu::bench
