// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <deque>
#include <map>
#include <set>

#include "base/inject/faults.hpp"
#include "base/os/mutex.hpp"
#include "doca/comch/control/control_event.hpp"
#include "doca/comch/control/message_task.hpp"
#include "doca/comch/data/endpoint_ids.hpp"
#include "doca/comch/data/link.hpp"
#include "doca/comch/protocol.hpp"
#include "fabric/channel/channel.hpp"
#include "fabric/progress/endpoint.hpp"

namespace softdpu::comch {

/// One end of a connection's control channel, and what its producers and consumers share.
/// Thread-safe: each call takes the fabric endpoint's lock.
class Session final : public fabric::Endpoint, public Link {
 public:
  struct Settings {
    std::shared_ptr<Mailbox> mailbox;
    std::shared_ptr<fabric::PollSet> agents;
    uint32_t max_message_size;
    uint32_t receive_queue_size;
  };

  /// `peer_port` is where our consumers open their channels.
  Session(Settings settings, std::string peer_port, uint64_t client_serial);

  /// For a client and for a server. The mailbox hears `connected` first, unless the server refuses,
  /// and `closed` or `died` last.
  void connect(std::unique_ptr<fabric::Channel> channel);
  void accept(std::unique_ptr<fabric::Channel> channel, uint32_t peer_message_size);

  /// Asks the peer to take all our messages, however many its program has left unread.
  void begin_stop();

  /// Fails the messages that have not left. The mailbox hears nothing more.
  void close();
  bool closed() const { return closed_.load(std::memory_order_relaxed); }

  /// The task finishes once its message is in the ring.
  void send(MessageTask& task);
  /// False if it has ended already.
  bool try_cancel(const MessageTask& task);
  bool has_backlog() const;
  bool has_endpoints() const;

  /// The program has been given one of this session's messages.
  void message_taken();

  /// The longest message that the peer takes, once connected.
  uint32_t peer_message_size() const { return peer_message_size_.load(std::memory_order_relaxed); }

  Result<uint32_t> take_id(Role role) override;
  void release_id(Role role) override;

  std::unique_ptr<fabric::Channel> announce_consumer(uint32_t id,
                                                     uint32_t immediate_length) override;
  void expire_consumer(uint32_t id) override;

  /// Takes the data channel of one of the peer's consumers.
  void add_tx_channel(std::unique_ptr<fabric::Channel> channel, const PrivateData& private_data);
  Result<std::shared_ptr<TxChannel>> tx_channel_to(uint32_t consumer_id) override;

  bool breaks_at_send() override;

  Ref<Connection> connection;  // the control thread's alone

 private:
  struct Outgoing {
    ControlHeader header;
    MessageTask* task;  // null when it announces a consumer
  };

  bool progress() override SOFTDPU_REQUIRES(mutex_);
  void attach(std::unique_ptr<fabric::Channel> channel) SOFTDPU_REQUIRES(mutex_);
  void become_connected(uint32_t peer_message_size) SOFTDPU_REQUIRES(mutex_);
  bool receive(bool everything) SOFTDPU_REQUIRES(mutex_);
  void emit(const Outgoing& outgoing) SOFTDPU_REQUIRES(mutex_);
  bool try_send(const Outgoing& outgoing) SOFTDPU_REQUIRES(mutex_);
  bool send_backlog() SOFTDPU_REQUIRES(mutex_);
  void tell(ControlHeader::Kind kind, uint32_t consumer_id) SOFTDPU_REQUIRES(mutex_);
  void post(ControlEvent::Kind kind, uint32_t consumer_id = 0, ConstBytes message = {});
  void shut() SOFTDPU_REQUIRES(mutex_);
  void end(ControlEvent::Kind how) SOFTDPU_REQUIRES(mutex_);
  std::shared_ptr<TxChannel> open_tx_channel(uint32_t consumer_id) const SOFTDPU_REQUIRES(mutex_);

  const Settings settings_;
  const std::string peer_port_;
  const uint64_t client_serial_;
  const bool has_faults_ = faults::has_rule_for(FaultRule::Subject::send);

  // Written under the lock, and read without it, as is `latest_route_`.
  std::atomic<uint32_t> peer_message_size_{0};
  std::atomic<bool> closed_{false};

  // Its messages in the mailbox. Raised under the lock and lowered without; whoever lowers it from
  // the queue's size runs the fabric endpoint, which may have left messages in the ring.
  std::atomic<uint32_t> unread_{0};

  // Held from opening a data channel until `opened_register` shows it, so that the peer gets them
  // in the order of their serials. Taken before the fabric endpoint's lock.
  Mutex opening_;
  uint64_t channels_opened_ SOFTDPU_GUARDED_BY(opening_) = 0;

  std::unique_ptr<fabric::Channel> channel_ SOFTDPU_GUARDED_BY(mutex_);
  bool connected_ SOFTDPU_GUARDED_BY(mutex_) = false;
  // it has sent what it may not, and counts as dead
  bool peer_broken_ SOFTDPU_GUARDED_BY(mutex_) = false;
  std::deque<Outgoing> backlog_ SOFTDPU_GUARDED_BY(mutex_);
  EndpointIds ids_ SOFTDPU_GUARDED_BY(mutex_);
  // started, as far as the mailbox has heard
  std::set<uint32_t> peer_consumers_ SOFTDPU_GUARDED_BY(mutex_);
  std::map<uint32_t, std::shared_ptr<TxChannel>> tx_channels_ SOFTDPU_GUARDED_BY(mutex_);
  // those that run, by their channel's serial
  std::map<uint64_t, uint32_t> own_consumers_ SOFTDPU_GUARDED_BY(mutex_);
  std::atomic<uint64_t> latest_tx_channel_{0};
};

}  // namespace softdpu::comch
