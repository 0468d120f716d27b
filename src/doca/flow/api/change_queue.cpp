// SPDX-License-Identifier: Apache-2.0
#include "doca/flow/api/change_queue.hpp"

#include "base/inject/faults.hpp"
#include "base/os/tsan.hpp"
#include "doca/flow/api/defined_pipe.hpp"

namespace softdpu::flow {

void ChangeQueue::push(QueuedEntry& entry, DefinedPipe& pipe, doca_flow_entry_op operation,
                       std::unique_ptr<Behaviour> behaviour, bool keeps_forward) {
  entry.status.store(QueuedEntry::State::in_process, std::memory_order_relaxed);
  changes_.push_back({entry, &pipe, operation, std::move(behaviour), keeps_forward});
}

void ChangeQueue::withdraw_addition(const QueuedEntry& entry) {
  for (size_t index = changes_.size(); index-- > settled_;) {
    Change& change = changes_[index];
    if (change.entry.get() != &entry) continue;
    if (change.operation == DOCA_FLOW_ENTRY_OP_ADD && !change.has_failed) change.entry = {};
    return;
  }
}

void ChangeQueue::apply() {
  static const bool has_faults = faults::has_rule_for(FaultRule::Subject::entry);
  for (; applied_ < changes_.size(); ++applied_) {
    Change& change = changes_[applied_];
    QueuedEntry* const entry = change.entry.get();
    if (!entry) continue;
    DefinedPipe& pipe = *change.pipe;
    if (has_faults && change.operation != DOCA_FLOW_ENTRY_OP_DEL &&
        faults::inject(FaultRule::Subject::entry, pipe.shape.name.c_str()).code != DOCA_SUCCESS) {
      change.has_failed = true;
    } else if (change.operation == DOCA_FLOW_ENTRY_OP_ADD && entry->is_leaving) {
      continue;  // another queue has removed it
    } else if (Status outcome = pipe.carry_out(*entry, change); outcome.breach()) {
      change.has_failed = true;
      warning_ = std::move(outcome);
    }
    change.has_failed |= change.operation == DOCA_FLOW_ENTRY_OP_UPD && !entry->is_installed;
  }
}

void ChangeQueue::start_aging(QueuedEntry& entry, uint32_t seconds) {
  entry.last_hit = tenths_of(Clock::now());
  entry.has_aged = false;
  if (seconds != 0) next_due_ = std::min(next_due_, entry.last_hit + uint64_t{10} * seconds);
}

void ChangeQueue::settle(Change& change) {
  QueuedEntry* const entry = change.entry.get();
  if (!entry) return;
  entry->status.store(change.has_failed ? QueuedEntry::State::error : QueuedEntry::State::success,
                      std::memory_order_relaxed);
  change.user_context = entry->user_context;
  change.wants_finalizing = entry->wants_finalizing;
}

Change ChangeQueue::take_last() {
  Change change = std::move(changes_.back());
  changes_.pop_back();
  --applied_;
  settle(change);
  return change;
}

void ChangeQueue::tell(EntryRef entry, bool has_failed, doca_flow_entry_op operation,
                       void* user_context) {
  if (!shape_.on_entry) return;
  const tsan::InProgram programs;
  ++running_callbacks_;
  shape_.on_entry(entry.readable<doca_flow_pipe_entry>(), shape_.number,
                  has_failed ? DOCA_FLOW_ENTRY_STATUS_ERROR : DOCA_FLOW_ENTRY_STATUS_SUCCESS,
                  operation, user_context);
  --running_callbacks_;
}

void ChangeQueue::conclude(const Change& change) {
  if (!change.entry.get()) return;
  tell(change.entry, change.has_failed, change.operation, change.user_context);
  if (change.operation == DOCA_FLOW_ENTRY_OP_DEL) conclude_removal(change);
}

void ChangeQueue::conclude_removal(const Change& change) {
  Lock lock(pipes_mutex());
  if (change.wants_finalizing && shape_.on_finalize && change.entry.get()) {
    auto* const pipe = change.pipe->handle_as<doca_flow_pipe*>();
    lock.unlock();
    {
      const tsan::InProgram programs;
      shape_.on_finalize(pipe, change.entry.readable<doca_flow_pipe_entry>(), shape_.number,
                         change.user_context);
    }
    lock.lock();
  }
  if (QueuedEntry* const entry = change.entry.get()) change.pipe->discard(*entry);
}

/// Only once they are half of the queue, so that a change is moved once on average.
void ChangeQueue::drop_concluded() {
  if (concluded_ < length()) return;
  const size_t count = std::exchange(concluded_, 0);
  changes_.erase(changes_.begin(), changes_.begin() + static_cast<ptrdiff_t>(count));
  settled_ -= count;
  applied_ -= count;
}

[[gnu::flatten]] void ChangeQueue::process(size_t most) {
  if (length() == 0) return;
  const std::shared_ptr<ChangeQueue> self = shared_from_this();
  {
    const Lock lock(pipes_mutex());
    apply();
    if (Port* const port = port_.get()) port->announce_if_ready();
    most = std::min(most, applied_ - concluded_);
    for (; settled_ < concluded_ + most; ++settled_) settle(changes_[settled_]);
  }
  warn(take_warning());
  for (; most != 0 && concluded_ != settled_; --most) {
    const Change change = std::move(changes_[concluded_++]);  // a callback may move the rest
    conclude(change);
  }
  drop_concluded();
}

void ChangeQueue::find_aged() {
  constexpr size_t slice = 4096;  // frames wait while the lock is held
  const uint32_t now = tenths_of(Clock::now());
  Lock lock(pipes_mutex());
  // The last hit may have come late in its tenth.
  if (now <= next_due_ || !port_.get()) return;
  next_due_ = UINT64_MAX;
  std::vector<Ref<Pipe>> pipes;
  for (const auto& pipe : port_.get()->pipes()) pipes.emplace_back(*pipe);
  for (const Ref<Pipe>& each : pipes) {
    // From the back: a removal in between moves the last entry forward, and that has been seen.
    for (size_t index = SIZE_MAX; index != 0 && each.get();) {
      const auto& pipe = static_cast<const DefinedPipe&>(*each.get());
      index = std::min(index, pipe.entry_count());
      for (const size_t end = index - std::min(index, slice); index != end;) {
        const auto [entry, seconds, last_use] = pipe.age_of(--index);
        if (seconds == 0 || entry.queue != shape_.number || !entry.is_installed || entry.has_aged)
          continue;
        const uint64_t due = last_use + uint64_t{10} * seconds;
        if (now > due && entry.status != QueuedEntry::State::in_process) {
          entry.has_aged = true;
          aged_.emplace_back(entry);
        } else {
          next_due_ = std::min(next_due_, due);
        }
      }
      lock.unlock();
      lock.lock();
    }
  }
}

int ChangeQueue::handle_aging(uint64_t most) {
  const std::shared_ptr<ChangeQueue> self = shared_from_this();
  if (!std::exchange(is_in_aging_round_, true)) find_aged();
  int count = 0;
  while (!aged_.empty() && (most == 0 || static_cast<uint64_t>(count) < most)) {
    const EntryRef next = aged_.back();
    aged_.pop_back();
    Lock lock(pipes_mutex());
    const QueuedEntry* const entry = next.get();
    if (!entry || !entry->has_aged || entry->status == QueuedEntry::State::in_process)
      continue;  // it is being removed or renewed
    void* const user_context = entry->user_context;
    lock.unlock();
    ++count;
    tell(next, false, DOCA_FLOW_ENTRY_OP_AGED, user_context);
  }
  is_in_aging_round_ = count != 0;
  return count != 0 ? count : -1;
}

}  // namespace softdpu::flow
