// SPDX-License-Identifier: Apache-2.0
#include "doca/comch/data/tx_channel.hpp"

#include "base/check/report.hpp"
#include "fabric/process/peer.hpp"

namespace softdpu::comch {

void TxChannel::open(std::unique_ptr<fabric::Channel> channel) {
  const Lock held(mutex_);
  channel_ = std::move(channel);
  channel_->attach(*this);
}

void TxChannel::abandon() {
  closed_.store(true, std::memory_order_relaxed);
  wake();
}

void TxChannel::serve(std::shared_ptr<fabric::PollSet> poll_set) {
  const Lock held(mutex_);
  join(std::move(poll_set));
}

void TxChannel::stop_serving(const std::shared_ptr<fabric::PollSet>& poll_set) {
  const Lock held(mutex_);
  leave(poll_set);
}

int64_t TxChannel::spare_credit() const {
  const Lock held(mutex_);
  if (!channel_ || channel_->ended()) return 0;
  return static_cast<int64_t>(channel_->peer_register(credit_register) - sent_);
}

Status TxChannel::send(SendTask& task, bool flushes) {
  const Lock held(mutex_);
  if (closed() || channel_->ended()) [[unlikely]] {
    close();
    return DOCA_ERROR_NOT_FOUND;
  }
  SOFTDPU_TRY(task.require_immediate_within(immediate_length_));
  if (sent_ >= credit_) SOFTDPU_TRY(find_credit(task));
  ++sent_;
  task.tx = this;
  task.last_fragment = SendTask::unpublished;
  if (chaos_) [[unlikely]]
    delay(task, flushes);
  sends_.push_back(task);
  if (!unpublished_) [[likely]] {
    unpublished_ = &task;
    publish_fragment(task, 0, nullptr);
  }
  if (unpublished_) [[unlikely]]
    publish_the_rest();
  if (flushes) channel_->flush();
  return {};
}

void TxChannel::delay(SendTask& task, bool flushes) {
  task.not_before = Clock::now() + chaos_.lateness();
  task.awaits_flush = !flushes;
  if (flushes) stop_holding();
}

void TxChannel::stop_holding() {
  for (SendTask* task = unpublished_; task; task = sends_.after(*task)) task->awaits_flush = false;
}

void TxChannel::release_held() {
  {
    const Lock held(mutex_);
    stop_holding();
  }
  run();
}

Status TxChannel::find_credit(const SendTask& task) {
  credit_ = channel_->peer_register(credit_register);
  if (sent_ < credit_) return {};
  look_for_stall(task);
  if (!task.waits && chaos_) {  // held sends may have the very credit that it waits for
    stop_holding();
    wake();
  }
  if (!task.waits) return DOCA_ERROR_AGAIN;
  sends_wait_ = true;
  return {};
}

void TxChannel::flush() {
  const Lock held(mutex_);
  if (channel_) channel_->flush();
}

/// `task` has no credit. Any new credit ends a wait, so a send that succeeds pays nothing for this.
void TxChannel::look_for_stall(const SendTask& task) {
  if (std::exchange(credit_at_stall_, credit_) != credit_) stall_.end();
  if (!stall_.waiting([&consumer = channel_->peer()] { return consumer.is_stopped(); })) return;
  report_at(task.submitted_at(), task.waits ? "Comch data path" : "doca_task_submit",
            misuse(rules::comch_send_finds_receive,
                   "producer {} has waited {} for consumer {} to post a receive; it has posted {} "
                   "in all",
                   task.producer_id, fabric::StallWatch::delay_text(), consumer_id_, credit_));
}

void TxChannel::look_at_waiting_sends() {
  credit_ = channel_->peer_register(credit_register);
  const SendTask* last = sends_.back();
  sends_wait_ = last && sent_ > credit_;
  if (sends_wait_) look_for_stall(*last);
}

bool TxChannel::try_cancel(SendTask& task) {
  const Lock held(mutex_);
  if (task.is_finished()) return false;
  remove(task);
  return true;
}

void TxChannel::remove(SendTask& task) {
  // A message with no last fragment takes no receive, so its credit comes back.
  if (task.last_fragment == SendTask::unpublished) --sent_;
  if (&task == unpublished_) {
    unpublished_ = sends_.after(task);
    offset_ = 0;
    if (imports_.client.is_busy()) {
      imports_.cancel();
      wake();  // for the next send, as no answer will come now
    }
  }
  sends_.remove(task);
}

/// False, with nothing done, for a bare AGAIN.
bool TxChannel::fail(SendTask& task, Status why) {
  if (why.code() == DOCA_ERROR_AGAIN) return false;
  remove(task);
  core::TaskQueue::finish(task, std::move(why));
  return true;
}

[[gnu::flatten]] bool TxChannel::progress() {
  if (!channel_) return false;
  if (closed() || channel_->ended()) [[unlikely]] {
    close();
    return true;
  }
  const bool settled = settle(false);
  if (sends_wait_) [[unlikely]]
    look_at_waiting_sends();
  return (unpublished_ && publish_the_rest()) || settled;
}

void TxChannel::close() {
  if (!channel_) return;
  settle(true);
  closed_.store(true, std::memory_order_relaxed);
  channel_.reset();
  imports_.cancel();
  unpublished_ = nullptr;
  while (SendTask* task = sends_.pop_front())
    core::TaskQueue::finish(*task, DOCA_ERROR_CONNECTION_RESET);
}

bool TxChannel::describe(fabric::StatsEntry& entry) {
  entry.name = fmt::format("Comch, to consumer {}", consumer_id_);
  entry.queued = sends_.size();
  entry.sent = sent_ - entry.queued;
  entry.received = 0;
  return true;
}

/// Puts the fragment at `offset` of the first unpublished send in the ring. False if that must
/// wait.
bool TxChannel::publish_fragment(SendTask& task, uint64_t offset, core::MmapHold* hold) {
  if (chaos_ && (task.awaits_flush || !has_reached(task.not_before))) [[unlikely]]
    return false;
  const size_t immediate = offset == 0 ? task.immediate.size() : 0;
  const size_t length = std::min(task.input.length() - offset, fabric::max_payload - immediate);
  std::byte* room = channel_->out().reserve(immediate + length);
  if (!room) [[unlikely]]
    return false;
  if (immediate != 0) room = std::ranges::copy(task.immediate.bytes(), room).out;
  if (Status read = task.input.read(offset, {room, length}, hold, imports_); !read.ok())
      [[unlikely]]
    return fail(task, std::move(read));

  const bool first = offset == 0, last = offset + length == task.input.length();
  const fabric::Sequence fragment = channel_->out().publish(
      FragmentHeader{task.producer_id, static_cast<uint32_t>(task.input.length()),
                     static_cast<uint16_t>(first ? task.immediate.size() : 0), first, last,
                     task.waits},
      first && last ? fabric::pace_of(sends_.size() - 1) : fabric::Pace::unknown);
  offset_ = last ? 0 : offset + length;
  if (last) [[likely]] {
    task.last_fragment = fragment;
    unpublished_ = sends_.after(task);
  }
  return true;
}

[[gnu::flatten]] bool TxChannel::publish_the_rest() {
  core::MmapHold hold;
  bool worked = false;
  while (unpublished_ && publish_fragment(*unpublished_, offset_, &hold)) worked = true;
  return worked;
}

bool TxChannel::settle(bool over) {
  // A refusal is published before its message is consumed, so read in the other order.
  const fabric::Sequence consumed = sends_.empty() ? 0
                                    : over         ? channel_->out().committed()
                                                   : channel_->out().consumed();
  bool worked = channel_->in().has_message() && take_naks();
  core::TaskQueue::Finisher finisher;
  for (SendTask* task; (task = sends_.front()) && task->last_fragment <= consumed;) {
    sends_.remove(*task);
    finisher.finish(*task);
    worked = true;
  }
  return worked;
}

bool TxChannel::take_naks() {
  bool worked = false;
  for (size_t count = 0; count < fabric::Ring::slot_count; ++count) {
    const fabric::Message* message = channel_->in().peek();
    if (!message) break;
    const auto nak = message->header<Nak>();
    channel_->in().consume();
    worked = true;

    SendTask* task = sends_.front();
    while (task != unpublished_ && task->last_fragment != nak.last_fragment)
      task = sends_.after(*task);
    if (task == unpublished_) continue;  // cancelled
    task->fail(nak.reason == Nak::Reason::no_room
                   ? misuse(rules::comch_receive_has_room,
                            "the message has {} bytes; consumer {} posted room for {}",
                            task->input.length(), consumer_id_, nak.room)
                   : misuse(rules::comch_receive_stays_posted,
                            "consumer {} gave up the receive for this message", consumer_id_));
  }
  return worked;
}

}  // namespace softdpu::comch
