// SPDX-License-Identifier: Apache-2.0
#include "doca/flow/api/header_graph.hpp"

#include "base/util/immortal.hpp"
#include "doca/flow/api/custom_headers.hpp"
#include "doca/flow/api/library.hpp"

namespace softdpu::flow {
namespace {

using wire::CustomHeader;

struct SamplerSlot : SamplerNames {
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

struct BoundGraph {
  Handle graph;
  wire::CustomHeaders headers;
};

/// By the id of the device. Under the hub's lock.
std::map<uint16_t, BoundGraph>& bound_graphs() {
  static Immortal<std::map<uint16_t, BoundGraph>> graphs;
  return *graphs;
}

}  // namespace

Status DescribedHeader::prepare_destroy() const {
  return samplers_of(*this).empty()
             ? Status{}
             : misuse(rules::flow_value_is_valid, "{} still has samplers", name())
                   .with_code(DOCA_ERROR_IN_USE);
}

Result<std::unique_ptr<HeaderSampler>> HeaderSampler::create(DescribedHeader& header) {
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

const SamplerNames& HeaderSampler::names() const { return sampler_slots()[slot]; }

std::unique_ptr<HeaderArc> HeaderGraph::add_arc() {
  auto arc = std::make_unique<HeaderArc>();
  arcs_.emplace_back(*arc);
  return arc;
}

Status HeaderGraph::bind(const core::Device& device) {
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

void HeaderGraph::unbind() {
  const Lock lock(pipes_mutex());
  std::erase_if(bound_graphs(), [this](const auto& each) { return each.second.graph == handle(); });
  is_bound_ = false;
}

Status HeaderGraph::prepare_destroy() const {
  if (!is_bound_ && std::ranges::none_of(arcs_, [](const auto& arc) { return arc.get(); }))
    return {};
  return misuse(rules::flow_value_is_valid, "{} {}", name(),
                is_bound_ ? "is still bound" : "still has arcs")
      .with_code(DOCA_ERROR_IN_USE);
}

wire::CustomHeaders HeaderGraph::headers() const {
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

wire::CustomHeaders headers_bound_to(const DeviceInfo& function) {
  const auto found = bound_graphs().find(function.id);
  return found == bound_graphs().end() ? wire::CustomHeaders{} : found->second.headers;
}

std::optional<Field> sampled_field(std::string_view name) {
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

}  // namespace softdpu::flow
