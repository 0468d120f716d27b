#include "wire/offload.hpp"

namespace softdpu::wire {

void fill_checksums(Packet& packet, ChecksumOffloads offloads) {
  if (!offloads.l3 && !offloads.l4) return;
  packet.parse();
  if (offloads.l3) packet.fill_ipv4_checksum(Layer::outer);
  if (offloads.l4 && packet.has(Header::ports)) packet.fill_l4_checksum(Layer::outer);
}

void fit_headers(Packet& packet, const Segment& segment) {
  packet.parse();
  const bool is_tcp = packet.has(Header::tcp);
  if (!packet.has(Header::ports) ||
      packet.offset_of(Header::ports) + (is_tcp ? 20 : 8) > segment.header_length)
    return;
  if (packet.has(Header::ipv4)) {
    uint8_t* const ip = packet.edit(Header::ipv4);
    put16(ip + 2, packet.size() - packet.offset_of(Header::ipv4));
    put16(ip + 4, get16(ip + 4) + segment.number);
  } else {
    put16(packet.edit(Header::ipv6) + 4, packet.size() - packet.offset_of(Header::ipv6) - 40);
  }
  uint8_t* const l4 = packet.edit(Header::ports);
  if (is_tcp) {
    constexpr uint8_t fin_and_push = 0x09, window_reduced = 0x80;
    put32(l4 + 4, get32(l4 + 4) + segment.offset);
    if (!segment.is_last) l4[13] &= ~fin_and_push;
    if (segment.number != 0) l4[13] &= ~window_reduced;
  } else {
    put16(l4 + 4, packet.size() - packet.offset_of(Header::ports));
  }
  fill_checksums(packet, {true, true});
}

}  // namespace softdpu::wire
