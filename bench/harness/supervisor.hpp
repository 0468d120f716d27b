// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "harness/run.hpp"

namespace softdpu::bench {

struct Case {
  const char* name;
  size_t processes;
  void (*body)(Run&);
  const char* operation;
};

/// Runs a case in pinned processes, on a fabric of its own. If one fails or a signal comes, ends
/// the rest. Prints the figures as JSON, and returns the exit status.
int supervise(const Case& chosen, const Settings& settings);

}  // namespace softdpu::bench
