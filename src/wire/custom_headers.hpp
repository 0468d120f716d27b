// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <optional>
#include <vector>

#include "wire/header.hpp"

namespace softdpu::wire {

/// A header that a program has described, and the fields that it samples there. Offsets and lengths
/// are in bits.
struct CustomHeader {
  /// Up to 32 bits.
  struct Number {
    uint32_t offset = 0, length = 0;
  };
  /// `fixed`, and `multiplier` bytes for each unit of `field`.
  struct Length {
    uint32_t fixed = 0;
    Number field;
    uint32_t multiplier = 1;
  };
  enum class Layers : uint8_t { outer, inner, first };
  struct Sampler {
    /// Header::sample starts this many bits into the header or option.
    uint32_t start() const { return offset / 16 * 16; }

    unsigned slot = 0;  // after Header::sample
    uint32_t offset = 0, length = 0;
    Layers layers{};
    std::optional<uint32_t> option_type;
  };
  /// What it follows: a header whose type, protocol or destination port is `value`.
  struct Arc {
    enum class After : uint8_t { ethernet, ip, ipv4, ipv6, udp, tcp } after;
    uint16_t value;
  };

  Length length;
  uint32_t options_offset = 0;
  Number option_type;
  Length option_length;
  std::vector<Sampler> samplers;
  std::vector<Arc> arcs;
};

using CustomHeaders = std::vector<CustomHeader>;

}  // namespace softdpu::wire
