// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "support/profile.hpp"
#include "support/rule_case.hpp"

namespace softdpu::test {

/// What a call returns: `error` in the faulty twin, and success, which is zero, in the other.
template <class Code>
Code if_faulty(Code error) {
  return is_faulty_twin() ? error : Code{};
}

}  // namespace softdpu::test
