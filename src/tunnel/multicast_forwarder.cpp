// SPDX-License-Identifier: Apache-2.0
#include "tunnel/multicast_forwarder.hpp"

#include "tunnel/frames.hpp"

namespace softdpu::tunnel {

void MulticastForwarder::listen() {
  const auto accept = [this](std::unique_ptr<fabric::Channel> channel, ConstBytes private_data) {
    const auto addressing = payload_as<Addressing>(private_data);
    if (!verbs::device::protocol::is_multicast(addressing.to_gid)) return;
    const Lock lock(mutex_);
    sources_.emplace_back(*this, std::move(channel), addressing).channel->attach(*this);
  };
  listener_ = fabric::Listener::open(std::string(verbs::device::protocol::multicast_port), accept);
}

bool MulticastForwarder::progress() {
  bool worked = false;
  sources_.remove_if([&](Source& source) {
    const bool has_ended = source.channel->ended();
    fabric::RingReader& in = source.channel->in();
    for (uint32_t count = 0; count < fabric::Ring::slot_count; ++count) {
      const fabric::Message* message = in.peek();
      if (!message || !source.sender.send(
                          source.addressing, message->header<verbs::device::protocol::Datagram>(),
                          message->payload, verbs::network::DatagramSender::Reach::addressed_node))
        break;
      in.consume();
      worked = true;
    }
    source.sender.flush();
    return has_ended && !in.peek();
  });
  return worked;
}

}  // namespace softdpu::tunnel
