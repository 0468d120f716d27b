// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "base/api/object.hpp"

namespace softdpu::flexio {

/// What a resources file gives to one application.
struct Resources : Object {
  static constexpr Kind kind{"FlexIO resources"};
  Resources() : Object(kind) {}

  static Result<std::unique_ptr<Resources>> parse(std::string_view application,
                                                  std::string_view text);

  std::vector<uint32_t> units;
  std::vector<uint32_t> groups;
};

}  // namespace softdpu::flexio
