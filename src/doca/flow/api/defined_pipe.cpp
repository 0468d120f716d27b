// SPDX-License-Identifier: Apache-2.0
#include "doca/flow/api/defined_pipe.hpp"

#include "doca/flow/api/connection_pipe.hpp"

namespace softdpu::flow {

DefinedPipe::DefinedPipe(StartedPort& owner, const PipeSettings& settings)
    : Pipe(owner, settings.shape), settings_(settings) {
  if (settings_.actions.empty()) settings_.actions.emplace_back();
  shared_programs_.resize(settings_.actions.size());
}

Result<DefinedPipe*> DefinedPipe::create(const PipeSettings& settings, const doca_flow_fwd* forward,
                                         const doca_flow_fwd* miss) {
  StartedPort* const port = settings.port.get();
  if (!port) return handles::explain(settings.port.handle(), Port::kind);
  std::unique_ptr<DefinedPipe> owned =
      settings.shape.type == Type::ct ? std::make_unique<ConnectionPipe>(port->home(), settings)
                                      : std::make_unique<DefinedPipe>(port->home(), settings);
  DefinedPipe& pipe = *owned;
  pipe.set_miss(miss);
  Lock lock(pipes_mutex());
  pipe.define(forward);
  pipe.port.add_pipe(std::move(owned));
  if (pipe.connections) pipe.port.announce_if_ready();
  lock.unlock();
  for (const Status& warning : std::exchange(pipe.warnings_, {}))
    warn(warning, "doca_flow_pipe_create");
  return &pipe;
}

void DefinedPipe::define(const doca_flow_fwd* forward) {
  geneve_options = home().geneve_options;
  pattern_ = Pattern::of_match(settings_.match.get(), settings_.mask.get(), geneve_options);
  if (!is_changeable(forward)) fixed_forward_ = checked_forward(forward);
  if (shape.type == Type::basic) {
    sole_group_ = &group_for(pattern_.fields());
    sole_group_->table.expect(shape.capacity);
    keys_ = KeyMaker(pattern_, sole_group_->layout);
    warnings_.push_back(pattern_.check_selectors());
  } else if (shape.type == Type::hash || shape.type == Type::ordered_list) {
    sole_group_ = &group_for({{slot_field, ones(32)}});
    for (Pattern::Term& term : pattern_.terms) term.is_changeable = true;
    hashed = Layout(pattern_.fields());
    keys_ = KeyMaker(pattern_, hashed);
    const bool only_floods = shape.spreads == 1U << static_cast<unsigned>(Spread::flooding);
    if (shape.type == Type::hash &&
        (only_floods ? shape.capacity > 254 : !std::has_single_bit(shape.capacity)))
      refuse(rules::flow_value_is_valid, "a hash pipe has {} entries, but must have {}",
             shape.capacity, only_floods ? "at most 254 to flood" : "a power of two");
  } else if (shape.type == Type::lpm) {
    if (shape.is_root) refuse(rules::flow_value_is_valid, "an LPM pipe cannot be a root");
    // The key is in the match alone; the mask has the fields that must be equal.
    Pattern key = Pattern::of_match(settings_.match.get(), nullptr, geneve_options);
    const auto address = std::ranges::find_if(key.terms, [](const Pattern::Term& term) {
      return term.is_changeable && term.is_address();
    });
    if (address == key.terms.end())
      refuse(rules::flow_value_is_valid, "an LPM pipe's match needs an IP address of all ones");
    pattern_.leave_out(address->member);
    // NVGRE's protocol stands in the mask as a selector.
    if (pattern_.selectors.tunnel_variant == DOCA_FLOW_TUN_EXT_GRE_NVGRE)
      pattern_.leave_out(member_named("tunnel.gre.protocol"));
    for (const Pattern::Term& term : pattern_.terms) {
      if (term.mask != ones(term.member.field.width))
        refuse(rules::flow_value_is_valid, "an LPM pipe has only part of {} in its mask",
               term.member.field.name);
    }
    pattern_.terms.insert(pattern_.terms.begin(), *address);
  }
}

void DefinedPipe::require_type(Type type) const {
  if (shape.type != type)
    refuse(rules::flow_value_is_valid, "this call is for a pipe of type {}, and that of {} is {}",
           type_names[static_cast<size_t>(type)], title(), type_name());
}

const ActionTemplate& DefinedPipe::template_for(uint8_t index) const {
  if (index >= settings_.actions.size())
    refuse(rules::flow_value_is_valid, "action_idx is {}, and {} has {} templates", index, title(),
           settings_.actions.size());
  return settings_.actions[index];
}

Forward DefinedPipe::checked_forward(const doca_flow_fwd* forward) {
  const Forward made = forward_of(port, forward);
  if (made.to == Forward::To::port && !port.pipeline.is_switch && made.number != port.id &&
      std::ranges::count(port.paired, made.number) == 0 && !std::exchange(is_known_unpaired_, true))
    warnings_.push_back(misuse(rules::flow_ports_are_paired,
                               "{} forwards to port {}, which port {} is not paired with", title(),
                               made.number, port.id));
  return made;
}

void DefinedPipe::set_miss(const doca_flow_fwd* forward) {
  if (forward && forward->type == DOCA_FLOW_FWD_PORT)
    refuse(rules::flow_value_is_valid, "a miss cannot go to a port; send it to a pipe that does");
  const Lock lock(pipes_mutex());
  miss = forward_of(port, forward);
}

Result<uint32_t> DefinedPipe::hash_for(const doca_flow_match& match) const {
  require_type(Type::hash);
  return hash_of(keys_.make(&match).data(), hashed.size());
}

}  // namespace softdpu::flow
