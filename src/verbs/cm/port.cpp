// SPDX-License-Identifier: Apache-2.0
#include "verbs/cm/port.hpp"

#include <atomic>
#include <cerrno>
#include <cstring>

#include "fabric/process/routes.hpp"
#include "verbs/cm/link.hpp"
#include "verbs/network/port_names.hpp"

namespace softdpu::verbs::rdmacm {
namespace {

using namespace port_names;

// Linux's default range.
constexpr uint32_t first_ephemeral = 32768, ephemeral_count = 28232;

std::string host_part(const Port::Name& name) {
  if (!name.address.is_wildcard()) return name.address.canonical().text();
  const bool one_family = name.address.is_ipv4() || name.ipv6_only;
  return std::string(one_family ? family_wildcard(name.address) : any_family);
}

bool wildcard_covers(std::string_view wildcard, std::string_view host) {
  const bool ipv4 = host == any_ipv4 || host.find('.') != std::string_view::npos;
  return wildcard == any_family || wildcard == (ipv4 ? any_ipv4 : any_ipv6);
}

void take_request(rdma_port_space space, Mailbox& mailbox, std::unique_ptr<fabric::Channel> channel,
                  ConstBytes private_data) {
  Request request{};
  if (private_data.size() != sizeof request) return;
  std::memcpy(&request, private_data.data(), sizeof request);
  if (request.space != space) return;
  if (request.is_probe) return channel->set_register(listens_register, 1);
  auto event = std::make_unique<Event>(RDMA_CM_EVENT_CONNECT_REQUEST);
  if (request.space == RDMA_PS_UDP) {
    event->show(request.params.data, look_up_data_size);
  } else {
    event->show(request.params, request_data_size);
  }
  event->incoming = Link::create();
  event->incoming->receive(request, std::move(channel));
  mailbox.post(std::move(event));
}

}  // namespace

int Port::claim(Name& name) {
  fabric::join_own_node();
  if (name.address.port != 0) return claim_exactly(name);
  for (uint32_t tries = 0; tries < ephemeral_count; ++tries) {
    name.address.port = ephemeral_number();
    if (claim_exactly(name) == 0) return 0;
  }
  return EADDRNOTAVAIL;
}

// Publishes first and looks for an overlap second, so that of two racing claims at most one stands.
int Port::claim_exactly(const Name& name) {
  const std::string number = port_prefix(name.space, name.address.port);
  const std::string prefix = bound_prefix + number, host = host_part(name);
  name_ = number + host;
  space_ = name.space;
  claim_ = fabric::Listener::publish(prefix + host, [](auto, auto) {});
  if (!claim_) return name.address.is_wildcard() ? EADDRNOTAVAIL : EADDRINUSE;
  for (const std::string& published : fabric::list_published(prefix)) {
    const std::string_view other = std::string_view(published).substr(prefix.size());
    if (other != host && (wildcard_covers(host, other) || wildcard_covers(other, host))) {
      claim_.reset();
      return EADDRNOTAVAIL;
    }
  }
  return 0;
}

int Port::listen(std::shared_ptr<Mailbox> mailbox) {
  door_ = fabric::Listener::publish(
      listening_prefix + name_,
      [space = space_, mailbox = std::move(mailbox)](auto channel, auto private_data) {
        take_request(space, *mailbox, std::move(channel), private_data);
      });
  return door_ ? 0 : EADDRINUSE;
}

uint16_t Port::ephemeral_number() {
  constexpr uint32_t process_stride = 1031;  // keeps processes' numbers apart for a while
  static std::atomic<uint32_t> count{0};
  const uint32_t start = static_cast<uint32_t>(fabric::self().number) * process_stride;
  return static_cast<uint16_t>(first_ephemeral + (start + count++) % ephemeral_count);
}

}  // namespace softdpu::verbs::rdmacm
