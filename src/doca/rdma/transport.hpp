// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

#include "base/os/light_mutex.hpp"
#include "base/os/wait.hpp"
#include "doca/core/device/async_events.hpp"
#include "doca/rdma/connection.hpp"

namespace softdpu::rdma {

/// The verbs objects of a started context, and the requests that are on their way through them.
///
/// Every connection reports to one completion queue and receives from one shared queue. A request
/// that finds its queue full waits here, in order. A request needs a credit to reach the device,
/// and the completion queue has an entry for every credit, so it cannot overflow even when all
/// fail.
///
/// The engine's thread runs the CPU data path without the lock. All other calls hold it.
class Transport {
 public:
  class Sink {
   public:
    /// Gives back a request, signalled or not. Of `completion`, a send has only the status.
    /// `connection` is null for a receive that no message reached.
    virtual void finished(Request& request, Connection* connection, const ibv_wc& completion) = 0;
    /// Has poll() called soon, as the device has failed. Any thread, with no lock held.
    virtual void wake_for_failure() = 0;

   protected:
    ~Sink() = default;
  };

  /// The most that the data path can have under way, and what it would like to post inline.
  struct Demand {
    uint64_t sends;
    uint32_t receives;
    uint32_t inline_bytes;
  };

  /// Throws Failure if the device refuses.
  Transport(Context& context, Demand demand, Sink& sink);

  LightMutex& mutex() { return mutex_; }

  /// Makes a connection, with the lowest id that is free.
  Result<Connection*> open();
  Connection* find(uint32_t id) const {
    return id < connections_.size() ? connections_[id].get() : nullptr;
  }

  /// Ends its queue pair and gives back its requests. From then on, sends on it fail.
  void shut(Connection& connection);
  /// shut(), and frees its id. Null if that has been done already.
  std::unique_ptr<Connection> release(Connection& connection);
  /// Shuts every connection, tells the peers that the manager knows, and gives back the receives.
  void stop();

  /// These may finish requests before they return. They give the request's place in its queue.
  /// Without `flushes` the request may wait until flush(), and then goes in one post with others.
  uint16_t send(Connection& connection, Request& request, bool flushes);
  uint16_t receive(Request& request, bool flushes);
  [[gnu::noinline]] void flush();

  /// Keeps later failures on `connection` from being reported. Says whether that was so already.
  static bool mark_explained(Connection& connection) {
    return std::exchange(connection.explained_, true);
  }

  /// Handles some completions, and says whether there were any.
  bool poll();
  /// The same for all that there are now, however fast others follow.
  bool drain();
  bool has_backlog() const { return waiting_ != 0; }
  /// The device or a shared queue has failed, so the context must stop. poll() reports that.
  bool has_failed() const { return failure_.load(std::memory_order_relaxed) != nullptr; }

  /// Readable after arm() and the next completion, until clear().
  int descriptor() const { return channel_->fd; }
  void arm();
  void clear();

  /// What a send may carry inline. It is known once there is a connection.
  uint32_t inline_limit() const { return inline_limit_; }
  uint32_t receive_queue_number() const { return receive_queue_number_; }

 private:
  Result<verbs::Owned<ibv_qp>> make_queue_pair();
  void take_event(const ibv_async_event& event);
  [[gnu::cold, gnu::noinline]] bool report_failure();
  void flush_queue_pair(Connection& connection);
  void advance(Connection& connection);
  void post_sends(Connection& connection, uint32_t most);
  [[gnu::cold, gnu::noinline]] void take_back(Connection& connection, const ibv_send_wr& refused,
                                              int error);
  void post_receives();
  [[gnu::cold, gnu::noinline]] void take_back(const ibv_recv_wr& refused, int error);
  [[gnu::noinline]] void post_waiting(Connection* connection);
  Connection* find_by_qp_number(uint32_t number);
  [[gnu::cold, gnu::noinline]] void report_refusal(const char* doing, int error) const;
  void retire(Connection& connection, const ibv_wc& completion);
  void sent(Request& request, const ibv_wc& completion);
  void received(Request& request, const ibv_wc& completion);
  [[gnu::cold, gnu::noinline]] void flush_waiting(Connection& connection);
  void serve_credit_waiters();
  [[gnu::cold, gnu::noinline]] void record_failure(const Request& request, Connection* connection,
                                                   ibv_wc_status status);

  Context& context_;
  Sink& sink_;
  LightMutex mutex_;

  uint32_t send_depth_;
  const uint32_t signal_interval_;
  const uint32_t receive_depth_;
  const uint32_t send_credits_;
  uint32_t inline_limit_;
  uint32_t receive_queue_number_ = 0;

  verbs::Owned<ibv_comp_channel> channel_;
  verbs::Owned<ibv_cq> completions_;
  verbs::Owned<ibv_srq> receives_;
  std::vector<std::unique_ptr<Connection>> connections_;  // by id
  std::unordered_map<uint32_t, Connection*> by_qp_number_;
  Connection* last_found_ = nullptr;  // in that map
  uint32_t lowest_free_ = 0;          // no id below it is free

  RequestQueue receive_requests_;
  std::vector<uint32_t> unflushed_;  // the ids of connections
  List<Connection> credit_waiters_;
  uint32_t sends_posted_ = 0;
  size_t waiting_ = 0;  // sends and receives
  uint16_t next_receive_index_ = 0;
  bool stopping_ = false;
  bool failure_reported_ = false;
  Request marker_;  // follows a connection's last request when it is shut

  // The thread that reads the device's events writes these too. They publish nothing.
  std::atomic<const char*> failure_{nullptr};
  std::unique_ptr<core::AsyncEvents::Subscription> events_;
};

}  // namespace softdpu::rdma
