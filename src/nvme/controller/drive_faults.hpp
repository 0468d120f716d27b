// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/inject/fault_rule.hpp"
#include "base/os/wait.hpp"
#include "doca/sta/nvme_format.hpp"

namespace softdpu::nvme {

/// What `--fault drive=...` does to one command.
struct DriveFault {
  /// Counts the command. `kind` is read, write, flush or discard.
  static DriveFault of(const char* kind, const DriveCommand& command);

  /// Cuts the power, or gives the status with which the command fails, or 0.
  StatusCode strike() const;

  /// The same for a command that its caller waits for, once its delay is over. One that hangs
  /// fails when STA would have given up.
  StatusCode wait_and_strike() const;

  /// For ever, if it hangs.
  Clock::time_point due() const;

  FaultEffect effect;
  bool is_read = false;
};

}  // namespace softdpu::nvme
