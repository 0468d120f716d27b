// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace softdpu::test {

/// Bytes that depend on the seed and do not repeat, so a misplaced copy cannot pass for a good one.
inline std::vector<uint8_t> pattern(size_t size, uint64_t seed) {
  std::vector<uint8_t> bytes(size);
  uint64_t state = seed * 0x9e3779b97f4a7c15 + 1;
  for (uint8_t *next = bytes.data(), *end = next + size; next != end; ++next) {
    state = state * 6364136223846793005 + 1442695040888963407;
    *next = static_cast<uint8_t>(state >> 56);
  }
  return bytes;
}

/// The same, for files and messages.
inline std::string noise(size_t size, uint64_t seed = 1) {
  const std::vector<uint8_t> bytes = pattern(size, seed);
  return {bytes.begin(), bytes.end()};
}

}  // namespace softdpu::test
