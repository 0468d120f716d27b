// SPDX-License-Identifier: Apache-2.0
// Finds a frame's headers.

#include <netinet/in.h>

#include "wire/packet.hpp"

namespace softdpu::wire {

class Packet::Parser {
 public:
  explicit Parser(Packet& packet) : packet_(packet), next_(packet.start_) {}

  template <Layer layer>
  void ethernet() {
    if (!mark(in(layer, Header::eth), 14)) return;
    next_ += 12;
    unsigned tags = 0;
    for (; is_vlan(get16(here())) && has_room(6); next_ += 4) {
      if (tags < 2) mark(in(layer, Header::vlan0) + tags, 4);
      facts<layer>().l2 = ++tags == 1 ? LayerFacts::one_vlan : LayerFacts::many_vlans;
    }
    mark(in(layer, Header::eth_type), 2);
    const uint16_t type = get16(here());
    next_ += 2;
    network<layer>(type);
  }

 private:
  static bool is_vlan(uint16_t type) {
    return type == ether_type::vlan || type == ether_type::service_vlan;
  }

  const uint8_t* here() const { return &packet_.bytes_[next_]; }
  bool has_room(size_t length) const { return next_ + length <= packet_.end_; }
  bool mark(Header header, size_t length) {
    if (!has_room(length)) return false;
    mark_at(header, next_);
    return true;
  }
  void mark_at(Header header, size_t place) {
    packet_.places_[static_cast<size_t>(header)] = static_cast<uint16_t>(place);
  }
  template <Layer layer>
  LayerFacts& facts() {
    return layer == Layer::outer ? packet_.facts().outer : packet_.facts().inner;
  }

  template <Layer layer>
  void network(uint16_t type) {
    if (type == ether_type::ipv4) ipv4<layer>();
    if (type == ether_type::ipv6) ipv6<layer>();
  }

  template <Layer layer>
  void ipv4() {
    if (!mark(in(layer, Header::ipv4), 20)) return;
    mark_at(in(layer, Header::ip_ttl), next_ + 8);
    mark_at(in(layer, Header::ip_protocol), next_ + 9);
    const uint8_t* const header = here();
    const size_t length = size_t{4} * (header[0] & 0xf);
    const uint16_t fragment = get16(header + 6);
    facts<layer>().l3 = LayerFacts::ipv4;
    facts<layer>().is_fragment = (fragment & 0x3fff) != 0;
    next_ += length;
    if (length >= 20 && (fragment & 0x1fff) == 0) transport<layer>(header[9]);
  }

  template <Layer layer>
  void ipv6() {
    if (!mark(in(layer, Header::ipv6), 40)) return;
    facts<layer>().l3 = LayerFacts::ipv6;
    mark_at(in(layer, Header::ip_ttl), next_ + 7);
    size_t protocol = next_ + 6;
    bool has_transport = true;
    for (next_ += 40; has_room(8) && has_transport;) {
      const uint8_t type = packet_.bytes_[protocol];
      if (type != IPPROTO_HOPOPTS && type != IPPROTO_ROUTING && type != IPPROTO_DSTOPTS &&
          type != IPPROTO_FRAGMENT)
        break;
      protocol = next_;
      if (type == IPPROTO_FRAGMENT) {
        facts<layer>().is_fragment = true;
        has_transport = get16(here() + 2) >> 3 == 0;
      }
      next_ += type == IPPROTO_FRAGMENT ? 8 : size_t{8} * (here()[1] + 1);
    }
    mark_at(in(layer, Header::ipv6_protocol), protocol);
    mark_at(in(layer, Header::ip_protocol), protocol);
    if (has_transport) transport<layer>(packet_.bytes_[protocol]);
  }

  template <Layer layer>
  void transport(uint8_t protocol) {
    LayerFacts& found = facts<layer>();
    if (protocol == IPPROTO_TCP && mark(in(layer, Header::tcp), 20)) {
      mark(in(layer, Header::ports), 4);
      found.l4 = LayerFacts::tcp;
    } else if (protocol == IPPROTO_UDP && mark(in(layer, Header::udp), 8)) {
      mark(in(layer, Header::ports), 4);
      found.l4 = LayerFacts::udp;
      const uint16_t port = get16(here() + 2);
      next_ += 8;
      if (port == udp_port::roce) mark(in(layer, Header::bth), 12);
      if (layer == Layer::outer && !found.is_fragment) udp_tunnel(port);
    } else if ((protocol == IPPROTO_ICMP || protocol == IPPROTO_ICMPV6) &&
               mark(in(layer, Header::icmp), 8)) {
      found.l4 = LayerFacts::icmp;
    } else if (protocol == IPPROTO_ESP && has_room(8)) {
      if (layer == Layer::outer) esp();
      found.l4 = LayerFacts::esp;
    } else if (layer == Layer::outer && !found.is_fragment) {
      if (protocol == IPPROTO_IPIP) payload(ether_type::ipv4);
      if (protocol == IPPROTO_IPV6) payload(ether_type::ipv6);
      if (protocol == IPPROTO_GRE) gre();
    }
  }

  [[gnu::noinline]] void payload(uint16_t type) {
    type == ether_type::bridging ? ethernet<Layer::inner>() : network<Layer::inner>(type);
  }

  /// For a tunnel that does not say what it holds.
  void ip_payload() {
    if (!has_room(1)) return;
    const unsigned version = *here() >> 4;
    if (version == 4 || version == 6) payload(version == 4 ? ether_type::ipv4 : ether_type::ipv6);
  }

  void udp_tunnel(uint16_t port) {
    switch (port) {
      case udp_port::vxlan:
      case udp_port::vxlan_gpe: return vxlan(port == udp_port::vxlan_gpe);
      case udp_port::geneve: return geneve();
      case udp_port::gtp: return gtp();
      case udp_port::mpls: return mpls();
      case udp_port::psp: return psp();
      case udp_port::esp:
        // Zeros in the place of the SPI mark what is not ESP.
        if (has_room(8) && get32(here()) != 0) esp();
        break;
      default: break;
    }
  }

  void esp() {
    mark(Header::esp, 8);
    decrypted_payload(16);
  }

  void psp() {
    if (!mark(Header::psp, 16)) return;
    const size_t length = size_t{8} * (here()[1] + 1);
    for (size_t option = 0, end = 24; option < psp_option_count && end <= length && has_room(end);
         ++option, end += 8)
      mark_at(Header::psp_options + option, next_ + end - 8);
    decrypted_payload(length);
  }

  [[gnu::noinline]] void decrypted_payload(size_t header_length) {
    const uint8_t protocol = packet_.facts().decrypted;
    next_ += header_length;
    if (protocol == IPPROTO_IPIP) payload(ether_type::ipv4);
    if (protocol == IPPROTO_IPV6) payload(ether_type::ipv6);
  }

  void vxlan(bool is_gpe) {
    if (!mark(Header::vxlan, 8)) return;
    constexpr std::array<uint16_t, 4> by_protocol{ether_type::bridging, ether_type::ipv4,
                                                  ether_type::ipv6, ether_type::bridging};
    const uint8_t protocol = is_gpe ? here()[3] : 0;
    next_ += 8;
    if (protocol < by_protocol.size()) payload(by_protocol[protocol]);
  }

  void geneve() {
    if (!mark(Header::geneve, 8)) return;
    const uint16_t type = get16(here() + 2);
    next_ += 8 + size_t{4} * (*here() & 0x3f);
    payload(type);
  }

  void gre() {
    if (!mark(Header::gre, 4)) return;
    const uint8_t flags = *here();
    const uint16_t type = get16(here() + 2);
    next_ += flags & 0x80 ? 8 : 4;
    if (flags & 0x20 && mark(Header::gre_key, 4)) next_ += 4;
    if (flags & 0x10) next_ += 4;
    payload(type);
  }

  void gtp() {
    if (!mark(Header::gtp, 8)) return;
    constexpr uint8_t user_data = 0xff, session_container = 0x85;
    const uint8_t flags = here()[0], type = here()[1];
    next_ += 8;
    if (flags & 7) {
      if (!mark(Header::gtp_options, 4)) return;
      next_ += 4;
      // Each extension ends in the type of the next.
      for (uint8_t extension = flags & 4 ? here()[-1] : 0; extension != 0; extension = here()[-1]) {
        const size_t length = has_room(4) ? size_t{4} * *here() : 0;
        if (length == 0 || !has_room(length)) return;
        if (extension == session_container) mark(Header::gtp_psc, 4);
        next_ += length;
      }
    }
    if (type == user_data) ip_payload();
  }

  void mpls() {
    for (unsigned label = 0; label < mpls_label_count && mark(Header::mpls + label, 4); ++label) {
      const bool is_last = here()[2] & 1;
      next_ += 4;
      if (!is_last) continue;
      ip_payload();
      if (!packet_.has(in(Layer::inner, Header::ipv4)) &&
          !packet_.has(in(Layer::inner, Header::ipv6)))
        payload(ether_type::bridging);
      return;
    }
  }

  Packet& packet_;
  size_t next_;  // may pass the frame's end, where there is no room for anything
};

void Packet::find_headers() {
  clear<sizeof places_>(places_.data());
  places_[static_cast<size_t>(Header::meta)] = meta_place;
  places_[static_cast<size_t>(Header::facts)] = facts_place;
  places_[static_cast<size_t>(Header::checks)] = checks_place;
  facts().outer = facts().inner = {};
  Parser(*this).ethernet<Layer::outer>();
  if (custom_headers_) [[unlikely]]
    find_samples();
  is_parsed_ = true;
}

void Packet::find_geneve_option(Header slot, int option_class, uint8_t type, uint8_t words) {
  uint16_t& found = places_[static_cast<size_t>(slot)] = 0;
  if (!has(Header::geneve)) return;
  size_t next = place(Header::geneve) + 8;
  const size_t end = std::min<size_t>(end_, next + size_t{4} * (*at(Header::geneve) & 0x3f));
  while (found == 0 && next + 4 <= end) {
    const uint8_t* const option = &bytes_[next];
    const size_t has_words = option[3] & 0x1f, after = next + 4 + 4 * has_words;
    if ((option_class < 0 || get16(option) == option_class) && option[2] == type &&
        has_words >= words && after <= end)
      found = static_cast<uint16_t>(next);
    next = after;
  }
}

}  // namespace softdpu::wire
