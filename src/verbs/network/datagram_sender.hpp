// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <tuple>
#include <vector>

#include "fabric/channel/channel.hpp"
#include "verbs/network/datagram_protocol.hpp"
#include "verbs/network/dial.hpp"
#include "verbs/network/multicast.hpp"
#include "verbs/network/qp_protocol.hpp"

namespace softdpu::verbs::network {

/// Takes one queue pair's datagrams to their destinations, one at a time. Every call needs
/// `endpoint`'s lock.
///
/// As on a network with flow control, a datagram waits while its destination has no room. After a
/// second of that, the destination loses datagrams until it has room again.
class DatagramSender {
 public:
  explicit DatagramSender(fabric::Endpoint& endpoint) : endpoint_(endpoint) {}

  enum class Reach { all_nodes, addressed_node };

  /// True once the datagram has gone out, or been lost. Otherwise the endpoint is run later, and
  /// must call again with the same datagram. `packet` is the GRH and the program's bytes.
  bool send(const device::protocol::PrivateData& addressing,
            const device::protocol::Datagram& header, ConstBytes packet,
            Reach group_reach = Reach::all_nodes);

  void flush();
  void hang_up();

 private:
  using Addressing = device::protocol::PrivateData;

  struct Destination {
    std::unique_ptr<fabric::Channel> channel;
    std::optional<Clock::time_point> give_up_at;  // set while it has no room
    Dialler dialler;
    bool is_unflushed = false;
  };

  void choose_destinations(const Addressing& addressing, Reach group_reach);
  void add_destination(const Addressing& addressing);
  bool send_to(const Addressing& addressing, const device::protocol::Datagram& header,
               ConstBytes packet);
  /// False if the datagram must wait for a route.
  bool dial(const Addressing& addressing, Destination& destination);

  fabric::Endpoint& endpoint_;
  Groups groups_;
  std::map<std::tuple<NodeNumber, uint32_t, Gid>, Destination> destinations_;
  std::vector<Destination*> unflushed_;
  size_t sweep_at_ = 0;  // that many destinations

  std::vector<Addressing> remaining_;  // for the datagram under way
  Clock::time_point not_before_;       // under --fault
};

}  // namespace softdpu::verbs::network
