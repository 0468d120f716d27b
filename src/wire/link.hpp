// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <deque>

#include "fabric/channel/channel.hpp"
#include "wire/plug.hpp"

namespace softdpu::wire {

/// A plug's channel to one other party, and what is waiting for room in it. Under the hub's lock.
///
/// A message of the channel is a run of records of one Kind, each a 16-bit length and that many
/// bytes. So a burst of small frames costs one message.
class Plug::Link {
 public:
  Link(std::unique_ptr<fabric::Channel> opened, std::string peer_name)
      : channel(std::move(opened)), peer(std::move(peer_name)), role(role_of(peer)) {}

  /// Adds a record to the message that flush() will send. False if it is a frame, and is lost.
  bool send(Kind kind, Octets bytes) {
    // The peer can start on a short message sooner, and a long one is copied faster.
    constexpr size_t most_records = 64, largest_backlog = 4 << 20;
    if (kind == Kind::frame && backlog_bytes_ > largest_backlog) return false;
    const auto length = static_cast<uint16_t>(bytes.size());
    if (kind != kind_ || records_ == most_records ||
        filled_ + sizeof length + length > message_.size())
      end_message();
    kind_ = kind;
    ++records_;
    std::memcpy(&message_[filled_], &length, sizeof length);
    std::copy_n(bytes.data(), length, message_.data() + filled_ + sizeof length);
    filled_ += sizeof length + length;
    ++sent_;
    return true;
  }
  void flush();
  bool send_backlog(Hub& hub);
  bool holds_back() const { return !backlog_.empty() && !is_stalled_; }
  /// The records that the peer has yet to deal with.
  uint64_t unread() const {
    return sent_ - std::min(sent_, channel->peer_register(taken_register));
  }

  /// Hands records to `take`, up to a few bursts of them. False if there were none.
  bool read(Hub& hub, const Take& take);
  /// Tells the peer that those have been dealt with.
  void acknowledge() { channel->set_register(taken_register, taken_); }

  void add_to_stats(fabric::StatsEntry& entry) const;

  /// What a program says of itself.
  void tell(ProgramState state, bool is_ready) {
    channel->set_register(program_register, (static_cast<uint64_t>(state) + 1) << 1 | is_ready);
  }
  bool has_told() const { return channel->peer_register(program_register) != 0; }
  bool is_ready() const { return channel->peer_register(program_register) & 1; }
  /// The lowest gets the frames. One that has not told comes last.
  uint64_t rank() const { return (channel->peer_register(program_register) >> 1) - 1; }

  const std::unique_ptr<fabric::Channel> channel;
  const std::string peer;
  const Role role;          // the peer's
  uint64_t known_rank = 0;  // as of the plug's last choice

 private:
  static constexpr size_t program_register = 0, taken_register = 1;

  void end_message();

  uint64_t sent_ = 0, taken_ = 0;  // records
  size_t read_at_ = 0;             // in the channel's oldest message
  std::deque<std::pair<Kind, std::vector<uint8_t>>> backlog_;
  size_t backlog_bytes_ = 0;
  Clock::time_point give_up_;
  bool is_stalled_ = false;
  Kind kind_{};
  size_t filled_ = 0, records_ = 0;  // of `message_`
  std::array<uint8_t, fabric::max_payload> message_;
};

}  // namespace softdpu::wire
