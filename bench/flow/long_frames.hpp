// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <functional>
#include <span>
#include <vector>

namespace softdpu::bench {

/// Traffic for plug_long_frames_into_uplinks(): it goes round `frames`, with a window in flight.
struct LongFrames {
  struct Frame {
    std::vector<uint8_t> bytes;
  };

  std::span<const Frame> due() const {
    const size_t next = sent % frames.size();
    return {&frames[next],
            std::min({window - (sent - received), frames.size() - next, goal - sent})};
  }
  void count_sent(size_t count) { sent += count; }
  void take(std::span<const uint8_t> frame) { check(frame, received++); }
  bool is_done() const { return received >= goal; }

  std::vector<Frame> frames;
  size_t window;
  std::function<void(std::span<const uint8_t> frame, size_t number)> check;
  size_t goal = 0, sent = 0, received = 0;
};

}  // namespace softdpu::bench
