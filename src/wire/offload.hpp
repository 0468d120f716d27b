// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "wire/packet.hpp"

/// What a NIC does to a frame as it sends it.
namespace softdpu::wire {

struct ChecksumOffloads {
  bool l3 = false, l4 = false;
};

void fill_checksums(Packet& packet, ChecksumOffloads offloads);

/// One frame of a large send, which holds a copy of the headers and its part of the payload.
struct Segment {
  size_t header_length;
  uint32_t number, offset;  // in the payload
  bool is_last;
};

/// Makes the headers true of the segment, a tunnel's included. Leaves them alone unless they end in
/// TCP or UDP over IP.
void fit_headers(Packet& packet, const Segment& segment);

}  // namespace softdpu::wire
