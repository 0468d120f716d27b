// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <functional>

namespace softdpu::command {

/// Runs `become`, which execs the command or returns a status, in a child process, and passes our
/// signals on to it. Ends as the command did, unless that succeeded while some process under it had
/// a finding.
int run_strictly(const std::function<int()>& become);

/// The same, with no regard to findings.
int run_as_child(const std::function<int()>& become);

}  // namespace softdpu::command
