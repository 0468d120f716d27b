#include "doca/comch/inlet.hpp"
#include "base/guarded_copy.hpp"

namespace softdpu::comch {

Inlet::Inlet(std::shared_ptr<fabric::PollSet> pollers, std::function<void()> on_news,
             uint32_t immediate_length)
    : on_news_(std::move(on_news)), immediate_length_(immediate_length) {
  join(std::move(pollers));
}

void Inlet::open(std::unique_ptr<fabric::Channel> channel) {
  const auto held = lock();
  if (!channel) return announce();
  channel_ = std::move(channel);
  channel_->attach(*this);
}

void Inlet::close() {
  const auto held = lock();
  if (channel_) take_messages(fabric::Ring::slot_count);
  shut(core::Context::flushed);
}

void Inlet::post(ReceiveTask& task) {
  const auto held = lock();
  task.outcome = {};
  posted_.push_back(task);
  if (!channel_) return shut(DOCA_ERROR_CONNECTION_RESET);
  grant(1);  // needs no flush: producers read the note when they submit
  if (message_waits_) [[unlikely]] {
    message_waits_ = false;
    take_messages(fabric::Ring::slot_count);
    channel_->flush();
  }
}

void Inlet::withdraw(ReceiveTask& task) {
  const auto held = lock();
  if (task.ended) return ended_.remove(task);
  posted_.remove(task);
  grant(-1);
  if (filling_ == &task) {
    filling_ = nullptr;
    refusal_.reason = Refusal::Reason::no_receive;
  }
}

bool Inlet::has_news() const {
  const auto held = lock();
  return may_have_news();
}

bool Inlet::collect(core::TaskList<ReceiveTask>& into) {
  const auto held = lock();
  news_.store(false, std::memory_order_relaxed);
  into.splice(ended_);
  return channel_ != nullptr;
}

[[gnu::flatten]] bool Inlet::progress() {
  if (!channel_) return false;
  if (!channel_->ended()) [[likely]]
    return channel_->in().has_message() && take_messages(channel_->in().begin_batch(64));
  take_messages(fabric::Ring::slot_count);
  shut(DOCA_ERROR_CONNECTION_RESET);
  return true;
}

bool Inlet::describe(fabric::VitalsEntry& entry) {
  entry.name = "Comch, a consumer";
  entry.posted = posted_.size();
  entry.received = received_;
  entry.sent = entry.queued = 0;
  return true;
}

[[gnu::flatten]] bool Inlet::take_messages(size_t most) {
  fabric::RingReader& in = channel_->in();
  Scatter::Hold hold;
  size_t taken = 0;
  for (; taken < most; ++taken) {
    const fabric::Message* fragment = in.peek();
    if (!fragment || !(take_at_once(*fragment, hold) || take_fragment(*fragment))) break;
    in.consume();
  }
  return taken != 0;
}

/// The usual message is one fragment, for a receive with one buffer.
bool Inlet::take_at_once(const fabric::Message& fragment, Scatter::Hold& hold) {
  const auto header = fragment.header<FragmentHeader>();
  const ConstBytes bytes = fragment.payload;
  ReceiveTask* task = posted_.front();
  if (!task || !header.first || !header.last || header.immediate_length != 0) return false;
  const Bytes* room = task->room.lone_piece(hold);
  if (!room || bytes.size() > room->size()) return false;
  if (guarded_copy(room->data(), bytes.data(), bytes.size()) != Missing::nothing) return false;
  task->producer_id = header.producer_id;
  task->immediate.clear();
  task->length = static_cast<uint32_t>(bytes.size());
  end_receive(*task);
  ++received_;
  return true;
}

/// False if it must stay in the ring for now.
[[gnu::flatten]] bool Inlet::take_fragment(const fabric::Message& fragment) {
  const auto header = fragment.header<FragmentHeader>();
  message_waits_ = header.waits && posted_.empty();
  if (message_waits_) return false;
  if (header.last && !channel_->out().reserve(0)) return false;  // it may need a refusal

  ConstBytes bytes = fragment.payload;
  if (header.first) {
    const size_t immediate = std::min<size_t>(header.immediate_length, bytes.size());
    begin_message(header, bytes.first(std::min<size_t>(immediate, immediate_length_)));
    bytes = bytes.subspan(immediate);
  }
  if (filling_) fill(bytes);

  if (header.last && filling_) {
    filling_->length = static_cast<uint32_t>(filling_->room.size() - filling_->room.remaining());
    end_receive(*filling_);
    ++received_;
  } else if (header.last) {
    refusal_.last_fragment = channel_->in().consumed() + 1;
    channel_->out().publish(refusal_);
    grant(1);
  }
  return true;
}

void Inlet::begin_message(const FragmentHeader& header, ConstBytes immediate) {
  filling_ = posted_.front();
  if (!filling_) {
    refusal_.reason = Refusal::Reason::no_receive;
  } else if (header.length > filling_->room.size()) {
    refusal_ = {.room = filling_->room.size(), .reason = Refusal::Reason::no_room};
    filling_ = nullptr;  // it stays posted, for the next message
  } else {
    filling_->room.rewind();
    filling_->producer_id = header.producer_id;
    filling_->immediate.assign(immediate);
  }
}

void Inlet::fill(ConstBytes bytes) {
  Scatter& room = filling_->room;
  const Status written =
      room.write(bytes.first(std::min<uint64_t>(bytes.size(), room.remaining())));
  if (written.ok()) return;
  refusal_.reason = Refusal::Reason::no_receive;
  grant(-1);
  filling_->outcome = written;
  end_receive(*filling_);
}

void Inlet::end_receive(ReceiveTask& task) {
  filling_ = nullptr;
  posted_.remove(task);
  task.ended = true;
  ended_.push_back(task);
  announce();
}

[[gnu::noinline]] void Inlet::shut(doca_error_t why) {
  channel_.reset();
  while (ReceiveTask* task = posted_.front()) {
    task->outcome = why;
    end_receive(*task);
  }
  announce();
}

void Inlet::grant(int credits) {
  credit_ += credits;
  channel_->set_note(credit_note, credit_);
}

void Inlet::announce() {
  if (may_have_news()) return;
  news_.store(true, std::memory_order_relaxed);
  on_news_();
}

}  // namespace softdpu::comch
