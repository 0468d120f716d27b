// SPDX-License-Identifier: Apache-2.0
// The calls for a CT pipe and its connections.

#include "doca/flow/api/connection_pipe.hpp"

using namespace softdpu;
using namespace softdpu::flow;

namespace {

using ActionArray = api::Required<const doca_flow_ct_actions*>;
using HandleArray = api::Required<uint32_t*>;

Status register_forwards(const StartedPort& port, uint32_t count,
                         api::Required<doca_flow_fwd*> forwards, HandleArray handles) {
  const Lock lock(pipes_mutex());
  Port& home = port.home();
  if (std::ranges::any_of(home.pipes(),
                          [](const auto& pipe) { return pipe->connections != nullptr; }))
    return misuse(rules::flow_value_is_valid, "forwards are registered before the CT pipe is made")
        .with_code(DOCA_ERROR_BAD_STATE);
  std::vector<Forward> all = home.connection_forwards;
  require_within("the number of forwards", count, 1, UINT8_MAX - all.size());
  for (uint32_t index = 0; index < count; ++index) {
    all.push_back(forward_of(home, &forwards.pointer[index]));
    handles.pointer[index] = static_cast<uint32_t>(all.size());
  }
  home.connection_forwards = std::move(all);
  return {};
}

void process_connections(StartedPort& port, uint16_t queue, uint32_t least_room, uint32_t most,
                         uint32_t* room) {
  const Ref<StartedPort> kept = port;  // which a callback may stop
  const std::vector<Ref<Pipe>> pipes = port.pipes_now();
  const auto excess = static_cast<uint32_t>(port.queue(queue).excess_for(least_room));
  port.process(queue, most == 0 ? 0 : std::max(most, excess));
  for (const Ref<Pipe>& pipe : pipes)
    ConnectionPipe::report_on(pipe, queue, most == 0 ? SIZE_MAX : most);
  if (room) *room = kept.get() ? static_cast<uint32_t>(port.queue(queue).room()) : 0;
}

/// Before 3.3, NULL names the first CT pipe.
doca_flow_pipe* named_pipe(doca_flow_pipe* given) {
  const Library* const library = given ? nullptr : Library::find();
  if (!library || library->settings.release >= Release::v3_3) return given;
  const Lock lock(pipes_mutex());
  for (const Port* port : library->settings.pipeline.ports) {
    for (const auto& pipe : port->pipes()) {
      if (pipe->connections) return pipe->handle_as<doca_flow_pipe*>();
    }
  }
  return nullptr;
}

/// Runs `body` on a CT pipe and one of its entries.
template <class Body>
doca_error_t on_connection(Call function, doca_flow_pipe* pipe, doca_flow_pipe_entry* entry,
                           Body body) {
  return api::call(
      function,
      [&body](DefinedPipe& found, Connection& connection) {
        return body(ConnectionPipe::of(found), connection);
      },
      named_pipe(pipe), entry);
}

template <class Value>
void store_if_wanted(Value* place, const std::type_identity_t<Value>& value) {
  if (place) *place = value;
}

doca_error_t read_entry(Call function, doca_flow_pipe* pipe, doca_flow_pipe_entry* entry,
                        std::array<doca_flow_ct_match*, 2> matches, uint64_t* flags,
                        std::array<uint32_t*, 2> hashes) {
  return on_connection(function, pipe, entry, [&](ConnectionPipe& found, Connection& connection) {
    const ConnectionPipe::Reading reading = found.read(connection);
    store_if_wanted(flags, reading.flags);
    for (const bool is_reply : {false, true}) {
      store_if_wanted(matches[is_reply], reading.matches[is_reply]);
      store_if_wanted(hashes[is_reply], reading.hashes[is_reply]);
    }
  });
}

}  // namespace

doca_error_t doca_flow_ct_fwd_register(doca_flow_port* port, uint32_t fwd_count,
                                       doca_flow_fwd fwd[], uint32_t fwd_handle[]) {
  return api::call(__func__, register_forwards, port, fwd_count, fwd, fwd_handle);
}

doca_error_t doca_flow_ct_entry_prepare(uint16_t queue, doca_flow_pipe* pipe, uint32_t flags,
                                        doca_flow_ct_match* match_origin, uint32_t,
                                        doca_flow_ct_match*, uint32_t, doca_flow_pipe_entry** entry,
                                        bool* conn_found) {
  const auto prepare = [=](DefinedPipe& found, doca_flow_pipe_entry*& result) -> Status {
    const auto prepared = ConnectionPipe::of(found).prepare({queue, flags, {{{match_origin}}}});
    if (!prepared.ok()) return prepared.status();
    result = (*prepared).entry == Handle::null ? nullptr
                                               : spell<doca_flow_pipe_entry*>((*prepared).entry);
    store_if_wanted(conn_found, (*prepared).was_found);
    return {};
  };
  return api::call(__func__, prepare, named_pipe(pipe), entry);
}

doca_error_t doca_flow_ct_entry_prepare_rollback(uint16_t, doca_flow_pipe* pipe,
                                                 doca_flow_pipe_entry* entry) {
  return on_connection(__func__, pipe, entry, std::mem_fn(&ConnectionPipe::roll_back));
}

doca_error_t doca_flow_ct_add_entry(
    uint16_t queue, doca_flow_pipe* pipe, uint32_t flags, doca_flow_ct_match* match_origin,
    doca_flow_ct_match* match_reply, const doca_flow_ct_actions* actions_origin,
    const doca_flow_ct_actions* actions_reply, uint32_t fwd_handle_origin,
    uint32_t fwd_handle_reply, uint32_t timeout_s, void* usr_ctx, doca_flow_pipe_entry* entry) {
  return on_connection(__func__, pipe, entry, [&](ConnectionPipe& found, Connection& connection) {
    found.add(connection, {queue,
                           flags,
                           {{{match_origin, actions_origin, fwd_handle_origin},
                             {match_reply, actions_reply, fwd_handle_reply}}},
                           timeout_s,
                           usr_ctx});
  });
}

doca_error_t doca_flow_ct_entry_add_dir(uint16_t queue, doca_flow_pipe* pipe, uint32_t flags,
                                        doca_flow_ct_match* match,
                                        const doca_flow_ct_actions* actions, uint32_t fwd_handle,
                                        doca_flow_pipe_entry* entry) {
  return on_connection(__func__, pipe, entry, [&](ConnectionPipe& found, Connection& connection) {
    found.add_direction(connection, queue, flags, {match, actions, fwd_handle});
  });
}

doca_error_t doca_flow_ct_update_entry(uint16_t queue, doca_flow_pipe* pipe, uint32_t flags,
                                       doca_flow_pipe_entry* entry,
                                       const doca_flow_ct_actions* actions_origin,
                                       const doca_flow_ct_actions* actions_reply,
                                       uint32_t fwd_handle_origin, uint32_t fwd_handle_reply,
                                       uint32_t timeout_s) {
  return on_connection(__func__, pipe, entry, [&](ConnectionPipe& found, Connection& connection) {
    found.update(connection, {queue,
                              flags,
                              {{{nullptr, actions_origin, fwd_handle_origin},
                                {nullptr, actions_reply, fwd_handle_reply}}},
                              timeout_s});
  });
}

doca_error_t doca_flow_ct_rm_entry(uint16_t queue, doca_flow_pipe* pipe, uint32_t flags,
                                   doca_flow_pipe_entry* entry) {
  return on_connection(__func__, pipe, entry, [=](ConnectionPipe& found, Connection& connection) {
    found.remove(connection, queue, flags);
  });
}

doca_error_t doca_flow_ct_get_entry(uint16_t, doca_flow_pipe* pipe, uint32_t,
                                    doca_flow_pipe_entry* entry, doca_flow_ct_match* match_origin,
                                    doca_flow_ct_match* match_reply, uint64_t* entry_flags,
                                    uint32_t* hash_origin, uint32_t* hash_reply) {
  return read_entry(__func__, pipe, entry, {match_origin, match_reply}, entry_flags,
                    {hash_origin, hash_reply});
}

doca_error_t softdpu_flow_ct_get_entry_3_0(uint16_t, doca_flow_pipe* pipe, uint32_t,
                                           doca_flow_pipe_entry* entry,
                                           doca_flow_ct_match* match_origin,
                                           doca_flow_ct_match* match_reply, uint64_t* entry_flags) {
  return read_entry("doca_flow_ct_get_entry", pipe, entry, {match_origin, match_reply}, entry_flags,
                    {});
}

doca_error_t doca_flow_ct_query_entry(uint16_t, doca_flow_pipe* pipe, uint32_t,
                                      doca_flow_pipe_entry* entry,
                                      doca_flow_resource_query* stats_origin,
                                      doca_flow_resource_query* stats_reply, uint64_t* last_hit_s) {
  return on_connection(__func__, pipe, entry, [=](ConnectionPipe& found, Connection& connection) {
    const ConnectionPipe::Reading reading = found.read(connection);
    store_if_wanted(stats_origin, reading.counters[0]);
    store_if_wanted(stats_reply, reading.counters[1]);
    store_if_wanted(last_hit_s, reading.last_use);
  });
}

doca_error_t doca_flow_ct_pipe_iterate(doca_flow_pipe* pipe, doca_flow_ct_pipe_iterate_cb cb,
                                       void* iterate_usr_ctx) {
  const auto iterate = [=](DefinedPipe& found, api::Required<doca_flow_ct_pipe_iterate_cb> each) {
    ConnectionPipe::of(found).iterate(each, iterate_usr_ctx);
  };
  return api::call(__func__, iterate, named_pipe(pipe), cb);
}

doca_error_t doca_flow_ct_entries_process(doca_flow_port* port, uint16_t pipe_queue,
                                          uint32_t min_room, uint32_t max_processed_entries,
                                          uint32_t* queue_room) {
  return api::call(__func__, process_connections, port, pipe_queue, min_room, max_processed_entries,
                   queue_room);
}

uint32_t doca_flow_ct_entry_get_conn_id(uint16_t, doca_flow_pipe* pipe,
                                        doca_flow_pipe_entry* entry) {
  uint32_t id = UINT32_MAX;
  on_connection(__func__, pipe, entry, [&id](ConnectionPipe& found, Connection& connection) {
    id = found.id_of(connection);
  });
  return id;
}

void* doca_flow_ct_entry_get_priv_data(uint16_t, doca_flow_pipe* pipe,
                                       doca_flow_pipe_entry* entry) {
  void* data = nullptr;
  on_connection(__func__, pipe, entry, [&data](ConnectionPipe& found, Connection& connection) {
    data = found.private_data(connection);
  });
  return data;
}

doca_error_t doca_flow_ct_entry_get_by_id(uint16_t, doca_flow_pipe* pipe, uint32_t conn_id,
                                          doca_flow_pipe_entry** entry, void** priv_data) {
  const auto find = [=](DefinedPipe& found) {
    Connection& connection = ConnectionPipe::of(found).with_id(conn_id);
    store_if_wanted(entry, connection.handle_as<doca_flow_pipe_entry*>());
    store_if_wanted(priv_data, ConnectionPipe::of(found).private_data(connection));
  };
  return api::call(__func__, find, named_pipe(pipe));
}

doca_error_t doca_flow_ct_actions_add_shared(uint16_t, doca_flow_pipe* pipe,
                                             const doca_flow_ct_actions actions[],
                                             uint32_t nb_actions, uint32_t actions_handles[]) {
  const auto share = [nb_actions](DefinedPipe& found, ActionArray all, HandleArray handles) {
    return ConnectionPipe::of(found).share({all.pointer, nb_actions}, handles);
  };
  return api::call(__func__, share, named_pipe(pipe), actions, actions_handles);
}

doca_error_t doca_flow_ct_actions_update_shared(uint16_t, doca_flow_pipe* pipe,
                                                const doca_flow_ct_actions actions[],
                                                uint32_t nb_actions, uint32_t actions_handles[]) {
  const auto update = [nb_actions](DefinedPipe& found, ActionArray all, HandleArray handles) {
    ConnectionPipe::of(found).update_shared({all.pointer, nb_actions}, handles);
  };
  return api::call(__func__, update, named_pipe(pipe), actions, actions_handles);
}

doca_error_t doca_flow_ct_actions_rm_shared(uint16_t, doca_flow_pipe* pipe,
                                            uint32_t actions_handles[], uint32_t nb_actions) {
  const auto unshare = [nb_actions](DefinedPipe& found, HandleArray handles) {
    ConnectionPipe::of(found).unshare({handles.pointer, nb_actions});
  };
  return api::call(__func__, unshare, named_pipe(pipe), actions_handles);
}
