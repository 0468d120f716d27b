// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "nvme/host/queue.hpp"

namespace softdpu::nvmf::host {

/// What a loop that polls some queues does when it finds nothing: spin briefly, then sleep.
class Waiter {
 public:
  explicit Waiter(std::vector<Queue*> queues) : queues_(std::move(queues)) {}

  void worked(Clock::time_point now) {
    last_work_ = now;
    armed_ = false;
  }
  /// Returns within a tenth of a second. Throws if the target has gone, or is silent for too long.
  void idle(Clock::time_point now);

 private:
  std::vector<Queue*> queues_;
  Clock::time_point last_work_ = Clock::now();
  bool armed_ = false;
};

}  // namespace softdpu::nvmf::host
