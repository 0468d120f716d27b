// SPDX-License-Identifier: Apache-2.0
#include "doca/flow/api/templates.hpp"

#include "doca/flow/api/crypto_steps.hpp"
#include "doca/flow/api/new_headers.hpp"

namespace softdpu::flow {
namespace {

std::shared_ptr<Resource> own(Resource resource) {
  return std::make_shared<Resource>(std::move(resource));
}

Meter meter_of(const doca_flow_resource_meter_cfg& config) {
  const auto bucket = [](uint64_t rate, uint64_t size) {
    return Meter::Bucket{static_cast<double>(rate), static_cast<double>(size)};
  };
  const bool has_peak = config.alg == DOCA_FLOW_METER_ALGORITHM_TYPE_RFC2698;
  const Meter::Bucket second = has_peak ? bucket(config.rfc2698.pir, config.rfc2698.pbs)
                               : config.alg == DOCA_FLOW_METER_ALGORITHM_TYPE_RFC4115
                                   ? bucket(config.rfc4115.eir, config.rfc4115.ebs)
                                   : bucket(0, config.rfc2697.ebs);
  return Meter({bucket(config.cir, config.cbs), second, has_peak,
                config.limit_type == DOCA_FLOW_METER_LIMIT_TYPE_PACKETS,
                config.color_mode == DOCA_FLOW_METER_COLOR_MODE_AWARE});
}

void add_nat64(Program& program, const doca_flow_nat64_action& nat) {
  if (nat.original_l3_type != DOCA_FLOW_L3_TYPE_NONE)
    program.steps.emplace_back(step::Nat64{nat.original_l3_type == DOCA_FLOW_L3_TYPE_IP4});
}

Forward into_pipe(doca_flow_pipe* handle, std::optional<Pipe::Type> type) {
  Pipe* const pipe = handles::find<Pipe>(to_handle(handle));
  if (!pipe) throw Failure(handles::explain(to_handle(handle), Pipe::kind));
  if (type ? pipe->shape.type != type : pipe->shape.type == Pipe::Type::ordered_list)
    refuse(rules::flow_value_is_valid, "the type of the forward does not suit {}, whose type is {}",
           pipe->title(), pipe->type_name());
  return pipe->entrance();
}

std::shared_ptr<const Mirror> mirror_of(const doca_flow_resource_mirror_cfg& config,
                                        const Pipeline& pipeline) {
  require_within("the number of targets", config.nr_targets, 1, 254);
  if (!config.target || pipeline.ports.empty())
    refuse(rules::flow_value_is_valid, "a mirror needs an array of targets, and a started port");
  Port& port = *pipeline.ports.front();  // a mirror is the library's, so any will do
  Mirror mirror{{}, forward_of(port, &config.fwd)};
  for (const doca_flow_mirror_target& target : std::span(config.target, config.nr_targets)) {
    const doca_flow_resource_encap_cfg encap{true, target.encap};
    mirror.targets.push_back(
        {target.has_encap ? std::optional(headers_of(encap, encap)) : std::nullopt,
         forward_of(port, &target.fwd)});
  }
  return std::make_shared<const Mirror>(std::move(mirror));
}

}  // namespace

std::shared_ptr<Resource> shared_resource(Port& port, ResourceType type, uint32_t id) {
  ResourcePool& pool = port.shared_pool(type);
  const ResourcePool::Item* const item =
      port.pipeline.has_port_resources ? pool.find(id) : pool.claim(id);
  if (!item || (type != ResourceType::counter && !item->resource->is_configured))
    refuse(rules::flow_value_is_valid, "the shared {} {} {}",
           resource_names[static_cast<size_t>(type)], id,
           item ? "has not been set up" : "does not exist");
  return item->resource;
}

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

std::vector<ListElement> read_list(const doca_flow_ordered_list& list) {
  if (list.size > 64 || (list.size != 0 && !list.elements))
    refuse(rules::flow_value_is_valid, "list {} must have an array of at most 64 elements",
           list.idx);
  std::vector<ListElement> elements;
  for (const doca_flow_ordered_list_element& element : std::span(list.elements, list.size)) {
    if (element.type == DOCA_FLOW_ORDERED_LIST_ELEMENT_ACTIONS) {
      elements.emplace_back(
          ActionTemplate(element.actions, element.actions_mask, element.action_descs));
    } else if (element.type == DOCA_FLOW_ORDERED_LIST_ELEMENT_MONITOR && element.monitor) {
      elements.emplace_back(*element.monitor);
    } else if (element.type == DOCA_FLOW_ORDERED_LIST_ELEMENT_NAT64 && element.nat64) {
      elements.emplace_back(*element.nat64);
    } else if (element.type == DOCA_FLOW_ORDERED_LIST_ELEMENT_CRYPTO && element.crypto) {
      check_crypto(*element.crypto);
      elements.emplace_back(*element.crypto);
    } else {
      refuse(rules::flow_value_is_valid, "element {} of list {} is NULL, or of no known type",
             elements.size(), list.idx);
    }
  }
  return elements;
}

void add_list(Program& program, Port& port, std::span<const ListElement> pipe,
              const doca_flow_ordered_list& entry) {
  for (size_t index = 0; index < pipe.size(); ++index) {
    const doca_flow_ordered_list_element* const given =
        index < entry.size && entry.elements ? &entry.elements[index] : nullptr;
    const auto is_given = [given](doca_flow_ordered_list_element_type type) {
      return given && given->type == type;
    };
    if (const auto* actions = std::get_if<ActionTemplate>(&pipe[index])) {
      actions->add_steps(
          program, port,
          is_given(DOCA_FLOW_ORDERED_LIST_ELEMENT_ACTIONS) ? given->actions : nullptr, false);
    } else if (const auto* monitor = std::get_if<doca_flow_monitor>(&pipe[index])) {
      add_monitor(program, port, *monitor,
                  is_given(DOCA_FLOW_ORDERED_LIST_ELEMENT_MONITOR) ? given->monitor : nullptr,
                  true);
    } else if (const auto* crypto = std::get_if<doca_flow_crypto>(&pipe[index])) {
      const doca_flow_crypto values =
          is_given(DOCA_FLOW_ORDERED_LIST_ELEMENT_CRYPTO) && given->crypto ? *given->crypto
                                                                           : doca_flow_crypto{};
      add_decryption(program, port, *crypto, values);
      add_encryption(program, port, *crypto, values);
    } else {
      add_nat64(program, std::get<doca_flow_nat64_action>(pipe[index]));
    }
  }
}

wire::Rss rss_of(const doca_flow_resource_rss_cfg& config, const wire::RssKey& key) {
  if (!config.queues_array || config.nr_queues < 1 || config.nr_queues > UINT16_MAX)
    refuse(rules::flow_value_is_valid, "RSS has {} queues{}", config.nr_queues,
           config.queues_array ? "" : ", and a NULL array");
  const uint32_t flags = config.outer_flags != 0 ? config.outer_flags : config.inner_flags;
  const auto ends = [flags](uint32_t both, uint32_t source) {
    return flags & both ? wire::Rss::both : static_cast<wire::Rss::Ends>(flags / source & 3);
  };
  return {{config.queues_array, config.queues_array + config.nr_queues},
          config.outer_flags != 0 ? wire::Layer::outer : wire::Layer::inner,
          ends(DOCA_FLOW_RSS_IPV4, DOCA_FLOW_RSS_IPV4_SRC),
          ends(DOCA_FLOW_RSS_IPV6, DOCA_FLOW_RSS_IPV6_SRC),
          ends(DOCA_FLOW_RSS_UDP, DOCA_FLOW_RSS_UDP_SRC),
          ends(DOCA_FLOW_RSS_TCP, DOCA_FLOW_RSS_TCP_SRC),
          (flags & DOCA_FLOW_RSS_ESP) != 0,
          config.rss_hash_func == DOCA_FLOW_RSS_HASH_FUNCTION_SYMMETRIC_TOEPLITZ,
          key};
}

Resource resource_of(ResourceType type, const doca_flow_shared_resource_cfg& config,
                     const Pipeline& pipeline) {
  switch (type) {
    case ResourceType::meter: return {.meter = meter_of(config.meter_cfg)};
    case ResourceType::rss: return {.rss = rss_of(config.rss_cfg, pipeline.rss_key)};
    case ResourceType::encap: return {.headers = headers_of(config.encap_cfg, config.encap_cfg)};
    case ResourceType::decap: return {.headers = headers_of(config.decap_cfg, config.decap_cfg)};
    case ResourceType::ipsec_sa: return resource_of(config.ipsec_sa_cfg);
    case ResourceType::psp: return resource_of(config.psp_cfg);
    case ResourceType::mirror: return {.mirror = mirror_of(config.removed_mirror_cfg, pipeline)};
    case ResourceType::counter: break;
  }
  return {};
}

bool is_changeable(const doca_flow_fwd* forward) {
  switch (forward ? forward->type : DOCA_FLOW_FWD_NONE) {
    case DOCA_FLOW_FWD_PORT: return is_left_open(forward->port_id);
    case DOCA_FLOW_FWD_PIPE: return !forward->next_pipe;
    case DOCA_FLOW_FWD_HASH_PIPE:
      return !forward->hash_pipe.pipe || is_left_open(number_in(forward->hash_pipe.algorithm));
    case DOCA_FLOW_FWD_ORDERED_LIST_PIPE:
      return !forward->ordered_list_pipe.pipe || is_left_open(forward->ordered_list_pipe.idx);
    case DOCA_FLOW_FWD_RSS:
      return forward->rss_type == DOCA_FLOW_RESOURCE_TYPE_SHARED
                 ? is_left_open(forward->shared_rss_id)
                 : forward->rss.nr_queues == -1;
    case DOCA_FLOW_FWD_DROP:
    case DOCA_FLOW_FWD_TARGET: return false;
    default: return true;
  }
}

Forward forward_of(Port& port, const doca_flow_fwd* forward) {
  Forward made;
  switch (forward ? forward->type : DOCA_FLOW_FWD_NONE) {
    case DOCA_FLOW_FWD_NONE: break;
    case DOCA_FLOW_FWD_DROP: return {Forward::To::drop};
    case DOCA_FLOW_FWD_TARGET: return {Forward::To::kernel};
    case DOCA_FLOW_FWD_PIPE: return into_pipe(forward->next_pipe, std::nullopt);
    case DOCA_FLOW_FWD_PORT:
      if (!port.pipeline.port(forward->port_id))
        refuse(rules::flow_value_is_valid, "the forward is to port {}, which has not been started",
               forward->port_id);
      return {.to = Forward::To::port, .number = forward->port_id};
    case DOCA_FLOW_FWD_RSS:
      return {.to = Forward::To::rss,
              .number = forward->rss_type == DOCA_FLOW_RESOURCE_TYPE_SHARED
                            ? port.pipeline.number_of(
                                  shared_resource(port, ResourceType::rss, forward->shared_rss_id))
                            : port.pipeline.number_of(rss_of(forward->rss, port.pipeline.rss_key))};
    case DOCA_FLOW_FWD_ORDERED_LIST_PIPE:
      made = into_pipe(forward->ordered_list_pipe.pipe, Pipe::Type::ordered_list);
      made.number = forward->ordered_list_pipe.idx;
      break;
    case DOCA_FLOW_FWD_HASH_PIPE:
      made = into_pipe(forward->hash_pipe.pipe, Pipe::Type::hash);
      if (const uint32_t algorithm = number_in(forward->hash_pipe.algorithm); algorithm != 0) {
        if (!std::has_single_bit(algorithm) || (algorithm & made.pipe.get()->shape.spreads) == 0)
          refuse(rules::flow_value_is_valid, "{} was not made with the algorithm {:#x}",
                 made.pipe.get()->title(), algorithm);
        made.spread = static_cast<Spread>(std::countr_zero(algorithm));
      }
      break;
    default:
      refuse(rules::flow_value_is_valid, "the type of the forward is {}", number_in(forward->type));
  }
  return made;
}

}  // namespace softdpu::flow
