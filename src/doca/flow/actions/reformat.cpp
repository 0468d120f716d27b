// SPDX-License-Identifier: Apache-2.0
#include "doca/flow/actions/reformat.hpp"

#include <netinet/in.h>

#include <algorithm>

#include "wire/checksum.hpp"

namespace softdpu::flow {
namespace {

using wire::get16;
using wire::Header;
using wire::Layer;
using wire::put16;

void put_ipv4_checksum(uint8_t* header) {
  put16(header + 10, 0);
  const auto checksum = static_cast<uint16_t>(~wire::sum_of({header, 20}));
  std::memcpy(header + 10, &checksum, sizeof checksum);
}

void name_inner_packet(uint8_t* start, const NewHeaders& headers, uint16_t type) {
  if (headers.ether_type != 0) put16(start + headers.ether_type, type);
  if (headers.ip_protocol != 0)
    start[headers.ip_protocol] = type == wire::ether_type::ipv6 ? IPPROTO_IPV6 : IPPROTO_IPIP;
}

/// Puts `fresh` in place of an IP header. The two sums are of the old and the new addresses.
bool replace_ip_header(wire::Packet& packet, Header old, size_t length, wire::Octets fresh,
                       uint16_t before, uint16_t after) {
  if (packet.has(Header::ports)) {
    const bool is_udp = packet.has(Header::udp);
    wire::mend_checksum(packet.edit(Header::ports) + (is_udp ? 6 : 16), before, after, is_udp);
  }
  put16(packet.edit(Header::eth_type),
        old == Header::ipv4 ? wire::ether_type::ipv6 : wire::ether_type::ipv4);
  uint8_t* const room = packet.splice(packet.offset_of(old), length, fresh.size());
  if (room) std::ranges::copy(fresh, room);
  return room != nullptr;
}

}  // namespace

Fate encapsulate(wire::Packet& packet, const NewHeaders& headers) {
  const uint16_t type =
      headers.keeps_ethernet ? wire::ether_type::bridging : get16(packet.at(Header::eth_type));
  // The outer header shows the inner one's congestion marks, as RFC 6040 asks.
  const unsigned ecn = (packet.at(Header::ipv4)[1] | packet.at(Header::ipv6)[1] >> 4) & 3;
  uint8_t* const start = packet.splice(
      0, headers.keeps_ethernet ? 0 : packet.offset_of(Header::eth_type) + 2, headers.bytes.size());
  if (!start) return wire::Drop::too_long;
  std::ranges::copy(headers.bytes, start);
  name_inner_packet(start, headers, type);
  const size_t size = packet.size();
  if (headers.gtp != 0) put16(start + headers.gtp + 2, size - headers.gtp - 8);
  if (headers.udp != 0) put16(start + headers.udp + 4, size - headers.udp);
  if (headers.ipv6 != 0) {
    start[headers.ipv6 + 1] = (start[headers.ipv6 + 1] & ~0x30) | ecn << 4;
    put16(start + headers.ipv6 + 4, size - headers.ipv6 - 40);
  }
  if (headers.ipv4 != 0) {
    start[headers.ipv4 + 1] = (start[headers.ipv4 + 1] & ~3) | ecn;
    put16(start + headers.ipv4 + 2, size - headers.ipv4);
    put_ipv4_checksum(start + headers.ipv4);
  }
  return std::nullopt;
}

Fate decapsulate(wire::Packet& packet, const NewHeaders& ethernet) {
  const bool is_ipv6 = packet.has(in(Layer::inner, Header::ipv6));
  const Header kept = in(Layer::inner, ethernet.keeps_ethernet ? Header::eth
                                       : is_ipv6               ? Header::ipv6
                                                               : Header::ipv4);
  if (!packet.has(kept)) return wire::Drop::not_tunnelled;
  uint8_t* const start = packet.splice(0, packet.offset_of(kept), ethernet.bytes.size());
  if (!start) return wire::Drop::too_long;
  std::ranges::copy(ethernet.bytes, start);
  name_inner_packet(start, ethernet, is_ipv6 ? wire::ether_type::ipv6 : wire::ether_type::ipv4);
  return std::nullopt;
}

Fate push_vlan(wire::Packet& packet, uint16_t type, uint16_t tci) {
  uint8_t* const tag = packet.splice(12, 0, 4);
  if (!tag) return wire::Drop::too_long;
  put16(tag, type);
  put16(tag + 2, tci);
  return std::nullopt;
}

void pop_vlan(wire::Packet& packet) {
  if (packet.has(Header::vlan0)) packet.splice(12, 4, 0);
}

Fate translate_to_ipv6(wire::Packet& packet) {
  const uint8_t* const old = packet.at(Header::ipv4);
  const size_t length = size_t{4} * (old[0] & 0xf);
  if (length < 20 || packet.offset_of(Header::ipv4) + length > packet.size()) return std::nullopt;
  std::array<uint8_t, 40> fresh{};
  wire::put32(fresh.data(), 6U << 28 | uint32_t{old[1]} << 20);
  put16(&fresh[4], get16(old + 2) - length);
  fresh[6] = old[9];
  fresh[7] = old[8];
  for (const size_t end : {0, 1}) {
    wire::put32(&fresh[8 + 16 * end], 0x0064ff9b);
    std::copy_n(old + 12 + 4 * end, 4, &fresh[20 + 16 * end]);
  }
  if (!replace_ip_header(packet, Header::ipv4, length, fresh, wire::sum_of({old + 12, 8}),
                         wire::sum_of({&fresh[8], 32})))
    return wire::Drop::too_long;
  return std::nullopt;
}

void translate_to_ipv4(wire::Packet& packet) {
  if (!packet.has(Header::ipv6)) return;
  const uint8_t* const old = packet.at(Header::ipv6);
  std::array<uint8_t, 20> fresh{0x45, static_cast<uint8_t>(get16(old) >> 4)};
  put16(&fresh[2], get16(old + 4) + fresh.size());
  fresh[8] = old[7];
  fresh[9] = old[6];
  for (const size_t end : {0, 1}) std::copy_n(old + 20 + 16 * end, 4, &fresh[12 + 4 * end]);
  put_ipv4_checksum(fresh.data());
  replace_ip_header(packet, Header::ipv6, 40, fresh, wire::sum_of({old + 8, 32}),
                    wire::sum_of({&fresh[12], 8}));
}

}  // namespace softdpu::flow
