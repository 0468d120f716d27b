// SPDX-License-Identifier: Apache-2.0
// What a responder does differently for UC and UD. Where RC refuses or waits, these drop.

#include "base/check/report.hpp"
#include "verbs/device/port.hpp"
#include "verbs/device/responder.hpp"
#include "verbs/network/datagram_protocol.hpp"

namespace softdpu::verbs::device {

void Responder::drop_fragment(Caller& caller) {
  fabric::RingReader& in = caller.channel->in();
  const fabric::Message& fragment = *in.peek();
  caller.is_dropping =
      type_ == IBV_QPT_UC && fragment.payload.size() < fragment.header<Request>().remaining;
  dropped_ += !caller.is_dropping;
  in.consume();
}

// A receive that was half filled stays held, for the next message.
bool Responder::drop_request(std::string_view mistake) {
  if (!serving_.is_dropping) report_drop(serving_, mistake);
  drop_fragment(serving_);
  offset_ = 0;
  limit_length();
  return true;
}

void Responder::report_drop(const Caller& sender, std::string_view mistake) const {
  if (mistake.empty()) return;
  report("the RDMA device",
         misuse(rules::verbs_message_arrives, "queue pair {:#x} dropped a message from {:#x}: {}",
                qp_number_, sender.private_data.from_qp, mistake));
}

bool Responder::drop_arrivals() {
  bool worked = false;
  std::erase_if(callers_, [&](Caller& caller) {
    const bool has_ended = caller.channel->ended();
    for (uint32_t count = 0; count < fabric::Ring::slot_count && caller.channel->in().peek();
         ++count, worked = true)
      drop_fragment(caller);
    return has_ended;
  });
  return worked;
}

// A program with completions still to poll has fallen behind, which on shared cores happens far
// more often than beside a card. Its messages are given time. Any other has just not posted.
bool Responder::may_wait_for_receive() {
  endpoint_.mutex().assert_held();
  if (!rnr_since_) rnr_since_ = cq_.is_empty() ? Clock::time_point{} : Clock::now();
  return !endpoint_.has_reached(*rnr_since_ + least_rnr_patience);
}

std::string_view Responder::blame_for_no_receive() const {
  return served_ == 0 ? "no receive had been posted yet" : "";
}

bool Responder::receive_datagrams(bool whole_ring) {
  const uint32_t most = whole_ring ? fabric::Ring::slot_count : 64;
  bool worked = false;
  for (size_t turns = callers_.size(); turns > 0 && !failure_; --turns) {
    turn_ %= callers_.size();
    Caller& sender = callers_[turn_];
    const bool has_ended = sender.channel->ended();
    for (uint32_t count = 0; count < most && !failure_ && sender.channel->in().peek(); ++count) {
      if (!receive_datagram(sender)) {
        // A copy that waits must be the next one made. Otherwise the next receive is another's.
        if (count > 0 && !copier.client.is_busy()) ++turn_;
        return worked;
      }
      worked = true;
    }
    if (has_ended && !sender.channel->in().peek()) {
      callers_.erase(callers_.begin() + static_cast<ptrdiff_t>(turn_));
    } else {
      ++turn_;
    }
  }
  return worked;
}

bool Responder::receive_datagram(Caller& sender) {
  const fabric::Message& message = *sender.channel->in().peek();
  const auto header = message.header<protocol::Datagram>();
  const ConstBytes packet = message.payload;
  const Gid& addressee = sender.private_data.to_gid;
  const bool is_for_group = protocol::is_multicast(addressee);
  const auto drop = [&](std::string_view mistake) {
    // A group's members cannot choose what they are sent, their own datagrams included.
    report_drop(sender, is_for_group ? "" : mistake);
    copier.cancel();
    drop_fragment(sender);
    return true;
  };

  if (packet.size() < protocol::grh_size ||
      packet.size() > protocol::grh_size + protocol::longest_datagram)
    return drop("");
  if (is_for_group ? !groups.contains(addressee) : !is_gid_of(*device_, addressee))
    return drop(fmt::format("its dgid, {}, is no GID of {}", gid_text(addressee), device_->name));
  if (header.qkey != qkey_)
    return drop(fmt::format("its Q_Key is {:#x}, and the queue pair's {:#x}", header.qkey, qkey_));
  if (!take_receive()) return !may_wait_for_receive() && drop(blame_for_no_receive());

  const bool fits = packet.size() <= length_of(receive_.list());
  const auto error = fits ? copier.scatter(receive_.list(), receive_domain_, 0, packet)
                          : fabric::AccessError::out_of_range;
  if (error == fabric::AccessError::pending) return false;
  if (error != fabric::AccessError::none) {
    if (!fits) {
      report_as("the RDMA device", "IBV_WC_LOC_LEN_ERR",
                misuse(rules::verbs_receive_holds_grh,
                       "a datagram needs {} + {} bytes, and a receive of queue pair {:#x} has {}",
                       protocol::grh_size, packet.size() - protocol::grh_size, qp_number_,
                       length_of(receive_.list())));
    }
    fail_receive(fits ? IBV_WC_LOC_PROT_ERR : IBV_WC_LOC_LEN_ERR);
    failure_ = IBV_EVENT_QP_FATAL;
    return true;
  }

  holds_receive_ = false;
  ++served_;
  bytes_received_ += packet.size() - protocol::grh_size;
  cq_.push({.wr_id = receive_.id,
            .opcode = IBV_WC_RECV,
            .byte_len = static_cast<uint32_t>(packet.size()),
            .imm_data = header.has_immediate ? header.immediate : 0,
            .qp_num = qp_number_,
            .src_qp = sender.private_data.from_qp,
            .wc_flags = IBV_WC_GRH | (header.has_immediate ? unsigned{IBV_WC_WITH_IMM} : 0U),
            .sl = header.packet_type},
           header.solicited);
  sender.channel->in().consume();
  return true;
}

}  // namespace softdpu::verbs::device
