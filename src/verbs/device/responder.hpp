// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "fabric/channel/channel.hpp"
#include "fabric/process/listener.hpp"
#include "fabric/process/stats.hpp"
#include "fabric/progress/stall_watch.hpp"
#include "profile/profile.hpp"
#include "verbs/device/completion_queue.hpp"
#include "verbs/device/lock_holders.hpp"
#include "verbs/device/receive_queue.hpp"
#include "verbs/network/qp_protocol.hpp"

namespace softdpu::verbs::device {

/// A receiver that shares its core is late far more often than one beside a card.
inline constexpr std::chrono::milliseconds least_rnr_patience{100};

/// The receiving half of a queue pair: carries out the peer's requests, in order.
/// Every call needs the queue pair's lock.
class Responder {
 public:
  Responder(fabric::Endpoint& endpoint, LockHolder& holder, Cq& cq, fabric::Domain domain,
            const ibv_qp_init_attr& init);

  /// A requester has called. It is served once start() has named it.
  void offer(std::unique_ptr<fabric::Channel> channel, const protocol::PrivateData& private_data);
  /// Starts serving, or takes in changed attributes.
  void start(uint32_t qp_number, const DeviceInfo& device, const ibv_qp_attr& attributes);

  /// False if the queue is full.
  bool post(const ibv_recv_wr& request) { return own_receives_.post(request); }
  /// A message is waiting for a receive.
  bool is_rnr() const { return rnr_since_.has_value(); }

  /// Whether progress() would have nothing to do.
  bool is_quiet() const {
    return serving_.channel && !serving_.channel->in().has_message() && !serving_.channel->ended();
  }
  [[gnu::noinline]] bool progress(bool whole_ring = false);
  /// For UC and UD before start(). False if nothing had come.
  [[gnu::cold, gnu::noinline]] bool drop_arrivals();
  uint64_t dropped() const { return dropped_; }
  fabric::RingReader* incoming() const {
    return serving_.channel ? &serving_.channel->in() : nullptr;
  }
  void describe(fabric::StatsEntry& entry) const;

  /// Set once a request has put the queue pair in error, to the event that says so.
  std::optional<ibv_event_type> failure() const { return failure_; }
  /// Hangs up, and completes the receives as flushed.
  void abort(uint32_t qp_number);
  /// Hangs up and forgets them.
  void reset();

  SgeCopier copier;

  /// The multicast groups that it is attached to, each with its name on the fabric.
  using Groups = std::map<Gid, std::unique_ptr<fabric::Listener>>;
  Groups groups;

 private:
  using Request = protocol::Request;

  struct Caller {
    std::unique_ptr<fabric::Channel> channel;
    protocol::PrivateData private_data;
    bool is_dropping = false;  // the rest of a UC request
  };

  bool choose_caller();
  protocol::Cause find_disagreement() const;
  void limit_length();
  [[gnu::cold, gnu::noinline]] bool refuse_for_disagreement();
  void publish_state(ibv_wc_status refusal = IBV_WC_SUCCESS, protocol::Cause cause = {});
  void hang_up();

  // Each returns whether it got anywhere.
  bool serve(const fabric::Message& message);
  bool serve_send(const Request& request, ConstBytes piece);
  [[gnu::noinline]] bool serve_write(const Request& request, ConstBytes piece);
  [[gnu::noinline]] bool serve_read(const Request& request);
  [[gnu::noinline]] bool serve_atomic(const Request& request, ConstBytes payload);
  [[gnu::cold, gnu::noinline]] bool fail(ibv_wc_status for_requester, protocol::Cause cause = {});
  /// Fails the request, unless the access is only pending.
  bool refuse_access(fabric::AccessError error);

  bool fits_current_request(const Request& piece);
  fabric::Key key_of(const Request& request) const;
  /// False if none is posted.
  bool take_receive();
  /// For a request that has found none. True if the request has been dropped.
  [[gnu::cold, gnu::noinline]] bool miss_receive();
  [[gnu::cold, gnu::noinline]] void stop_waiting();
  void complete_receive(const Request& request, ibv_wc_opcode opcode);
  [[gnu::cold, gnu::noinline]] void fail_receive(ibv_wc_status status);
  void consume(bool last_fragment, size_t size);

  // For UC and UD. An empty `mistake` is no finding.
  void drop_fragment(Caller& caller);
  bool drop_request(std::string_view mistake);
  void report_drop(const Caller& sender, std::string_view mistake) const;
  bool may_wait_for_receive();
  std::string_view blame_for_no_receive() const;
  [[gnu::noinline]] bool receive_datagrams(bool whole_ring);
  /// False if it has to wait.
  bool receive_datagram(Caller& sender);

  fabric::Endpoint& endpoint_;
  Cq& cq_;
  const fabric::Domain domain_;
  const ibv_qp_type type_;
  Srq* const shared_receives_;
  const fabric::Domain receive_domain_;
  std::shared_ptr<Srq::Taker> taker_;
  ReceiveQueue own_receives_;

  bool started_ = false;
  uint32_t qp_number_ = 0, peer_qp_ = 0, access_ = 0, qkey_ = 0;
  uint8_t rnr_timer_ = 0;
  const DeviceInfo* device_ = nullptr;
  ibv_gid peer_gid_{};
  uint32_t first_psn_ = 0;
  ibv_mtu mtu_{};
  bool takes_reads_ = false;
  protocol::Cause disagreement_{};  // with the caller that is being served
  int64_t longest_ = 0;             // request that gets through in spite of that
  std::vector<Caller> callers_;     // UD serves them all, in turns
  size_t turn_ = 0;
  Caller serving_{};

  uint64_t served_ = 0, bytes_received_ = 0, dropped_ = 0;

  Receive receive_;
  bool holds_receive_ = false;
  uint32_t offset_ = 0;                                // how much of the request under way is done
  std::pair<protocol::Op, uint64_t> current_request_;  // its operation and length
  std::optional<Clock::time_point> rnr_since_;
  fabric::StallWatch stall_{endpoint_};
  std::optional<ibv_event_type> failure_;
};

}  // namespace softdpu::verbs::device
