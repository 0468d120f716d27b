// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "fabric/progress/endpoint.hpp"

namespace softdpu::fabric {

/// Tells when an endpoint's wait has lasted SOFTDPU_STALL_AFTER. It counts ticks that the service
/// thread makes on request, so the endpoint reads no clock, and time spent stopped in a debugger is
/// one tick. Calls need the endpoint's lock.
class StallWatch {
 public:
  explicit StallWatch(Endpoint& endpoint) : endpoint_(endpoint) {}

  /// Call whenever the wait is found to go on; the endpoint is woken to look again after each tick.
  /// True once in each wait. `excused()` is asked at each tick, and starts the count again.
  template <class Excused>
  bool waiting(Excused excused) {
    if (reported_ || !ticked()) return false;
    if (excused()) ticks_ = 0;
    return reported_ = ticks_ > ticks_in_delay;  // the first may have been on its way already
  }
  bool waiting() {
    return waiting([] { return false; });
  }

  /// The wait is over. Returns whether it had been called a stall.
  bool end() {
    begun_ = false;
    return std::exchange(reported_, false);
  }

  /// "5 s", for messages.
  static std::string delay_text();

 private:
  class Ticker;
  static constexpr uint32_t ticks_in_delay = 4;

  bool ticked();

  Endpoint& endpoint_;
  std::shared_ptr<Ticker> ticker_;
  uint32_t ticks_ = 0;
  bool begun_ = false;
  bool reported_ = false;
};

}  // namespace softdpu::fabric
