// SPDX-License-Identifier: Apache-2.0
#include <doca_flow_custom_header_graph.h>

#include "doca/flow/api/header_graph.hpp"
#include "doca/flow/api/settings.hpp"

using namespace softdpu;
using namespace softdpu::flow;

namespace {

using wire::CustomHeader;
using After = CustomHeader::Arc::After;

/// No offset is beyond the longest frame.
constexpr uint32_t most_bits = 8 * wire::longest_frame;

After source_of(const doca_flow_custom_header_graph_node& node) {
  switch (number_in(node)) {
    case DOCA_FLOW_CUSTOM_HEADER_GRAPH_NODE_MAC: return After::ethernet;
    case DOCA_FLOW_CUSTOM_HEADER_GRAPH_NODE_IP: return After::ip;
    case DOCA_FLOW_CUSTOM_HEADER_GRAPH_NODE_IPV4: return After::ipv4;
    case DOCA_FLOW_CUSTOM_HEADER_GRAPH_NODE_IPV6: return After::ipv6;
    case DOCA_FLOW_CUSTOM_HEADER_GRAPH_NODE_UDP: return After::udp;
    case DOCA_FLOW_CUSTOM_HEADER_GRAPH_NODE_TCP: return After::tcp;
    default:
      refuse(rules::flow_feature_exists,
             "softdpu has custom headers only after Ethernet, IP, UDP and TCP");
  }
}

/// A number of a header or sampler, and what it may be.
struct Bounds {
  const char* name;
  uint32_t least, most, unit = 1;
};
constexpr Bounds any_offset{"the offset", 0, most_bits}, byte_offset{"the offset", 0, most_bits, 8},
    byte_length{"the length", 0, most_bits, 8}, number_length{"the length", 0, 32},
    any_multiplier{"the multiplier", 1, UINT16_MAX};

/// `place` leads from the object to the number.
template <class Described, class Opaque, class Place>
doca_error_t set_number(Call function, Opaque* handle, uint32_t value, const Bounds& bounds,
                        Place place) {
  const auto store = [&](Described& described) {
    require_within(bounds.name, value, bounds.least, bounds.most);
    if (value % bounds.unit != 0)
      refuse(rules::flow_value_is_valid, "{} is {} bits, which is no whole number of bytes",
             bounds.name, value);
    place(described) = value;
  };
  return api::call(function, store, handle);
}

doca_error_t get_name(Call function, doca_flow_custom_header_sampler* sampler,
                      std::string SamplerNames::*which, const char** name) {
  return api::get(
      function, name,
      [which](const HeaderSampler& found) { return (found.names().*which).c_str(); }, sampler);
}

}  // namespace

doca_error_t doca_flow_custom_header_create(doca_flow_custom_header** header) {
  return api::get(__func__, header, [] { return std::make_unique<DescribedHeader>(); });
}

doca_error_t doca_flow_custom_header_destroy(doca_flow_custom_header* header) {
  return api::destroy<DescribedHeader>(__func__, header);
}

doca_error_t doca_flow_custom_header_length_field_set_fixed_length(doca_flow_custom_header* header,
                                                                   uint32_t length) {
  return set_number<DescribedHeader>(
      __func__, header, length, byte_length,
      [](auto& found) -> auto& { return found.length.fixed; });
}

doca_error_t doca_flow_custom_header_length_field_set_offset(doca_flow_custom_header* header,
                                                             uint32_t offset) {
  return set_number<DescribedHeader>(
      __func__, header, offset, any_offset,
      [](auto& found) -> auto& { return found.length.field.offset; });
}

doca_error_t doca_flow_custom_header_length_field_set_length(doca_flow_custom_header* header,
                                                             uint32_t length) {
  return set_number<DescribedHeader>(
      __func__, header, length, number_length,
      [](auto& found) -> auto& { return found.length.field.length; });
}

doca_error_t doca_flow_custom_header_length_field_set_multiplier(doca_flow_custom_header* header,
                                                                 uint32_t multiplier) {
  return set_number<DescribedHeader>(
      __func__, header, multiplier, any_multiplier,
      [](auto& found) -> auto& { return found.length.multiplier; });
}

doca_error_t doca_flow_custom_header_tlv_options_set_offset(doca_flow_custom_header* header,
                                                            uint32_t offset) {
  return set_number<DescribedHeader>(
      __func__, header, offset, byte_offset,
      [](auto& found) -> auto& { return found.options_offset; });
}

doca_error_t doca_flow_custom_header_tlv_options_set_fixed_length(doca_flow_custom_header* header,
                                                                  uint32_t length) {
  return set_number<DescribedHeader>(
      __func__, header, length, byte_length,
      [](auto& found) -> auto& { return found.option_length.fixed; });
}

doca_error_t doca_flow_custom_header_tlv_options_type_set_offset(doca_flow_custom_header* header,
                                                                 uint32_t offset) {
  return set_number<DescribedHeader>(
      __func__, header, offset, any_offset,
      [](auto& found) -> auto& { return found.option_type.offset; });
}

doca_error_t doca_flow_custom_header_tlv_options_type_set_length(doca_flow_custom_header* header,
                                                                 uint32_t length) {
  return set_number<DescribedHeader>(
      __func__, header, length, number_length,
      [](auto& found) -> auto& { return found.option_type.length; });
}

doca_error_t doca_flow_custom_header_tlv_options_length_set_offset(doca_flow_custom_header* header,
                                                                   uint32_t offset) {
  return set_number<DescribedHeader>(
      __func__, header, offset, any_offset,
      [](auto& found) -> auto& { return found.option_length.field.offset; });
}

doca_error_t doca_flow_custom_header_tlv_options_length_set_length(doca_flow_custom_header* header,
                                                                   uint32_t length) {
  return set_number<DescribedHeader>(
      __func__, header, length, number_length,
      [](auto& found) -> auto& { return found.option_length.field.length; });
}

doca_error_t doca_flow_custom_header_tlv_options_length_set_multiplier(
    doca_flow_custom_header* header, uint32_t multiplier) {
  return set_number<DescribedHeader>(
      __func__, header, multiplier, any_multiplier,
      [](auto& found) -> auto& { return found.option_length.multiplier; });
}

doca_error_t doca_flow_custom_header_sampler_create(doca_flow_custom_header* header,
                                                    doca_flow_custom_header_sampler** sampler) {
  return api::get(__func__, sampler, &HeaderSampler::create, header);
}

doca_error_t doca_flow_custom_header_sampler_destroy(doca_flow_custom_header_sampler* sampler) {
  return api::destroy<HeaderSampler>(__func__, sampler);
}

doca_error_t doca_flow_custom_header_sampler_set_offset(doca_flow_custom_header_sampler* sampler,
                                                        uint32_t offset) {
  return set_number<HeaderSampler>(__func__, sampler, offset, any_offset,
                                   std::mem_fn(&HeaderSampler::offset));
}

doca_error_t doca_flow_custom_header_sampler_set_length(doca_flow_custom_header_sampler* sampler,
                                                        uint32_t length) {
  return set_number<HeaderSampler>(__func__, sampler, length, {"the length", 1, 112},
                                   std::mem_fn(&HeaderSampler::length));
}

doca_error_t doca_flow_custom_header_sampler_set_tunnel_mode(
    doca_flow_custom_header_sampler* sampler, doca_flow_custom_header_sampler_tunnel_mode mode) {
  const auto store = [&mode](HeaderSampler& found) {
    require_within("the mode", number_in(mode), 0,
                   DOCA_FLOW_CUSTOM_HEADER_SAMPLER_TUNNEL_MODE_FIRST);
    found.layers = static_cast<CustomHeader::Layers>(mode);
  };
  return api::call(__func__, store, sampler);
}

doca_error_t doca_flow_custom_header_sampler_enable_is_options(
    doca_flow_custom_header_sampler* sampler, uint32_t option_type) {
  return api::call(
      __func__, [option_type](HeaderSampler& found) { found.option_type = option_type; }, sampler);
}

doca_error_t doca_flow_custom_header_sampler_get_match_definition(
    doca_flow_custom_header_sampler* sampler, const char** definition) {
  return get_name(__func__, sampler, &SamplerNames::match_name, definition);
}

doca_error_t doca_flow_custom_header_sampler_get_action_definition(
    doca_flow_custom_header_sampler* sampler, const char** definition) {
  return get_name(__func__, sampler, &SamplerNames::action_name, definition);
}

doca_error_t doca_flow_custom_header_sampler_get_valid_bit_definition(
    doca_flow_custom_header_sampler* sampler, const char** definition) {
  return get_name(__func__, sampler, &SamplerNames::valid_name, definition);
}

doca_error_t doca_flow_custom_header_graph_create(doca_flow_custom_header_graph** graph) {
  return api::get(__func__, graph, [] { return std::make_unique<HeaderGraph>(); });
}

doca_error_t doca_flow_custom_header_graph_destroy(doca_flow_custom_header_graph* graph) {
  return api::destroy<HeaderGraph>(__func__, graph);
}

doca_error_t doca_flow_custom_header_graph_bind(doca_flow_custom_header_graph* graph,
                                                doca_dev* dev) {
  return api::call(__func__, &HeaderGraph::bind, graph, dev);
}

doca_error_t doca_flow_custom_header_graph_unbind(doca_flow_custom_header_graph* graph) {
  return api::call(__func__, &HeaderGraph::unbind, graph);
}

doca_error_t doca_flow_custom_header_graph_arc_create(doca_flow_custom_header_graph* graph,
                                                      doca_flow_custom_header_graph_arc** arc) {
  return api::get(__func__, arc, &HeaderGraph::add_arc, graph);
}

doca_error_t doca_flow_custom_header_graph_arc_destroy(doca_flow_custom_header_graph_arc* arc) {
  return api::destroy<HeaderArc>(__func__, arc);
}

doca_error_t doca_flow_custom_header_graph_arc_set_src(doca_flow_custom_header_graph_arc* arc,
                                                       doca_flow_custom_header_graph_node node,
                                                       uint32_t value, doca_flow_custom_header*) {
  const auto store = [&](HeaderArc& found) {
    const After after = source_of(node);
    require_within("the value", value, 0, UINT16_MAX);
    found.source = {after, static_cast<uint16_t>(value)};
  };
  return api::call(__func__, store, arc);
}

doca_error_t doca_flow_custom_header_graph_arc_set_dst(doca_flow_custom_header_graph_arc* arc,
                                                       doca_flow_custom_header_graph_node node,
                                                       doca_flow_custom_header* header) {
  const auto store = [&node](HeaderArc& found, DescribedHeader* destination) {
    if (number_in(node) != DOCA_FLOW_CUSTOM_HEADER_GRAPH_NODE_FLEX)
      refuse(rules::flow_feature_exists, "softdpu has no arc that leads to a standard header");
    if (!destination) throw Failure(handles::explain(Handle::null, DescribedHeader::kind));
    found.destination = destination;
  };
  return api::call(__func__, store, arc, header);
}
