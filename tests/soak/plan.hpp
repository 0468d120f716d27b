// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// What the seed decides.
namespace softdpu::test::soak {

using std::chrono::microseconds;

enum class Seat { victim, survivor };

/// The parts of a round, in order. A survivor outlives its rounds, so its first and last are empty.
enum class Stage { start, connect, traffic, disconnect, exit };

const char* name_of(Stage stage);

enum class Disruption { kill, pause, pause_then_kill, none };

/// One meeting of a new victim with the survivor.
struct Plan {
  /// Any run of this many rounds has every disruption in every stage.
  static constexpr uint32_t cycle = 15;
  static constexpr uint32_t most_messages = 32;

  static Plan for_round(uint64_t seed, uint32_t round);
  /// A round with no disruption, before the baseline is taken.
  static Plan for_rehearsal(uint32_t number);

  /// The same again, for a victim that had ended before its disruption.
  Plan sooner() const;
  std::string describe() const;

  uint64_t data_seed = 0;
  uint32_t messages = most_messages;  // on each lane, each way
  bool all_largest = false;           // so that buffers reach their full size before the baseline

  Disruption disruption = Disruption::none;
  Stage stage = Stage::start;
  uint32_t step = 0;          // of that stage, or else the start of the next
  microseconds delay{};       // from that step to the disruption
  double start_up_share = 0;  // replaces both for a tool that is starting
  microseconds pause{};

  /// This end leaves in mid-traffic: after that many messages, or once the victim is paused.
  std::optional<Seat> quitter;
  uint32_t quits_after = 0;

  bool sleeps = false;              // the actors sleep on their engines, and do not poll
  bool victim_is_confined = false;  // its cross-memory calls are refused
};

/// Messages of one lane complete in order, and lanes are independent.
enum class Lane { data, control };

struct Message {
  static constexpr size_t largest = 64 << 10;

  std::string_view bytes() const;

  uint32_t choice;  // for a scenario that has several kinds
  size_t source;    // where its bytes are in all_noise()
  size_t size;
  size_t place;  // an offset at which it overlaps no other of its script
};

using Script = std::vector<Message>;

/// What `sender` sends. Sizes are multiples of `unit`.
Script script_of(const Plan& plan, Seat sender, Lane lane = Lane::data,
                 size_t largest = Message::largest, size_t unit = 1);

/// The room that the places of a script take.
inline size_t room_for(const Script& script) { return script.back().place + Message::largest; }

/// The same in every process.
std::string_view all_noise();

}  // namespace softdpu::test::soak
