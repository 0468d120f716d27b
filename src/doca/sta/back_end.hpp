// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <vector>

#include "doca/sta/command.hpp"
#include "doca/sta/counters.hpp"
#include "doca/sta/direct_drive.hpp"
#include "doca/sta/fifo.hpp"
#include "doca/sta/queue_memory.hpp"

/// The engine as an NVMe host. All here is under its lock. Statistics may be read from any thread,
/// so these objects are pinned in calls.
namespace softdpu::sta {

class MainContext;

/// One NVMe controller.
struct BackEnd final : Object {
  static constexpr Kind kind{"STA back end"};
  static constexpr bool pinned_in_calls = true;

  explicit BackEnd(MainContext& context) : Object(kind), context(context) {}

  /// The least busy of the queues that have room, or null.
  BackEndQueue* choose_queue() const;
  bool has_open_queue() const;
  /// Whether a drive may yet land an abandoned write on the blocks of this one.
  bool could_undo(const Command& write) const;
  void remove_waiting(const Command& command) {
    backlog.remove(command);
    fenced.remove(command);
  }
  Status prepare_destroy();

  MainContext& context;
  std::vector<BackEndQueue*> queues;
  Fifo<Command> backlog;
  Fifo<Command> fenced;  // writes that wait for as long as could_undo() holds
};

/// An I/O queue pair of a back end.
class BackEndQueue final : public Object {
 public:
  static constexpr Kind kind{"STA back-end queue"};
  static constexpr bool pinned_in_calls = true;

  /// The blocks that a command writes; none for any other.
  struct Written {
    static Written by(const Command& command);
    bool overlaps(const Written& other) const;

    uint32_t nsid = 0, count = 0;
    uint64_t first = 0;
  };

  /// A command that the drive has, under the id that is its index.
  struct Entry {
    bool busy = false;
    bool overdue = false;
    Command* command = nullptr;  // null once it is abandoned
    Namespace* space = nullptr;  // null once it is overdue
    Block abandoned;             // the drive may still use it
    Clock::time_point since;
    Written written;  // once it is abandoned, and unless our own drive keeps the order
  };

  /// With `null_drive`, and no `direct` drive, commands succeed at once and reads give zeros.
  BackEndQueue(BackEnd& back_end, QueueMemory memory, DirectDrive::Claim direct, bool null_drive);

  const DirectDrive* direct() const { return direct_.get(); }
  /// Whether the drive is known to have the namespace with its block size, or cannot be asked.
  bool confirms(const Namespace& space) const;
  const void* address() const { return memory_.rings.sq; }

  size_t outstanding() const { return entries_.size() - vacant_.size(); }
  /// Those that have not timed out.
  size_t awaited() const { return outstanding() - overdue_; }
  /// Whether the queue may go. Our own drive is never given up on, as it would still use the
  /// memory.
  bool quiet() const { return direct_ ? outstanding() == 0 : awaited() == 0; }
  /// For a queue that is to go: once only commands that have timed out are left, ends those that it
  /// can.
  void abort_overdue() {
    if (direct_ && overdue_ != 0 && awaited() == 0) direct_->abort_unstarted();
  }
  bool has_room() const {
    return !closing && !vacant_.empty() && abandoned_bytes_ < limits::abandoned_per_queue &&
           overdue_bytes_ < limits::overdue_per_queue;
  }

  void submit(Command& command, const Staging& staging, Clock::time_point now);
  /// Rings the doorbell for what was submitted, and runs a direct drive.
  void notify_drive();

  /// Takes the next completion, if there is one. Call acknowledge() after the last.
  bool take(nvme::Completion& completion);
  void acknowledge();

  std::span<Entry> entries() { return entries_; }
  /// Null if the drive has no command with that id.
  Entry* find(uint16_t id) {
    return id < entries_.size() && entries_[id].busy ? &entries_[id] : nullptr;
  }
  /// The command goes on without waiting for the drive, and leaves its block behind.
  void abandon(Entry& entry, Block block);
  /// For an abandoned one.
  void mark_overdue(Entry& entry);
  /// Takes away the block that an abandoned command left, if any.
  Block reclaim(Entry& entry);
  void vacate(Entry& entry);
  bool could_undo(const Written& later) const;

  BackEnd& back_end;
  Counters counters{drive_count_names}, mapping{mapping_fact_names};
  bool closing = false;

 private:
  QueueMemory memory_;
  DirectDrive::Claim direct_;
  bool is_null_drive_;
  std::vector<Entry> entries_;
  std::vector<uint16_t> vacant_;
  uint32_t sq_tail_ = 0, rung_tail_ = 0, cq_head_ = 0;
  uint32_t overdue_ = 0, abandoned_writes_ = 0, abandoned_bytes_ = 0, overdue_bytes_ = 0;
};

}  // namespace softdpu::sta
