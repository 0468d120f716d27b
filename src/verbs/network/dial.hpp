// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string_view>

#include "fabric/channel/channel.hpp"
#include "fabric/progress/endpoint.hpp"
#include "verbs/network/cm_protocol.hpp"
#include "verbs/network/qp_protocol.hpp"

/// The two ways in which a process reaches another by RDMA, on its own fabric or through a tunnel.
/// The far end of a tunnel makes the same calls, and no others.
namespace softdpu::verbs::network {

/// Where a tunnel takes the connection manager's requests. It takes queue pairs' at their own port.
inline constexpr std::string_view cm_port = "verbs/cm";

/// The pause before dialling again.
inline constexpr std::chrono::milliseconds dial_interval{5};

struct Dialled {
  std::unique_ptr<fabric::Channel> channel;  // null if nobody is there
  bool route_is_awaited = false;             // then try again, for up to fabric::route_patience
};

/// Opens a channel with the argument as its private data.
Dialled dial(const device::protocol::PrivateData& to_queue_pair);
Dialled dial(const rdmacm::Request& to_listener);

/// Dials a queue pair until its node has a route, or fabric::route_patience has passed. A program
/// can learn of its peer before the tunnels have told of the peer's node.
class Dialler {
 public:
  /// True while there is no route: `endpoint` is then run later, and must call again. Otherwise
  /// `channel` is attached to `endpoint`, or is null if nobody is there. Once patience has run out,
  /// each call dials once. Needs `endpoint`'s lock.
  bool awaits_route(fabric::Endpoint& endpoint, const device::protocol::PrivateData& to_queue_pair,
                    std::unique_ptr<fabric::Channel>& channel);

  /// Whether the latest try found no route.
  bool lacks_route() const { return give_up_at_.has_value(); }

 private:
  std::optional<Clock::time_point> give_up_at_;
  Clock::time_point next_dial_;
};

}  // namespace softdpu::verbs::network
