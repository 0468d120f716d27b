// SPDX-License-Identifier: Apache-2.0
#include "doca/flow/api/new_headers.hpp"

namespace softdpu::flow {
namespace {

using wire::get16;
using wire::put16;

/// Lays the headers out with their usual values, and then writes the program's over them.
class HeaderWriter {
 public:
  HeaderWriter(const doca_flow_encap_action& pipe, const doca_flow_encap_action& entry, bool is_l2)
      : pipe_(pipe), entry_(entry), selectors_(Selectors::of(pipe, entry)) {
    made_.keeps_ethernet = is_l2;
  }

  NewHeaders write() && {
    add_ethernet();
    if (selectors_.outer.l3 != DOCA_FLOW_L3_TYPE_NONE) add_ip_and_tunnel();
    for (const Member& member : all_members()) {
      const std::optional<size_t> place = places_[static_cast<size_t>(member.field.header)];
      const Bits value = value_of(member);
      if (place && value != 0 && member.is_selected(selectors_))
        member.field.write(&made_.bytes[*place], value);
    }
    // What the program has said of the inner packet stands.
    if (made_.ether_type != 0 && get16(&made_.bytes[made_.ether_type]) != 0) made_.ether_type = 0;
    if (made_.ip_protocol != 0 && made_.bytes[made_.ip_protocol] != 0) made_.ip_protocol = 0;
    return std::move(made_);
  }

 private:
  Bits value_of(const Member& member) const {
    const Bits given = member.value(member.is_all_ones(pipe_) ? entry_ : pipe_);
    // No router forwards a TTL of 0, so a pipe's 255 that the entry leaves alone means 255.
    const bool is_ttl =
        member.field.name.ends_with(".ttl") || member.field.name.ends_with(".hop_limit");
    return given == 0 && is_ttl ? member.value(pipe_) : given;
  }

  uint8_t add(Header header, size_t length, std::initializer_list<uint8_t> start = {}) {
    const size_t place = made_.bytes.size();
    places_[static_cast<size_t>(header)] = place;
    made_.bytes.insert(made_.bytes.end(), start);
    made_.bytes.resize(place + length);
    return static_cast<uint8_t>(place);
  }

  void add_ethernet() {
    add(Header::eth, 12);
    for (const unsigned tag : {0, 1}) {
      if (pipe_.outer.l2_valid_headers >> tag & 1) add(Header::vlan0 + tag, 4, {0x81, 0});
    }
    made_.ether_type = add(Header::eth_type, 2);
  }

  void add_ip_and_tunnel() {
    const bool is_ipv4 = selectors_.outer.l3 == DOCA_FLOW_L3_TYPE_IP4;
    put16(&made_.bytes[std::exchange(made_.ether_type, 0)],
          is_ipv4 ? wire::ether_type::ipv4 : wire::ether_type::ipv6);
    if (is_ipv4) {
      made_.ipv4 = add(Header::ipv4, 20, {0x45});
      protocol_ = made_.ipv4 + 9;
    } else {
      made_.ipv6 = add(Header::ipv6, 40, {0x60});
      places_[static_cast<size_t>(Header::ipv6_protocol)] = protocol_ = made_.ipv6 + 6;
    }
    switch (selectors_.tunnel) {
      case DOCA_FLOW_TUN_VXLAN: return add_vxlan();
      case DOCA_FLOW_TUN_GENEVE: return add_geneve();
      case DOCA_FLOW_TUN_GTPU: return add_gtp();
      case DOCA_FLOW_TUN_GRE: return add_gre();
      case DOCA_FLOW_TUN_MPLS_O_UDP: return add_mpls();
      case DOCA_FLOW_TUN_IP_IN_IP: made_.ip_protocol = protocol_; break;
      case DOCA_FLOW_TUN_NONE:
        if (selectors_.outer.l4 == DOCA_FLOW_L4_TYPE_EXT_UDP) return add_udp(0);
        made_.ip_protocol = protocol_;
        break;
      default:
        refuse(rules::flow_feature_exists,
               "ESP and PSP headers come from crypto_encap, not from encap");
    }
  }

  void add_udp(uint16_t port) {
    made_.bytes[protocol_] = DOCA_FLOW_PROTO_UDP;
    made_.udp = add(Header::ports, 8);
    put16(&made_.bytes[made_.udp + 2], port);
    selectors_.outer.l4 = DOCA_FLOW_L4_TYPE_EXT_UDP;
  }

  void add_vxlan() {
    const uint32_t variant = selectors_.tunnel_variant;
    add_udp(variant == DOCA_FLOW_TUN_EXT_VXLAN_GPE ? wire::udp_port::vxlan_gpe
                                                   : wire::udp_port::vxlan);
    constexpr std::array<uint8_t, 3> flags{0x08, 0x0c, 0x88};
    add(Header::vxlan, 8, {flags[variant % flags.size()]});
  }

  void add_geneve() {
    add_udp(wire::udp_port::geneve);
    made_.ether_type = add(Header::geneve, 8) + 2;
    const unsigned words =
        completed(pipe_.tun.geneve.ver_opt_len, entry_.tun.geneve.ver_opt_len) & 0x3f;
    if (words > DOCA_FLOW_ENCAP_GENEVE_OPT_LEN_MAX)
      refuse(rules::flow_value_is_valid,
             "the encapsulation has {} words of Geneve options, and the most is {}", words,
             DOCA_FLOW_ENCAP_GENEVE_OPT_LEN_MAX);
    for (unsigned word = 0; word < words; ++word) {
      const uint32_t data =
          completed(pipe_.tun.geneve_options[word].data, entry_.tun.geneve_options[word].data);
      std::memcpy(&made_.bytes[add(Header::geneve_option, 4)], &data, sizeof data);
    }
  }

  void add_gtp() {
    add_udp(wire::udp_port::gtp);
    const bool has_session = completed(pipe_.tun.gtp_next_ext_hdr_type,
                                       entry_.tun.gtp_next_ext_hdr_type) == DOCA_FLOW_GTP_EXT_PSC;
    made_.gtp = add(Header::gtp, 8, {static_cast<uint8_t>(has_session ? 0x34 : 0x30), 0xff});
    if (!has_session) return;
    add(Header::gtp_options, 4);
    add(Header::gtp_psc, 4, {1});
  }

  void add_gre() {
    made_.bytes[protocol_] = DOCA_FLOW_PROTO_GRE;
    const bool has_key =
        selectors_.tunnel_variant == DOCA_FLOW_TUN_EXT_GRE_NVGRE || pipe_.tun.key_present;
    made_.ether_type = add(Header::gre, 4, {static_cast<uint8_t>(has_key ? 0x20 : 0)}) + 2;
    if (has_key) add(Header::gre_key, 4);
  }

  void add_mpls() {
    add_udp(wire::udp_port::mpls);
    for (unsigned label = 0; label < DOCA_FLOW_MPLS_LABELS_MAX && pipe_.tun.mpls[label].label != 0;
         ++label)
      add(Header::mpls + label, 4);
  }

  const doca_flow_encap_action &pipe_, &entry_;
  Selectors selectors_;
  NewHeaders made_;
  std::array<std::optional<size_t>, static_cast<size_t>(Header::count)> places_;
  uint8_t protocol_ = 0;
};

doca_flow_encap_action ethernet_of(const doca_flow_resource_decap_cfg& decap) {
  return {.outer = {.eth = decap.eth,
                    .l2_valid_headers = decap.l2_valid_headers,
                    .eth_vlan = {decap.eth_vlan[0], decap.eth_vlan[1]}}};
}

}  // namespace

NewHeaders headers_of(const doca_flow_resource_encap_cfg& pipe,
                      const doca_flow_resource_encap_cfg& entry) {
  return HeaderWriter(pipe.encap, entry.encap, pipe.is_l2).write();
}

NewHeaders headers_of(const doca_flow_resource_decap_cfg& pipe,
                      const doca_flow_resource_decap_cfg& entry) {
  return pipe.is_l2 ? NewHeaders{.keeps_ethernet = true}
                    : HeaderWriter(ethernet_of(pipe), ethernet_of(entry), false).write();
}

}  // namespace softdpu::flow
