// SPDX-License-Identifier: Apache-2.0
#include "verbs/network/dial.hpp"

#include "fabric/process/listener.hpp"
#include "fabric/process/routes.hpp"
#include "verbs/network/datagram_protocol.hpp"
#include "verbs/network/port_names.hpp"

namespace softdpu::verbs::network {

Dialled dial(const device::protocol::PrivateData& to_queue_pair) {
  const ConstBytes bytes = std::as_bytes(std::span(&to_queue_pair, 1));
  const fabric::Route route = fabric::route_to(to_queue_pair.to_node);
  if (route.tunnel || route.is_awaited)
    return {route.open(device::protocol::port, bytes), route.is_awaited};
  if (to_queue_pair.to_qp == device::protocol::multicast_qp)
    return {fabric::Channel::open(fabric::self(), device::protocol::multicast_port, bytes)};
  const auto process =
      fabric::find_process(fabric::ProcessNumber{to_queue_pair.to_qp >> device::qp_index_bits});
  return {process ? fabric::Channel::open(*process, device::protocol::port, bytes) : nullptr};
}

Dialled dial(const rdmacm::Request& to_listener) {
  using namespace rdmacm::port_names;
  const ConstBytes bytes = std::as_bytes(std::span(&to_listener, 1));
  const fabric::Route route = fabric::route_to(to_listener.to_node);
  if (route.tunnel || route.is_awaited) return {route.open(cm_port, bytes), route.is_awaited};
  const rdmacm::IpAddress& to = to_listener.destination;
  const std::string prefix = listening_prefix + port_prefix(to_listener.space, to.port),
                    exact = to.text();
  for (const std::string_view host : {std::string_view(exact), family_wildcard(to), any_family}) {
    const std::string port = prefix + std::string(host);
    if (const auto owner = fabric::find_published(port, to_listener.to_node))
      return {fabric::Channel::open(*owner, port, bytes)};
  }
  return {};
}

bool Dialler::awaits_route(fabric::Endpoint& endpoint,
                           const device::protocol::PrivateData& to_queue_pair,
                           std::unique_ptr<fabric::Channel>& channel) {
  endpoint.mutex().assert_held();
  while (endpoint.has_reached(next_dial_)) {
    Dialled dialled = dial(to_queue_pair);
    if (!dialled.route_is_awaited) {
      give_up_at_.reset();
      channel = std::move(dialled.channel);
      if (channel) channel->attach(endpoint);
      return false;
    }
    const Clock::time_point now = Clock::now();
    if (!give_up_at_) give_up_at_ = now + fabric::route_patience;
    if (now >= *give_up_at_) return false;
    next_dial_ = now + dial_interval;
  }
  return true;
}

}  // namespace softdpu::verbs::network
