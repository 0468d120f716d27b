// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/api/node.hpp"
#include "fabric/channel/channel.hpp"

/// Which nodes a fabric has, and which tunnel leads to each of the others. A node is on the fabric
/// while one of its processes is a member. Tunnels publish their names on node 0.
namespace softdpu::fabric {

/// Each tunnel process publishes one name that begins so.
inline constexpr std::string_view tunnel_prefix = "tunnel/";

/// Has the fabric's tunnels look for new members and routes, by opening a channel to `news_port`.
void tell_tunnels_of_news();
inline constexpr std::string_view news_port = "tunnel-news";

/// A tunnel publishes a name that begins so for each node that it reaches. The best sorts first.
std::string route_prefix(NodeNumber node);
inline constexpr std::string_view routes_prefix = "route/";

struct TunnelName {
  std::string name;
  Address tunnel;
};

/// The names that begin with `prefix`, sorted, of the tunnels that have not gone silent.
std::vector<TunnelName> tunnel_names(std::string_view prefix);

/// How long news of a node may take to come through the tunnels.
inline constexpr std::chrono::seconds route_patience{3};

/// Makes this process a member of its node, unless it is one. Throws Failure if that node is on the
/// far side of a tunnel. It may wait, so not for the service thread.
void join_own_node();

struct Route {
  /// Empty if the node is on this fabric, or nowhere.
  std::optional<Address> tunnel;
  /// It is nowhere, but a tunnel may yet hear of it.
  bool is_awaited = false;

  /// As Channel::open(), to that tunnel. The channel ends if the tunnel falls silent.
  std::unique_ptr<Channel> open(std::string_view port, ConstBytes private_data) const;
};

Route route_to(NodeNumber node);

}  // namespace softdpu::fabric
