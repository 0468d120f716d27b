// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>

namespace softdpu {

/// Folds `more` into `state`, so that each bit of either changes about half of the result's.
/// The constants are SplitMix64's.
inline uint64_t scramble(uint64_t state, uint64_t more) {
  uint64_t bits = state + (more + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

}  // namespace softdpu
