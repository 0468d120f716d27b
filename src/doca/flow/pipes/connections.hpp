// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "doca/flow/match/numbered.hpp"
#include "doca/flow/pipes/pipe.hpp"

namespace softdpu::flow {

/// What tells one direction of a connection from all others. Its numbers are as on the wire.
struct FiveTuple {
  using Addresses = std::array<uint64_t, 4>;  // the source, then the destination, then zeros

  uint32_t hash() const {
    Hasher hasher;
    for (size_t word = 0; word < (is_ipv6 ? addresses.size() : 1); ++word)
      hasher.add(addresses[word]);
    hasher.add(uint64_t{ports} << 32 | zone);
    hasher.add(protocol | is_ipv6 << 8 | view << 9);
    return hasher.finish();
  }
  std::string text() const;

  Addresses addresses;
  uint32_t ports, zone;
  uint8_t protocol;
  bool is_ipv6;
  uint8_t view;  // the one of the table's that it is read through
};

/// All that a frame needs of its connection.
struct Direction {
  static constexpr uint32_t no_action = UINT32_MAX;

  Tally tally;
  uint64_t addresses = 0;  // IPv4's; for IPv6, their number in the table
  uint32_t ports = 0, zone = 0;
  uint32_t hash = 0;
  uint32_t action = no_action;  // its number in the table
  uint32_t last_frame = 0;      // in tenths of a second
  uint8_t protocol = 0;
  uint8_t forward = 0;  // its number in the table
  bool is_ipv6 : 1 = false, is_reply : 1 = false;
  bool exists : 1 = false;    // the program has given it
  bool is_filed : 1 = false;  // no other has its tuple
  bool is_live : 1 = false;   // frames match it
};

struct OriginDirection : Direction {};
struct ReplyDirection : Direction {};

/// What both directions share. As a base before them, it fills QueuedEntry's padding.
struct ConnectionHead : QueuedEntry {
  using QueuedEntry::QueuedEntry;
  static constexpr uint32_t no_id = UINT32_MAX;

  uint32_t aging_seconds = 0;
  uint32_t flags = 0;  // the program's
  uint32_t id = no_id;
};

/// An entry of a CT pipe. With its handle and its places in the tables, it stays under 256 bytes.
struct Connection final : ConnectionHead, OriginDirection, ReplyDirection {
  static constexpr Kind kind{"CT entry", &QueuedEntry::kind};

  explicit Connection(handles::Pool& handles) : ConnectionHead(handles) {
    direction(true).is_reply = true;
  }

  static Connection& of(Direction& direction) {
    return direction.is_reply ? static_cast<Connection&>(static_cast<ReplyDirection&>(direction))
                              : static_cast<Connection&>(static_cast<OriginDirection&>(direction));
  }
  Direction& direction(bool is_reply) {
    if (is_reply) return static_cast<ReplyDirection&>(*this);
    return static_cast<OriginDirection&>(*this);
  }
  std::array<Direction*, 2> directions() { return {&direction(false), &direction(true)}; }
  uint32_t last_use() {
    return std::max({last_hit, direction(false).last_frame, direction(true).last_frame});
  }
};

static_assert(sizeof(Connection) <= 168);

/// The connections of a CT pipe. Under the hub's lock.
class ConnectionTable {
 public:
  /// Where in a frame the tuple of a direction is.
  struct View {
    bool operator==(const View&) const = default;

    wire::Layer layer{};
    unsigned zone_word = 0;  // of the metadata
    uint32_t zone_mask = 0;  // big-endian
  };
  /// Directions can share one.
  struct Action {
    Behaviour behaviour;
    uint32_t users = 1;  // the directions, and the program if it `is_shared`
    bool is_shared = false;
  };

  /// The views are the origin's and the reply's. Forward 0 is the pipe's.
  ConnectionTable(const std::array<View, 2>& views, std::vector<Forward> its_forwards)
      : forwards(std::move(its_forwards)),
        views_(views),
        view_count_(views[0] == views[1] ? 1 : 2) {}

  uint8_t view_count() const { return view_count_; }
  /// Fills in what a program's tuple lacks.
  FiveTuple completed(FiveTuple tuple, bool is_reply) const;
  FiveTuple tuple_of(const Direction& direction) const;
  FiveTuple tuple_of(const Packet& packet, uint8_t view) const;

  void prefetch(uint32_t hash) const { table_.prefetch(hash); }
  void fetch_candidate(uint32_t hash) const {
    table_.find(hash, [](const Direction& direction) {
      __builtin_prefetch(&direction.tally);
      __builtin_prefetch(&direction.protocol);
      return true;
    });
  }
  /// It may not be live yet.
  Direction* find(const FiveTuple& tuple, uint32_t hash) const;

  Connection& add(handles::Pool& handles) { return connections_.emplace(handles); }
  void give(Direction& direction, const FiveTuple& tuple);
  /// Takes over one use of the action, and gives up that of the old one.
  void set_action(Direction& direction, uint32_t action);
  void release_action(uint32_t action);
  /// The direction that is a duplicate, if one is. None of the new ones is then live.
  const Direction* install(Connection& connection);
  void uninstall(Connection& connection);
  void destroy(Connection& connection);

  std::span<Connection* const> connections() const { return connections_.items(); }

  const std::vector<Forward> forwards;
  Numbered<Action> actions;

 private:
  /// False if another has its tuple.
  bool file(Direction& direction);
  void forget(Direction& direction);

  const std::array<View, 2> views_;
  const uint8_t view_count_;
  Slab<Connection> connections_;
  KeyTable<Direction> table_;
  Numbered<FiveTuple::Addresses> ipv6_addresses_;
};

/// One frame's look-up in a CT pipe, in the steps of a Search.
class ConnectionSearch {
 public:
  void begin(const ConnectionTable& table, const Packet& packet, uint8_t view = 0) {
    table_ = &table;
    tuple_ = table.tuple_of(packet, view);
    hash_ = tuple_.hash();
    table.prefetch(hash_);
  }
  void fetch_candidate() const { table_->fetch_candidate(hash_); }
  bool go_on(const Packet& packet) {
    found_ = table_->find(tuple_, hash_);
    if (found_ && !found_->is_live) found_ = nullptr;
    if (found_ || tuple_.view + 1 == table_->view_count()) return false;
    begin(*table_, packet, 1);
    return true;
  }

  Direction* found() const { return found_; }

 private:
  const ConnectionTable* table_;
  FiveTuple tuple_;
  uint32_t hash_;
  Direction* found_;
};

}  // namespace softdpu::flow
