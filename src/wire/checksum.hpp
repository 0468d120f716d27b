// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "wire/packet.hpp"

/// One's complement sums. They are in the CPU's byte order, as RFC 1071 allows.
namespace softdpu::wire {

inline uint16_t fold(uint64_t sum) {
  sum = (sum & 0xffffffff) + (sum >> 32);
  sum = (sum & 0xffff) + (sum >> 16);
  sum = (sum & 0xffff) + (sum >> 16);
  return static_cast<uint16_t>((sum & 0xffff) + (sum >> 16));
}

uint16_t sum_of(Octets bytes);

/// Mends the checksum at `field`, after bytes that summed to `before` have come to sum to `after`.
/// UDP's is left alone if it is 0, which means none.
void mend_checksum(uint8_t* field, uint16_t before, uint16_t after, bool is_udp = false);

}  // namespace softdpu::wire
