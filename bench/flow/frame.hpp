// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <array>
#include <cstring>

#include "flow/workload.hpp"

namespace softdpu::bench {

/// TCP or UDP over IPv4, with right checksums. Its payload ends with its place in the traffic, and
/// the result that it must come back with.
struct alignas(64) Frame {
  static constexpr size_t size = 64;
  static constexpr size_t next_hop_at = 2, protocol_at = 23, source_at = 26, destination_at = 30,
                          ports_at = 34, place_at = 56, result_at = 60;

  /// The 4 bytes that a table's rules write.
  static constexpr size_t written_at(Table table) {
    return table == Table::exact ? source_at : next_hop_at;
  }

  static Frame before(Table table, const Lookup& lookup, uint32_t place);
  static Frame after(Table table, Lookup lookup, uint32_t place);

  std::array<uint8_t, size> bytes;
};

/// As it lies there, in network order.
inline uint32_t word_at(const uint8_t* bytes) {
  uint32_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

}  // namespace softdpu::bench
