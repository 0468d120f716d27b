// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <optional>
#include <string>

#include "tunnel/meeting.hpp"
#include "tunnel/relay.hpp"

namespace softdpu::tunnel {

/// A tunnel's connection to one other. Every call but far_address() needs the endpoint's lock.
class Link {
 public:
  /// Each end speaks at least this often, and gives the other up after a few seconds of silence.
  static constexpr std::chrono::milliseconds tick_interval{250};

  Link(fabric::Endpoint& endpoint, Meeting meeting);

  const std::string& far_address() const { return meeting_.far_address; }
  Relay& relay() { return relay_; }

  /// Moves what can be moved. False if nothing could.
  bool progress();
  /// Whether the programs here have had nothing new since it last sent something of theirs.
  bool has_spoken_last() const { return has_spoken_last_; }
  void tick();
  /// As Carrier::arm().
  int arm() const { return meeting_.carrier->arm(); }

  /// Sends them if they have changed, or if a tick has passed.
  void advertise(const Adverts& ours);
  const Adverts& far_adverts() const { return meeting_.adverts; }

  void say_goodbye();

  struct End {
    std::string cause;
    bool is_orderly;
  };
  const std::optional<End>& end() const { return end_; }

  /// Whether it has ended, or the far side's routes have changed, since the last call.
  bool take_news() { return std::exchange(has_news_, false); }

 private:
  void take(const Frame& frame, ConstBytes payload);
  void finish(std::string cause, bool is_orderly = false);

  Meeting meeting_;
  Relay relay_;
  const std::function<void(ConstBytes)> take_batch_;
  std::optional<Adverts> advertised_;
  int silent_ticks_ = 0;  // counted, so that the time for which this process is stopped is one
  bool has_news_ = true, has_batch_ = false, has_spoken_last_ = false, is_leaving_ = false;
  std::optional<End> end_;
};

}  // namespace softdpu::tunnel
