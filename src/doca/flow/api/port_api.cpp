// SPDX-License-Identifier: Apache-2.0
#include "doca/flow/api/settings.hpp"
#include "doca/flow/pipes/show.hpp"

using namespace softdpu;
using namespace softdpu::flow;

namespace {

using PortConfig = Config<PortSettings>;

/// A doca_flow_parser.
struct GeneveParser final : Object {
  static constexpr Kind kind{"Geneve parser"};

  explicit GeneveParser(StartedPort& of) : Object(kind), port(of) {}
  /// It goes with its port, as on a card.
  bool must_be_destroyed() const override { return false; }
  Status prepare_destroy() const {
    const Lock lock(pipes_mutex());
    if (port.get()) port.get()->geneve_options.clear();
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

wire::ProgramState state_of(const doca_flow_port_operation_state& state) {
  require_within("the state", number_in(state), 0, DOCA_FLOW_PORT_OPERATION_STATE_UNCONNECTED);
  return state == DOCA_FLOW_PORT_OPERATION_STATE_UNCONNECTED
             ? wire::ProgramState::unconnected
             : static_cast<wire::ProgramState>(state);
}

const Port* switch_of(const StartedPort* port) {
  const Pipeline& pipeline = Library::get().settings.pipeline;
  const Lock lock(pipes_mutex());
  return !pipeline.is_switch      ? nullptr
         : port                   ? &port->manager
         : pipeline.ports.empty() ? nullptr
                                  : pipeline.ports.front();
}

}  // namespace

doca_error_t doca_flow_port_cfg_create(doca_flow_port_cfg** cfg) {
  return api::get(__func__, cfg, PortConfig::create);
}

doca_error_t doca_flow_port_cfg_destroy(doca_flow_port_cfg* cfg) {
  return api::destroy<PortConfig>(__func__, cfg);
}

doca_error_t doca_flow_port_cfg_set_port_id(doca_flow_port_cfg* cfg, uint16_t port_id) {
  return set(__func__, cfg, &PortSettings::id, port_id);
}

doca_error_t doca_flow_port_cfg_set_dev(doca_flow_port_cfg* cfg, doca_dev* dev) {
  return api::call(
      __func__, [](PortConfig& config, core::Device* device) { config.device = device; }, cfg, dev);
}

doca_error_t doca_flow_port_cfg_set_dev_rep(doca_flow_port_cfg* cfg, doca_dev_rep* dev) {
  return api::call(
      __func__,
      [](PortConfig& config, core::Representor* representor) { config.representor = representor; },
      cfg, dev);
}

doca_error_t doca_flow_port_cfg_set_devargs(doca_flow_port_cfg* cfg, const char* devargs) {
  return api::call(
      __func__, [](PortConfig&, std::string_view) {}, cfg, devargs);
}

doca_error_t doca_flow_port_cfg_set_priv_data_size(doca_flow_port_cfg* cfg,
                                                   uint16_t priv_data_size) {
  return set(__func__, cfg, &PortSettings::private_size, priv_data_size);
}

doca_error_t doca_flow_port_cfg_set_actions_mem_size(doca_flow_port_cfg* cfg, uint32_t size) {
  return configure<PortSettings>(__func__, cfg, [size](PortSettings&) {
    if (size != 0 && (size < 64 || !std::has_single_bit(size)))
      refuse(rules::flow_value_is_valid,
             "the memory for actions is {} bytes, but must be a power of two from 64", size);
  });
}

doca_error_t doca_flow_port_cfg_set_nr_resources(doca_flow_port_cfg* cfg, doca_flow_resource type,
                                                 uint32_t nr_resources) {
  return configure<PortSettings>(__func__, cfg, [&](PortSettings& settings) {
    settings.resources[resource_type(type, Release::latest)].capacity = nr_resources;
  });
}

doca_error_t doca_flow_port_cfg_set_rss_cfg(doca_flow_port_cfg* cfg,
                                            const doca_flow_resource_rss_cfg* rss_cfg) {
  return api::call(
      __func__,
      [](PortConfig& config, const doca_flow_resource_rss_cfg& rss) {
        config.rss = rss_of(rss, {});
      },
      cfg, rss_cfg);
}

doca_error_t doca_flow_port_cfg_set_operation_state(doca_flow_port_cfg* cfg,
                                                    doca_flow_port_operation_state state) {
  return configure<PortSettings>(__func__, cfg,
                                 [&](PortSettings& settings) { settings.state = state_of(state); });
}

doca_error_t doca_flow_port_cfg_set_ipsec_sn_offload_disable(doca_flow_port_cfg* cfg) {
  return set(__func__, cfg, &PortSettings::numbers_esp, false);
}

doca_error_t doca_flow_port_cfg_set_service_threads_core(doca_flow_port_cfg* cfg, uint32_t) {
  return accept<PortSettings>(__func__, cfg);
}

doca_error_t doca_flow_port_cfg_set_service_threads_cycle(doca_flow_port_cfg* cfg, uint32_t) {
  return accept<PortSettings>(__func__, cfg);
}

doca_error_t doca_flow_port_start(const doca_flow_port_cfg* cfg, doca_flow_port** port) {
  return api::get(
      __func__, port, [](const PortConfig& config) { return Library::get().start_port(config); },
      cfg);
}

doca_error_t doca_flow_port_stop(doca_flow_port* port) {
  return api::call(
      __func__, [](StartedPort& found) { found.library.stop_port(found); }, port);
}

doca_error_t doca_flow_port_pair(doca_flow_port* port, doca_flow_port* pair_port) {
  const auto pair = [](StartedPort& from, StartedPort& to) {
    const Lock lock(pipes_mutex());
    from.paired.push_back(to.id);
    if (from.library.settings.release == Release::v3_0) to.paired.push_back(from.id);
  };
  return api::call(__func__, pair, port, pair_port);
}

doca_flow_port* doca_flow_port_switch_get(const doca_flow_port* port) {
  return api::value<doca_flow_port*>(__func__, nullptr, switch_of, port);
}

uint8_t* doca_flow_port_priv_data(doca_flow_port* port) {
  return api::value<uint8_t*>(
      __func__, nullptr, [](StartedPort& found) { return found.private_data.data(); }, port);
}

doca_error_t doca_flow_port_operation_state_modify(doca_flow_port* port,
                                                   doca_flow_port_operation_state state) {
  return api::call(
      __func__, [&state](StartedPort& found) { found.change_state(state_of(state)); }, port);
}

doca_error_t doca_flow_port_update_default_miss(doca_flow_port* port,
                                                doca_flow_port_default_miss miss, bool) {
  const auto update = [&miss](StartedPort& found) {
    require_within("the default miss", number_in(miss), 0, DOCA_FLOW_PORT_DEFAULT_MISS_DROP);
    const Lock lock(pipes_mutex());
    found.manager.default_miss = static_cast<Port::DefaultMiss>(miss);
  };
  return api::call(__func__, update, port);
}

void doca_flow_port_pipes_flush(doca_flow_port* port) {
  if (port) api::call(__func__, &StartedPort::flush_pipes, port);
}

void doca_flow_port_pipes_dump(doca_flow_port* port, FILE* f) {
  const auto dump = [](const StartedPort& found, api::Required<FILE*> file) {
    std::string text;
    {
      const Lock lock(pipes_mutex());
      for (const auto& pipe : found.manager.pipes()) text += pipe_table(*pipe, SIZE_MAX);
    }
    std::fputs(text.c_str(), file);
  };
  api::call(__func__, dump, port, f);
}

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
