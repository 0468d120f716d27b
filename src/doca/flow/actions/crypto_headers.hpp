// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "doca/flow/actions/reformat.hpp"

/// The actions that add or remove the headers and trailers of ESP and PSP, around a payload that is
/// in the clear. Each takes a parsed frame.
namespace softdpu::flow {

struct CryptoHeaders {
  /// A tunnel's bytes start with Ethernet, and a transport's come after the frame's IP header. A
  /// marker comes after its UDP header.
  enum class Mode : uint8_t { tunnel, transport, transport_over_udp, marker };

  Mode mode;
  bool is_psp;
  size_t icv_size;
  std::vector<uint8_t> bytes;  // for removing a tunnel, the new Ethernet header
};

Fate add_crypto_headers(wire::Packet& packet, const CryptoHeaders& headers);
Fate remove_crypto_headers(wire::Packet& packet, const CryptoHeaders& headers);

}  // namespace softdpu::flow
