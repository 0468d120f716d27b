// SPDX-License-Identifier: Apache-2.0
#include "verbs/network/datagram_sender.hpp"

#include "base/check/report.hpp"
#include "base/inject/faults.hpp"

namespace softdpu::verbs::network {

bool DatagramSender::send(const Addressing& addressing, const device::protocol::Datagram& header,
                          ConstBytes packet, Reach group_reach) {
  endpoint_.mutex().assert_held();
  if (remaining_.empty()) choose_destinations(addressing, group_reach);
  if (not_before_ != Clock::time_point{} && !endpoint_.has_reached(not_before_)) return false;
  std::erase_if(remaining_, [&](const Addressing& each) { return send_to(each, header, packet); });
  return remaining_.empty();
}

void DatagramSender::choose_destinations(const Addressing& addressing, Reach group_reach) {
  not_before_ = {};
  if (destinations_.size() > sweep_at_) {
    flush();
    std::erase_if(destinations_, [](const auto& entry) {
      return entry.second.channel ? entry.second.channel->ended()
                                  : !entry.second.dialler.lacks_route();
    });
    sweep_at_ = 2 * destinations_.size();
  }
  if (!device::protocol::is_multicast(addressing.to_gid)) return add_destination(addressing);
  if (addressing.to_qp != device::protocol::multicast_qp) return;
  for (const Member& member : groups_.members_of(addressing.to_gid)) {
    if (group_reach == Reach::addressed_node && member.node != addressing.to_node) continue;
    Addressing copy = addressing;
    copy.to_node = member.node;
    copy.to_qp = member.qp_number;
    add_destination(copy);
  }
}

void DatagramSender::add_destination(const Addressing& addressing) {
  const FaultEffect fault = faults::inject_into_link(addressing.to_node);
  if (fault.disconnect) return;
  if (fault.delay != Clock::duration{})
    not_before_ = std::max(not_before_, Clock::now() + fault.delay);
  remaining_.push_back(addressing);
}

bool DatagramSender::send_to(const Addressing& addressing, const device::protocol::Datagram& header,
                             ConstBytes packet) {
  endpoint_.mutex().assert_held();
  Destination& destination =
      destinations_[{addressing.to_node, addressing.to_qp, addressing.to_gid}];
  if (destination.channel && destination.channel->ended()) destination = {};
  if (!destination.channel && !dial(addressing, destination)) return false;
  if (!destination.channel) return true;
  if (destination.channel->try_send(header, packet)) {
    if (!std::exchange(destination.is_unflushed, true)) unflushed_.push_back(&destination);
    destination.give_up_at.reset();
    return true;
  }
  if (!destination.give_up_at) destination.give_up_at = Clock::now() + std::chrono::seconds(1);
  return endpoint_.has_reached(*destination.give_up_at);
}

/// The request has been queued, and a group's other members may have their copy. So a failure, such
/// as for want of descriptors, loses this copy alone.
bool DatagramSender::dial(const Addressing& addressing, Destination& destination) try {
  return !destination.dialler.awaits_route(endpoint_, addressing, destination.channel);
} catch (const std::exception&) {
  report_current_exception("sending a datagram");
  destination = {};
  return true;
}

void DatagramSender::flush() {
  for (Destination* destination : unflushed_) {
    destination->is_unflushed = false;
    if (destination->channel) destination->channel->flush();
  }
  unflushed_.clear();
}

void DatagramSender::hang_up() {
  unflushed_.clear();
  destinations_.clear();
  remaining_.clear();
}

}  // namespace softdpu::verbs::network
