#include "doca/comch/route.hpp"

#include "base/report.hpp"
#include "base/thread_state.hpp"
#include "fabric/peer.hpp"

namespace softdpu::comch {

using SendStage = decltype(SendTask::routing)::Stage;

namespace {

bool is_stopped(const fabric::Peer& process) {
  return state_of_thread(process.pid(), process.pid()) == ThreadState::stopped;
}

}  // namespace

Lane::~Lane() {
  if (pollers) route->stop_serving(pollers);
}

void Route::open(std::unique_ptr<fabric::Channel> channel) {
  const auto held = lock();
  channel_ = std::move(channel);
  channel_->attach(*this);
}

void Route::abandon() {
  closed_.store(true, std::memory_order_relaxed);
  wake();
}

void Route::serve(std::shared_ptr<fabric::PollSet> pollers) {
  const auto held = lock();
  join(std::move(pollers));
}

void Route::stop_serving(const std::shared_ptr<fabric::PollSet>& pollers) {
  const auto held = lock();
  leave(pollers);
}

int64_t Route::spare_credit() const {
  const auto held = lock();
  if (!channel_ || channel_->ended()) return 0;
  return static_cast<int64_t>(channel_->peer_note(credit_note) - sent_);
}

Status Route::send(SendTask& task, Lane& lane) {
  const auto held = lock();
  if (closed() || channel_->ended()) [[unlikely]] {
    close();
    return DOCA_ERROR_NOT_FOUND;
  }
  SOFTDPU_TRY(task.require_immediate_within(immediate_length_));
  if (sent_ >= credit_) credit_ = channel_->peer_note(credit_note);
  if (sent_ >= credit_) {
    look_for_stall(task, lane.producer_id);
    if (!task.waits) return DOCA_ERROR_AGAIN;
    sends_wait_ = true;
  }
  ++sent_;
  task.routing.lane = &lane;
  task.outcome = {};
  if (!publish_at_once(task)) enqueue(task);
  channel_->flush();
  return {};
}

/// The usual message is one fragment from one buffer, with nothing ahead of it.
bool Route::publish_at_once(SendTask& task) {
  const Bytes* bytes = task.source.lone_piece();
  if (!bytes || bytes->size() > fabric::max_payload || !queued_.empty() || chaos_ ||
      task.immediate.size() != 0)
    return false;
  const FragmentHeader header{.producer_id = task.routing.lane->producer_id,
                              .length = static_cast<uint32_t>(bytes->size()),
                              .first = true,
                              .last = true,
                              .waits = task.waits};
  const fabric::Sequence fragment =
      channel_->out().try_publish(header, *bytes, fabric::pace_of(published_.size()));
  if (fragment == 0) return false;
  task.routing.last_fragment = fragment;
  task.routing.stage = SendStage::published;
  published_.push_back(task);
  return true;
}

void Route::enqueue(SendTask& task) {
  task.routing.stage = SendStage::queued;
  if (chaos_) task.routing.not_before = Clock::now() + chaos_.lateness();
  queued_.push_back(task);
  publish_queued();
}

/// `task` has no credit. Any new credit ends a wait, so a send that succeeds pays nothing for this.
void Route::look_for_stall(const SendTask& task, uint32_t producer_id) {
  if (std::exchange(credit_at_stall_, credit_) != credit_) stall_.end();
  if (!stall_.waiting([this] { return is_stopped(channel_->peer()); })) return;
  report_at(task.submitted_at(), task.waits ? "Comch data path" : "doca_task_submit",
            misuse(rules::comch_send_finds_receive,
                   "producer {} has waited {} for consumer {} to post a receive; it has posted {} "
                   "in all",
                   producer_id, fabric::StallWatch::delay_text(), consumer_id_, credit_));
}

void Route::look_at_waiting_sends() {
  credit_ = channel_->peer_note(credit_note);
  const SendTask* last = queued_.empty() ? published_.back() : queued_.back();
  sends_wait_ = last && sent_ > credit_;
  if (sends_wait_) look_for_stall(*last, last->routing.lane->producer_id);
}

void Route::withdraw(SendTask& task) {
  const auto held = lock();
  switch (task.routing.stage) {
    case SendStage::queued: return unqueue(task);
    case SendStage::published: return published_.remove(task);
    case SendStage::ended: break;
  }
  Lane& lane = *task.routing.lane;
  lane.ended.remove(task);
  lane.news.store(!lane.ended.empty(), std::memory_order_relaxed);
}

/// A message with no last fragment takes no receive, so its credit comes back.
void Route::unqueue(SendTask& task) {
  if (&task == queued_.front()) {
    mid_message_ = false;
    if (owners_.is_busy()) {
      owners_.cancel();
      wake();  // for the next, as no answer will come now
    }
  }
  queued_.remove(task);
  --sent_;
}

bool Route::has_news(const Lane& lane) const {
  const auto held = lock();
  return !lane.ended.empty();
}

void Route::collect(Lane& lane, core::TaskList<SendTask>& into) {
  const auto held = lock();
  lane.news.store(false, std::memory_order_relaxed);
  into.splice(lane.ended);
}

[[gnu::flatten]] bool Route::progress() {
  if (!channel_) return false;
  if (closed() || channel_->ended()) [[unlikely]] {
    close();
    return true;
  }
  const bool settled = settle(false);
  if (sends_wait_) [[unlikely]]
    look_at_waiting_sends();
  return (!queued_.empty() && publish_queued()) || settled;
}

void Route::close() {
  if (!channel_) return;
  settle(true);
  closed_.store(true, std::memory_order_relaxed);
  channel_.reset();
  owners_.cancel();
  published_.splice(queued_);
  while (SendTask* task = published_.pop_front()) {
    task->outcome = DOCA_ERROR_CONNECTION_RESET;
    end_send(*task);
  }
}

bool Route::describe(fabric::VitalsEntry& entry) {
  entry.name = fmt::format("Comch, to consumer {}", consumer_id_);
  entry.queued = queued_.size() + published_.size();
  entry.sent = sent_ - entry.queued;
  entry.received = 0;
  return true;
}

[[gnu::flatten]] bool Route::publish_queued() {
  fabric::RingWriter& out = channel_->out();
  bool worked = false;
  while (SendTask* task = queued_.front()) {
    if (chaos_ && !has_reached(task->routing.not_before)) [[unlikely]]
      break;
    const ConstBytes immediate = mid_message_ ? ConstBytes{} : task->immediate.bytes();
    Scatter& source = task->source;
    const size_t length = std::min(source.remaining(), fabric::max_payload - immediate.size());
    std::byte* room = out.reserve(immediate.size() + length);
    if (!room) break;
    if (!immediate.empty()) std::memcpy(room, immediate.data(), immediate.size());
    const Status read = source.read({room + immediate.size(), length}, owners_);
    if (read.code() == DOCA_ERROR_AGAIN) break;
    worked = true;
    if (!read.ok()) [[unlikely]] {
      unqueue(*task);
      task->outcome = read;
      end_send(*task);
      continue;
    }
    const bool last = source.remaining() == 0;
    task->routing.last_fragment = out.publish(
        FragmentHeader{task->routing.lane->producer_id, static_cast<uint32_t>(source.size()),
                       static_cast<uint16_t>(immediate.size()), !mid_message_, last, task->waits});
    mid_message_ = !last;
    if (last) {
      task->routing.stage = SendStage::published;
      published_.push_back(*queued_.pop_front());
    }
  }
  return worked;
}

bool Route::settle(bool over) {
  // A refusal is published before its message is consumed, so read in the other order.
  const fabric::Sequence consumed = published_.empty() ? 0
                                    : over             ? channel_->out().committed()
                                                       : channel_->out().consumed();
  bool worked = channel_->in().has_message() && take_refusals();
  for (SendTask* task; (task = published_.front()) && task->routing.last_fragment <= consumed;) {
    published_.remove(*task);
    end_send(*task);
    worked = true;
  }
  return worked;
}

bool Route::take_refusals() {
  bool worked = false;
  for (size_t count = 0; count < fabric::Ring::slot_count; ++count) {
    const fabric::Message* message = channel_->in().peek();
    if (!message) break;
    const auto refusal = message->header<Refusal>();
    channel_->in().consume();
    worked = true;

    SendTask* task = published_.front();
    while (task && task->routing.last_fragment != refusal.last_fragment) {
      task = published_.after(*task);
    }
    if (!task) continue;  // withdrawn
    task->outcome = refusal.reason == Refusal::Reason::no_room
                        ? misuse(rules::comch_receive_has_room,
                                 "the message has {} bytes; consumer {} posted room for {}",
                                 task->source.size(), consumer_id_, refusal.room)
                        : misuse(rules::comch_receive_stays_posted,
                                 "consumer {} gave up the receive for this message", consumer_id_);
  }
  return worked;
}

void Route::end_send(SendTask& task) {
  Lane& lane = *task.routing.lane;
  task.routing.stage = SendStage::ended;
  lane.ended.push_back(task);
  if (lane.news.load(std::memory_order_relaxed)) return;
  lane.news.store(true, std::memory_order_relaxed);
  lane.on_news();
}

}  // namespace softdpu::comch
