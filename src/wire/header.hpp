// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>

namespace softdpu::wire {

/// A place in a frame that the parser finds, or a block that travels with the frame. Each starts an
/// even number of bytes from the checksum that covers it.
enum class Header : uint8_t {
  // These come twice: for the outer packet, and then for the one in a tunnel.
  eth,
  vlan0,
  vlan1,
  eth_type,
  ipv4,
  ipv6,
  ipv6_protocol,  // in the last extension header, if there are any
  ip_ttl,         // these two are in either version of IP, and only for reading
  ip_protocol,
  ports,  // of TCP or UDP
  tcp,
  udp,
  icmp,
  bth,

  vxlan = 28,
  gre,
  gre_key,
  gtp,
  gtp_options,
  gtp_psc,
  esp,
  geneve,
  psp,
  psp_options,                 // the first of 3, of 8 bytes each
  mpls = psp_options + 3,      // the first of 5
  geneve_option = mpls + 5,    // the first of 8; see Packet::find_geneve_option()
  sample = geneve_option + 8,  // the first of 8; see CustomHeader

  meta = sample + 8,  // 12 words
  facts,              // a Facts
  checks,             // an array of two Checks; see Packet::verify()
  time,               // see Packet::read_clock()
  sampled,            // a byte for each sample: whether the frame has it
  count,
};

enum class Layer : uint8_t { outer = 0, inner = 14 };

constexpr Header operator+(Header first, unsigned step) {
  return static_cast<Header>(static_cast<unsigned>(first) + step);
}
constexpr Header in(Layer layer, Header header) { return header + static_cast<unsigned>(layer); }

inline constexpr unsigned mpls_label_count = 5, geneve_option_count = 8, meta_word_count = 12,
                          psp_option_count = 3, sampler_count = 8;

enum class Color : uint8_t { red, yellow, green };

/// What the parser says of one layer. The values are those that programs match.
struct LayerFacts {
  enum L2 : uint8_t { no_vlan, many_vlans, one_vlan } l2;
  enum L3 : uint8_t { no_l3, ipv4, ipv6 } l3;
  enum L4 : uint8_t { no_l4, tcp, udp, icmp, esp } l4;
  bool is_fragment;
};

/// Numbers are big-endian, as in a header.
struct Facts {
  LayerFacts outer, inner;
  uint16_t port_id, random;
  uint32_t slot;  // of a hash or ordered-list pipe
  Color color;
  uint8_t ipsec_syndrome, replay_syndrome, psp_syndrome;
  uint8_t decrypted;  // the protocol of ESP's or PSP's payload, while that is in the clear; else 0
};

/// `l3_ok` and `l4_ok` are about versions and lengths alone.
struct Checks {
  bool l3_ok, ipv4_checksum_ok, l4_ok, l4_checksum_ok;
};

namespace ether_type {
inline constexpr uint16_t ipv4 = 0x0800, bridging = 0x6558, vlan = 0x8100, ipv6 = 0x86dd,
                          service_vlan = 0x88a8;
}

namespace udp_port {
inline constexpr uint16_t psp = 1000, gtp = 2152, esp = 4500, vxlan = 4789, vxlan_gpe = 4790,
                          roce = 4791, geneve = 6081, mpls = 6635;
}

}  // namespace softdpu::wire
