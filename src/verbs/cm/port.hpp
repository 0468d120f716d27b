// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <memory>
#include <string>

#include "fabric/process/listener.hpp"
#include "verbs/cm/events.hpp"

namespace softdpu::verbs::rdmacm {

/// An address and a port number, claimed on the whole node until this is destroyed or the
/// process ends.
class Port {
 public:
  struct Name {
    rdma_port_space space;
    IpAddress address;
    bool ipv6_only = false;  // whether the IPv6 wildcard leaves IPv4 to others
  };

  /// Port number 0 picks a free one, and stores it in `name`. Returns 0 or an errno value.
  int claim(Name& name);

  /// Posts each request to `mailbox` from now on. Returns 0 or an errno value.
  int listen(std::shared_ptr<Mailbox> mailbox);

  /// A number for an end that only connects. Nothing is looked up by it, so it is not claimed.
  static uint16_t ephemeral_number();

 private:
  int claim_exactly(const Name& name);

  std::string name_;
  rdma_port_space space_{};
  std::unique_ptr<fabric::Listener> claim_;
  std::unique_ptr<fabric::Listener> door_;  // after the claim, which keeps its name for us
};

}  // namespace softdpu::verbs::rdmacm
