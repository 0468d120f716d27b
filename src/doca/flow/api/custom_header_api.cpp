// SPDX-License-Identifier: Apache-2.0
#include <doca_flow_custom_header_graph.h>

#include "base/util/immortal.hpp"
#include "doca/flow/api/custom_headers.hpp"
#include "doca/flow/api/settings.hpp"

using namespace softdpu;
using namespace softdpu::flow;

namespace {

using wire::CustomHeader;
using After = CustomHeader::Arc::After;

/// No offset is beyond the longest frame.
constexpr uint32_t most_bits = 8 * wire::longest_frame;

struct DescribedHeader final : Object, CustomHeader {
  static constexpr Kind kind{"custom header"};

  DescribedHeader() : Object(kind) {}
  Status prepare_destroy() const;
};

struct HeaderSampler final : Object, CustomHeader::Sampler {
  static constexpr Kind kind{"custom header sampler"};

  HeaderSampler(DescribedHeader& of, unsigned its_slot)
      : Object(kind), Sampler{its_slot, 0, 32}, header(of) {}

  const Ref<DescribedHeader> header;
};

struct SamplerSlot {
  std::string match_name, action_name, valid_name;
  std::atomic<Handle> sampler{Handle::null};  // the latest; release-stored once that is whole
};

constexpr std::string_view match_prefix = "match.packet.";

std::array<SamplerSlot, wire::sampler_count>& sampler_slots() {
  struct Slots {
    Slots() {
      for (size_t slot = 0; slot < all.size(); ++slot) {
        all[slot].match_name = fmt::format("{}custom.sampler{}", match_prefix, slot);
        all[slot].action_name = fmt::format("actions.packet.custom.sampler{}", slot);
        all[slot].valid_name = all[slot].match_name + "_valid";
      }
    }
    std::array<SamplerSlot, wire::sampler_count> all;
  };
  static Immortal<Slots> slots;
  return slots->all;
}

std::vector<CustomHeader::Sampler> samplers_of(const DescribedHeader& header) {
  std::vector<CustomHeader::Sampler> found;
  for (const SamplerSlot& slot : sampler_slots()) {
    const HeaderSampler* const sampler = handles::find<HeaderSampler>(slot.sampler);
    if (sampler && sampler->header.get() == &header) found.push_back(*sampler);
  }
  return found;
}

Status DescribedHeader::prepare_destroy() const {
  return samplers_of(*this).empty()
             ? Status{}
             : misuse(rules::flow_value_is_valid, "{} still has samplers", name())
                   .with_code(DOCA_ERROR_IN_USE);
}

Result<std::unique_ptr<HeaderSampler>> create_sampler(DescribedHeader& header) {
  const Lock lock(pipes_mutex());
  auto& slots = sampler_slots();
  for (unsigned slot = 0; slot < slots.size(); ++slot) {
    if (handles::find<HeaderSampler>(slots[slot].sampler)) continue;
    auto made = std::make_unique<HeaderSampler>(header, slot);
    slots[slot].sampler = made->handle();
    return made;
  }
  return misuse(rules::flow_value_is_valid, "there are already {} samplers", slots.size())
      .with_code(DOCA_ERROR_FULL);
}

struct HeaderArc final : Object {
  static constexpr Kind kind{"custom header arc"};

  HeaderArc() : Object(kind) {}

  std::optional<CustomHeader::Arc> source;
  Ref<DescribedHeader> destination;
};

struct BoundGraph {
  Handle graph;
  wire::CustomHeaders headers;
};

/// By the id of the device. Under the hub's lock.
std::map<uint16_t, BoundGraph>& bound_graphs() {
  static Immortal<std::map<uint16_t, BoundGraph>> graphs;
  return *graphs;
}

class HeaderGraph final : public Object {
 public:
  static constexpr Kind kind{"custom header graph"};

  HeaderGraph() : Object(kind) {}

  std::unique_ptr<HeaderArc> add_arc() {
    auto arc = std::make_unique<HeaderArc>();
    arcs_.emplace_back(*arc);
    return arc;
  }

  Status bind(const core::Device& device) {
    const DeviceInfo& function = device.info();
    BoundGraph bound{handle(), headers()};
    const Library* const library = Library::find();
    const Lock lock(pipes_mutex());
    const auto is_its = [&](const Port* port) { return port->wire->function().id == function.id; };
    if (library && std::ranges::any_of(library->settings.pipeline.ports, is_its))
      return misuse(rules::flow_value_is_valid, "the port of {} has already started",
                    function.interface)
          .with_code(DOCA_ERROR_BAD_STATE);
    if (!bound_graphs().emplace(function.id, std::move(bound)).second)
      return misuse(rules::flow_value_is_valid, "{} already has a graph", function.interface)
          .with_code(DOCA_ERROR_ALREADY_EXIST);
    is_bound_ = true;
    return {};
  }

  void unbind() {
    const Lock lock(pipes_mutex());
    std::erase_if(bound_graphs(),
                  [this](const auto& each) { return each.second.graph == handle(); });
    is_bound_ = false;
  }

  Status prepare_destroy() const {
    if (!is_bound_ && std::ranges::none_of(arcs_, [](const auto& arc) { return arc.get(); }))
      return {};
    return misuse(rules::flow_value_is_valid, "{} {}", name(),
                  is_bound_ ? "is still bound" : "still has arcs")
        .with_code(DOCA_ERROR_IN_USE);
  }

 private:
  wire::CustomHeaders headers() const {
    wire::CustomHeaders all;
    for (const Ref<HeaderArc>& each : arcs_) {
      const HeaderArc* const arc = each.get();
      if (!arc) continue;
      const DescribedHeader* const described = arc->destination.get();
      if (!arc->source || !described)
        refuse(rules::flow_value_is_valid, "{} lacks its {}", arc->name(),
               described ? "source" : "destination");
      CustomHeader& header = all.emplace_back(*described);
      header.samplers = samplers_of(*described);
      header.arcs = {*arc->source};
    }
    return all;
  }

  std::vector<Ref<HeaderArc>> arcs_;
  bool is_bound_ = false;
};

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
                      std::string SamplerSlot::*which, const char** name) {
  return api::get(
      function, name,
      [which](const HeaderSampler& found) { return (sampler_slots()[found.slot].*which).c_str(); },
      sampler);
}

}  // namespace

wire::CustomHeaders flow::headers_bound_to(const DeviceInfo& function) {
  const auto found = bound_graphs().find(function.id);
  return found == bound_graphs().end() ? wire::CustomHeaders{} : found->second.headers;
}

std::optional<Field> flow::sampled_field(std::string_view name) {
  for (const SamplerSlot& slot : sampler_slots()) {
    const HeaderSampler* const sampler = handles::find<HeaderSampler>(slot.sampler);
    if (!sampler) continue;
    const std::string_view data = std::string_view(slot.match_name).substr(match_prefix.size()),
                           valid = std::string_view(slot.valid_name).substr(match_prefix.size());
    if (name == valid)
      return Field{valid, Header::sampled, static_cast<uint16_t>(8 * sampler->slot + 7), 1};
    if (name == data)
      return Field{data, Header::sample + sampler->slot,
                   static_cast<uint16_t>(sampler->offset - sampler->start()),
                   static_cast<uint8_t>(sampler->length)};
  }
  return std::nullopt;
}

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
  return api::get(__func__, sampler, create_sampler, header);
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
  return get_name(__func__, sampler, &SamplerSlot::match_name, definition);
}

doca_error_t doca_flow_custom_header_sampler_get_action_definition(
    doca_flow_custom_header_sampler* sampler, const char** definition) {
  return get_name(__func__, sampler, &SamplerSlot::action_name, definition);
}

doca_error_t doca_flow_custom_header_sampler_get_valid_bit_definition(
    doca_flow_custom_header_sampler* sampler, const char** definition) {
  return get_name(__func__, sampler, &SamplerSlot::valid_name, definition);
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
