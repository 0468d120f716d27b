// SPDX-License-Identifier: Apache-2.0
// An id's life, and its events.

#include <cerrno>

#include "verbs/cm/id.hpp"
#include "verbs/cm/queues.hpp"

namespace softdpu::verbs::rdmacm {
namespace {

std::shared_ptr<EventChannel> shared_or_new(EventChannel* events) {
  return events ? events->shared_from_this() : std::make_shared<EventChannel>();
}

int error_of(const rdma_cm_event& event) {
  if (event.event == RDMA_CM_EVENT_REJECTED) return ECONNREFUSED;
  return event.status < 0 ? -event.status : event.status;
}

}  // namespace

Id::Id(EventChannel* events, void* user_context, rdma_port_space space)
    : rdma_cm_id{.context = user_context, .ps = space, .qp_type = qp_type_in(space).value()},
      mailbox_(std::make_shared<Mailbox>(*this, shared_or_new(events))),
      synchronous_(!events) {
  channel = mailbox_->channel().get();
}

Id::~Id() {
  release_event();
  mailbox_->redirect(nullptr);
  mailbox_->await_acknowledgements("rdma_destroy_id");
}

int Id::migrate(EventChannel* events) {
  if (synchronous_ && !events) return EINVAL;
  std::shared_ptr<EventChannel> next = shared_or_new(events);
  release_event();
  // First, since a thread on the new channel may take an event at once.
  channel = next.get();
  synchronous_ = !events;
  mailbox_->redirect(std::move(next));
  mailbox_->await_acknowledgements("rdma_migrate_id");
  return 0;
}

int Id::next_event(EventChannel& events, rdma_cm_event*& result) {
  const auto kept = events.shared_from_this();
  std::unique_ptr<Event> taken = events.take();
  if (!taken) return errno;
  try {
    of(taken->id).prepare(*taken);
  } catch (...) {
    acknowledge(taken.release());
    throw;
  }
  result = taken.release();
  return 0;
}

void Id::acknowledge(rdma_cm_event* taken) {
  const std::unique_ptr<Event> owned(static_cast<Event*>(taken));
  owned->mailbox->acknowledge();
}

void Id::prepare(Event& taken) {
  if (taken.event == RDMA_CM_EVENT_CONNECT_REQUEST) {
    auto* events = synchronous_ ? nullptr : static_cast<EventChannel*>(channel);
    auto child = std::make_unique<Id>(events, context, ps);
    const Request& request = taken.incoming->original_request();
    child->type_of_service_ = type_of_service_;
    child->set_ends(request.destination, request.source);
    child->route.addr.addr.ibaddr.dgid = request.params.gid;
    child->set_path();
    child->link_ = std::move(taken.incoming);
    child->phase_ = Phase::linked;
    taken.listen_id = this;
    taken.id = child.release();
  } else if (taken.event == RDMA_CM_EVENT_MULTICAST_JOIN) {
    attach_to_group(taken);
  } else if (is_for_datagrams()) {
    if (taken.event == RDMA_CM_EVENT_ESTABLISHED)
      show_destination(taken, taken.param.ud.ah_attr.grh.dgid, taken.param.ud.qp_num);
  } else if (taken.event == RDMA_CM_EVENT_CONNECT_RESPONSE && qp) {
    int error = ready_qp(qp, agreement());
    if (error == 0) error = link_->establish();
    taken.event = error == 0 ? RDMA_CM_EVENT_ESTABLISHED : RDMA_CM_EVENT_CONNECT_ERROR;
    taken.status = -error;
    if (error != 0) fail_qp();
  } else if (taken.event == RDMA_CM_EVENT_REJECTED || taken.event == RDMA_CM_EVENT_UNREACHABLE) {
    fail_qp();
  }
}

int Id::complete() {
  if (!synchronous_) return 0;
  release_event();
  if (const int error = next_event(*static_cast<EventChannel*>(channel), event)) return error;
  return error_of(*event);
}

void Id::release_event() {
  if (event) acknowledge(std::exchange(event, nullptr));
}

int Id::next_request(rdma_cm_id*& result) {
  if (!synchronous_ || phase_ != Phase::listening) return EINVAL;
  rdma_cm_event* request = nullptr;
  if (const int error = next_event(*static_cast<EventChannel*>(channel), request)) return error;
  std::unique_ptr<Id> child(&of(request->id));
  child->event = request;
  if (auto attributes = request_qp) {
    if (const int error = create_qp(*child, pd, *attributes)) return error;
  }
  result = child.release();
  return 0;
}

}  // namespace softdpu::verbs::rdmacm
