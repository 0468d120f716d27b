// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <gmock/gmock.h>

#include "support/doca_memory.hpp"

namespace softdpu::test {

using testing::HasSubstr;

/// What a getter stores, which must succeed.
template <class Value, class Object, class Given>
Value ask(doca_error_t (*getter)(Object*, Value*), const Given& object) {
  Value value{};
  EXPECT_OK(getter(std::to_address(object), &value));
  return value;
}

struct MemoryTest : testing::Test {
  Dev dev = open_device();
  std::vector<uint8_t> memory = std::vector<uint8_t>(4096);
};

}  // namespace softdpu::test
