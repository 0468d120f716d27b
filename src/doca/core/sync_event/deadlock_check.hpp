// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/api/status.hpp"
#include "base/os/wait.hpp"

namespace softdpu::core {

/// Tells when one of the program's threads waits for a sync event that nothing will set. The event
/// must be one that only this process can update.
class DeadlockCheck {
 public:
  /// When to call look(); never, once it has found something.
  Clock::time_point next_look() const;
  /// `wait` completes "this thread has waited 5 s for ...".
  Status look(const std::string& wait);

 private:
  // Several looks, so that time spent stopped in a debugger counts as only one.
  static constexpr uint32_t looks_in_delay = 4;

  uint32_t quiet_looks_ = 0;
  uint64_t kernels_work_ = 0;  // as last seen
  bool found_ = false;
};

}  // namespace softdpu::core
