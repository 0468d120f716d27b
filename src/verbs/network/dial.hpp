// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <memory>
#include <string_view>

#include "fabric/channel/channel.hpp"
#include "verbs/network/cm_protocol.hpp"
#include "verbs/network/qp_protocol.hpp"

/// The two ways in which a process reaches another by RDMA, on its own fabric or through a tunnel.
/// The far end of a tunnel makes the same calls, and no others.
namespace softdpu::verbs::network {

/// Where a tunnel takes the connection manager's requests. It takes queue pairs' at their own port.
inline constexpr std::string_view cm_port = "verbs/cm";

struct Dialled {
  std::unique_ptr<fabric::Channel> channel;  // null if nobody is there
  bool route_is_awaited = false;             // then try again, for up to fabric::route_patience
};

/// Opens a channel with the argument as its private data.
Dialled dial(const device::protocol::PrivateData& to_queue_pair);
Dialled dial(const rdmacm::Request& to_listener);

}  // namespace softdpu::verbs::network
