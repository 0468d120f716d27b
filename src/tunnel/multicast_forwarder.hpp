// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <list>
#include <memory>

#include "fabric/process/listener.hpp"
#include "verbs/network/datagram_sender.hpp"

namespace softdpu::tunnel {

/// A sender beyond a tunnel cannot see who has joined a group here. It sends one copy for each
/// node, and this passes that copy on to the node's members. Make it with std::make_shared, and
/// keep it until the process ends.
class MulticastForwarder final : public fabric::Endpoint {
 public:
  void listen();

 private:
  using Addressing = verbs::device::protocol::PrivateData;

  struct Source {
    Source(Endpoint& forwarder, std::unique_ptr<fabric::Channel> channel, const Addressing& from)
        : channel(std::move(channel)), addressing(from), sender(forwarder) {}

    std::unique_ptr<fabric::Channel> channel;
    Addressing addressing;
    verbs::network::DatagramSender sender;
  };

  bool progress() override SOFTDPU_REQUIRES(mutex_);
  bool describe(fabric::StatsEntry&) override { return false; }

  std::list<Source> sources_ SOFTDPU_GUARDED_BY(mutex_);
  std::unique_ptr<fabric::Listener> listener_;
};

}  // namespace softdpu::tunnel
