// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <cmath>
#include <cstdint>

namespace softdpu::nvmf::host {

/// Counts durations in buckets whose width is under 1% of their value.
class Latencies {
 public:
  using Duration = std::chrono::nanoseconds;

  void add(Duration latency) {
    const auto value = static_cast<uint64_t>(latency.count());
    const unsigned dropped = std::bit_width(value >> kept_bits);
    ++buckets_[dropped * per_doubling + (value >> dropped)];
    ++count_;
    total_ += latency;
    least_ = std::min(least_, latency);
    most_ = std::max(most_, latency);
  }

  Duration least() const { return count_ == 0 ? Duration{} : least_; }
  Duration most() const { return most_; }
  Duration mean() const { return count_ == 0 ? Duration{} : total_ / static_cast<int64_t>(count_); }

  /// The least value that `percent` of the durations do not exceed, rounded up to its bucket's end.
  Duration percentile(double percent) const {
    const double rank = std::ceil(static_cast<double>(count_) * percent / 100);
    uint64_t seen = 0;
    for (uint64_t index = 0; index < buckets_.size(); ++index) {
      seen += buckets_[index];
      if (static_cast<double>(seen) < rank) continue;
      const uint64_t dropped = std::max<uint64_t>(index / per_doubling, 1) - 1;
      return std::min(most_, Duration(((index - dropped * per_doubling + 1) << dropped) - 1));
    }
    return most_;
  }

 private:
  static constexpr unsigned kept_bits = 8, per_doubling = 1U << (kept_bits - 1);

  std::array<uint64_t, (64 - kept_bits + 2) * per_doubling> buckets_{};
  uint64_t count_ = 0;
  Duration total_{}, least_ = Duration::max(), most_{};
};

}  // namespace softdpu::nvmf::host
