// SPDX-License-Identifier: Apache-2.0
#include "wire/offload.hpp"

namespace softdpu::wire {
namespace {

/// What the parser finds beyond `header_length` is payload.
bool has_ports_in_headers(const Packet& packet, Layer layer, size_t header_length) {
  const Header ports = in(layer, Header::ports);
  const size_t length = packet.has(in(layer, Header::tcp)) ? 20 : 8;
  return packet.has(ports) && packet.offset_of(ports) + length <= header_length;
}

void fit_layer(Packet& packet, Layer layer, const Segment& segment) {
  const Header ipv4 = in(layer, Header::ipv4), ipv6 = in(layer, Header::ipv6),
               tcp = in(layer, Header::tcp), udp = in(layer, Header::udp);
  const auto length_from = [&](Header header) { return packet.size() - packet.offset_of(header); };
  if (packet.has(ipv4)) {
    uint8_t* const header = packet.edit(ipv4);
    put16(header + 2, length_from(ipv4));
    put16(header + 4, get16(header + 4) + segment.number);
    packet.fill_ipv4_checksum(layer);
  } else if (packet.has(ipv6)) {
    put16(packet.edit(ipv6) + 4, length_from(ipv6) - 40);
  }
  if (packet.has(tcp)) {
    constexpr uint8_t fin_and_push = 0x09, window_reduced = 0x80;
    uint8_t* const header = packet.edit(tcp);
    put32(header + 4, get32(header + 4) + segment.offset);
    if (!segment.is_last) header[13] &= ~fin_and_push;
    if (segment.number != 0) header[13] &= ~window_reduced;
  } else if (packet.has(udp)) {
    put16(packet.edit(udp) + 4, length_from(udp));
  }
}

}  // namespace

void fill_checksums(Packet& packet, ChecksumOffloads offloads) {
  if (!offloads.l3 && !offloads.l4) return;
  packet.parse();
  if (offloads.l3) packet.fill_ipv4_checksum(Layer::outer);
  if (offloads.l4 && packet.has(Header::ports)) packet.fill_l4_checksum(Layer::outer);
}

void fit_headers(Packet& packet, const Segment& segment) {
  packet.parse();
  const bool is_tunnel = has_ports_in_headers(packet, Layer::inner, segment.header_length);
  if (is_tunnel) {
    fit_layer(packet, Layer::inner, segment);
    packet.fill_l4_checksum(Layer::inner);
  } else if (!has_ports_in_headers(packet, Layer::outer, segment.header_length)) {
    return;
  }
  fit_layer(packet, Layer::outer, segment);
  // A tunnel's UDP checksum of 0 means that it has none.
  if (!is_tunnel || get16(packet.at(Header::udp) + 6) != 0) packet.fill_l4_checksum(Layer::outer);
}

}  // namespace softdpu::wire
