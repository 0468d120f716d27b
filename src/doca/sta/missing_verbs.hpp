// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/api/call.hpp"

namespace softdpu::sta {

/// Warns, once in a process, if the program hands connections to STA but its own rdma_cm calls do
/// not reach softdpu's devices. A program that fails before it gets this far is told as it exits.
void warn_if_verbs_are_missing(Call where);

}  // namespace softdpu::sta
