// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace softdpu::verbs {

/// A port's active_width and active_speed. Verbs gives each as one bit; an unknown one counts as 0.
struct LinkRate {
  constexpr uint64_t lanes() const {
    return decode(std::array<uint64_t, 5>{1, 4, 8, 12, 2}, width);
  }
  constexpr uint64_t megabits() const {
    constexpr std::array<uint64_t, 8> of_lane{2500,  5000,  10000, 10000,
                                              14000, 25000, 50000, 100000};
    return lanes() * decode(of_lane, speed);
  }
  constexpr const char* generation() const {
    return decode(std::array{"SDR", "DDR", "QDR", "FDR10", "FDR", "EDR", "HDR", "NDR"}, speed);
  }

  uint8_t width, speed;

 private:
  template <class Value, size_t count>
  static constexpr Value decode(const std::array<Value, count>& values, unsigned bit) {
    const auto index = static_cast<size_t>(std::countr_zero(bit));
    return index < count ? values[index] : Value{};
  }
};

}  // namespace softdpu::verbs
