// SPDX-License-Identifier: Apache-2.0
#include "doca/flow/api/templates.hpp"

#include "doca/flow/api/crypto_steps.hpp"
#include "doca/flow/api/new_headers.hpp"
#include "doca/flow/api/resource_configs.hpp"

namespace softdpu::flow {
namespace {

std::shared_ptr<Resource> own(Resource resource) {
  return std::make_shared<Resource>(std::move(resource));
}

}  // namespace

ActionTemplate::ActionTemplate(const doca_flow_actions* actions, const doca_flow_actions* mask,
                               const doca_flow_action_descs* descriptors)
    : pattern_(Pattern::of_actions(actions, mask)) {
  if (actions) actions_ = *actions;
  check_crypto(crypto_in(actions_));
  if (descriptors && descriptors->nb_action_desc != 0 && !descriptors->desc_array)
    refuse(rules::flow_value_is_valid, "the array of descriptors is NULL");
  for (size_t index = 0; descriptors && index < descriptors->nb_action_desc; ++index)
    add_descriptor(descriptors->desc_array[index], actions);
  lay_out();
  if (actions_.encap_type == DOCA_FLOW_RESOURCE_TYPE_NON_SHARED)
    headers_of(actions_.encap_cfg, {});  // refuses what no entry could mend
}

void ActionTemplate::lay_out() {
  layout_ = Layout(pattern_.fields());
  values_ = KeyMaker(pattern_, layout_);
}

void ActionTemplate::also_set(const doca_flow_meta& mask) {
  Parts parts;
  parts.all[Parts::meta] = &mask;
  for (const Member& member : all_members()) {
    const auto is_same = [&](const Pattern::Term& term) {
      return term.member.field == member.field;
    };
    if (member.value(parts) != 0 && std::ranges::none_of(pattern_.terms, is_same))
      pattern_.terms.push_back({member, member.value(parts), 0, true});
  }
  lay_out();
}

void ActionTemplate::add_descriptor(const doca_flow_action_desc& descriptor,
                                    const doca_flow_actions* actions) {
  if (descriptor.type == DOCA_FLOW_ACTION_AUTO) return;
  const auto& [source, destination, width] = descriptor.field_op;
  const NamedBits to = find_named_bits(destination, width, Parts::defined_actions);
  if (to.field.header > Header::meta)
    refuse(rules::flow_feature_exists, "softdpu has no action that changes {}", to.field.name);
  if (descriptor.type == DOCA_FLOW_ACTION_COPY) {
    described_.emplace_back(step::Copy{find_named_bits(source, to.field.width).field, to.field});
  } else if (descriptor.type != DOCA_FLOW_ACTION_ADD) {
    refuse(rules::flow_value_is_valid, "a descriptor's type is {}", number_in(descriptor.type));
  } else {
    // The sum may carry beyond the operand's width.
    const Field sum = find_named_bits(destination, 0).field;
    if (source.field_string)
      return void(described_.emplace_back(step::Add{sum, find_named_bits(source, width).field, 0}));
    described_.emplace_back(
        step::Add{sum, std::nullopt, static_cast<uint64_t>(to.member.value(actions))});
    pattern_.leave_out(to.member);
  }
}

bool ActionTemplate::varies() const {
  const bool decap_varies =
      actions_.decap_type == DOCA_FLOW_RESOURCE_TYPE_SHARED ||
      (actions_.decap_type == DOCA_FLOW_RESOURCE_TYPE_NON_SHARED && !actions_.decap_cfg.is_l2);
  return decap_varies || actions_.encap_type != DOCA_FLOW_RESOURCE_TYPE_NONE || actions_.has_push ||
         actions_.has_crypto_encap || actions_.crypto.action_type != DOCA_FLOW_CRYPTO_ACTION_NONE;
}

void ActionTemplate::add_steps(Program& program, Port& port, const doca_flow_actions* entry,
                               bool shares) const {
  static const doca_flow_actions none{};
  const doca_flow_actions &pipe = actions_, &given = entry ? *entry : none;
  std::vector<Step>& steps = program.steps;
  add_decryption(program, port, crypto_in(pipe), crypto_in(given));
  if (pipe.decap_type == DOCA_FLOW_RESOURCE_TYPE_SHARED)
    steps.emplace_back(step::Decap{shared_resource(
        port, ResourceType::decap, completed(pipe.shared_decap_id, given.shared_decap_id))});
  if (pipe.decap_type == DOCA_FLOW_RESOURCE_TYPE_NON_SHARED)
    steps.emplace_back(step::Decap{own({.headers = headers_of(pipe.decap_cfg, given.decap_cfg)})});
  if (pipe.pop_vlan) steps.emplace_back(step::PopVlan{});
  if (layout_.size() != 0) {
    const Key values = values_.make(entry);
    steps.emplace_back(
        step::Set{layout_, {values.begin(), values.begin() + (shares ? 0 : layout_.size())}});
  }
  steps.insert(steps.end(), described_.begin(), described_.end());
  if (pipe.has_push) {
    const uint16_t type =
        __builtin_bswap16(completed(pipe.push.vlan.eth_type, given.push.vlan.eth_type));
    steps.emplace_back(step::PushVlan{
        type != 0 ? type : wire::ether_type::vlan,
        __builtin_bswap16(completed(pipe.push.vlan.vlan_hdr.tci, given.push.vlan.vlan_hdr.tci))});
  }
  add_nat64(program, pipe.nat64);
  if (pipe.encap_type == DOCA_FLOW_RESOURCE_TYPE_SHARED)
    steps.emplace_back(step::Encap{shared_resource(
        port, ResourceType::encap, completed(pipe.shared_encap_id, given.shared_encap_id))});
  if (pipe.encap_type == DOCA_FLOW_RESOURCE_TYPE_NON_SHARED)
    steps.emplace_back(step::Encap{own({.headers = headers_of(pipe.encap_cfg, given.encap_cfg)})});
  add_encryption(program, port, crypto_in(pipe), crypto_in(given));
}

Status ActionTemplate::check_entry(const doca_flow_actions* entry) const {
  // An addition's operand is in the actions too.
  return described_.empty() ? pattern_.check_entry(entry, "action") : Status{};
}

void add_nat64(Program& program, const doca_flow_nat64_action& nat) {
  if (nat.original_l3_type != DOCA_FLOW_L3_TYPE_NONE)
    program.steps.emplace_back(step::Nat64{nat.original_l3_type == DOCA_FLOW_L3_TYPE_IP4});
}

bool varies(const doca_flow_monitor& monitor) {
  return monitor.meter_type != DOCA_FLOW_RESOURCE_TYPE_NONE ||
         monitor.counter_type == DOCA_FLOW_RESOURCE_TYPE_SHARED ||
         is_left_open(monitor.aging_sec) || is_left_open(monitor.removed_shared_mirror_id);
}

void add_monitor(Program& program, Port& port, const doca_flow_monitor& pipe,
                 const doca_flow_monitor* entry, bool is_in_list) {
  const doca_flow_monitor given = entry ? *entry : doca_flow_monitor{};
  if (pipe.aging_sec != 0) program.aging_seconds = completed(pipe.aging_sec, given.aging_sec);
  if (const uint32_t id = completed(pipe.removed_shared_mirror_id, given.removed_shared_mirror_id))
    program.mirror = shared_resource(port, ResourceType::mirror, id);
  if (pipe.counter_type == DOCA_FLOW_RESOURCE_TYPE_SHARED) {
    program.steps.emplace_back(step::Count{shared_resource(
        port, ResourceType::counter,
        completed(pipe.shared_counter.shared_counter_id, given.shared_counter.shared_counter_id))});
  } else if (pipe.counter_type == DOCA_FLOW_RESOURCE_TYPE_NON_SHARED) {
    ++program.unshared_counters;
    is_in_list ? void(program.steps.emplace_back(step::Count{own({})}))
               : void(program.has_own_tally = true);
  }
  if (pipe.meter_type == DOCA_FLOW_RESOURCE_TYPE_SHARED) {
    const auto color =
        static_cast<uint8_t>(completed<uint8_t>(number_in(pipe.shared_meter.meter_init_color),
                                                number_in(given.shared_meter.meter_init_color)));
    program.steps.emplace_back(step::Mark{
        shared_resource(
            port, ResourceType::meter,
            completed(pipe.shared_meter.shared_meter_id, given.shared_meter.shared_meter_id)),
        false, static_cast<wire::Color>(color)});
  } else if (pipe.meter_type == DOCA_FLOW_RESOURCE_TYPE_NON_SHARED) {
    // Programs mark these 64-bit numbers with 32 ones too.
    const auto rate = [](uint64_t of_pipe, uint64_t of_entry) {
      return of_pipe == UINT32_MAX ? of_entry : completed(of_pipe, of_entry);
    };
    const auto& [limit_type, cir, cbs] = pipe.non_shared_meter;
    const Meter meter = meter_of({.limit_type = limit_type,
                                  .cir = rate(cir, given.non_shared_meter.cir),
                                  .cbs = rate(cbs, given.non_shared_meter.cbs)});
    program.steps.emplace_back(step::Mark{own({.meter = meter}), true, std::nullopt});
    ++program.unshared_meters;
  }
}

}  // namespace softdpu::flow
