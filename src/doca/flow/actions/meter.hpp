// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <algorithm>
#include <utility>

#include "base/os/wait.hpp"
#include "wire/header.hpp"

namespace softdpu::flow {

/// A three-colour marker with two token buckets, which start full.
class Meter {
 public:
  struct Bucket {
    double rate = 0, size = 0, tokens = size;

    /// Gives what did not fit.
    double add(double more) {
      const double sum = tokens + more;
      tokens = std::min(sum, size);
      return sum - tokens;
    }
    bool take(double cost) {
      if (tokens < cost) return false;
      tokens -= cost;
      return true;
    }
  };

  /// RFC 2697 is RFC 4115 with an excess rate of 0. Under RFC 2698 the second bucket is the peak's.
  struct Shape {
    Bucket committed, second;
    bool has_peak = false, counts_frames = false, is_color_aware = false;
  };

  Meter() = default;
  explicit Meter(const Shape& shape) : shape_(shape) {}

  wire::Color mark(size_t length, wire::Color given, Clock::time_point now) {
    using enum wire::Color;
    auto& [committed, second, has_peak, counts_frames, is_color_aware] = shape_;
    const double seconds = std::chrono::duration<double>(now - std::exchange(last_, now)).count();
    const double spilt = committed.add(committed.rate * seconds);
    second.add(second.rate * seconds + (has_peak ? 0 : spilt));
    const double cost = counts_frames ? 1 : static_cast<double>(length);
    if (!is_color_aware) given = green;
    if (given == red || (has_peak && !second.take(cost))) return red;
    if (given == green && committed.take(cost)) return green;
    return has_peak || second.take(cost) ? yellow : red;
  }

 private:
  Shape shape_;
  Clock::time_point last_;
};

}  // namespace softdpu::flow
