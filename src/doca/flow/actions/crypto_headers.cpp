// SPDX-License-Identifier: Apache-2.0
#include "doca/flow/actions/crypto_headers.hpp"

#include <netinet/in.h>

#include <numeric>

#include "doca/flow/crypto/esp.hpp"

namespace softdpu::flow {
namespace {

using wire::Drop;
using wire::Header;
using wire::Layer;
using wire::put16;
using Mode = CryptoHeaders::Mode;

/// The end of the frame's IP packet, if it has all of one. Ethernet's padding may follow.
std::optional<size_t> end_of_whole_ip(const wire::Packet& packet) {
  if (!packet.has(Header::ip_protocol)) return std::nullopt;
  const size_t end = packet.end_of_ip_packet(Layer::outer);
  return packet.end_of_ip_header(Layer::outer) <= end && end <= packet.size() ? std::optional(end)
                                                                              : std::nullopt;
}

void mend_ip_length(wire::Packet& packet) {
  packet.parse();
  if (packet.has(Header::ipv4)) {
    put16(packet.edit(Header::ipv4) + 2, packet.size() - packet.offset_of(Header::ipv4));
    packet.fill_ipv4_checksum(Layer::outer);
  } else if (packet.has(Header::ipv6)) {
    put16(packet.edit(Header::ipv6) + 4, packet.size() - packet.offset_of(Header::ipv6) - 40);
  }
}

/// The payload will change under the checksum, which RFC 3948 therefore leaves out.
void mend_udp_header(wire::Packet& packet) {
  if (!packet.has(Header::udp)) return;
  put16(packet.edit(Header::udp) + 4, packet.size() - packet.offset_of(Header::udp));
  put16(packet.edit(Header::udp) + 6, 0);
}

Fate replace_bytes(wire::Packet& packet, size_t offset, size_t removed, wire::Octets added) {
  uint8_t* const room = packet.splice(offset, removed, added.size());
  if (!room) return Drop::too_long;
  std::ranges::copy(added, room);
  return std::nullopt;
}

Fate change_marker(wire::Packet& packet, size_t removed, wire::Octets added) {
  const std::optional<size_t> end = end_of_whole_ip(packet);
  if (!end || !packet.has(Header::udp)) return Drop::not_tunnelled;
  const size_t start = packet.offset_of(Header::udp) + 8;
  if (start + removed > *end) return Drop::not_tunnelled;
  packet.resize(*end);
  if (const Fate fate = replace_bytes(packet, start, removed, added)) return fate;
  mend_ip_length(packet);
  mend_udp_header(packet);
  return std::nullopt;
}

}  // namespace

Fate add_crypto_headers(wire::Packet& packet, const CryptoHeaders& headers) {
  if (headers.mode == Mode::marker) return change_marker(packet, 0, headers.bytes);
  const std::optional<size_t> end = end_of_whole_ip(packet);
  if (!end) return Drop::not_tunnelled;
  const bool is_tunnel = headers.mode == Mode::tunnel;
  const size_t start =
      is_tunnel ? packet.offset_of(Header::eth_type) + 2 : packet.end_of_ip_header(Layer::outer);
  const uint8_t protocol =
      is_tunnel ? uint8_t(packet.has(Header::ipv4) ? IPPROTO_IPIP : IPPROTO_IPV6)
                : std::exchange(*packet.edit(Header::ip_protocol),
                                headers.mode == Mode::transport ? IPPROTO_ESP : IPPROTO_UDP);
  const auto padding = static_cast<uint8_t>(-(*end - start + 2) % 4);
  if (!packet.resize(*end + (headers.is_psp ? 0 : padding + 2) + headers.icv_size))
    return Drop::too_long;
  uint8_t* const trailer = packet.data() + *end;
  std::fill(trailer, packet.data() + packet.size(), 0);
  if (!headers.is_psp) {
    std::iota(trailer, trailer + padding, 1);
    trailer[padding] = padding;
    trailer[padding + 1] = protocol;
  }
  packet.facts().decrypted = 0;
  if (const Fate fate =
          replace_bytes(packet, is_tunnel ? 0 : start, is_tunnel ? start : 0, headers.bytes))
    return fate;
  mend_ip_length(packet);
  mend_udp_header(packet);
  if (headers.is_psp && packet.has(Header::psp)) *packet.edit(Header::psp) = protocol;
  return std::nullopt;
}

Fate remove_crypto_headers(wire::Packet& packet, const CryptoHeaders& headers) {
  if (headers.mode == Mode::marker) return change_marker(packet, headers.bytes.size(), {});
  const Header header = headers.is_psp ? Header::psp : Header::esp;
  const std::optional<size_t> ip_end = end_of_whole_ip(packet);
  if (!ip_end || !packet.has(header)) return Drop::not_tunnelled;
  const size_t start = packet.offset_of(header) +
                       (headers.is_psp ? size_t{8} * (packet.at(header)[1] + 1) : esp_header_size);
  if (start + (headers.is_psp ? 0 : 2) + headers.icv_size > *ip_end) return Drop::not_tunnelled;
  size_t end = *ip_end - headers.icv_size;
  const uint8_t protocol = headers.is_psp ? *packet.at(header) : packet.data()[end - 1];
  const size_t trailer = headers.is_psp ? 0 : packet.data()[end - 2] + 2;
  if (start + trailer > end) return Drop::not_tunnelled;
  end -= trailer;
  packet.facts().decrypted = 0;

  if (headers.mode != Mode::tunnel) {
    const size_t kept = packet.end_of_ip_header(Layer::outer);
    *packet.edit(Header::ip_protocol) = protocol;
    packet.resize(end);
    packet.splice(kept, start - kept, 0);
    mend_ip_length(packet);
    return std::nullopt;
  }
  // With no new Ethernet header, the frame keeps its own.
  const size_t kept = headers.bytes.empty() ? packet.offset_of(Header::eth_type) + 2 : 0;
  packet.resize(end);
  if (const Fate fate = replace_bytes(packet, kept, start - kept, headers.bytes)) return fate;
  uint8_t* const type = packet.data() + kept + headers.bytes.size() - 2;
  if (kept != 0 || wire::get16(type) == 0)
    put16(type, protocol == IPPROTO_IPV6 ? wire::ether_type::ipv6 : wire::ether_type::ipv4);
  return std::nullopt;
}

}  // namespace softdpu::flow
