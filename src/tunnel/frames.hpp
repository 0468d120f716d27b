// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <deque>
#include <memory>
#include <stdexcept>
#include <vector>

#include "base/util/bytes.hpp"
#include "fabric/channel/ring.hpp"

/// What the two ends of a link say, once they have met. A batch is a run of frames, each with its
/// payload and padding to 8 bytes.
namespace softdpu::tunnel {

/// Raise it when a frame or the introduction changes.
inline constexpr uint32_t protocol_version = 2;

/// The far side has said something that no softdpu would. The link ends.
struct ProtocolError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Frame {
  enum class Kind : uint32_t {
    call_queue_pair,  // opens a stream; the payload is the channel's private data
    call_listener,    // likewise
    message,          // a ring's header, then its payload
    state,            // a StreamState
    routes,           // an Advert for each node that the sender reaches; also its heartbeat
    goodbye,
  };
  Kind kind{};
  uint32_t length = 0;
  uint64_t stream = 0;  // odd if the end that listened opened it
};

/// What the program at one end of a channel has done to it, apart from sending.
struct StreamState {
  fabric::Sequence consumed = 0;
  std::array<uint64_t, 2> registers{};
  uint16_t accepted = 0;
  uint16_t committed = 0;  // to the message after those consumed
  uint32_t ended = 0;

  bool operator==(const StreamState&) const = default;
};

template <class Value>
Value payload_as(ConstBytes payload) {
  if (payload.size() != sizeof(Value)) throw ProtocolError("a frame has the wrong length");
  Value value;
  std::memcpy(&value, payload.data(), sizeof value);
  return value;
}

/// Calls `take(frame, payload)` for each frame of a batch.
template <class Take>
void for_each_frame(ConstBytes batch, Take take) {
  while (!batch.empty()) {
    const auto frame = payload_as<Frame>(batch.first(std::min(sizeof(Frame), batch.size())));
    const size_t size = sizeof frame + (size_t{frame.length} + 7) / 8 * 8;
    if (size > batch.size()) throw ProtocolError("a frame is cut short");
    take(frame, batch.subspan(sizeof frame, frame.length));
    batch = batch.subspan(size);
  }
}

struct Batch {
  static constexpr size_t capacity = 4 * (fabric::max_payload + 256);
  size_t size = 0;
  std::array<std::byte, capacity> bytes;
};

/// The frames that wait to be sent.
class Outbox {
 public:
  /// The payload is `front` and then `rest`.
  void add(Frame::Kind kind, uint64_t stream, ConstBytes front, ConstBytes rest = {});

  /// The oldest; null if there is none. Give it back once it has been sent.
  std::unique_ptr<Batch> take();
  void recycle(std::unique_ptr<Batch> batch);

 private:
  std::deque<std::unique_ptr<Batch>> waiting_;
  std::vector<std::unique_ptr<Batch>> spare_;
};

}  // namespace softdpu::tunnel
