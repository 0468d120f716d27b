// SPDX-License-Identifier: Apache-2.0
// How a pipe's entries are made, changed and removed.

#include "doca/flow/api/defined_pipe.hpp"

namespace softdpu::flow {
namespace {

Condition condition_of(const doca_flow_match_condition& given, const doca_flow_match* match,
                       Pattern& pattern) {
  const auto& [a, b, width] = given.field_op;
  if (number_in(given.operation) > DOCA_FLOW_COMPARE_GE)
    refuse(rules::flow_value_is_valid, "the comparison is {}", number_in(given.operation));
  const NamedBits left = find_named_bits(a, width, Parts::defined_match);
  Condition condition{left.field, static_cast<Condition::Relation>(given.operation)};
  if (b.field_string) {
    condition.right = find_named_bits(b, left.field.width).field;
  } else {
    condition.constant = left.member.value(match) & ones(left.field.width);
    pattern.leave_out(left.member);
  }
  if (condition.reads(Header::time))
    refuse(rules::flow_feature_exists, "softdpu has no comparison with parser_meta.utc.time");
  return condition;
}

/// An ACL entry's protocol and ports, in place of what its pipe says of them.
void add_acl_transport(const EntryRequest& request, Pattern& pattern,
                       std::vector<Condition>& conditions) {
  std::erase_if(pattern.terms, [](const Pattern::Term& term) {
    return term.member.level == Member::Level::l4 || term.member.field.name.ends_with("l4_type");
  });
  const uint32_t protocol = Selectors::of(request.match).outer.l4;
  if (protocol == DOCA_FLOW_L4_TYPE_EXT_TCP || protocol == DOCA_FLOW_L4_TYPE_EXT_UDP)
    pattern.terms.push_back(
        {member_named("parser_meta.outer_l4_type"), ones(8),
         protocol == DOCA_FLOW_L4_TYPE_EXT_TCP ? DOCA_FLOW_L4_META_TCP : DOCA_FLOW_L4_META_UDP,
         false});
  for (const char* name : {"outer.transport.src_port", "outer.transport.dst_port"}) {
    const Member port = member_named(name);
    const Bits first = port.value(request.match), last = port.value(request.mask);
    if (last == 0) continue;
    if (first > last)
      refuse(rules::flow_value_is_valid, "the range of {} is from {} to {}", name, first, last);
    if (first == last) {
      pattern.terms.push_back({port, ones(16), first, false});
    } else {
      conditions.push_back({port.field, Condition::Relation::at_least, std::nullopt, first});
      conditions.push_back({port.field, Condition::Relation::at_most, std::nullopt, last});
    }
  }
}

}  // namespace

bool DefinedPipe::waits(uint32_t flags) const {
  if (home().library.settings.release < Release::v3_3) return (flags & 1) != 0;
  return (flags & DOCA_FLOW_ENTRY_FLAGS_WAIT_FOR_BATCH) != 0 &&
         (flags & DOCA_FLOW_ENTRY_FLAGS_NO_WAIT) == 0;
}

Pattern DefinedPipe::own_pattern(const EntryRequest& request, std::vector<Condition>& conditions,
                                 uint32_t& priority) const {
  Pattern pattern = shape.type == Type::control
                        ? Pattern::of_match(request.match, request.mask, geneve_options)
                        : pattern_;
  if (shape.type == Type::lpm) {
    Pattern::Term& address = pattern.terms.front();
    address.mask = address.member.value(request.mask);
    const Bits rest = ~address.mask & ones(address.member.field.width);
    if ((rest & (rest + 1)) != 0)
      refuse(rules::flow_value_is_valid, "the mask {} is not that of a prefix",
             address.member.field.text(address.mask));
    priority = std::popcount(static_cast<uint64_t>(rest)) +
               std::popcount(static_cast<uint64_t>(rest >> 64));
  } else if (shape.type == Type::acl) {
    for (Pattern::Term& term : pattern.terms) {
      if (term.is_address())
        term = {term.member, request.mask ? term.member.value(request.mask) : term.mask, 0, true};
    }
    add_acl_transport(request, pattern, conditions);
  } else if (request.condition) {
    conditions.push_back(condition_of(*request.condition, request.match, pattern));
  }
  pattern.fix(request.match);
  std::erase_if(pattern.terms, [](const Pattern::Term& term) { return term.mask == 0; });
  return pattern;
}

Behaviour DefinedPipe::behaviour_of(const EntryRequest& request,
                                    const std::vector<Condition>& conditions) {
  const ActionTemplate& actions = template_for(request.action_template);
  const Program* const common = shared_programs_[request.action_template].get();
  const Forward forward = fixed_forward_ ? *fixed_forward_ : checked_forward(request.forward);
  // The pipe outlives its entries, so they need not count their references.
  return {common && conditions.empty()
              ? std::shared_ptr<const Program>(std::shared_ptr<void>(), common)
              : make_program(request, conditions),
          actions.values_of(request.actions), forward};
}

std::shared_ptr<const Program> DefinedPipe::make_program(const EntryRequest& request,
                                                         const std::vector<Condition>& conditions) {
  const ActionTemplate& actions = template_for(request.action_template);
  Program program{conditions};
  bool shares = false;
  if (shape.type == Type::control) {
    if (request.monitor) add_monitor(program, port, *request.monitor, request.monitor, false);
    ActionTemplate(request.actions, request.actions_mask, request.descriptors)
        .add_steps(program, port, request.actions, false);
  } else if (shape.type == Type::ordered_list) {
    const auto list =
        request.list ? settings_.lists.find(request.list->idx) : settings_.lists.end();
    if (list == settings_.lists.end())
      refuse(rules::flow_value_is_valid, "the entry names none of the lists of {}", title());
    add_list(program, port, list->second, *request.list);
  } else {
    shares = program.conditions.empty() && !actions.varies() && !varies(settings_.monitor);
    add_monitor(program, port, settings_.monitor, request.monitor, false);
    actions.add_steps(program, port, request.actions, shares);
  }
  auto made = std::make_shared<const Program>(std::move(program));
  if (shares) shared_programs_[request.action_template] = made;
  return made;
}

Key DefinedPipe::own_key(const EntryRequest& request, Group*& group,
                         std::vector<Condition>& conditions, uint32_t& priority) {
  if (sole_group_) {
    if (request.slot >= shape.capacity)
      refuse(rules::flow_value_is_valid, "the index is {}, and {} has {} entries", request.slot,
             title(), shape.capacity);
    Key slot{};
    sole_group_->layout.put(slot.data(), 0, request.slot);
    return slot;
  }
  const Pattern pattern = own_pattern(request, conditions, priority);
  if (shape.type == Type::control && !request.condition)
    warnings_.push_back(pattern.check_selectors());
  group = &group_for(pattern.fields());
  return KeyMaker(pattern, group->layout).make({});
}

void DefinedPipe::check_entry(const EntryRequest& request) {
  ++checked_entries_;
  warnings_.push_back(pattern_.check_entry(request.match, "match"));
  // With several templates, programs fill in one struct for them all.
  if (settings_.actions.size() == 1)
    warnings_.push_back(settings_.actions[0].check_entry(request.actions));
}

Entry& DefinedPipe::make_entry(const EntryRequest& request, Key& key) {
  std::vector<Condition> conditions;
  uint32_t priority = request.priority;
  Group* group = sole_group_;
  if (shape.type != Type::basic) key = own_key(request, group, conditions, priority);
  Behaviour behaviour = behaviour_of(request, conditions);

  // The same code makes a pipe's entries, so the first few show its mistakes.
  constexpr unsigned entries_to_check = 16;
  if (shape.type == Type::basic && checked_entries_ < entries_to_check) check_entry(request);
  Entry& entry = add_entry(home().library.entry_handles, *group, key, std::move(behaviour));
  entry.priority = priority;
  entry.user_context = request.user_context;
  entry.queue = request.queue;
  entry.action_template = request.action_template;
  return entry;
}

[[gnu::flatten]] void DefinedPipe::add(Type type, const EntryRequest& request,
                                       doca_flow_pipe_entry** result) {
  require_type(type);
  ChangeQueue& queue = home().queue_for(request.queue, type);
  const Ref<Pipe> self = *this;  // which a callback may destroy
  if (queue.make_room() && !self.get()) throw Failure(handles::explain(self.handle(), kind));
  Key key = type == Type::basic ? keys_.make(request.match) : Key{};
  Lock lock(pipes_mutex());
  Entry& entry = make_entry(request, key);
  if (result) *result = entry.handle_as<doca_flow_pipe_entry*>();
  queue.push(entry, *this, DOCA_FLOW_ENTRY_OP_ADD);
  if (!waits(request.flags)) queue.apply();
  if (Status shortage = port.warn_if_short_of_resources(); shortage.breach())
    warnings_.push_back(std::move(shortage));
  if (type == Type::control || !warnings_.empty() || queue.has_warning() || is_newly_congested())
    report_addition(queue, std::move(lock));
}

bool DefinedPipe::is_newly_congested() const {
  return settings_.is_resizable && !is_known_congested_ &&
         uint64_t{100} * entries().size() >=
             uint64_t{settings_.congestion_percent} * shape.capacity;
}

void DefinedPipe::report_addition(ChangeQueue& queue, Lock<LightMutex> lock) {
  std::optional<Change> complete;
  if (shape.type == Type::control) {
    complete = queue.take_last();
    port.announce_if_ready();
  }
  const std::vector<Status> warnings = std::exchange(warnings_, {});
  const bool has_congested = is_newly_congested();
  is_known_congested_ |= has_congested;
  const Ref<Pipe> self = *this;  // which a callback may destroy
  lock.unlock();

  for (const Status& warning : warnings) warn(warning);
  warn(queue.take_warning());
  if (complete) queue.shared_from_this()->conclude(*complete);
  if (has_congested && self.get()) tell(DOCA_FLOW_PIPE_OP_CONGESTION_REACHED);
}

void DefinedPipe::update(Type type, Entry& entry, const EntryRequest& request) {
  require_type(type);
  if (&entry.group.pipe != this)
    refuse(rules::flow_value_is_valid, "{} is not in {}", entry.name(), title());
  ChangeQueue& queue = home().queue_for(request.queue, type);
  if (queue.room() == 0) throw Failure(DOCA_ERROR_AGAIN);
  const Lock lock(pipes_mutex());
  if (entry.is_leaving) refuse(rules::flow_value_is_valid, "{} is being removed", entry.name());
  const doca_flow_fwd none{};
  EntryRequest completed = request;
  if (type != Type::basic) completed.action_template = entry.action_template;
  if (!request.forward) completed.forward = &none;
  queue.push(
      entry, *this, DOCA_FLOW_ENTRY_OP_UPD,
      std::make_unique<Behaviour>(behaviour_of(completed, entry.behaviour.program->conditions)),
      !request.forward);
  if (!waits(request.flags)) queue.apply();
}

void DefinedPipe::remove(Entry& entry, uint16_t queue_number, uint32_t flags) {
  auto& pipe = static_cast<DefinedPipe&>(entry.group.pipe);
  ChangeQueue& queue = pipe.home().queue_for(queue_number, pipe.shape.type);
  {
    const Lock lock(pipes_mutex());
    if (entry.is_leaving)
      refuse(rules::flow_value_is_valid, "{} is already being removed", entry.name());
    queue.apply();  // its own addition may be waiting
    entry.is_leaving = true;
    queue.push(entry, pipe, DOCA_FLOW_ENTRY_OP_DEL);
    if (!pipe.waits(flags)) queue.apply();
  }
  queue.make_room();
}

[[gnu::flatten]] Status DefinedPipe::carry_out(QueuedEntry& queued, Change& asked) {
  auto& entry = static_cast<Entry&>(queued);
  if (asked.operation == DOCA_FLOW_ENTRY_OP_DEL) {
    uninstall(entry);
    return {};
  }
  if (asked.behaviour) {
    if (asked.keeps_forward) asked.behaviour->forward = entry.behaviour.forward;
    change(entry, std::move(*asked.behaviour));
  }
  if (const uint32_t seconds = entry.behaviour.program->aging_seconds)
    home().queue(entry.queue).start_aging(entry, seconds);
  return asked.behaviour ? Status{} : install(entry);
}

DefinedPipe::Age DefinedPipe::age_of(size_t index) const {
  Entry& entry = *entries()[index];
  return {entry, entry.behaviour.program->aging_seconds, entry.last_hit};
}

}  // namespace softdpu::flow
