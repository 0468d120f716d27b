// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <thread>

#include "support/eventually.hpp"
#include "support/rule_case.hpp"

namespace softdpu::test {

/// Destroying an object waits for ever for its events. This frees a faulty twin, once it is told.
template <class Acknowledge>
std::jthread acknowledge_once_reported(const char* rule, Acknowledge acknowledge) {
  return std::jthread([=] {
    EXPECT_TRUE(patiently([&] { return was_reported(rule); }));
    acknowledge();
  });
}

}  // namespace softdpu::test
