// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>

#include "base/check/check_settings.hpp"

namespace softdpu {

/// Rations a check that is too costly for the busy path. It is made on the first few operations of
/// a queue, where most mistakes show already, and under --strict on all.
class SpotChecks {
 public:
  bool due() const { return left_ != 0; }
  /// As due(), and counts the check as made.
  bool take() {
    if (left_ == 0) [[likely]]
      return false;
    if (left_ != always) --left_;
    return true;
  }

 private:
  static constexpr uint32_t first_few = 32, always = UINT32_MAX;

  uint32_t left_ = check_settings().costly ? always : first_few;
};

}  // namespace softdpu
