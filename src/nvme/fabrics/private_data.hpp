// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <variant>

#include "nvme/fabrics/capsule.hpp"

/// The records that ride on the RDMA connection manager's messages. Each queue is a connection.
namespace softdpu::nvmf {

struct QueueRequest {
  uint16_t format;
  uint16_t queue_id;
  uint16_t receive_size;
  uint16_t last_entry;  ///< the submission queue's size, less one
  std::array<uint8_t, 24> reserved;

  uint32_t entries() const { return last_entry + 1U; }
};

struct QueueReply {
  uint16_t format;
  uint16_t receive_size;
  std::array<uint8_t, 28> reserved;
};
static_assert(sizeof(QueueRequest) == 32 && sizeof(QueueReply) == 32);

enum class Refusal : uint16_t {
  length = 1,
  format,
  queue_id,
  submission_size,
  receive_size,
  resources,
  responder_resources,
  initiator_depth,
  controller_id,
};

struct QueueRejection {
  uint16_t format;
  Refusal reason;
};

/// Completes "the connection was refused: ...".
std::string describe(Refusal refusal);

struct QueueLimits {
  uint16_t io_queues;
  uint32_t admin_entries, io_entries;
};

/// Checks what a host sent with its connection request.
std::variant<QueueRequest, Refusal> parse_queue_request(Bytes private_data, QueueLimits limits);

}  // namespace softdpu::nvmf
