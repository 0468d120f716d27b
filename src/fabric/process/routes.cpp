// SPDX-License-Identifier: Apache-2.0
#include "fabric/process/routes.hpp"

#include <fmt/format.h>

#include "base/api/settings.hpp"
#include "fabric/process/local_process.hpp"
#include "fabric/rules.hpp"

namespace softdpu::fabric {
std::vector<TunnelName> tunnel_names(std::string_view prefix) {
  std::vector<TunnelName> names;
  for (const std::string& name : list_published(prefix, NodeNumber{0})) {
    const auto owner = find_published(name, NodeNumber{0});
    if (owner && !LocalProcess::get().directory().is_silent(owner->number))
      names.push_back({name, *owner});
  }
  return names;
}

std::string route_prefix(NodeNumber node) { return fmt::format("{}{}/", routes_prefix, node); }

void join_own_node() {
  if (LocalProcess::get().directory().is_member()) return;
  const NodeNumber node = settings().node;
  // The node's last process over there may only just have ended.
  const auto give_up = Clock::now() + std::chrono::seconds(1);
  for (Backoff backoff; route_to(node).tunnel; backoff.pause()) {
    if (Clock::now() < give_up) continue;
    throw Failure(misuse(rules::node_is_unique,
                         "node {} is already in use on the far side of a tunnel", node));
  }
  LocalProcess::get().mended_directory().become_member(node);
  tell_tunnels_of_news();
}

void tell_tunnels_of_news() {
  for (const auto& [name, tunnel] : tunnel_names(tunnel_prefix)) {
    if (tunnel != self()) Channel::open(tunnel, news_port);
  }
}

Route route_to(NodeNumber node) {
  if (LocalProcess::get().mended_directory().has_members(node)) return {};
  const std::vector<TunnelName> routes = tunnel_names(route_prefix(node));
  if (!routes.empty()) return {.tunnel = routes.front().tunnel};
  return {.is_awaited = !tunnel_names(tunnel_prefix).empty()};
}

std::unique_ptr<Channel> Route::open(std::string_view port, ConstBytes private_data) const {
  auto channel = tunnel ? Channel::open(*tunnel, port, private_data) : nullptr;
  if (channel) LocalProcess::get().expect_heartbeats(channel->peer());
  return channel;
}

}  // namespace softdpu::fabric
