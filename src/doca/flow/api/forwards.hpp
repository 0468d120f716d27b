// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "doca/flow/api/members.hpp"
#include "doca/flow/pipes/port.hpp"

namespace softdpu::flow {

/// Whether a pipe's forward leaves the choice to its entries.
bool is_changeable(const doca_flow_fwd* forward);
/// Needs the hub's lock, and throws Failure.
Forward forward_of(Port& port, const doca_flow_fwd* forward);

}  // namespace softdpu::flow
