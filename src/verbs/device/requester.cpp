// SPDX-License-Identifier: Apache-2.0
#include "verbs/device/requester.hpp"

#include "base/inject/faults.hpp"
#include "verbs/device/rules.hpp"
#include "verbs/profile_limits.hpp"

namespace softdpu::verbs::device {

using protocol::Op;

namespace {

uint32_t checked_send_capacity(const ibv_qp_cap& cap) {
  require_within("the send queue's size", cap.max_send_wr, 0, limits::max_queue_size.value());
  require_within("the number of SGEs in a send", cap.max_send_sge, 0, max_sge);
  if (cap.max_inline_data > max_inline_data) {
    refuse_trial(EINVAL, rules::verbs_value_in_range,
                 "the size of inline data is {}, but must be from 0 to {}", cap.max_inline_data,
                 max_inline_data);
  }
  return cap.max_send_wr;
}

}  // namespace

Requester::Requester(fabric::Endpoint& endpoint, LockHolder& holder, Cq& cq, fabric::Domain domain,
                     const ibv_qp_init_attr& init)
    : requests(endpoint, holder),
      responses(endpoint, holder),
      endpoint_(endpoint),
      holder_(holder),
      cq_(cq),
      domain_(domain),
      sges_each_(init.cap.max_send_sge),
      inline_size_(init.cap.max_inline_data),
      longest_message_(init.qp_type == IBV_QPT_UD ? protocol::longest_datagram
                                                  : limits::max_message_size.value()),
      type_(init.qp_type),
      signal_all_(init.sq_sig_all),
      injects_(chaos_ || faults::has_rule_for(FaultRule::Subject::send) ||
               faults::has_rule_for(FaultRule::Subject::link)),
      queue_(checked_send_capacity(init.cap),
             std::max<size_t>(sges_each_ * sizeof(ibv_sge), inline_size_)),
      datagrams_(type_ == IBV_QPT_UD ? std::make_unique<Datagrams>(endpoint) : nullptr) {}

void Requester::start(const protocol::PrivateData& addressing, bool makes_reads) {
  makes_reads_ = makes_reads;
  addressing_ = addressing;
  connect();
}

[[gnu::noinline]] void Requester::connect() {
  if (datagrams_) return;
  give_up_at_.reset();
  channel_.reset();
  dialler_ = {};
  dial();
}

void Requester::dial() { is_dialling_ = dialler_.awaits_route(endpoint_, addressing_, channel_); }

bool Requester::progress() {
  if (queue_.empty() || failed_) return false;
  const bool retired = retire();
  if ((has_unsent() && send_the_rest(nullptr)) || retired) return true;
  kick_if_stalled();
  look_for_stall();
  return false;
}

void Requester::look_for_stall() {
  if (!channel_ || queue_.empty() || stall_reported_) return;
  if (responder_state().cause != protocol::Cause::long_without_receive) [[likely]]
    return;
  // The request that waits is the first one that the peer has not consumed.
  if (sent_ > 0 && queue_.front().last_message <= channel_->out().consumed()) return;
  stall_reported_ = true;
  findings.stalled(oldest_request());
}

[[gnu::noinline]] RequestFindings::Request Requester::oldest_request() const {
  const Work& work = queue_.front();
  return {addressing_.from_qp, work.id,   work.op, work.length, work.key,
          work.remote_address, work.place};
}

void Requester::explain_refusal(ibv_wc_status status, protocol::Cause cause) {
  if (cause >= protocol::Cause::psn)
    return findings.disagreed(oldest_request(), cause, addressing_, *channel_);
  if (cause == protocol::Cause::none || queue_.front().op == Op::send) return;
  findings.refused(oldest_request(), status, cause, *channel_);
}

void Requester::flush_channel() {
  if (channel_) [[likely]]
    return channel_->flush();
  if (datagrams_) datagrams_->sender.flush();
}

void Requester::describe(fabric::StatsEntry& entry) const {
  entry.queued = queue_.size();
  entry.sent = succeeded_;
  entry.sent_bytes = bytes_sent_;
  entry.received_bytes += bytes_read_;
}

protocol::ResponderState Requester::responder_state() const {
  auto noted =
      std::bit_cast<protocol::ResponderState>(channel_->peer_register(protocol::state_register));
  if (noted.nak > IBV_WC_GENERAL_ERR) noted.nak = IBV_WC_BAD_RESP_ERR;
  return noted;
}

bool Requester::transmit(fabric::RingReader* incoming) {
  if (!has_unsent() || !send_next(incoming)) return false;
  if (has_unsent()) [[unlikely]]
    send_the_rest(incoming);
  return true;
}

[[gnu::flatten]] bool Requester::send_the_rest(fabric::RingReader* incoming) {
  bool worked = false;
  while (has_unsent() && send_next(incoming)) worked = true;
  return worked;
}

/// Sends the next fragment, or completes the next request. False if that must wait.
bool Requester::send_next(fabric::RingReader* incoming) {
  Work& work = queue_[sent_];
  if (injects_ || !channel_ || work.is_local || work.length > longest_message_ ||
      local_error_ != IBV_WC_SUCCESS) [[unlikely]] {
    if (const Step step = end_locally(work); step != Step::go_on) return step == Step::done;
  }
  if (work.op != Op::send && sent_ == 0) {
    if (queue_.size() > 1 && write_several()) return true;
    if (try_directly(work)) {
      complete(IBV_WC_SUCCESS);
      return true;
    }
  }
  return !fence_holds(work) && publish(work, incoming);
}

/// Holds a request back, or completes it in its turn if no peer is to acknowledge it.
Requester::Step Requester::end_locally(Work& work) {
  endpoint_.mutex().assert_held();
  if (injects_) {
    if (!endpoint_.has_reached(work.not_before)) return Step::wait;
  }
  if (!work.is_local && is_dialling_) {
    dial();
    if (is_dialling_) return Step::wait;
  }
  const bool has_no_peer = !channel_ && !datagrams_ && !work.is_local;
  const bool is_lost = has_no_peer || (injects_ && work.disconnects);
  if (is_lost && type_ == IBV_QPT_RC) {
    if (has_no_peer && !retries_ran_out()) return Step::wait;
    local_error_ = IBV_WC_RETRY_EXC_ERR;
  }
  if (work.length > longest_message_) local_error_ = IBV_WC_LOC_LEN_ERR;
  if (local_error_ == IBV_WC_SUCCESS && !work.is_local && !is_lost)
    return datagrams_ ? send_datagram(work) : Step::go_on;
  if (sent_ > 0) return Step::wait;
  complete(work.is_local ? work.outcome : local_error_);
  return Step::done;
}

bool Requester::fence_holds(const Work& work) const {
  for (uint32_t earlier = 0; (work.flags & IBV_SEND_FENCE) && earlier < sent_; ++earlier) {
    if (queue_[earlier].awaits_response()) return true;
  }
  return false;
}

// Puts the next fragment of `work` in the channel. False if that has to wait.
bool Requester::publish(Work& work, fabric::RingReader* incoming) {
  const uint32_t remaining = work.length - offset_;
  const size_t size = work.op == Op::atomic ? sizeof work.atomic
                      : work.op == Op::read ? 0
                                            : fabric::next_fragment(remaining);
  std::byte* room = channel_->out().reserve(size);
  if (!room) return false;
  if (work.op == Op::atomic) {
    std::memcpy(room, &work.atomic, size);
  } else if (work.is_inline()) {
    std::memcpy(room, inline_data_of(work), size);
  } else if (const auto error = requests.gather(list_of(work), domain_, offset_, {room, size});
             error != fabric::AccessError::none) {
    if (error == fabric::AccessError::pending) return false;
    local_error_ = IBV_WC_LOC_PROT_ERR;
    return true;
  }
  if (incoming) incoming->acknowledge();
  const bool is_whole_send = work.op == Op::send && size == work.length;
  work.last_message = channel_->out().publish(
      protocol::Request{work.op, work.has_immediate, work.invalidates,
                        (work.flags & IBV_SEND_SOLICITED) != 0, work.immediate, remaining, work.key,
                        work.remote_address + offset_},
      is_whole_send ? fabric::pace_of(sent_) : fabric::Pace::unknown);
  if (work.awaits_response() || size == remaining) {
    ++sent_;
    offset_ = 0;
  } else {
    offset_ += size;
    channel_->flush();  // so that the peer copies this fragment out while we copy the next one in
  }
  return true;
}

bool Requester::retire() {
  if (!channel_ || (sent_ == 0 && offset_ == 0)) return false;
  const fabric::Sequence responses_before = channel_->in().consumed();
  const uint32_t size_before = queue_.size();
  if (channel_->ended()) [[unlikely]] {
    retire_after_end();
  } else {
    retire_up_to(channel_->out().consumed(), false);
  }
  return queue_.size() != size_before || !channel_ || channel_->in().consumed() != responses_before;
}

void Requester::retire_up_to(fabric::Sequence finished, bool ended) {
  while (sent_ > 0 && !failed_) {
    Work& work = queue_.front();
    const bool applied = work.last_message <= finished;
    if (work.awaits_response() ? !take_response(work, ended && applied) : !applied) break;
    complete(IBV_WC_SUCCESS);
  }
}

void Requester::retire_after_end() {
  if (type_ == IBV_QPT_UC) {
    while (sent_ > 0) complete(IBV_WC_SUCCESS);
    offset_ = 0;
    return hang_up();  // what has yet to be sent is lost too
  }
  const auto refusal = static_cast<ibv_wc_status>(responder_state().nak);
  const bool refused = refusal != IBV_WC_SUCCESS;
  // A peer that died just after it applied a request had no time to consume it.
  retire_up_to(refused ? channel_->out().consumed() : channel_->out().committed(), true);
  if (responses.client.is_busy()) return;  // a response that came whole is still being stored
  if (failed_ || queue_.empty() || !(refused || retries_ran_out())) return;
  if (refused) explain_refusal(refusal, responder_state().cause);
  complete(refused ? refusal : IBV_WC_RETRY_EXC_ERR);
}

// We know at once that the peer has gone, but a card retries for a while. Programs count on that:
// the successes of their other queue pairs come first, and they are often done by then.
bool Requester::retries_ran_out() {
  constexpr auto retry_time = std::chrono::milliseconds(250);
  if (give_up_at_) return Clock::now() >= *give_up_at_;
  give_up_at_ = Clock::now() + retry_time;
  endpoint_.wake_at(*give_up_at_);
  return false;
}

// True once the whole response is in place.
[[gnu::flatten]] bool Requester::take_response(Work& work, bool applied_before_exit) {
  bool pending = false;
  const auto store = [&](ConstBytes fragment) {
    if (fragment.size() > work.length - answered_) {
      complete(IBV_WC_BAD_RESP_ERR);
      return false;
    }
    const auto error = responses.scatter(list_of(work), domain_, answered_, fragment);
    pending = error == fabric::AccessError::pending;
    if (error == fabric::AccessError::none) return (answered_ += fragment.size()) == work.length;
    if (!pending) complete(IBV_WC_LOC_PROT_ERR);
    return false;
  };
  while (const fabric::Message* response = channel_->in().peek()) {
    const bool whole = store(response->payload);
    if (pending) return false;
    channel_->in().consume();
    idle_passes_ = 0;
    if (whole || failed_) return whole;
  }
  if (work.op != Op::atomic || !applied_before_exit) return false;
  const uint64_t old_value = channel_->peer_register(protocol::old_value_register);
  return store(std::as_bytes(std::span(&old_value, 1)));
}

// A peer that was polling may now be watching its memory instead, for this very write. Its service
// thread would notice only at its next tick.
void Requester::kick_if_stalled() {
  constexpr uint32_t passes_between_looks = 32;
  constexpr auto patience = std::chrono::microseconds(40);
  if (!channel_ || queue_.empty() || queue_.front().op == Op::send ||
      !channel_->peer_is_polling() || ++idle_passes_ % passes_between_looks != 0) {
    return;
  }
  if (idle_passes_ == passes_between_looks) {
    stalled_since_ = Clock::now();
  } else if (Clock::now() - patience > stalled_since_) {
    stalled_since_ = Clock::time_point::max();
    channel_->kick();
  }
}

void Requester::complete(ibv_wc_status status) {
  const Work& work = queue_.front();
  ++unreported_;
  if (status == IBV_WC_SUCCESS) {
    ++succeeded_;
    (work.awaits_response() ? bytes_read_ : bytes_sent_) += work.length;
  }
  if ((work.flags & IBV_SEND_SIGNALED) || status != IBV_WC_SUCCESS) {
    cq_.push({.wr_id = work.id,
              .status = status,
              .opcode = static_cast<ibv_wc_opcode>(work.completes_as),
              .byte_len = status == IBV_WC_SUCCESS ? work.length : 0,
              .qp_num = addressing_.from_qp},
             false, {&slots_freed_, std::exchange(unreported_, 0)});
  }
  queue_.pop();
  if (sent_ > 0) --sent_;
  answered_ = idle_passes_ = 0;
  stall_reported_ = false;
  failed_ |= status != IBV_WC_SUCCESS;
}

[[gnu::noinline]] void Requester::abort(uint32_t qp_number) {
  addressing_.from_qp = qp_number;
  if (channel_) channel_->out().catch_up();
  if (!failed_) retire();
  hang_up();
  failed_ = true;
  while (!queue_.empty()) complete(IBV_WC_WR_FLUSH_ERR);
}

void Requester::hang_up() {
  channel_.reset();
  if (datagrams_) {
    datagrams_->sender.hang_up();
    datagrams_->is_gathered = false;
  }
  requests.cancel();
  responses.cancel();
}

void Requester::reset() {
  hang_up();
  queue_.clear();
  slots_taken_ = slots_freed_;
  unreported_ = since_signaled_ = sent_ = offset_ = answered_ = idle_passes_ = 0;
  local_error_ = IBV_WC_SUCCESS;
  failed_ = stall_reported_ = false;
}

}  // namespace softdpu::verbs::device
