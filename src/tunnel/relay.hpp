// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <map>
#include <memory>

#include "fabric/channel/channel.hpp"
#include "tunnel/frames.hpp"

namespace softdpu::tunnel {

/// Makes two channels, one on each side of a link, behave as one. Such a pair is a stream.
///
/// A message is consumed here only once the program on the far side has consumed its copy. So an
/// acknowledgement means what it does on one fabric, and a copy always has room, since both rings
/// hold the same messages. Nothing is buffered, and a stalled stream holds up no other.
///
/// The far side can only dial as an RDMA program does. Every call needs `endpoint`'s lock.
class Relay {
 public:
  Relay(fabric::Endpoint& endpoint, Outbox& outbox, bool has_listened)
      : endpoint_(endpoint), outbox_(outbox), next_id_(has_listened ? 1 : 2) {}

  /// A program has dialled a node on the far side.
  void carry(Frame::Kind call, std::unique_ptr<fabric::Channel> channel, ConstBytes private_data);

  /// Does what a frame of a stream says. Throws ProtocolError.
  void take(const Frame& frame, ConstBytes payload);

  /// Lets the programs notice that.
  void flush();

  /// Adds to the outbox what the programs have done since the last call. False if nothing.
  bool collect();

 private:
  struct Stream {
    explicit Stream(std::unique_ptr<fabric::Channel> held)
        : channel(std::move(held)), ahead(channel->read_ahead(unshared)) {}

    fabric::Ring::Acks unshared{};
    std::unique_ptr<fabric::Channel> channel;
    fabric::RingReader ahead;  // has consumed what has been sent on
    bool is_attached = false;  // a caller takes that to mean that it has been accepted
    StreamState told;

    // As collect() found them when it began.
    bool has_ended = false;
    fabric::Sequence published = 0;

    Clock::time_point kick_at = Clock::time_point::max();
  };

  void answer(const Frame& call, ConstBytes private_data);
  static void deliver(Stream& stream, ConstBytes message);
  void follow(Stream& stream, const StreamState& far);
  bool tell_state(uint64_t id, Stream& stream, const StreamState& state);
  bool send_messages(uint64_t id, Stream& stream);

  fabric::Endpoint& endpoint_;
  Outbox& outbox_;
  uint64_t next_id_;
  std::map<uint64_t, Stream> streams_;
};

}  // namespace softdpu::tunnel
