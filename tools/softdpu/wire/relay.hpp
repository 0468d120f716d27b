// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <array>
#include <deque>

#include "client.hpp"

namespace softdpu::command {

/// Something outside the fabric that gives and takes frames. No call blocks.
class Attachment {
 public:
  enum class Sent { yes, no_room, nobody_there };

  virtual ~Attachment() = default;

  /// Empty if none is waiting. The bytes last until the next call.
  virtual std::optional<wire::Octets> receive() = 0;
  /// After `no_room`, the next call has the same frame.
  virtual Sent send(wire::Octets frame) = 0;

  /// What to poll once receive() has given nothing, and once send() has found no room.
  virtual int input() const = 0;
  virtual int output() const { return input(); }
};

/// Carries frames both ways between an end and an attachment, on the main thread.
class Relay {
 public:
  Relay(HubWatch& watch, wire::End end, Attachment& attachment);

  /// Asks `is_over` after each signal, and while `alarm` is readable. Then says on stderr how many
  /// frames the attachment missed, if any.
  void run(const std::function<bool()>& is_over, int alarm = -1);

 private:
  void take(wire::Octets frame);
  bool pass_to_port();
  void pass_to_attachment();

  HubWatch& watch_;
  Attachment& attachment_;
  // Under the hub's lock.
  std::deque<std::vector<uint8_t>> waiting_;
  size_t waiting_bytes_ = 0;
  uint64_t lost_to_slowness_ = 0, lost_to_absence_ = 0;
  WireClient client_;
};

}  // namespace softdpu::command
