// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "harness/run.hpp"

/// What this process takes of the machine.
namespace softdpu::bench {

uint64_t resident_bytes();

/// Records the CPU share of all threads during `sleep`, and the resident memory after it.
void measure_idleness(Run& run, const std::function<void(Seconds)>& sleep);

}  // namespace softdpu::bench
