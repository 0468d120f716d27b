// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/inject/fault_rule.hpp"

/// Injects the faults that SOFTDPU_FAULT asks for. Each process counts for itself.
namespace softdpu::faults {

/// Whether a rule for this program is about `subject`. Objects ask once, when they are made.
bool has_rule_for(FaultRule::Subject subject);

/// Counts one call, task or send of that name, and says what must happen to it. Any thread.
FaultEffect inject(FaultRule::Subject subject, const char* name);

/// The same for one use of the network between this node and `other`.
FaultEffect inject_into_link(NodeNumber other);

/// The same for a command of the software drive, which is a read, write, flush or discard.
FaultEffect inject_into_drive(const char* kind, const DriveCommand& command);

}  // namespace softdpu::faults
