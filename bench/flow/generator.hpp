// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <algorithm>

#include "flow/frame.hpp"
#include "harness/run.hpp"

namespace softdpu::bench {

class Generator;

/// The far ends of a forwarder's two ports.
class Ends {
 public:
  virtual ~Ends() = default;
  /// Sends what is due to the first port, and gives `generator` what the second emits, until it is
  /// done.
  virtual void carry(Generator& generator) = 0;
};

/// The source and the sink, for Flow and its peers alike. It goes round its frames, and keeps at
/// most a window of them in flight, so a forwarder has no cause to drop one.
class Generator {
 public:
  static constexpr size_t burst = 32;

  Generator(Run& run, Table table);

  /// Sends each frame once, and checks every byte that comes back.
  void verify(Ends& ends);
  /// Verifies, which also warms the forwarder's caches, and then times it.
  void measure(Ends& ends);

  // For Ends::carry().

  std::span<const Frame> due() const {
    const size_t room = window_ - (sent_ - received_);
    if (room < std::min(burst, window_)) return {};
    return {&frames_[next_], std::min({burst, room, frames_.size() - next_, goal_ - sent_})};
  }
  void count_sent(size_t count) {
    sent_ += count;
    next_ = next_ + count == frames_.size() ? 0 : next_ + count;
  }
  void take(std::span<const uint8_t> frame) {
    ++received_;
    if (frame.size() != Frame::size) fail("a frame has changed its length");
    if (!awaited_.empty()) return check(frame);
    if (word_at(&frame[written_at_]) != word_at(&frame[Frame::result_at]))
      fail("a frame was not rewritten as its rule says");
  }
  /// Fails if frames have stopped coming.
  bool is_done() {
    if (++polls_ % 4096 == 0) watch_for_loss();
    return received_ >= goal_;
  }

 private:
  void pass(Ends& ends, size_t count);
  void check(std::span<const uint8_t> frame);
  void watch_for_loss();

  Run& run_;
  const Table table_;
  const size_t window_, written_at_;
  const std::vector<Lookup> lookups_;
  std::vector<Frame> frames_;
  std::vector<bool> awaited_;  // by place; empty but in verify()
  size_t next_ = 0, goal_ = 0, sent_ = 0, received_ = 0;
  size_t polls_ = 0, received_when_watched_ = 0;
  Clock::time_point last_arrival_;
};

}  // namespace softdpu::bench
