// SPDX-License-Identifier: Apache-2.0
// The calls for tunnels' headers: Geneve options, MPLS labels, and the entropy of a source port.

#include "doca/flow/api/library.hpp"

using namespace softdpu;
using namespace softdpu::flow;

namespace {

/// A doca_flow_parser.
struct GeneveParser final : Object {
  static constexpr Kind kind{"Geneve parser"};

  explicit GeneveParser(StartedPort& of) : Object(kind), port(of) {}
  /// It goes with its port, as on a card.
  bool must_be_destroyed() const override { return false; }
  Status prepare_destroy() const {
    const Lock lock(pipes_mutex());
    StartedPort* const found = port.get();
    if (found && found->geneve_parser == handle()) found->geneve_options.clear();
    return {};
  }

  const Ref<StartedPort> port;
};

std::unique_ptr<GeneveParser> parse_geneve_options(
    const StartedPort& port, api::Required<const doca_flow_parser_geneve_opt_cfg*> list,
    uint8_t count) {
  require_within("the number of options", count, 1, DOCA_FLOW_GENEVE_NUM_OF_OPTIONS_MAX);
  std::vector<Pipe::GeneveOption> options;
  size_t matched_words = 0;
  for (const doca_flow_parser_geneve_opt_cfg& option : std::span(list.pointer, count)) {
    require_within("an option's length", option.option_len, 0,
                   DOCA_FLOW_GENEVE_DATA_OPTION_LEN_MAX);
    matched_words +=
        option.option_len - std::ranges::count(std::span(option.data_mask, option.option_len), 0U);
    options.push_back({option.match_on_class_mode == DOCA_FLOW_PARSER_GENEVE_OPT_MODE_FIXED
                           ? __builtin_bswap16(option.option_class)
                           : -1,
                       option.option_type, option.option_len});
  }
  require_within("the number of words to match", matched_words, 0, 7);
  auto parser = std::make_unique<GeneveParser>(port.home());
  const Lock lock(pipes_mutex());
  port.home().geneve_options = std::move(options);
  port.home().geneve_parser = parser->handle();
  return parser;
}

/// CRC-16 with the polynomial 0x100b.
uint16_t entropy_of(const StartedPort&, const doca_flow_entropy_format& header) {
  const bool is_ipv6 = header.l3_type == DOCA_FLOW_L3_TYPE_IP6;
  std::array<uint8_t, 37> bytes{};
  const size_t size = is_ipv6 ? 16 : 4;
  std::memcpy(&bytes[16 - size], is_ipv6 ? header.ip6.dst_ip : &header.ip4.dst_ip, size);
  std::memcpy(&bytes[32 - size], is_ipv6 ? header.ip6.src_ip : &header.ip4.src_ip, size);
  const uint8_t named = is_ipv6 ? header.ip6.next_proto : header.ip4.next_proto;
  bytes[32] = header.l4_type_ext == DOCA_FLOW_L4_TYPE_EXT_TCP   ? DOCA_FLOW_PROTO_TCP
              : header.l4_type_ext == DOCA_FLOW_L4_TYPE_EXT_UDP ? DOCA_FLOW_PROTO_UDP
                                                                : named;
  if (header.is_transport || header.l4_type_ext != DOCA_FLOW_L4_TYPE_EXT_NONE) {
    std::memcpy(&bytes[33], &header.transport.dst_port, 2);
    std::memcpy(&bytes[35], &header.transport.src_port, 2);
  }
  uint16_t crc = 0;
  for (const uint8_t byte : bytes) {
    crc ^= byte << 8;
    for (int bit = 0; bit < 8; ++bit)
      crc = static_cast<uint16_t>(crc << 1 ^ (crc & 0x8000 ? 0x100b : 0));
  }
  return __builtin_bswap16(crc);
}

}  // namespace

doca_error_t doca_flow_port_calc_entropy(doca_flow_port* port, doca_flow_entropy_format* header,
                                         uint16_t* entropy) {
  return api::get(__func__, entropy, entropy_of, port,
                  static_cast<const doca_flow_entropy_format*>(header));
}

doca_error_t doca_flow_parser_geneve_opt_create(const doca_flow_port* port,
                                                const doca_flow_parser_geneve_opt_cfg tlv_list[],
                                                uint8_t nb_options, doca_flow_parser** parser) {
  return api::get(__func__, parser, parse_geneve_options, port, tlv_list, nb_options);
}

doca_error_t doca_flow_parser_geneve_opt_destroy(doca_flow_parser* parser) {
  return api::destroy<GeneveParser>(__func__, parser);
}

doca_error_t doca_flow_mpls_label_encode(uint32_t label, uint8_t traffic_class, uint8_t ttl,
                                         bool bottom_of_stack, doca_flow_header_mpls* mpls) {
  return api::get(__func__, mpls, [=] {
    require_within("the label", label, 0, 0xfffff);
    require_within("the traffic class", traffic_class, 0, 7);
    return doca_flow_header_mpls{
        __builtin_bswap32(label << 12 | traffic_class << 9 | bottom_of_stack << 8 | ttl)};
  });
}

doca_error_t doca_flow_mpls_label_decode(const doca_flow_header_mpls* mpls, uint32_t* label,
                                         uint8_t* traffic_class, uint8_t* ttl,
                                         bool* bottom_of_stack) {
  const auto decode = [=](const doca_flow_header_mpls& header) {
    const uint32_t word = __builtin_bswap32(header.label);
    if (label) *label = word >> 12;
    if (traffic_class) *traffic_class = word >> 9 & 7;
    if (bottom_of_stack) *bottom_of_stack = word >> 8 & 1;
    if (ttl) *ttl = static_cast<uint8_t>(word);
  };
  return api::call(__func__, decode, mpls);
}
