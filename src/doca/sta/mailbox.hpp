// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_sta_event.h>

#include <variant>

#include "doca/core/engine/mailbox.hpp"
#include "doca/sta/limits.hpp"
#include "doca/sta/nvme_format.hpp"

/// What the engine's thread has to tell the threads of the contexts. Objects are named by handle,
/// since the program may destroy them before it reads the event.
namespace softdpu::sta {

/// Names a command to the program. Each is used once.
enum class Token : uint64_t { none = 0 };

struct PassedCommand {
  Handle qp;
  const std::byte* command;
  std::byte* payload;
  uint32_t length;
  bool payload_valid;
  Token token;
};

struct TransportError {
  static constexpr Kind kind{"transport error event"};
  Handle qp;
  uint32_t operation, syndrome, vendor_syndrome;
};

struct DriveTimeout {
  static constexpr Kind kind{"back-end timeout event"};
  Handle back_end, queue;
};

struct UnitError {
  static constexpr Kind kind{"EU error event"};
  Handle unit;  // null if the error is fatal
};

struct FailedCommand {
  static constexpr Kind kind{"CQE notice"};
  doca_sta_cqe_notify_type type;
  Handle subsystem, qp;
  uint16_t location;
  nvme::Submission command;
  nvme::Completion response;
};

template <class Event>
struct Mailbox : core::Mailbox<Event> {
  /// For events that a host or a drive can cause without end.
  void post_unless_full(const Event& event) {
    if (this->size() < limits::unread_events) this->post(event);
  }
};

using IoEvent = std::variant<PassedCommand, TransportError>;
using IoMailbox = Mailbox<IoEvent>;
using MainEvent = std::variant<DriveTimeout, UnitError, FailedCommand>;
using MainMailbox = Mailbox<MainEvent>;

}  // namespace softdpu::sta
