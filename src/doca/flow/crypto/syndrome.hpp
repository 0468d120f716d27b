// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>

/// What decryption leaves in a frame's Facts. The values are those that programs match.
namespace softdpu::flow::syndrome {

inline constexpr uint8_t ok = 0, bad_icv = 1, bad_trailer = 2;
/// These are for Facts::replay_syndrome.
inline constexpr uint8_t replayed = 1, past_lifetime = 2;

}  // namespace softdpu::flow::syndrome
