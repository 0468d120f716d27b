// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "doca/flow/api/library.hpp"

namespace softdpu::flow {

struct PipeSettings {
  Ref<StartedPort> port;
  Pipe::Shape shape;
  MatchCopy match, mask;
  std::vector<ActionTemplate> actions;
  doca_flow_monitor monitor{};
  std::map<uint32_t, std::vector<ListElement>> lists;
  bool is_resizable = false;
  uint8_t congestion_percent = 100;
  std::set<uint16_t> excluded_queues;
  void* user_context = nullptr;
};

/// What a program says of an entry. Each type of pipe uses some of it.
struct EntryRequest {
  uint16_t queue;
  const doca_flow_match *match = nullptr, *mask = nullptr;
  const doca_flow_match_condition* condition = nullptr;
  uint32_t slot = 0, priority = 0;
  uint8_t action_template = 0;
  const doca_flow_actions *actions = nullptr, *actions_mask = nullptr;
  const doca_flow_action_descs* descriptors = nullptr;
  const doca_flow_ordered_list* list = nullptr;
  const doca_flow_monitor* monitor = nullptr;
  const doca_flow_fwd* forward = nullptr;
  uint32_t flags = 0;
  void* user_context = nullptr;
};

/// A pipe, with what its entries are made from. Every Pipe is one of these.
class DefinedPipe : public Pipe {
 public:
  struct Age {
    QueuedEntry& entry;
    uint32_t seconds;   // 0 if it never ages
    uint32_t last_use;  // in tenths of a second
  };

  static Result<DefinedPipe*> create(const PipeSettings& settings, const doca_flow_fwd* forward,
                                     const doca_flow_fwd* miss);
  static void remove(Entry& entry, uint16_t queue, uint32_t flags);

  DefinedPipe(StartedPort& owner, const PipeSettings& settings);

  StartedPort& home() const { return static_cast<StartedPort&>(port); }

  /// Stores the entry in `result`, if that is not null, before any callback runs.
  void add(Type type, const EntryRequest& request, doca_flow_pipe_entry** result);
  void update(Type type, Entry& entry, const EntryRequest& request);
  void set_miss(const doca_flow_fwd* forward);
  Result<uint32_t> hash_for(const doca_flow_match& match) const;

  Status resize(uint8_t percent, doca_flow_pipe_resize_nr_entries_changed_cb on_size,
                doca_flow_pipe_resize_entry_relocate_cb on_move);
  /// Does nothing if the pipe has gone.
  static void go_on_resizing(Ref<Pipe> pipe, uint16_t queue);
  void require_type(Type type) const;

  // These need the lock.
  bool is_being_resized() const { return !queues_to_resize_.empty(); }
  /// A warning, if the change fails.
  virtual Status carry_out(QueuedEntry& entry, Change& change);
  /// Ends an entry that has been removed.
  virtual void discard(QueuedEntry& entry) { destroy(static_cast<Entry&>(entry)); }
  virtual size_t entry_count() const { return entries().size(); }
  virtual Age age_of(size_t index) const;

 protected:
  [[gnu::noinline]] Forward checked_forward(const doca_flow_fwd* forward);
  const ActionTemplate& template_for(uint8_t index) const;

 private:
  virtual void define(const doca_flow_fwd* forward);
  bool waits(uint32_t flags) const;
  /// `key` is already filled in if the pipe is basic.
  Entry& make_entry(const EntryRequest& request, Key& key);
  /// For a type of pipe whose entries have masks of their own.
  Pattern own_pattern(const EntryRequest& request, std::vector<Condition>& conditions,
                      uint32_t& priority) const;
  /// For any type but basic. It fills in the last three.
  [[gnu::noinline]] Key own_key(const EntryRequest& request, Group*& group,
                                std::vector<Condition>& conditions, uint32_t& priority);
  Behaviour behaviour_of(const EntryRequest& request, const std::vector<Condition>& conditions);
  [[gnu::noinline]] std::shared_ptr<const Program> make_program(
      const EntryRequest& request, const std::vector<Condition>& conditions);
  [[gnu::noinline]] void check_entry(const EntryRequest& request);
  bool is_newly_congested() const;
  /// Gives up the lock, and then runs the callbacks and reports the warnings that are due.
  [[gnu::noinline]] void report_addition(ChangeQueue& queue,
                                         Lock<LightMutex> lock) SOFTDPU_UNCHECKED_LOCKING;
  [[gnu::noinline]] void tell(doca_flow_pipe_op operation) const;

  PipeSettings settings_;
  Pattern pattern_;
  KeyMaker keys_;  // of a basic pipe's entries, or of what a hash pipe hashes
  // The rest is under the hub's lock.
  Group* sole_group_ = nullptr;  // unless its entries have masks of their own
  std::optional<Forward> fixed_forward_;
  std::vector<std::shared_ptr<const Program>>
      shared_programs_;  // by template; null until needed, or if it varies
  std::vector<Status> warnings_;
  unsigned checked_entries_ = 0;
  bool is_known_congested_ = false, is_known_unpaired_ = false;
  std::set<uint16_t> queues_to_resize_;
  doca_flow_pipe_resize_entry_relocate_cb on_move_ = nullptr;
};

}  // namespace softdpu::flow
