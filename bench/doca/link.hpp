// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "doca/receiver.hpp"
#include "doca/sender.hpp"

namespace softdpu::bench {

enum class Traffic { both_ways, leader_to_follower };

/// One end of a connection that carries messages. The two processes construct and destroy theirs
/// in step.
class Link {
 public:
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;

  /// The leader's part: `count` messages, each sent when the last one's answer has come.
  void ping(uint64_t count) {
    const uint64_t goal = receiver.received() + count;
    receiver.on_message = [this, goal] {
      if (receiver.received() < goal) sender.send(1);
    };
    sender.send(1);
    while (receiver.received() < goal) sender.poll();
  }
  /// The follower's part, until the leader calls meet().
  void answer_pings() {
    receiver.on_message = [this] { sender.send(1); };
    // The first may have come during the constructor's meet().
    sender.send(receiver.received() - sender.wanted());
    meet();
  }
  void meet() {
    run_.meet([this] { sender.poll(); });
  }

  Sender sender;
  Receiver receiver;

 protected:
  Link(Run& run, const Device& device, Traffic traffic)
      : sender(run, device),
        receiver(run, device),
        run_(run),
        device_(device),
        sends_(traffic == Traffic::both_ways || run.leads()),
        receives_(traffic == Traffic::both_ways || !run.leads()) {}
  ~Link() = default;

  /// Returns once neither end has a message in flight.
  void finish() {
    sender.free_tasks();
    meet();
    receiver.expect_stop();
  }

  Run& run_;
  const Device& device_;
  const bool sends_, receives_;
};

}  // namespace softdpu::bench
