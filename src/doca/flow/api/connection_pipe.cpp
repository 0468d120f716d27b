// SPDX-License-Identifier: Apache-2.0
#include "doca/flow/api/connection_pipe.hpp"

namespace softdpu::flow {
namespace {

/// Each of the reply's flags follows the origin's.
bool has_flag(uint32_t flags, doca_flow_ct_entry_flags of_origin, bool is_reply) {
  return (flags & of_origin << is_reply) != 0;
}

bool names(uint32_t flags, bool is_reply) {
  return has_flag(flags, DOCA_FLOW_CT_ENTRY_FLAGS_DIR_ORIGIN, is_reply);
}

constexpr uint32_t counter_flags = DOCA_FLOW_CT_ENTRY_FLAGS_COUNTER_ORIGIN |
                                   DOCA_FLOW_CT_ENTRY_FLAGS_COUNTER_REPLY |
                                   DOCA_FLOW_CT_ENTRY_FLAGS_COUNTER_SHARED;

template <class Match>
FiveTuple tuple_in(const Match& match, bool is_reversed) {
  constexpr size_t size = sizeof match.src_ip;
  FiveTuple tuple{.zone = match.metadata, .protocol = match.next_proto, .is_ipv6 = size == 16};
  auto* const bytes = reinterpret_cast<uint8_t*>(tuple.addresses.data());
  std::memcpy(bytes + (is_reversed ? size : 0), &match.src_ip, size);
  std::memcpy(bytes + (is_reversed ? 0 : size), &match.dst_ip, size);
  std::memcpy(&tuple.ports, &match.l4_port, sizeof tuple.ports);
  if (is_reversed) tuple.ports = std::rotl(tuple.ports, 16);
  return tuple;
}

template <class Match>
void write_match(const FiveTuple& tuple, Match& match) {
  constexpr size_t size = sizeof match.src_ip;
  const auto* const bytes = reinterpret_cast<const uint8_t*>(tuple.addresses.data());
  std::memcpy(&match.src_ip, bytes, size);
  std::memcpy(&match.dst_ip, bytes + size, size);
  std::memcpy(&match.l4_port, &tuple.ports, sizeof tuple.ports);
  match.metadata = tuple.zone;
  match.next_proto = tuple.protocol;
}

TrackingSettings tracking_of(const Library& library) {
  if (!library.tracking) refuse(rules::flow_is_initialised, "CT is not initialised");
  return *library.tracking;
}

}  // namespace

ConnectionPipe& ConnectionPipe::of(DefinedPipe& pipe) {
  pipe.require_type(Type::ct);
  return static_cast<ConnectionPipe&>(pipe);
}

ConnectionPipe::ConnectionPipe(StartedPort& owner, const PipeSettings& settings)
    : DefinedPipe(owner, settings), tracking_(tracking_of(owner.library)) {
  shape.capacity = tracking_.connections;
}

void ConnectionPipe::define(const doca_flow_fwd* forward) {
  std::vector<Forward> forwards{is_changeable(forward) ? Forward{} : checked_forward(forward)};
  forwards.insert(forwards.end(), port.connection_forwards.begin(), port.connection_forwards.end());
  connections = std::make_unique<ConnectionTable>(tracking_.views, std::move(forwards));
}

void ConnectionPipe::require_own(const Connection& connection) const {
  const std::span<Connection* const> all = connections->connections();
  if (connection.index >= all.size() || all[connection.index] != &connection)
    refuse(rules::flow_value_is_valid, "{} is not in {}", connection.name(), title());
}

void ConnectionPipe::require_added(const Connection& connection) const {
  require_own(connection);
  if (connection.flags == 0 || connection.is_leaving)
    throw Failure(misuse(rules::flow_value_is_valid, "{} {}", connection.name(),
                         connection.is_leaving ? "is being removed" : "has only been prepared")
                      .with_code(DOCA_ERROR_BAD_STATE));
}

FiveTuple ConnectionPipe::tuple_for(const ConnectionRequest& request, bool is_reply) const {
  const bool is_reversed = is_reply && !request.directions[1].match;
  const bool from_reply = is_reply && !is_reversed;
  const doca_flow_ct_match* const match = request.directions[from_reply].match;
  if (!match) refuse(rules::flow_value_is_valid, "the match is NULL");
  return connections->completed(
      has_flag(request.flags, DOCA_FLOW_CT_ENTRY_FLAGS_IPV6_ORIGIN, from_reply)
          ? tuple_in(match->ipv6, is_reversed)
          : tuple_in(match->ipv4, is_reversed),
      is_reply);
}

Result<ConnectionPipe::Prepared> ConnectionPipe::prepare(const ConnectionRequest& request) {
  home().queue_for(request.queue, Type::ct);
  const Lock lock(pipes_mutex());
  // The frame that the program has seen may be a reply.
  ConnectionRequest as_reply = request;
  as_reply.directions[1] = request.directions[0];
  as_reply.flags = (request.flags & DOCA_FLOW_CT_ENTRY_FLAGS_IPV6_ORIGIN) << 1;
  for (const FiveTuple& tuple : {tuple_for(request, false), tuple_for(as_reply, true)}) {
    Direction* const found = connections->find(tuple, tuple.hash());
    if (found && !Connection::of(*found).is_leaving)
      return Prepared{Connection::of(*found).handle(), true};
  }
  if ((request.flags & DOCA_FLOW_CT_ENTRY_FLAGS_ALLOC_ON_MISS) == 0)
    return Prepared{Handle::null, false};
  if (entry_count() >= shape.capacity) return DOCA_ERROR_FULL;
  Connection& connection = connections->add(home().library.connection_handles);
  connection.queue = request.queue;
  return Prepared{connection.handle(), false};
}

void ConnectionPipe::roll_back(Connection& connection) {
  const Lock lock(pipes_mutex());
  require_own(connection);
  if (connection.flags != 0)
    refuse(rules::flow_value_is_valid, "{} has been added, so remove it", connection.name());
  discard(connection);
}

Behaviour ConnectionPipe::behaviour_for(const doca_flow_ct_actions& actions, Side side) {
  const auto& data = actions.data;
  doca_flow_actions given{.meta = data.meta.flow, .outer = {.transport = data.l4_port}};
  given.meta.mark |= data.meta.mark;
  // The addresses of either version start where these do.
  std::ranges::copy(data.ip6.src_ip, given.outer.ip6.src_ip);
  std::ranges::copy(data.ip6.dst_ip, given.outer.ip6.dst_ip);

  const std::tuple key(data.action_idx, side, given.meta.mark != 0);
  auto setter = setters_.find(key);
  if (setter == setters_.end()) {
    Setter made{template_for(data.action_idx), {}};
    if (side != Side::reply) made.actions.also_set(tracking_.modify_masks[0]);
    if (side != Side::origin) made.actions.also_set(tracking_.modify_masks[1]);
    if (given.meta.mark != 0) made.actions.also_set({.mark = UINT32_MAX});
    made.actions.add_steps(made.program, port, nullptr, true);
    setter = setters_.emplace(key, std::move(made)).first;
  }
  // The pipe outlives its connections, so they need not count their references.
  return {{std::shared_ptr<void>(), &setter->second.program},
          setter->second.actions.values_of(Parts(&given).without_definitions()),
          {}};
}

ConnectionTable::Action& ConnectionPipe::shared_action(uint32_t handle) const {
  if (!connections->actions.has(handle) || !connections->actions[handle].is_shared)
    refuse(rules::flow_value_is_valid, "{} has no shared action {}", title(), handle);
  return connections->actions[handle];
}

void ConnectionPipe::set_behaviour(Connection& connection, const ConnectionRequest& request,
                                   std::array<bool, 2> which) {
  const auto type_for = [&](bool is_reply) {
    const doca_flow_ct_actions* const actions = request.directions[is_reply].actions;
    return which[is_reply] && actions ? number_in(actions->resource_type) : 0;
  };
  std::array<std::optional<Behaviour>, 2> own;
  for (const bool is_reply : {false, true}) {
    const DirectionRequest& given = request.directions[is_reply];
    if (which[is_reply] && given.forward >= connections->forwards.size())
      refuse(rules::flow_value_is_valid, "no forward had the handle {} when {} was made",
             given.forward, title());
    if (type_for(is_reply) == DOCA_FLOW_RESOURCE_TYPE_SHARED)
      shared_action(given.actions->action_handle);
    if (type_for(is_reply) == DOCA_FLOW_RESOURCE_TYPE_NON_SHARED)
      own[is_reply].emplace(behaviour_for(*given.actions, is_reply ? Side::reply : Side::origin));
  }
  for (const bool is_reply : {false, true}) {
    if (!which[is_reply]) continue;
    const DirectionRequest& given = request.directions[is_reply];
    uint32_t action = Direction::no_action;
    if (std::optional<Behaviour>& behaviour = own[is_reply])
      action = connections->actions.add({std::move(*behaviour)});
    if (type_for(is_reply) == DOCA_FLOW_RESOURCE_TYPE_SHARED)
      ++shared_action(action = given.actions->action_handle).users;
    connections->set_action(connection.direction(is_reply), action);
    connection.direction(is_reply).forward = static_cast<uint8_t>(given.forward);
  }
}

void ConnectionPipe::give(Connection& connection, const ConnectionRequest& request) {
  const std::array which{names(request.flags, false), names(request.flags, true)};
  std::array<FiveTuple, 2> tuples{};
  for (const bool is_reply : {false, true}) {
    if (!which[is_reply]) continue;
    if (connection.direction(is_reply).exists)
      refuse(rules::flow_value_is_valid, "{} already has its {}", connection.name(),
             is_reply ? "reply" : "origin");
    tuples[is_reply] = tuple_for(request, is_reply);
  }
  set_behaviour(connection, request, which);
  for (const bool is_reply : {false, true}) {
    if (which[is_reply]) connections->give(connection.direction(is_reply), tuples[is_reply]);
  }
  connection.flags |= request.flags;
}

void ConnectionPipe::push(Connection& connection, ChangeQueue& queue, doca_flow_entry_op operation,
                          uint32_t flags) {
  queue.push(connection, *this, operation);
  if (flags & DOCA_FLOW_CT_ENTRY_FLAGS_NO_WAIT) queue.apply();
}

void ConnectionPipe::add(Connection& connection, const ConnectionRequest& request) {
  ChangeQueue& queue = home().queue_for(request.queue, Type::ct);
  if (!names(request.flags, false) && !names(request.flags, true))
    refuse(rules::flow_value_is_valid, "the flags have neither DIR_ORIGIN nor DIR_REPLY");
  const Ref<Connection> kept = connection;
  queue.make_room();
  if (!kept.get()) throw Failure(handles::explain(kept.handle(), Connection::kind));
  Lock lock(pipes_mutex());
  require_own(connection);
  if (connection.flags != 0)
    refuse(rules::flow_value_is_valid, "{} has already been added", connection.name());
  give(connection, request);
  connection.queue = request.queue;
  connection.user_context = request.user_context;
  connection.aging_seconds = request.timeout;
  connection.wants_finalizing = (request.flags & DOCA_FLOW_CT_ENTRY_FLAGS_ENTRY_FINALIZE) != 0;
  if (request.flags & DOCA_FLOW_CT_ENTRY_FLAGS_STATS_UPDATES)
    watched_[request.queue][&connection] = 0;
  push(connection, queue, DOCA_FLOW_ENTRY_OP_ADD, request.flags);
  lock.unlock();
  warn(queue.take_warning());
}

void ConnectionPipe::add_direction(Connection& connection, uint16_t queue_number, uint32_t flags,
                                   const DirectionRequest& request) {
  ChangeQueue& queue = home().queue_for(queue_number, Type::ct);
  if (names(flags, false) == names(flags, true))
    refuse(rules::flow_value_is_valid, "the flags must have one of DIR_ORIGIN and DIR_REPLY");
  Lock lock(pipes_mutex());
  require_added(connection);
  give(connection, {queue_number, flags, {request, request}});
  queue.withdraw_addition(connection);
  push(connection, queue, DOCA_FLOW_ENTRY_OP_ADD, flags);
  lock.unlock();
  warn(queue.take_warning());
  queue.make_room();
}

void ConnectionPipe::update(Connection& connection, const ConnectionRequest& request) {
  ChangeQueue& queue = home().queue_for(request.queue, Type::ct);
  const auto is_meant = [&request](bool is_reply) {
    return names(request.flags, is_reply) || request.directions[is_reply].actions;
  };
  Lock lock(pipes_mutex());
  require_added(connection);
  set_behaviour(connection, request, {is_meant(false), is_meant(true)});
  connection.aging_seconds = request.timeout;
  connection.flags |= request.flags & counter_flags;
  push(connection, queue, DOCA_FLOW_ENTRY_OP_UPD, request.flags);
  lock.unlock();
  queue.make_room();
}

void ConnectionPipe::remove(Connection& connection, uint16_t queue_number, uint32_t flags) {
  ChangeQueue& queue = home().queue_for(queue_number, Type::ct);
  Lock lock(pipes_mutex());
  require_added(connection);
  queue.apply();  // its own addition may be waiting
  connection.is_leaving = true;
  push(connection, queue, DOCA_FLOW_ENTRY_OP_DEL, flags);
  lock.unlock();
  queue.make_room();
}

Status ConnectionPipe::carry_out(QueuedEntry& entry, Change& change) {
  auto& connection = static_cast<Connection&>(entry);
  if (change.operation == DOCA_FLOW_ENTRY_OP_DEL) {
    connections->uninstall(connection);
    return {};
  }
  home().queue(connection.queue).start_aging(connection, age_of(connection.index).seconds);
  const Direction* const duplicate =
      change.operation == DOCA_FLOW_ENTRY_OP_ADD ? connections->install(connection) : nullptr;
  return duplicate ? misuse(rules::flow_entry_goes_in, "{} already has a connection for {}",
                            title(), connections->tuple_of(*duplicate).text())
                   : Status{};
}

void ConnectionPipe::discard(QueuedEntry& entry) {
  auto& connection = static_cast<Connection&>(entry);
  if (connection.id != Connection::no_id) extras_.erase(connection.id);
  if (connection.flags & DOCA_FLOW_CT_ENTRY_FLAGS_STATS_UPDATES)
    watched_[connection.queue].erase(&connection);
  connections->destroy(connection);
}

DefinedPipe::Age ConnectionPipe::age_of(size_t index) const {
  Connection& connection = *connections->connections()[index];
  return {connection, tracking_.flags & DOCA_FLOW_CT_FLAG_NO_AGING ? 0 : connection.aging_seconds,
          connection.last_use()};
}

std::array<doca_flow_resource_query, 2> ConnectionPipe::counters_of(Connection& connection) const {
  std::array<doca_flow_resource_query, 2> counters{};
  const uint32_t flags = tracking_.flags & DOCA_FLOW_CT_FLAG_NO_COUNTER ? 0 : connection.flags;
  const bool is_shared = (flags & DOCA_FLOW_CT_ENTRY_FLAGS_COUNTER_SHARED) != 0;
  for (const Direction* direction : connection.directions()) {
    for (const bool is_reply : {false, true}) {
      const bool is_own = is_reply == direction->is_reply &&
                          has_flag(flags, DOCA_FLOW_CT_ENTRY_FLAGS_COUNTER_ORIGIN, is_reply);
      if (!is_shared && !is_own) continue;
      counters[is_reply].counter.total_pkts += direction->tally.frames;
      counters[is_reply].counter.total_bytes += direction->tally.bytes;
    }
  }
  return counters;
}

ConnectionPipe::Reading ConnectionPipe::read(Connection& connection) const {
  const Lock lock(pipes_mutex());
  require_own(connection);
  Reading reading{.counters = counters_of(connection), .flags = connection.flags};
  for (const Direction* direction : connection.directions()) {
    if (!direction->exists) continue;
    const FiveTuple tuple = connections->tuple_of(*direction);
    doca_flow_ct_match& match = reading.matches[direction->is_reply];
    tuple.is_ipv6 ? write_match(tuple, match.ipv6) : write_match(tuple, match.ipv4);
    reading.hashes[direction->is_reply] = direction->hash;
    if (tuple.is_ipv6) reading.flags |= DOCA_FLOW_CT_ENTRY_FLAGS_IPV6_ORIGIN << direction->is_reply;
  }
  const std::chrono::milliseconds idle(int64_t{100} *
                                       (tenths_of(Clock::now()) - connection.last_use()));
  reading.last_use = std::chrono::system_clock::to_time_t(std::chrono::system_clock::now() - idle);
  return reading;
}

ConnectionPipe::Extras& ConnectionPipe::extras_of(Connection& connection) {
  require_own(connection);
  if (connection.id == Connection::no_id)
    connection.id = extras_.add({&connection, std::vector<uint8_t>(tracking_.private_size)});
  return extras_[connection.id];
}

uint32_t ConnectionPipe::id_of(Connection& connection) {
  const Lock lock(pipes_mutex());
  return extras_of(connection).connection->id;
}

void* ConnectionPipe::private_data(Connection& connection) {
  const Lock lock(pipes_mutex());
  return extras_of(connection).private_data.data();
}

Connection& ConnectionPipe::with_id(uint32_t id) const {
  const Lock lock(pipes_mutex());
  if (!extras_.has(id)) refuse(rules::flow_value_is_valid, "{} has no connection {}", title(), id);
  return *extras_[id].connection;
}

Status ConnectionPipe::share(std::span<const doca_flow_ct_actions> actions, uint32_t* handles) {
  const Lock lock(pipes_mutex());
  if (shared_actions_ + actions.size() > tracking_.shared_actions) return DOCA_ERROR_EMPTY;
  std::vector<Behaviour> made;
  made.reserve(actions.size());
  for (const doca_flow_ct_actions& each : actions)
    made.push_back(behaviour_for(each, Side::either));
  for (Behaviour& each : made) *handles++ = connections->actions.add({std::move(each), 1, true});
  shared_actions_ += actions.size();
  return {};
}

void ConnectionPipe::update_shared(std::span<const doca_flow_ct_actions> actions,
                                   const uint32_t* handles) {
  const Lock lock(pipes_mutex());
  for (const doca_flow_ct_actions& each : actions)
    shared_action(*handles++).behaviour = behaviour_for(each, Side::either);
}

void ConnectionPipe::unshare(std::span<const uint32_t> handles) {
  const Lock lock(pipes_mutex());
  for (const uint32_t handle : handles) {
    if (handle == DOCA_FLOW_CT_ACTION_HANDLE_INVALID) continue;
    shared_action(handle).is_shared = false;
    connections->release_action(handle);
    --shared_actions_;
  }
}

}  // namespace softdpu::flow
