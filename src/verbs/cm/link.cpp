// SPDX-License-Identifier: Apache-2.0
#include "verbs/cm/link.hpp"
#include "base/inject/faults.hpp"
#include "fabric/process/routes.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>

namespace softdpu::verbs::rdmacm {
namespace {

/// How long a request looks for a listener. Programs tell their peer to connect and only then
/// listen: with a card they win that race, but not while they share their cores with that peer.
constexpr std::chrono::milliseconds listener_grace(500);

/// How long a disconnecting end waits for the peer's program to disconnect too.
constexpr std::chrono::seconds farewell_limit(4);

/// The delay before TIMEWAIT_EXIT. Programs that never expect that event count on there being one.
constexpr std::chrono::seconds time_wait(1);

template <class Value>
Value copy_of(ConstBytes payload) {
  Value value{};
  std::memcpy(&value, payload.data(), std::min(payload.size(), sizeof value));
  return value;
}

}  // namespace

std::shared_ptr<Link> Link::create() {
  auto link = std::make_shared<Link>();
  Link* const pointer = link.get();
  return {pointer, [owned = std::move(link)](Link* closing) mutable {
            {
              const Lock lock(closing->mutex());
              closing->state_ = State::closed;
              closing->channel_.reset();
              closing->mailbox_.reset();
            }
            owned.reset();
          }};
}

void Link::request(std::shared_ptr<Mailbox> mailbox, const Request& request) {
  const FaultEffect fault = faults::inject_into_link(request.to_node);
  const Lock held(mutex_);
  mailbox_ = std::move(mailbox);
  request_ = request;
  agreement_.ours = request.params;
  state_ = State::requesting;
  link_is_cut_ = fault.disconnect;
  next_dial_ = Clock::now() + fault.delay;
  deadline_ = next_dial_ + listener_grace;
  route_due_by_ = next_dial_ + fabric::route_patience;
  dial();
}

void Link::dial() {
  while (state_ == State::requesting && !channel_ && has_reached(next_dial_)) {
    if (link_is_cut_) return on_unreachable();
    const Clock::time_point now = Clock::now();
    network::Dialled dialled = network::dial(request_);
    next_dial_ = now + network::dial_interval;
    channel_ = std::move(dialled.channel);
    if (channel_) {
      channel_->attach(*this);
    } else if (dialled.route_is_awaited) {
      deadline_ = now + listener_grace;
      if (now >= route_due_by_) on_unreachable();
    } else if (now >= deadline_) {
      on_rejected(RejectReason::no_listener, {});
    }
  }
}

void Link::on_unreachable() {
  state_ = State::closed;
  mailbox_->post(RDMA_CM_EVENT_UNREACHABLE, -ETIMEDOUT);
}

void Link::receive(const Request& request, std::unique_ptr<fabric::Channel> channel) {
  const Lock held(mutex_);
  request_ = request;
  learn(request.params);
  agreement_.ours.retry_count = request.params.retry_count;
  agreement_.ours.first_psn = request.params.first_psn;
  state_ = State::requested;
  channel_ = std::move(channel);
  channel_->attach(*this);
}

int Link::accept(std::shared_ptr<Mailbox> mailbox, const ConnectionParams& params) {
  const Lock held(mutex_);
  if (state_ != State::requested) return EINVAL;
  mailbox_ = std::move(mailbox);
  agreement_.ours = params;
  state_ = State::replied;
  send({Step::reply}, std::as_bytes(std::span(&params, 1)));
  if (is_look_up()) {
    state_ = State::closed;
    channel_.reset();
  }
  return 0;
}

int Link::reject(RejectReason reason, const PrivateData& data) {
  const Lock held(mutex_);
  if (state_ != State::requested && state_ != State::replied && state_ != State::answered) {
    return EINVAL;
  }
  send({Step::reject, reason}, std::as_bytes(std::span(data)));
  state_ = State::closed;
  channel_.reset();
  return 0;
}

int Link::establish() {
  const Lock held(mutex_);
  if (state_ != State::answered) return EINVAL;
  state_ = State::established;
  send({Step::ready});
  return 0;
}

int Link::assume_established() {
  const Lock held(mutex_);
  if (state_ != State::replied) return state_ == State::established ? EISCONN : EINVAL;
  state_ = State::established;
  mailbox_->post(RDMA_CM_EVENT_ESTABLISHED);
  return 0;
}

bool Link::disconnect() {
  const Lock held(mutex_);
  if (state_ == State::established) {
    send({Step::disconnect});
    enter(State::leaving, farewell_limit);
  } else if (state_ == State::left_by_peer) {
    channel_.reset();
    enter(State::lingering, time_wait);
  } else {
    return false;
  }
  return true;
}

Link::Agreement Link::agreement() const {
  const Lock held(mutex_);
  const bool usable = state_ >= State::answered && state_ <= State::established;
  return {agreement_.ours, usable ? agreement_.theirs : std::nullopt};
}

bool Link::progress() {
  const State before = state_;
  if (channel_) {
    const bool ended = channel_->ended();
    while (const fabric::Message* message = channel_->in().peek()) {
      handle(*message);
      channel_->in().consume();
    }
    if (ended || channel_->in().corrupt()) on_peer_gone();
  }
  dial();
  if (state_ == State::leaving || state_ == State::lingering) {
    if (Clock::now() < deadline_) {
      wake_at(deadline_);
    } else if (state_ == State::leaving) {
      on_disconnected(-ETIMEDOUT);
    } else {
      state_ = State::closed;
      mailbox_->post(RDMA_CM_EVENT_TIMEWAIT_EXIT);
    }
  }
  if (state_ >= State::lingering) channel_.reset();
  return state_ != before;
}

// A message that does not fit the state has crossed one of ours, and is dropped.
void Link::handle(const fabric::Message& message) {
  const auto header = message.header<Header>();
  if (header.step == Step::reply && state_ == State::requesting) {
    const auto theirs = copy_of<ConnectionParams>(message.payload);
    if (is_look_up()) return on_looked_up(theirs);
    learn(theirs);
    state_ = State::answered;
    auto event = std::make_unique<Event>(RDMA_CM_EVENT_CONNECT_RESPONSE);
    event->show(theirs, reply_data_size);
    event->param.conn.retry_count = 0;
    mailbox_->post(std::move(event));
  } else if (header.step == Step::ready && state_ == State::replied) {
    state_ = State::established;
    mailbox_->post(RDMA_CM_EVENT_ESTABLISHED);
  } else if (header.step == Step::reject && state_ < State::established) {
    on_rejected(header.reason, copy_of<PrivateData>(message.payload));
  } else if (header.step == Step::disconnect) {
    if (state_ == State::established || state_ == State::leaving) on_disconnected(0);
    if (state_ == State::answered) on_rejected(RejectReason::by_program, {});
  }
}

void Link::on_looked_up(const ConnectionParams& theirs) {
  state_ = State::closed;
  auto event = std::make_unique<Event>(RDMA_CM_EVENT_ESTABLISHED);
  event->param.ud = {.ah_attr = {.grh = {.dgid = theirs.gid}}, .qp_num = theirs.qp_num};
  event->show(theirs.data, answer_data_size);
  mailbox_->post(std::move(event));
}

void Link::on_peer_gone() {
  if (state_ == State::requesting && !channel_->accepted()) {
    if (Clock::now() >= deadline_) on_rejected(RejectReason::no_listener, {});
  } else if (state_ < State::established) {
    on_rejected(RejectReason::by_program, {});
  } else if (state_ == State::established || state_ == State::leaving) {
    on_disconnected(0);
  }
  channel_.reset();
}

void Link::on_rejected(RejectReason reason, const PrivateData& data) {
  state_ = State::closed;
  if (!mailbox_) return;
  // A look-up has statuses of its own.
  constexpr int unsupported = 1, rejected = 2;
  auto event =
      is_look_up()
          ? std::make_unique<Event>(RDMA_CM_EVENT_UNREACHABLE,
                                    reason == RejectReason::no_listener ? unsupported : rejected)
          : std::make_unique<Event>(RDMA_CM_EVENT_REJECTED, static_cast<int>(reason));
  event->show(data, is_look_up() ? answer_data_size : reject_data_size);
  mailbox_->post(std::move(event));
}

void Link::on_disconnected(int status) {
  if (state_ == State::established) {
    state_ = State::left_by_peer;
  } else {
    enter(State::lingering, time_wait);
  }
  mailbox_->post(RDMA_CM_EVENT_DISCONNECTED, status);
}

void Link::learn(const ConnectionParams& theirs) {
  agreement_.theirs = theirs;
  agreement_.ours.responder_resources = theirs.initiator_depth;
  agreement_.ours.initiator_depth = theirs.responder_resources;
}

void Link::send(Header header, ConstBytes payload) {
  // An end sends three messages at most, so only a peer that has broken the ring can make this
  // fail.
  if (channel_->try_send(header, payload)) channel_->flush();
}

void Link::enter(State state, Clock::duration limit) {
  state_ = state;
  deadline_ = Clock::now() + limit;
  wake_at(deadline_);
}

}  // namespace softdpu::verbs::rdmacm
