// SPDX-License-Identifier: Apache-2.0
#include "doca/dma/backlog.hpp"

#include "fabric/memory/remote_memory.hpp"

namespace softdpu::dma {
using core::mmap_has_stopped;

void Backlog::add(core::Task& task, std::span<const Move> copy, Status refusal) {
  {
    const Lock held(mutex_);
    const Clock::time_point due = chaos_ ? Clock::now() + chaos_.lateness() : Clock::time_point{};
    if (copy.empty()) steps_.push_back({{}, std::move(refusal), task, true});
    for (const Move& move : copy) steps_.push_back({move, {}, task, &move == &copy.back(), due});
  }
  run();
}

void Backlog::expect_completions() {
  {
    const Lock held(mutex_);
    if (steps_.empty()) return;
    expected_ = steps_.size();
  }
  run();
}

bool Backlog::is_clear() const {
  const Lock held(mutex_);
  return steps_.empty() && !halted_;
}

void Backlog::close() {
  const Lock held(mutex_);
  client_.cancel();
  steps_.clear();
  posted_ = expected_ = 0;
}

bool Backlog::progress() {
  bool worked = false;
  while (end_posted_write() || start_next()) worked = true;
  return worked;
}

bool Backlog::end_posted_write() {
  if (posted_ == 0) return false;
  const fabric::AccessError error = client_.end_oldest_write();
  if (error == fabric::AccessError::pending) return false;
  --posted_;
  const Move& move = steps_.front().move;
  const auto to = move.to.pin();
  if (error == fabric::AccessError::none) {
    end_oldest({});
  } else {
    end_oldest(to ? to->outcome_of(error, core::Use::write, {move.to_address, move.length})
                  : mmap_has_stopped());
  }
  return true;
}

/// Writes to one import follow each other without waiting. Anything else waits until it is oldest.
bool Backlog::start_next() {
  if (posted_ == steps_.size()) return false;
  const auto& [move, refusal, task, ends_copy, due] = steps_[posted_];
  if (chaos_ && !has_reached(posted_ < expected_ ? due : due + Chaos::if_unexpected)) return false;
  const auto to = move.to.pin(), from = move.from.pin();
  const std::byte* source = from ? from->local(move.from_address) : nullptr;
  const bool writes_to_owner = source && to && to->memory().remote;
  if (posted_ != 0 && !(writes_to_owner && move.to == steps_.front().move.to)) return false;

  Status outcome = DOCA_ERROR_AGAIN;
  if (halted_) {
    outcome = DOCA_ERROR_IO_FAILED;
  } else if (!to || !from) {
    outcome = refusal.ok() ? mmap_has_stopped() : refusal;
  } else if (!source) {
    outcome = relay(move, *to, *from);
  } else if (!client_.is_busy()) {
    outcome = to->store(move.to_address, {source, move.length}, nullptr);
  }
  if (outcome.code() == DOCA_ERROR_AGAIN && writes_to_owner) {
    const fabric::AccessError error =
        to->memory().remote->post_write(move.to_address, {source, move.length}, client_);
    if (error == fabric::AccessError::none) return ++posted_;
    if (posted_ != 0) return false;
    outcome = to->outcome_of(error, core::Use::write, {move.to_address, move.length});
  }
  if (outcome.code() == DOCA_ERROR_AGAIN) return false;
  end_oldest(outcome);
  return true;
}

/// For a source that is an import.
Status Backlog::relay(const Move& move, const core::Registration& to,
                      const core::Registration& from) {
  if (std::byte* local = to.local(move.to_address))
    return from.load(move.from_address, {local, move.length}, &client_);
  if (!staged_) {
    staging_.resize(move.length);
    SOFTDPU_TRY(from.load(move.from_address, staging_, &client_));
    staged_ = true;
  }
  return to.store(move.to_address, staging_, &client_);
}

void Backlog::end_oldest(const Status& outcome) {
  core::Task& task = steps_.front().task;
  if (task.outcome().ok()) task.fail(outcome);
  if (steps_.front().ends_copy) core::TaskQueue::finish(task);
  staged_ = false;
  if (!outcome.ok() && !std::exchange(halted_, true)) {
    client_.cancel();
    posted_ = 0;
  }
  if (expected_ != 0) --expected_;
  steps_.pop_front();
}

}  // namespace softdpu::dma
