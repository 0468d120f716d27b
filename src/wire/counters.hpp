// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "wire/program_state.hpp"

namespace softdpu::wire {

/// Why a frame went no further.
enum class Drop : uint8_t {
  too_short,
  too_long,
  fault,
  unconnected,
  no_root,
  miss,
  kernel,
  forward,
  no_forward,
  pipe_gone,
  loop,
  meter,
  no_port,
  not_tunnelled,
  sequence_exhausted,
  no_queue,
  queue_full,
  no_buffer,
  nobody_attached,
  slow_reader,
  count,
};

inline constexpr std::array<const char*, static_cast<size_t>(Drop::count)> drop_names{
    "too-short",     "too-long",   "fault",        "port-unconnected", "no-root-pipe",
    "miss",          "to-kernel",  "drop-action",  "no-forward",       "pipe-destroyed",
    "loop",          "meter",      "no-such-port", "not-tunnelled",    "sequence-exhausted",
    "no-such-queue", "queue-full", "no-buffer",    "nothing-attached", "slow-reader"};

/// Of one port. Plain data, which `softdpu wire list` asks for.
struct Counters {
  /// "miss=3 meter=1"; empty if there are none.
  std::string drops_as_text() const {
    std::string text;
    for (size_t reason = 0; reason < drops.size(); ++reason) {
      if (drops[reason] != 0)
        text += (text.empty() ? "" : " ") +
                (drop_names[reason] + ('=' + std::to_string(drops[reason])));
    }
    return text;
  }

  uint64_t received = 0, received_bytes = 0;  // from the wire
  uint64_t sent = 0, sent_bytes = 0;          // to it
  uint64_t queued = 0;                        // for the program
  std::array<uint64_t, drop_names.size()> drops{};
  int32_t pid = 0;
  ProgramState state = ProgramState::opened;
  std::array<char, 60> program{};
};

}  // namespace softdpu::wire
