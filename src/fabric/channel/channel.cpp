// SPDX-License-Identifier: Apache-2.0
#include "fabric/channel/channel.hpp"

#include <bit>

#include "base/util/hash.hpp"
#include "fabric/memory/direct_access.hpp"
#include "fabric/process/local_process.hpp"
#include "fabric/process/peer.hpp"
#include "fabric/process/stats.hpp"
#include "fabric/progress/endpoint.hpp"

namespace softdpu::fabric {

std::unique_ptr<Channel> Channel::open(Address to, std::string_view port, ConstBytes private_data) {
  return LocalProcess::get().open_channel(to, port, private_data);
}

Channel::Channel(std::shared_ptr<Peer> peer, std::shared_ptr<Mapping> memory, std::string_view port,
                 Side side)
    : peer_(std::move(peer)),
      memory_(std::move(memory)),
      mine_(memory_->as<Shared>().ends[side]),
      theirs_(memory_->as<Shared>().ends[1 - side]),
      port_(port),
      id_(memory_->as<Shared>().id.load()),
      is_listener_(side == listener),
      out_(memory_->as<Shared>().rings[side], memory_->as<Shared>().acks[side], traced(side)),
      in_(memory_->as<Shared>().rings[1 - side], memory_->as<Shared>().acks[1 - side],
          traced(1 - side)) {}

void Channel::refuse(Peer& opening_peer, const Mapping& memory) {
  auto& ends = memory.as<Shared>().ends;
  ends[listener].closed.store(1, std::memory_order_release);
  full_fence();  // pairs with the one in attach(), after which the opener looks for itself
  const uint32_t doorbell = ends[opener].doorbell.load(std::memory_order_acquire);
  if (doorbell != 0) opening_peer.send({.kind = Control::Kind::doorbell, .value = doorbell});
}

std::unique_ptr<trace::Stream> Channel::traced(size_t direction) const {
  if (port_ == stats_port || !trace::enabled()) return nullptr;
  const Address first = is_listener_ ? peer_->address() : peer_->local_process().address();
  const uint64_t channel = scramble(std::bit_cast<uint64_t>(first), id_);
  return std::make_unique<trace::Stream>(port_, scramble(channel, direction));
}

Channel::~Channel() {
  if (endpoint_) std::erase(endpoint_->channels_, this);
  in_.acknowledge();
  mine_.closed.store(1, std::memory_order_release);
  flush_changes();  // its fence pairs with the one in a direct access
  if (is_listener_) cancel_direct_access(*this);
}

[[gnu::noinline]] void Channel::attach(Endpoint& endpoint) {
  endpoint.mutex().assert_held();
  endpoint.adopt(*this);
  endpoint_ = &endpoint;
  mine_.doorbell.store(endpoint.doorbell_, std::memory_order_release);
  ++registers_set_;
  flush();
  endpoint.wake();  // its first run finds what came earlier, and asks for the doorbell
}

void Channel::flush_changes() {
  flushed_at_ = changes();
  in_.acknowledge();
  full_fence();
  notify();
}

void Channel::kick() {
  const uint32_t doorbell = theirs_.doorbell.load(std::memory_order_acquire);
  if (doorbell != 0) peer_->send({.kind = Control::Kind::doorbell, .value = doorbell});
}

bool Channel::ended() const {
  return theirs_.closed.load(std::memory_order_acquire) || peer_->gone() || in_.corrupt();
}

Address Channel::peer_address() const { return peer_->address(); }

}  // namespace softdpu::fabric
