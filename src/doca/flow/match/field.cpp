// SPDX-License-Identifier: Apache-2.0
#include "doca/flow/match/field.hpp"

#include <arpa/inet.h>
#include <fmt/ranges.h>

namespace softdpu::flow {

Bits Field::read(const uint8_t* start) const {
  Bits value = 0;
  for (unsigned byte = first_byte(); byte < end_byte(); ++byte) value = value << 8 | start[byte];
  return value >> shift() & ones(width);
}

void Field::write(uint8_t* start, Bits value) const {
  Bits mask = ones(width) << shift();
  value = value << shift() & mask;
  for (unsigned byte = end_byte(); byte-- > first_byte(); mask >>= 8, value >>= 8)
    start[byte] = static_cast<uint8_t>((start[byte] & ~mask) | value);
}

void Field::set(Packet& packet, Bits value) const {
  const unsigned start = first_byte() & ~1U;
  const Field moved{name, header, static_cast<uint16_t>(bit - 8 * start), width};
  std::array<uint64_t, 3> masks{}, values{};
  moved.write(reinterpret_cast<uint8_t*>(masks.data()), ones(width));
  moved.write(reinterpret_cast<uint8_t*>(values.data()), value);
  for (unsigned word = 0; word < masks.size() && masks[word] != 0; ++word)
    packet.store(header, start + 8 * word, masks[word], values[word]);
}

std::string Field::text(Bits value) const {
  std::array<uint8_t, 16> bytes{};
  Field{name, header, 0, width}.write(bytes.data(), value);
  if (name.ends_with("_mac") && width == 48)
    return fmt::format("{:02x}", fmt::join(std::span(bytes).first(6), ":"));
  std::array<char, INET6_ADDRSTRLEN> address{};
  if (name.ends_with("_ip") && (width == 32 || width == 128))
    return inet_ntop(width == 32 ? AF_INET : AF_INET6, bytes.data(), address.data(),
                     address.size());
  const bool is_count = value < 256 || name.ends_with("_port");
  return is_count ? fmt::format("{}", value) : fmt::format("{:#x}", value);
}

bool Condition::holds(const Packet& packet) const {
  const Bits one = left.get(packet), other = right ? right->get(packet) : constant;
  switch (relation) {
    case Relation::equal: return one == other;
    case Relation::unequal: return one != other;
    case Relation::less: return one < other;
    case Relation::at_most: return one <= other;
    case Relation::greater: return one > other;
    case Relation::at_least: break;
  }
  return one >= other;
}

std::string Condition::text() const {
  constexpr std::array signs{"==", "!=", "<", "<=", ">", ">="};
  return fmt::format("{}{}{}", left.name, signs[static_cast<size_t>(relation)],
                     right ? std::string(right->name) : left.text(constant));
}

}  // namespace softdpu::flow
