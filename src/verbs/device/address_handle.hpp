// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <optional>

#include "verbs/device/memory.hpp"
#include "verbs/device/port.hpp"
#include "verbs/network/datagram_protocol.hpp"

namespace softdpu::verbs::device {

/// The way that a datagram takes. A request keeps a copy, so its handle may go once it is posted.
struct DatagramPath {
  Gid destination;
  uint32_t flow_label;
  uint8_t gid_index, hop_limit, traffic_class;
  std::optional<NodeNumber> node;  // empty for a group, and for a GID that no device has

  /// The 40 bytes that the receiver finds ahead of `length` bytes of data.
  ibv_grh grh(const DeviceInfo& source, uint32_t length) const;
  /// A ConnectX's code for the headers that carry it. UCX reads the GRH by that code.
  uint8_t packet_type() const;

 private:
  bool is_roce_v2() const { return is_roce_v2_gid(gid_index); }
  bool is_ipv4() const { return is_roce_v2() && protocol::is_mapped_ipv4(destination); }
};

struct AddressHandle : ibv_ah {
  AddressHandle(Pd& pd, const ibv_ah_attr& attributes);

  const DatagramPath path;
  Users::Use uses_pd;
  const forks::Birth birth;
};

/// The path back to the sender of a datagram that `device` has received.
ibv_ah_attr path_to_sender(const DeviceInfo& device, uint8_t port, const ibv_wc& completion,
                           const ibv_grh* grh);

}  // namespace softdpu::verbs::device
