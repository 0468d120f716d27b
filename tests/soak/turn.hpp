// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <functional>

#include "soak/board.hpp"
#include "support/doca_engine.hpp"
#include "support/peer.hpp"

namespace softdpu::test::soak {

using Engines = std::vector<const Engine*>;

/// How many messages an actor keeps in flight on a lane.
inline constexpr size_t window = 4;

/// An actor's part in one round. An actor says nothing unless a check fails, and has no time limit:
/// the referee watches both.
class Turn {
 public:
  explicit Turn(Seat seat);

  const Plan& plan() const { return board_.plan; }
  uint32_t serial() const { return board_.serial; }
  Script own_script(Lane lane = Lane::data, size_t largest = Message::largest) const;
  Script peer_script(Lane lane = Lane::data, size_t largest = Message::largest) const;

  /// These mark the moments from which a disruption can be timed.
  void enter(Stage stage);
  void step();

  /// Progresses `engines` until `done()`. Asleep, it makes no progress call unless it was woken.
  void run_until(const Engines& engines, const std::function<bool()>& done) const;

  void start_serving() const { own_.serving = true; }
  void post(Slip slip, const std::string& bytes) const;
  /// These wait for the peer, and fail if it has gone instead.
  [[nodiscard]] bool await_server() const;
  std::optional<std::string> fetch(Slip slip) const;

  void acknowledge(size_t message, Lane lane = Lane::data) const;
  /// How many messages the peer has been told were delivered.
  size_t acknowledged_to_peer(Lane lane = Lane::data) const;

  /// Whether to leave now, with that many messages done.
  bool quits(size_t done) const;
  /// Whether nothing in this round excuses a message that was not delivered.
  bool must_complete() const { return !plan().quitter && !board_.doomed; }

  /// The library says that the peer has gone. That is a failure if it has not, or is only paused.
  void lose_peer(const std::string& how) const;
  /// What the board says. Never use it where the library must tell, or a hang would be hidden.
  bool peer_has_gone() const { return board_.victim_ended || peer_.stage == Stage::exit; }
  /// Whether the peer can do no more. A victim cannot wait for that, so to it this is always so.
  bool peer_has_ended() const { return seat_ == Seat::victim || board_.victim_ended; }

 private:
  void start_disruption();

  Board& board_ = Board::get();
  const Seat seat_, peer_seat_;
  Board::Place &own_, &peer_;
  bool times_disruption_;
  uint32_t steps_ = 0;
};

/// One end of a scenario, with whatever it keeps from round to round.
class Actor {
 public:
  virtual ~Actor() = default;
  /// Plays the stages from connect to disconnect.
  virtual void meet(Turn& turn) = 0;
  /// Those that need progress between rounds.
  virtual Engines engines() const { return {}; }
};

/// The referee's word on an actor's standard input, which begins a round.
enum class Order : char { be_victim, survive, survive_confined };

void act(const std::function<std::unique_ptr<Actor>()>& make);

/// The body of a Role.
template <class Player>
void act_as(const Wire&) {
  act([] { return std::make_unique<Player>(); });
}

}  // namespace softdpu::test::soak
