// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "dpacc/system.hpp"

namespace softdpu::dpacc {

/// What the compiler made of one source. Only code that would run is here: a constant that it
/// folded, or a type that no kernel computes with, is not.
struct Assembly {
  struct Function {
    std::string name;
    std::string position;  // as file:line
    size_t frame_size = 0;
    Words callees;
  };

  std::vector<Function> functions;
  Words floating_point_positions;

  /// From gcc's or clang's output for `-S -g -fstack-usage`, for x86-64 or AArch64.
  static Assembly read(std::string_view code, std::string_view stack_usage);
};

}  // namespace softdpu::dpacc
