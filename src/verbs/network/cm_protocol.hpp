// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <infiniband/verbs.h>

#include <array>
#include <cstdint>

#include "base/api/node.hpp"
#include "verbs/network/ip_address.hpp"

namespace softdpu::verbs::rdmacm {

/// The room for private data in each of InfiniBand's messages. The receiver is always given all of
/// it, padded with zeroes.
inline constexpr uint8_t request_data_size = 56;
inline constexpr uint8_t reply_data_size = 196;
inline constexpr uint8_t reject_data_size = 148;
/// In the UDP port space, a request only looks up a queue pair, and one answer ends the exchange.
inline constexpr uint8_t look_up_data_size = 180;
inline constexpr uint8_t answer_data_size = 136;
using PrivateData = std::array<uint8_t, reply_data_size>;

/// InfiniBand's numbers, which a REJECTED event has as its status.
enum class RejectReason : uint8_t { no_listener = 8, by_program = 28, vendor_option = 35 };

/// What one end tells the other in its request or reply. Any bytes are a valid value.
struct ConnectionParams {
  ibv_gid gid;
  uint32_t qp_num;
  uint32_t first_psn;
  uint8_t responder_resources;
  uint8_t initiator_depth;
  uint8_t flow_control;
  uint8_t retry_count;
  uint8_t rnr_retry_count;
  uint8_t srq;
  ibv_ece ece;
  PrivateData data;
};

/// The private data of a channel that is opened to a port.
struct Request {
  IpAddress source, destination;
  ConnectionParams params;
  uint16_t space;  // an rdma_port_space
  NodeNumber to_node;
  /// Only asks whether something listens. The listener then sets `listens_register` and hangs up,
  /// and its program hears nothing.
  uint8_t is_probe;
};

inline constexpr size_t listens_register = 0;

/// The messages that follow it. A reply carries ConnectionParams, and a rejection its PrivateData.
enum class Step : uint8_t { reply, ready, reject, disconnect };
struct Header {
  Step step;
  RejectReason reason;
};

}  // namespace softdpu::verbs::rdmacm
