// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <deque>

#include "doca/sta/back_end.hpp"
#include "doca/sta/connection.hpp"
#include "doca/sta/subsystem.hpp"

namespace softdpu::sta {

/// What the engine serves. It outlasts a stop.
struct Topology {
  explicit Topology(Engine& engine)
      : drive_unit(engine, DOCA_STA_EU_BEQ, 0, 0, "beq", drive_count_names) {}

  template <class Visit>
  void each_connection(Visit visit) const {
    for (const Port& port : ports) {
      for (Connection* connection : port.connections) {
        if (connection) visit(*connection);
      }
    }
  }

  std::deque<Port> ports;
  std::vector<Subsystem*> subsystems;
  std::vector<BackEnd*> back_ends;
  ExecutionUnit drive_unit;
  MainMailbox mailbox;
  bool wants_failed_commands = false;
};

}  // namespace softdpu::sta
