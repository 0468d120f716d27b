// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "doca/comch/port_names.hpp"
#include "fabric/channel/ring.hpp"
#include "fabric/process/address.hpp"

/// What the two ends of a connection say to each other. The client opens a control channel to the
/// server's published port. Each started consumer opens a data channel to the other end's port,
/// and all the producers there share it.
namespace softdpu::comch {

struct PrivateData {
  uint64_t client_serial;       // with the client's address, names the connection
  uint32_t consumer_id;         // 0 on a control channel
  uint32_t size_limit;          // of a control message, or of a consumer's immediate data
  uint64_t channel_serial = 0;  // counts a connection's data channels from one end

  ConstBytes bytes() const { return std::as_bytes(std::span(this, 1)); }

  bool read(ConstBytes from) {
    if (from.size() == sizeof *this) std::memcpy(this, from.data(), sizeof *this);
    return from.size() == sizeof *this;
  }
};

// The control channel.

struct ControlHeader {
  enum class Kind : uint32_t { message, consumer_started, consumer_expired } kind;
  uint32_t consumer_id = 0;
};

/// This register is the sender's maximum message size, plus `stopping_flag` once it means to close.
inline constexpr size_t settings_register = 0;
inline constexpr uint64_t stopping_flag = uint64_t{1} << 32;

/// This register is the latest `channel_serial` among its sender's running consumers. Their
/// channels travel by another way than messages, in order, so it tells a consumer that is on its
/// way from one that does not exist.
inline constexpr size_t opened_register = 1;

// A data channel.

/// From the producers. A message's first fragment opens with its immediate data. A first fragment
/// in the middle of a message means that its sender gave that message up.
struct FragmentHeader {
  uint32_t producer_id;
  uint32_t length;  // of the whole message, without immediate data
  uint16_t immediate_length;
  uint8_t first, last;
  uint32_t waits;  // it was sent without regard to credit, and stays in the ring for a receive
};

/// From the consumer, before it consumes the last fragment of a message that it did not take.
struct Nak {
  fabric::Sequence last_fragment;
  uint64_t room;
  enum class Reason : uint32_t { no_room, no_receive } reason;
};

/// The consumer's register: how many messages the producers may have sent since the channel opened.
inline constexpr size_t credit_register = 0;

}  // namespace softdpu::comch
