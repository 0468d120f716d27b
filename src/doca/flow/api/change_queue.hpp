// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_flow_ct.h>

#include <vector>

#include "base/check/report.hpp"
#include "doca/flow/api/handles.hpp"
#include "doca/flow/pipes/port.hpp"

namespace softdpu::flow {

class DefinedPipe;

/// The hub's lock, which guards the ports and pipes. No callback runs under it.
inline LightMutex& pipes_mutex() { return wire::Hub::get().mutex(); }

/// Reports a warning, if that is what `status` is. Its place is the program's call.
inline void warn(const Status& status, Call where = "DOCA Flow") {
  if (status.breach()) report(where, status);
}

using EntryRef = handles::SlotRef<QueuedEntry>;

/// An addition, update or removal. Its pipe lasts at least as long as its entry.
struct Change {
  EntryRef entry;
  DefinedPipe* pipe;
  doca_flow_entry_op operation;
  std::unique_ptr<Behaviour> behaviour{};  // for an update
  bool keeps_forward = false;
  bool has_failed = false;
  // What the callbacks need of the entry, which they cannot read without the lock.
  bool wants_finalizing = false;
  void* user_context = nullptr;
};

/// The changes to entries that one thread has asked for, and has yet to hear of. A callback may add
/// to the queue, process it, or destroy any pipe or the port.
class ChangeQueue : public std::enable_shared_from_this<ChangeQueue> {
 public:
  struct Shape {
    uint16_t number;
    uint32_t depth;
    doca_flow_entry_process_cb on_entry;
    doca_flow_ct_entry_finalize_cb on_finalize;
  };

  ChangeQueue(Port& port, const Shape& shape) : port_(port), shape_(shape) {}

  size_t room() const { return shape_.depth - std::min<size_t>(length(), shape_.depth); }
  /// How many changes must be processed before room() is that much, or the whole queue.
  size_t excess_for(size_t wanted_room) const {
    const size_t may_stay = shape_.depth - std::min<size_t>(wanted_room, shape_.depth);
    return length() - std::min(length(), may_stay);
  }
  /// With no lock, as it may run callbacks. False if it had no need to.
  bool make_room() {
    if (room() != 0 || running_callbacks_ != 0) return false;
    process(length() - shape_.depth / 2);
    return true;
  }
  /// Runs up to that many callbacks, with no lock.
  [[gnu::noinline]] void process(size_t most);
  /// Runs the callback of a change from take_last(), with no lock.
  void conclude(const Change& change);
  int handle_aging(uint64_t most);

  // These need the lock.
  void push(QueuedEntry& entry, DefinedPipe& pipe, doca_flow_entry_op operation,
            std::unique_ptr<Behaviour> behaviour = {}, bool keeps_forward = false);
  /// A later change is to be reported in place of the entry's addition, if that still waits here.
  void withdraw_addition(const QueuedEntry& entry);
  [[gnu::noinline]] void apply();
  /// Of a queue that has been applied.
  Change take_last();
  /// The entry, which is of this queue, ages after that long with no hit.
  void start_aging(QueuedEntry& entry, uint32_t seconds);

  /// What apply() has had to say, for the caller to report with no lock.
  bool has_warning() const { return warning_.breach() != nullptr; }
  Status take_warning() { return std::exchange(warning_, {}); }

 private:
  size_t length() const { return changes_.size() - concluded_; }
  static void settle(Change& change);
  void drop_concluded();
  [[gnu::noinline]] void conclude_removal(const Change& change);
  void find_aged();
  void tell(EntryRef entry, bool has_failed, doca_flow_entry_op operation, void* user_context);

  const Ref<Port> port_;
  const Shape shape_;
  std::vector<Change> changes_;
  size_t concluded_ = 0, settled_ = 0, applied_ = 0;  // at the front; each is at most the next
  unsigned running_callbacks_ = 0;
  std::vector<EntryRef> aged_;
  bool is_in_aging_round_ = false;
  Status warning_;
  uint64_t next_due_ = UINT64_MAX;  // no entry ages before this tenth; under the lock
};

}  // namespace softdpu::flow
