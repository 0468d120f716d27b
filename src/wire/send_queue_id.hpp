// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "wire/port.hpp"
#include "wire/rules.hpp"

namespace softdpu::wire {

/// Holds one of a port's ids for send queues. Making and ending it take the hub's lock.
class SendQueueId {
 public:
  /// With no id, the lowest that is free. Throws Failure if `wanted` is taken.
  SendQueueId(Port& port, std::optional<uint16_t> wanted) : port_(port), id_(wanted.value_or(0)) {
    const Lock lock(Hub::get().mutex());
    while (!wanted && port.send_queue_ids.contains(id_)) ++id_;
    if (!port.send_queue_ids.insert(id_).second)
      throw Failure(
          misuse(rules::queue_id_is_free, "{} already has a send queue {}", port.name(), id_));
  }
  ~SendQueueId() {
    const Lock lock(Hub::get().mutex());
    port_.send_queue_ids.erase(id_);
  }
  SendQueueId(const SendQueueId&) = delete;
  SendQueueId& operator=(const SendQueueId&) = delete;

  uint16_t value() const { return id_; }

 private:
  Port& port_;
  uint16_t id_;
};

}  // namespace softdpu::wire
