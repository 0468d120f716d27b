// SPDX-License-Identifier: Apache-2.0
#include "doca/rdma/transport.hpp"

#include <algorithm>
#include <cerrno>

#include "base/check/report.hpp"
#include "doca/rdma/context.hpp"
#include "doca/rdma/rules.hpp"
#include "fabric/progress/stall_watch.hpp"

namespace softdpu::rdma {
namespace {

constexpr int poll_batch = 32;
constexpr uint32_t longest_unsignalled_run = 32;
constexpr uint32_t most_send_credits = 1 << 16;
constexpr uint32_t least_tried_depth = 2 * longest_unsignalled_run;
constexpr std::chrono::seconds flush_patience(1);
constexpr uint32_t least_inline = sizeof(uint64_t);  // a DPA's signal
constexpr const char* in_data_path = "RDMA data path";

ibv_wc outcome(ibv_wc_status status) { return {.status = status}; }

template <class Made>
verbs::Owned<Made> own_or_throw(Made* made, const Port& port, const char* doing) {
  if (!made) throw Failure(device_refused(port, doing, errno));
  return verbs::Owned<Made>(made);
}

uint32_t count_send_credits(const Context& context, uint64_t demand, uint32_t receive_depth) {
  const Settings& settings = context.settings();
  const uint64_t all_queues = uint64_t{settings.send_queue_size} * settings.max_connections;
  const uint64_t room =
      std::min(most_send_credits, context.port().max_completions - receive_depth - 1);
  return std::clamp<uint64_t>(std::min(demand, all_queues), 1, room);
}

/// Runs on any thread, while the device holds the request.
void report_stall(const std::string& connection, uint64_t wr_id) {
  const Request& request = *pointer_to<Request>(wr_id);
  report_at(request.submitted_at, in_data_path,
            misuse(rules::rdma_send_finds_receive,
                   "{} on {} has waited {} for the peer to post a receive",
                   describe_operation(request), connection, fabric::StallWatch::delay_text()));
}

}  // namespace

Transport::Transport(Context& context, Demand demand, Sink& sink)
    : context_(context),
      sink_(sink),
      send_depth_(std::clamp<uint64_t>(demand.sends, 1, context.settings().send_queue_size)),
      signal_interval_(std::clamp(send_depth_ / 2, 1U, longest_unsignalled_run)),
      receive_depth_(
          std::max(1U, std::min(demand.receives, context.port().max_receive_queue_size))),
      send_credits_(count_send_credits(context, demand.sends, receive_depth_)),
      inline_limit_(demand.inline_bytes) {
  const Port& port = context.port();
  ibv_context* device = context.nic().context();
  channel_ =
      own_or_throw(verbs::verbs().create_comp_channel(device), port, "make an event channel");
  make_nonblocking(channel_->fd);
  completions_ = own_or_throw(
      verbs::verbs().create_cq(device, static_cast<int>(send_credits_ + receive_depth_ + 1), this,
                               channel_.get(), 0),
      port, "make a completion queue");
  ibv_srq_init_attr shared{
      .srq_context = this,
      .attr = {.max_wr = receive_depth_, .max_sge = context.settings().receive_list_length}};
  receives_ = own_or_throw(verbs::verbs().create_srq(context.nic().pd(), &shared), port,
                           "make a shared receive queue");
  receive_queue_number_ = receives_->handle;
  events_ = context.nic().subscribe([this](const ibv_async_event& event) { take_event(event); });
}

void Transport::take_event(const ibv_async_event& event) {
  if (event.event_type == IBV_EVENT_QP_LAST_WQE_REACHED &&
      event.element.qp->send_cq == completions_.get()) {
    static_cast<Connection*>(event.element.qp->qp_context)->takes_no_more_receives_.store(true);
  }
  if (!core::is_fatal_for(event, this)) return;
  failure_.store(event.event_type == IBV_EVENT_CQ_ERR    ? "its completion queue has failed"
                 : event.event_type == IBV_EVENT_SRQ_ERR ? "its receive queue has failed"
                                                         : "it has failed");
  sink_.wake_for_failure();
}

bool Transport::report_failure() {
  if (!std::exchange(failure_reported_, true)) {
    report(in_data_path, misuse(rules::rdma_device_works, "{} cannot go on with {}: {}",
                                context_.port().device_name(), context_.name(), failure_.load()));
  }
  return false;
}

Result<verbs::Owned<ibv_qp>> Transport::make_queue_pair() {
  for (uint32_t inline_bytes = inline_limit_, depth = send_depth_;;) {
    ibv_qp_init_attr wanted{.send_cq = completions_.get(),
                            .recv_cq = completions_.get(),
                            .srq = receives_.get(),
                            .cap = {.max_send_wr = depth,
                                    .max_send_sge = context_.settings().send_list_length,
                                    .max_inline_data = inline_bytes},
                            .qp_type = IBV_QPT_RC};
    if (ibv_qp* made = verbs::verbs().create_qp(context_.nic().pd(), &wanted)) {
      inline_limit_ = inline_bytes;
      send_depth_ = depth;
      return verbs::Owned<ibv_qp>(made);
    }
    // Verbs has no query for the inline limit, and its deepest queue is for the smallest requests,
    // so the first connection finds both by trial. What a shallower queue cannot take waits here.
    if (!by_qp_number_.empty() || (depth <= least_tried_depth && inline_bytes <= least_inline)) {
      return device_refused(context_.port(), "make a queue pair", errno);
    }
    if (depth > least_tried_depth) {
      depth = std::max(depth / 2, least_tried_depth);
    } else {
      depth = send_depth_;
      inline_bytes /= 2;
    }
  }
}

Result<Connection*> Transport::open() {
  while (find(lowest_free_)) ++lowest_free_;
  const uint32_t id = lowest_free_;
  if (id >= context_.settings().max_connections) {
    return misuse(rules::rdma_connection_is_free, "{} has all of its {} connection(s) in use",
                  context_.name(), id);
  }
  Result<verbs::Owned<ibv_qp>> queue_pair = make_queue_pair();
  SOFTDPU_TRY(queue_pair);
  auto connection = std::make_unique<Connection>(context_, id, std::move(*queue_pair));
  connection->qp_->qp_context = connection.get();
  SOFTDPU_TRY(connection->initialise());
  if (const auto take_findings = verbs::verbs().take_qp_findings) {
    take_findings(connection->qp_.get(), std::bind_front(report_stall, connection->describe()));
  }
  if (id == connections_.size()) connections_.emplace_back();
  by_qp_number_[connection->qp_number()] = connection.get();
  connections_[id] = std::move(connection);
  return connections_[id].get();
}

/// Moves a queue pair to its error state, and takes every entry that this brings. A request that
/// asked for none has then either had a failure, or has been followed by an entry and so succeeded.
void Transport::flush_queue_pair(Connection& connection) {
  ibv_qp_attr attributes{};
  attributes.qp_state = IBV_QPS_ERR;
  if (verbs::verbs().modify_qp(connection.qp_.get(), &attributes, IBV_QP_STATE) != 0) return;
  // Until the event, the queue pair may hold a shared receive that destroying it would lose.
  const bool awaits_event = events_ && events_->is_served() &&
                            context_.port().announces_last_receive && connection.takes_work();

  const Clock::time_point give_up = Clock::now() + flush_patience;
  for (Backoff backoff; !has_failed() && Clock::now() < give_up; backoff.pause()) {
    const bool receives_have_ended = !awaits_event || connection.takes_no_more_receives_.load();
    drain();
    RequestQueue& sends = connection.sends_;
    if (sends.posted == 0 && receives_have_ended) return;
    if (connection.unsignalled_ != 0 && sends.posted < send_depth_) {
      marker_.connection = &connection;
      marker_.begin(IBV_WR_SEND);
      sends.all.insert_before(std::exchange(sends.unposted, &marker_), marker_);
      ++waiting_;
      post_sends(connection, 1);
      if (sends.unposted == &marker_) return;  // the device has refused it
    }
  }
}

void Transport::shut(Connection& connection) {
  if (!connection.qp_) return;
  drain();
  connection.broken_ = true;
  if (!connection.peer_left) connection.explained_ = true;  // the program asked for this
  flush_queue_pair(connection);
  // Destroying a queue pair discards its entries on some devices and leaves them on others.
  drain();
  connection.qp_.reset();
  drain();
  by_qp_number_.erase(connection.qp_number());
  last_found_ = nullptr;

  while (connection.sends_.posted != 0) {
    record_failure(*connection.sends_.all.front(), &connection, IBV_WC_WR_FLUSH_ERR);
    retire(connection, outcome(IBV_WC_WR_FLUSH_ERR));
  }
  flush_waiting(connection);
  if (std::exchange(connection.awaits_credit_, false)) credit_waiters_.remove(connection);
  serve_credit_waiters();
}

std::unique_ptr<Connection> Transport::release(Connection& connection) {
  if (find(connection.id()) != &connection) return nullptr;
  shut(connection);
  lowest_free_ = std::min(lowest_free_, connection.id());
  return std::move(connections_[connection.id()]);
}

void Transport::stop() {
  stopping_ = true;
  drain();
  for (const auto& connection : connections_) {
    if (!connection) continue;
    shut(*connection);
    connection->tell_peer_of_end();
  }
  receives_.reset();
  receive_requests_.unposted = nullptr;
  receive_requests_.posted = 0;
  while (Request* request = receive_requests_.all.pop_front())
    sink_.finished(*request, nullptr, outcome(IBV_WC_WR_FLUSH_ERR));
  waiting_ = 0;
}

uint16_t Transport::send(Connection& connection, Request& request, bool flushes) {
  if (!flushes && !connection.unflushed_) {
    unflushed_.push_back(connection.id());
    connection.unflushed_ = true;
  }
  request.connection = &connection;
  connection.sends_.add(request);
  ++waiting_;
  if (flushes) {
    if (receive_requests_.unposted) [[unlikely]]
      post_receives();  // an answer may come at once
    advance(connection);
  }
  return connection.next_index_++;
}

void Transport::flush() {
  post_receives();
  for (const uint32_t id : unflushed_) {
    Connection* connection = find(id);
    if (connection && std::exchange(connection->unflushed_, false)) advance(*connection);
  }
  unflushed_.clear();
}

void Transport::advance(Connection& connection) {
  for (const RequestQueue& sends = connection.sends_; sends.unposted;) {
    if (connection.broken_) [[unlikely]] {
      // These fail after the posted ones that are sure to get an entry.
      if (sends.posted <= connection.unsignalled_) flush_waiting(connection);
      return;
    }
    if (sends.posted == send_depth_) return;
    if (sends_posted_ >= send_credits_) [[unlikely]] {
      if (!std::exchange(connection.awaits_credit_, true)) credit_waiters_.push_back(connection);
      return;
    }
    post_sends(connection, std::min(send_depth_ - sends.posted, send_credits_ - sends_posted_));
  }
}

/// Links up to `most` of the requests that wait, and gives them to the device in one call.
void Transport::post_sends(Connection& connection, uint32_t most) {
  RequestQueue& sends = connection.sends_;
  ibv_send_wr* const first = &sends.unposted->work;
  for (bool last = false; !last;) {
    Request& request = *std::exchange(sends.unposted, sends.all.after(*sends.unposted));
    last = !sends.unposted || --most == 0;
    // Only an entry frees the slots and credits before it, so enough requests must ask for one.
    const bool signalled = request.report == Operation::Report::always ||
                           (last && request.report == Operation::Report::if_last_of_post) ||
                           connection.unsignalled_ + 1 >= signal_interval_ ||
                           sends_posted_ >= send_credits_ / 2;
    if (signalled) request.work.send_flags |= IBV_SEND_SIGNALED;
    request.work.next = last ? nullptr : &sends.unposted->work;
    connection.unsignalled_ = signalled ? 0 : connection.unsignalled_ + 1;
    ++sends.posted;
    ++sends_posted_;
    --waiting_;
  }
  ibv_send_wr* refused = first;
  if (const int error = ibv_post_send(connection.qp_.get(), first, &refused)) [[unlikely]]
    take_back(connection, *refused, error);
}

/// The device has refused a request and those linked after it, which breaks the connection.
void Transport::take_back(Connection& connection, const ibv_send_wr& refused, int error) {
  RequestQueue& sends = connection.sends_;
  sends.unposted = pointer_to<Request>(refused.wr_id);
  for (const ibv_send_wr* work = &refused; work; work = work->next) {
    --sends.posted;
    --sends_posted_;
    ++waiting_;
  }
  connection.unsignalled_ = 0;
  for (Request* request = sends.all.front(); request != sends.unposted;
       request = sends.all.after(*request))
    connection.unsignalled_ =
        request->work.send_flags & IBV_SEND_SIGNALED ? 0 : connection.unsignalled_ + 1;
  connection.broken_ = true;
  if (!mark_explained(connection)) report_refusal("take a work request", error);
}

void Transport::report_refusal(const char* doing, int error) const {
  report(in_data_path, device_refused(context_.port(), doing, error));
}

void Transport::flush_waiting(Connection& connection) {
  while (Request* request = connection.sends_.take_unposted()) {
    --waiting_;
    record_failure(*request, &connection, IBV_WC_WR_FLUSH_ERR);
    if (request != &marker_) sink_.finished(*request, &connection, outcome(IBV_WC_WR_FLUSH_ERR));
  }
}

void Transport::serve_credit_waiters() {
  while (!credit_waiters_.empty() && sends_posted_ < send_credits_) {
    Connection& connection = *credit_waiters_.pop_front();
    connection.awaits_credit_ = false;
    advance(connection);
  }
}

uint16_t Transport::receive(Request& request, bool flushes) {
  request.receive_work.sg_list = request.work.sg_list;
  request.receive_work.num_sge = request.work.num_sge;
  receive_requests_.add(request);
  ++waiting_;
  if (flushes) post_receives();
  return next_receive_index_++;
}

void Transport::post_receives() {
  RequestQueue& queue = receive_requests_;
  while (queue.unposted && queue.posted < receive_depth_ && !stopping_) {
    ibv_recv_wr* const first = &queue.unposted->receive_work;
    for (bool last = false; !last; --waiting_) {
      Request& request = *std::exchange(queue.unposted, queue.all.after(*queue.unposted));
      last = ++queue.posted == receive_depth_ || !queue.unposted;
      request.receive_work.next = last ? nullptr : &queue.unposted->receive_work;
    }
    ibv_recv_wr* refused = first;
    if (const int error = ibv_post_srq_recv(receives_.get(), first, &refused)) [[unlikely]]
      take_back(*refused, error);
  }
}

/// Fails the receive that the device has refused. Those linked after it wait again.
void Transport::take_back(const ibv_recv_wr& refused, int error) {
  receive_requests_.unposted = pointer_to<Request>(refused.wr_id);
  for (const ibv_recv_wr* work = &refused; work; work = work->next) {
    --receive_requests_.posted;
    ++waiting_;
  }
  --waiting_;
  report_refusal("take a receive", error);
  sink_.finished(*receive_requests_.take_unposted(), nullptr, outcome(IBV_WC_LOC_QP_OP_ERR));
}

[[gnu::flatten, gnu::noinline]] bool Transport::poll() {
  std::array<ibv_wc, poll_batch> batch;
  const int count = ibv_poll_cq(completions_.get(), poll_batch, batch.data());
  if (count < 0) [[unlikely]]
    failure_.store("its completion queue cannot be polled");
  for (int i = 0; i < count; ++i) {
    Request& request = *pointer_to<Request>(batch[i].wr_id);
    request.is_receive ? received(request, batch[i]) : sent(request, batch[i]);
  }
  return count > 0 || (has_failed() && report_failure());
}

bool Transport::drain() {
  uint32_t rounds = 0;
  while (rounds <= (send_credits_ + receive_depth_) / poll_batch + 1 && poll()) ++rounds;
  return rounds > 0;
}

void Transport::retire(Connection& connection, const ibv_wc& completion) {
  --sends_posted_;
  --connection.sends_.posted;
  Request& request = *connection.sends_.all.pop_front();
  if (&request != &marker_) sink_.finished(request, &connection, completion);
}

void Transport::sent(Request& request, const ibv_wc& completion) {
  Connection& connection = *request.connection;
  while (connection.sends_.all.front() != &request) retire(connection, outcome(IBV_WC_SUCCESS));
  if (completion.status != IBV_WC_SUCCESS) [[unlikely]]
    record_failure(request, &connection, completion.status);
  retire(connection, completion);
  if (waiting_ != 0) post_waiting(&connection);
}

/// A send of `connection` has ended, or with none, a receive.
void Transport::post_waiting(Connection* connection) {
  if (!connection) return post_receives();
  serve_credit_waiters();  // first, so that one busy connection cannot keep the credits
  advance(*connection);
}

void Transport::received(Request& request, const ibv_wc& completion) {
  receive_requests_.all.remove(request);
  --receive_requests_.posted;
  if (completion.status == IBV_WC_WR_FLUSH_ERR) [[unlikely]] {
    // Its connection ended in mid-message. The receive belongs to them all, so it goes back.
    receive_requests_.add(request);
    ++waiting_;
  } else {
    Connection* connection = find_by_qp_number(completion.qp_num);
    if (completion.status != IBV_WC_SUCCESS) [[unlikely]]
      record_failure(request, connection, completion.status);
    sink_.finished(request, connection, completion);
  }
  if (waiting_ != 0) post_waiting(nullptr);
}

Connection* Transport::find_by_qp_number(uint32_t number) {
  if (!last_found_ || last_found_->qp_number() != number) {
    const auto found = by_qp_number_.find(number);
    last_found_ = found != by_qp_number_.end() ? found->second : nullptr;
  }
  return last_found_;
}

void Transport::record_failure(const Request& request, Connection* connection,
                               ibv_wc_status status) {
  if (&request == &marker_ || failure_reported_) return;
  if (connection) {
    // After a failed receive, the device must still flush the sends, behind any unsignalled ones.
    if (!request.is_receive) connection->broken_ = true;
    if (mark_explained(*connection)) return;
  }
  Status why = explain_failure(request, connection, status);
  const bool refused = &why.breach()->rule == &rules::rdma_remote_access;
  // Teardown pulls memory and peers from under work that nobody awaits. Only refusals are reported.
  if (stopping_ && !refused) return;
  if (refused && connection && connection->qp_ && verbs::verbs().explain_refusal) {
    const std::string details = verbs::verbs().explain_refusal(connection->qp_.get());
    if (!details.empty()) why = why.noting("to the device, " + details);
  }
  const CodeAddress place = request.submitted_at;
  place == CodeAddress::none ? report(in_data_path, why) : report_at(place, in_data_path, why);
}

void Transport::arm() { ibv_req_notify_cq(completions_.get(), 0); }

void Transport::clear() { discard_events(*channel_); }

}  // namespace softdpu::rdma
