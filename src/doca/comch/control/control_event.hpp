// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <memory>
#include <vector>

#include "doca/core/engine/mailbox.hpp"

namespace softdpu::comch {

class Session;

/// Something that happened on a connection.
struct ControlEvent {
  enum class Kind { connected, message, consumer_started, consumer_expired, closed, died };

  Kind kind = Kind::connected;
  std::shared_ptr<Session> session;
  uint32_t consumer_id = 0;
  std::vector<std::byte> message;
};

/// What a server's or client's sessions have for the program.
using Mailbox = core::Mailbox<ControlEvent>;

}  // namespace softdpu::comch
