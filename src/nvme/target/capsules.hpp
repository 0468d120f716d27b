// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "nvme/target/subsystem.hpp"

/// Reads what hosts send. Each function takes plain bytes, of any length and content.
namespace softdpu::nvmf::target {

/// A value, or the reply that refuses the command.
template <class Value>
using Parsed = std::variant<Value, Reply>;

struct AdminCapsule {
  Command command;
  Bytes data;  ///< what came in the capsule; empty if the SGL is keyed
};
Parsed<AdminCapsule> parse_admin_capsule(Bytes capsule, uint32_t max_transfer);

struct ConnectRequest {
  uint16_t queue_id, last_entry, controller_id;
  uint32_t keep_alive_ms;
  Uuid host_id;
  std::string subsystem_nqn, host_nqn;
};
/// `queue` is what the host asked for when it made the connection.
Parsed<ConnectRequest> parse_connect(const Command& command, Bytes data, const QueueRequest& queue);
Reply bad_parameter(BadParameter parameter);

struct BlockRange {
  uint64_t first, count;
};
/// The blocks that a Dataset Management command deallocates. Its other hints are ignored.
Parsed<std::vector<BlockRange>> parse_discard(const Command& command, Bytes data,
                                              const Namespace& space);

}  // namespace softdpu::nvmf::target
