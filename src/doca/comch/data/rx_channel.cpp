// SPDX-License-Identifier: Apache-2.0
#include "doca/comch/data/rx_channel.hpp"

namespace softdpu::comch {

RxChannel::RxChannel(std::shared_ptr<fabric::PollSet> poll_set, core::TaskQueue& queue,
                     uint32_t immediate_length)
    : queue_(queue), immediate_length_(immediate_length) {
  join(std::move(poll_set));
}

void RxChannel::open(std::unique_ptr<fabric::Channel> channel) {
  const Lock held(mutex_);
  if (!channel) return shut(DOCA_ERROR_CONNECTION_RESET);
  channel_ = std::move(channel);
  channel_->attach(*this);
}

void RxChannel::close() {
  const Lock held(mutex_);
  if (channel_) take_messages(fabric::Ring::slot_count);
  shut(core::Context::flushed);
}

void RxChannel::post(ReceiveTask& task) {
  const Lock held(mutex_);
  posted_.push_back(task);
  if (!channel_) return shut(DOCA_ERROR_CONNECTION_RESET);
  grant(1);  // needs no flush: producers read the register when they submit
  if (message_waits_) [[unlikely]] {
    message_waits_ = false;
    take_messages(fabric::Ring::slot_count);
    channel_->flush();
  }
}

bool RxChannel::try_cancel(ReceiveTask& task) {
  const Lock held(mutex_);
  if (task.is_finished()) return false;
  posted_.remove(task);
  grant(-1);
  if (filling_ == &task) {
    filling_ = nullptr;
    nak_.reason = Nak::Reason::no_receive;
  }
  return true;
}

bool RxChannel::is_shut() const {
  const Lock held(mutex_);
  return seems_shut();
}

[[gnu::flatten]] bool RxChannel::progress() {
  if (!channel_) return false;
  if (!channel_->ended()) [[likely]]
    return channel_->in().has_message() && take_messages(channel_->in().begin_batch(64));
  take_messages(fabric::Ring::slot_count);
  shut(DOCA_ERROR_CONNECTION_RESET);
  return true;
}

bool RxChannel::describe(fabric::StatsEntry& entry) {
  entry.name = "Comch, a consumer";
  entry.posted = posted_.size();
  entry.received = received_;
  entry.sent = entry.queued = 0;
  return true;
}

[[gnu::flatten]] bool RxChannel::take_messages(size_t most) {
  fabric::RingReader& in = channel_->in();
  Batch batch;
  size_t taken = 0;
  for (; taken < most; ++taken) {
    const fabric::Message* fragment = in.peek();
    if (!fragment || !take_fragment(*fragment, batch)) break;
    in.consume();
  }
  return taken != 0;
}

/// False if it must stay in the ring for now.
bool RxChannel::take_fragment(const fabric::Message& fragment, Batch& batch) {
  const auto header = fragment.header<FragmentHeader>();
  if (posted_.empty() && header.waits) [[unlikely]] {
    message_waits_ = true;
    return false;
  }
  if (!can_refuse_) [[unlikely]] {
    can_refuse_ = channel_->out().reserve(0);
    if (!can_refuse_) return false;
  }
  ConstBytes bytes = fragment.payload;
  ReceiveTask* task = header.first ? begin_message(header, bytes) : filling_;
  if (task) [[likely]] {
    const uint32_t offset = header.first ? 0 : task->length;
    bytes = bytes.first(std::min<uint64_t>(bytes.size(), task->output.length() - offset));
    task->length = offset + bytes.size();
    if (Status written = task->output.write(offset, bytes, &batch.hold); !written.ok()) [[unlikely]]
      fail_receive(*std::exchange(task, nullptr), std::move(written), batch);
  }
  filling_ = header.last ? nullptr : task;
  if (!header.last) return true;
  if (!task) [[unlikely]] {
    refuse();
    return true;
  }
  posted_.remove(*task);
  batch.finisher.finish(*task);
  ++received_;
  return true;
}

void RxChannel::refuse() {
  nak_.last_fragment = channel_->in().consumed() + 1;
  can_refuse_ = false;
  if (channel_->try_send(nak_)) grant(1);
}

/// Takes the immediate data off `bytes`. Null if the message is to be refused.
ReceiveTask* RxChannel::begin_message(const FragmentHeader& header, ConstBytes& bytes) {
  ReceiveTask* task = posted_.front();
  if (!task || header.length > task->output.length()) [[unlikely]] {
    // A receive that is too small stays posted, for the next message.
    nak_ = task ? Nak{.room = task->output.length(), .reason = Nak::Reason::no_room}
                : Nak{.reason = Nak::Reason::no_receive};
    return nullptr;
  }
  task->producer_id = header.producer_id;
  task->immediate.clear();
  if (header.immediate_length != 0) {
    const size_t immediate = std::min<size_t>(header.immediate_length, bytes.size());
    task->immediate.assign(bytes.first(std::min<size_t>(immediate, immediate_length_)));
    bytes = bytes.subspan(immediate);
  }
  return task;
}

void RxChannel::fail_receive(ReceiveTask& task, Status why, Batch& batch) {
  nak_.reason = Nak::Reason::no_receive;
  grant(-1);
  posted_.remove(task);
  task.fail(std::move(why));
  batch.finisher.finish(task);
}

void RxChannel::shut(doca_error_t why) {
  channel_.reset();
  filling_ = nullptr;
  while (ReceiveTask* task = posted_.pop_front()) core::TaskQueue::finish(*task, why);
  shut_.store(true, std::memory_order_release);
  queue_.wake();
}

void RxChannel::grant(int credits) {
  credit_ += credits;
  channel_->set_register(credit_register, credit_);
}

}  // namespace softdpu::comch
