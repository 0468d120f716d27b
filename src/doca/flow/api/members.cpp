// SPDX-License-Identifier: Apache-2.0
#include "doca/flow/api/members.hpp"

#include <algorithm>
#include <deque>
#include <vector>

#include "base/util/immortal.hpp"
#include "base/util/text.hpp"
#include "doca/flow/api/custom_headers.hpp"

namespace softdpu::flow {
namespace {

using Level = Member::Level;
using wire::Layer;

/// Where a member is in its part.
struct Place {
  size_t offset, size;
};
#define IN(part, member) \
  Place { offsetof(doca_flow_##part, member), sizeof(doca_flow_##part::member) }

class MemberList {
 public:
  MemberList() {
    add_meta();
    add_parser_meta();
    add_layer(Parts::outer, Layer::outer, "outer");
    add_tunnels();
    add_layer(Parts::inner, Layer::inner, "inner");
    own_count = members.size();
  }

  std::vector<Member> members;
  size_t own_count;

 private:
  /// For the members that follow.
  void begin(std::string prefix, Header header, Level level = Level::always,
             std::initializer_list<unsigned> selectors = {}) {
    prefix_ = std::move(prefix);
    next_ = {.field = {.header = header}, .part = next_.part, .level = level};
    for (const unsigned selector : selectors) next_.selected_by |= 1U << selector;
  }

  Member& add(std::string_view name, Place place, size_t bit, size_t width = 0) {
    Member& member = members.emplace_back(next_);
    member.field.name = names_.emplace_back(prefix_ + '.' + std::string(name));
    member.field.bit = static_cast<uint16_t>(bit);
    member.field.width = static_cast<uint8_t>(width != 0 ? width : 8 * place.size);
    member.offset = static_cast<uint16_t>(place.offset);
    member.size = static_cast<uint8_t>(place.size);
    return member;
  }

  void add_meta() {
    next_.part = Parts::meta;
    begin("meta", Header::meta);
    add("pkt_meta", IN(meta, pkt_meta), 0);
    for (size_t word = 1; word <= DOCA_FLOW_META_SCRATCH_PAD_MAX; ++word)
      add(fmt::format("u32[{}]", word - 1), {4 * word, 4}, 32 * word);
    add("mark", IN(meta, mark), 8 * offsetof(doca_flow_meta, mark));
  }

  void add_parser_meta() {
    next_.part = Parts::parser_meta;
    begin("parser_meta", Header::facts);
    add("random.value", IN(parser_meta, random), 8 * offsetof(wire::Facts, random));
    next_.is_host_order = true;
    add("port_id", IN(parser_meta, port_id), 8 * offsetof(wire::Facts, port_id));
    add("meter_color", IN(parser_meta, meter_color), 8 * offsetof(wire::Facts, color));
    add("ipsec_syndrome", IN(parser_meta, ipsec_syndrome),
        8 * offsetof(wire::Facts, ipsec_syndrome));
    add("ipsec_ar_syndrome", IN(parser_meta, ipsec_ar_syndrome),
        8 * offsetof(wire::Facts, replay_syndrome));
    add("psp_syndrome", IN(parser_meta, psp_syndrome), 8 * offsetof(wire::Facts, psp_syndrome));
    constexpr std::array types{"l2_type", "l3_type", "l4_type"};
    constexpr std::array checks{"l3_ok", "ip4_checksum_ok", "l4_ok", "l4_checksum_ok"};
    for (const size_t layer : {0, 1}) {
      const std::string name = layer == 0 ? "outer_" : "inner_";
      next_.field.header = Header::facts;
      for (size_t index = 0; index < types.size(); ++index)
        add(name + types[index],
            {IN(parser_meta, outer_l2_type).offset + 4 * (3 * layer + index), 4},
            8 * (4 * layer + index), 8);
      add(name + "ip_fragmented", {IN(parser_meta, outer_ip_fragmented).offset + layer, 1},
          8 * (4 * layer + 3));
      next_.field.header = Header::checks;
      for (size_t index = 0; index < checks.size(); ++index)
        add(name + checks[index], {IN(parser_meta, outer_l3_ok).offset + 4 * layer + index, 1},
            8 * (4 * layer + index));
    }
  }

  void add_layer(Parts::Which part, Layer layer, const std::string& name) {
    next_.part = part;
    begin(name + ".eth", in(layer, Header::eth));
    add("dst_mac", IN(header_format, eth.dst_mac), 0);
    add("src_mac", IN(header_format, eth.src_mac), 48);
    next_.field.header = in(layer, Header::eth_type);
    add("type", IN(header_format, eth.type), 0);
    for (const unsigned tag : {0, 1}) {
      begin(fmt::format("{}.eth_vlan{}", name, tag), in(layer, Header::vlan0) + tag);
      add("tci", {IN(header_format, eth_vlan).offset + size_t{2} * tag, 2}, 16);
    }

    begin(name + ".ipv4", in(layer, Header::ipv4), Level::l3, {DOCA_FLOW_L3_TYPE_IP4});
    add("src_ip", IN(header_format, ip4.src_ip), 96);
    add("dst_ip", IN(header_format, ip4.dst_ip), 128);
    add("version_ihl", IN(header_format, ip4.version_ihl), 0);
    add("dscp_ecn", IN(header_format, ip4.dscp_ecn), 8);
    add("total_len", IN(header_format, ip4.total_len), 16);
    add("identification", IN(header_format, ip4.identification), 32);
    add("flags_fragment_offset", IN(header_format, ip4.flags_fragment_offset), 48);
    add("ttl", IN(header_format, ip4.ttl), 64).in_either_ip = in(layer, Header::ip_ttl);
    add("next_proto", IN(header_format, ip4.next_proto), 72).in_either_ip =
        in(layer, Header::ip_protocol);

    begin(name + ".ipv6", in(layer, Header::ipv6), Level::l3, {DOCA_FLOW_L3_TYPE_IP6});
    add("src_ip", IN(header_format, ip6.src_ip), 64);
    add("dst_ip", IN(header_format, ip6.dst_ip), 192);
    add("traffic_class", IN(header_format, ip6.traffic_class), 4);
    add("flow_label", IN(header_format, ip6.flow_label), 12, 20);
    add("payload_len", IN(header_format, ip6.payload_len), 32);
    add("hop_limit", IN(header_format, ip6.hop_limit), 56).in_either_ip = in(layer, Header::ip_ttl);
    next_.field.header = in(layer, Header::ipv6_protocol);
    add("next_proto", IN(header_format, ip6.next_proto), 0).in_either_ip =
        in(layer, Header::ip_protocol);
    add_transport(layer, name);
  }

  void add_transport(Layer layer, const std::string& name) {
    const auto add_ports = [&](const char* protocol, std::initializer_list<unsigned> selectors) {
      begin(name + protocol, in(layer, Header::ports), Level::l4, selectors);
      add("src_port", IN(header_format, transport.src_port), 0);
      add("dst_port", IN(header_format, transport.dst_port), 16);
    };
    add_ports(".transport", {DOCA_FLOW_L4_TYPE_EXT_TRANSPORT});
    add_ports(".udp", {DOCA_FLOW_L4_TYPE_EXT_UDP, DOCA_FLOW_L4_TYPE_EXT_ROCE_V2});
    add_ports(".tcp", {DOCA_FLOW_L4_TYPE_EXT_TCP});
    next_.field.header = in(layer, Header::tcp);
    add("seq_num", IN(header_format, tcp.seq_num), 32);
    add("ack_num", IN(header_format, tcp.ack_num), 64);
    add("data_offset", IN(header_format, tcp.data_offset), 96, 4).shift = 4;
    add("flags", IN(header_format, tcp.flags), 104);

    for (const auto& [protocol, selector] : {std::pair(".icmp4", DOCA_FLOW_L4_TYPE_EXT_ICMP),
                                             {".icmp6", DOCA_FLOW_L4_TYPE_EXT_ICMP6}}) {
      begin(name + protocol, in(layer, Header::icmp), Level::l4, {selector});
      add("type", IN(header_format, icmp.type), 0);
      add("code", IN(header_format, icmp.code), 8);
      add("ident", IN(header_format, icmp.ident), 32);
    }

    begin(name + ".roce_v2.bth", in(layer, Header::bth), Level::l4,
          {DOCA_FLOW_L4_TYPE_EXT_ROCE_V2});
    add("opcode", IN(header_format, roce_v2.bth.opcode), 0);
    add("sempt", IN(header_format, roce_v2.bth.sempt), 8);
    add("pkey", IN(header_format, roce_v2.bth.pkey), 16);
    add("flags0", IN(header_format, roce_v2.bth.flags0), 32);
    add("dest_qp", IN(header_format, roce_v2.bth.dest_qp), 40);
    add("flags1", IN(header_format, roce_v2.bth.flags1), 64);
    add("psn", IN(header_format, roce_v2.bth.psn), 72);
  }

  void add_tunnels() {
    next_.part = Parts::tunnel;
    begin("tunnel.vxlan", Header::vxlan, Level::tunnel, {DOCA_FLOW_TUN_VXLAN});
    add("vni", IN(tun, vxlan_tun_id), 32, 24);
    add("rsvd1", IN(tun, vxlan_tun_rsvd1), 56);
    add("gpe_flags", IN(tun, vxlan_gpe_flags), 0).variants = 1 << DOCA_FLOW_TUN_EXT_VXLAN_GPE;
    add("gpe_next_protocol", IN(tun, vxlan_gpe_next_protocol), 24).variants =
        1 << DOCA_FLOW_TUN_EXT_VXLAN_GPE;
    add("gbp_group_policy_id", IN(tun, vxlan_gbp_group_policy_id), 16).variants =
        1 << DOCA_FLOW_TUN_EXT_VXLAN_GBP;

    begin("tunnel.gre", Header::gre, Level::tunnel, {DOCA_FLOW_TUN_GRE});
    add("protocol", IN(tun, protocol), 16);
    next_.variants = 1 << DOCA_FLOW_TUN_EXT_GRE_STANDARD;
    add("key_present", IN(tun, key_present), 2, 1);
    next_.field.header = Header::gre_key;
    add("key", IN(tun, gre_key), 0);
    prefix_ = "tunnel.nvgre";
    next_.variants = 1 << DOCA_FLOW_TUN_EXT_GRE_NVGRE;
    add("nvgre_vs_id", IN(tun, nvgre_vs_id), 0, 24).shift = 8;
    add("nvgre_flow_id", IN(tun, nvgre_flow_id), 24);

    begin("tunnel.gtp", Header::gtp, Level::tunnel, {DOCA_FLOW_TUN_GTPU});
    add("teid", IN(tun, gtp_teid), 32);
    add("next_ext_hdr_type", IN(tun, gtp_next_ext_hdr_type), 24).field.header = Header::gtp_options;
    add("ext_psc_qfi", IN(tun, gtp_ext_psc_qfi), 18, 6).field.header = Header::gtp_psc;

    begin("tunnel.esp", Header::esp, Level::tunnel, {DOCA_FLOW_TUN_ESP});
    add("spi", IN(tun, esp_spi), 0);
    add("sn", IN(tun, esp_sn), 32);

    for (unsigned label = 0; label < DOCA_FLOW_MPLS_LABELS_MAX; ++label) {
      begin(fmt::format("tunnel.mpls[{}]", label), Header::mpls + label, Level::tunnel,
            {DOCA_FLOW_TUN_MPLS_O_UDP});
      add("label", {IN(tun, mpls).offset + size_t{4} * label, 4}, 0);
    }

    begin("tunnel.geneve", Header::geneve, Level::tunnel, {DOCA_FLOW_TUN_GENEVE});
    add("ver_opt_len", IN(tun, geneve.ver_opt_len), 0);
    add("o_c", IN(tun, geneve.o_c), 8);
    add("next_proto", IN(tun, geneve.next_proto), 16);
    add("vni", IN(tun, geneve.vni), 32, 24).shift = 8;

    begin("tunnel.psp", Header::psp, Level::tunnel, {DOCA_FLOW_TUN_PSP});
    add("nexthdr", IN(tun, psp.nexthdr), 0);
    add("hdrextlen", IN(tun, psp.hdrextlen), 8);
    add("res_cryptofst", IN(tun, psp.res_cryptofst), 16);
    add("s_d_ver_v", IN(tun, psp.s_d_ver_v), 24);
    add("spi", IN(tun, psp.spi), 32);
    add("iv", IN(tun, psp.iv), 64);
    add("vc", IN(tun, psp.vc), 0).field.header = Header::psp_options;
  }

  std::deque<std::string> names_;
  std::string prefix_;
  Member next_{};
};

#undef IN

MemberList& member_list() {
  static Immortal<MemberList> list;
  return *list;
}

/// One that our structs have no member for.
std::optional<Field> further_field(std::string_view name) {
  // PSP's words count from 1.
  static constexpr std::array<Field, 7> fields{
      {{"parser_meta.utc.time", Header::time, 0, 64},
       {"tunnel.psp.dw5", Header::psp_options, 0, 32},
       {"tunnel.psp.dw6", Header::psp_options, 32, 32},
       {"tunnel.psp.dw7", Header::psp_options + 1, 0, 32},
       {"tunnel.psp.dw8", Header::psp_options + 1, 32, 32},
       {"tunnel.psp.dw9", Header::psp_options + 2, 0, 32},
       {"tunnel.psp.dw10", Header::psp_options + 2, 32, 32}}};
  const auto* const found = std::ranges::find(fields, name, &Field::name);
  return found != fields.end() ? *found : sampled_field(name);
}

/// The program's own comes first, if it has defined the field in that part.
std::optional<Member> member_for(std::string_view name, Parts::Which defined) {
  const std::span<const Member> members = all_members();
  const auto found = std::find_if(members.rbegin(), members.rend(), [&](const Member& each) {
    return each.field.name == name && (each.part <= Parts::inner || each.part == defined);
  });
  if (found != members.rend()) return *found;
  const std::optional<Field> field = further_field(name);
  return field ? std::optional(Member{*field, Parts::none}) : std::nullopt;
}

}  // namespace

std::span<const Member> all_members() { return member_list().members; }

void define_members(std::span<const Member> defined) {
  MemberList& list = member_list();
  list.members.resize(list.own_count);
  list.members.insert(list.members.end(), defined.begin(), defined.end());
}

MatchCopy::MatchCopy(const doca_flow_match* match) {
  if (!match) return;
  size_t size = sizeof *match;
  for (const Member& member : all_members()) {
    if (member.part == Parts::defined_match)
      size = std::max<size_t>(size, member.offset + member.size);
  }
  words_.resize((size + 7) / 8);
  std::memcpy(words_.data(), match, size);
}

Selectors Selectors::of(const Parts& first, const Parts& second) {
  Selectors found;
  const auto offer = [](uint32_t& selector, const auto& stored) {
    if (selector == 0 && number_in(stored) < 16) selector = number_in(stored);
  };
  for (const Parts* parts : {&first, &second}) {
    for (const auto& [which, layer] :
         {std::pair(Parts::outer, &found.outer), {Parts::inner, &found.inner}}) {
      const auto* const format = static_cast<const doca_flow_header_format*>(parts->all[which]);
      if (!format) continue;
      offer(layer->l3, format->l3_type);
      offer(layer->l4, format->l4_type_ext);
    }
    const auto* const tunnel = static_cast<const doca_flow_tun*>(parts->all[Parts::tunnel]);
    if (tunnel) offer(found.tunnel, tunnel->type);
    if (tunnel && (found.tunnel == DOCA_FLOW_TUN_VXLAN || found.tunnel == DOCA_FLOW_TUN_GRE))
      offer(found.tunnel_variant, tunnel->vxlan_type);
  }
  return found;
}

bool Member::is_selected(const Selectors& selectors) const {
  const Selectors::OfLayer& layer = part == Parts::inner ? selectors.inner : selectors.outer;
  const uint32_t selector = level == Level::l3   ? layer.l3
                            : level == Level::l4 ? layer.l4
                                                 : selectors.tunnel;
  return level == Level::always ||
         ((selected_by >> selector & 1) != 0 && (variants >> selectors.tunnel_variant & 1) != 0);
}

Bits Member::raw(const Parts& parts) const {
  if (!parts.all[part]) return 0;
  const uint8_t* const bytes = static_cast<const uint8_t*>(parts.all[part]) + offset;
  Bits number = 0;
  for (unsigned index = 0; index < size; ++index)
    number = number << 8 | bytes[is_host_order ? size - 1 - index : index];
  return number;
}

bool Member::is_all_ones(const Parts& parts) const {
  // An id of 20 or 24 bits may be marked by those alone.
  return raw(parts) == ones(8 * size) || (field.width >= 20 && value(parts) == ones(field.width));
}

Member Member::for_matching() const {
  Member matched = *this;
  if (in_either_ip) matched.field = {field.name, *in_either_ip, 0, field.width};
  return matched;
}

NamedBits find_named_bits(const doca_flow_desc_field& named, uint32_t width, Parts::Which defined) {
  if (!named.field_string) refuse(rules::flow_value_is_valid, "a descriptor's field has no name");
  const std::string_view name = named.field_string;
  uint32_t offset = named.bit_offset;
  std::optional<Member> member = member_for(name, defined);
  if (name == "meta.data" && offset < 8 * DOCA_FLOW_META_MAX) {
    member = all_members()[offset / 32];
    offset %= 32;
  }
  if (!member)
    refuse(rules::flow_feature_exists, "there is no field '{}' at bit {}", printable(name), offset);
  Field field = member->field;
  if (width == 0) width = field.width - std::min<uint32_t>(offset, field.width);
  if (width == 0 || uint64_t{offset} + width > field.width)
    refuse(rules::flow_value_is_valid, "{} bits from bit {} do not fit the {} of {}", width, offset,
           field.width, field.name);
  field.bit = static_cast<uint16_t>(field.bit + field.width - offset - width);
  field.width = static_cast<uint8_t>(width);
  return {field, *member};
}

}  // namespace softdpu::flow
