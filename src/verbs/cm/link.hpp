// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <optional>

#include "fabric/channel/channel.hpp"
#include "fabric/progress/endpoint.hpp"
#include "verbs/cm/events.hpp"
#include "verbs/network/cm_protocol.hpp"
#include "verbs/network/dial.hpp"

namespace softdpu::verbs::rdmacm {

/// One end of a connection's handshake and farewell: the part of rdma_cm that is in the kernel
/// elsewhere. It turns what the peer does into events, and never touches a queue pair.
///
///   active:  requesting -> answered -> established -> leaving ------> lingering -> closed
///   passive: requested  -> replied  -> established -> left_by_peer -> lingering -> closed
///
/// In the UDP port space, the reply closes both ends.
///
/// Either end may leave first. Closing the channel is the last message of every exchange, so a
/// peer's death needs no case of its own. Methods return 0 or an errno value, and take the lock.
class Link : public fabric::Endpoint {
 public:
  /// What the queue pair is set up from.
  struct Agreement {
    ConnectionParams ours{};
    std::optional<ConnectionParams>
        theirs;  // known from their request or reply, until the connection ends
  };

  /// Dropping the last copy of the result closes the link.
  static std::shared_ptr<Link> create();

  /// Sets up the active end.
  void request(std::shared_ptr<Mailbox> mailbox, const Request& request);
  /// Sets up the passive end, which has no events until it accepts.
  void receive(const Request& request, std::unique_ptr<fabric::Channel> channel);

  int accept(std::shared_ptr<Mailbox> mailbox, const ConnectionParams& params);
  int reject(RejectReason reason, const PrivateData& data);
  /// The active end's queue pair is ready.
  int establish();
  /// The passive end has seen data, so need not wait for establish().
  int assume_established();
  /// Says whether a DISCONNECTED event has been posted or will be.
  bool disconnect();

  Agreement agreement() const;
  /// The passive end's; fixed from receive() on.
  const Request& original_request() const { return request_; }

 private:
  enum class State {
    requesting,
    answered,
    requested,
    replied,
    established,
    leaving,
    left_by_peer,
    lingering,
    closed
  };

  bool progress() override SOFTDPU_REQUIRES(mutex_);
  bool is_look_up() const SOFTDPU_REQUIRES(mutex_) { return request_.space == RDMA_PS_UDP; }
  void dial() SOFTDPU_REQUIRES(mutex_);
  void on_unreachable() SOFTDPU_REQUIRES(mutex_);
  void handle(const fabric::Message& message) SOFTDPU_REQUIRES(mutex_);
  void on_looked_up(const ConnectionParams& theirs) SOFTDPU_REQUIRES(mutex_);
  void on_peer_gone() SOFTDPU_REQUIRES(mutex_);
  void on_rejected(RejectReason reason, const PrivateData& data) SOFTDPU_REQUIRES(mutex_);
  void on_disconnected(int status) SOFTDPU_REQUIRES(mutex_);
  void learn(const ConnectionParams& theirs) SOFTDPU_REQUIRES(mutex_);
  void send(Header header, ConstBytes payload = {}) SOFTDPU_REQUIRES(mutex_);
  void enter(State state, Clock::duration limit) SOFTDPU_REQUIRES(mutex_);

  State state_ SOFTDPU_GUARDED_BY(mutex_) = State::closed;
  Clock::time_point deadline_ SOFTDPU_GUARDED_BY(mutex_);  // of dialling, leaving and lingering
  Clock::time_point next_dial_ SOFTDPU_GUARDED_BY(mutex_), route_due_by_ SOFTDPU_GUARDED_BY(mutex_);
  bool link_is_cut_ SOFTDPU_GUARDED_BY(mutex_) = false;
  std::unique_ptr<fabric::Channel> channel_ SOFTDPU_GUARDED_BY(mutex_);
  std::shared_ptr<Mailbox> mailbox_ SOFTDPU_GUARDED_BY(mutex_);
  Request request_ SOFTDPU_GUARDED_BY(mutex_){};
  Agreement agreement_ SOFTDPU_GUARDED_BY(mutex_);
};

}  // namespace softdpu::verbs::rdmacm
