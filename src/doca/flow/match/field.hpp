// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "wire/packet.hpp"

namespace softdpu::flow {

using wire::Header;
using wire::Packet;

/// A field's value, as a number.
using Bits = unsigned __int128;

constexpr Bits ones(unsigned width) { return width >= 128 ? ~Bits{0} : (Bits{1} << width) - 1; }

/// Up to 128 bits of a header. One that is wider than 120 starts on a byte.
struct Field {
  unsigned first_byte() const { return bit / 8U; }
  unsigned end_byte() const { return (bit + width + 7U) / 8; }
  /// How far its lowest bit is from the end of its last byte.
  unsigned shift() const { return end_byte() * 8 - bit - width; }

  Bits read(const uint8_t* start) const;
  void write(uint8_t* start, Bits value) const;
  Bits get(const Packet& packet) const { return read(packet.at(header)); }
  /// Also mends the checksums.
  void set(Packet& packet, Bits value) const;
  /// As users write it: an address, or a number.
  std::string text(Bits value) const;

  bool operator==(const Field& other) const {
    return header == other.header && bit == other.bit && width == other.width;
  }

  std::string_view name;  // lasts as long as the process
  Header header;
  uint16_t bit;  // from the header's first, and highest
  uint8_t width;
};

/// A test that a mask cannot make.
struct Condition {
  enum class Relation : uint8_t { equal, unequal, less, at_most, greater, at_least };

  bool reads(Header header) const {
    return left.header == header || (right && right->header == header);
  }
  bool holds(const Packet& packet) const;
  std::string text() const;

  Field left;
  Relation relation;
  std::optional<Field> right;
  Bits constant = 0;  // if there is no `right`
};

}  // namespace softdpu::flow
