// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <infiniband/verbs.h>

#include <array>
#include <bit>
#include <cstdint>
#include <string_view>

#include "base/api/node.hpp"
#include "fabric/memory/memory_key.hpp"

namespace softdpu::verbs::device {

/// A queue pair's number holds its ProcessNumber above this many bits, so the number is enough to
/// reach it on its fabric.
inline constexpr uint32_t qp_index_bits = 14;

}  // namespace softdpu::verbs::device

/// What a queue pair's requester says to its peer's responder. Each requester has a channel of its
/// own, so a send that waits for a receive never holds up the answer to the other side's read.
///
/// Consuming a message acknowledges it. Only reads and atomics get messages back. A responder that
/// refuses a request leaves it unconsumed, sets its state to say why, and closes the channel.
namespace softdpu::verbs::device::protocol {

inline constexpr std::string_view port = "verbs/qp";

struct PrivateData {
  uint32_t from_qp;
  uint32_t to_qp;
  uint32_t rnr_retry;
  // What a packet would carry, for the responder to compare with its own attributes.
  uint32_t first_psn = 0;
  uint16_t mtu = 0;          // an ibv_mtu
  uint16_t from_device = 0;  // its id; 0 if the connection manager chose the path
  std::array<uint8_t, 16> to_gid{};
  NodeNumber from_node{}, to_node{};
  uint16_t type = IBV_QPT_RC;  // a queue pair takes calls from those of its own type alone
};

enum class Op : uint8_t { send, write, read, atomic };

/// Heads each fragment of a request. An atomic's payload is a fabric::AtomicOp.
struct Request {
  Op op;
  uint8_t has_immediate;
  uint8_t invalidates;  // a send's: the window that `key` names
  uint8_t solicited;
  uint32_t immediate;
  uint32_t remaining;  // bytes, this fragment's included
  fabric::Key key;
  uint64_t address;  // of this fragment
};

struct Response {};

/// Why a request is refused or held up. The values that are not named are a fabric::AccessError's.
enum class Cause : uint8_t {
  none = 0,
  queue_pair_rights = 0x40,
  long_without_receive,
  no_responder_resources,
  psn,
  requesters_gid,
  responders_gid,
  mtu,
};

inline Cause cause_of(fabric::AccessError error) { return static_cast<Cause>(error); }

/// The responder's first register. Once it is set, the requester may do the responder's checks
/// itself, and then reach the memory directly.
struct ResponderState {
  fabric::Domain domain;
  uint16_t access;  // the queue pair's; 0 until it is ready to receive
  uint8_t nak;      // an ibv_wc_status
  Cause cause;
};
inline constexpr size_t state_register = 0;

/// An atomic's result, for the requester of a process that exits on seeing it applied. After a NAK
/// for the PSN or the MTU, the responder's own.
inline constexpr size_t old_value_register = 1;

inline constexpr uint32_t retry_for_ever = 7;

}  // namespace softdpu::verbs::device::protocol
