// SPDX-License-Identifier: Apache-2.0
#include "tunnel/relay.hpp"

#include "base/check/report.hpp"
#include "verbs/network/dial.hpp"

namespace softdpu::tunnel {
namespace {

constexpr size_t most_streams = 32768;  // each is a mapping, and a process has 65,530

// A program that was polling may now be watching its memory, for the very write that waits. Its
// service thread would notice only at its next tick.
constexpr std::chrono::microseconds kick_delay(200);

using RawHeader = std::array<std::byte, fabric::header_size>;

StreamState state_of(fabric::Channel& channel) {
  // In this order: a refusal is set after all that came before it was consumed.
  const std::array registers{channel.peer_register(0), channel.peer_register(1)};
  return {
      .consumed = channel.out().catch_up(), .registers = registers, .accepted = channel.accepted()};
}

}  // namespace

void Relay::carry(Frame::Kind call, std::unique_ptr<fabric::Channel> channel,
                  ConstBytes private_data) {
  if (streams_.size() >= most_streams) return;
  streams_.try_emplace(next_id_, std::move(channel));
  outbox_.add(call, next_id_, private_data);
  next_id_ += 2;
}

void Relay::answer(const Frame& call, ConstBytes private_data) {
  using namespace verbs;
  if (call.stream % 2 == next_id_ % 2 || streams_.contains(call.stream))
    throw ProtocolError("a stream's number is not the caller's to give");
  std::unique_ptr<fabric::Channel> channel;
  try {
    if (streams_.size() < most_streams) {
      channel = (call.kind == Frame::Kind::call_queue_pair
                     ? network::dial(payload_as<device::protocol::PrivateData>(private_data))
                     : network::dial(payload_as<rdmacm::Request>(private_data)))
                    .channel;
    }
  } catch (const std::system_error&) {
    report_current_exception("the tunnel");  // a want of resources ends this stream alone
  }
  if (!channel) {
    const StreamState refused{.ended = 1};
    return outbox_.add(Frame::Kind::state, call.stream, std::as_bytes(std::span(&refused, 1)));
  }
  Stream& stream = streams_.try_emplace(call.stream, std::move(channel)).first->second;
  stream.channel->attach(endpoint_);
  stream.is_attached = true;
}

void Relay::take(const Frame& frame, ConstBytes payload) {
  using enum Frame::Kind;
  if (frame.kind == call_queue_pair || frame.kind == call_listener) return answer(frame, payload);
  if (frame.kind != message && frame.kind != state)
    throw ProtocolError("a frame is of no known kind");
  const auto found = streams_.find(frame.stream);
  if (found == streams_.end()) return;  // it has crossed our word that the stream has ended
  if (frame.kind == message) return deliver(found->second, payload);
  const auto far = payload_as<StreamState>(payload);
  follow(found->second, far);
  if (far.ended) streams_.erase(found);
}

void Relay::deliver(Stream& stream, ConstBytes message) {
  if (message.size() < fabric::header_size ||
      message.size() > fabric::header_size + fabric::max_payload)
    throw ProtocolError("a message has an impossible length");
  if (!stream.channel->try_send(payload_as<RawHeader>(message.first(fabric::header_size)),
                                message.subspan(fabric::header_size)))
    throw ProtocolError("a stream has more messages than it has room for");
  if (stream.kick_at == Clock::time_point::max()) stream.kick_at = Clock::now() + kick_delay;
}

void Relay::follow(Stream& stream, const StreamState& far) {
  fabric::Channel& channel = *stream.channel;
  if (far.consumed > stream.ahead.consumed() - (far.committed != 0) ||
      (far.committed && stream.ahead.consumed() == 0))
    throw ProtocolError("a message is acknowledged that was never sent");
  // A program that has broken its own ring gets no further.
  while (channel.in().consumed() < far.consumed && channel.in().peek()) channel.in().consume();
  channel.in().acknowledge();  // ahead of any answer to those messages
  if (far.committed) channel.in().commit();
  for (size_t index = 0; index < far.registers.size(); ++index)
    channel.set_register(index, far.registers[index]);
  if (far.accepted && !std::exchange(stream.is_attached, true)) channel.attach(endpoint_);
}

void Relay::flush() {
  for (auto& [id, stream] : streams_) stream.channel->flush();
}

bool Relay::tell_state(uint64_t id, Stream& stream, const StreamState& state) {
  if (state == stream.told) return false;
  if (state.consumed != stream.told.consumed) {
    stream.kick_at = state.consumed == stream.channel->out().published()
                         ? Clock::time_point::max()
                         : Clock::now() + kick_delay;
  }
  stream.told = state;
  outbox_.add(Frame::Kind::state, id, std::as_bytes(std::span(&state, 1)));
  return true;
}

bool Relay::send_messages(uint64_t id, Stream& stream) {
  const fabric::Sequence before = stream.ahead.consumed();
  while (stream.ahead.consumed() < stream.published) {
    const fabric::Message* message = stream.ahead.peek();
    if (!message) break;
    outbox_.add(Frame::Kind::message, id, message->raw_header, message->payload);
    stream.ahead.consume();
  }
  return stream.ahead.consumed() != before;
}

// A program that answers a message does so on another stream, and the answer must not overtake
// the acknowledgement. So messages are counted before the states are read, and sent after them.
bool Relay::collect() {
  for (auto& [id, stream] : streams_) {
    fabric::RingReader& in = stream.channel->in();
    stream.has_ended = stream.channel->ended() || stream.ahead.corrupt();
    // A program that has died may not have counted its last message.
    stream.published = in.consumed() + std::min<fabric::Sequence>(in.backlog() + stream.has_ended,
                                                                  fabric::Ring::slot_count);
  }
  bool worked = false;
  for (auto& [id, stream] : streams_) worked |= tell_state(id, stream, state_of(*stream.channel));
  for (auto& [id, stream] : streams_) {
    worked |= send_messages(id, stream);
    if (stream.kick_at != Clock::time_point::max() && Clock::now() >= stream.kick_at) {
      stream.kick_at = Clock::time_point::max();
      if (stream.channel->peer_is_polling()) stream.channel->kick();
    }
    if (!stream.has_ended) continue;
    StreamState last = state_of(*stream.channel);
    last.committed = stream.channel->out().committed() > last.consumed;
    last.ended = 1;
    worked |= tell_state(id, stream, last);
  }
  std::erase_if(streams_, [](const auto& entry) { return entry.second.has_ended; });
  return worked;
}

}  // namespace softdpu::tunnel
