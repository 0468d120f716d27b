// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <array>
#include <atomic>

#include "soak/plan.hpp"

namespace softdpu::test::soak {

/// What one end leaves for the other to connect with.
enum class Slip { connection, memory };

/// A file that the referee and the actors map. It is how they talk outside the library, and what
/// is on it outlives the victim. The referee renews it between rounds; every atomic is sequentially
/// consistent, and has one writer.
struct Board {
  /// Written by the actor in that seat. The referee stands in for a tool.
  struct Place {
    struct Paper {
      std::array<char, 512> bytes;
      std::atomic<size_t> size;  // stored last
    };
    std::atomic<Stage> stage;
    std::atomic<bool> serving;  // the other end may call it
    std::atomic<bool> finished;
    std::array<Paper, 2> slips;
    /// By lane, a bit for each message that the library has said was delivered.
    std::array<std::atomic<uint32_t>, 2> acknowledged;
  };
  static_assert(Plan::most_messages <= 32);

  /// The first call maps it, and makes it if need be.
  static Board& get();

  Place& at(Seat seat) { return places[static_cast<size_t>(seat)]; }

  Plan plan;
  uint32_t serial;  // counts rehearsals and repeats too
  bool victim_is_tool;
  std::array<Place, 2> places;

  std::atomic<bool> doomed;  // by whoever sends a fatal signal, beforehand
  std::atomic<bool> paused, victim_ended;

  /// An actor times its own disruption. For a tool the survivor gives the cue, and the referee
  /// answers.
  std::atomic<bool> cued, aimed, signalled;
};

}  // namespace softdpu::test::soak
