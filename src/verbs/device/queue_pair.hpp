// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "verbs/device/extended_qp.hpp"
#include "verbs/device/requester.hpp"
#include "verbs/device/responder.hpp"

namespace softdpu::verbs::device {

/// One end of a connection, or a sender and receiver of datagrams. Its public functions take its
/// lock.
class Qp : public Extendable<ibv_qp, ibv_qp_ex>, public fabric::Endpoint {
 public:
  /// The queue pair lives until destroy(). Writes the sizes that it was given back to `init`.
  static Qp& create(Pd& pd, ibv_qp_init_attr& init);
  void destroy();
  /// Has the queue pairs of `pd` deliver what has reached them, as a card would have done already.
  /// Hold no queue pair's lock.
  static void deliver_arrivals(const ibv_pd* pd);

  void modify(const ibv_qp_attr& wanted, int mask);
  void query(ibv_qp_attr& attributes, ibv_qp_init_attr& init);

  /// Each advances `next` past the requests that it took. False if the queue filled up first.
  bool post_send(ibv_send_wr*& next, CodeAddress caller);
  bool post_recv(ibv_recv_wr*& next);
  /// False if the queue lacks room for all of them.
  bool post_all_or_none(std::span<ibv_send_wr> linked, CodeAddress caller);

  /// Attaching twice is attaching once.
  void attach(const Gid& group);
  void detach(const Gid& group);

  /// See Verbs::take_qp_findings and Verbs::explain_refusal.
  void leave_findings_to_library(RequestFindings::OnStall on_stall);
  std::string last_refusal() const;

  /// A peer's requester has called this queue pair's number.
  void offer(std::unique_ptr<fabric::Channel> channel, const protocol::PrivateData& private_data);

  Qp(Pd& pd, const ibv_qp_init_attr& init);

  std::unique_ptr<Batch> batch;  // null unless it was made for the ibv_wr_* calls
  const forks::Birth birth;

 private:
  /// What keeps the program from destroying the objects that the queue pair points to.
  struct Uses {
    Users::Use pd, send_cq, recv_cq, srq;
  };

  void take_in_unreliable_arrivals();
  bool post_send_locked(ibv_send_wr*& next) SOFTDPU_REQUIRES(mutex_);
  bool progress() override SOFTDPU_REQUIRES(mutex_);
  bool describe(fabric::StatsEntry& entry) override SOFTDPU_REQUIRES(mutex_);
  void reset() SOFTDPU_REQUIRES(mutex_);
  void notice_failure() SOFTDPU_REQUIRES(mutex_);
  void enter_error() SOFTDPU_REQUIRES(mutex_);
  [[gnu::cold, gnu::noinline]] void raise(ibv_event_type type) {
    async_events_->push({static_cast<ibv_qp*>(this), type});
  }

  Mutex attaching_;  // taken before the fabric's locks and the queue pair's
  std::unique_ptr<Uses> uses_;
  std::shared_ptr<EventQueue> async_events_;
  const ibv_qp_init_attr init_;
  // ibv_qp::state is the program's copy, and follows only its calls
  ibv_qp_attr attributes_ SOFTDPU_GUARDED_BY(mutex_);
  LockHolder holder_{*this};
  Requester requester_ SOFTDPU_GUARDED_BY(mutex_);
  Responder responder_ SOFTDPU_GUARDED_BY(mutex_);
};

}  // namespace softdpu::verbs::device
