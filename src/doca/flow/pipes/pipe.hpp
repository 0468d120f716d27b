// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/api/object.hpp"
#include "doca/flow/actions/program.hpp"
#include "doca/flow/match/key_table.hpp"
#include "doca/flow/match/slab.hpp"

namespace softdpu::flow {

class ConnectionTable;
class Pipe;
class Port;
struct Entry;

enum class Spread : uint8_t { hash, random, identity, round_robin, flooding };

struct Forward {
  enum class To : uint8_t { nowhere, drop, kernel, port, pipe, rss };

  To to = To::nowhere;
  Spread spread{};  // into a hash pipe
  // a port's id, a slot of an ordered-list pipe, or one of the pipeline's RSS resources
  uint32_t number = 0;
  Ref<Pipe> pipe{};
};

/// Where copies of a frame go.
struct Mirror {
  struct Target {
    std::optional<NewHeaders> headers;
    Forward forward;
  };

  std::vector<Target> targets;
  Forward original;  // for an entry that has no forward
};

/// What an entry does with a frame that it matches.
struct Behaviour {
  std::shared_ptr<const Program> program;
  Words<2> values;
  Forward forward;
};

/// The entries of a pipe that match the same bits.
struct Group {
  Group(Pipe& owner, Layout fields);

  Pipe& pipe;
  const Layout layout;
  /// Its installed entries, but for those that are filed in `coarse`; and those of other groups
  /// that are filed here.
  KeyTable<Entry> table;
  uint32_t best_priority = 0;  // none in `table` is lower
  Group* coarse = nullptr;     // one that matches only some of these bits
};

/// What the entries of all pipes have, for their queues. All but `status` is under the hub's lock.
struct QueuedEntry : Object {
  static constexpr Kind kind{"Flow entry"};
  enum class State : uint8_t { in_process, success, error };

  explicit QueuedEntry(handles::Pool& handles) : Object(handles) {}

  void* user_context = nullptr;
  uint32_t index = 0;     // among its pipe's
  uint32_t last_hit = 0;  // or change, in tenths of a second
  uint16_t queue = 0;
  std::atomic<State> status{State::in_process};  // written under the lock; it orders nothing
  bool is_installed : 1 = false, has_aged : 1 = false, is_leaving : 1 = false,
                      wants_finalizing : 1 = false;
};

/// There may be millions, so it is kept to three cache lines, of which a frame needs the last two.
struct Entry final : QueuedEntry {
  static constexpr Kind kind{"Flow entry", &QueuedEntry::kind};

  Entry(handles::Pool& handles, Group& of, const Key& its_key, Behaviour&& its_behaviour)
      : QueuedEntry(handles),
        hash(hash_of(its_key.data(), of.layout.size())),
        group(of),
        key(its_key, of.layout.size()),
        behaviour(std::move(its_behaviour)) {}

  Group& filed_in() const { return is_coarse ? *group.coarse : group; }
  bool matches(const Packet& packet) const {
    const auto holds = [&packet](const Condition& condition) { return condition.holds(packet); };
    return group.layout.matches(packet, key.data()) &&
           std::ranges::all_of(behaviour.program->conditions, holds);
  }

  uint32_t hash;  // in the table of filed_in()
  bool is_coarse = false;
  uint8_t action_template = 0;
  uint32_t priority = 0;  // the lowest wins
  Group& group;
  const Words<4> key;
  Behaviour behaviour;
  Tally tally;
};

static_assert(sizeof(Entry) == 3 * cache_line);

inline uint32_t tenths_of(Clock::time_point time) {
  return static_cast<uint32_t>(time.time_since_epoch() / std::chrono::milliseconds(100));
}

/// Every type of pipe is a list of groups, which are tried in the order of their best priorities.
/// A basic pipe has one group, and an LPM pipe one for each length of prefix. The key of a hash or
/// ordered-list pipe is the slot. A CT pipe has `connections` instead. All of it is under the hub's
/// lock.
class Pipe : public Object {
 public:
  static constexpr Kind kind{"Flow pipe"};
  enum class Type : uint8_t { basic, control, lpm, ct, acl, ordered_list, hash };
  static constexpr std::array type_names{"basic", "control",      "LPM", "CT",
                                         "ACL",   "ordered-list", "hash"};

  struct Shape {
    std::string name, label;
    Type type{};
    bool is_egress = false, is_secure = false, is_root = false, counts_misses = false;
    uint32_t capacity = 8192;
    uint32_t spreads = 1;  // a bit for each Spread
  };
  struct GeneveOption {
    int option_class;
    uint8_t type, words;
  };
  static constexpr Field slot_field{"slot", Header::facts, offsetof(wire::Facts, slot) * 8, 32};

  Pipe(Port& owner, Shape its_shape);
  ~Pipe() override;

  /// "pipe NAME", for messages.
  [[gnu::cold, gnu::noinline]] std::string title() const;
  const char* type_name() const { return type_names[static_cast<size_t>(shape.type)]; }

  bool has_priorities() const { return shape.type == Type::control || shape.type == Type::acl; }
  /// A forward to it.
  Forward entrance() {
    return {Forward::To::pipe, static_cast<Spread>(std::countr_zero(shape.spreads)), 0, this};
  }

  Group& group_for(std::vector<MaskedField> fields);
  /// The entry matches nothing until it is installed.
  Entry& add_entry(handles::Pool& handles, Group& group, const Key& key, Behaviour&& behaviour);
  /// A warning, if it cannot be.
  Status install(Entry& entry);
  void uninstall(Entry& entry);
  void destroy(Entry& entry);
  void change(Entry& entry, Behaviour behaviour);

  std::span<Entry* const> entries() const { return entries_.items(); }
  size_t size() const;
  bool has_had_entries() const { return has_had_entries_; }

  /// Finds what only some pipes look at.
  void prepare(Packet& packet) const;
  /// The groups whose tables have entries, by their best priorities.
  std::span<Group* const> searched() const { return searched_; }
  /// The slot of a hash pipe, by any Spread but flooding.
  uint32_t pick_slot(const wire::Journey& journey, Spread spread);

  Port& port;
  Shape shape;
  Layout hashed;
  std::vector<GeneveOption> geneve_options;  // by their place after Header::geneve_option
  Forward miss;
  Tally seen, missed;
  std::unique_ptr<ConnectionTable> connections;

 private:
  [[gnu::cold, gnu::noinline]] Status explain_duplicate(const Entry& entry) const;
  [[gnu::noinline]] void file_in_search_order(Group& group, uint32_t priority, bool is_new);

  std::vector<std::unique_ptr<Group>> groups_;
  std::vector<Group*> searched_;
  Slab<Entry> entries_;
  size_t installed_ = 0;
  uint32_t turn_ = 0;
  bool has_had_entries_ = false, reads_checks_ = false, reads_options_ = false;
};

}  // namespace softdpu::flow
