// SPDX-License-Identifier: Apache-2.0
#pragma once

namespace softdpu::command {

struct TopOptions {
  bool once = false, json = false;
  double interval_seconds = 1;
};

/// Shows what the fabric's processes are doing: once, or until it is interrupted.
void show_top(const TopOptions& options);

}  // namespace softdpu::command
