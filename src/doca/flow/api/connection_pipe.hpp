// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "doca/flow/api/defined_pipe.hpp"

namespace softdpu::flow {

/// What a program says of one direction of a connection.
struct DirectionRequest {
  const doca_flow_ct_match* match = nullptr;
  const doca_flow_ct_actions* actions = nullptr;
  uint32_t forward = 0;
};

struct ConnectionRequest {
  uint16_t queue;
  uint32_t flags;
  std::array<DirectionRequest, 2> directions;  // the origin, and the reply
  uint32_t timeout = 0;
  void* user_context = nullptr;
};

/// A CT pipe. Its functions take the hub's lock, and throw Failure.
class ConnectionPipe final : public DefinedPipe {
 public:
  struct Prepared {
    Handle entry;
    bool was_found;
  };
  struct Reading {
    std::array<doca_flow_ct_match, 2> matches;
    std::array<uint32_t, 2> hashes;
    std::array<doca_flow_resource_query, 2> counters;
    uint32_t flags;
    uint64_t last_use;  // in Unix time
  };

  static ConnectionPipe& of(DefinedPipe& pipe);
  /// Runs the callbacks of iterations and of counters, if `pipe` is still a CT pipe.
  static void report_on(Ref<Pipe> pipe, uint16_t queue, size_t most);

  ConnectionPipe(StartedPort& owner, const PipeSettings& settings);

  Result<Prepared> prepare(const ConnectionRequest& request);
  void roll_back(Connection& connection);
  void add(Connection& connection, const ConnectionRequest& request);
  void add_direction(Connection& connection, uint16_t queue, uint32_t flags,
                     const DirectionRequest& request);
  void update(Connection& connection, const ConnectionRequest& request);
  void remove(Connection& connection, uint16_t queue, uint32_t flags);

  Reading read(Connection& connection) const;
  uint32_t id_of(Connection& connection);
  void* private_data(Connection& connection);
  Connection& with_id(uint32_t id) const;
  void iterate(doca_flow_ct_pipe_iterate_cb callback, void* user_context);

  Status share(std::span<const doca_flow_ct_actions> actions, uint32_t* handles);
  void update_shared(std::span<const doca_flow_ct_actions> actions, const uint32_t* handles);
  void unshare(std::span<const uint32_t> handles);

 private:
  /// What only some connections have, under their `id`.
  struct Extras {
    Connection* connection;
    std::vector<uint8_t> private_data;
  };
  struct Iteration {
    doca_flow_ct_pipe_iterate_cb callback;
    void* user_context;
    std::vector<Ref<Connection>> left;
  };
  /// A template, with the metadata that a direction may set too.
  struct Setter {
    ActionTemplate actions;
    Program program;
  };
  enum class Side : uint8_t { origin, reply, either };

  void define(const doca_flow_fwd* forward) override;
  Status carry_out(QueuedEntry& entry, Change& change) override;
  void discard(QueuedEntry& entry) override;
  size_t entry_count() const override { return connections->connections().size(); }
  Age age_of(size_t index) const override;

  // These need the lock.
  void require_own(const Connection& connection) const;
  void require_added(const Connection& connection) const;
  FiveTuple tuple_for(const ConnectionRequest& request, bool is_reply) const;
  Behaviour behaviour_for(const doca_flow_ct_actions& actions, Side side);
  ConnectionTable::Action& shared_action(uint32_t handle) const;
  /// Sets the actions and forwards of these directions, or of none if it throws.
  void set_behaviour(Connection& connection, const ConnectionRequest& request,
                     std::array<bool, 2> which);
  void give(Connection& connection, const ConnectionRequest& request);
  Extras& extras_of(Connection& connection);
  std::array<doca_flow_resource_query, 2> counters_of(Connection& connection) const;
  void push(Connection& connection, ChangeQueue& queue, doca_flow_entry_op operation,
            uint32_t flags);

  static void go_on_iterating(Ref<Pipe> pipe, uint16_t queue, size_t most);
  static void report_counters(Ref<Pipe> pipe, uint16_t queue);

  const TrackingSettings tracking_;
  // The rest is under the hub's lock.
  std::map<std::tuple<uint8_t, Side, bool>, Setter> setters_;  // the last is whether it marks
  Numbered<Extras> extras_;
  size_t shared_actions_ = 0;
  std::map<uint16_t, Iteration> iterations_;  // by queue
  /// By queue: the connections with STATS_UPDATES, and the frames that were last reported of each.
  std::map<uint16_t, std::map<Connection*, uint64_t>> watched_;
};

}  // namespace softdpu::flow
